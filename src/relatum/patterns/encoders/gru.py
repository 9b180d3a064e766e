"""The gated recurrent unit."""

import torch
import torch.nn.functional as F
from torch import Tensor

from relatum.patterns.encoders.recurrent import Recurrent, State


class GRU(Recurrent):
    """As Cho et al. (2014) give it: the reset gate acts before the third recurrent product."""

    gates = 3
    sum_gain = 2

    def recur(self, h: Tensor) -> Tensor:
        return F.pad(self.from_state(h, end=2 * h.shape[1]), (0, h.shape[1]))

    def step(self, x: Tensor, z: Tensor, state: State) -> State:
        r, u, g = z.chunk(3, dim=1)
        if not state:
            return ((1 - torch.sigmoid(u)) * torch.tanh(g),)
        (h,), u = state, torch.sigmoid(u)
        g = g + self.from_state(torch.sigmoid(r) * h, start=2 * h.shape[1])
        return (u * h + (1 - u) * torch.tanh(g),)


ENCODERS = {"gru": GRU}
