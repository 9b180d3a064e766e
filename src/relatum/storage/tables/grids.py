"""Any table file as rows of cells: delimited text, JSON, a workbook or Parquet."""

import io
import json
import re
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from relatum.runtime.errors import RelatumError, error_at
from relatum.storage.json_files import JSON_START, Exact, json_values
from relatum.storage.tables.delimited import MAX_TITLE_ROWS, RULE, delimited_rows, tidy_cell
from relatum.storage.tables.layout import Columns, Layout, Row, named_places
from relatum.storage.text_files import check_expansion, decode_lines
from relatum.storage.writing import as_text

ZIP, OLD_WORKBOOK, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"
_REMARK = re.compile(r"```\w*\s*$|// [^\t,;|]*$")
GROUP = "relation"  # the column for the keys of an object that holds lists of records


def is_binary_table(content: bytes) -> bool:
    return content.startswith((ZIP, OLD_WORKBOOK, PARQUET))


def read_grid(
    path: Path, content: bytes, wanted: Columns, layout: Layout, encoding: str | None = None
) -> tuple[list[Row], int | None]:
    """The rows that are not empty and, where the format says so, the line of the header."""
    if content.startswith(PARQUET):
        return _parquet_rows(path, content), 0
    if is_binary_table(content):
        return _sheet_rows(path, content, wanted, layout), None
    # A table that was copied from a page or a chat may bring its code fence and comments.
    lines = ["\n" if _REMARK.match(line) else line for line in decode_lines(path, io.BytesIO(content), encoding)]
    if JSON_START.match(text := "".join(lines)):
        return _json_rows(path, list(json_values(path, text)), wanted)
    rows = delimited_rows(path, lines, wanted)
    rules = (row.line for row in rows[:MAX_TITLE_ROWS] if RULE.fullmatch("".join(lines[row.line :][:1])))
    return rows, next((line for line in rules if "|" in lines[line - 1]), None)


def _typed_rows(rows: Iterable[tuple[int, Sequence[Any]]]) -> list[Row]:
    found = []
    for line, given in rows:
        values = list(map(_exact, given))
        cells = [tidy_cell(json.dumps(value) if isinstance(value, bool) else as_text(value)) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        found += [Row(line, cells, values)] if cells else []
    return found


def _exact(value: Any) -> Any:
    if type(value) is float:
        return Exact(repr(value)) if abs(value) < float("inf") else None
    return list(map(_exact, value)) if isinstance(value, list) else value


def _record_rows(records: Sequence[tuple[int, dict[str, Any]]]) -> list[Row]:
    names = list(dict.fromkeys(name for _, record in records for name in record))
    return _typed_rows([(0, names), *((line, list(map(record.get, names))) for line, record in records)])


def _json_rows(path: Path, items: list[tuple[int, Any]], wanted: Columns) -> tuple[list[Row], int | None]:
    if len(items) == 1 and isinstance(items[0][1], dict):
        items = list(enumerate(unwrapped(items[0][1], wanted), items[0][0]))
    if not any(isinstance(item, dict) for _, item in items):
        is_list = any(isinstance(item, list) for _, item in items)
        rows = _typed_rows((line, item if isinstance(item, list) else [item]) for line, item in items)
        return (rows, None) if is_list else ([Row(0, [next(iter(wanted))]), *rows], 0)
    if odd := [line for line, item in items if not isinstance(item, dict)]:
        raise error_at(path, odd[0], "expected a JSON object, like the others")
    return _record_rows(items), 0


def unwrapped(whole: dict[str, Any], wanted: Columns) -> list[Any]:
    """The records of a file that is one object: lists of records by key, columns by name, or one record."""
    nested = {key: value for key, value in whole.items() if isinstance(value, list | dict)}
    lists = {key: v for key, v in nested.items() if isinstance(v, list) and v and isinstance(v[0], dict)}
    if lists and not named_places([key for key in whole if key not in nested], wanted):
        keyed = len(lists) == len(whole) > 1
        return [{GROUP: key} | r if keyed and isinstance(r, dict) else r for key in lists for r in lists[key]]
    if len(nested) == len(whole) and len(set(map(len, nested.values()))) == 1:
        columns = (value.values() if isinstance(value, dict) else value for value in nested.values())
        return [dict(zip(whole, cells, strict=True)) for cells in zip(*columns, strict=True)]
    return [whole]


def _parquet_rows(path: Path, content: bytes) -> list[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(pa.BufferReader(content)).read()
        # Hugging Face stores a label as its place in a list of names.
        features = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features")
        columns = table.to_pydict()
    except (pa.ArrowException, OSError, ValueError) as error:
        raise RelatumError(f"Cannot read {path} as Parquet: {error}") from error
    for name, feature in (features or {}).items():
        if name in columns and isinstance(feature, dict) and isinstance(feature.get("names"), list):
            columns[name] = list(map(dict(enumerate(feature["names"])).get, columns[name]))
    return _typed_rows(enumerate([list(columns), *zip(*columns.values(), strict=True)]))


def _sheet_rows(path: Path, content: bytes, wanted: Columns, layout: Layout) -> list[Row]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def rows_of(name: str) -> list[Row]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        whole = ([int(v) if isinstance(v, float) and v.is_integer() else v for v in row] for row in sheet.to_python())
        return _typed_rows(enumerate(whole, 1 + (sheet.start or (0,))[0]))

    try:
        if content.startswith(ZIP):
            members = zipfile.ZipFile(io.BytesIO(content)).infolist()
            check_expansion(path, len(content), sum(member.file_size for member in members))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]
        if layout.sheet is not None:
            if layout.sheet not in book.sheet_names:
                raise RelatumError(f"{path} has no sheet '{layout.sheet}'. It has: {', '.join(names)}.")
            return rows_of(layout.sheet)
        sheets = {name: rows for name in names if (rows := rows_of(name))}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise RelatumError(f"{path} is not text, and not a workbook that can be opened: {error}") from error
    needed = sum(not column.optional for column in wanted.values())
    headed = [
        name
        for name, rows in sheets.items()
        if any(len(named_places(row.cells, wanted)) >= needed for row in rows[:MAX_TITLE_ROWS])
    ]
    if len(chosen := headed or list(sheets)) > 1:
        remedy = "Keep one" if layout.is_fixed else f"Choose one, as in {layout.option('sheet', chosen[0])}"
        raise RelatumError(f"{path} has several sheets: {', '.join(chosen)}. {remedy}.")
    return sheets[chosen[0]] if chosen else []
