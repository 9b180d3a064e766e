"""A batch of sequences as a prefix tree, so that a recurrent network computes each prefix once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor


@dataclass
class PrefixTree:
    """Level `t` has a node for each distinct prefix of length `t + 1`."""

    symbols: Tensor  # the batch's distinct symbols
    inputs: list[Tensor]  # per level: each node's symbol, as an index into `symbols`
    sources: list[Tensor]  # per level: the nodes of the level before that have children in this one
    parents: list[Tensor]  # per level: each node's parent, as an index into `sources`
    ends: Tensor  # per sequence: its last node, counting through all levels

    @property
    def sizes(self) -> list[int]:
        return list(map(len, self.inputs))

    @classmethod
    def of(cls, flat: np.ndarray, starts: np.ndarray, lengths: np.ndarray, backward: bool = False) -> Self:
        """Sequence `i` is `flat[starts[i]:][:lengths[i]]`, read from its end if `backward`. None is empty."""
        position, step = (starts + lengths - 1, -1) if backward else (starts, 1)
        active, parent = np.arange(len(starts)), np.zeros(len(starts), np.int64)
        ends, count = np.zeros(len(starts), np.int64), 0
        symbols, sources, parents = list[np.ndarray](), [], []
        while len(active):
            keys = parent << 32 | flat[position[active] + step * len(symbols)]
            nodes, node = np.unique(keys, return_inverse=True)
            nodes = _rounded_up(nodes)
            is_eldest = np.diff(nodes >> 32, prepend=-1) > 0
            symbols.append(nodes & 0xFFFFFFFF)
            sources.append(torch.from_numpy(_rounded_up(nodes[is_eldest] >> 32)))
            parents.append(torch.from_numpy(is_eldest.cumsum() - 1))
            ends[active] = count + node
            count += len(nodes)
            goes_on = lengths[active] > len(symbols)
            active, parent = active[goes_on], node[goes_on]
        used, inputs = np.unique(np.concatenate([np.zeros(0, np.int64), *symbols]), return_inverse=True)
        by_level = torch.from_numpy(inputs).split(list(map(len, symbols))) if symbols else ()
        return cls(torch.from_numpy(_rounded_up(used)), list(by_level), sources, parents, torch.from_numpy(ends))


def _rounded_up(items: np.ndarray) -> np.ndarray:
    """With the last item repeated to a round length, at most an eighth longer. oneDNN compiles a
    kernel for each new shape, which takes longer than the product itself."""
    spare = -len(items) % (1 << max(0, len(items).bit_length() - 4))
    return np.append(items, items[-1:].repeat(spare)) if spare else items
