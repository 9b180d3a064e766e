"""Labelled term pairs: the benchmarks and users' own files."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from relatum import labels
from relatum.errors import RelatumError, error_at, located
from relatum.labels import LABEL_NAMES, SHARES, DataSettings, Labelled, Splits, deal, make_splits
from relatum.pairs.terms import Pair, normalise
from relatum.storage.benchmarks import SOURCES
from relatum.storage.tables import Table, read_table

log = logging.getLogger(__name__)

VALIDATION_SHARE = 0.15
TERM_COLUMNS = {
    "x": ("x", "term1", "word1", "w1", "first", "term a", "word a", "source", "head", "subject", "child", "term",
          "hyponym", "concept"),
    "y": ("y", "term2", "word2", "w2", "second", "term b", "word b", "target", "tail", "object", "parent", "category",
          "hypernym", "relatum"),
}  # fmt: skip
POSITIVE_NAMES = ("true", "1", "yes", "positive", "pos")


def pairs_of(table: Table) -> list[Pair]:
    cells = zip(table.rows, table.column("x"), table.column("y"), strict=True)
    return [located(table.path, row.line, lambda x, y: (normalise(x), normalise(y)), x, y) for row, x, y in cells]


def read_pairs(path: Path) -> list[Labelled[Pair]]:
    table = read_table(path, TERM_COLUMNS | {"label": LABEL_NAMES})
    cells = zip(pairs_of(table), table.column("label"), table.rows, strict=True)
    rows = [Labelled(pair, label, path, row.line) for pair, label, row in cells]
    if table.header is None:
        labels.check_first_label(rows)
        sizes = {role: len(set(table.column(role))) for role in table.columns}
        fewest = min(sizes, key=sizes.__getitem__)
        if sizes["label"] >= max(6, 2 * sizes[fewest]):
            cause = f"column {table.columns[fewest] + 1} looks like the labels. Add a header that names x, y and label"
            raise error_at(path, rows[0].line, cause)
    return rows


def _source(settings: DataSettings) -> dict[str, Any]:
    return {} if settings.path else SOURCES.get(settings.name, {})


def unscored_labels(settings: DataSettings) -> list[str]:
    return list(_source(settings).get("unscored", []))


def data_files(settings: DataSettings) -> dict[str, Path]:
    return labels.data_files(settings.path, settings.name, "term pairs")


def load_pairs(settings: DataSettings) -> Splits[Pair]:
    rows = {split: read_pairs(file) for split, file in data_files(settings).items()}
    if "all" in rows:
        return split_pairs(rows["all"], settings)
    shared = 1 if _source(settings).get("new_first_terms") else 2
    return labels.given_splits(rows, settings, lambda pair: pair[:shared], VALIDATION_SHARE)


def split_pairs(rows: list[Labelled[Pair]], settings: DataSettings) -> Splits[Pair]:
    """Copies of a pair fall on one side. In a lexical split no term is on two sides."""
    if settings.split == "random":
        return make_splits(*deal(rows, [row.item for row in rows], SHARES, settings.seed))
    terms = sorted({term for row in rows for term in row.item})
    chances = np.sqrt(SHARES) / np.sqrt(SHARES).sum()  # a pair needs both of its terms on one side
    side = dict(zip(terms, np.random.default_rng(settings.seed).choice(3, len(terms), p=chances), strict=True))
    parts = [[row for row in rows if side[row.item[0]] == side[row.item[1]] == part] for part in range(3)]
    if not all(parts):
        raise RelatumError(f"{rows[0].path} has too few pairs for a lexical split: a part of it would be empty.")
    log.warning("The lexical split leaves out %d of %d pairs: their terms fell on different sides.",
                len(rows) - sum(map(len, parts)), len(rows))  # fmt: skip
    return make_splits(*parts)


def positive_label(names: list[str], counts: np.ndarray) -> str | None:
    """Of two labels, the one that says a relation holds: by its name, or else the rarer."""
    if len(names) != 2:
        return None
    keys = [labels.label_key(name) for name in names]
    return names[
        max((0, 1), key=lambda i: (keys[i] in POSITIVE_NAMES, not labels.means_no_relation(names[i]), -counts[i]))
    ]
