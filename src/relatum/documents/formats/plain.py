"""Plain text: a paragraph a line, or hard-wrapped."""

from collections.abc import Iterator
from pathlib import Path

from relatum.documents.document import Document
from relatum.documents.formats.base import Format, ReadOptions
from relatum.documents.paragraphs import unwrap
from relatum.storage.text_files import read_lines


def read(path: Path, options: ReadOptions) -> Iterator[Document]:
    yield Document(unwrap(read_lines(path, options.encoding, newline="")))


FORMATS = {"text": Format(read, (".txt", ".text", ".rst"))}
