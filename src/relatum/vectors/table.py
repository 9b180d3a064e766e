"""Word vectors on disk, the same in the cache and in a saved model."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy
import safetensors.torch
import torch
from torch import Tensor

from relatum.runtime.hardware import linear
from relatum.runtime.progress import track
from relatum.storage.safe_writes import link

WORDS, VECTORS, CONTEXT = "words.parquet", "vectors.safetensors", "context.safetensors"
BLOCK_CELLS = 20_000_000  # similarities held at a time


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
        return read_rows(self.folder / VECTORS)

    @cached_property
    def context(self) -> Tensor:
        return safetensors.torch.load_file(self.folder / CONTEXT)["vectors"]

    @property
    def dim(self) -> int:
        return self.vectors.shape[1]

    def link_into(self, folder: Path) -> None:
        for name in (WORDS, VECTORS):
            link(self.folder / name, folder / name)


def write_rows(path: Path, rows: np.ndarray, in_bytes: bool = False) -> None:
    """`in_bytes` keeps a byte for each number, and a scale for each row."""
    arrays = {"vectors": np.ascontiguousarray(rows, np.float32)}
    if in_bytes:
        scales = np.maximum(np.abs(arrays["vectors"]).max(axis=1, keepdims=True) / 127, np.float32(1e-12))
        arrays = {"vectors": (arrays["vectors"] / scales).round().astype(np.int8), "scales": scales}
    safetensors.numpy.save_file(arrays, path)


def read_rows(path: Path) -> Tensor:
    arrays = safetensors.torch.load_file(path)
    return arrays["vectors"] * arrays["scales"] if "scales" in arrays else arrays["vectors"]


def write_vectors(
    folder: Path, words: list[str], vectors: np.ndarray, context: np.ndarray | None = None, in_bytes: bool = False
) -> None:
    pq.write_table(pa.table({"word": pa.array(words, pa.string())}), folder / WORDS, compression="zstd")
    write_rows(folder / VECTORS, vectors, in_bytes)
    if context is not None:
        write_rows(folder / CONTEXT, context)


def nearest(queries: np.ndarray, directions: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """For each unit query, the cosines and numbers of the `k` nearest unit rows of `directions`."""
    rows, found = torch.from_numpy(directions), []
    blocks = torch.from_numpy(queries).split(max(1, BLOCK_CELLS // len(rows)))
    for block in track(blocks, "Finding neighbours", "blocks", len(blocks)):
        found.append(linear(rows, block).T.topk(min(k, len(rows)), dim=1))
    cosines, numbers = (torch.cat(parts).numpy() for parts in zip(*found, strict=True))
    return cosines, numbers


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
