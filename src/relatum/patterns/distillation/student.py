"""The student, its examples, and the LightningModule that teaches them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from relatum.patterns.encoders import GAC, PatternBatch
from relatum.patterns.lexicon import Phrases
from relatum.runtime.errors import RelatumError
from relatum.training.data import ExampleData
from relatum.training.learner import Learner, Optimization
from relatum.training.row_adam import RowTable

HELD_OUT = 40  # one item in this many
NEUTRAL, ODDS_SCALE = 0.45, 4.0
OPPOSITE = 0.0
WORD_RATE = 5.0


def cosine_for(log_odds: np.ndarray) -> np.ndarray:
    """The cosine that a pair is taught: from 0 for a contradiction to 0.9 for an entailment."""
    return np.asarray(NEUTRAL * (1 + np.tanh(log_odds / ODDS_SCALE)))


class Student(nn.Module):
    """A GAC over word vectors that learn in two ways: each of the first `words` by itself, and all by
    one linear map, which carries the lesson over to words that no pattern holds."""

    vectors: Tensor

    def __init__(self, vectors: Tensor, words: int) -> None:
        super().__init__()
        dim = vectors.shape[1]
        self.register_buffer("vectors", vectors, persistent=False)
        self.encoder, self.changes, self.mix = GAC(dim), RowTable(words, dim), nn.Linear(dim, dim)
        self.changes.rate = WORD_RATE
        nn.init.eye_(self.mix.weight)
        nn.init.zeros_(self.mix.bias)

    def forward(self, vocabulary: Tensor, patterns: PatternBatch) -> Tensor:
        return self.encoder(self.mix(self.vectors[vocabulary]) + self.changes(vocabulary), patterns)

    @torch.no_grad()
    def word_vectors(self) -> np.ndarray:
        vectors = self.mix(self.vectors)
        vectors[: len(self.changes.weight)] += self.changes.weight
        return np.asarray(vectors.numpy())


@dataclass
class TargetBatch:
    vocabulary: Tensor
    patterns: PatternBatch  # item by item
    vectors: Tensor  # the sentence encoder's, or zeros where it was not asked
    cosines: Tensor | None  # where the items are pairs

    def __len__(self) -> int:
        return self.patterns.size if self.cosines is None else len(self.cosines)


@dataclass
class TargetExamples:
    """An item is a row of `numbers`: one of `phrases`, or two with a cosine. `vectors` ends in a zero row."""

    phrases: Phrases
    vectors: np.ndarray
    numbers: np.ndarray
    cosines: np.ndarray | None

    def __len__(self) -> int:
        return len(self.numbers)

    def batch(self, items: np.ndarray, epoch: int, random: np.random.Generator) -> TargetBatch:
        numbers = self.numbers[items].ravel()
        vocabulary, local = self.phrases.renumbered(numbers)
        return TargetBatch(
            torch.from_numpy(vocabulary),
            PatternBatch.of(local, np.arange(len(numbers))),
            torch.from_numpy(self.vectors[np.minimum(numbers, len(self.vectors) - 1)]),
            None if self.cosines is None else torch.from_numpy(self.cosines[items]),
        )


class TargetData(ExampleData):
    """Items are held out by a hash of their text, so that all jobs on a corpus validate on the same ones."""

    def __init__(self, examples: TargetExamples, texts: Sequence[str], batch_size: int, seed: int) -> None:
        if len(examples) < 2:
            raise RelatumError("The corpus has too few relational patterns to distil a model on.")
        hashes = [zlib.crc32("\n".join(texts[number] for number in row).encode()) for row in examples.numbers.tolist()]
        held, rest = np.split(np.argsort(hashes, kind="stable"), [max(1, len(hashes) // HELD_OUT)])

        def part(items: np.ndarray) -> TargetExamples:
            cosines = None if examples.cosines is None else examples.cosines[items].astype(np.float32)
            return TargetExamples(examples.phrases, examples.vectors, examples.numbers[items], cosines)

        super().__init__(part(rest), part(held), batch_size, seed)


class Distiller(Learner):
    """On patterns, the loss is 1 − the cosine with the sentence encoder. On pairs it is the squared
    error of their cosine, and `retention` of that first loss keeps unrelated patterns apart."""

    gains_by_bf16 = True

    def __init__(self, student: Student, optimization: Optimization, retention: float) -> None:
        super().__init__(student, optimization)
        self.retention = retention

    def loss(self, batch: TargetBatch) -> Tensor:
        directions = F.normalize(self.network(batch.vocabulary, batch.patterns).float())
        imitation = (batch.vectors * (batch.vectors - directions)).sum(dim=1).mean()
        if batch.cosines is None:
            return imitation
        first, second = directions.unflatten(0, (-1, 2)).unbind(dim=1)
        return F.mse_loss((first * second).sum(dim=1), batch.cosines) + self.retention * imitation
