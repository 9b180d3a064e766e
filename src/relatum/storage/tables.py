"""Reading tables as people save them: any usual separator, with or without a header or a title."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relatum.errors import RelatumError, error_at
from relatum.storage.headers import Roles, Row, count_titles, find_header, place_roles, usual_width
from relatum.storage.rows import SAMPLE_LINES, delimited_rows, json_rows, without_empty_columns
from relatum.storage.text_files import ENCODING, read_lines, suffix

log = logging.getLogger(__name__)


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
    rows = without_empty_columns(json_rows(path, lines) if is_json else delimited_rows(path, lines, roles))
    start, columns = find_header(rows, roles) or (0 if is_json else None, None)
    header = None if start is None else rows[start].cells
    if start is None:
        start = count_titles(rows) if usual_width(rows) > 1 else 0
    for title in rows[:start]:
        log.info("%s, line %d: taken as a title", path, title.line)
    body = [row for row in rows[start:] if row.cells != header]
    if not body:
        raise RelatumError(f"{path} has no rows of data.")

    if max(len(row.cells) for row in body) < len(roles) and not header:
        cause = f"expected {len(roles)} columns ({', '.join(roles)}) with tabs, commas or semicolons between"
        raise error_at(path, body[0].line, cause)
    width = len(header) if header else max(usual_width(body), len(roles))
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
    return Table(path, header, body, place_roles(path, body, roles, columns, header is not None))
