"""ukWaC's vertical files: word, tag and lemma on a line, sentences inside <s> elements.

The parsed edition has word, lemma, tag, index, head and label.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, repeat
from pathlib import Path

from relatum.annotation.annotated import Annotated
from relatum.annotation.treebanks.tagsets import penn_tag, universal_pos
from relatum.annotation.treebanks.token_lines import check_tree, documents_of, fields_of, head_distances, sentences_of
from relatum.documents.formats.base import Format, ReadOptions
from relatum.runtime.errors import error_at
from relatum.storage.text_files import read_lines

_DOCUMENT = re.compile(r'<(?:text|doc)\b[^>]*?\bid="([^"]*)"')
_PARSED_LINE = re.compile(r"^([^\t\n]*)\t([^\t\n]*)\t([^\t\n]*)\t.*", re.MULTILINE)


def _sentences(path: Path, options: ReadOptions) -> Iterator[tuple[str | None, str]]:
    document, words = None, list[list[str]]()
    for number, line in enumerate(chain(read_lines(path, options.encoding), ["</s>"]), 1):
        fields = line.strip().split("\t")
        if len(fields) in (3, 6) and not (words and len(fields) != len(words[0])):
            words.append(fields)
        elif fields[0] and not (len(fields) == 1 and line.lstrip().startswith("<")):
            raise error_at(path, number, f"expected 3 or 6 tab-separated fields, found {len(fields)}")
        elif words and fields[0] != "<g/>":
            if len(words[0]) == 6:
                check_tree([word[4] for word in words], path, number - len(words))
            yield document, "\n".join(map("\t".join, words))
            words = []
        if len(fields) == 1 and (opening := _DOCUMENT.match(fields[0])):
            document = opening[1]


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
    "vertical": Format(
        partial(documents_of, _sentences), (".vert", ".vrt"), r"(<[^\n]*>\s*\n)+[^\t\n]+\t[^\t\n]+\t", annotate=convert
    )
}
