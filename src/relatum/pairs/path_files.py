"""The original LexNET's files of `x⇥y⇥path` lines, in the place of a corpus."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from relatum.pairs.bags import Bags, Node
from relatum.pairs.terms import Pair, normalise
from relatum.runtime.arrays import offsets_of
from relatum.runtime.errors import RelatumError, error_at
from relatum.storage.cache import cached, file_digest, key_digest
from relatum.storage.counting import database, open_parts
from relatum.storage.text_files import open_bytes, read_lines

STAGE, TABLE = "triplets", "triplets.parquet"
MAX_NODES = 12
_NODE = re.compile(r"(.+?)/([A-Z]+)/([^/]+)/([<>^V])(?:_|$)")  # a lemma may hold "/" or "_"
_PATH = re.compile(f"(?>{_NODE.pattern}){{2,{MAX_NODES}}}")
_SWAP = {"X": "Y", "Y": "X"}


def holds_paths(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_bytes(path) as file:
        lines = file.read(4096).decode("utf-8", "replace").splitlines()
    rows = (line.strip().split("\t") for line in lines[:5])
    return any(len(fields) in (3, 4) and _PATH.fullmatch(fields[2]) for fields in rows)


def content_of(files: Iterable[Path]) -> str:
    return key_digest({"files": list(map(file_digest, files))})


def cache_key(content: str, min_pairs: int | None) -> dict[str, object]:
    return {"content": content, "min_pairs": min_pairs or 1}


def _rows(files: Sequence[Path]) -> Iterator[tuple[str, str, str, int]]:
    for path in files:
        for number, line in enumerate(read_lines(path), 1):
            x, y, spelled, count, *extra = [*(cell.strip() for cell in line.strip().split("\t")), "1", "", ""]
            if not line.strip() or (x.lower(), y.lower(), spelled.lower()) == ("x", "y", "path"):
                continue
            if len(extra) > 3 or not count.isdecimal() or not _PATH.fullmatch(spelled):
                raise error_at(
                    path, number, "expected x, y and a path of lemma/POS/label/direction nodes, with tabs between"
                )
            yield normalise(x), normalise(y), spelled, int(count)


@dataclass(frozen=True)
class PathFiles:
    """Answers as a `PathIndex` does, without example sentences."""

    folder: Path
    content: str = ""

    @classmethod
    def read(cls, files: Sequence[Path], min_pairs: int | None) -> "PathFiles":
        def build(folder: Path) -> None:
            with database(folder) as (connection, scratch):
                rows, parts = _rows(files), list[Path]()
                while batch := list(islice(rows, 1_000_000)):
                    parts.append(scratch / f"{len(parts)}.parquet")
                    pq.write_table(
                        pa.table(list(map(list, zip(*batch, strict=True))), ["x", "y", "path", "n"]), parts[-1]
                    )
                if not parts:
                    raise RelatumError(f"{files[0]} holds no triplets.")
                open_parts(connection, "found", parts)
                query = """SELECT x, y, path, sum(n)::BIGINT AS n FROM found GROUP BY x, y, path
                           QUALIFY count(*) OVER (PARTITION BY path) >= ? ORDER BY x, y, path"""
                connection.sql(query, params=[min_pairs or 1]).write_parquet(str(folder / TABLE))

        content = content_of(files)
        return cls(cached(STAGE, cache_key(content, min_pairs), build, str(files[0])), content)

    def singular(self, term: str) -> str:
        return term

    def frequent_paths(self, terms: Iterable[str], min_pairs: int | None = None) -> None:
        """Rare paths were dropped on reading."""

    def frequencies(self, terms: Sequence[str]) -> list[None]:
        return [None] * len(terms)

    def bags(self, pairs: Sequence[Pair], cap: int, frequent: np.ndarray | None = None) -> Bags:
        counts: dict[Pair, Counter[tuple[Node, ...]]] = {pair: Counter() for pair in pairs}
        terms = pa.array(list({term for pair in pairs for term in pair}), pa.string())
        table = pq.read_table(self.folder / TABLE, filters=pc.field("x").isin(terms) & pc.field("y").isin(terms))
        for x, y, spelled, n in zip(*table.to_pydict().values(), strict=True):
            for pair, names in (((x, y), {}), ((y, x), _SWAP)):
                if pair in counts:
                    counts[pair][tuple(Node(names.get(w, w), *rest) for w, *rest in _NODE.findall(spelled))] += n
        kept = [counts[pair].most_common(cap) for pair in pairs]
        numbers: dict[tuple[Node, ...], int] = {}
        path = np.array([numbers.setdefault(nodes, len(numbers)) for bag in kept for nodes, _ in bag], np.int64)
        nodes: dict[Node, int] = {}
        paths = np.full((len(numbers), MAX_NODES), -1)
        for row, listed in enumerate(numbers):
            paths[row, : len(listed)] = [nodes.setdefault(node, len(nodes)) for node in listed]
        places = np.broadcast_to(np.arange(MAX_NODES), paths.shape)
        count = np.array([n for bag in kept for _, n in bag], np.int64)
        offsets = offsets_of(np.array([len(bag) for bag in kept], np.int64))
        return Bags(list(nodes), paths, places, offsets, path, count, np.full_like(path, -1))
