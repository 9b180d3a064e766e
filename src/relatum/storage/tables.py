"""Reading tables as people save them: any usual separator, with or without a header or a title."""

import csv
import json
import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from relatum.errors import RelatumError, error_at
from relatum.storage.json_lines import read_json_lines
from relatum.storage.text_files import ENCODING, MAX_LINE, read_lines, suffix

log = logging.getLogger(__name__)
csv.field_size_limit(MAX_LINE)

SEPARATORS = "\t;,|"  # ties go to the earlier: a file with semicolons may have decimal commas
SAMPLE_LINES = 200
MAX_TITLE_ROWS = 10
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
Roles = Mapping[str, Sequence[str]]  # each wanted column, with the names that a header may give it


class Row(NamedTuple):
    line: int
    cells: list[str]
    record: dict[str, Any] | None = None


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str] | None
    rows: list[Row]
    columns: Mapping[str, int]

    def cell(self, row: Row, role: str) -> str:
        return row.cells[self.columns[role]]

    def column(self, role: str) -> list[str]:
        """The role's cells, none of which may be empty."""
        for row in self.rows:
            if not self.cell(row, role):
                raise error_at(self.path, row.line, f"the row has no {role} (column {self.columns[role] + 1})")
        return [self.cell(row, role) for row in self.rows]

    @property
    def names(self) -> list[str]:
        """A name for every column: the header's, or else its role or number."""
        roles = {index: role for role, index in self.columns.items()}
        header = self.header or [""] * len(self.rows[0].cells)
        names: list[str] = []
        for index, name in enumerate(header):
            name = name or roles.get(index, f"column_{index + 1}")
            names.append(f"{name}_{index + 1}" if name in names else name)
        return names

    @property
    def records(self) -> list[dict[str, Any]]:
        """The rows by column name. Those of JSON Lines keep their numbers, lists and objects."""
        names = self.names
        return [row.record or dict(zip(names, row.cells, strict=True)) for row in self.rows]


def read_table(path: Path, roles: Roles, encoding: str = ENCODING) -> Table:
    """The table in `path`. A header places the `roles` by name; without one they come in order."""
    return parse_table(path, read_table_lines(path, encoding), roles)


def read_table_lines(path: Path, encoding: str = ENCODING) -> list[str]:
    if suffix(path) in (".xlsx", ".xls", ".ods"):
        raise RelatumError(f"{path} is a workbook. Save the sheet as CSV (UTF-8).")
    return list(read_lines(path, encoding))


def parse_table(path: Path, lines: list[str], roles: Roles, telltale: re.Pattern[str] | None = None) -> Table:
    """`telltale` is found in the cells of the first role, wherever its column stands."""
    first = next((line for line in lines if line.strip()), "")
    is_json = re.match(r'\s*(\[?\s*\{\s*"|\[\s*$)', first) is not None
    rows = _without_empty_columns(_json_rows(path, lines) if is_json else _delimited_rows(path, lines, roles))
    start, columns = _find_header(rows, roles) or (0 if is_json else None, None)
    header = None if start is None else rows[start].cells
    if start is None:
        start = _count_titles(rows) if _usual_width(rows) > 1 else 0
    for title in rows[:start]:
        log.info("%s, line %d: taken as a title", path, title.line)
    body = [row for row in rows[start:] if row.cells != header]
    if not body:
        raise RelatumError(f"{path} has no rows of data.")

    if max(len(row.cells) for row in body) < len(roles) and not header:
        cause = f"expected {len(roles)} columns ({', '.join(roles)}) with tabs, commas or semicolons between"
        raise error_at(path, body[0].line, cause)
    width = len(header) if header else max(_usual_width(body), len(roles))
    for row in body:
        if len(row.cells) > width and (header or len(row.cells) > len(body[0].cells)):
            cause = f"found {len(row.cells)} columns where {width} were expected"
            raise error_at(path, row.line, f"{cause}; put a cell that holds the separator in quotes")
    width = max(width, len(body[0].cells))
    body = [row._replace(cells=row.cells + [""] * (width - len(row.cells))) for row in body]
    columns = columns or {}
    if telltale and (first_role := next(iter(roles))) not in columns:
        found = [sum(bool(telltale.search(row.cells[i])) for row in body[:SAMPLE_LINES]) for i in range(width)]
        columns |= {first_role: found.index(max(found))} if any(found) else {}
    return Table(path, header, body, _place(path, body, roles, columns, header is not None))


