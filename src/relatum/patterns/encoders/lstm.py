"""Long short-term memory, without peepholes."""

import torch
from torch import Tensor

from relatum.patterns.encoders.recurrent import Recurrent, State


class LSTM(Recurrent):
    gates = 4
    sum_gain = 2

    def step(self, x: Tensor, z: Tensor, state: State) -> State:
        i, f, o, g = z.chunk(4, dim=1)
        c = torch.sigmoid(i) * torch.tanh(g) + (torch.sigmoid(f) * state[1] if state else 0)
        return torch.sigmoid(o) * torch.tanh(c), c


ENCODERS = {"lstm": LSTM}
