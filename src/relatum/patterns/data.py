"""Pattern-in-context windows as training batches."""

import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from relatum.patterns.encoders import PatternBatch
from relatum.patterns.lexicon import Phrases
from relatum.patterns.windows import Windows
from relatum.runtime.arrays import offsets_of, owners, ranges
from relatum.runtime.errors import RelatumError
from relatum.training.data import ExampleData
from relatum.vectors.word2vec import keep_probability, noise_distribution

GROUP = 32  # windows that share one composition of their pattern
SHARED_NEGATIVES = 256
HELD_OUT_SHARE, MAX_HELD_OUT = 0.05, 2000


@dataclass
class WindowBatch:
    patterns: PatternBatch
    contexts: Tensor  # the context words of each pattern's windows, end to end
    offsets: Tensor  # [patterns + 1]
    negatives: Tensor  # drawn once, and scored against every pattern
    windows: int

    def __len__(self) -> int:
        return self.windows


class WindowGroups:
    """An item is up to `GROUP` windows of one pattern.

    Pattern `rows[i]` owns `available[i]` windows from `first[i]`, and an epoch takes `used[i]` of
    them. The next epoch goes on where it stopped.
    """

    def __init__(
        self, data: "PatternData", rows: np.ndarray, first: np.ndarray, available: np.ndarray, used: np.ndarray
    ) -> None:
        self.windows, self.phrases, self.keep, self.noise = data.windows, data.phrases, data.keep, data.noise
        self.rows, self.first, self.available, self.used = rows, first, available, used
        self.group_offsets = offsets_of(-(-used // GROUP))

    def __len__(self) -> int:
        return int(self.group_offsets[-1])

    def batch(self, items: np.ndarray, epoch: int, random: np.random.Generator) -> WindowBatch:
        which = np.searchsorted(self.group_offsets, items, "right") - 1
        skipped = (items - self.group_offsets[which]) * GROUP
        sizes = np.minimum(GROUP, self.used[which] - skipped)
        pattern = which[owners(sizes)]
        turn = ranges(epoch * self.used[which] + skipped, sizes)
        contexts = self.windows.contexts.take(self.first[pattern] + turn % self.available[pattern], axis=0)
        kept = np.flatnonzero(random.random(contexts.shape, np.float32) < self.keep.take(contexts))
        rows = self.rows[which]
        return WindowBatch(
            PatternBatch.of(self.phrases, rows, rows),
            torch.from_numpy(contexts.take(kept).astype(np.int64)),
            torch.from_numpy(np.searchsorted(kept, offsets_of(sizes) * contexts.shape[1])),
            torch.from_numpy(np.searchsorted(self.noise, random.random(SHARED_NEGATIVES))),
            len(contexts),
        )


class PatternData(ExampleData):
    """Streams windows from disk. Validation is on patterns that training never composes.

    NoComp has no vector for an unseen pattern, so with `memorise` it trains on the held-out patterns
    too, on the half of their windows that validation leaves. One-word patterns have no parameters.
    """

    def __init__(
        self,
        windows: Windows,
        index: Mapping[str, int],
        word_counts: np.ndarray,
        *,
        batch_size: int,
        subsample: float,
        seed: int = 0,
        excluded: Collection[str] = (),
        memorise: bool = False,
    ) -> None:
        self.windows = windows
        self.phrases = Phrases.of([[index[word] for word in pattern.split(" ")] for pattern in windows.patterns])
        total = int(word_counts.sum())
        self.keep = np.append(keep_probability(word_counts, total, subsample), 0).astype(np.float32)  # -1: none
        self.noise = noise_distribution(word_counts)

        is_composed = np.diff(self.phrases.offsets) > 1
        allowed = is_composed & np.array([pattern not in excluded for pattern in windows.patterns])
        held = _held_out(windows, np.flatnonzero(allowed))
        first, available = windows.offsets[:-1].copy(), windows.counts.copy()
        validating = np.minimum((available[held] + 1) // 2, GROUP)
        validation = WindowGroups(self, held, first[held], validating, validating)

        first[held] += validating
        available[held] -= validating
        allowed[held] = False
        self.trained = np.flatnonzero(is_composed & (available > 0) if memorise else allowed)
        first, available = first[self.trained], available[self.trained]
        used = np.ceil(available * keep_probability(available, total, subsample)).astype(np.int64)
        super().__init__(WindowGroups(self, self.trained, first, available, used), validation, batch_size, seed)


def _held_out(windows: Windows, rows: np.ndarray) -> np.ndarray:
    """Chosen by a hash of the text, so that all jobs on a corpus validate on the same patterns."""
    if len(rows) < 2:
        raise RelatumError(
            f"The corpus has too few relational patterns: training needs two of several words, and it has {len(rows)}."
        )
    order = np.argsort([zlib.crc32(windows.patterns[row].encode()) for row in rows], kind="stable")
    return rows[order[: int(np.clip(HELD_OUT_SHARE * len(rows), 1, MAX_HELD_OUT))]]
