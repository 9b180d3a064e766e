"""What a batch of documents states, as rows for the graph. No document's rows depend on its neighbours."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import cast

from relatum.annotation.annotated import Annotated
from relatum.annotation.shards import Piece, annotate_piece
from relatum.annotation.trees import Span, Trees
from relatum.facts.extraction import MIN_CONFIDENCE
from relatum.facts.finding import find_facts
from relatum.graph.mentions import Mention, head_of, mention
from relatum.graph.names import folded
from relatum.graph.references import References
from relatum.graph.stances import ASSERTED, plain_phrase
from relatum.graph.store import number
from relatum.pairs.stated.finding import Statement, read
from relatum.pairs.stated.judge import probability
from relatum.pairs.stated.model import StatedLinks
from relatum.pairs.stated.pooling import as_term
from relatum.records import Source
from relatum.runtime.errors import RelatumError
from relatum.storage.model_folder import open_model
from relatum.training.links import RelationModel
from relatum.training.model import Model

MIN_PROBABILITY = 0.5
DEFINED = "defined"  # the stance of an acronym's definition, which has no phrase and makes no link
type Place = tuple[int, int]  # characters of a sentence


@dataclass
class Rows:
    """In the columns' order of the schema. A statement's sentence is its place in `sentences`."""

    sentences: list[tuple[int, int | None, int | None, int | None, str]] = field(default_factory=list)
    statements: list[tuple[int, int, int | None, int, str, float, int, int, int, int]] = field(default_factory=list)
    terms: dict[tuple[str, str], tuple[int, str, str, str]] = field(default_factory=dict)
    phrases: dict[tuple[str, bool], tuple[int, str, bool]] = field(default_factory=dict)


@functools.lru_cache
def relation_model(folder: Path, identity: str) -> RelationModel:
    model = Model.open(open_model(folder))
    if not isinstance(model, RelationModel):
        raise RelatumError(f"--model needs a model of pairs or sentences, and {model.name} is one of {model.grain}.")
    return model


def read_piece(piece: Piece, pipeline: Path | None, models: Sequence[tuple[Path, str]]) -> Rows:
    """The piece's paragraphs are named by the id of their part."""
    text = annotate_piece(piece, pipeline, True, None, False)
    if not text.tokens:
        return Rows()
    reader = _Reader(text)
    reader.add_acronyms()
    reader.add_facts()
    reader.add_taxonomy()
    for model in models:
        reader.add_links(relation_model(*model))
    return reader.rows


class _Reader:
    def __init__(self, text: Annotated) -> None:
        assert text.sources
        self.text, self.t, self.rows = text, Trees(text), Rows()
        self.sources = list(map(Source, *text.sources.to_pydict().values()))
        self.sentence_of = [n for n, (first, last) in enumerate(self.t.sentences) for _ in range(first, last + 1)]
        self.references: dict[str, References] = {}
        for part, group in groupby(range(len(self.sources)), lambda n: self.sources[n].document):
            own = list(group)
            self.references[part] = References(self.t, text.text, range(own[0], own[-1] + 1))
        self._quoted, self._said = dict[Span, int](), set[object]()

    def add_acronyms(self) -> None:
        for references in self.references.values():
            for sentence, short, long in references.acronyms:
                meaning, written = references.meaning(as_term(long) or long, sentence), self.text.text[sentence]
                places = (*_find(written, short), *_find(written, long))
                x, y = self._term(short, meaning), self._term(long, meaning)
                self.rows.statements.append((self._quote(sentence, sentence), x, None, y, DEFINED, 1, *places))

    def add_facts(self) -> None:
        for fact, _, subject, triple in find_facts(self.text, False, MIN_CONFIDENCE, self.t):
            if len(triple.object) == 1:
                head = triple.subject_head if subject == triple.subject else head_of(self.t, subject)
                x, y = self._mention(subject, head), self._mention(triple.object[0], triple.object_head)
                phrase, stance = plain_phrase(fact.relation, fact.negated, fact.hedged)
                self._add(x, (phrase, False), y, stance, fact.confidence)

    def add_taxonomy(self) -> None:
        weights = cast(StatedLinks, relation_model(open_model("builtin:pairs").folder, "")).weights
        for found in read(self.text, self.t):
            if isinstance(found, Statement) and (chance := probability(found.traits, weights)) >= MIN_PROBABILITY:
                x, y = map(self._checked, found.tokens, (found.x, found.y))
                self._add(x, (found.relation, True), y, ASSERTED, chance)

    def add_links(self, model: RelationModel) -> None:
        for link, *tokens in model.links_in(self.text, MIN_PROBABILITY):
            x, y = (self._mention((own[0], own[-1])) for own in tokens)
            quoted = {evidence.sentence for evidence in link.evidence}
            sentences = {self.text.text[self.sentence_of[own[0]]] for own in tokens}
            if len(sentences) == 1 and (not quoted or sentences <= quoted):
                self._add(x, (link.relation, True), y, ASSERTED, link.probability)

    def _mention(self, span: Span, head: int | None = None, is_checked: bool = False) -> Mention | None:
        sentence, head = self.sentence_of[span[0]], head_of(self.t, span) if head is None else head
        plurals = self.references[self.sources[sentence].document].plurals
        return mention(self.t, span, head, self.t.sentences[sentence][0], plurals, is_checked)

    def _checked(self, tokens: range, term: str) -> Mention | None:
        found = self._mention((tokens[0], tokens[-1]), is_checked=True)
        return found and found._replace(text=term, singular=term)

    def _add(self, x: Mention | None, phrase: tuple[str, bool], y: Mention | None, stance: str, chance: float) -> None:
        if not (x and y):
            return
        ends = [(end, self.sentence_of[end.span[0]]) for end in (x, y)]
        first, last = sorted(sentence for _, sentence in ends)
        references = self.references[self.sources[first].document]
        a, b = (self._term(end.text, references.meaning_of(end, sentence)) for end, sentence in ends)
        if phrase not in self.rows.phrases:
            self.rows.phrases[phrase] = (number(*phrase), *phrase)
        said = self._quote(first, last), a, self.rows.phrases[phrase][0], b, stance
        if said not in self._said:
            self._said.add(said)
            written = self.rows.sentences[said[0]][-1]
            places = (*self._place(x, first, written), *self._place(y, first, written))
            self.rows.statements.append((*said, round(chance, 3), *places))

    def _place(self, found: Mention, sentence: int, written: str) -> Place:
        start, name = self.t.start[found.span[0]] - self.t.start[self.t.sentences[sentence][0]], self.t.text(found.span)
        return (start, start + len(name)) if written.startswith(name, start) else _find(written, name)

    def _term(self, text: str, meaning: str) -> int:
        if (text, meaning) not in self.rows.terms:
            self.rows.terms[text, meaning] = number(text, meaning), text, meaning, folded(text)
        return self.rows.terms[text, meaning][0]

    def _quote(self, first: int, last: int) -> int:
        """A pronoun's referent, or a list's opening, brings the sentences in between."""
        if (first, last) not in self._quoted:
            self._quoted[first, last], (part, page, start, _) = len(self._quoted), self.sources[first]
            written = " ".join(self.text.text[first : last + 1])
            self.rows.sentences.append((int(part), page, start, self.sources[last].end, written))
        return self._quoted[first, last]


def _find(sentence: str, name: str) -> Place:
    start = sentence.find(name)
    return (start, start + len(name)) if start >= 0 else (0, 0)
