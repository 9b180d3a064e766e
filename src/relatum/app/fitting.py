"""Running a LightningModule under the configured Trainer."""

import inspect
import logging
import os
import shutil
import sys
import warnings
from dataclasses import dataclass
from typing import Annotated, Any

import pytorch_lightning as pl
import torch
from annotated_types import Ge, Gt
from pytorch_lightning.callbacks import TQDMProgressBar
from pytorch_lightning.loggers import WandbLogger
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from relatum.app.config import Config, refuse_unknown, settings
from relatum.app.history import History
from relatum.app.jobs import Job
from relatum.app.runs import HISTORY
from relatum.errors import RelatumError
from relatum.hardware import has_bf16
from relatum.training.checkpoints import LAST, Checkpoints
from relatum.training.data import ExampleData
from relatum.training.learner import Learner, Optimization

for _name in ("pytorch_lightning", "lightning_fabric"):
    logging.getLogger(_name).setLevel(logging.WARNING)
# Advice that does not hold here: loaders resume by themselves, and batches are cheap to make.
for _advice in (
    "does not have many workers",
    "smaller than the logging interval",
    "LeafSpec",
    "resuming from a checkpoint",
):
    warnings.filterwarnings("ignore", f".*{_advice}")

GPU_LOADER_WORKERS = 4
MAX_AUTO_EPOCHS = 50


@dataclass(frozen=True)
class _Length:
    max_epochs: Annotated[int, Gt(0)] | None
    max_steps: Annotated[int, Ge(-1)]
    log_every_n_steps: Annotated[int, Gt(0)]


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
    options = dict(options)
    if options["precision"] == "auto":
        is_native = (
            has_bf16()
            if options["accelerator"] == "cpu"
            else torch.cuda.is_available() and torch.cuda.is_bf16_supported(False)
        )
        options["precision"] = "bf16-mixed" if gains_by_bf16 and is_native else "32-true"
    if options["strategy"] == "ddp" or (options["strategy"] == "auto" and options["devices"] != 1):
        # Lightning's own launcher would repeat the command line, -m included, on every rank. Spawned
        # ranks get the prepared data instead. The buffers are frozen vectors, the same everywhere.
        options["strategy"] = DDPStrategy(start_method="spawn", find_unused_parameters=True, broadcast_buffers=False)
    fixed = {"reload_dataloaders_every_n_epochs": 1, "use_distributed_sampler": False, "enable_checkpointing": False}
    arguments: Config = {"num_sanity_val_steps": 0, "enable_model_summary": False} | parts | options | fixed
    return pl.Trainer(**arguments)


def fit(learner: Learner, data: ExampleData, job: Job) -> dict[str, float]:
    """Train, leave the best epoch's weights in `learner`, and return their validation figures.

    With `trainer.max_epochs=null`, there are as many epochs as come nearest to `optimizer.steps`.
    """
    folder, history = job.folder / "checkpoints", job.folder / HISTORY
    folder.mkdir(exist_ok=True)
    for path in (folder / LAST, history):
        earlier = job.resumed and job.resumed / path.relative_to(job.folder)
        if not (earlier and earlier.exists()):
            path.unlink(missing_ok=True)
        elif not (path.exists() and path.samefile(earlier)):
            shutil.copyfile(earlier, path)
    if any(parameter.requires_grad for parameter in learner.parameters()):
        checkpoints, has_bar = Checkpoints(folder), sys.stderr.isatty()
        epochs = job.config["trainer"]["max_epochs"] or min(
            MAX_AUTO_EPOCHS, max(1, round(learner.optimization.steps / data.steps_per_epoch))
        )
        trainer = _trainer(
            job.config["trainer"] | {"max_epochs": epochs},
            learner.gains_by_bf16,
            logger=[History(history), *([WandbLogger(experiment=job.tracked)] if job.tracked else [])],
            callbacks=[checkpoints, *([TQDMProgressBar(refresh_rate=10)] if has_bar else [])],
            enable_progress_bar=has_bar,
            default_root_dir=job.folder,
        )
        if trainer.strategy.root_device.type != "cpu":
            data.workers = min(GPU_LOADER_WORKERS, (os.cpu_count() or 1) // trainer.num_devices)
        resumed = checkpoints.path if checkpoints.path.exists() else None
        with checkpoints.listening():
            try:
                trainer.fit(learner.train(), datamodule=data, ckpt_path=resumed, weights_only=True)
            except torch.multiprocessing.ProcessRaisedException as error:
                _, found, cause = str(error).rpartition("RelatumError: ")
                raise RelatumError(cause.strip()) if found else error from None
        if checkpoints.path.exists() and (best := torch.load(checkpoints.path, "cpu", weights_only=True)["best"]):
            learner.load_state_dict(best["weights"])
    return learner.validate(data)
