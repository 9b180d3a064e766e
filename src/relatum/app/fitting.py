"""Running a LightningModule under the configured Trainer."""

import csv
import inspect
import logging
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import pytorch_lightning as pl
from annotated_types import Ge, Gt
from pytorch_lightning.callbacks import ModelCheckpoint, TQDMProgressBar
from pytorch_lightning.loggers import Logger, WandbLogger
from pytorch_lightning.utilities import rank_zero_only
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from relatum.app.config import Config, refuse_unknown, settings
from relatum.app.jobs import Job
from relatum.app.runs import HISTORY
from relatum.errors import RelatumError
from relatum.hardware import has_bf16
from relatum.training.data import ExampleData
from relatum.training.learner import Learner, Optimization

for _name in ("pytorch_lightning", "lightning_fabric"):
    logging.getLogger(_name).setLevel(logging.WARNING)
warnings.filterwarnings("ignore", ".*(does not have many workers|smaller than the logging interval|LeafSpec)")


@dataclass(frozen=True)
class _Length:
    max_epochs: Annotated[int, Gt(0)]
    max_steps: Annotated[int, Ge(-1)]
    log_every_n_steps: Annotated[int, Gt(0)]


class History(Logger):
    """A line per figure in history.csv. Lightning's CSVLogger would erase a resumed run's past."""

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
            writer.writerows((step, metrics["epoch"], name, value) for name, value in metrics.items() if name != "epoch")


def optimization(config: Config) -> Optimization:
    return settings(Optimization, "optimizer", config["optimizer"] | {"lr": config["lr"]})


def check_trainer(config: Config) -> None:
    """Let Lightning refuse a bad setting now, and not after the corpus has been annotated."""
    options = config["trainer"]
    refuse_unknown(options, inspect.signature(pl.Trainer.__init__).parameters, "trainer.")
    settings(_Length, "trainer", {name: options[name] for name in _Length.__annotations__})
    try:
        _trainer(options, False, logger=False)
    except (MisconfigurationException, ValueError, TypeError) as error:
        raise RelatumError(f"trainer: {' '.join(str(error).split())}") from error


def _trainer(options: Config, gains_by_bf16: bool, **parts: Any) -> pl.Trainer:
    precision = options["precision"]
    if precision == "auto":
        precision = "bf16-mixed" if gains_by_bf16 and options["accelerator"] == "cpu" and has_bf16() else "32-true"
    defaults = {"num_sanity_val_steps": 0, "enable_model_summary": False, "use_distributed_sampler": False}
    return pl.Trainer(**(defaults | parts | options | {"precision": precision}), reload_dataloaders_every_n_epochs=1)


def fit(learner: Learner, data: ExampleData, job: Job) -> dict[str, float]:
    """Train, leave the best epoch's weights in `learner`, and return their validation figures."""
    config, folder, tracked = job.config, job.folder, job.tracked
    (folder / "checkpoints").mkdir(exist_ok=True)
    (folder / HISTORY).unlink(missing_ok=True)
    if any(parameter.requires_grad for parameter in learner.parameters()):
        loggers = [History(folder / HISTORY), *([WandbLogger(experiment=tracked)] if tracked else [])]
        callbacks: list[pl.Callback] = [ModelCheckpoint(folder / "checkpoints", "last", enable_version_counter=False)]
        if sys.stderr.isatty():
            callbacks.append(TQDMProgressBar(refresh_rate=10))
        trainer = _trainer(
            config["trainer"], learner.gains_by_bf16, logger=loggers, callbacks=callbacks,
            enable_progress_bar=sys.stderr.isatty(), default_root_dir=folder,
        )  # fmt: skip
        trainer.fit(learner, datamodule=data)
    return learner.validate(data)
