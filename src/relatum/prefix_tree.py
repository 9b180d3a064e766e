"""A batch of sequences as a prefix tree, so that a recurrent network computes each prefix once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor


@dataclass
class PrefixTree:
    """Level `t` has a node for each distinct prefix of length `t + 1`. There is no padding."""

    symbols: Tensor  # the batch's distinct symbols
    inputs: list[Tensor]  # per level: each node's symbol, as an index into `symbols`
    parents: list[Tensor]  # per level: each node's parent in the level before (zeros in the first)
    ends: Tensor  # per sequence: its last node, counting through all levels

    @classmethod
    def of(cls, flat: np.ndarray, starts: np.ndarray, lengths: np.ndarray, backward: bool = False) -> Self:
        """Sequence `i` is `flat[starts[i]:][:lengths[i]]`, read from its end if `backward`. None is empty."""
        position, step = (starts + lengths - 1, -1) if backward else (starts, 1)
        active, parent = np.arange(len(starts)), np.zeros(len(starts), np.int64)
        ends = np.zeros(len(starts), np.int64)
        levels, count = [], 0
        while len(active):
            keys = parent << 32 | flat[position[active] + step * len(levels)]
            nodes, node = np.unique(keys, return_inverse=True)
            levels.append(nodes)
            ends[active] = count + node
            count += len(nodes)
            goes_on = lengths[active] > len(levels)
            active, parent = active[goes_on], node[goes_on]
        every = np.concatenate(levels) if levels else np.zeros(0, np.int64)
        symbols, inputs = np.unique(every & 0xFFFFFFFF, return_inverse=True)
        sizes = [len(level) for level in levels]
        by_level = (list(torch.from_numpy(a).split(sizes)) if sizes else [] for a in (inputs, every >> 32))
        return cls(torch.from_numpy(symbols), next(by_level), next(by_level), torch.from_numpy(ends))
