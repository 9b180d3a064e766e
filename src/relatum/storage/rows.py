"""Cutting a table's lines into cells, with whichever separator it has."""

import csv
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from relatum.errors import RelatumError, error_at
from relatum.storage.headers import Roles, Row, find_header, usual_width
from relatum.storage.json_lines import read_json_lines
from relatum.storage.text_files import MAX_LINE, suffix

csv.field_size_limit(MAX_LINE)

SEPARATORS = "\t;,|"  # ties go to the earlier: a file with semicolons may have decimal commas
SAMPLE_LINES = 200


def json_rows(path: Path, lines: list[str]) -> list[Row]:
    records = list(read_json_lines(path, lines))
    names = list(dict.fromkeys(name for _, record in records for name in record))

    def text(value: object) -> str:
        return value.strip() if isinstance(value, str) else "" if value is None else json.dumps(value)

    return [Row(0, names), *(Row(line, [text(record.get(name)) for name in names], record) for line, record in records)]


def delimited_rows(path: Path, lines: list[str], roles: Roles) -> list[Row]:
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0])):
        lines, separator = ["\n", *lines[1:]], declared[1]
    else:
        separator = _separator(path, lines, roles)
    plain = separator in "\t\0"
    try:
        rows = list(_split(path, lines, separator))
        # In tab-separated files written by programs, a quotation mark is only a character.
        if not (
            plain and any("\n" in cell and ("\t" in cell or len(row.cells) == 1) for row in rows for cell in row.cells)
        ):
            return rows
    except RelatumError:
        if not plain:
            raise
    return list(_split(path, lines, separator, quoted=False))


def _split(path: Path, lines: list[str], separator: str, quoted: bool = True, strict: bool = True) -> Iterator[Row]:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            cells = [_cell(cell) for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise error_at(path, line, "a quotation mark is not closed where its cell ends") from error


def _cell(text: str) -> str:
    text = text.strip().strip("\ufeff\u200b")
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text  # a formula guard


def _separator(path: Path, lines: list[str], roles: Roles) -> str:
    """The separator under which a header shows, or else the most rows have the same width."""
    sample = list(islice(filter(str.strip, lines), SAMPLE_LINES))
    shares = {}
    for separator in SEPARATORS:
        rows = list(_split(path, sample, separator, quoted=separator != "\t", strict=False))
        width = usual_width(rows)
        if (found := find_header(rows, roles)) and len(rows[found[0]].cells) > 1:
            return separator
        # Text in a single column may well have a comma on every line.
        if width > 1 and (len(roles) > 1 or separator == "\t" or suffix(path) == ".csv"):
            shares[separator] = (width >= len(roles), sum(len(row.cells) > 1 for row in rows) / len(rows))
    if shares:
        return "\t" if "\t" in shares else max(shares, key=shares.__getitem__)
    # One column, though a spreadsheet may have padded it with empty ones.
    padded = (s for s in SEPARATORS if all(line.rstrip("\n").endswith(s) or line[0] == s for line in sample))
    return next(padded, "\0") if len(sample) > 1 else "\0"


def without_empty_columns(rows: list[Row]) -> list[Row]:
    margin = min((next((i for i, cell in enumerate(row.cells) if cell), 0) for row in rows), default=0)
    return [row._replace(cells=row.cells[margin:]) for row in rows] if margin else rows
