"""The statements of parsed text: each link that one of its sentences states."""

from collections.abc import Iterator
from typing import NamedTuple

from relatum.annotation.acronyms import definitions
from relatum.annotation.annotated import Annotated, source_at
from relatum.annotation.trees import Trees
from relatum.pairs.stated.constructions import AMONG_NAMES, Proposal, proposals
from relatum.pairs.stated.judge import class_traits, member_traits
from relatum.pairs.stated.lists import list_proposals
from relatum.pairs.stated.phrases import Reader
from relatum.records import Evidence

MAX_SENTENCE = 150  # tokens; what is longer is a table or a listing


class Statement(NamedTuple):
    x: str
    relation: str
    y: str
    traits: tuple[str, ...]
    evidence: Evidence
    tokens: tuple[range, range]


class Definition(NamedTuple):
    document: str
    short: str
    long: str


def read(text: Annotated, trees: Trees | None = None) -> Iterator[Statement | Definition]:
    """Statements that the judge does not refuse outright, and acronyms, in the order of the text."""
    if not text.tokens:
        return
    r = Reader(text, trees)
    for number, span in enumerate(r.t.sentences):
        if span[1] - span[0] > MAX_SENTENCE:
            continue
        if "(" in (sentence := text.text[number]):
            for short, long in definitions(sentence):
                yield Definition(source_at(text.sources, number).document, short, long)
        r.span, seen = span, set()
        for last, proposal in [*((number, found) for found in proposals(r)), *list_proposals(r, number)]:
            is_new = proposal.x.head not in seen or proposal.construction != "list"
            if is_new and (statement := _statement(r, text, proposal, number, last)):
                seen.add(proposal.x.head)
                yield statement


def _is_split(text: Annotated, sentence: int) -> bool:
    """The next sentence starts with no space, as when the parser cuts "ssl.Context" in two."""
    if not 0 <= sentence < len(text.text) - 1:
        return False
    own, following = source_at(text.sources, sentence), source_at(text.sources, sentence + 1)
    return own.end is not None and own.end == following.start and own.document == following.document


def _statement(r: Reader, text: Annotated, proposal: Proposal, first: int, last: int) -> Statement | None:
    r.span, y = r.t.sentences[first], proposal.y
    y_term, y_traits = r.term(y), class_traits(r, proposal)
    if y_traits is None:
        return None
    r.span = r.t.sentences[last]
    x = r.narrowed(proposal.x)
    x_term = r.term(x, singular=r.word(x.after) not in ("is", "was") and AMONG_NAMES not in proposal.traits)
    if x_term.lower() == y_term.lower() or (x_traits := member_traits(r, proposal._replace(x=x))) is None:
        return None
    traits = ("bias", proposal.construction, *proposal.traits, *x_traits, *y_traits)
    opening, closing = source_at(text.sources, first), source_at(text.sources, last)
    if opening.document != closing.document:
        return None
    (start, _), (_, end) = r.t.sentences[first], r.span
    if (x.first == start and _is_split(text, first - 1)) or (end - 1 in (x.last, y.last) and _is_split(text, last)):
        return None
    sentence, source = " ".join(text.text[first : last + 1]), opening._replace(end=closing.end)
    evidence = Evidence(proposal.construction, proposal.construction, sentence, 1, *source)
    tokens = range(x.first, x.last + 1), range(y.first, y.last + 1)
    return Statement(x_term, proposal.relation, y_term, traits, evidence, tokens)
