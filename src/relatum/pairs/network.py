"""The networks of Shwartz and Dagan (2016): a classifier over word vectors, a bag of paths, or both."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from relatum.pairs.lstm import lstm_layer
from relatum.runtime.hardware import linear
from relatum.training.prefix_tree import PrefixTree
from relatum.training.row_adam import RowTable

NODE_WIDTHS = (50, 4, 5, 1)  # lemma, part of speech, label, direction
PATH_WIDTH = 60
UNKNOWN = 0  # in every table of node components


@dataclass(frozen=True)
class Architecture:
    words: bool
    paths: bool
    hidden: bool
    interactions: bool = False  # x·y and |x − y| join the features


@dataclass
class PairBatch:
    terms: Tensor  # [pairs, 2]: rows of the trained terms, or -1
    untrained: Tensor  # the published vectors of the -1s, in order
    nodes: Tensor  # [the tree's symbols, 4]
    tree: PrefixTree  # of the batch's distinct paths
    entries: Tensor  # the path of each entry of the bags
    weights: Tensor  # its share of its bag
    offsets: Tensor  # [pairs + 1]


class PathEncoder(nn.Module):
    """A two-layer LSTM over a path's nodes. Each distinct prefix in the batch is computed once."""

    def __init__(self, sizes: list[int], dropout: float = 0.0) -> None:
        super().__init__()
        self.components = nn.ModuleList(nn.Embedding(n, width) for n, width in zip(sizes, NODE_WIDTHS, strict=True))
        self.lstm = nn.LSTM(sum(NODE_WIDTHS), PATH_WIDTH, num_layers=2)
        self.dropout = dropout

    def embed(self, nodes: Tensor) -> Tensor:
        if self.training and self.dropout:
            nodes = nodes.masked_fill(torch.rand(nodes.shape, device=nodes.device) < self.dropout, UNKNOWN)
        return torch.cat([table(nodes[..., i]) for i, table in enumerate(self.components)], dim=-1)

    def forward(self, nodes: Tensor, tree: PrefixTree) -> Tensor:
        """[paths, PATH_WIDTH]"""
        below = self.embed(nodes)
        if not tree.inputs:
            return below.new_zeros(0, PATH_WIDTH)
        rows = torch.cat(tree.inputs)  # the first layer needs a product only for each distinct node
        for from_input, from_state, bias, second_bias in self.lstm.all_weights:
            below = lstm_layer(linear(below, from_input, bias + second_bias), rows, from_state, tree)
            rows = torch.arange(len(below), device=below.device)
        return below.index_select(0, tree.ends)


class PairNetwork(nn.Module):
    """Scores from [x; bag; y]. `sizes` counts the values of each node component."""

    def __init__(
        self, architecture: Architecture, labels: int, terms: int, dim: int, sizes: list[int], dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.architecture = architecture
        width = 0
        if architecture.words:
            self.terms = RowTable(terms, dim)
            width += dim * (4 if architecture.interactions else 2)
        if architecture.paths:
            self.paths = PathEncoder(sizes, dropout)
            self.empty_bag = nn.Parameter(torch.zeros(PATH_WIDTH))
            width += PATH_WIDTH
        hidden = (width + labels) // 2
        layers = [nn.Linear(width, hidden), nn.Tanh()] if architecture.hidden else []
        self.classifier = nn.Sequential(*layers, nn.Linear(hidden if layers else width, labels))

    def word_vectors(self, batch: PairBatch) -> Tensor:
        """[pairs, 2, dim]"""
        vectors = self.terms(batch.terms.clamp(min=0))
        return vectors.index_put((batch.terms < 0,), batch.untrained) if len(batch.untrained) else vectors

    def bag_vectors(self, batch: PairBatch, paths: Tensor) -> Tensor:
        """The count-weighted mean of each bag's paths."""
        means = F.embedding_bag(
            batch.entries,
            paths.float(),
            batch.offsets,
            mode="sum",
            per_sample_weights=batch.weights,
            include_last_offset=True,
        )
        return means + (batch.offsets.diff() == 0)[:, None] * self.empty_bag

    def features(self, words: Tensor | None, bags: Tensor | None) -> Tensor:
        parts = [] if bags is None else [bags]
        if words is not None:
            x, y = words.unbind(dim=1)
            parts = [x, *parts, y]
            if self.architecture.interactions:
                # The product of unit vectors is smaller than they are by the root of their width.
                parts += [x * y * x.shape[1] ** 0.5, (x - y).abs()]
        return torch.cat(parts, dim=1)

    def forward(self, batch: PairBatch) -> Tensor:
        words = self.word_vectors(batch) if self.architecture.words else None
        bags = self.bag_vectors(batch, self.paths(batch.nodes, batch.tree)) if self.architecture.paths else None
        return self.classifier(self.features(words, bags))
