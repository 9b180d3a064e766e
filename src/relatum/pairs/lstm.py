"""One LSTM step over a level of a prefix tree."""

from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor

from relatum.hardware import linear

State = tuple[Tensor, Tensor]


def lstm_step(offered: Tensor, from_state: Tensor, state: State | None, sources: Tensor, parents: Tensor) -> State:
    """The level's h and c. `offered` is W x + b for each node.

    tanh(z) = 2σ(2z) − 1, and g's weights come doubled, so that one sigmoid serves all four gates.
    The recurrent product is taken once for all of a node's children.
    """
    if state is None:
        carried, memory = offered.new_zeros(1, offered.shape[1]), offered.new_zeros(1, from_state.shape[1])
    else:
        carried, memory = (linear(state[0].index_select(0, sources), from_state), state[1].index_select(0, sources))
    cell = _FusedCell.apply if offered.device.type == "cpu" else cell_values
    h, c, *_ = cell(offered.float(), carried.float(), memory.float(), parents)
    return h, c


def cell_values(offered: Tensor, carried: Tensor, memory: Tensor, parents: Tensor) -> tuple[Tensor, ...]:
    gates = carried.index_select(0, parents).add_(offered).sigmoid_()
    i, f, g, o = gates.chunk(4, dim=1)
    c = (f * memory.index_select(0, parents)).addcmul_(i, g, value=2).sub_(i)
    squashed = (2 * c).sigmoid_().mul(2).sub_(1)
    return o * squashed, c, gates, squashed


class _FusedCell(torch.autograd.Function):
    """Autograd would make twenty passes over the level, which on a CPU is most of a step's time."""

    @staticmethod
    def forward(ctx: Any, *arguments: Tensor) -> State:
        h, c, gates, squashed = cell_values(*arguments)
        ctx.save_for_backward(gates, squashed, *arguments[1:])
        return h, c

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        gates, squashed, carried, memory, parents = ctx.saved_tensors
        out = torch.empty_like(gates), torch.zeros_like(carried), torch.zeros_like(memory)
        arrays = (t.detach().contiguous().numpy() for t in (*slopes, gates, squashed, memory, parents, *out))
        _cell_gradients(*arrays)
        return *out, None


@njit(cache=True, nogil=True, fastmath=True)
def _cell_gradients(
    d_h: np.ndarray, d_c: np.ndarray, gates: np.ndarray, squashed: np.ndarray, memory: np.ndarray,
    parents: np.ndarray, d_offered: np.ndarray, d_carried: np.ndarray, d_memory: np.ndarray,
) -> None:  # fmt: skip
    width, one = d_h.shape[1], np.float32(1)
    total, d_gates = np.empty(width, np.float32), np.empty(4 * width, np.float32)
    d_i, d_f, d_g, d_o = d_gates[:width], d_gates[width:], d_gates[2 * width :], d_gates[3 * width :]
    for node in range(len(gates)):
        parent, row = parents[node], gates[node]
        i, f, g, o = row[:width], row[width:], row[2 * width :], row[3 * width :]
        for k in range(width):
            total[k] = d_c[node, k] + d_h[node, k] * o[k] * (one - squashed[node, k] * squashed[node, k])
        # A loop for each, as the compiler will not vectorise one that writes to several arrays.
        for k in range(width):
            d_i[k] = total[k] * (g[k] + g[k] - one)
        for k in range(width):
            d_f[k] = total[k] * memory[parent, k]
        for k in range(width):
            d_g[k] = total[k] * (i[k] + i[k])
        for k in range(width):
            d_o[k] = d_h[node, k] * squashed[node, k]
        for k in range(width):
            d_memory[parent, k] += total[k] * f[k]
        for k in range(4 * width):
            d_offered[node, k] = d_gates[k] * row[k] * (one - row[k])
        for k in range(4 * width):
            d_carried[parent, k] += d_offered[node, k]
