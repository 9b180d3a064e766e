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


State = tuple[Tensor, ...]  # h comes first; empty for the zero state, whose products are skipped


class Recurrent(Encoder):
    """Each gate g has the input z = W_gx x + W_gh h, and all the gates' matrices are stacked."""

    gates: int

    def __init__(self, dim: int, patterns: int = 0) -> None:
        super().__init__(dim)
        self.from_word = nn.Linear(dim, self.gates * dim, bias=False)
        self.from_state = nn.Linear(dim, self.gates * dim, bias=False)

    def step(self, x: Tensor, z: Tensor, state: State) -> State:
        raise NotImplementedError

    def recur(self, h: Tensor) -> Tensor:
        return self.from_state(h)

    def compose(self, vectors: Tensor, batch: PatternBatch) -> Tensor:
        tree, state, levels = batch.tree, State(), list[Tensor]()
        x = vectors.index_select(0, tree.symbols)
        # Each product is taken once: for each distinct word, and for each node that has children.
        sizes, order = list(map(len, tree.inputs)), torch.cat(tree.inputs)
        words, offered = (rows.index_select(0, order).split(sizes) for rows in (x, self.from_word(x)))
        for word, z, sources, parents in zip(words, offered, tree.sources, tree.parents, strict=True):
            if state:
                state = tuple(part.index_select(0, sources) for part in state)
                z = z + self.recur(state[0]).index_select(0, parents)
            state = self.step(word, z, tuple(part.index_select(0, parents) for part in state))
            levels.append(state[0])
        return torch.cat(levels).index_select(0, tree.ends)


class RNN(Recurrent):
    gates = 1

    def step(self, x: Tensor, z: Tensor, state: State) -> State:
        return (torch.tanh(z),)


class LSTM(Recurrent):
    gates = 4

    def step(self, x: Tensor, z: Tensor, state: State) -> State:
        i, f, o, g = z.chunk(4, dim=1)
        c = torch.sigmoid(i) * torch.tanh(g) + (torch.sigmoid(f) * state[1] if state else 0)
        return torch.sigmoid(o) * torch.tanh(c), c


class GRU(Recurrent):
    """As Cho et al. (2014) give it: the reset gate acts before the third recurrent product."""

    gates = 3

    def recur(self, h: Tensor) -> Tensor:
        return F.pad(F.linear(h, self.from_state.weight[: 2 * h.shape[1]]), (0, h.shape[1]))

    def step(self, x: Tensor, z: Tensor, state: State) -> State:
        r, u, g = z.chunk(3, dim=1)
        if not state:
            return ((1 - torch.sigmoid(u)) * torch.tanh(g),)
        (h,), u = state, torch.sigmoid(u)
        g = g + F.linear(torch.sigmoid(r) * h, self.from_state.weight[2 * h.shape[1] :])
        return (u * h + (1 - u) * torch.tanh(g),)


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


ENCODERS: dict[str, type[Encoder]] = {"add": Add, "nocomp": NoComp, "rnn": RNN, "lstm": LSTM, "gru": GRU, "gac": GAC}
