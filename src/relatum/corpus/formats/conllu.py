"""CoNLL-U: ten fields a token, a blank line after each sentence."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from relatum.corpus.annotated import Annotated, Token
from relatum.corpus.formats.base import Format, ReadOptions
from relatum.corpus.formats.tagsets import check_tree, penn_tag, universal_pos
from relatum.errors import error_at
from relatum.storage.text_files import read_lines


def read(path: Path, options: ReadOptions) -> Iterator[str]:
    """A unit is a sentence: a line with its text, which may be empty, then its word lines."""
    text, words = "", list[list[str]]()
    for number, line in enumerate(chain(read_lines(path, options.encoding), [""]), 1):
        fields = line.strip().split("\t")
        if not fields[0]:
            if words:
                check_tree([word[6] for word in words], path, number - len(words))
                yield "\n".join([text, *map("\t".join, words)])
                text, words = "", []
        elif fields[0].startswith("#"):
            name, _, value = line[1:].partition("=")
            text = value.strip() if name.strip() == "text" else text
        elif len(fields) != 10:
            raise error_at(path, number, f"CoNLL-U needs 10 tab-separated fields, found {len(fields)}")
        elif "-" not in fields[0] and "." not in fields[0]:  # not a range of words or an empty node
            if fields[0] != str(len(words) + 1):
                raise error_at(path, number, f"expected word {len(words) + 1}, found '{fields[0]}'")
            words.append(fields)


def _token(line: str) -> Token:
    index, word, lemma, pos, tag, features, head, dep, *_ = line.split("\t")
    distance = int(head) - int(index) if head not in ("0", "_") else 0
    tag = penn_tag(tag, pos, features, word, dep)
    label = "" if head == "_" else dep if distance else "ROOT"
    return Token(word, word if lemma == "_" else lemma, tag, universal_pos(tag) if pos == "_" else pos, label, distance)


def convert(units: list[str]) -> Annotated:
    sentences = []
    for unit in units:
        text, *lines = unit.split("\n")
        tokens = list(map(_token, lines))
        sentences.append((text or " ".join(token.word for token in tokens), tokens))
    return Annotated.from_tokens(sentences, parsed=all(tokens[0].dep for _, tokens in sentences))


FORMATS = {
    "conllu": Format(read, (".conllu", ".conll"), r"(#.*\n)*1(-\d+)?(\t[^\t\n]+){9}\r?\n", convert, annotated=True)
}
