"""One LSTM layer over a prefix tree. The recurrent product is taken once for all of a node's children."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from numba import njit
from torch import Tensor

from relatum.runtime.hardware import linear
from relatum.training.prefix_tree import PrefixTree

ONE, TWO = np.float32(1), np.float32(2)
SATURATED, SQUARINGS = np.float32(17), 6  # past 17, a float32 sigmoid is 1
compiled = njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")


def lstm_layer(projected: Tensor, rows: Tensor, from_state: Tensor, tree: PrefixTree) -> Tensor:
    """Each node's h, level after level. Node `n` has `projected[rows[n]]` for its W x + b."""
    if not projected.is_cpu:
        return unfused_layer(projected, rows, from_state, tree)
    with torch.autocast("cpu", enabled=False):
        return _FusedLayer.apply(projected.float().contiguous(), rows, from_state.float(), tree)


def unfused_layer(projected: Tensor, rows: Tensor, from_state: Tensor, tree: PrefixTree) -> Tensor:
    h = c = projected.new_zeros(1, from_state.shape[1])
    levels = []
    for z, sources, parents in zip(projected[rows].split(tree.sizes), tree.sources, tree.parents, strict=True):
        i, f, g, o = (z + F.linear(h[sources], from_state)[parents]).chunk(4, dim=1)
        c = f.sigmoid() * c[sources[parents]] + i.sigmoid() * g.tanh()
        h = o.sigmoid() * c.tanh()
        levels.append(h)
    return torch.cat(levels)


class _FusedLayer(torch.autograd.Function):
    """Unfused, each level takes thirty passes over memory, which on a CPU are most of a step's time.

    States have a row of zeros in front: the parent of the first level.
    """

    @staticmethod
    def forward(ctx: Any, projected: Tensor, rows: Tensor, from_state: Tensor, tree: PrefixTree) -> Tensor:
        h, c, squashed = projected.new_empty(3, 1 + len(rows), from_state.shape[1])
        h[0] = c[0] = 0
        gates = projected.new_empty(len(h) if any(ctx.needs_input_grad) else 1, projected.shape[1])
        ctx.saved = _arrays(rows, gates, c, squashed)
        ctx.levels, before, first = [], 0, 1
        for level_sources, parents in zip(tree.sources, tree.parents, strict=True):
            sources = level_sources + before
            read = h.index_select(0, sources)
            _cells(first, *_arrays(sources, parents, projected, linear(read, from_state), h), *ctx.saved)
            ctx.levels.append((first, sources, parents, read))
            before, first = first, first + len(parents)
        ctx.shape = projected.shape
        ctx.save_for_backward(from_state)
        return h[1:]

    @staticmethod
    def backward(ctx: Any, slopes: Tensor) -> tuple[Tensor | None, ...]:
        (from_state,), d_h = ctx.saved_tensors, F.pad(slopes, (0, 0, 1, 0)).contiguous()
        d_c, d_offered, d_from_state = torch.zeros_like(d_h), d_h.new_zeros(ctx.shape), torch.zeros_like(from_state)
        for first, sources, parents, read in reversed(ctx.levels):
            d_carried = d_h.new_zeros(len(sources), len(from_state))
            _cell_gradients(first, *_arrays(sources, parents, d_offered, d_carried, d_h, d_c), *ctx.saved)
            d_h.index_add_(0, sources, linear(d_carried, from_state.T))
            d_from_state.addmm_(d_carried.T, read)
        return d_offered, None, d_from_state, None


def _arrays(*tensors: Tensor) -> list[np.ndarray]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


@compiled
def _sigmoid(x: np.float32) -> np.float32:
    """As accurate as `exp`, which the compiler cannot vectorise: a series for exp(t) − 1, squared back up."""
    t = min(max(-x, -SATURATED), SATURATED) * np.float32(0.5**SQUARINGS)
    less_one = t + t * t * (np.float32(1 / 2) + t * (np.float32(1 / 6) + t * np.float32(1 / 24)))
    for _ in range(SQUARINGS):
        less_one = less_one * less_one + (less_one + less_one)
    return ONE / (TWO + less_one)


# Each loop below writes to one array, or the compiler will not vectorise it. tanh(z) is 2σ(2z) − 1.


@compiled
def _cells(
    first: int, sources: np.ndarray, parents: np.ndarray, projected: np.ndarray, carried: np.ndarray, h: np.ndarray,
    rows: np.ndarray, gates: np.ndarray, c: np.ndarray, squashed: np.ndarray,
) -> None:  # fmt: skip
    width = h.shape[1]
    scale, memory = np.ones(4 * width, np.float32), np.empty(width, np.float32)
    scale[2 * width : 3 * width] = 2
    for place, parent in enumerate(parents):
        node, source = first + place, sources[parent]
        row, own = rows[node - 1], gates[min(node, len(gates) - 1)]
        i, f, g, o = own[:width], own[width:], own[2 * width :], own[3 * width :]
        for k in range(4 * width):
            own[k] = _sigmoid(scale[k] * (projected[row, k] + carried[parent, k]))
        for k in range(width):
            memory[k] = f[k] * c[source, k] + i[k] * (g[k] + g[k] - ONE)
        for k in range(width):
            c[node, k] = memory[k]
        for k in range(width):
            squashed[node, k] = TWO * _sigmoid(TWO * memory[k]) - ONE
        for k in range(width):
            h[node, k] = o[k] * squashed[node, k]


@compiled
def _cell_gradients(
    first: int, sources: np.ndarray, parents: np.ndarray, d_offered: np.ndarray, d_carried: np.ndarray,
    d_h: np.ndarray, d_c: np.ndarray, rows: np.ndarray, gates: np.ndarray, c: np.ndarray, squashed: np.ndarray,
) -> None:  # fmt: skip
    width = d_h.shape[1]
    total, d_gates = np.empty(width, np.float32), np.empty(4 * width, np.float32)
    d_i, d_f, d_g, d_o = d_gates[:width], d_gates[width:], d_gates[2 * width :], d_gates[3 * width :]
    for place, parent in enumerate(parents):
        node, source = first + place, sources[parent]
        row, own = rows[node - 1], gates[node]
        i, f, g, o = own[:width], own[width:], own[2 * width :], own[3 * width :]
        for k in range(width):
            total[k] = d_c[node, k] + d_h[node, k] * o[k] * (ONE - squashed[node, k] * squashed[node, k])
        for k in range(width):
            d_i[k] = total[k] * (g[k] + g[k] - ONE)
        for k in range(width):
            d_f[k] = total[k] * c[source, k]
        for k in range(width):
            d_g[k] = total[k] * i[k] * (TWO + TWO)
        for k in range(width):
            d_o[k] = d_h[node, k] * squashed[node, k]
        for k in range(width):
            d_c[source, k] += total[k] * f[k]
        for k in range(4 * width):
            d_gates[k] *= own[k] * (ONE - own[k])
        for k in range(4 * width):
            d_offered[row, k] += d_gates[k]
        for k in range(4 * width):
            d_carried[parent, k] += d_gates[k]
