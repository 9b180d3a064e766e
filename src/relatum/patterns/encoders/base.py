"""What every encoder takes and gives."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from relatum.patterns.lexicon import Phrases
from relatum.runtime.arrays import offsets_of, ranges
from relatum.training.prefix_tree import PrefixTree


@dataclass
class PatternBatch:
    """Patterns of no word, which get zeros, of one word, and of several, which are composed."""

    size: int
    single_places: Tensor
    single_words: Tensor
    places: Tensor
    words: Tensor  # of the composed patterns, end to end
    offsets: Tensor
    tree: PrefixTree
    rows: Tensor  # each composed pattern's row in NoComp's table, or -1

    @classmethod
    def of(cls, phrases: Phrases, items: np.ndarray, rows: np.ndarray | None = None) -> Self:
        starts = phrases.offsets[items]
        lengths = phrases.offsets[items + 1] - starts
        single, several = np.flatnonzero(lengths == 1), np.flatnonzero(lengths > 1)
        arrays = (
            single,
            phrases.words[starts[single]],
            several,
            phrases.words[ranges(starts[several], lengths[several])],
            offsets_of(lengths[several])[:-1],
        )
        tree = PrefixTree.of(phrases.words, starts[several], lengths[several], backward=True)
        known = np.full(len(several), -1) if rows is None else rows[several]
        return cls(len(items), *map(torch.from_numpy, arrays), tree, torch.from_numpy(known))  # type: ignore[call-arg,arg-type]


class Encoder(nn.Module):
    """Word vectors are an argument, not a parameter: they are frozen here and tuned elsewhere."""

    def __init__(self, dim: int, patterns: int = 0) -> None:
        super().__init__()

    def start_as_sum(self) -> None:
        """Take weights that add the words up, if the encoder has such."""

    def compose(self, vectors: Tensor, batch: PatternBatch) -> Tensor:
        raise NotImplementedError

    def forward(self, vectors: Tensor, batch: PatternBatch) -> Tensor:
        """[patterns, dim]. A one-word pattern is its word vector under every encoder."""
        out = vectors.new_zeros(batch.size, vectors.shape[1])
        out.index_copy_(0, batch.single_places, vectors.index_select(0, batch.single_words))
        if len(batch.places):
            out.index_copy_(0, batch.places, self.compose(vectors, batch).to(out.dtype))
        return out
