"""From parsed sentences to tensors, the same way for both models, in training and in prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor

from relatum.patterns.encoders import Encoder, PatternBatch
from relatum.runtime.arrays import offsets_of, runs_at

if TYPE_CHECKING:
    from relatum.patterns.model import PatternModel


@dataclass
class SentenceBatch:
    indicators: Tensor  # each sentence's, end to end
    values: Tensor
    indicator_offsets: Tensor
    vocabulary: Tensor  # the batch's distinct words; what follows counts in these
    patterns: PatternBatch | None
    words: Tensor  # of the groups after the pattern, sentence by sentence
    word_offsets: Tensor


class SentenceInputs:
    """`indicators` has each group at a length of its weight. `unseen` is the squared length of the
    indicators that `columns` lacks, which still count in a distance."""

    def __init__(
        self,
        indicators: Sequence[Mapping[str, set[str]]],
        weights: Mapping[str, float],
        columns: Mapping[str, int],
        words: Sequence[Sequence[Sequence[str]]],
        encoder: "PatternModel | None",
    ) -> None:
        numbers, values, sizes = [], [], []
        for groups in indicators:
            for group, names in groups.items():
                numbers += [columns.get(f"{group}:{name}", -1) for name in names]
                values += [weights[group] / max(1, len(names)) ** 0.5] * len(names)
            sizes.append(sum(map(len, groups.values())))
        shape = len(indicators), len(columns) + 1
        squares = np.square(values, dtype=np.float32)
        every = sparse.csr_array((squares, np.array(numbers) % shape[1], offsets_of(np.array(sizes))), shape)
        every.sum_duplicates()
        self.indicators, self.unseen = every[:, :-1].sqrt(), every[:, [-1]].toarray().ravel()

        self.groups = len(words[0])
        if encoder and self.groups:
            self.phrases = encoder.lexicon.numbers([group for groups in words for group in groups])
            self.pattern_rows = encoder.table_rows([groups[0] for groups in words])

    def __len__(self) -> int:
        return len(self.unseen)

    def batch(self, items: np.ndarray) -> SentenceBatch:
        entries, sizes = runs_at(self.indicators.indptr, items)
        indicators = (
            self.indicators.indices[entries].astype(np.int64),
            self.indicators.data[entries],
            offsets_of(sizes)[:-1],
        )
        vocabulary = words = offsets = np.zeros(0, np.int64)
        patterns = None
        if self.groups:
            vocabulary, local = self.phrases.renumbered((items[:, None] * self.groups + np.arange(self.groups)).ravel())
            runs = np.arange(len(items) * self.groups).reshape(-1, self.groups)
            patterns = PatternBatch.of(
                local, runs[:, 0], None if self.pattern_rows is None else self.pattern_rows[items]
            )
            places, lengths = runs_at(local.offsets, runs[:, 1:].ravel())
            words, offsets = local.words[places], offsets_of(lengths)[:-1]
        a, b, c, d, e, f = map(torch.from_numpy, (*indicators, vocabulary, words, offsets))
        return SentenceBatch(a, b, c, d, patterns, e, f)


def embed(batch: SentenceBatch, encoder: Encoder, vectors: Tensor, weights: Tensor) -> Tensor:
    """[sentences, groups × dim]: the pattern's vector and the other groups' means, each at the length
    of its weight. `vectors` has a row for each word of the batch's vocabulary."""
    assert batch.patterns
    means = F.embedding_bag(batch.words, F.normalize(vectors), batch.word_offsets, mode="mean")
    groups = torch.cat(
        [encoder(vectors, batch.patterns)[:, None], means.view(batch.patterns.size, len(weights) - 1, -1)], dim=1
    )
    return (F.normalize(groups, dim=2, eps=1e-6) * weights[:, None]).flatten(1)
