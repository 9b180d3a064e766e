"""Batches as a function of the seed and the step, which is what makes runs resumable and parallel."""

import signal
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
from pytorch_lightning import LightningDataModule, Trainer
from torch.utils.data import DataLoader, Dataset

from relatum.training.checkpoints import SIGNALS

SORTED_BATCHES = 32  # items are sorted by length within this many: little padding, and still new company each epoch


class Examples(Protocol):
    """Numbered items that know how to become a batch. If they have `lengths`, like goes with like."""

    def __len__(self) -> int: ...

    def batch(self, items: np.ndarray, epoch: int, random: np.random.Generator) -> Any: ...


@dataclass
class Step:
    batch: Any
    share: float  # weighs this rank's mean loss, so that the mean over ranks is the whole batch's
    seed: int  # for dropout


class Steps(Dataset[Step]):
    """One epoch. Every rank draws the same batches and takes its part of each, so ranks make equal
    numbers of steps, each item is seen once, and the result is that of one process."""

    def __init__(
        self, examples: Examples, batch_size: int, seed: int, epoch: int | None, rank: int = 0, ranks: int = 1
    ) -> None:
        self.examples, self.seed, self.epoch = examples, seed, epoch or 0
        self.rank, self.ranks = rank, ranks
        order = np.arange(len(examples))
        random = np.random.default_rng([seed, self.epoch])
        if epoch is not None:
            random.shuffle(order)
        self.batches = np.array_split(order, steps_per_epoch(examples, batch_size))
        if (lengths := getattr(examples, "lengths", None)) is not None:
            batches: list[np.ndarray] = []
            for start in range(0, len(self.batches), SORTED_BATCHES):
                pooled = self.batches[start : start + SORTED_BATCHES]
                items = np.concatenate(pooled)
                batches += np.array_split(items[np.argsort(lengths[items], kind="stable")], len(pooled))
            self.batches = [batches[place] for place in random.permutation(len(batches))]

    def __len__(self) -> int:
        return len(self.batches)

    def __getitem__(self, step: int) -> Step:
        whole = self.batches[step]
        part = whole[self.rank :: self.ranks]
        random = np.random.default_rng([self.seed, self.epoch, step, self.rank])
        batch = self.examples.batch(part if len(part) else whole[:1], self.epoch, random)
        return Step(batch, len(part) * self.ranks / len(whole), int(random.integers(1 << 62)))


def steps_per_epoch(examples: Examples, batch_size: int) -> int:
    return -(-len(examples) // batch_size)


class ExampleData(LightningDataModule):
    """Shuffled training batches, and the same validation batches on every rank and in every epoch."""

    def __init__(self, train: Examples, validation: Examples, batch_size: int, seed: int = 0) -> None:
        super().__init__()
        self.train, self.validation = train, validation
        self.batch_size, self.seed = batch_size, seed
        self.validation_batch_size = 4 * batch_size
        self.workers = 0

    @property
    def steps_per_epoch(self) -> int:
        return steps_per_epoch(self.train, self.batch_size)

    def validation_steps(self) -> Steps:
        return Steps(self.validation, self.validation_batch_size, seed=0, epoch=None)

    def train_dataloader(self) -> DataLoader[Step]:
        trainer = self.trainer
        assert trainer is not None
        epochs = _Epochs(self.train, self.batch_size, self.seed, trainer.global_rank, trainer.world_size)
        return DataLoader(
            epochs, batch_size=None, sampler=_Remaining(trainer, self.steps_per_epoch), num_workers=self.workers,
            persistent_workers=self.workers > 0, worker_init_fn=_leave_signals_to_the_trainer,
        )  # fmt: skip

    def val_dataloader(self) -> DataLoader[Step]:
        return DataLoader(self.validation_steps(), batch_size=None)


class _Epochs(Dataset[Step]):
    """Every step of a run by its number, so that one loader and its workers serve all the epochs."""

    def __init__(self, examples: Examples, batch_size: int, seed: int, rank: int, ranks: int) -> None:
        self.of_epoch = partial(Steps, examples, batch_size, seed, rank=rank, ranks=ranks)
        self.current = self.of_epoch(0)

    def __getitem__(self, number: int) -> Step:
        epoch, step = divmod(number, len(self.current))
        if epoch != self.current.epoch:
            self.current = self.of_epoch(epoch)
        return self.current[step]


@dataclass
class _Remaining:
    """The steps left of the epoch. After a resume, Lightning counts those done towards the length."""

    trainer: Trainer
    per_epoch: int

    def __len__(self) -> int:
        return self.per_epoch

    def __iter__(self) -> Iterator[int]:
        done = self.trainer.global_step
        return iter(range(done, done + self.per_epoch - done % self.per_epoch))


def _leave_signals_to_the_trainer(_: int) -> None:
    """A scheduler signals every process of a job, and the trainer needs its batches until it has a checkpoint."""
    for number in SIGNALS:
        signal.signal(number, signal.SIG_IGN)
