"""The bags of paths of a list of term pairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy

from relatum.annotation.annotated import source_at, source_table
from relatum.records import Source
from relatum.runtime.arrays import offsets_of, ranges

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
    sentences: Callable[[int], tuple[str, Source]] | None = None  # by number

    def quote(self, sentence: int) -> tuple[str, Source]:
        return self.sentences(sentence) if self.sentences and sentence >= 0 else ("", Source())

    @classmethod
    def empty(cls, pairs: int) -> Self:
        none, no_paths = np.zeros(0, np.int64), np.zeros((0, 1), np.int64)
        return cls([], no_paths, no_paths, np.zeros(pairs + 1, np.int64), none, none, none)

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
        quotes = [self.quote(number) for number in np.where(is_kept, numbers, -1).tolist()]
        texts = pa.array([text for text, _ in quotes], pa.string())
        table = source_table([source for _, source in quotes]).append_column("text", texts)
        pq.write_table(table, folder / SENTENCES, compression="zstd")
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
        arrays = {name: array.astype(np.int64) for name, array in safetensors.numpy.load_file(folder / ARRAYS).items()}
        return cls(nodes, sentences=partial(_saved_sentence, pq.ParquetFile(folder / SENTENCES).read()), **arrays)


def _saved_sentence(table: pa.Table, number: int) -> tuple[str, Source]:
    return table["text"][number].as_py(), source_at(table, number)


def select_entries(
    keys: np.ndarray, order: Sequence[np.ndarray], wanted: np.ndarray, cap: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each key in `wanted`, its first `cap` rows when sorted by `order`: the rows, and their offsets."""
    rows = np.lexsort([*reversed(order), keys])
    starts, ends = (np.searchsorted(keys[rows], wanted, side) for side in ("left", "right"))
    sizes = np.minimum(ends - starts, cap)
    return rows[ranges(starts, sizes)], offsets_of(sizes)
