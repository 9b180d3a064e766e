"""The RBF kernel over sparse and dense features, and a fitted machine's scores."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy
from scipy import sparse

BLOCK = 1000
FILE = "svm.safetensors"
NEVER = -10.0  # the score of a label that training never showed


@dataclass(frozen=True)
class Points:
    indicators: Any  # a CSR array
    vectors: np.ndarray
    unseen: np.ndarray  # squared length in indicators that have no column

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Any) -> "Points":
        return Points(self.indicators[rows], self.vectors[rows], self.unseen[rows])

    @cached_property
    def squared_lengths(self) -> np.ndarray:
        return np.asarray(self.indicators.power(2).sum(axis=1) + np.square(self.vectors).sum(axis=1) + self.unseen)

    @cached_property
    def by_indicator(self) -> Any:
        return self.indicators.T.tocsr()

    def squared_distances(self, others: "Points") -> np.ndarray:
        out = np.empty((len(self), len(others)), np.float32)
        for start in range(0, len(self), BLOCK):
            rows = slice(start, start + BLOCK)
            products = self.vectors[rows] @ others.vectors.T + (self.indicators[rows] @ others.by_indicator).toarray()
            out[rows] = np.maximum(self.squared_lengths[rows, None] + others.squared_lengths - 2 * products, 0)
        return out


def pairwise_scores(margins: np.ndarray, classes: np.ndarray, labels: int) -> np.ndarray:
    """From libsvm's margin for each pair of classes: a class scores its narrowest margin over a rival."""
    first, second = np.triu_indices(len(classes), 1)
    scores = np.full((len(margins), labels), NEVER, np.float32)
    for place, label in enumerate(classes):
        scores[:, label] = np.hstack([margins[:, first == place], -margins[:, second == place]]).min(axis=1)
    return scores


@dataclass(frozen=True)
class KernelMachine:
    """Its outputs are a margin per pair of `classes` or, where `classes` is empty, a score per label."""

    support: Points
    gamma: float
    weights: np.ndarray  # [support, outputs]
    intercept: np.ndarray
    classes: np.ndarray
    bias: np.ndarray  # per label

    def from_kernel(self, kernel: np.ndarray) -> np.ndarray:
        outputs = kernel @ self.weights + self.intercept
        return (pairwise_scores(outputs, self.classes, len(self.bias)) if len(self.classes) else outputs) + self.bias

    def scores(self, points: Points) -> np.ndarray:
        return self.from_kernel(np.exp(np.float32(-self.gamma) * points.squared_distances(self.support)))

    def write(self, folder: Path) -> None:
        matrix = self.support.indicators
        arrays = {name: getattr(matrix, name) for name in ("data", "indices", "indptr", "shape")}
        arrays |= {name: getattr(self, name) for name in ("gamma", "weights", "intercept", "classes", "bias")}
        arrays |= {"vectors": self.support.vectors, "unseen": self.support.unseen}
        safetensors.numpy.save_file({name: np.ascontiguousarray(a) for name, a in arrays.items()}, folder / FILE)

    @classmethod
    def read(cls, folder: Path) -> Self:
        a = safetensors.numpy.load_file(folder / FILE)
        matrix = sparse.csr_array((a["data"], a["indices"], a["indptr"]), tuple(a["shape"]))
        support = Points(matrix, a["vectors"], a["unseen"])
        return cls(support, float(a["gamma"][0]), a["weights"], a["intercept"], a["classes"], a["bias"])
