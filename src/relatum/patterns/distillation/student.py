"""The student, its batches, and the LightningModule that teaches it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from relatum.patterns.direction import exchange_order
from relatum.patterns.encoders import GAC, PatternBatch
from relatum.patterns.lexicon import Phrases
from relatum.runtime.errors import RelatumError
from relatum.training.data import ExampleData
from relatum.training.learner import Learner, Optimization
from relatum.training.row_adam import RowTable

HELD_OUT = 40  # one item in this many
NEUTRAL, ODDS_SCALE = 0.45, 4.0
WORD_RATE, HIDDEN, DROPOUT, WORD_DROPOUT = 2.0, 1024, 0.15, 0.2


def cosine_for(log_odds: np.ndarray) -> np.ndarray:
    """The cosine that a pair is taught: from 0 for a contradiction to 0.9 for an entailment."""
    return np.asarray(NEUTRAL * (1 + np.tanh(log_odds / ODDS_SCALE)))


def direction_block(dim: int) -> int:
    return dim // 6


class Student(nn.Module):
    """A GAC whose word vectors learn in two ways: each by itself, and all through one small network over their
    pretrained vectors, which carries what is learnt over to words that no pattern holds."""

    vectors: Tensor
    exchange: Tensor

    def __init__(self, vectors: Tensor, dim: int) -> None:
        super().__init__()
        self.register_buffer("vectors", vectors, persistent=False)
        self.register_buffer("exchange", torch.from_numpy(exchange_order(dim, direction_block(dim))), persistent=False)
        self.encoder, self.changes, self.mix = GAC(dim), RowTable(len(vectors), dim), nn.Linear(vectors.shape[1], dim)
        self.changes.rate = WORD_RATE
        self.deep = nn.Sequential(nn.Linear(vectors.shape[1], HIDDEN), nn.GELU(), nn.Linear(HIDDEN, dim))
        self.generality = nn.Linear(dim, 1, bias=False)
        nn.init.zeros_(self.generality.weight)

    def shared(self, pretrained: Tensor) -> Tensor:
        pretrained = F.dropout(pretrained, DROPOUT, self.training)
        return self.mix(pretrained).float() + self.deep(pretrained).float()

    def forward(self, vocabulary: Tensor, patterns: PatternBatch) -> Tensor:
        # Now and then a word goes without its own part, as those that no pattern holds always do.
        is_kept = torch.rand(len(vocabulary), 1, device=vocabulary.device) >= WORD_DROPOUT * self.training
        return self.encoder(self.shared(self.vectors[vocabulary]) + is_kept * self.changes(vocabulary), patterns)

    @torch.no_grad()
    def word_vectors(self, others: Tensor) -> np.ndarray:
        """Of the words that it was taught, then of those with these pretrained vectors."""
        self.eval()
        vectors = torch.cat([self.shared(part) for part in torch.cat([self.vectors, others]).split(10_000)])
        vectors[: len(self.vectors)] += self.changes.weight
        return np.asarray(vectors.numpy())


@dataclass
class TargetBatch:
    vocabulary: Tensor
    patterns: PatternBatch  # item by item
    vectors: Tensor  # the sentence encoder's, or zeros where it was not asked
    pairs: Tensor | None  # where the items are pairs: 1 if the second is swapped, and their cosine

    def __len__(self) -> int:
        return self.patterns.size if self.pairs is None else len(self.pairs)


@dataclass
class TargetExamples:
    """An item is a row of `numbers`: one of `phrases`, or two with a cosine. `vectors` ends in a zero row."""

    phrases: Phrases
    vectors: np.ndarray
    numbers: np.ndarray
    pairs: np.ndarray | None

    def __len__(self) -> int:
        return len(self.numbers)

    def batch(self, items: np.ndarray, epoch: int, random: np.random.Generator) -> TargetBatch:
        numbers = self.numbers[items].ravel()
        vocabulary, local = self.phrases.renumbered(numbers)
        return TargetBatch(
            torch.from_numpy(vocabulary),
            PatternBatch.of(local, np.arange(len(numbers))),
            torch.from_numpy(self.vectors[np.minimum(numbers, len(self.vectors) - 1)]),
            None if self.pairs is None else torch.from_numpy(self.pairs[items]),
        )


class TargetData(ExampleData):
    """Items are held out by a hash of their text, so that all jobs on a corpus validate on the same ones."""

    def __init__(self, examples: TargetExamples, texts: Sequence[str], batch_size: int, seed: int) -> None:
        if len(examples) < 2:
            raise RelatumError("The corpus has too few relational patterns to distil a model on.")
        hashes = [zlib.crc32("\n".join(texts[number] for number in row).encode()) for row in examples.numbers.tolist()]
        held, rest = np.split(np.argsort(hashes, kind="stable"), [max(1, len(hashes) // HELD_OUT)])

        def part(items: np.ndarray) -> TargetExamples:
            pairs = None if examples.pairs is None else examples.pairs[items]
            return TargetExamples(examples.phrases, examples.vectors, examples.numbers[items], pairs)

        super().__init__(part(rest), part(held), batch_size, seed)


class Distiller(Learner):
    """On patterns, the loss is 1 − the cosine with the sentence encoder. On pairs it is the squared
    error of their cosine, and `retention` of that first loss keeps unrelated patterns apart."""

    network: Student
    gains_by_bf16 = True

    def __init__(self, student: Student, optimization: Optimization, retention: float) -> None:
        super().__init__(student, optimization)
        self.retention = retention

    def loss(self, batch: TargetBatch) -> Tensor:
        directions = F.normalize(self.network(batch.vocabulary, batch.patterns).float())
        exchanged = directions[:, self.network.exchange]
        # The sentence encoder is blind to direction, so it is imitated by what both directions share.
        shared = F.normalize(directions + exchanged)[:, : batch.vectors.shape[1]]
        imitation = (batch.vectors.square().sum(dim=1) * (1 - F.cosine_similarity(batch.vectors, shared))).mean()
        if batch.pairs is None:
            return imitation
        first, second = directions[::2], torch.where(batch.pairs[:, :1] > 0, exchanged[1::2], directions[1::2])
        # Entailment runs one way, and a cosine both. This term takes up the difference, and is not kept.
        one_way = self.network.generality(first - second).float()[:, 0]
        return F.mse_loss((first * second).sum(dim=1) + one_way, batch.pairs[:, 1]) + self.retention * imitation
