"""Whether a sentence states a proposed link, and whether its terms are whole and worth keeping.

What is never right is refused outright. The rest is weighed by a logistic model over the traits found here.
"""

import math
import re
from collections.abc import Mapping

from relatum.annotation.mentions import VOID
from relatum.annotation.modality import NEGATORS
from relatum.pairs.stated import lexicon
from relatum.pairs.stated.constructions import PART_OF, Proposal
from relatum.pairs.stated.phrases import AND, QUOTES, STOPS, Phrase, Reader

_PREDICATIONS = ("copula", "apposition", "one of")
_POINTING = frozenset("this that these those its their his her my your each every another such either both".split())
_TERM = re.compile(r"[^\W_][\w\s'’./+&#:‐‑-]*|_\w+")
_EXAMPLE = re.compile(
    r"([a-z]|[a-z]{4,})[1-4](\.[a-z]+)?|(my|new)(db|file|table|\w*_\w+)"
)  # names made up for an example
_FOLLOWERS = {"ADP": "a preposition", "VERB": "a verb", "AUX": "a verb", "PRON": "a clause", "SCONJ": "a clause"}
MAX_WORDS = 7


def _is_cut(r: Reader, phrase: Phrase) -> bool:
    """Something that belongs to the term stands just outside it."""
    t, before, after = r.t, phrase.first - 1, phrase.last + 1
    if r.word(before) and t.end[before] == t.start[phrase.first] and r.word(before) not in QUOTES | {"(", "[", "—"}:
        return True
    if r.word(after) and t.start[after] == t.end[phrase.last] and r.word(after) not in QUOTES | STOPS | {","}:
        return r.words(after, after + 2) != ["(", ")"]
    if r.word(after) in (":", ".") and r.word(after + 1)[:1].isalnum() and t.end[after] == t.start[after + 1]:
        return True
    return (
        "://" in t.text((phrase.first, phrase.last))
        or not _TERM.fullmatch(text := t.text((phrase.first, phrase.last)))
        or len(text.split()) > MAX_WORDS
    )


def _runs_on(r: Reader, phrase: Phrase) -> bool:
    """ "rock" in "a rock and pop band", or a noun that another follows at once."""
    t, following = r.t, phrase.last + 1
    if r.word(following) and (following in r.last_of or t.pos[following] == "NUM" or t.tag[following] == "POS"):
        return True
    return t.dep[phrase.head] in ("nmod", "compound", "amod", "poss") and t.head[phrase.head] > phrase.after


def _is_no_class(r: Reader, proposal: Proposal) -> bool:
    x, _, y, construction, traits = proposal
    noun, modifiers = r.term(y).lower().split()[-1], r.words(y.first, y.head)
    is_narrowed = bool(modifiers) and lexicon.NARROWED_IN_VAIN.isdisjoint(modifiers)
    if not modifiers and (
        noun in lexicon.EMPTY or noun in VOID or (noun in lexicon.KINDS and construction in _PREDICATIONS)
    ):
        return True
    if construction not in _PREDICATIONS:
        is_list_of_them = noun in lexicon.CLASSES_IF_NARROWED or modifiers
        return noun in lexicon.RELATIONAL and (not is_list_of_them or r.word(y.after) == "of")
    if noun in lexicon.RELATIONAL:
        return not (is_narrowed and noun in lexicon.CLASSES_IF_NARROWED and r.word(y.after) not in ("of", "for"))
    is_literal = "kind of" in traits or (r.is_name(x) and "the class" not in traits and r.word(y.after) != "of")
    is_technical = bool(modifiers) and r.t.pos[y.head - 1] != "ADJ" and noun in lexicon.ALSO_TECHNICAL
    return noun in lexicon.FIGURATIVE and not is_literal and not is_technical


def _describes_a_parameter(r: Reader, proposal: Proposal) -> bool:
    """ "timeout is an integer", "fd is the file descriptor", "the issuer field is a tuple"."""
    x, y = proposal.x, proposal.y
    is_identifier = x.first == x.last and r.t.text((x.first, x.last)).islower() and not r.opening(x)
    if r.t.lemma[y.head] in lexicon.VALUES:
        return is_identifier or ("the" in r.opening(x) and not r.is_name(x))
    return is_identifier and "the class" in proposal.traits


