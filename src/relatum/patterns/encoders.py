"""The encoders of Takase, Okazaki and Inui (2016): no biases, hidden size `dim`, last word first."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from relatum.arrays import offsets_of, ranges
from relatum.patterns.lexicon import Phrases
from relatum.prefix_tree import PrefixTree
from relatum.training.row_adam import RowTable


@dataclass
class PatternBatch:
    """Patterns of no word, which get zeros, of one word, and of several, which are composed."""

    size: int
    single_places: Tensor
    single_words: Tensor
    places: Tensor
    words: Tensor  # of the composed patterns, end to end
    offsets: Tensor
    tree: PrefixTree
    rows: Tensor  # each composed pattern's row in NoComp's table, or -1

    @classmethod
    def of(cls, phrases: Phrases, items: np.ndarray, rows: np.ndarray | None = None) -> Self:
        starts = phrases.offsets[items]
        lengths = phrases.offsets[items + 1] - starts
        single, several = np.flatnonzero(lengths == 1), np.flatnonzero(lengths > 1)
        arrays = (
            single,
            phrases.words[starts[single]],
            several,
            phrases.words[ranges(starts[several], lengths[several])],
            offsets_of(lengths[several])[:-1],
        )
        tree = PrefixTree.of(phrases.words, starts[several], lengths[several], backward=True)
        known = np.full(len(several), -1) if rows is None else rows[several]
        return cls(len(items), *map(torch.from_numpy, arrays), tree, torch.from_numpy(known))  # type: ignore[call-arg,arg-type]


class Encoder(nn.Module):
    """Word vectors are an argument, not a parameter: they are frozen here and tuned elsewhere."""

    def __init__(self, dim: int, patterns: int = 0) -> None:
        super().__init__()

    def compose(self, vectors: Tensor, batch: PatternBatch) -> Tensor:
        raise NotImplementedError

    def forward(self, vectors: Tensor, batch: PatternBatch) -> Tensor:
        """[patterns, dim]. A one-word pattern is its word vector under every encoder."""
        out = vectors.new_zeros(batch.size, vectors.shape[1])
        out.index_copy_(0, batch.single_places, vectors.index_select(0, batch.single_words))
        if len(batch.places):
            out.index_copy_(0, batch.places, self.compose(vectors, batch).to(out.dtype))
        return out


class Add(Encoder):
    def compose(self, vectors: Tensor, batch: PatternBatch) -> Tensor:
        return F.embedding_bag(batch.words, vectors, batch.offsets, mode="mean")


class NoComp(Encoder):
    """A vector for each pattern of the corpus, and zeros for any other."""

    def __init__(self, dim: int, patterns: int = 0) -> None:
        super().__init__(dim)
        self.table = RowTable(max(1, patterns), dim)

    def compose(self, vectors: Tensor, batch: PatternBatch) -> Tensor:
        return self.table(batch.rows.clamp(min=0)) * (batch.rows >= 0)[:, None]


class Recurrent(Encoder):
    """Each gate g has the input W_gx x + W_gh h, and all the gates' matrices are stacked."""

    gates: int

    def __init__(self, dim: int, patterns: int = 0) -> None:
        super().__init__(dim)
        self.from_word = nn.Linear(dim, self.gates * dim, bias=False)
        self.from_state = nn.Linear(dim, self.gates * dim, bias=False)

    def step(self, x: Tensor, wx: Tensor, state: tuple[Tensor, ...] | None) -> tuple[Tensor, ...]:
        """The next state, with h first. `None` is the zero state, whose products are skipped."""
        raise NotImplementedError

    def states(self, vectors: Tensor, tree: PrefixTree) -> list[tuple[Tensor, ...]]:
        x = vectors.index_select(0, tree.symbols)
        wx = self.from_word(x)  # once for each distinct word
        levels: list[tuple[Tensor, ...]] = []
        for inputs, sources, parents in zip(tree.inputs, tree.sources, tree.parents, strict=True):
            state = tuple(part.index_select(0, sources[parents]) for part in levels[-1]) if levels else None
            levels.append(self.step(x.index_select(0, inputs), wx.index_select(0, inputs), state))
        return levels

    def compose(self, vectors: Tensor, batch: PatternBatch) -> Tensor:
        return torch.cat([h for h, *_ in self.states(vectors, batch.tree)]).index_select(0, batch.tree.ends)


class RNN(Recurrent):
    gates = 1

    def step(self, x: Tensor, wx: Tensor, state: tuple[Tensor, ...] | None) -> tuple[Tensor, ...]:
        return (torch.tanh(wx + self.from_state(state[0]) if state else wx),)


class LSTM(Recurrent):
    gates = 4

    def step(self, x: Tensor, wx: Tensor, state: tuple[Tensor, ...] | None) -> tuple[Tensor, ...]:
        i, f, o, g = (wx + self.from_state(state[0]) if state else wx).chunk(4, dim=1)
        c = torch.sigmoid(i) * torch.tanh(g) + (torch.sigmoid(f) * state[1] if state else 0)
        return torch.sigmoid(o) * torch.tanh(c), c


class GRU(Recurrent):
    """As Cho et al. (2014) give it: the reset gate acts before the recurrent product."""

    gates = 3

    def step(self, x: Tensor, wx: Tensor, state: tuple[Tensor, ...] | None) -> tuple[Tensor, ...]:
        r, z, g = wx.chunk(3, dim=1)
        if not state:
            return ((1 - torch.sigmoid(z)) * torch.tanh(g),)
        (h,) = state
        w_r, w_z, w_g = self.from_state.weight.chunk(3)
        r, z = torch.sigmoid(r + F.linear(h, w_r)), torch.sigmoid(z + F.linear(h, w_z))
        return (z * h + (1 - z) * torch.tanh(g + F.linear(r * h, w_g)),)


class GAC(Recurrent):
    """Gated additive composition: h = tanh(f ⊙ h + i ⊙ x)."""

    gates = 2

    def __init__(self, dim: int, patterns: int = 0) -> None:
        super().__init__(dim)
        for weight in self.parameters():
            nn.init.zeros_(weight)  # every gate starts half open

    def open_gates(self, wx: Tensor, h: Tensor | None) -> tuple[Tensor, ...]:
        """The input and forget gates."""
        return torch.sigmoid(wx if h is None else wx + self.from_state(h)).chunk(2, dim=1)

    def step(self, x: Tensor, wx: Tensor, state: tuple[Tensor, ...] | None) -> tuple[Tensor, ...]:
        i, f = self.open_gates(wx, state[0] if state else None)
        return (torch.tanh(f * state[0] + i * x if state else i * x),)


ENCODERS: dict[str, type[Encoder]] = {"add": Add, "nocomp": NoComp, "rnn": RNN, "lstm": LSTM, "gru": GRU, "gac": GAC}
