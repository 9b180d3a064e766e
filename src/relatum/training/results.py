"""What a job reports, and which rows an evaluation may score."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from relatum.runtime.errors import RelatumError
from relatum.storage.model_folder import SavedModel
from relatum.storage.writing import Record
from relatum.training.labels import DataSettings, Labelled, label_key

log = logging.getLogger(__name__)
MIN_SCORED = 15  # validation rows, which some 130 labelled ones give
Level = Literal["basic", "embeddings", "full"]  # of a sentence's features


@dataclass(frozen=True)
class Result:
    metrics: dict[str, Any]
    tables: dict[str, list[Record]] = field(default_factory=dict)
    predictions: list[Record] | None = None
    labels: dict[str, Any] = field(default_factory=dict)  # what sets the run apart in a table, beyond its config
    unshown: tuple[str, ...] = ()  # tables too long for a terminal, kept for reports


@dataclass(frozen=True)
class Evaluation:
    folder: Path
    data: DataSettings
    seed: int = 0
    against: str | None = None
    features: Level | None = None
    rerank: str | None = None


def measurable(figures: dict[str, float], rows: int) -> dict[str, float]:
    """Without the scores, if they rest on too few `rows` to mean anything."""
    if rows >= MIN_SCORED:
        return figures
    log.warning(
        "There is no validation score: the labels leave %d rows to measure one on, and may be too few to learn from. "
        "For marked sentences, `relatum describe` needs only descriptions and a few examples.", rows,
    )  # fmt: skip
    return {name: value for name, value in figures.items() if not name.endswith("_f1")}


def own_test_rows[T](saved: SavedModel, parse: Callable[..., T]) -> list[Labelled[T]]:
    rows = [row for row in saved.examples() if row["split"] == "test"]
    if not rows:
        raise RelatumError("This model has no test split beside it. Give labelled test data with data.path=.")
    return [Labelled(parse(*row["item"]), row["label"], saved.folder, line) for line, row in enumerate(rows, 1)]


def unseen_rows[T](
    saved: SavedModel, rows: Sequence[Labelled[T]], cells: Callable[[T], Sequence[str]]
) -> list[Labelled[T]]:
    """A file that holds most of the run's training rows is its data set, under whatever name. Of that, only the test
    split and any new rows are scored."""
    splits: dict[str, set[tuple[str, ...]]] = {"train": set(), "test": set()}
    for row in saved.examples():
        splits.setdefault(row["split"], set()).add((*row["item"], label_key(row["label"])))
    keys = [(*cells(row.item), label_key(row.label)) for row in rows]
    train, test, trained = splits["train"], splits["test"], splits["train"].intersection(keys)
    # Where only the test split is known, the data set is a file that holds all of it.
    if not (2 * len(trained) > len(train) if train else test and test <= set(keys)):
        if trained - test:
            log.warning("%d of these %d rows were trained on, which flatters the score.", len(trained), len(rows))
        return list(rows)
    seen = set().union(*splits.values()) if train else set(keys)
    kept = [row for row, key in zip(rows, keys, strict=True) if key in test or key not in seen]
    if not kept:
        raise RelatumError(f"The run was trained on every row of {rows[0].path}. Give it other rows to score.")
    log.info("The run was trained on this data, so only the %d rows that it has not seen are scored.", len(kept))
    return kept
