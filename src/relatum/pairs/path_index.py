"""Questions about a parsed corpus: which paths join a pair, which paths are frequent, which terms meet."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from relatum.pairs.bags import Bags, Node, select_entries
from relatum.pairs.denials import without_denied
from relatum.pairs.paths import DIRECTIONS, find_paths, path_nodes, sentence_of
from relatum.pairs.terms import Pair, Terms, swapped
from relatum.pairs.token_store import TokenStore, X, Y
from relatum.runtime.arrays import distinct
from relatum.runtime.folders import writable_root
from relatum.runtime.workers import run_all
from relatum.storage.cache import cached
from relatum.storage.counting import database, open_parts

CHUNK = 40_000  # sentences per job
FEW_PAIRS = 300  # up to here, looking the sentences up is quicker than reading them all
MERGE_ROWS = 4_000_000


def default_min_pairs(tokens: int) -> int:
    """LexNET asks for five distinct pairs in a Wikipedia of about 2B words; the root scales that down."""
    return int(np.clip(round(5 * (tokens / 2e9) ** 0.5), 1, 5))


@dataclass(frozen=True)
class PathIndex:
    store: TokenStore
    scheduler: str | None = None  # of a Dask cluster that reads the trees
    only_asserted: bool = False  # leave out of the bags what a sentence denies

    @property
    def folder(self) -> Path:
        return self.store.folder

    def singular(self, term: str) -> str:
        return self.store.singular(term)

    def _chunks(self, sentences: np.ndarray | None = None) -> Iterator[np.ndarray]:
        total = self.store.sentences if sentences is None else len(sentences)
        for start in range(0, max(total, 1), CHUNK):
            yield (
                np.arange(start, min(start + CHUNK, total)) if sentences is None else sentences[start : start + CHUNK]
            )

    def _sentences_with(self, terms: Terms, keys: np.ndarray) -> np.ndarray:
        found = [np.zeros(0, np.uint32)]
        for key in keys.tolist():
            words = terms.spelling[key >> 32] + terms.spelling[key & 0xFFFFFFFF]
            common, *others = sorted(map(self.store.sentences_with, words), key=len)
            for other in others:
                common = common[other[np.minimum(np.searchsorted(other, common), len(other) - 1)] == common]
            found.append(common)
        return np.unique(np.concatenate(found))

    def count_paths(self, terms: Terms, keys: np.ndarray, frequent: np.ndarray | None = None) -> pa.Table:
        """pair, path, count and best example, for the pairs `keys` in either order."""
        keys = keys[(keys >> 32 > 0) & (keys & 0xFFFFFFFF > 0)]
        wanted = np.unique(np.concatenate([keys, swapped(keys)]))

        def merge(tables: list[pa.Table]) -> pa.Table:
            grouped = pa.concat_tables(tables).group_by(["pair", "path"], use_threads=False)
            merged = grouped.aggregate([("count", "sum"), ("example", "min")])
            return merged.select(["pair", "path", "example_min", "count_sum"]).rename_columns(tables[0].column_names)

        def count(sentences: np.ndarray) -> pa.Table:
            found = find_paths(self.store, terms, sentences, wanted)
            if self.only_asserted:
                found = without_denied(self.store, found)
            table = pa.table(found._asdict() | {"count": np.ones(len(found.pair), np.int64)})
            return table if frequent is None else table.filter(_among(found.path, frequent))

        sentences = self._sentences_with(terms, keys) if len(keys) <= FEW_PAIRS else None
        tables: list[pa.Table] = []
        for table in run_all(
            count, zip(self._chunks(sentences)), "Finding paths", threads=True, scheduler=self.scheduler
        ):
            tables.append(table)
            if sum(map(len, tables[1:])) > max(MERGE_ROWS, len(tables[0])):
                tables = [merge(tables)]
        return merge(tables)

    def bags(self, pairs: Sequence[Pair], cap: int, frequent: np.ndarray | None = None) -> Bags:
        """Each pair's `cap` commonest paths. Those found for (y, x) count, with the two names swapped."""
        terms = Terms(self.store, (term for pair in pairs for term in pair))
        keys = terms.pair_keys(pairs)
        table = self.count_paths(terms, keys, frequent)
        pair, path, example, count = (np.tile(column.to_numpy(), 2) for column in table.columns)
        is_swapped = np.arange(len(pair)) >= len(table)
        pair = np.where(is_swapped, swapped(pair), pair)
        is_bare = example & 255 == 255
        rows, offsets = select_entries(pair, [-count, ~is_bare, path, is_swapped], keys, cap)

        _, first, number = np.unique(path[rows] ^ is_swapped[rows], return_index=True, return_inverse=True)
        lemma, pos, dep, direction, places = np.moveaxis(path_nodes(self.store, example[rows[first]]), 2, 0)
        lemma = np.where(is_swapped[rows[first], None] & ((lemma == X) | (lemma == Y)), X + Y - lemma, lemma)
        is_node, places = lemma >= 0, places.copy()  # as a view it would keep all five alive
        keyed = np.zeros(is_node.sum(), np.int64)
        for component, shift in ((lemma, 32), (pos, 17), (dep, 2), (direction, 0)):
            keyed |= component[is_node].astype(np.int64) << shift
        codes, node = distinct(keyed)
        paths = np.full(lemma.shape, -1)
        paths[is_node] = node
        tags, lemmas = self.store.tags, self.store.words.take(codes >> 32).to_pylist()
        nodes = [
            Node(word, tags[code >> 17 & 0x7FFF], tags[code >> 2 & 0x7FFF], DIRECTIONS[code & 3])
            for word, code in zip(lemmas, codes.tolist(), strict=True)
        ]
        return Bags(nodes, paths, places, offsets, number, count[rows], sentence_of(example[rows]), self.store.sentence)

    @contextmanager
    def _all_paths(self, terms: Terms, satellites: bool, folder: Path) -> Iterator[Any]:
        """A database with the view `found`: every path between any two of the terms."""
        with database(folder) as (connection, scratch):

            def spill(number: int, sentences: np.ndarray) -> Path:
                found = find_paths(self.store, terms, sentences, satellites=satellites)
                table = pa.table({"pair": found.pair, "path": found.path})
                pq.write_table(table, scratch / f"{number}.parquet", use_dictionary=False, compression="none")
                return scratch / f"{number}.parquet"

            parts = run_all(spill, enumerate(self._chunks()), "Mining paths", threads=True, scheduler=self.scheduler)
            open_parts(connection, "found", list(parts))
            yield connection

    def frequent_paths(self, terms: Iterable[str], min_pairs: int | None = None) -> np.ndarray | None:
        """The sorted hashes of the paths that join enough distinct pairs of `terms`. None keeps them all."""
        least, listed = min_pairs or default_min_pairs(self.store.tokens), sorted(set(terms))
        if least == 1:
            return None

        def build(folder: Path) -> None:
            with self._all_paths(Terms(self.store, listed), True, folder) as connection:
                query = "SELECT path FROM (SELECT DISTINCT path, pair FROM found) GROUP BY path HAVING count(*) >= ?"
                np.sort(connection.sql(query, params=[least]).fetchnumpy()["path"]).tofile(folder / "paths")

        digest = hashlib.sha256("\n".join(listed).encode()).hexdigest()
        key = {"index": self.store.folder.name, "terms": digest, "min_pairs": least}
        return np.fromfile(cached("frequent-paths", key, build, f"{len(listed):,} terms") / "paths", np.int64)

    def cooccurrences(
        self, terms: Sequence[str], limit: int, involving: Sequence[str] = ()
    ) -> list[tuple[str, str, int]]:
        """Pairs of `terms` that a path joins, each in one order, with how often. The commonest come first.

        With `involving`, one term of each pair is among those.
        """
        tree = Terms(self.store, [*involving, *terms])
        names = {number: term for term, number in reversed(tree.number.items())}
        chosen = [tree.number[term] for term in involving if term in tree.number]
        if self.store.sentences <= CHUNK:  # a database would take longer to start than this takes
            keys = find_paths(self.store, tree, np.arange(self.store.sentences), satellites=False).pair
            keys, counts = np.unique(np.minimum(keys, swapped(keys)), return_counts=True)
            x, y = keys >> 32, keys & 0xFFFFFFFF
            order = np.lexsort([y, x, (x * 7919 + y * 104729) % 1000003, -counts])
            order = order[np.isin(x[order], chosen) | np.isin(y[order], chosen)] if involving else order
            rows = np.column_stack([x, y, counts])[order[:limit]].tolist()
        else:
            with self._all_paths(tree, False, writable_root()) as connection:
                connection.register("chosen", pa.table({"term": pa.array(chosen, pa.int64())}))
                condition = "WHERE x IN (FROM chosen) OR y IN (FROM chosen)" if involving else ""
                query = f"""
                    SELECT x, y, count(*) AS n
                    FROM (SELECT least(pair >> 32, pair & 4294967295) AS x, greatest(pair >> 32, pair & 4294967295) AS y
                          FROM found) {condition}
                    GROUP BY x, y ORDER BY n DESC, (x * 7919 + y * 104729) % 1000003, x, y LIMIT ?"""
                rows = connection.sql(query, params=[limit]).fetchall()
        return [(names[x], names[y], n) for x, y, n in rows]

    def frequencies(self, terms: Sequence[str]) -> list[int]:
        """In how many sentences each term's rarest word stands."""
        tree = Terms(self.store, terms)
        spellings = (tree.spelling.get(tree.number.get(term, 0), []) for term in terms)
        return [min((len(self.store.sentences_with(word)) for word in words), default=0) for words in spellings]


def _among(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    if not len(ordered):
        return np.zeros(len(values), bool)
    return np.asarray(ordered[np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)] == values)
