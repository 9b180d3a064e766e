"""Distilling a tuned backbone into a small one, on labelled items and on unlabelled ones that the teacher labels."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
from annotated_types import Ge

from relatum.runtime.errors import RelatumError
from relatum.runtime.progress import track
from relatum.storage.model_folder import TEACHER, SavedModel, open_model
from relatum.training.calibration import softmax
from relatum.training.classifier import Classifier
from relatum.training.data import ExampleData, Examples, Steps
from relatum.training.fitting import Job
from relatum.training.labels import Labels
from relatum.training.learner import Optimization

log = logging.getLogger(__name__)
POOL = 5  # unlabelled items to choose from, for each that the teacher is asked about
AT_RANDOM = 0.2  # the share of those that are not chosen for being hard
SKETCH = 0.15  # the share of the steps that the student takes before it chooses
SOFTENING = 1.5  # divides the teacher's scores


@dataclass(frozen=True)
class StudentSettings:
    name: str  # on the Hugging Face Hub, or a folder
    teacher: str | None  # a trained run; without one, it is trained first
    unlabelled: Annotated[int, Ge(0)]  # how many items the teacher labels
    optimizer: Optimization

    @property
    def public_name(self) -> str:
        return Path(self.name).name if Path(self.name).expanduser().is_dir() else self.name

    def open_teacher(self, job: Job, name: str, train: Callable[[Job], object]) -> SavedModel:
        if not self.teacher:
            (job.folder / TEACHER).mkdir(exist_ok=True)
            train(Job(job.folder / TEACHER, job.trainer))
        saved = open_model(self.teacher or job.folder / TEACHER)
        if saved.name != name:
            raise RelatumError(f"model.student.teacher takes a run of model={name}, and this is {saved.name}.")
        return saved


@dataclass(frozen=True)
class Lessons[T]:
    """`examples` makes them from items, what each should get, and whether they are for training."""

    examples: Callable[[Sequence[T], np.ndarray, bool], Examples]
    labels: Labels
    train: tuple[Sequence[T], np.ndarray]
    validation: tuple[Sequence[T], np.ndarray]

    def data(
        self, batch_size: int, seed: int, more: Sequence[T] = (), chances: np.ndarray | None = None
    ) -> ExampleData:
        targets = np.concatenate([np.eye(len(self.labels))[self.train[1]], *([] if chances is None else [chances])])
        train = self.examples([*self.train[0], *more], targets.astype(np.float32), True)
        return ExampleData(train, self.examples(*self.validation, False), batch_size, seed)


def check_teacher(teacher: SavedModel, labels: Labels) -> None:
    if teacher.settings["labels"] != list(labels):
        raise RelatumError("The teacher has other labels than this data. Give the data that it was trained on.")


def distil[T](
    job: Job, tuner: Classifier, lessons: Lessons[T], pool: Sequence[T], teacher: Callable[[Sequence[T]], np.ndarray],
    count: int, seed: int,
) -> dict[str, float]:  # fmt: skip
    """The teacher's time goes to the `count` items of the `pool` that a sketch of the student is least sure of."""
    whole = tuner.optimization
    tuner.optimization = replace(whole, steps=max(1, round(SKETCH * whole.steps)))
    job.fit(tuner, lessons.data(whole.batch_size, seed), "sketch")
    tuner.optimization, tuner.best = whole, {}

    doubt = np.random.default_rng(seed).random(len(pool))
    doubt[doubt > AT_RANDOM / POOL] = -np.inf  # so that some of each kind are kept
    if len(pool) > count:
        numbered = lessons.examples(pool, np.arange(len(pool)), False)
        with torch.inference_mode():
            steps = Steps(numbered, 2 * whole.batch_size, seed, None)
            for step in track(range(len(steps)), "Choosing items", "batches", len(steps)):
                scores, places = tuner.eval().outputs(steps[step].batch)
                doubt[places] = np.maximum(doubt[places], -scores.softmax(dim=1).max(dim=1).values.numpy())
    chosen = [pool[place] for place in sorted(np.argsort(-doubt, kind="stable")[:count].tolist())]
    log.info("The teacher is labelling %s of %s unlabelled items", f"{len(chosen):,}", f"{len(pool):,}")
    chances = softmax(teacher(chosen) / SOFTENING) if chosen else None
    return job.fit(tuner, lessons.data(whole.batch_size, seed, chosen, chances))
