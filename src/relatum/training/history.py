"""history.csv: every figure that training logs, a line each."""

import csv
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import Logger
from pytorch_lightning.utilities import rank_zero_only


class History(Logger):
    """Lightning's CSVLogger would erase a resumed run's past."""

    name, version = "history", ""

    def __init__(self, path: Path) -> None:
        self.path = path

    def log_hyperparams(self, *args: Any, **kwargs: Any) -> None:
        """They are in run.json."""

    @rank_zero_only
    def log_metrics(self, metrics: dict[str, float], step: int | None = None) -> None:
        with self.path.open("a", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerows([] if file.tell() else [("step", "epoch", "figure", "value")])
            writer.writerows(
                (step, metrics["epoch"], name, value) for name, value in metrics.items() if name != "epoch"
            )
