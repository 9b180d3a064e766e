"""The encoder that Takase, Okazaki and Inui (2016) propose."""

import torch
from torch import Tensor, nn

from relatum.patterns.encoders.recurrent import Recurrent, State


class GAC(Recurrent):
    """Gated additive composition: h = tanh(f ⊙ h + i ⊙ x)."""

    gates = 2

    def __init__(self, dim: int, patterns: int = 0) -> None:
        super().__init__(dim)
        for weight in self.parameters():
            nn.init.zeros_(weight)  # every gate starts half open

    def step(self, x: Tensor, z: Tensor, state: State) -> State:
        i, f = torch.sigmoid(z).chunk(2, dim=1)
        return (torch.tanh(f * state[0] + i * x if state else i * x),)


ENCODERS = {"gac": GAC}
