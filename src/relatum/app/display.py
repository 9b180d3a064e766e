"""Tables for a terminal."""

import io
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from relatum.storage.json_files import Exact
from relatum.storage.writing import Record, as_text, column_names

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
PIPED_WIDTH = 200


def use_utf8() -> None:
    """Windows gives a pipe its old code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def cell_text(value: Any) -> str:
    if isinstance(value, float) and not isinstance(value, Exact):
        return f"{value:.2f}" if abs(value) >= 10 else f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.3f}"
    if isinstance(value, list) and all(isinstance(item, int | float | str) for item in value):
        return ", ".join(map(cell_text, value))
    return as_text(value)


def show_table(records: Sequence[Record], title: str | None = None) -> None:
    """Users' text is printed as it is: no markup is read in it, and no control code gets through."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if not records:
        return
    console = Console()
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    names = column_names(records)
    for name in names:
        is_number = all(isinstance(record.get(name), int | float | None) for record in records)
        table.add_column(Text(_CONTROL.sub(" ", name)), justify="right" if is_number else "left", overflow="fold")
    for record in records:
        table.add_row(*(Text(_CONTROL.sub(" ", cell_text(record.get(name)))) for name in names))
    if title:
        console.print(Text(f"\n{_CONTROL.sub(' ', title)}", style="bold"), soft_wrap=True)
    console.print(table)


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def show_figures(figures: Mapping[str, Any], title: str) -> None:
    show_table([{"figure": name, "value": value} for name, value in flatten(figures).items()], title)
