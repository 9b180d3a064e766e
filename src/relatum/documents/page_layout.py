"""From the lines of printed pages to paragraphs: in reading order, without running heads, joined across breaks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from relatum.documents.document import Paragraph

MARGIN_ROWS = 2  # at the top and at the bottom, among which running heads are looked for
_ENDS_SENTENCE = re.compile(r"[.!?:][\"'”’)\]]*$")
_BULLET = re.compile(r"[•◦▪‣●○■□·∙*–\uf0b7\uf0a7-]\s+|[•◦▪‣●]|\(?(?:\d{1,2}|[a-z])[.)]\s+(?=[A-Z])")
_PAGE_NUMBER = re.compile(r"(?:page )?[-–— ]*(?:\d+|[ivxlc]+)(?: ?(?:/|of) ?\d+)?[-–— ]*", re.IGNORECASE)
_LEADERS = re.compile(r"(?:\. ?){5,}")  # of a table of contents
_BROKEN_WORD, _WORDS = re.compile(r"([^\W\d_]+)-$"), re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_PREFIXES = frozenset("self well non cross half all high low long short full open third first real user".split())


class Line(NamedTuple):
    text: str
    left: float
    right: float
    y: float  # of its foot, from the top of the page
    size: float
    is_bold: bool = False
    is_code: bool = False


class _Placed(NamedTuple):
    line: Line
    page: int
    edge: float  # where the full lines of its column end
    is_cell: bool  # a short stretch of text stands to its left, so a table's row starts here


def paragraphs_of_pages(pages: Sequence[list[Line]]) -> Iterator[Paragraph]:
    pages = [[line for line in page if not _LEADERS.search(line.text)] for page in _without_running_heads(pages)]
    placed = [
        _Placed(line, number, _edge(column, line), any(_is_beside(other, line) for other in column))
        for number, page in enumerate(pages, 1)
        for column in _columns(page)
        for line in column
    ]
    sizes, steps = Counter[float](), []
    for (a, *_), (b, *_) in pairwise(placed):
        sizes[a.size] += len(a.text)
        steps += (
            [(b.y - a.y) / a.size]
            if a.size == b.size and 0.9 < (b.y - a.y) / a.size < 2.6 and not _ENDS_SENTENCE.search(a.text)
            else []
        )
    leading, body = median(steps or [1.2]), max(sizes, key=sizes.__getitem__, default=0)
    is_typed = 2 * sum(p.line.is_code for p in placed) > 1.8 * len(placed)  # the whole of it is set in such a font
    spellings = Counter(word for p in placed for word in _WORDS.findall(p.line.text.lower()))
    start = 0
    for lines in _blocks(placed, leading, body):
        if is_typed or not all(p.line.is_code for p in lines):
            text, turns = _joined(lines, spellings)
            yield Paragraph(text, start, turns)
            start += len(text) + 1


def _without_running_heads(pages: Sequence[list[Line]]) -> list[list[Line]]:
    """A line in the margin is one if it is a page number, or if other pages have it there too, digits aside."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.y / 6)

    def margins(page: list[Line]) -> list[Line]:
        rows = sorted({round(line.y) for line in page})
        outer = {*rows[:MARGIN_ROWS], *rows[-MARGIN_ROWS:]}
        return [line for line in page if round(line.y) in outer]

    seen = Counter(found for page in pages for found in set(map(key, margins(page))))
    kept = []
    for page in pages:
        ends = [extreme(line.y for line in page) for extreme in (min, max)] if page else []
        heads = [
            line
            for line in margins(page)
            if (
                seen[key(line)] >= min(max(2, len(pages) // 2), 3)
                and not (_ENDS_SENTENCE.search(line.text) and line.text[0].islower())
            )
            or (_PAGE_NUMBER.fullmatch(line.text) and any(abs(line.y - end) < 3 for end in ends))
        ]
        # What shares an outermost row with a page number is a head too, though it changes with each section.
        rows = [
            line.y for line in heads if any(abs(line.y - end) < 3 for end in ends) and _PAGE_NUMBER.fullmatch(line.text)
        ]
        kept.append([line for line in page if line not in heads and not any(abs(line.y - y) < 3 for y in rows)])
    return kept


def _columns(lines: list[Line]) -> list[list[Line]]:
    """A page in two columns is read down each, between the lines that span both. Any other, in the file's order."""
    if len(lines) < 4:
        return [lines]
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    wide = [line for line in lines if line.right - line.left > 0.2 * (right - left) and line.text.count(" ") > 2]
    starts = Counter(round(line.left) for line in wide if 0.3 < (line.left - left) / (right - left) < 0.7)
    gutter = min((x for x, n in starts.items() if n >= max(2, max(starts.values()) / 3)), default=left) - 2
    sides = [line for line in wide if line.right < gutter], [line for line in wide if line.left > gutter]
    # The cells of a table also stand side by side, but few of them run on from line to line.
    runs_on = (sum(line.text[0].islower() for line in side) >= max(1, len(side) / 3) for side in sides)
    if sum(map(len, sides)) < 0.6 * len(wide) or not all(runs_on):
        return [lines]
    columns: list[list[Line]] = [[], []]
    for line in sorted(lines, key=lambda line: (round(line.y), line.left)):
        if line.left < gutter < line.right:
            if columns[-1] or columns[-2] or len(columns) == 2:
                columns += [[], [], []]
            columns[-3].append(line)
        else:
            columns[-1 if line.left > gutter else -2].append(line)
    return (
        [part for column in columns if column for part in _columns(column)]
        if len(lines) > max(map(len, columns))
        else [lines]
    )


def _edge(column: list[Line], line: Line) -> float:
    return max(other.right for other in column if abs(other.left - line.left) < 3 * line.size)


def _is_beside(other: Line, line: Line) -> bool:
    return (
        abs(other.y - line.y) < line.size / 2
        and other.right < line.left
        and len(other.text) > 2
        and other.text.count(" ") < 4
    )


def _blocks(placed: list[_Placed], leading: float, body: float) -> Iterator[list[_Placed]]:
    """Notes and captions in smaller type wait until the paragraph that they interrupt has ended."""
    block: list[_Placed] = []
    aside: list[_Placed] = []
    for item in placed:
        last = block[-1].line if block else None
        is_open = last is not None and last.size == body and not _ENDS_SENTENCE.search(last.text)
        if (
            is_open
            and item.line.size < 0.92 * body
            and len(aside) < 30
            and (aside or not _continues(block[-1], item, leading))
        ):
            aside.append(item)
        elif block and _continues(block[-1], item, leading):
            block.append(item)
        else:
            yield from [block] if block else []
            yield from _blocks(aside, leading, 0)
            block, aside = [item], []
    yield from [block] if block else []
    yield from _blocks(aside, leading, 0) if aside else ()


def _continues(before: _Placed, after: _Placed, leading: float) -> bool:
    a, b = before.line, after.line
    step, is_finished = (b.y - a.y) / a.size, _ENDS_SENTENCE.search(a.text)
    is_alike = abs(a.size - b.size) < 0.6 or a.is_code != b.is_code
    if before.page == after.page and abs(step) < 0.5:  # a cell beside this one
        return False
    if not is_alike or after.is_cell or _BULLET.match(b.text) or (a.is_bold != b.is_bold and not b.text[0].islower()):
        return False
    first_word = len(b.text.partition(" ")[0]) * (b.right - b.left) / len(b.text)
    is_full = a.right + first_word + 2 * a.size > before.edge
    if before.page != after.page or step < 0:  # the next page or column
        return (
            not is_finished
            and (b.text[0].islower() or (is_full and not a.is_bold and a.text.count(" ") > 3))
            and not b.is_code
        )
    if step > 1.25 * leading or b.left > a.right or b.right < a.left:
        return False
    if is_finished:
        return is_full and b.left < a.left + 0.6 * a.size + 2 * a.size * bool(_BULLET.match(a.text)) and not b.is_code
    return (is_full and a.text.count(" ") > 2) or (b.text[0].islower() and a.is_code == b.is_code)


def _joined(lines: list[_Placed], spellings: Counter[str]) -> tuple[str, tuple[tuple[int, int], ...]]:
    """A hyphen at a line's end stays if the document writes the word so, or seems to."""
    text, turns = "", dict[int, int]()
    for line, page, *_ in lines:
        if not text:
            marker = _BULLET.match(line.text)
            line = line._replace(text=line.text[marker.end() :] or line.text) if marker else line
        elif not (broken := _BROKEN_WORD.search(text[-60:])):
            text += "" if text[-1] in "/-–—" and text[-2:-1] != " " else " "
        elif (following := _WORDS.match(line.text)) and line.text[0].islower():
            first, second = broken[1].lower(), following[0].partition("-")[0]
            whole, hyphenated = spellings[first + second], spellings[f"{first}-{second}"]
            are_words = first in _PREFIXES or (
                min(len(first), len(second)) > 3 and min(spellings[first], spellings[second]) > 1
            )
            text = text if hyphenated > whole or (not whole and are_words) else text[:-1]
        turns.setdefault(page, len(text))
        text += line.text
    return text, tuple(turns.items())
