"""From lines as people write them to paragraphs that the annotator can take."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

MAX_PARAGRAPH = 10_000  # characters; a longer one is split, after a sentence if possible
MAX_WORD = 500  # the tokenizer's expressions are quadratic in the length of a word
SAMPLE_LINES = 2000
MAX_WRAP_WIDTH = 200

_ENDS_SENTENCE = re.compile(r"[.!?][\"'”’)\]]*$")
_LONG_WORD = re.compile(rf"(?<!\S)\S{{{MAX_WORD + 1},}}")
_INVISIBLE = re.compile("[\ufeff\u200b\u00ad]")


def tidy(text: str) -> str:
    """One line with single spaces, composed accents and no invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    words = text.split()
    line = " ".join(words)
    if len(line) > MAX_WORD and max(map(len, words)) > MAX_WORD:
        return _LONG_WORD.sub(lambda word: " ".join(re.findall(f".{{1,{MAX_WORD}}}", word[0])), line)
    return line


def bounded(text: str) -> Iterator[str]:
    """`text` in pieces of at most `MAX_PARAGRAPH` characters."""
    start = 0
    while len(text) - start > MAX_PARAGRAPH:
        end = start + MAX_PARAGRAPH
        cut = text.rfind(". ", start, end) + 1 or text.rfind(" ", start, end) + 1 or end
        yield text[start:cut]
        start = cut
    yield text[start:]


def clean(paragraphs: Iterable[str]) -> list[str]:
    return [line for paragraph in paragraphs for piece in bounded(paragraph) if (line := tidy(piece))]


def unwrap(lines: Iterable[str]) -> Iterator[str]:
    """Paragraphs from lines that each hold one, or that were wrapped at a fixed width."""
    stripped = (line.strip() for line in lines)
    sample = list(islice(stripped, SAMPLE_LINES))
    width = _wrap_width(sample)
    held: list[str] = []
    for line in chain(sample, stripped):
        if held and not (line and len(held) < SAMPLE_LINES and _continues(held, line, width)):
            yield " ".join(held)
            held = []
        if line:
            held.append(line)
    if held:
        yield " ".join(held)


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
