"""The skip-gram objective over patterns (equation 5 of Takase et al.), and its LightningModule.

With both tables frozen, the loss is a sum over (pattern, context word). So a pattern is composed
once for many windows, and one draw of negatives serves the batch, weighted to stand for `NEGATIVES`
draws per context word. The expected gradient is that of the literal objective.
"""

import math
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from numba import njit
from torch import Tensor

from relatum.patterns.data import WindowBatch
from relatum.patterns.encoders import Encoder
from relatum.training.data import Step
from relatum.training.learner import Learner, Optimization
from relatum.vectors.word2vec import NEGATIVES


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _positive_terms(
    h: np.ndarray, table: np.ndarray, contexts: np.ndarray, offsets: np.ndarray, gradient: np.ndarray
) -> float:
    loss, slopes = 0.0, np.empty(4, np.float32)
    for pattern in range(len(h)):
        vector, out, last = h[pattern], gradient[pattern], offsets[pattern + 1] - 1
        # Four rows at a time, so that their fetches from memory overlap. Past the end, the last is repeated.
        for place in range(offsets[pattern], last + 1, 4):
            a, b = table[contexts[place]], table[contexts[min(place + 1, last)]]
            c, d = table[contexts[min(place + 2, last)]], table[contexts[min(place + 3, last)]]
            sa = sb = sc = sd = np.float32(0)
            for i in range(len(vector)):
                x = vector[i]
                sa, sb, sc, sd = sa + x * a[i], sb + x * b[i], sc + x * c[i], sd + x * d[i]
            for k, score in enumerate((sa, sb, sc, sd)):
                small, counts = math.exp(-abs(score)), place + k <= last
                loss += (max(-float(score), 0.0) + math.log(np.float32(1 + small))) * counts
                slopes[k] = -(small if score > 0 else 1) / (1 + small) * counts
            sa, sb, sc, sd = slopes[0], slopes[1], slopes[2], slopes[3]
            for i in range(len(vector)):
                out[i] += sa * a[i] + sb * b[i] + sc * c[i] + sd * d[i]
    return loss


class _FusedPositiveLoss(torch.autograd.Function):
    """Reads each context row once, for both the loss and its gradient, and copies none."""

    @staticmethod
    def forward(ctx: Any, h: Tensor, table: Tensor, contexts: Tensor, offsets: Tensor) -> Tensor:
        ctx.gradient = torch.zeros_like(h)
        arrays = (tensor.detach().numpy() for tensor in (h, table, contexts, offsets, ctx.gradient))
        return h.new_tensor(_positive_terms(*arrays))

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        return ctx.gradient * scale, None, None, None


def gathered_positive_loss(h: Tensor, table: Tensor, contexts: Tensor, offsets: Tensor) -> Tensor:
    """The same sum for devices other than the CPU."""
    repeated = h.repeat_interleave(offsets.diff(), dim=0, output_size=len(contexts))
    return F.softplus(-(repeated * table[contexts]).sum(dim=1)).sum()


def skipgram_loss(h: Tensor, table: Tensor, batch: WindowBatch) -> Tensor:
    """The negative log-likelihood, summed over the batch's windows."""
    positive_loss = _FusedPositiveLoss.apply if h.device.type == "cpu" else gathered_positive_loss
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
        return skipgram_loss(self.network(self.vectors, batch.patterns), self.context, batch) / len(batch)

    def training_step(self, step: Step, number: int) -> Tensor:
        loss = super().training_step(step, number)
        # The paper's SGD rates are per occurrence, so a step sums over the windows of all ranks.
        return loss * len(step.batch) * self.trainer.world_size if self.optimization.algorithm == "sgd" else loss
