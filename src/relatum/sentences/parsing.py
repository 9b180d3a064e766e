"""Marked sentences as tokens, with the entities' places and the dependency path between them."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from relatum.arrays import offsets_of
from relatum.corpus.annotated import PARSED
from relatum.corpus.annotation.annotator import shared_annotator
from relatum.corpus.paragraphs import tidy
from relatum.prediction import Evidence
from relatum.progress import track
from relatum.sentences.marks import Marked

CHUNK = 2000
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


def _parse_chunk(sentences: Sequence[Marked], pipeline: Path, entity_types: bool) -> Iterator[Parsed]:
    text = shared_annotator(pipeline, True)([_text(sentence) for sentence in sentences])
    assert text.head is not None
    # Counting characters other than spaces finds each part's tokens, however the spaces fell.
    sizes = [len(tidy(part).replace(" ", "")) for sentence in sentences for part in sentence.parts]
    edges = np.searchsorted(offsets_of(text["word"].map(len)), offsets_of(np.array(sizes))).tolist()
    words, lemmas, tags, pos, deps = (text[name].strings() for name in PARSED)
    heads = text.head + np.arange(text.tokens)
    spans = [slice(edges[place], edges[place + 5]) for place in range(0, len(sizes), 5)]
    types = _entity_types([words[span] for span in spans], pipeline) if entity_types else [[]] * len(spans)
    for number, (marked, span) in enumerate(zip(sentences, spans, strict=True)):
        a, b, c, d = (edge - span.start for edge in edges[5 * number + 1 : 5 * number + 5])
        yield Parsed(
            marked,
            words=[word.lower() for word in words[span]],
            lemmas=[lemma.lower() for lemma in lemmas[span]],
            tags=tags[span],
            pos=pos[span],
            deps=deps[span],
            heads=(heads[span] - span.start).tolist(),
            first=range(a, b),
            second=range(c, d),
            entity_types=types[number],
        )


@functools.lru_cache(maxsize=1)
def _recogniser(pipeline: Path) -> Any:
    import spacy

    return spacy.load(pipeline, exclude=["tagger", "parser", "senter", "attribute_ruler", "lemmatizer"])


def _entity_types(sentences: list[list[str]], pipeline: Path) -> list[list[str]]:
    from spacy.tokens import Doc

    nlp = _recogniser(pipeline)
    unused = [name for name, pipe in nlp.pipeline if getattr(pipe, "listening_components", None) == []]
    with nlp.memory_zone():
        docs = nlp.pipe((Doc(nlp.vocab, words) for words in sentences), disable=unused, batch_size=64)
        return [[token.ent_type_ for token in doc] for doc in docs]
