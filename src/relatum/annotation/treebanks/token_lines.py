"""What the formats with a token a line share. They are converted a column at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from relatum.annotation.annotated import Annotated, Column
from relatum.documents.document import Document, Paragraph
from relatum.documents.formats.base import ReadOptions
from relatum.runtime.arrays import offsets_of, owners
from relatum.runtime.errors import error_at


def documents_of(
    sentences: Callable[[Path, ReadOptions], Iterator[tuple[str | None, str]]], path: Path, options: ReadOptions
) -> Iterator[Document]:
    """A paragraph is one sentence's lines. The file holds no running text, so it has no offset."""
    for name, own in groupby(sentences(path, options), itemgetter(0)):
        yield Document((Paragraph(lines, 0) for _, lines in own), name)


def check_tree(heads: list[str], path: Path, first_line: int) -> None:
    """Refuse heads that point outside the sentence or in a circle. All `_` means no parse."""
    if set(heads) == {"_"}:
        return
    for offset, head in enumerate(heads):
        if not head.isdecimal() or int(head) > len(heads):
            raise error_at(path, first_line + offset, f"the head '{head}' is not a word of this sentence")
    rooted = {0}
    for word in range(1, len(heads) + 1):
        climbed = set()
        while word not in rooted:
            if word in climbed:
                raise error_at(path, first_line + word - 1, "this word's heads form a cycle")
            climbed.add(word)
            word = int(heads[word - 1])
        rooted |= climbed


def fields_of(sentences: Sequence[str], width: int) -> tuple[np.ndarray, list[list[str]]]:
    """The sentences' offsets, and each field of their lines as a column."""
    cells = "\t".join(sentences).replace("\n", "\t").split("\t")
    lengths = np.array([sentence.count("\n") + 1 for sentence in sentences])
    return offsets_of(lengths), [cells[field::width] for field in range(width)]


def head_distances(heads: list[str], offsets: np.ndarray) -> np.ndarray | None:
    """From heads that count from 1 in each sentence. None unless every sentence has them."""
    if "_" in heads:
        return None
    numbers = Column.of(heads).map(int)
    own = np.arange(len(heads)) - offsets[owners(np.diff(offsets))] + 1
    return np.where(numbers, numbers - own, 0).astype(np.int32)


def sentences_of(
    texts: Sequence[str], offsets: np.ndarray, columns: Mapping[str, list[str]], head: np.ndarray | None
) -> Annotated:
    """A sentence without a text gets its words."""
    places = zip(texts, offsets.tolist(), offsets[1:].tolist(), strict=False)
    filled = [text or " ".join(columns["word"][start:end]) for text, start, end in places]
    return Annotated(filled, offsets, {name: Column.of(strings) for name, strings in columns.items()}, head)
