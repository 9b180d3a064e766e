"""Labelled term pairs: the benchmarks and users' own files."""

import logging
import re
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from relatum.pairs.terms import Pair, normalise
from relatum.runtime.errors import RelatumError
from relatum.storage.benchmarks import SOURCES
from relatum.storage.tables import Column, Layout, Row, Table, read_table
from relatum.storage.tables.columns import ambiguous
from relatum.training import labels
from relatum.training.labels import LABEL, SHARES, DataSettings, Labelled, Labels, Splits, make_splits, stratified_split

log = logging.getLogger(__name__)

VALIDATION_SHARE = 0.15
_PART_OF_SPEECH = re.compile(r"(?<=\w)-[njv]$")  # as BLESS writes its terms
_X = ("x", "term1", "word1", "w1", "first", "term a", "word a", "source", "head", "subject", "child", "term", "hyponym",
      "concept")  # fmt: skip
_Y = ("y", "term2", "word2", "w2", "second", "term b", "word b", "target", "tail", "object", "parent", "category",
      "hypernym", "relatum")  # fmt: skip
TERMS = {role: Column(names, telltale=_PART_OF_SPEECH.search) for role, names in (("x", _X), ("y", _Y))}
POSITIVE_NAMES = ("true", "1", "yes", "positive", "pos")


def as_pair(x: str, y: str) -> Pair:
    if not (x.strip() and y.strip()):
        raise RelatumError(f"A term of the pair {(x, y)} is empty.")
    return normalise(x), normalise(y)


def read_pair_table(path: Path, label: Column, layout: Layout) -> tuple[Table, list[tuple[Row, Pair]]]:
    table = read_table(path, TERMS | {"label": label}, layout)
    if table.header is None and not layout.columns and "label" in table.columns:
        sizes = {place: len({row.cells[place] for row in table.rows}) for place in table.columns.values()}
        if sizes[table.columns["label"]] >= max(4, 2 * sizes[fewest := min(sizes, key=sizes.__getitem__)]):
            example = layout.option("columns", [str(place + 1) for place in sorted(sizes, key=fewest.__eq__)])
            cause = f"column {fewest + 1} looks like the labels. Name x, y and label in a header, or as in {example}"
            raise ambiguous(path, table.rows, cause)
    is_tagged = all(_PART_OF_SPEECH.search(table.cell(row, role)) for row in table.rows for role in TERMS)

    def pair(row: Row) -> Pair:
        x, y, *_ = (table.filled(row, role) for role in ("x", "y", *["label"] * (not label.optional)))
        return as_pair(x[:-2], y[:-2]) if is_tagged else as_pair(x, y)

    return table, table.read(pair)


def read_pairs(path: Path, layout: Layout) -> list[Labelled[Pair]]:
    table, pairs = read_pair_table(path, LABEL, layout)
    rows = [Labelled(pair, table.cell(row, "label"), path, row.line) for row, pair in pairs]
    if table.header is None and layout.header is None:
        labels.check_first_label(rows)
    return rows


def _source(settings: DataSettings) -> dict[str, Any]:
    return {} if settings.path else SOURCES.get(settings.name, {})


def unscored_labels(settings: DataSettings) -> list[str]:
    return list(_source(settings).get("unscored", []))


def data_files(settings: DataSettings) -> dict[str, Path]:
    return labels.data_files(settings.path, settings.name, "term pairs")


def load_pairs(settings: DataSettings) -> Splits[Pair]:
    rows = {split: read_pairs(file, settings.layout) for split, file in data_files(settings).items()}
    if "all" in rows:
        return split_pairs(rows["all"], settings)
    group = itemgetter(0) if _source(settings).get("new_first_terms") else frozenset
    return labels.given_splits(rows, settings, group, VALIDATION_SHARE)


def split_pairs(rows: list[Labelled[Pair]], settings: DataSettings) -> Splits[Pair]:
    """Copies of a pair, in either order, fall on one side. In a lexical split no term is on two sides."""
    if settings.split == "random":
        return _splits(stratified_split(rows, [frozenset(row.item) for row in rows], SHARES, settings.seed), settings)
    terms = sorted({term for row in rows for term in row.item})
    chances = np.sqrt(SHARES) / np.sqrt(SHARES).sum()  # a pair needs both of its terms on one side
    side = dict(zip(terms, np.random.default_rng(settings.seed).choice(3, len(terms), p=chances), strict=True))
    parts = [[row for row in rows if side[row.item[0]] == side[row.item[1]] == part] for part in range(3)]
    if not all(parts):
        raise RelatumError(f"{rows[0].path} has too few pairs for a lexical split: a part of it would be empty.")
    log.warning("The lexical split leaves out %d of %d pairs: their terms fell on different sides.",
                len(rows) - sum(map(len, parts)), len(rows))  # fmt: skip
    return replace(_splits(parts, settings), unused=[row for row in rows if side[row.item[0]] != side[row.item[1]]])


def _splits(parts: list[list[Labelled[Pair]]], settings: DataSettings) -> Splits[Pair]:
    return make_splits(parts[0], parts[1], parts[2], settings.null_label)


def positive_label(names: Labels, counts: np.ndarray) -> str | None:
    """Of two labels, the one that says a relation holds: by its name, or else the rarer."""
    if len(names) != 2:
        return None
    keys = [labels.label_key(name) for name in names]
    return names[max((0, 1), key=lambda i: (names[i] not in names.null, keys[i] in POSITIVE_NAMES, -counts[i]))]


def distinct_pairs(splits: Splits[Pair]) -> list[Pair]:
    return list(dict.fromkeys(row.item for row in (*splits.train, *splits.validation, *splits.test)))
