"""Running a LightningModule under the configured Trainer."""

import logging
import multiprocessing
import os
import pickle
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import TQDMProgressBar
from pytorch_lightning.loggers import Logger
from pytorch_lightning.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from relatum.runtime.errors import RelatumError
from relatum.runtime.hardware import has_bf16
from relatum.runtime.ranks import is_one_of_several
from relatum.storage.model_folder import CHECKPOINTS, HISTORY
from relatum.training.checkpoints import Checkpoints
from relatum.training.data import ExampleData
from relatum.training.history import History
from relatum.training.learner import Learner

for _name in ("pytorch_lightning", "lightning_fabric"):
    logging.getLogger(_name).setLevel(logging.WARNING)
# Advice that does not hold here: loaders resume by themselves, and batches are cheap to make.
for _advice in (
    "does not have many workers",
    "smaller than the logging interval",
    "LeafSpec",
    "in eval mode at the start",
    "`srun` command is available",
    "resuming from a checkpoint",
):
    warnings.filterwarnings("ignore", f".*{_advice}")

GPU_LOADER_WORKERS = 4


Config = dict[str, Any]  # arguments of Lightning's Trainer


def check_trainer(options: Config) -> None:
    """Let Lightning refuse a bad setting now, and not after the corpus has been annotated."""
    try:
        _trainer(options, False, logger=False)
    except (MisconfigurationException, ValueError, TypeError) as error:
        raise RelatumError(f"trainer: {' '.join(str(error).split())}") from error


def _trainer(options: Config, gains_by_bf16: bool, **parts: Any) -> pl.Trainer:
    options = dict(options)
    environment: ClusterEnvironment
    if options["precision"] == "auto":
        options["precision"] = "bf16-mixed" if gains_by_bf16 and has_bf16(options["accelerator"]) else "32-true"
    if is_one_of_several():
        environment = TorchElasticEnvironment() if TorchElasticEnvironment.detect() else SLURMEnvironment(False)
    elif options["num_nodes"] != 1:
        raise RelatumError("trainer.num_nodes needs a process for each device. Start them with torchrun or srun.")
    else:
        environment = LightningEnvironment()  # also in a SLURM job of one task, whose ranks are spawned
    is_one_device = options["devices"] == options["num_nodes"] == 1
    if options["strategy"] == "ddp" or (options["strategy"] == "auto" and not is_one_device):
        # Lightning's own launcher would repeat the command line, -m included, on every rank. Spawned
        # ranks get the prepared data instead. The buffers are frozen vectors, the same everywhere.
        options["strategy"] = DDPStrategy(
            start_method="popen" if is_one_of_several() else "spawn",
            find_unused_parameters=True,
            broadcast_buffers=False,
        )
    elif is_one_device and options["accelerator"] != "cpu" and torch.cuda.is_available():
        options["devices"] = [torch.cuda.current_device()]
    parts["plugins"] = [environment]
    fixed = {"use_distributed_sampler": False, "enable_checkpointing": False}
    arguments: Config = {"num_sanity_val_steps": 0, "enable_model_summary": False} | parts | options | fixed
    return pl.Trainer(**arguments)


@dataclass(frozen=True)
class Job:
    """Where a recipe works, and what trains for it."""

    folder: Path
    trainer: Config
    loggers: Sequence[Logger] = ()

    def fit(self, learner: Learner, data: ExampleData, stage: str | None = None) -> dict[str, float]:
        return _fit(learner, data, self, stage)


def _fit(learner: Learner, data: ExampleData, job: Job, stage: str | None) -> dict[str, float]:
    """Train, leave the best epoch's weights in `learner`, and return their validation figures.

    With `trainer.max_epochs=null`, there are as many epochs as come nearest to `optimizer.steps`.
    A job that fits several learners names the `stage` of each but its last; these go by their steps.
    """
    history, learner.prefix = job.folder / HISTORY, f"{stage}/" if stage else ""
    if any(parameter.requires_grad for parameter in learner.parameters()):
        checkpoints, has_bar = Checkpoints(job.folder / CHECKPOINTS / f"{stage or 'last'}.ckpt"), sys.stderr.isatty()
        epochs = (not stage and job.trainer["max_epochs"]) or min(
            learner.max_epochs, max(1, round(learner.optimization.steps / data.steps_per_epoch))
        )
        trainer = _trainer(
            job.trainer | {"max_epochs": epochs},
            learner.gains_by_bf16,
            logger=[History(history), *job.loggers],
            callbacks=[checkpoints, *([TQDMProgressBar(refresh_rate=10)] if has_bar else [])],
            enable_progress_bar=has_bar,
            default_root_dir=job.folder,
        )
        if trainer.strategy.root_device.type != "cpu":
            data.workers = min(GPU_LOADER_WORKERS, (os.cpu_count() or 1) // trainer.num_devices)
        if multiprocessing.get_start_method(allow_none=True) == "loky":  # a parallel sweep's job; no rank could start
            multiprocessing.set_start_method("spawn", force=True)
        resumed = checkpoints.path if checkpoints.path.exists() else None
        if resumed:
            _best(resumed)  # a damaged file is named here, and not by each rank
        checkpoints.path.parent.mkdir(exist_ok=True)
        with checkpoints.listening():
            try:
                trainer.fit(learner.train(), datamodule=data, ckpt_path=resumed, weights_only=True)
            except torch.multiprocessing.ProcessRaisedException as error:
                _, found, cause = str(error).rpartition("RelatumError: ")
                raise RelatumError(cause.strip()) if found else error from None
            except torch.multiprocessing.ProcessExitedException as error:
                raise RelatumError(f"A rank died: {error}. resume=RUN carries on from the last checkpoint.") from None
        if checkpoints.path.exists() and (best := _best(checkpoints.path)):
            learner.load_state_dict(best["weights"])
    return learner.validate(data)


def _best(checkpoint: Path) -> dict[str, Any]:
    try:
        return dict(torch.load(checkpoint, "cpu", weights_only=True, mmap=True)["best"])
    except (pickle.UnpicklingError, RuntimeError, KeyError) as error:
        raise RelatumError(f"{checkpoint} is damaged or not Relatum's. Delete it to train from the start.") from error
