"""Finding a table's header and the wanted columns. Where they can be read in two ways, the owner is asked."""

import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from relatum.runtime.errors import RelatumError, error_at
from relatum.storage.tables.delimited import MAX_TITLE_ROWS, SAMPLE_ROWS, usual_width
from relatum.storage.tables.layout import Columns, Kind, Layout, Row, name_key, named_places
from relatum.storage.writing import NUMBER

MAX_GUESSED = 30  # columns to choose among
_HEADING_WORDS = """term word phrase pattern text sentence entity item concept name label relation relationship rel
    predicate verb class category type column col field value id score rating left right first second source target
    head tail subject object parent child hypernym hyponym meronym holonym whole argument arg raw unnamed"""
_IN_HEADINGS = {word + ending for word in _HEADING_WORDS.split() for ending in ("", "s")}
_HEADING_SHAPE = re.compile(r"^[A-Z]|_")
_HASH = re.compile(r"(?=.*\d)[-\da-fA-F]{8,}")


def find_header(path: Path, rows: list[Row], wanted: Columns, layout: Layout) -> tuple[int, bool]:
    """Where the table starts below its title, and whether that row is a header."""
    needed = {role for role, column in wanted.items() if not column.optional}
    width = usual_width(rows[:SAMPLE_ROWS])
    first = next((i for i, row in enumerate(rows[:MAX_TITLE_ROWS]) if len(row.cells) > 1), 0) if width > 1 else 0
    if layout.header is False:
        return first, False
    for index, row in enumerate(rows[:MAX_TITLE_ROWS]):
        # What stands above a header is narrower than it, or set off from it by a blank line.
        is_set_off = 0 < index <= 3 and row.line > rows[index - 1].line + 1
        may_head = is_set_off or all(len(title.cells) < len(row.cells) for title in rows[:index])
        if may_head and needed <= set(named_places(row.cells, wanted)):
            return index, True
    top, body = rows[first], [row for row in rows[first + 1 : SAMPLE_ROWS] if row.cells != rows[first].cells]
    columns = [(cell, _column(body, place)) for place, cell in enumerate(top.cells) if cell]
    if layout.header or not body or any(cell.lower() in map(str.lower, below) for cell, below in columns):
        return first, bool(layout.header)

    names = [_is_heading(cell, len(columns) > 1) and not _mostly(map(_is_heading, below)) for cell, below in columns]
    is_labelled = named_places(top.cells, wanted).get("label", -1) >= len(needed) - 1
    over_numbers = any(_kind(below) == "number" and _kind([cell]) != "number" for cell, below in columns)
    if _mostly(names) or is_labelled or (over_numbers and len(body) > 1):
        return first, True
    differ = [_HEADING_SHAPE.search(cell) and not any(map(_HEADING_SHAPE.search, below)) for cell, below in columns]
    if all(differ) and len(columns) > 1 and len(body) > 1:
        options = " or ".join(layout.option("header", choice) for choice in (True, False))
        remedy = "Name the columns in the first row" if layout.is_fixed else f"Give {options}"
        raise ambiguous(path, rows[first:], f"cannot tell whether this is a header. {remedy}")
    return first, False


def _is_heading(cell: str, loosely: bool = False) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", cell)
    known = [word.lower() in _IN_HEADINGS or len(word) == 1 for word in words]
    return 0 < len(words) <= 3 and (all(known) or (loosely and known[-1]))


def _mostly(flags: Sequence[object] | map) -> bool:
    listed = list(map(bool, flags))
    return 2 * sum(listed) > len(listed)


def _column(rows: Sequence[Row], place: int) -> list[str]:
    return [row.cells[place] for row in rows if place < len(row.cells) and row.cells[place]]


def _kind(cells: Sequence[str]) -> Kind:
    distinct = set(cells)
    if not cells:
        return "empty"
    if all(NUMBER.fullmatch(part.rstrip(",;")) for cell in distinct for part in cell.split()):
        return "number"
    shapes = {re.sub(r"\d+", "0", cell) for cell in distinct}
    is_counted = len(shapes) == 1 and "0" in min(shapes) and " " not in min(shapes)
    if len(distinct) == len(cells) and (is_counted or all(map(_HASH.fullmatch, distinct))):
        return "id"
    return "code" if max(map(len, distinct)) == 1 else "words"


