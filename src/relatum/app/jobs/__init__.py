"""What `train` and `evaluate` do at each grain."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from relatum.app.config import Config
from relatum.storage.writing import Record


@dataclass(frozen=True)
class Job:
    config: Config
    folder: Path
    labels: dict[str, Any]  # what sets the run apart in a table; a job may add to it
    tracked: Any = None  # the W&B run
    resumed: Path | None = None  # the run whose checkpoint this one starts from


@dataclass(frozen=True)
class Result:
    metrics: dict[str, Any]
    tables: dict[str, list[Record]] = field(default_factory=dict)
    predictions: list[Record] | None = None
    unshown: tuple[str, ...] = ()  # tables too long for a terminal, kept for reports
