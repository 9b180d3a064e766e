"""Writing tables that are safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

from relatum.storage.json_files import Exact, to_json
from relatum.storage.safe_writes import writing_text

Record = dict[str, Any]
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


def as_text(value: Any) -> str:
    """Relatum's own figures are rounded. A user's numbers are `Exact`."""
    if isinstance(value, Exact | list | tuple | dict):
        return to_json(value)
    return f"{value:.6g}" if isinstance(value, float) else "" if value is None else str(value)


def _cell(value: Any) -> str:
    text = as_text(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def column_names(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record))


def write_rows(
    file: IO[str], records: Iterable[Record], separator: str = "\t", names: Sequence[str] | None = None
) -> None:
    """Given the `names`, rows are written as they come."""
    if names is None:
        names = column_names(records := list(records))
    writer = csv.writer(file, delimiter=separator, lineterminator="\n")
    writer.writerows([list(map(_cell, names))] if names else [])
    writer.writerows([_cell(record.get(name)) for name in names] for record in records)


def write_table(path: Path, records: Sequence[Record]) -> None:
    with writing_text(path) as file:
        write_rows(file, records, "," if path.suffix.lower() == ".csv" else "\t")
