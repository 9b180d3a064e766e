"""Many documents in one text file, as WikiExtractor and PubTator write them."""

import html
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from relatum.documents.document import Document, in_sequence
from relatum.documents.formats.base import Format, ReadOptions
from relatum.storage.text_files import read_lines

_DOC = re.compile(r'\s*<doc id="([^"]*)"[^\n]*?(?: title="([^\n]*)")?>\s*$')
_PASSAGE = re.compile(r"(\w+)\|[ta]\|(.*)")


def read_wikiextractor(path: Path, options: ReadOptions) -> Iterator[Document]:
    lines = read_lines(path, options.encoding)
    for opening in filter(None, map(_DOC.match, lines)):
        body = [html.unescape(line) for line in iter(lambda: next(lines, "</doc>").strip(), "</doc>")]
        yield Document(in_sequence(body[body[:1] == [html.unescape(opening[2] or "")] :]), opening[1])


def read_pubtator(path: Path, options: ReadOptions) -> Iterator[Document]:
    """The title and the abstract, at the offsets that the file's annotations count."""
    passages = filter(None, map(_PASSAGE.match, read_lines(path, options.encoding)))
    for name, own in groupby(passages, lambda passage: passage[1]):
        yield Document(in_sequence([passage[2] for passage in own]), name)


FORMATS = {
    "wikiextractor": Format(read_wikiextractor, signature=r'<doc id="[^\n]*>\s*\n(?!\s*<[sp]\b)(?![^\n]*\t)'),
    "pubtator": Format(read_pubtator, signature=r"\w+\|t\|"),
}
