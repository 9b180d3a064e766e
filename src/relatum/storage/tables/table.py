"""A table with its wanted columns found: from a file, or from Python's lists, dicts and data frames."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from relatum.runtime.errors import RelatumError, error_at
from relatum.storage.tables.columns import find_header, place_columns
from relatum.storage.tables.delimited import usual_width
from relatum.storage.tables.grids import read_grid
from relatum.storage.tables.layout import Column, Columns, Layout, Row, named_places
from relatum.storage.text_files import open_bytes

log = logging.getLogger(__name__)
AS_FOUND = Layout()


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str] | None
    rows: list[Row]
    columns: Mapping[str, int]
    layout: Layout = AS_FOUND

    def cell(self, row: Row, role: str) -> str:
        return row.cells[self.columns[role]]

    def filled(self, row: Row, role: str) -> str:
        if not (cell := self.cell(row, role)):
            raise RelatumError(f"the row has no {role} (column {self.columns[role] + 1})")
        return cell

    def read[T](self, make: Callable[[Row], T]) -> list[tuple[Row, T]]:
        return usable_rows(self.path, [(row.line, row) for row in self.rows], make, self.layout)

    def column(self, role: str) -> list[str]:
        """The role's cells, none of which may be empty."""
        return [cell for _, cell in self.read(lambda row: self.filled(row, role))]

    @property
    def names(self) -> list[str]:
        """A name for every column: the header's, or else its role or number."""
        roles = {index: role for role, index in self.columns.items()}
        names: list[str] = []
        for index, name in enumerate(self.header or [""] * len(self.rows[0].cells)):
            name = name or roles.get(index, f"column_{index + 1}")
            names.append(f"{name}_{index + 1}" if name in names else name)
        return names

    def records(self, rows: Sequence[Row] | None = None) -> list[dict[str, Any]]:
        """Rows by column name. Numbers, lists and objects keep their types."""
        names = self.names
        return [dict(zip(names, r.values or r.cells, strict=False)) for r in (self.rows if rows is None else rows)]


def usable_rows[R, T](
    path: Path, rows: Iterable[tuple[int, R]], make: Callable[[R], T], layout: Layout
) -> list[tuple[R, T]]:
    """Each row with what `make` gives for it. One that it refuses is an error, unless bad rows are skipped."""
    kept, faults = [], []
    for line, row in rows:
        try:
            kept.append((row, make(row)))
        except RelatumError as error:
            faults.append(error_at(path, line, str(error).removesuffix(".")))
            if layout.is_fixed:
                raise RelatumError(f"{faults[0]}.") from error
            if not layout.skip_bad_rows:
                raise RelatumError(f"{faults[0]}. {layout.option('skip_bad_rows', True)} skips such rows.") from error
    if faults and not kept:
        raise faults[0]
    if faults:
        log.warning("Skipped %d of %d rows. The first: %s", len(faults), len(faults) + len(kept), faults[0])
    return kept


def read_bytes(path: Path) -> bytes:
    with open_bytes(path) as file:
        return file.read()


def read_table(path: Path, wanted: Columns, layout: Layout = AS_FOUND, encoding: str | None = None) -> Table:
    return parse_table(path, read_bytes(path), wanted, layout, encoding)


def parse_table(
    path: Path, content: bytes, wanted: Columns, layout: Layout = AS_FOUND, encoding: str | None = None
) -> Table:
    if len(layout.columns) > len(wanted):
        raise RelatumError(f"{len(layout.columns)} columns are given, and this reads only {', '.join(wanted)}.")
    headed = {role: name for role, name in zip(wanted, layout.columns, strict=False) if not name.isdecimal()}
    wanted = {role: replace(c, names=[headed[role]]) if role in headed else c for role, c in wanted.items()}
    # A column's number shows that there are columns, whatever the file's name.
    spare = {"": Column([])} if any(n.isdecimal() and int(n) > 1 for n in layout.columns[: len(wanted) == 1]) else {}
    rows, header_line = read_grid(path, content, {**wanted, **spare}, layout, encoding)
    if not rows:
        raise RelatumError(f"{path} has no rows of data.")
    start = next((place for place, row in enumerate(rows) if row.line == header_line), None)
    start, has_header = find_header(path, rows, wanted, layout) if start is None else (start, True)
    titles, rows = rows[:start], _without_margin(rows[start:])
    header = rows[0].cells if has_header else None
    is_delimited = rows[-1].values is None
    body = [row for row in rows[has_header:] if not (row.cells == header and is_delimited and len(header) > 1)]
    if not body:
        raise RelatumError(f"{path} has no rows of data.")

    width = len(header) if header else max(usual_width(body), len(body[0].cells))
    if is_delimited and (long := next((row for row in body if len(row.cells) > width), None)):
        cause = f"found {len(long.cells)} columns where {width} were expected"
        raise error_at(path, long.line, f"{cause}; put a cell that holds the separator in quotes")
    width = max(width, *(len(row.cells) for row in body))
    body = [row._replace(cells=row.cells + [""] * (width - len(row.cells))) for row in body]
    header = header and header + [""] * (width - len(header))
    columns, is_guess = place_columns(path, header, body, wanted, layout)
    told = [f"line {title.line} as a title" for title in titles]
    told += [f"line {rows[0].line} as the header"] if is_guess and header and header_line is None else []
    told += [f"column {place + 1} as {role}" for role, place in columns.items() if is_guess and width > 1]
    if told:
        log.info("%s: took %s", path, ", ".join(told))
    return Table(path, header, body, columns, layout)


def _without_margin(rows: list[Row]) -> list[Row]:
    margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in rows)
    return [Row(row.line, row.cells[margin:], row.values and row.values[margin:]) for row in rows] if margin else rows


def cells_of(items: Any, wanted: Columns) -> list[list[str]]:
    """The wanted cells of each item: a string, a sequence, a dict, or a data frame's row."""
    if hasattr(items, "columns"):  # pandas, Polars or Arrow
        names = list(getattr(items, "column_names", items.columns))
        columns = (getattr(items[name], "to_pylist", items[name].__iter__)() for name in names)
        items = (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
    roles, found = [role for role, column in wanted.items() if not column.optional], []
    for place, item in enumerate([items] if isinstance(items, str) else items):
        cells: list[Any] = [item] if isinstance(item, str | Set) or not isinstance(item, Iterable) else list(item)
        if isinstance(item, Mapping):
            named, values = named_places(list(map(str, item)), wanted), list(item.values())
            others = [value for i, value in enumerate(values) if i not in named.values()]
            if len(others) == len(set(roles) - set(named)) or set(roles) <= set(named):
                cells = [values[named[role]] if role in named else others.pop(0) for role in roles]
            else:
                raise RelatumError(f"Item {place} has the keys {', '.join(map(str, item))}, not {', '.join(roles)}.")
        if len(cells) != len(roles) or not all(isinstance(cell, str) for cell in cells):
            raise RelatumError(f"Item {place} is {item!r}, not text for {' and '.join(roles)}.")
        found.append(cells)
    return found
