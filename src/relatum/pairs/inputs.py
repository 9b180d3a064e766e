"""From term pairs and their bags to tensors, the same way in training and in prediction."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from relatum.pairs.bags import Bags
from relatum.pairs.network import UNKNOWN, PairBatch
from relatum.runtime.arrays import offsets_of, owners, runs_at, unit_length
from relatum.training.prefix_tree import PrefixTree
from relatum.vectors.table import WordVectors


@dataclass(frozen=True)
class Symbols:
    """What a network has rows for: its terms, and the values of each node component after UNKNOWN."""

    terms: list[str]
    components: list[list[str]]

    @cached_property
    def term_rows(self) -> Mapping[str, int]:
        return {term: row for row, term in enumerate(self.terms)}

    @cached_property
    def component_rows(self) -> list[Mapping[str, int]]:
        return [{value: row for row, value in enumerate(values, 1)} for values in self.components]

    @property
    def sizes(self) -> list[int]:
        return [len(values) + 1 for values in self.components]

    def node_rows(self, bags: Bags) -> np.ndarray:
        """[nodes, 4]"""
        columns = zip(self.component_rows, zip(*bags.nodes, strict=True), strict=False)
        return np.array([[rows.get(v, UNKNOWN) for v in values] for rows, values in columns], np.int64).reshape(4, -1).T


def term_vectors(vectors: WordVectors, terms: Sequence[str]) -> np.ndarray:
    """Unit rows: the term's own vector, or else the mean of its words', or else zeros."""
    index, table = vectors.index, vectors.vectors.numpy()
    out = np.zeros((len(terms), vectors.dim), np.float32)
    for row, term in zip(out, terms, strict=True):
        whole = next((form for form in (term, term.replace(" ", "_")) if form in index), None)
        if rows := [index[word] for word in ([whole] if whole else re.split(r"[ _/-]+", term)) if word in index]:
            row[:] = unit_length(table[rows]).sum(axis=0)
    return unit_length(out)


class PairInputs:
    """Pair `i` has bag `bag_numbers[i]`."""

    def __init__(
        self,
        pairs: Sequence[tuple[str, str]],
        bags: Bags,
        bag_numbers: np.ndarray,
        node_rows: np.ndarray,
        symbols: Symbols,
        vectors: WordVectors | None,
    ) -> None:
        # A model's sentences stay behind when a loader worker or another rank gets a copy.
        self.paths, self.path, self.count, self.offsets = bags.paths, bags.path, bags.count, bags.offsets
        self.bag_numbers, self.node_rows = bag_numbers, node_rows
        new: dict[str, int] = {}
        known = symbols.term_rows
        rows = [known[t] if t in known else ~new.setdefault(t, len(new)) for pair in pairs for t in pair]
        self.terms = np.array(rows, np.int64).reshape(-1, 2)
        self.untrained = term_vectors(vectors, list(new)) if vectors else np.zeros((len(new), 0), np.float32)

    def entries(self, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return runs_at(self.offsets, self.bag_numbers[items])

    def batch(self, items: np.ndarray) -> PairBatch:
        entries, sizes = self.entries(items)
        paths, path_of_entry = np.unique(self.path[entries], return_inverse=True)
        tree = path_tree(self.paths[paths])
        counts, bag = self.count[entries], owners(sizes)
        weights = (counts / np.bincount(bag, counts)[bag]).astype(np.float32)
        terms = self.terms[items]
        arrays = (terms, self.untrained[~terms[terms < 0]], self.node_rows[tree.symbols.numpy()])
        terms_, untrained, nodes = map(torch.from_numpy, arrays)
        return PairBatch(
            terms_, untrained, nodes, tree, *map(torch.from_numpy, (path_of_entry, weights, offsets_of(sizes)))
        )


def path_tree(paths: np.ndarray) -> PrefixTree:
    """From [paths, longest] node numbers, padded with -1."""
    return PrefixTree.of(paths.ravel(), np.arange(len(paths)) * paths.shape[1], (paths >= 0).sum(axis=1))