def place_columns(
    path: Path, header: list[str] | None, body: list[Row], wanted: Columns, layout: Layout
) -> tuple[dict[str, int], bool]:
    """The place of each wanted column, and whether any is a guess.

    The owner's choice comes first, then the header's names, then telltale cells. The other wanted columns take
    those that are left, in order, in the way that best suits what they hold.
    """
    sample, width = body[:SAMPLE_ROWS], len(body[0].cells)
    places = dict(zip(wanted, (_chosen(path, choice, header, width) for choice in layout.columns), strict=False))
    named = named_places(header or [], {role: column for role, column in wanted.items() if role not in places})
    places |= {role: place for role, place in named.items() if place not in places.values()}
    certain, cells = set(places), [_column(sample, place) for place in range(width)]
    missing = [role for role, column in wanted.items() if role not in places and not column.optional]
    if not missing:
        return places, False
    for role, column in wanted.items():
        if role not in places and column.telltale:
            telling = (i for i in range(width) if _mostly(map(column.telltale, cells[i])))
            if (place := next((i for i in telling if i not in places.values()), None)) is not None:
                places[role] = place
    missing = [role for role in missing if role not in places]
    free = [place for place in range(width) if place not in places.values() and cells[place]]
    if len(free) < len(missing):
        cause = f"expected {len(places) + len(missing)} columns ({', '.join([*places, *missing])})"
        raise error_at(path, body[0].line, f"{cause} with tabs, commas or semicolons between")

    kinds = {place: _kind(cells[place]) for place in free}
    spare = [role for role, column in wanted.items() if column.optional and role not in places and not header]
    for roles in (missing, missing + spare) if len(free) <= MAX_GUESSED else ():
        best = _best_fits([wanted[role].kinds for role in roles], kinds)
        if len(best) == 1:
            places |= dict(zip(roles, best[0], strict=True))
            return {role: places[role] for role in wanted if role in places}, set(places) != certain
    roles = [role for role, column in wanted.items() if not column.optional]
    example = layout.option("columns", [str(place + 1) for place in range(len(roles))])
    cause = f"cannot tell which columns hold {', '.join(roles)}. Name them in a header"
    cause += "" if layout.is_fixed else f", or give them as in {example}"
    raise ambiguous(path, [Row(body[0].line - 1, header), *body] if header else body, cause)


def _best_fits(wanted: list[Sequence[Kind]], kinds: dict[int, Kind]) -> list[tuple[int, ...]]:
    def misfit(places: tuple[int, ...]) -> int:
        found = zip(wanted, map(kinds.__getitem__, places), strict=True)
        return sum(suited.index(kind) if kind in suited else 10 + (kind == "number") for suited, kind in found)

    misfits = {places: misfit(places) for places in combinations(kinds, len(wanted))}
    least = min(misfits.values(), default=0)
    return [places for places, value in misfits.items() if value == least]


def _chosen(path: Path, choice: str, header: list[str] | None, width: int) -> int:
    keys = [name_key(name) for name in header or ()]
    if name_key(choice) in keys:
        return (header or []).index(choice) if choice in (header or []) else keys.index(name_key(choice))
    if choice.isdecimal() and 1 <= int(choice) <= width:
        return int(choice) - 1
    has = f"the columns {', '.join(header)}" if header else f"no header, and the columns 1 to {width}"
    raise RelatumError(f"{path} has no column '{choice}'. It has {has}.")


def ambiguous(path: Path, rows: Sequence[Row], cause: str) -> RelatumError:
    shown = " ".join("[" + " | ".join(cell[:30] for cell in row.cells[:8]) + "]" for row in rows[:3])
    return error_at(path, max(1, rows[0].line), f"{cause}. The rows begin: {' '.join(shown.split())}")
