"""Writing results: tables that are safe to open in a spreadsheet, and JSON."""

import csv
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from relatum.storage.cache import atomic
from relatum.storage.headers import NUMBER

Record = dict[str, Any]


def as_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _cell(value: Any) -> str:
    text = as_text(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def column_names(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record))


def write_rows(file: IO[str], records: Sequence[Record], separator: str = "\t") -> None:
    names = column_names(records)
    writer = csv.writer(file, delimiter=separator, lineterminator="\n")
    writer.writerows([list(map(_cell, names))] if names else [])
    writer.writerows([_cell(record.get(name)) for name in names] for record in records)


def write_table(path: Path, records: Sequence[Record]) -> None:
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        write_rows(file, records, "," if path.suffix.lower() == ".csv" else "\t")


def _finite(value: Any) -> Any:
    """JSON has no NaN, so a figure that is not defined becomes null."""
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_json(path: Path, content: Any) -> None:
    with atomic(path) as temporary:
        temporary.write_text(json.dumps(_finite(content), indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))
