"""Pairs of patterns with similarity ratings: relPatSim, or a user's own."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from relatum.errors import RelatumError, error_at
from relatum.storage.benchmarks import benchmark_file
from relatum.storage.headers import NUMBER
from relatum.storage.tables import Table, read_table

COLUMNS = {
    "first": ("pattern1", "first", "a", "x", "phrase1", "pattern a", "phrase a", "left", "p1", "text1"),
    "second": ("pattern2", "second", "b", "y", "phrase2", "pattern b", "phrase b", "right", "p2", "text2"),
    "rating": ("rating", "ratings", "score", "scores", "similarity", "similarity scores", "sim", "gold", "label"),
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


def _ratings(table: Table) -> list[list[float]]:
    ratings = []
    for row, cell in zip(table.rows, table.column("rating"), strict=True):
        numbers = re.split(r"[,;]?\s+", cell)
        if not all(map(NUMBER.fullmatch, numbers)):
            raise error_at(table.path, row.line, f"the rating '{cell}' is not a number")
        ratings.append([float(number.replace(",", ".")) for number in numbers])
    return ratings


def read_rated_pairs(path: Path) -> RatedPairs:
    """Two patterns and a rating, or several ratings with spaces between them."""
    table = read_table(path, COLUMNS)
    first, second, ratings = table.column("first"), table.column("second"), _ratings(table)
    spare = (cell for place, cell in enumerate(table.rows[0].cells) if place > table.columns["rating"])
    if table.header is None and any(map(NUMBER.fullmatch, spare)):
        cause = "several columns hold numbers. Head one 'rating', or put the ratings in one cell with spaces between"
        raise error_at(path, table.rows[0].line, cause)
    if len({sum(row) / len(row) for row in ratings}) < 2:
        raise RelatumError(f"{path}: a rank correlation needs at least two different ratings.")
    lengths = np.array([max(len(a.split()), len(b.split())) for a, b in zip(first, second, strict=True)])
    raters = None
    if "worker IDs" in table.names:
        raters = [row.cells[table.names.index("worker IDs")].split() for row in table.rows]
    return RatedPairs(path.name, first, second, ratings, lengths, raters)


def relpatsim() -> RatedPairs:
    """The lemmatised patterns that the paper scores, with the ratings and lengths of the originals."""
    original = read_rated_pairs(benchmark_file("relpatsim", "annotationResult.txt"))
    lemmas = read_rated_pairs(benchmark_file("relpatsim", "lemmatizedTestData.txt"))
    return RatedPairs(
        "relPatSim",
        lemmas.first,
        lemmas.second,
        original.ratings,
        original.lengths,
        original.raters,
        (original.first, original.second),
    )
