"""The skip-gram objective over patterns (equation 5 of Takase et al.), and its LightningModule.

With both tables frozen, the loss is a sum over (pattern, context word). So a pattern is composed
once for many windows, and one draw of negatives serves the batch, weighted to stand for `NEGATIVES`
draws per context word. The expected gradient is that of the literal objective.
"""

from functools import cached_property

import torch
import torch.nn.functional as F
from torch import Tensor

from relatum.patterns.data import WindowBatch
from relatum.patterns.encoders import Encoder
from relatum.patterns.positive_loss import positive_loss
from relatum.training.data import Step
from relatum.training.learner import Learner, Optimization
from relatum.vectors.word2vec import NEGATIVES


def skipgram_loss(h: Tensor, table: Tensor, batch: WindowBatch) -> Tensor:
    """The negative log-likelihood, summed over the batch's windows. A further column in `table` is a bias."""
    if table.shape[1] > h.shape[1]:
        h = F.pad(h, (0, 1), value=1)
    noise = F.softplus(F.linear(h, table.index_select(0, batch.negatives)).float()).mean(dim=1)
    return positive_loss(h, table, batch.contexts, batch.offsets) + NEGATIVES * (batch.offsets.diff() * noise).sum()


class SkipGram(Learner):
    """Losses are per window."""

    vectors: Tensor
    context: Tensor
    gains_by_bf16 = True

    def __init__(self, encoder: Encoder, vectors: Tensor, context: Tensor, optimization: Optimization) -> None:
        super().__init__(encoder, optimization)
        self.register_buffer("vectors", vectors, persistent=False)  # so they stay out of checkpoints
        self.register_buffer("context", context, persistent=False)

    def loss(self, batch: WindowBatch) -> Tensor:
        context = self._halved_context if torch.is_autocast_enabled("cpu") else self.context
        return skipgram_loss(self.network(self.vectors, batch.patterns), context, batch) / len(batch)

    @cached_property
    def _halved_context(self) -> Tensor:
        return self.context.bfloat16()

    def training_step(self, step: Step, number: int) -> Tensor:
        loss = super().training_step(step, number)
        # The paper's SGD rates are per occurrence, so a step sums over the windows of all ranks.
        return loss * len(step.batch) * self.trainer.world_size if self.optimization.algorithm == "sgd" else loss
