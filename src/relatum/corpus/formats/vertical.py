"""ukWaC's vertical files: word, tag and lemma on a line, sentences inside <s> elements.

The parsed edition has word, lemma, tag, index, head and label.
"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from relatum.corpus.annotated import Annotated, Token
from relatum.corpus.formats.base import Format, ReadOptions
from relatum.corpus.formats.tagsets import check_tree, penn_tag, universal_pos
from relatum.errors import error_at
from relatum.storage.text_files import read_lines


def read(path: Path, options: ReadOptions) -> Iterator[str]:
    words: list[list[str]] = []
    for number, line in enumerate(chain(read_lines(path, options.encoding), ["</s>"]), 1):
        fields = line.strip().split("\t")
        if len(fields) in (3, 6) and not (words and len(fields) != len(words[0])):
            words.append(fields)
        elif fields[0] and not (len(fields) == 1 and line.lstrip().startswith("<")):
            raise error_at(path, number, f"expected 3 or 6 tab-separated fields, found {len(fields)}")
        elif words and fields[0] != "<g/>":
            if len(words[0]) == 6:
                check_tree([word[4] for word in words], path, number - len(words))
            yield "\n".join(map("\t".join, words))
            words = []


def _token(index: int, line: str) -> Token:
    fields = line.split("\t")
    if len(fields) == 3:
        (word, tag, lemma), distance, dep = fields, 0, ""
    else:
        word, lemma, tag, _, head, dep = fields
        distance = int(head) - index if head not in ("0", "_") else 0
    tag = penn_tag(tag, "X", "", word, dep)
    return Token(word, word if lemma in ("<unknown>", "@card@") else lemma, tag, universal_pos(tag), dep, distance)


def convert(units: list[str]) -> Annotated:
    sentences = [[_token(i, line) for i, line in enumerate(unit.split("\n"), 1)] for unit in units]
    texts = [" ".join(token.word for token in tokens) for tokens in sentences]
    parsed = all(tokens[0].dep for tokens in sentences)
    return Annotated.from_tokens(list(zip(texts, sentences, strict=True)), parsed)


FORMATS = {
    "vertical": Format(read, (".vert", ".vrt"), r"(<[^\n]*>\s*\n)+[^\t\n]+\t[^\t\n]+\t", convert, annotated=True)
}