def _is_no_member(r: Reader, proposal: Proposal) -> bool:
    x, opening = proposal.x, r.opening(proposal.x)
    if not _POINTING.isdisjoint(opening) or not NEGATORS.isdisjoint(opening) or r.word(x.head) in VOID:
        return True
    is_example = x.first == x.last and _EXAMPLE.fullmatch(r.t.text((x.first, x.last)))
    if (is_example and proposal.construction in ("copula", "called")) or (
        x.head < x.last and x.head == x.first and r.word(x.head) in lexicon.LABELS
    ):
        return True
    if proposal.relation != PART_OF and _role(proposal) == "listed" and "one" in opening:
        return True
    if r.word(x.head) in lexicon.PLACEHOLDERS or (
        proposal.construction == "copula" and _describes_a_parameter(r, proposal)
    ):
        return True
    noun, is_bare = r.t.lemma[x.head], x.first == x.last
    if r.is_name(x) and r.t.text((x.head, x.head)).lower() != r.word(r.span[0]):
        return False
    if proposal.construction in (*_PREDICATIONS, "part of"):
        is_restricted = any(word in VOID or word in ("some", "one", "all") or word.isdigit() for word in opening)
        return is_restricted or (noun in lexicon.CONTEXTUAL and (is_bare or "the" in opening) and x.after == x.last + 1)
    return is_bare and noun in lexicon.EMPTY


def _follower(r: Reader, phrase: Phrase) -> str:
    word = r.word(phrase.after)
    if word in STOPS or word == ",":
        return "a stop"
    return (
        "and" if word in AND else word if word in ("of", "to", "for") else _FOLLOWERS.get(r.t.pos[phrase.after], "more")
    )


def _role(proposal: Proposal) -> str:
    return "said" if proposal.construction in (*_PREDICATIONS, "part of") else "listed"


def class_traits(r: Reader, proposal: Proposal) -> list[str] | None:
    """The traits of y, or None if it is refused."""
    t, y = r.t, proposal.y
    if proposal.relation == PART_OF:
        is_vague = y.first == y.last and t.lemma[y.head] in lexicon.IDIOMATIC_WHOLES | lexicon.EMPTY
        is_refused = is_vague or not _POINTING.isdisjoint(r.opening(y))
    else:
        is_refused = _is_no_class(r, proposal)
    if is_refused or _is_cut(r, y) or _runs_on(r, y):
        return None
    tests = {
        f"y before {_follower(r, y)}": _role(proposal) == "said",
        "y is no noun": t.pos[y.head] not in ("NOUN", "PROPN"),
        "y is a name": r.is_name(y),
        "y is a word": y.first == y.last,
        "y is broad": t.lemma[y.head] in lexicon.EMPTY or t.lemma[y.head] in lexicon.RELATIONAL,
        "y is a value": t.lemma[y.head] in lexicon.VALUES,
    }
    return [name for name, holds in tests.items() if holds]


def member_traits(r: Reader, proposal: Proposal) -> list[str] | None:
    """The traits of x, or None if it is refused."""
    t, x, role, opening = r.t, proposal.x, _role(proposal), r.opening(proposal.x)
    is_vague = proposal.relation == PART_OF and t.lemma[x.head] in lexicon.AMOUNTS | lexicon.PARTS
    if is_vague or _is_cut(r, x) or _runs_on(r, x) or _is_no_member(r, proposal):
        return None
    shape = "name" if r.is_name(x) else "definite" if "the" in opening else "word" if x.first == x.last else "phrase"
    tests = {
        f"{role} {shape}": True,
        f"x before {_follower(r, x)}": role == "listed",
        "x is no noun": t.pos[x.head] not in ("NOUN", "PROPN"),
        "x is a letter": x.first == x.last and len(r.word(x.head)) == 1,
        "x is lower case": x.first == r.span[0]
        and role == "said"
        and r.word(x.first).isalpha()
        and not r.is_capital(x.first),
        "x has of": x.last > x.head + 1,
        "x is counted": any(t.pos[token] == "NUM" for token in range(x.start, x.first)),
        f"{role} indefinite": opening[:1] in (["a"], ["an"]),
        "x has a bracket": x.after > x.last + 2,
        "x is long": len(t.text((x.first, x.last)).split()) > 3,
        "x is cut short": x.start < x.first
        and t.pos[x.first - 1] in ("ADJ", "CCONJ", "VERB", "PUNCT")
        and r.word(x.first - 1) not in QUOTES,
    }
    return [name for name, holds in tests.items() if holds]


def probability(traits: tuple[str, ...], weights: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weights.get(trait, 0.0) for trait in traits)))
