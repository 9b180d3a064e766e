"""ukWaC's vertical files: word, tag and lemma on a line, sentences inside <s> elements.

The parsed edition has word, lemma, tag, index, head and label.
"""

import re
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path

from relatum.corpus.annotated import Annotated
from relatum.corpus.formats.base import Format, ReadOptions
from relatum.corpus.formats.tagsets import penn_tag, universal_pos
from relatum.corpus.formats.token_lines import check_tree, fields_of, head_distances, sentences_of
from relatum.errors import error_at
from relatum.storage.text_files import read_lines

_PARSED_LINE = re.compile(r"^([^\t\n]*)\t([^\t\n]*)\t([^\t\n]*)\t.*", re.MULTILINE)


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


def convert(units: list[str]) -> Annotated:
    if all(map(_PARSED_LINE.match, units)):
        offsets, (words, lemmas, tags, _, heads, deps) = fields_of(units, 6)
        distances = head_distances(heads, offsets)
    else:
        narrow = [_PARSED_LINE.sub(r"\1\t\3\t\2", unit) if _PARSED_LINE.match(unit) else unit for unit in units]
        offsets, (words, tags, lemmas) = fields_of(narrow, 3)
        distances, deps = None, [""] * len(words)
    tags = list(map(penn_tag, tags, repeat("X"), repeat(""), words, deps))
    lemmas = [word if lemma in ("<unknown>", "@card@") else lemma for word, lemma in zip(words, lemmas, strict=True)]
    columns = {"word": words, "lemma": lemmas, "tag": tags, "pos": list(map(universal_pos, tags))}
    return sentences_of([""] * len(units), offsets, columns | ({} if distances is None else {"dep": deps}), distances)


FORMATS = {
    "vertical": Format(read, (".vert", ".vrt"), r"(<[^\n]*>\s*\n)+[^\t\n]+\t[^\t\n]+\t", convert, annotated=True)
}
