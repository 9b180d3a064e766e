"""Tables for a terminal."""

import io
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from relatum.storage.json_files import Exact
from relatum.storage.writing import Record, as_text, column_names

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
PIPED_WIDTH = 200  # for rows of answers
WRAPPED, GAP = 24, 3  # columns: the least that a long text gets, and what parts two cells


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
    """Users' text is printed as it is: no markup is read in it, and no control code gets through.

    A titled table that is too wide for the terminal comes in parts, each with the first column.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if not records:
        return
    console, names = Console(), column_names(records)
    texts = {
        name: [_CONTROL.sub(" ", text) for text in (name, *(cell_text(record.get(name)) for record in records))]
        for name in names
    }
    if title:
        console.print(Text(f"\n{_CONTROL.sub(' ', title)}", style="bold"))
    elif not console.is_terminal:
        console.width = PIPED_WIDTH
    widths = {name: max(Text(text).cell_len for text in own) for name, own in texts.items()}
    for number, part in enumerate(_parts(widths, console.width) if title else [names]):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name in part:
            is_number = all(isinstance(record.get(name), int | float | None) for record in records)
            table.add_column(Text(texts[name][0]), justify="right" if is_number else "left", overflow="fold")
        for row in zip(*(texts[name][1:] for name in part), strict=True):
            table.add_row(*map(Text, row))
        console.print(*([""] if number else []), table)


def _parts(widths: Mapping[str, int], room: int) -> list[list[str]]:
    first, *others = widths
    parts = [[first]]
    for name in others:
        needed = sum(min(widths[own], WRAPPED) + GAP for own in (*parts[-1], name)) - GAP
        if needed > room and len(parts[-1]) > 1:
            parts.append([first])
        parts[-1].append(name)
    return parts


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def show_figures(figures: Mapping[str, Any], title: str) -> None:
    show_table([{"figure": name, "value": value} for name, value in flatten(figures).items()], title)
