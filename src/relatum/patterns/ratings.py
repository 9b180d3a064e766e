"""Pairs of patterns with similarity ratings: relPatSim, or a user's own."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from relatum.runtime.errors import RelatumError
from relatum.storage.benchmarks import benchmark_file
from relatum.storage.tables import Column, Layout, Row, read_table
from relatum.storage.writing import NUMBER

_RATINGS = ("rating", "ratings", "score", "scores", "similarity", "similarity scores", "sim", "simlex999", "human mean",
            "mean", "gold", "label")  # fmt: skip
COLUMNS = {
    "first": Column(
        ("pattern1", "first", "a", "x", "phrase1", "word1", "pattern a", "phrase a", "left", "p1", "text1")
    ),
    "second": Column(
        ("pattern2", "second", "b", "y", "phrase2", "word2", "pattern b", "phrase b", "right", "p2", "text2")
    ),
    "rating": Column(_RATINGS, ("number",)),
}


@dataclass(frozen=True)
class RatedPairs:
    name: str
    first: list[str]
    second: list[str]
    ratings: list[list[float]]  # one or more for each pair
    lengths: np.ndarray  # words in the pair's longer pattern
    raters: list[list[str]] | None = None
    written: tuple[list[str], list[str]] | None = None  # before lemmatising

    @property
    def means(self) -> np.ndarray:
        return np.array([sum(row) / len(row) for row in self.ratings])


def read_rated_pairs(path: Path, layout: Layout) -> RatedPairs:
    """Two patterns and a rating, or several ratings with spaces between them."""
    table = read_table(path, COLUMNS, layout)

    def rated(row: Row) -> tuple[str, str, list[float]]:
        first, second, cell = (table.filled(row, role) for role in COLUMNS)
        if not all(map(NUMBER.fullmatch, numbers := re.split(r"[,;]?\s+", cell))):
            raise RelatumError(f"the rating '{cell}' is not a number")
        return first, second, [float(number.replace(",", ".")) for number in numbers]

    rows, found = zip(*table.read(rated), strict=True)
    first, second, ratings = map(list, zip(*found, strict=True))
    if len({sum(row) / len(row) for row in ratings}) < 2:
        raise RelatumError(f"{path}: a rank correlation needs at least two different ratings.")
    lengths = np.array([max(len(a.split()), len(b.split())) for a, b in zip(first, second, strict=True)])
    raters = None
    if "worker IDs" in table.names:
        raters = [row.cells[table.names.index("worker IDs")].split() for row in rows]
    return RatedPairs(path.name, first, second, ratings, lengths, raters)


def relpatsim() -> RatedPairs:
    """The lemmatised patterns that the paper scores, with the ratings and lengths of the originals."""
    original = read_rated_pairs(benchmark_file("relpatsim", "annotationResult.txt"), Layout())
    lemmas = read_rated_pairs(benchmark_file("relpatsim", "lemmatizedTestData.txt"), Layout())
    return RatedPairs(
        "relPatSim",
        lemmas.first,
        lemmas.second,
        original.ratings,
        original.lengths,
        original.raters,
        (original.first, original.second),
    )


def rated_pairs(source: str, layout: Layout) -> RatedPairs:
    return relpatsim() if source == "relpatsim" else read_rated_pairs(Path(source).expanduser(), layout)
