"""The bags of paths of a list of term pairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy

from relatum.arrays import offsets_of, ranges

NODES, ARRAYS, SENTENCES = "nodes.parquet", "bags.safetensors", "sentences.parquet"


class Node(NamedTuple):
    lemma: str
    pos: str
    dep: str
    direction: str


@dataclass(frozen=True)
class Bags:
    """Pair `i` owns the entries `offsets[i]` to `offsets[i + 1]`, the most frequent first."""

    nodes: Sequence[Node]
    paths: np.ndarray  # [paths, longest]: numbers in `nodes`, then -1
    places: np.ndarray  # the same shape: where each node stood in an example sentence
    offsets: np.ndarray
    path: np.ndarray  # per entry, as are the next two
    count: np.ndarray
    sentence: np.ndarray  # -1 where the source has none
    text: Callable[[int], str]  # a sentence by its number

    @classmethod
    def empty(cls, pairs: int) -> Self:
        none, no_paths = np.zeros(0, np.int64), np.zeros((0, 1), np.int64)
        return cls([], no_paths, no_paths, np.zeros(pairs + 1, np.int64), none, none, none, no_text)

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    def spell(self, path: int) -> str:
        return "_".join("/".join(self.nodes[node]) for node in self.paths[path].tolist() if node >= 0)

    def gloss(self, path: int) -> str:
        ordered = sorted(zip(self.places[path].tolist(), self.paths[path].tolist(), strict=True))
        return " ".join(self.nodes[node].lemma for _, node in ordered if node >= 0)

    def write(self, folder: Path, quoted: np.ndarray) -> None:
        """Only the sentences of the entries in `quoted` keep their text."""
        numbers, sentence = np.unique(self.sentence, return_inverse=True)
        sentence = np.where(self.sentence < 0, -1, sentence)
        is_kept = np.isin(numbers, self.sentence[quoted]) & (numbers >= 0)
        texts = pa.array(
            [self.text(n) if kept else "" for n, kept in zip(numbers.tolist(), is_kept, strict=True)], pa.string()
        )
        pq.write_table(pa.table({"text": texts}), folder / SENTENCES, compression="zstd")
        fields = {name: pa.array([getattr(node, name) for node in self.nodes], pa.string()) for name in Node._fields}
        pq.write_table(pa.table(fields), folder / NODES)
        arrays = {name: getattr(self, name) for name in ("paths", "places", "offsets", "path", "count")}
        arrays = {
            name: np.ascontiguousarray(array, np.int32) for name, array in (arrays | {"sentence": sentence}).items()
        }
        safetensors.numpy.save_file(arrays, folder / ARRAYS)

    @classmethod
    def read(cls, folder: Path) -> Self:
        nodes = list(map(Node, *pq.ParquetFile(folder / NODES).read().to_pydict().values()))
        texts = pq.ParquetFile(folder / SENTENCES).read()["text"]
        arrays = {name: array.astype(np.int64) for name, array in safetensors.numpy.load_file(folder / ARRAYS).items()}
        return cls(nodes, text=lambda number: texts[number].as_py(), **arrays)


def no_text(number: int) -> str:
    return ""


def select_entries(
    keys: np.ndarray, order: Sequence[np.ndarray], wanted: np.ndarray, cap: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each key in `wanted`, its first `cap` rows when sorted by `order`: the rows, and their offsets."""
    rows = np.lexsort([*reversed(order), keys])
    starts, ends = (np.searchsorted(keys[rows], wanted, side) for side in ("left", "right"))
    sizes = np.minimum(ends - starts, cap)
    return rows[ranges(starts, sizes)], offsets_of(sizes)
