"""What a reader yields."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple


class Paragraph(NamedTuple):
    """A stretch of a document's text that no sentence crosses."""

    text: str
    start: int  # in characters of the document's text
    pages: tuple[tuple[int, int], ...] = ()  # each page that it stands on, and where in `text` that page begins

    def part(self, start: int, end: int) -> "Paragraph":
        return Paragraph(self.text[start:end], self.start + start, tuple((n, at - start) for n, at in self.pages))

    def page_at(self, place: int) -> int | None:
        return max((number for number, at in self.pages if at <= place), default=None)


@dataclass(frozen=True)
class Document:
    paragraphs: Iterable[Paragraph]  # read once, and before the file's next document
    id: str | None = None  # of a record within its file


def in_sequence(texts: Iterable[str]) -> Iterator[Paragraph]:
    """Text that was taken out of its markup: the document's text is these, a line each."""
    start = 0
    for text in filter(None, map(str.strip, texts)):
        yield Paragraph(text, start)
        start += len(text) + 1
