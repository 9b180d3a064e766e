"""What a corpus format provides."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relatum.documents.document import Document, Paragraph
from relatum.runtime.errors import RelatumError


@dataclass(frozen=True)
class ReadOptions:
    text_field: str = "text"
    encoding: str | None = None


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise RelatumError(f"{path}: it is over the limit of {limit // 1_000_000:,} MB for its format")


@dataclass(frozen=True)
class Format:
    """One process runs `read`. Markup that is slow to remove may be left for `convert`, which the workers run."""

    read: Callable[[Path, ReadOptions], Iterator[Document]]
    suffixes: tuple[str, ...] = ()
    signature: str | None = None  # a regular expression that the file's first characters match
    convert: Callable[[str], Iterable[Paragraph]] | None = None
    annotate: Callable[[list[str]], Any] | None = None  # where the paragraphs are sentences that come annotated
