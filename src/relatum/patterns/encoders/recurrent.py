"""The loop that the recurrent encoders share: no biases, hidden size `dim`, last word first."""

import torch
from torch import Tensor, nn

from relatum.patterns.encoders.base import Encoder, PatternBatch
from relatum.patterns.encoders.reused_linear import ReusedLinear

State = tuple[Tensor, ...]  # h comes first; empty for the zero state, whose products are skipped


class Recurrent(Encoder):
    """Each gate g has the input z = W_gx x + W_gh h, and all the gates' matrices are stacked."""

    gates: int
    sum_gain: float | None = None  # with every gate half open, the last gate's gain that makes the steps a sum

    def __init__(self, dim: int, patterns: int = 0) -> None:
        super().__init__(dim)
        self.from_word = nn.Linear(dim, self.gates * dim, bias=False)
        self.from_state = ReusedLinear(dim, self.gates * dim, bias=False)

    @torch.no_grad()
    def start_as_sum(self) -> None:
        """From random weights, a corpus's patterns are too few to learn to pass every word's vector on."""
        for layer in (self.from_word, self.from_state) if self.sum_gain else ():
            layer.weight.zero_()[-layer.in_features :].fill_diagonal_(self.sum_gain or 0)

    def step(self, x: Tensor, z: Tensor, state: State) -> State:
        raise NotImplementedError

    def recur(self, h: Tensor) -> Tensor:
        return self.from_state(h)

    def compose(self, vectors: Tensor, batch: PatternBatch) -> Tensor:
        tree, state, levels = batch.tree, State(), list[Tensor]()
        x = vectors.index_select(0, tree.symbols)
        # Each product is taken once: for each distinct word, and for each node that has children.
        order = torch.cat(tree.inputs)
        words, projected = (rows.index_select(0, order).split(tree.sizes) for rows in (x, self.from_word(x)))
        with self.from_state.one_pass():
            for word, z, sources, parents in zip(words, projected, tree.sources, tree.parents, strict=True):
                if state:
                    state = tuple(part.index_select(0, sources) for part in state)
                    z = z + self.recur(state[0]).index_select(0, parents)
                state = self.step(word, z, tuple(part.index_select(0, parents) for part in state))
                levels.append(state[0])
        return torch.cat(levels).index_select(0, tree.ends)
