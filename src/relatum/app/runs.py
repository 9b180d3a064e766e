"""Run folders: the record that each keeps of itself, and finding the right one."""

import math
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from relatum.runtime.errors import RelatumError
from relatum.storage.json_files import read_json, write_json
from relatum.storage.model_folder import CHECKPOINTS, open_model

OUTPUTS = Path("outputs")
RECORD, METRICS, ANALYSIS, SWEEP = "run.json", "metrics.json", "analysis.json", "sweep.json"
PREDICTIONS = "predictions.tsv"
HEADLINES = {"similarity": "spearman", "pairs": "weighted_f1", "semeval": "macro_f1", "facts": "benchie_f1"}
HEADLINES["fewrel"] = "macro_f1"


@dataclass(frozen=True)
class Run:
    folder: Path

    def _read(self, name: str) -> dict[str, Any]:
        try:
            return dict(read_json(self.folder / name))
        except (FileNotFoundError, ValueError, TypeError):  # also another program's file of that name
            return {}

    @cached_property
    def record(self) -> dict[str, Any]:
        """The program, its config, and how it ended."""
        return self._read(RECORD)

    @cached_property
    def metrics(self) -> dict[str, Any]:
        return self._read(METRICS)

    @cached_property
    def analysis(self) -> dict[str, Any]:
        """The tables that go with the metrics."""
        return self._read(ANALYSIS)

    @property
    def finished(self) -> bool:
        return self.record.get("status") == "finished"

    @property
    def labels(self) -> dict[str, Any]:
        """What sets this run apart in a table: its model, dim, lr, seed and data."""
        return dict(self.record.get("labels", {}))

    @property
    def title(self) -> str:
        return " ".join(
            str(self.labels[key]) for key in ("model", "encoder", "features", "data", "dim") if self.labels.get(key)
        )

    @cached_property
    def trained(self) -> "Run | None":
        """For an evaluation, the run that it scored."""
        return Run(Path(self.record["model"]).parent) if "model" in self.record else None

    @property
    def validation_score(self) -> tuple[bool, float]:
        """Higher is better, on validation data. NoComp validates on patterns it knows, so it comes last."""
        f1 = self.metrics.get("val_weighted_f1", self.metrics.get("val_macro_f1"))
        return self.labels.get("model") != "nocomp", -self.metrics.get("val_loss", math.inf) if f1 is None else f1


def shown(path: Path) -> str:
    """The path as a user would type it from here."""
    path = path.absolute()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


@contextmanager
def recording(folder: Path, program: str, config: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Keep run.json up to date. The block may add to the record."""
    folder.mkdir(parents=True, exist_ok=True)
    record: dict[str, Any] = {"program": program, "status": "running", "started": time.time(), "config": config}
    write_json(folder / RECORD, record)
    try:
        yield record
        record["status"] = "finished"
    except BaseException as error:
        record |= {"status": "failed" if isinstance(error, Exception) else "interrupted", "error": str(error)}
        raise
    finally:
        record["seconds"] = round(time.time() - record["started"], 1)
        write_json(folder / RECORD, record)


def runs_under(folder: Path) -> list[Run]:
    """In the order in which they started."""
    found = []
    for root, children, files in os.walk(folder):
        children[:] = [child for child in children if child not in ("wandb", "model", CHECKPOINTS) and child[0] != "."]
        if RECORD in files:
            found.append(Run(Path(root)))
    return sorted((run for run in found if "program" in run.record), key=lambda run: run.record["started"])


def newest_run(grains: Sequence[str]) -> Run | None:
    """The newest finished training run of one of `grains`; if that is part of a sweep, the sweep's best."""

    def suits(run: Run) -> bool:
        try:
            return run.finished and run.record["program"] == "train" and open_model(run.folder).grain in grains
        except RelatumError:
            return False

    suitable = list(filter(suits, runs_under(OUTPUTS)))
    if not suitable:
        return None
    newest = suitable[-1]
    if not newest.record.get("sweep"):
        return newest
    began = Run(newest.folder.parent)._read("arguments.json").get("started", 0)  # older jobs may lie there too
    kin = (run for run in suitable if run.folder.parent == newest.folder.parent and run.record["started"] >= began)
    return max(
        (run for run in kin if run.labels["grain"] == newest.labels["grain"]), key=lambda run: run.validation_score
    )
