"""Marked sentences as tokens, with the entities' places and the dependency path between them."""

import functools
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from relatum.annotation.annotated import PARSED, Annotated
from relatum.annotation.modality import denies_a_link
from relatum.annotation.trees import Trees
from relatum.documents.paragraphs import tidy
from relatum.records import Evidence
from relatum.runtime.arrays import offsets_of
from relatum.runtime.progress import track
from relatum.sentences.marks import Marked

CHUNK = 2000
_one_at_a_time = threading.Lock()  # leaving a memory zone frees the strings that another thread is using
_SPLITS_BY_ITSELF = re.compile(r"\s|['’]s\b|[.,;:!?)\"']+(\s|$)|$")


@dataclass
class Parsed:
    """`first` and `second` are the entities in the order of the text. Words and lemmas are lowercased."""

    marked: Marked
    words: list[str]
    lemmas: list[str]
    tags: list[str]
    pos: list[str]
    deps: list[str]
    heads: list[int]  # a root is its own head
    first: range
    second: range
    entity_types: list[str]

    @property
    def between(self) -> range:
        return range(self.first.stop, self.second.start)

    def head_of(self, entity: range) -> int:
        return next(t for t in reversed(entity) if self.heads[t] == t or self.heads[t] not in entity)

    @functools.cached_property
    def path(self) -> list[tuple[int, str]]:
        """Tokens with their directions. If the parser saw two sentences, the path crosses at their roots."""
        up, down = [self.head_of(self.first)], [self.head_of(self.second)]
        for chain in (up, down):
            while self.heads[chain[-1]] != chain[-1]:
                chain.append(self.heads[chain[-1]])
        top = []
        while up and down and up[-1] == down[-1]:
            top = [(up.pop(), "^")]
            down.pop()
        return [(token, ">") for token in up] + top + [(token, "<") for token in reversed(down)]

    def evidence(self) -> Evidence:
        names = dict(zip((self.path[0][0], self.path[-1][0]), "YX" if self.marked.is_reversed else "XY", strict=True))
        nodes = (f"{names.get(t, self.lemmas[t])}/{self.pos[t]}/{self.deps[t]}/{way}" for t, way in self.path)
        gloss = " ".join(names.get(token, self.lemmas[token]) for token, _ in sorted(self.path))
        return Evidence("_".join(nodes), gloss, str(self.marked))


def parse(sentences: Sequence[Marked], pipeline: Path, entity_types: bool) -> list[Parsed]:
    chunks = [sentences[start : start + CHUNK] for start in range(0, len(sentences), CHUNK)]
    tracked = track(chunks, "Parsing sentences", "batches", len(chunks))
    return [parsed for chunk in tracked for parsed in _parse_chunk(chunk, pipeline, entity_types)]


def _text(marked: Marked) -> str:
    """A mark inside a token splits it."""
    text = ""
    for part in marked.parts:
        text += part if _SPLITS_BY_ITSELF.match(part) and part not in marked.parts[1::2] else f" {part}"
    return tidy(text)


def denied(sentences: Sequence[Marked], pipeline: Path) -> list[bool]:
    """Whether each sentence denies what joins its entities."""
    text, numbers, bounds, edges = _locate(sentences, pipeline)
    trees = Trees(text)
    return [denies_a_link(trees, *lasts) for lasts in (bounds[numbers, None] + edges[:, 1::2] - 1).tolist()]


def _locate(sentences: Sequence[Marked], pipeline: Path) -> tuple[Annotated, list[int], np.ndarray, np.ndarray]:
    """The distinct texts parsed, each sentence's number among them, their first tokens, and the entities' in them."""
    from relatum.annotation.annotator import shared_annotator

    distinct: dict[str, int] = {}
    numbers = [distinct.setdefault(_text(sentence), len(distinct)) for sentence in sentences]
    text = shared_annotator(pipeline, True)(list(distinct))
    # Counting characters other than spaces finds each part's tokens, however the spaces fell.
    letters, starts = offsets_of(text["word"].map(len)), offsets_of(np.array(list(map(_letters, distinct))))
    sizes = np.array([[_letters(tidy(part)) for part in sentence.parts[:4]] for sentence in sentences])
    bounds = np.searchsorted(letters, starts)
    edges = np.searchsorted(letters, starts[numbers, None] + sizes.cumsum(axis=1)) - bounds[numbers, None]
    return text, numbers, bounds, edges


def _parse_chunk(sentences: Sequence[Marked], pipeline: Path, entity_types: bool) -> Iterator[Parsed]:
    text, numbers, bounds, edges = _locate(sentences, pipeline)
    assert text.head is not None
    spans = [slice(*pair) for pair in pairwise(bounds.tolist())]
    words, lemmas, tags, pos, deps = (text[name].strings() for name in PARSED)
    types = _entity_types([words[span] for span in spans], pipeline) if entity_types else [[]] * len(spans)
    words, lemmas = list(map(str.lower, words)), list(map(str.lower, lemmas))
    heads = (text.head + np.arange(text.tokens) - bounds[:-1].repeat(np.diff(bounds))).tolist()
    for marked, number, (a, b, c, d) in zip(sentences, numbers, edges.tolist(), strict=True):
        span = spans[number]
        columns = words[span], lemmas[span], tags[span], pos[span], deps[span], heads[span]
        yield Parsed(marked, *columns, range(a, b), range(c, d), types[number])


def _letters(text: str) -> int:
    return len(text) - text.count(" ")


@functools.lru_cache(maxsize=1)
def _recogniser(pipeline: Path) -> Any:
    import spacy

    return spacy.load(pipeline, exclude=["tagger", "parser", "senter", "attribute_ruler", "lemmatizer"])


def _entity_types(sentences: list[list[str]], pipeline: Path) -> list[list[str]]:
    from spacy.tokens import Doc

    nlp = _recogniser(pipeline)
    unused = [name for name, pipe in nlp.pipeline if getattr(pipe, "listening_components", None) == []]
    with _one_at_a_time, nlp.memory_zone():
        docs = nlp.pipe((Doc(nlp.vocab, words) for words in sentences), disable=unused, batch_size=64)
        return [[token.ent_type_ for token in doc] for doc in docs]
