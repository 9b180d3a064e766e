"""The LightningModule that the others specialise: it optimises, validates and keeps the best epoch."""

import logging
import math
import time
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import torch
from annotated_types import Ge, Gt, Le
from pytorch_lightning import LightningModule
from pytorch_lightning.strategies import ParallelStrategy
from torch import Tensor, nn

from relatum.runtime.errors import RelatumError
from relatum.runtime.machine import keep_freed_memory
from relatum.training.data import ExampleData, Step
from relatum.training.row_adam import RowAdam, RowTable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Optimization:
    lr: Annotated[float, Gt(0)]
    algorithm: Literal["adam", "sgd"] = "adam"
    batch_size: Annotated[int, Gt(0)] = 100
    weight_decay: Annotated[float, Ge(0)] = 0.0
    decay: bool = True  # the rate falls linearly to zero
    warm_up: Annotated[float, Ge(0), Le(1)] = 0.0  # share of the steps
    steps: Annotated[int, Gt(0)] = 3000  # about how many, where the number of epochs is left open
    patience: Annotated[int, Gt(0)] | None = None  # steps without a gain before stopping; two epochs at least


class Learner(LightningModule):
    monitor = "val_loss"  # what picks the epoch: a loss is minimised, anything else maximised
    max_epochs = 50  # where their number is left open
    gains_by_bf16 = False  # on a CPU, only wide products repay the casts

    def __init__(self, network: nn.Module, optimization: Optimization) -> None:
        super().__init__()
        self.network, self.optimization = network, optimization
        self.best: dict[str, Any] = {}
        self.held_out: list[Any] = []  # the outputs behind the figures that `validate` gave
        self.prefix = ""  # of what it logs, where a job fits several
        self._outputs: list[Any] = []
        self._losses: list[Tensor] = []
        self._examples, self._started, self._reported = 0, 0.0, 0.0

    def loss(self, batch: Any) -> Tensor:
        """The mean over the batch, whose `len` is its number of examples."""
        raise NotImplementedError

    def outputs(self, batch: Any) -> Any:
        """What `figures` needs from a validation batch."""
        return float(self.loss(batch)), len(batch)

    def figures(self, outputs: list[Any]) -> dict[str, float]:
        return {"val_loss": sum(loss * size for loss, size in outputs) / sum(size for _, size in outputs)}

    def shown(self, figures: dict[str, float], outputs: list[Any]) -> dict[str, float]:
        """Those that are worth printing."""
        return figures

    def parameter_groups(self) -> list[dict[str, Any]]:
        """A step uses few rows of a large table, so those are updated row by row."""
        tables = [module for module in self.modules() if isinstance(module, RowTable)]
        for table in tables:
            # DDP, on however many ranks, cannot reduce sparse gradients under NCCL.
            table.sparse = not (isinstance(self.trainer.strategy, ParallelStrategy) or self._alters_gradients)
        by_rows = {id(table.weight) for table in tables}
        dense = [p for p in self.parameters() if p.requires_grad and id(p) not in by_rows]
        groups = [{"params": [t.weight], "rows": True, "lr": t.rate * self.optimization.lr} for t in tables]
        return [{"params": dense}, *groups] if dense else groups

    @property
    def _alters_gradients(self) -> bool:
        """Lightning clips and unscales only dense gradients, and not for a fused optimizer."""
        return bool(self.trainer.gradient_clip_val or getattr(self.trainer.precision_plugin, "scaler", None))

    def configure_optimizers(self) -> Any:
        settings = self.optimization
        make = partial(RowAdam, fused=not self._alters_gradients) if settings.algorithm == "adam" else torch.optim.SGD
        optimizer = make(self.parameter_groups(), settings.lr, weight_decay=settings.weight_decay)
        total = (self.trainer.max_epochs or 1) * self._steps_per_epoch

        def factor(step: int) -> float:
            rising = (step + 1) / max(1, settings.warm_up * total)
            falling = (total - step) / max(1, (1 - settings.warm_up) * total) if settings.decay else 1
            return max(0, min(1, rising, falling))

        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, factor)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def on_train_batch_start(self, batch: Step, batch_idx: int) -> None:
        self._started = self._started or time.perf_counter()
        torch.default_generator.manual_seed(batch.seed)
        if self.device.type != "cpu":
            torch.get_device_module(self.device.type).manual_seed(batch.seed)

    def training_step(self, step: Step, _: int) -> Tensor:
        loss = self.loss(step.batch)
        self._losses.append(loss.detach())
        self._examples += len(step.batch) * self.trainer.world_size
        if (self.global_step + 1) % self.trainer.log_every_n_steps == 0:  # type: ignore[attr-defined]
            self._log_training()
        return loss * step.share

    def _log_training(self) -> None:
        if not self._losses:
            return
        loss = float(self.trainer.strategy.reduce(torch.stack(self._losses).float().mean()))
        self._check_finite(loss)
        rate = self._examples / (time.perf_counter() - self._started)
        self._record({"train_loss": loss, "examples_per_second": rate})
        self._losses, self._examples, self._started = [], 0, 0.0

    def _record(self, figures: dict[str, float]) -> None:
        for logger in self.loggers:
            named = {self.prefix + name: value for name, value in figures.items()}
            logger.log_metrics(named | {"epoch": self.current_epoch}, self.global_step)

    def _check_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise RelatumError(
                f"Training diverged by step {self.global_step}: the loss is {loss}. "
                f"Try a lower lr than {self.optimization.lr}."
            )

    def on_validation_start(self) -> None:
        self._log_training()

    def validation_step(self, step: Step, _: int) -> None:
        self._outputs.append(self.outputs(step.batch))

    def on_validation_epoch_end(self) -> None:
        outputs, self._outputs = self._outputs, []
        figures = self.figures(outputs)
        self._check_finite(figures["val_loss"])
        self._record(figures)
        if self.trainer.is_global_zero and time.perf_counter() - self._reported > 1:
            self._reported = time.perf_counter()
            shown = "  ".join(
                f"{self.prefix}{name} {value:.4f}" for name, value in self.shown(figures, outputs).items()
            )
            log.info("Epoch %d: %s", self.current_epoch + 1, shown)
        score = [figures[self.monitor] * (-1 if self.monitor == "val_loss" else 1), -figures["val_loss"]]
        score = self.trainer.strategy.broadcast(score)  # ranks must agree on when to stop
        if not self.best or score > self.best["score"]:
            weights = {name: value.detach().cpu().clone() for name, value in self.state_dict().items()}
            self.best = {"score": score, "step": self.global_step, "weights": weights}
        self.trainer.should_stop |= self._is_out_of_patience

    @property
    def _is_out_of_patience(self) -> bool:
        """Lightning's EarlyStopping trains on when a run that it has stopped is resumed, which changes the weights."""
        epochs, within = divmod(self.global_step - self.best.get("step", 0), self._steps_per_epoch)
        return not within and epochs >= max(2, (self.optimization.patience or math.inf) / self._steps_per_epoch)

    @property
    def _steps_per_epoch(self) -> int:
        return int(self.trainer.datamodule.steps_per_epoch)  # type: ignore[attr-defined]

    def on_train_start(self) -> None:
        self.trainer.should_stop = self._is_out_of_patience  # a resumed run may have stopped early already
        keep_freed_memory(True)

    def on_train_end(self) -> None:
        keep_freed_memory(False)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["best"] = self.best

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.best = checkpoint["best"]

    @torch.no_grad()
    def validation_outputs(self, data: ExampleData) -> list[Any]:
        """With the weights as they stand, in this process alone."""
        self.eval()
        steps = data.validation_steps()
        batches = (self.transfer_batch_to_device(steps[i].batch, self.device, 0) for i in range(len(steps)))
        return [self.outputs(batch) for batch in batches]

    def validate(self, data: ExampleData) -> dict[str, float]:
        self.held_out = self.validation_outputs(data)
        figures = self.figures(self.held_out)
        self._check_finite(figures["val_loss"])
        return figures
