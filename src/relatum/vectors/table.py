"""Word vectors on disk, the same in the cache and in a saved model."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy
import safetensors.torch
from torch import Tensor

from relatum.storage.safe_writes import link

WORDS, VECTORS, CONTEXT = "words.parquet", "vectors.safetensors", "context.safetensors"


@dataclass(frozen=True)
class WordVectors:
    """Vectors fitted to a corpus list its vocabulary first, in order, and have its context vectors."""

    folder: Path

    def __post_init__(self) -> None:
        _ = self._words, self.vectors  # now, as the folder may be replaced or pruned

    @cached_property
    def _words(self) -> pa.Table:
        return pq.ParquetFile(self.folder / WORDS).read()

    @cached_property
    def words(self) -> list[str]:
        return list(self._words["word"].to_pylist())

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def vectors(self) -> Tensor:
        return safetensors.torch.load_file(self.folder / VECTORS)["vectors"]

    @cached_property
    def context(self) -> Tensor:
        return safetensors.torch.load_file(self.folder / CONTEXT)["vectors"]

    @property
    def dim(self) -> int:
        return self.vectors.shape[1]

    def link_into(self, folder: Path) -> None:
        for name in (WORDS, VECTORS):
            link(self.folder / name, folder / name)


def write_vectors(folder: Path, words: list[str], vectors: np.ndarray, context: np.ndarray | None = None) -> None:
    pq.write_table(pa.table({"word": pa.array(words, pa.string())}), folder / WORDS)
    for name, array in ((VECTORS, vectors), (CONTEXT, context)):
        if array is not None:
            safetensors.numpy.save_file({"vectors": np.ascontiguousarray(array, np.float32)}, folder / name)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Zero rows stay zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))


def resize(vectors: np.ndarray, dim: int) -> np.ndarray:
    """Fewer dimensions keep the principal ones; more rotate the space, which keeps every cosine."""
    width = vectors.shape[1]
    if dim < width:
        _, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
        return np.asarray(vectors @ axes[:, : -dim - 1 : -1].astype(np.float32))
    if dim > width:
        basis, _ = np.linalg.qr(np.random.default_rng(0).standard_normal((dim, width)))
        return np.asarray(vectors @ basis.T.astype(np.float32))
    return vectors
