"""The Elman network."""

import torch
from torch import Tensor

from relatum.patterns.encoders.recurrent import Recurrent, State


class RNN(Recurrent):
    gates = 1
    sum_gain = 1

    def step(self, x: Tensor, z: Tensor, state: State) -> State:
        return (torch.tanh(z),)


ENCODERS = {"rnn": RNN}