def _json_rows(path: Path, lines: list[str]) -> list[Row]:
    records = list(read_json_lines(path, lines))
    names = list(dict.fromkeys(name for _, record in records for name in record))

    def text(value: object) -> str:
        return value.strip() if isinstance(value, str) else "" if value is None else json.dumps(value)

    return [Row(0, names), *(Row(line, [text(record.get(name)) for name in names], record) for line, record in records)]


def _delimited_rows(path: Path, lines: list[str], roles: Roles) -> list[Row]:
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
        width = _usual_width(rows)
        if (found := _find_header(rows, roles)) and len(rows[found[0]].cells) > 1:
            return separator
        # Text in a single column may well have a comma on every line.
        if width > 1 and (len(roles) > 1 or separator == "\t" or suffix(path) == ".csv"):
            shares[separator] = (width >= len(roles), sum(len(row.cells) > 1 for row in rows) / len(rows))
    if shares:
        return "\t" if "\t" in shares else max(shares, key=shares.__getitem__)
    # One column, though a spreadsheet may have padded it with empty ones.
    padded = (s for s in SEPARATORS if all(line.rstrip("\n").endswith(s) or line[0] == s for line in sample))
    return next(padded, "\0") if len(sample) > 1 else "\0"


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _without_empty_columns(rows: list[Row]) -> list[Row]:
    margin = min((next((i for i, cell in enumerate(row.cells) if cell), 0) for row in rows), default=0)
    return [row._replace(cells=row.cells[margin:]) for row in rows] if margin else rows


def _count_titles(rows: list[Row]) -> int:
    return next((i for i, row in enumerate(rows[:MAX_TITLE_ROWS]) if len(row.cells) > 1), 0)


def _name(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _find_header(rows: list[Row], roles: Roles) -> tuple[int, dict[str, int]] | None:
    """The row that names every role, or at least the last one (a label, a rating) in its place."""
    for index, row in enumerate(rows[:MAX_TITLE_ROWS]):
        names = [_name(cell) for cell in row.cells]
        found: dict[str, int] = {}
        for role, aliases in roles.items():
            places = (names.index(alias) for alias in map(_name, aliases) if alias in names)
            if (place := next((p for p in places if p not in found.values()), None)) is not None:
                found[role] = place
        last = list(roles)[-1]
        named = len(found) == len(roles)
        if not named and last in ("label", "rating") and (column := found.get(last, -1)) >= len(roles) - 1:
            # If other rows have it too, it is a label that happens to be called "type" or "class".
            named = all(other.cells == row.cells or other.cells[column:][:1] != [row.cells[column]] for other in rows)
        # What stands above a header is narrower than it, or set off from it by a blank line.
        above = rows[:index]
        set_off = 0 < index <= 3 and row.line > above[-1].line + 1
        if named and (set_off or all(len(title.cells) < max(len(names), 1) for title in above)):
            return index, found
    return None


def _place(path: Path, body: list[Row], roles: Roles, named: dict[str, int], has_header: bool) -> dict[str, int]:
    """Give the roles that no header names the remaining columns in order, passing over numbers."""
    missing = [role for role in roles if role not in named]
    free = [i for i in range(len(body[0].cells)) if i not in named.values()]
    for index in list(free):
        is_counter = all(NUMBER.fullmatch(row.cells[index]) for row in body[1:] or body)
        is_empty = not any(row.cells[index] for row in body)
        if len(free) > len(missing) and (is_empty or (is_counter and (index == 0 or len(missing) == 1))):
            free.remove(index)
    if missing and len(free) > len(missing) and (has_header or len(roles) == 1):
        names = ", ".join(roles[role][0] for role in missing)
        raise error_at(path, body[0].line, f"cannot tell which columns to read; name them in a header: {names}")
    return dict(chain(named.items(), zip(missing, free, strict=False)))
