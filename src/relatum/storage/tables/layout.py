"""What a reader wants of a table, and what its owner can say of it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Kind = Literal["words", "number", "code", "id", "empty"]


class Row(NamedTuple):
    line: int
    cells: list[str]
    values: list[Any] | None = None  # where the format has types: the cells as numbers, lists and objects


@dataclass(frozen=True)
class Column:
    names: Sequence[str]  # that a header may give it
    kinds: Sequence[Kind] = ("words",)  # that its cells may be, the likeliest first
    telltale: Callable[[str], object] | None = None  # true of its cells and no others, wherever it stands
    optional: bool = False


Columns = Mapping[str, Column]


@dataclass(frozen=True)
class Layout:
    """The options that settle how a file is read."""

    columns: Sequence[str] = ()  # headings, or numbers from 1, in the order of the wanted columns
    header: bool | None = None
    sheet: str | None = None
    skip_bad_rows: bool = False
    group: str | None = None  # the config group that holds these options; None on the command line
    is_fixed: bool = False  # the command has no such options, so no message may name one

    def option(self, name: str, value: object) -> str:
        """An option as its user would type it."""
        listed = ",".join(value) if isinstance(value, list) else value
        if self.group == "corpus":  # it has one column to choose, and its name shows where the header is
            return "corpus.text_field=NAME"
        if self.group:
            text = f"[{listed}]" if isinstance(value, list) else str(value).lower() if value in (True, False) else value
            return f"{self.group}.{name}={text}"
        flag = name.replace("_", "-").removesuffix("s" if isinstance(value, list) else "")
        return f"--{flag}" if value is True else f"--no-{flag}" if value is False else f"--{flag} {listed}"


def name_key(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def named_places(cells: Sequence[str], wanted: Columns) -> dict[str, int]:
    """Where a header has the wanted columns, by their names."""
    keys, found = [name_key(cell) for cell in cells], dict[str, int]()
    for role, column in wanted.items():
        places = (keys.index(key) for key in map(name_key, column.names) if key in keys)
        if (place := next((p for p in places if p not in found.values()), None)) is not None:
            found[role] = place
    return found
