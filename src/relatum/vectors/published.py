"""Published vectors: a spaCy pipeline's, or a GloVe, word2vec or fastText file."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from relatum.annotation.pipelines import find_pipeline, pipeline_identity
from relatum.runtime.errors import RelatumError, error_at
from relatum.storage.cache import cached, file_digest
from relatum.storage.text_files import read_lines
from relatum.storage.writing import NUMBER
from relatum.vectors.binary import binary_width, read_binary
from relatum.vectors.table import WordVectors, write_vectors

_FIELDS = re.compile(r"[ \t]+")  # not str.split: a token may hold a no-break space


def published_dim(path: str | None, pipeline: str | None) -> int:
    """The vectors' width, found without reading them."""
    if path is not None:
        file = Path(path).expanduser()
        return binary_width(file) or len(next(_rows(file))[1])
    meta = json.loads((find_pipeline(str(pipeline)) / "meta.json").read_text("utf-8"))
    if not meta["vectors"]["width"]:
        raise RelatumError(f"The spaCy pipeline {pipeline} has no word vectors.")
    return int(meta["vectors"]["width"])


def published_vectors(path: str | None, pipeline: str | None) -> WordVectors:
    """The vectors in the file `path`, or else those of `pipeline`, under lowercased words."""
    source = find_pipeline(str(pipeline)) if path is None else Path(path).expanduser()
    identity = pipeline_identity(source) if path is None else file_digest(source)

    def build(folder: Path) -> None:
        words, rows, vectors = _from_pipeline(source) if path is None else _from_file(source)
        # A word written in lower case keeps its own vector; "paris" may borrow that of "Paris".
        chosen: dict[str, int] = {}
        for word, row in zip(words, rows, strict=True):
            chosen.setdefault(word.lower(), row)
        chosen |= {word: row for word, row in zip(words[::-1], rows[::-1], strict=True) if word in chosen}
        write_vectors(folder, list(chosen), vectors[list(chosen.values())])

    return WordVectors(cached("vectors", {"published": identity}, build, str(path or pipeline)))


def _from_pipeline(folder: Path) -> tuple[list[str], list[int], np.ndarray]:
    import srsly
    from spacy.strings import get_string_id

    row_of = srsly.read_msgpack(folder / "vocab" / "key2row")
    strings = {get_string_id(s): s for s in json.loads((folder / "vocab" / "strings.json").read_text("utf-8"))}
    keys = [key for key in row_of if key in strings]  # the keys run from the most frequent; the rows do not
    return ([strings[key] for key in keys], [row_of[key] for key in keys], np.load(folder / "vocab" / "vectors", "r"))


def _from_file(path: Path) -> tuple[list[str], list[int], np.ndarray]:
    if binary_width(path):
        words, vectors = read_binary(path)
        return words, list(range(len(words))), vectors
    names, rows = zip(*_rows(path), strict=True)
    return list(names), list(range(len(names))), np.stack(rows)


def _rows(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    dim, promised, count = 0, None, 0
    for number, line in enumerate(read_lines(path), 1):
        line = line.strip(" \t\n")
        if not line:
            continue
        fields = _FIELDS.split(line) if "\t" in line or "  " in line else line.split(" ")
        if not dim and len(fields) == 2 and all(map(str.isdecimal, fields)):
            promised, dim = map(int, fields)
            continue
        dim = dim or next((n for n, field in enumerate(fields[:0:-1]) if not NUMBER.fullmatch(field)), len(fields) - 1)
        try:
            vector = np.array(fields[-dim:], np.float32)
        except ValueError:
            vector = np.full(1, np.nan, np.float32)
        # GloVe has a few tokens with spaces in them, so the numbers are counted from the end.
        too_long = len(fields) > dim + 1 and "." in fields[-dim - 1] and NUMBER.fullmatch(fields[-dim - 1])
        if not dim or len(fields) <= dim or too_long or not np.isfinite(vector).all():
            raise error_at(path, number, f"expected a word and {dim or 'its'} numbers, separated by spaces")
        count += 1
        yield " ".join(fields[:-dim]), vector
    if not count or (promised and count < promised):
        raise RelatumError(
            f"{path} holds {count} vectors" + (f", and its header says {promised}." if promised else ".")
        )
