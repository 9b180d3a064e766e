"""CoNLL-U: ten fields a token, a blank line after each sentence."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from relatum.annotation.annotated import Annotated
from relatum.annotation.treebanks.tagsets import penn_tag, universal_pos
from relatum.annotation.treebanks.token_lines import check_tree, documents_of, fields_of, head_distances, sentences_of
from relatum.documents.formats.base import Format, ReadOptions
from relatum.runtime.errors import error_at
from relatum.storage.text_files import read_lines


def _sentences(path: Path, options: ReadOptions) -> Iterator[tuple[str | None, str]]:
    """Each with its document's id: a line with its text, which may be empty, then its word lines."""
    document, text, words = None, "", list[list[str]]()
    for number, line in enumerate(chain(read_lines(path, options.encoding), [""]), 1):
        fields = line.strip().split("\t")
        if not fields[0]:
            if words:
                check_tree([word[6] for word in words], path, number - len(words))
                yield document, "\n".join([text, *map("\t".join, words)])
                text, words = "", []
        elif fields[0].startswith("#"):
            name, _, value = line[1:].partition("=")
            text = value.strip() if name.strip() == "text" else text
            document = value.strip() if name.split() == ["newdoc", "id"] else document
        elif len(fields) != 10:
            raise error_at(path, number, f"CoNLL-U needs 10 tab-separated fields, found {len(fields)}")
        elif "-" not in fields[0] and "." not in fields[0]:  # not a range of words or an empty node
            if fields[0] != str(len(words) + 1):
                raise error_at(path, number, f"expected word {len(words) + 1}, found '{fields[0]}'")
            words.append(fields)


def convert(units: list[str]) -> Annotated:
    texts, _, lines = zip(*(unit.partition("\n") for unit in units), strict=True)
    offsets, (_, words, lemmas, pos, tags, features, heads, deps, *_) = fields_of(lines, 10)
    tags = list(map(penn_tag, tags, pos, features, words, deps))
    columns = {
        "word": words,
        "lemma": [word if lemma == "_" else lemma for word, lemma in zip(words, lemmas, strict=True)],
        "tag": tags,
        "pos": [universal_pos(tag) if given == "_" else given for tag, given in zip(tags, pos, strict=True)],
    }
    if (distances := head_distances(heads, offsets)) is not None:
        columns["dep"] = [dep if distance else "ROOT" for dep, distance in zip(deps, distances.tolist(), strict=True)]
    return sentences_of(texts, offsets, columns, distances)


FORMATS = {
    "conllu": Format(
        partial(documents_of, _sentences),
        (".conllu", ".conll"),
        r"(#.*\n)*1(-\d+)?(\t[^\t\n]+){9}\r?\n",
        annotate=convert,
    )
}
