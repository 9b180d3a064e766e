"""Cutting lines into cells, with whichever separator they have."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from relatum.runtime.errors import RelatumError, error_at
from relatum.storage.tables.layout import Columns, Row, named_places
from relatum.storage.text_files import MAX_LINE, suffix

csv.field_size_limit(MAX_LINE)

SEPARATORS = "\t;,|"  # ties go to the earlier: a file with semicolons may have decimal commas
NO_SEPARATOR = "\0"
SAMPLE_ROWS, MAX_TITLE_ROWS = 200, 10
RULE = re.compile(r"(?=.*(\|.*-|---|===))[-=+|: \t]+\n?")  # under a header, in Markdown and in SQL shells


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def delimited_rows(path: Path, lines: list[str], wanted: Columns) -> list[Row]:
    lines = ["\n" if RULE.fullmatch(line) else line for line in lines]
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0])):
        lines[0], separator = "\n", declared[1]
    else:
        separator = _separator(path, lines, wanted)
    may_be_unquoted = separator in ("\t", "|", NO_SEPARATOR)  # programs write these with no regard to quotes
    try:
        rows = list(_split(path, lines, separator))
    except RelatumError:
        if not may_be_unquoted:
            raise
    else:
        broken = [(row.line, cell) for row in rows for cell in row.cells if "\n" in cell]
        if not broken and not any(line.endswith('"\n') and line.count('"') == 1 for line in lines):
            return rows
        # Two stray quotation marks would swallow the rows between them, which are as wide as the others.
        plain = list(_split(path, lines, separator, quoted=False))
        swallowed = {row.line for row in plain} - {row.line for row in rows}
        widths = {len(row.cells) for row in plain if {row.line, row.line + 1} & swallowed}
        if widths != {usual_width(rows if len(rows) > 2 else plain)}:
            return rows
        if not may_be_unquoted and not any(lines[line - 2].endswith('"\n') for line in swallowed):
            return rows
    return [row for number, line in enumerate(lines, 1) for row in _split_line(path, number, line, separator)]


def _split_line(path: Path, number: int, line: str, separator: str) -> list[Row]:
    try:
        return list(_split(path, [line], separator, first=number))
    except RelatumError:
        return list(_split(path, [line], separator, quoted=False, first=number))


def _split(
    path: Path, lines: list[str], separator: str, quoted: bool = True, strict: bool = True, first: int = 1
) -> Iterator[Row]:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict)
    line = first
    try:
        for cells in reader:
            cells = [tidy_cell(cell) for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, cells)
            line = first + reader.line_num
    except csv.Error as error:
        raise error_at(path, line, "a quotation mark is not closed where its cell ends") from error


def tidy_cell(text: str) -> str:
    text = text.strip().strip("\ufeff\u200b")
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text  # a formula guard


def _separator(path: Path, lines: list[str], wanted: Columns) -> str:
    """The separator under which a header shows, or else under which the most rows have cells."""
    sample, shares = list(islice(filter(str.strip, lines), SAMPLE_ROWS)), {}
    needed = sum(not column.optional for column in wanted.values())
    for separator in SEPARATORS:
        rows = list(_split(path, sample, separator, quoted=separator != "\t", strict=False))
        if any(len(row.cells) > 1 and len(named_places(row.cells, wanted)) >= needed for row in rows[:MAX_TITLE_ROWS]):
            return separator
        # Text in a single column may well have a comma on every line.
        if (width := usual_width(rows)) > 1 and (needed > 1 or separator in "\t|" or suffix(path) == ".csv"):
            shares[separator] = (width >= needed, sum(len(row.cells) > 1 for row in rows) / len(rows))
    if shares:
        return "\t" if "\t" in shares else max(shares, key=shares.__getitem__)
    # One column, though a spreadsheet may have padded it with empty ones.
    padded = (s for s in SEPARATORS if all(line.rstrip("\n").endswith(s) or line[0] == s for line in sample))
    return next(padded, NO_SEPARATOR) if len(sample) > 1 else NO_SEPARATOR
