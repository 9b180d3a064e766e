"""The facts of parsed text."""

from collections.abc import Iterator
from typing import NamedTuple

from relatum.annotation.annotated import Annotated
from relatum.annotation.modality import is_negative_phrase, stance
from relatum.annotation.trees import Span, Trees
from relatum.facts.clarity import is_broken, misleads
from relatum.facts.clauses import Clause, clauses
from relatum.facts.confidence import confidence, sentence_traits, traits
from relatum.facts.doubts import is_misread, is_partial
from relatum.facts.reference import needs_context, referent
from relatum.facts.strays import is_stray
from relatum.facts.wording import Triple, implied_facts, short_facts, whole_fact
from relatum.records import Fact, Source

MAX_SENTENCE = 120  # tokens; what is longer is a list or a table
UNCLEAR = 0.25  # what is left of the confidence in a fact that makes no sense without its sentence or its context


class Finding(NamedTuple):
    fact: Fact
    traits: tuple[str, ...]  # those that gave its confidence, or none where a rule lowered it
    subject: Span  # for a pronoun, what it refers to
    triple: Triple


def find_facts(text: Annotated, whole: bool, least: float = 0, trees: Trees | None = None) -> Iterator[Finding]:
    """Each fact of at least this confidence."""
    t, previous = trees or Trees(text), Source()
    sources = map(Source, *text.sources.to_pydict().values()) if text.sources else [Source()] * len(text.text)
    for number, ((first, last), sentence, source) in enumerate(zip(t.sentences, text.text, sources, strict=True)):
        follows = number > 0 and source.document == previous.document
        has_context = follows or (source.start or 0) > MAX_SENTENCE  # a document may run on from the shard before
        before = t.sentences[number - 1] if follows and (source.start or 0) - (previous.end or 0) <= 1 else None
        previous, seen = source, set()
        if not 2 <= last - first < MAX_SENTENCE:
            continue
        shared = sentence_traits(t, first, last)
        for triple, clause in _triples(t, first, last, whole):
            subject = before and referent(t, triple.subject_head, triple.subject, before)
            is_unclear = misleads(t, triple, clause) or (
                not whole and (is_misread(t, triple, clause) or is_stray(t, triple, clause))
            )
            if has_context and not is_unclear:
                is_unclear = needs_context(t, triple, clause, bool(subject)) or (
                    not whole and is_partial(t, triple, clause)
                )
            if is_unclear and least > UNCLEAR:
                continue
            own = (*shared, *traits(t, triple, clause))
            if (chance := round(confidence(own, whole) * (UNCLEAR if is_unclear else 1), 3)) < least:
                continue
            relation = triple.relation if isinstance(triple.relation, str) else _words(t, triple.relation)
            parts = t.text(subject or triple.subject), relation, _words(t, triple.object)
            if parts not in seen and not is_broken(t, triple, clause, parts):
                seen.add(parts)
                (negated, hedged), (document, page, start, end) = _stance(t, triple, clause, last), source
                fact = Fact(*parts, negated, hedged, chance, document, page, start, end, sentence)
                yield Finding(fact, () if is_unclear else own, subject or triple.subject, triple)


def _triples(t: Trees, first: int, last: int, whole: bool) -> Iterator[tuple[Triple, Clause | None]]:
    for clause in clauses(t, first, last):
        for triple in (whole_fact if whole else short_facts)(t, clause):
            if _is_in_order(triple):
                yield triple, clause
    for triple in filter(_is_in_order, implied_facts(t, first, last)):
        yield triple, None


def _is_in_order(triple: Triple) -> bool:
    """A tree whose branches cross can leave a phrase empty."""
    return (
        bool(triple.relation) and triple.subject[0] <= triple.subject[1] and triple.object[0][0] <= triple.object[0][1]
    )


def _stance(t: Trees, triple: Triple, clause: Clause | None, last: int) -> tuple[bool, bool]:
    """What a noun phrase implies holds whatever its sentence says."""
    if clause is None:
        return False, False
    is_question = "?" in t.word[last - 1 : last + 1] and clause.kind not in ("relative", "participle")
    negated, hedged = stance(t, clause.verbs, [span[0] for span in clause.predicate], is_question)
    heads = [triple.object_head, *clause.objects[: triple.form.endswith("phrase")]]
    heads += [triple.subject_head] if clause.kind in ("main", "embedded", "coordinated") else []
    return negated or any(is_negative_phrase(t, head) for head in heads), hedged


def _words(t: Trees, spans: list[Span]) -> str:
    """Spans that touch keep the sentence's own spacing, as in "doesn't"."""
    pieces, (start, end) = [], spans[0] if spans else (0, -1)
    for first, last in spans[1:]:
        if first != end + 1:
            pieces.append(t.text((start, end)))
            start = first
        end = last
    return " ".join([*pieces, t.text((start, end))]) if spans else ""
