"""From lines as people write them to paragraphs that the annotator can take."""

import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from relatum.documents.document import Paragraph

MAX_PARAGRAPH = 10_000  # characters; a longer one is split, after a sentence if possible
MAX_WORD = 500  # the tokenizer's expressions are quadratic in the length of a word
SAMPLE_LINES = 2000
MAX_WRAP_WIDTH = 200

_ENDS_SENTENCE = re.compile(r"[.!?][\"'”’)\]]*$")
_LONG_WORD = re.compile(rf"(?<!\S)\S{{{MAX_WORD + 1},}}")
_INVISIBLE_CHARACTERS = "\ufeff\u200b\u00ad"
_INVISIBLE = re.compile(f"[{_INVISIBLE_CHARACTERS}]")


def tidy(text: str) -> str:
    """One line with single spaces, composed accents and no invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    words = text.split()
    line = " ".join(words)
    if len(line) > MAX_WORD and max(map(len, words)) > MAX_WORD:
        return _LONG_WORD.sub(lambda word: " ".join(re.findall(f".{{1,{MAX_WORD}}}", word[0])), line)
    return line


def bounded(paragraph: Paragraph) -> Iterator[Paragraph]:
    """In pieces of at most `MAX_PARAGRAPH` characters."""
    text, start = paragraph.text, 0
    while len(text) - start > MAX_PARAGRAPH:
        end = start + MAX_PARAGRAPH
        cut = max(text.rfind(stop, start, end) for stop in (". ", ".\n")) + 1 or text.rfind(" ", start, end) + 1 or end
        yield paragraph.part(start, cut)
        start = cut
    yield paragraph.part(start, len(text)) if start else paragraph


def letter_places(text: str) -> list[int]:
    """Where the characters stand that `tidy` keeps, one for one: not white space, accents or invisible ones."""
    return [
        i for i, c in enumerate(text) if not (c.isspace() or c in _INVISIBLE_CHARACTERS or unicodedata.combining(c))
    ]


def paragraphs_of(text: str) -> Iterator[Paragraph]:
    return unwrap(io.StringIO(text, newline=""))


def unwrap(lines: Iterable[str]) -> Iterator[Paragraph]:
    """Paragraphs from lines, with their ends, that each hold one or were wrapped at a fixed width."""
    lines = iter(lines)
    sample = list(islice(lines, SAMPLE_LINES))
    width, place = _wrap_width([line.strip() for line in sample]), 0
    held, whole = list[str](), ""  # the paragraph's lines, stripped and as they were
    for written in chain(sample, lines, [""]):
        line = written.strip()
        if held and not (line and len(held) < SAMPLE_LINES and _continues(held, line, width)):
            yield Paragraph(whole.strip(), place - len(whole.lstrip()))
            held, whole = [], ""
        if line:
            held.append(line)
            whole += written
        place += len(written)


def _ends_sentence(line: str) -> bool:
    return _ENDS_SENTENCE.search(line[-8:]) is not None


def _is_full(line: str, following: str, width: int) -> bool:
    return len(line) + 1 + len(following.partition(" ")[0]) > 0.8 * width


def _wrap_width(lines: list[str]) -> int | None:
    """The width that the lines were wrapped at: most are full, and many stop in mid-sentence."""
    pairs = [(line, following) for line, following in pairwise(lines) if line and following]
    if not pairs:
        return None
    width = sorted(len(line) for line, _ in pairs)[int(0.95 * len(pairs))]
    cut = sum(_is_full(line, following, width) and not _ends_sentence(line) for line, following in pairs)
    has_full_stops = any(map(_ends_sentence, lines))
    return width if width <= MAX_WRAP_WIDTH and has_full_stops and cut >= 0.4 * len(pairs) else None


def _continues(held: list[str], line: str, width: int | None) -> bool:
    unfinished = not _ends_sentence(held[-1])
    if width and (_is_full(held[-1], line, width) or (unfinished and len(held) > 1)):
        return True
    # Whatever the file's habit, a capitalised sentence that runs on in lower case is one sentence.
    return unfinished and held[0][0].isupper() and line[0].islower()
