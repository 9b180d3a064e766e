"""What a corpus format provides."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from relatum.corpus.annotated import Annotated
from relatum.corpus.paragraphs import clean


@dataclass(frozen=True)
class ReadOptions:
    text_field: str
    encoding: str


@dataclass(frozen=True)
class Format:
    """One process runs `read`, so it only cuts the file into units; the workers run `convert`.

    `convert` turns units into paragraphs or, where the file is already annotated, into sentences.
    """

    read: Callable[[Path, ReadOptions], Iterator[str]]
    suffixes: tuple[str, ...] = ()
    signature: str | None = None  # a regular expression that the file's first characters match
    convert: Callable[[list[str]], list[str] | Annotated] = clean
    annotated: bool = False
