"""The LightningModule that fine-tunes a pretrained text encoder, for pairs and for sentences alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from relatum.backbones.prompts import Prompts
from relatum.backbones.span_classifier import SpanClassifier
from relatum.backbones.tokens import MIN_WIDTH
from relatum.runtime.hardware import has_bf16
from relatum.training.classifier import Classifier, LabelledBatch
from relatum.training.data import ExampleData
from relatum.training.importance_sampling import sample_by_error, skip_idle_examples
from relatum.training.labels import Splits

HEAD_RATE = 10.0  # as a share of lr: the head starts from nothing
LAYER_DECAY = 0.9  # each layer's rate, as a share of that of the one above


@dataclass
class PromptExamples:
    prompts: Prompts
    labels: np.ndarray
    is_training: bool

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def lengths(self) -> np.ndarray:
        return self.prompts.lengths

    def batch(self, items: np.ndarray, epoch: int, random: np.random.Generator) -> LabelledBatch:
        inputs = self.prompts.batch(items, epoch if self.is_training else None)
        return LabelledBatch(inputs, torch.from_numpy(self.labels[items]))


class PromptData(ExampleData):
    """`read` gives the prompts and label numbers of some rows of `splits`."""

    def __init__(
        self, splits: Splits[Any], read: Callable[[Any], tuple[Prompts, np.ndarray]], batch_size: int, seed: int
    ) -> None:
        examples = PromptExamples(*read(splits.train), True), PromptExamples(*read(splits.validation), False)
        super().__init__(*examples, batch_size, seed)
        self.validation_batch_size = batch_size


class FineTuner(Classifier):
    network: SpanClassifier
    max_epochs = 12

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        skip_idle_examples(self.network.backbone)

    def criterion(self, scores: Tensor, labels: Tensor) -> Tensor:
        if scores.requires_grad and scores.is_cpu:
            sample_by_error(scores, labels)
        return super().criterion(scores, labels)

    @property
    def gains_by_bf16(self) -> bool:  # type: ignore[override]
        return bool(self.network.backbone.config.hidden_size >= MIN_WIDTH)

    def parameter_groups(self) -> list[dict[str, Any]]:
        rates = {layer: LAYER_DECAY**depth for depth, layer in enumerate(reversed(self.network.layers))}
        return [
            {"params": tuned, "lr": rate * self.optimization.lr}
            for module, rate in ({self.network.head: HEAD_RATE} | rates).items()
            if (tuned := [parameter for parameter in module.parameters() if parameter.requires_grad])
        ]

    def state_dict(self, *arguments: Any, **options: Any) -> Any:
        """Frozen weights stay out of checkpoints."""
        frozen = {name for name, parameter in self.named_parameters() if not parameter.requires_grad}
        return {name: value for name, value in super().state_dict(*arguments, **options).items() if name not in frozen}

    def load_state_dict(self, state_dict: Any, strict: bool = True, assign: bool = False) -> Any:
        return super().load_state_dict(dict(super().state_dict()) | state_dict, strict, assign)

    def validation_outputs(self, data: ExampleData) -> list[Any]:
        with torch.autocast(self.device.type, torch.bfloat16, self.gains_by_bf16 and has_bf16(self.device.type)):
            return super().validation_outputs(data)
