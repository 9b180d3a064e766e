"""Plain text: a paragraph a line, or hard-wrapped."""

from collections.abc import Iterator
from pathlib import Path

from relatum.corpus.formats.base import Format, ReadOptions
from relatum.corpus.paragraphs import bounded, unwrap
from relatum.storage.text_files import read_lines


def read(path: Path, options: ReadOptions) -> Iterator[str]:
    for paragraph in unwrap(read_lines(path, options.encoding)):
        yield from bounded(paragraph)


FORMATS = {"text": Format(read)}
