"""Relatum learns how things are related from plain text."""

import importlib
from pathlib import Path
from typing import Any

from relatum.errors import RelatumError

__all__ = ["RelatumError", "evaluate", "load", "report", "train"]


def load(run: str | Path, corpus: str | Path | None = None) -> Any:
    """Open a trained model: a `PatternModel`, a `PairModel` or a `SentenceModel`.

    `run` is a run folder, its `model/`, or a sweep, which gives its best job. `corpus` is a file,
    folder or glob in which a pair model looks for paths, in place of the corpus it was trained on.
    """
    from relatum.storage.model_folder import open_model

    saved = open_model(run)
    if corpus is not None and saved.grain != "pairs":
        raise RelatumError(f"Only a pair model takes a corpus, and {run} holds a model of {saved.grain}.")
    model = importlib.import_module(f"relatum.{saved.grain}.model").load(saved)
    return model if corpus is None else model.attach(corpus)


def train(*overrides: str) -> Path:
    """`relatum train`, as in `train("model=gac", "dim=500")`. Returns the folder of the run or sweep."""
    from relatum.app.programs import run

    return run("train", list(overrides))


def evaluate(*overrides: str) -> Path:
    """`relatum evaluate`. Returns the folder that holds its metrics.json."""
    from relatum.app.programs import run

    return run("evaluate", list(overrides))


def report(*paths: str | Path, output: str | Path | None = None) -> Path:
    """`relatum report`. Returns the page's path."""
    from relatum.app.report.page import write_report

    return write_report(paths, output)
