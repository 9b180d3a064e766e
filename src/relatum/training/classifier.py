"""The LightningModule for networks that give a score per label."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from relatum.training.calibration import fit_temperature
from relatum.training.data import ExampleData
from relatum.training.learner import Learner, Optimization
from relatum.training.results import MIN_SCORED


@dataclass
class LabelledBatch:
    inputs: Any
    labels: Tensor

    def __len__(self) -> int:
        return len(self.labels)


@dataclass
class LabelledExamples:
    inputs: Any  # has `batch(items)`
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def batch(self, items: np.ndarray, epoch: int, random: np.random.Generator) -> LabelledBatch:
        return LabelledBatch(self.inputs.batch(items), torch.from_numpy(self.labels[items]))


class Classifier(Learner):
    """`score` takes predicted and gold label numbers, and picks the epoch under the name `monitor`."""

    label_weights: Tensor | None = None

    def __init__(
        self,
        network: nn.Module,
        optimization: Optimization,
        monitor: str,
        score: Callable[[np.ndarray, np.ndarray], float],
    ) -> None:
        super().__init__(network, optimization)
        self.monitor, self.score = monitor, score

    def criterion(self, scores: Tensor, labels: Tensor) -> Tensor:
        weights = self.label_weights
        return F.cross_entropy(scores, labels, None if weights is None else weights.to(scores.device))

    def loss(self, batch: LabelledBatch) -> Tensor:
        return self.criterion(self.network(batch.inputs).float(), batch.labels)

    def outputs(self, batch: LabelledBatch) -> tuple[Tensor, Tensor]:
        return self.network(batch.inputs).float().cpu(), batch.labels.cpu()

    def figures(self, outputs: list[tuple[Tensor, Tensor]]) -> dict[str, float]:
        scores, labels = (torch.cat(parts) for parts in zip(*outputs, strict=True))
        score = self.score(scores.argmax(dim=1).numpy(), labels.numpy())
        return {"val_loss": float(self.criterion(scores, labels)), self.monitor: score}

    def shown(self, figures: dict[str, float], outputs: list[tuple[Tensor, Tensor]]) -> dict[str, float]:
        is_measured = sum(len(labels) for _, labels in outputs) >= MIN_SCORED
        return figures if is_measured else {"val_loss": figures["val_loss"]}

    @property
    def held_out_scores(self) -> tuple[np.ndarray, np.ndarray]:
        """The validation set's scores and gold labels, in its own order, whichever way it was batched."""
        order = np.argsort(self._held_out_items)
        scores, labels = (torch.cat(parts).numpy()[order] for parts in zip(*self.held_out, strict=True))
        return scores, labels

    def validate(self, data: ExampleData) -> dict[str, float]:
        self._held_out_items = np.concatenate(data.validation_steps().batches)
        return super().validate(data)

    def temperature(self) -> float:
        return fit_temperature(*(torch.cat(parts).numpy() for parts in zip(*self.held_out, strict=True)))
