"""Finding a table's header, its title and the columns that are wanted."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from relatum.errors import error_at

MAX_TITLE_ROWS = 10
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
Roles = Mapping[str, Sequence[str]]  # each wanted column, with the names that a header may give it


class Row(NamedTuple):
    line: int
    cells: list[str]
    record: dict[str, Any] | None = None


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def count_titles(rows: list[Row]) -> int:
    return next((i for i, row in enumerate(rows[:MAX_TITLE_ROWS]) if len(row.cells) > 1), 0)


def _name(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def find_header(rows: list[Row], roles: Roles) -> tuple[int, dict[str, int]] | None:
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


def place_roles(path: Path, body: list[Row], roles: Roles, named: dict[str, int], has_header: bool) -> dict[str, int]:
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
