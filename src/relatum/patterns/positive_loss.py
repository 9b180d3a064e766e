"""The skip-gram loss of the true context words. On a CPU its time is that of fetching their rows."""

import math
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from numba import njit, types
from numba.extending import overload
from torch import Tensor


def positive_loss(h: Tensor, table: Tensor, contexts: Tensor, offsets: Tensor) -> Tensor:
    """The sum of softplus(−h · row), where pattern `i` has the rows `contexts[offsets[i] : offsets[i + 1]]`."""
    loss = _FusedPositiveLoss.apply if h.device.type == "cpu" else indexed_positive_loss
    return loss(h, table, contexts, offsets)


def _wide(value: Any) -> Any:
    """In compiled code: a number as it is, or the float32 that a bfloat16's bits stand for."""


@overload(_wide)
def _compile_wide(value):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    if value == types.uint16:
        return lambda value: np.uint32(np.uint32(value) << 16).view(np.float32)
    return lambda value: value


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
                sa, sb = sa + x * _wide(a[i]), sb + x * _wide(b[i])
                sc, sd = sc + x * _wide(c[i]), sd + x * _wide(d[i])
            for k, score in enumerate((sa, sb, sc, sd)):
                small, counts = math.exp(-abs(score)), place + k <= last
                loss += (max(-float(score), 0.0) + math.log(np.float32(1 + small))) * counts
                slopes[k] = -(small if score > 0 else 1) / (1 + small) * counts
            sa, sb, sc, sd = slopes[0], slopes[1], slopes[2], slopes[3]
            for i in range(len(vector)):
                out[i] += sa * _wide(a[i]) + sb * _wide(b[i]) + sc * _wide(c[i]) + sd * _wide(d[i])
    return loss


class _FusedPositiveLoss(torch.autograd.Function):
    """Reads each context row once, for both the loss and its gradient, and copies none."""

    @staticmethod
    def forward(ctx: Any, h: Tensor, table: Tensor, contexts: Tensor, offsets: Tensor) -> Tensor:
        ctx.gradient = torch.zeros_like(h)
        table = table.view(torch.uint16) if table.dtype == torch.bfloat16 else table
        arrays = (tensor.detach().numpy() for tensor in (h, table, contexts, offsets, ctx.gradient))
        return h.new_tensor(_positive_terms(*arrays))

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        return ctx.gradient * scale, None, None, None


def indexed_positive_loss(h: Tensor, table: Tensor, contexts: Tensor, offsets: Tensor) -> Tensor:
    """The same sum for devices other than the CPU."""
    repeated = h.repeat_interleave(offsets.diff(), dim=0, output_size=len(contexts))
    return F.softplus(-(repeated * table[contexts]).sum(dim=1)).sum()
