"""The ways in which English says that one thing is a kind, or a part, of another. Each proposes; the judge decides."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from relatum.annotation.mentions import SECTIONS
from relatum.annotation.modality import is_a_condition, stance
from relatum.pairs.stated import lexicon
from relatum.pairs.stated.phrases import AND, QUOTES, STOPS, Phrase, Reader

HYPERNYM, PART_OF = "hypernym", "part_of"
AMONG_NAMES = "among names"
_ASIDES = frozenset(("also", "now", "still", "both", "all", "essentially", "basically", "actually", "itself", "thus"))
_CLAUSE_OPENERS = frozenset(
    ("", ",", ";", ":", "that", "because", "since", "although", "while", "whereas", "and", "but", "as")
)
_SOME = frozenset(("other", "several", "many", "various", "some", "certain", "numerous", "different", "multiple"))
_INDEFINITE = ("a", "an")


class Proposal(NamedTuple):
    x: Phrase
    relation: str
    y: Phrase
    construction: str
    traits: tuple[str, ...] = ()


def class_in(r: Reader, phrase: Phrase, wrappers: frozenset[str] = lexicon.KINDS) -> Phrase:
    """Y, if the phrase is "a kind of Y"."""
    while r.t.lemma[phrase.head] in wrappers and r.word(phrase.after) == "of" and (inner := r.at(phrase.after + 1)):
        if "the" in r.opening(inner):
            break
        phrase = inner
    return phrase


def is_many(r: Reader, phrase: Phrase) -> bool:
    return r.is_plural(phrase) or r.word(phrase.head) in lexicon.MASS


def is_among_names(r: Reader, x: Phrase, xs: list[Phrase]) -> bool:
    """In "ext4, btrfs and vfat", the second is no plural."""
    others = [other for other in xs if other != x and other.start == other.last]
    return x.start == x.last and len(others) > 1 and 4 * sum(map(r.is_plural, others)) <= len(others)


def _is_asserted(r: Reader, verb: int) -> bool:
    return not any(stance(r.t, [verb], (), False)) and not is_a_condition(r.t, verb)


def _subjects(r: Reader, verb: int) -> tuple[list[Phrase], tuple[str, ...]]:
    """The whole subject, if it is a term or a list of terms."""
    t, end = r.t, verb
    while r.word(end - 1) in _ASIDES:
        end -= 1
    if r.words(end - 2, end) == [",", "which"]:
        owner = r.before(end - 2)
        return [owner] if owner and owner.first <= t.head[verb] <= owner.last else [], ("relative",)
    subject = t.child(verb, "nsubj", "nsubjpass", "csubj")
    first = r.span[0] + (t.text((r.span[0], r.span[0])) in SECTIONS)
    for start in dict.fromkeys((first, first if subject is None else t.left[subject])):
        is_clause = start == first or r.word(start - 1) in _CLAUSE_OPENERS
        if not is_clause or not (found := r.items(start)) or found[-1].after > end:
            continue
        place = r.before(start - 1) if r.word(start - 1) == "," and r.is_capital(start) else None
        if place and r.is_name(place) and (place.start == first or t.pos[place.start - 1] != "ADP"):
            continue  # "Ussy, Calvados is a commune"
        traits = () if start == first else ("late subject",)
        if r.word(verb) in ("are", "were") or len(found) == 1:
            if found[-1].after == end:
                return found, traits
        elif found[-1].after == end and r.word(found[0].after) == "or":  # another name for it
            return found[:1], traits
        is_its_subject = subject is not None and found[0].first <= subject <= found[0].last
        if is_its_subject and r.word(found[0].after) == r.word(end - 1) == ",":
            return found[:1], (*traits, "aside")
    return [], ()


def _predicated(
    r: Reader, xs: list[Phrase], y: Phrase, construction: str, traits: tuple[str, ...]
) -> Iterator[Proposal]:
    """What "X is …" and "X, …," say, where y is the phrase that follows."""
    opening = r.opening(y)
    if not lexicon.HEDGING.isdisjoint(r.words(y.start, y.last)) or "no" in opening:
        return
    if r.t.lemma[y.head] in lexicon.PARTS and r.word(y.after) == "of":
        if whole := r.item(y.after + 1):
            yield from (Proposal(x, PART_OF, whole, "part of", traits) for x in xs)
        return
    named = class_in(r, y)
    if named != y:
        traits = (*traits, "kind of")
    elif "the" in opening:
        traits = (*traits, "the class")
    elif not (opening[:1] in (["a"], ["an"], ["another"], ["our"]) or r.is_plural(y)):
        return
    yield from (Proposal(x, HYPERNYM, named, construction, traits) for x in xs)


def copula(r: Reader, verb: int) -> Iterator[Proposal]:
    """ "Gout is a joint disease", "is a kind of", "is one of the", "is part of"."""
    start = verb + 1
    while r.word(start) in _ASIDES:
        start += 1
    is_one_of = r.words(start, start + 2) == ["one", "of"]
    if not (y := r.at(start + 2 * is_one_of)):
        return
    xs, traits = _subjects(r, verb)
    if not xs or not _is_asserted(r, verb):
        return
    if is_one_of:
        y = class_in(r, y, lexicon.AMOUNTS)
        yield from (Proposal(x, HYPERNYM, y, "one of", traits) for x in xs)
    elif r.word(verb) in ("are", "were") or not r.is_plural(y):
        yield from _predicated(r, xs, y, "copula", (*traits, *(["past"] * (r.word(verb) in ("was", "were")))))


def apposition(r: Reader, comma: int) -> Iterator[Proposal]:
    """ "Velmora 46, a synthetic lubricant"."""
    if r.word(comma + 1) not in (*_INDEFINITE, "our") or not (x := r.before(comma)) or not (y := r.at(comma + 1)):
        return
    t = r.t
    goes_on = r.word(y.after + (r.word(y.after) == ",")) in (*AND, *_INDEFINITE) and r.word(x.start - 1) in (",", ":")
    if r.word(x.start) in _INDEFINITE or goes_on or t.dep[y.head] in ("nsubj", "nsubjpass", "npadvmod"):
        return
    is_attached = x.first <= t.head[y.head] <= x.last and t.dep[y.head] == "appos"
    traits = ["attached"] * is_attached + ["x in a list"] * (t.dep[x.head] in ("conj", "appos"))
    if t.pos[x.start - 1] == "ADP" and r.word(x.start - 1):
        if x.start - 1 == r.span[0]:
            return
        if r.before(x.start - 1):
            traits.append("x after of" if r.word(x.start - 1) == "of" else "x after a preposition")
    yield from _predicated(r, [x], y, "apposition", tuple(traits))


def _exemplified(r: Reader, cue: int) -> tuple[Phrase | None, tuple[str, ...]]:
    """The class that examples are of: in "defects on the shaft, such as scoring", it is not the nearest noun."""
    is_set_off = r.word(cue - 1) in (",", "(", "--", "–", "—")
    if not (near := r.before(cue - is_set_off)):
        return None, ()
    traits, link = ("set off",) * is_set_off, near.start - 1
    if r.word(link) in AND:
        return near, (*traits, "y in a list")
    if r.t.pos[link] != "ADP" or not r.word(link):
        return near, traits
    far = r.before(link) or (r.before(link - 1) if r.t.tag[link - 1] in ("VBN", "VBG", "JJ") else None)
    if far and r.t.lemma[far.head] in lexicon.AMOUNTS and r.word(link) == "of":
        return near, (*traits, "kinds of")
    if not far or not r.is_plural(far) or (is_many(r, near) and not _SOME.isdisjoint(r.opening(near))):
        return near, traits
    if far.after < link and is_set_off:  # "medicines started by colleagues, such as"
        return far, (*traits, "far class")
    is_definite = not {"the", "this", "these", "its", "their", "our", "your"}.isdisjoint(r.opening(near))
    if is_definite or not (is_many(r, near) or r.word(near.start) in _INDEFINITE):
        return far, (*traits, "far class")
    return near, (*traits, "two classes set off" if is_set_off else "two classes")


def examples(r: Reader, cue: int) -> Iterator[Proposal]:
    """ "such as", "including", "like", "e.g.", "for example", "especially"."""
    name, start = r.word(cue), cue + 1
    if name in ("such", "for"):
        if r.word(start) not in (("as",) if name == "such" else ("example", "instance")):
            return
        name, start = "such as" if name == "such" else "e.g.", start + 1
    name = {"e.g": "e.g.", "eg": "e.g.", "particularly": "especially", "notably": "especially"}.get(name, name)
    while r.word(start) in (",", ":", "."):
        start += 1
    y, traits = _exemplified(r, cue)
    if (
        not y
        or (name in ("e.g.", "especially") and "set off" not in traits)
        or (r.t.pos[cue] == "VERB" and name == "like")
    ):
        return
    if not is_many(r, y) and "kinds of" not in traits:
        if name in ("including", "especially", "like") or "the" in r.opening(y):
            return
        traits = (*traits, "one class")
    yield from _listed(r, r.items(start), y, name, traits)


def _listed(r: Reader, xs: list[Phrase], y: Phrase, construction: str, traits: tuple[str, ...]) -> Iterator[Proposal]:
    for place, x in enumerate(xs):
        own = ["alone"] * (len(xs) == 1) + [AMONG_NAMES] * is_among_names(r, x, xs)
        if place + 1 < len(xs) and x.first == x.last and xs[-1].first < xs[-1].last and xs[-1].start == xs[-1].first:
            # "breast and ovarian cancer"
            if r.t.dep[xs[0].head] in ("nmod", "amod", "compound") or r.t.tag[x.head] in ("JJ", "VBN"):
                continue
            own += ["may share a noun"] * (not r.is_name(x) and not r.is_plural(x))
        yield Proposal(x, HYPERNYM, y, construction, (*traits, *own))


def and_other(r: Reader, other: int) -> Iterator[Proposal]:
    """ "beer, cider and other alcoholic drinks"."""
    end = other - 1 - (r.word(other - 1) in ("many", "several", "some", "various", "any", "most"))
    if r.word(end) not in AND or not (y := r.at(other)):
        return
    t, xs, is_kind = r.t, list[Phrase](), class_in(r, y) != y
    x = r.before(end - (r.word(end - 1) == ","))
    while x and (
        not xs or t.dep[xs[0].head] in ("conj", "appos") or r.starts_with_a_verb(xs[0].first) or x.start == r.span[0]
    ):
        xs.insert(0, x)
        x = r.before(x.start - 1) if r.word(x.start - 1) == "," else None
    if xs and t.dep[y.head] == "nsubj" and r.word(end - 1) == ",":  # ", and other people say"
        return
    if xs and (is_many(r, y) or is_kind or r.word(end) == "or"):
        if r.word(xs[0].start - 1) == "of" and r.before(xs[0].start - 1):
            yield Proposal(xs.pop(0), HYPERNYM, class_in(r, y), "and other", ("x after of",))
        yield from (Proposal(x, HYPERNYM, class_in(r, y), "and other") for x in xs)


def called(r: Reader, verb: int) -> Iterator[Proposal]:
    """ "a small sensor called a thermistor"."""
    if r.word(verb) == "known" and r.word(verb + 1) != "as":
        return
    y, x = r.before(verb - (r.word(verb - 1) == ",")), r.item(verb + 1 + (r.word(verb) == "known"))
    if not y or not x or r.t.dep[verb] == "ROOT" or r.t.child(verb, "nsubj") is not None:
        return
    traits = ["set off"] * (r.word(verb - 1) == ",") + ["named"] * (r.word(verb) == "named")
    if r.t.pos[y.start - 1] == "ADP" and (far := r.before(y.start - 1)):
        traits.append("kind of" if r.t.lemma[far.head] in lexicon.AMOUNTS else "two classes")
    is_ambiguous = {"set off", "two classes"} <= set(traits)
    if not is_ambiguous and (r.word(y.start) in _INDEFINITE or r.is_plural(y) or "kind of" in traits):
        yield Proposal(x, HYPERNYM, y, "called", tuple(traits))


def include(r: Reader, verb: int) -> Iterator[Proposal]:
    """ "Side effects include nausea", "Examples of metals are iron and tin"."""
    y = r.at(r.span[0])
    if not y or not r.is_plural(y):
        return
    named = class_in(r, y)
    if named.after == verb and (r.word(verb) != "are" or r.word(y.head) == "examples") and _is_asserted(r, verb):
        xs = r.items(verb + 1 + (r.word(verb + 1) == ":"))
        yield from _listed(r, xs, named, "include", ("kind of",) * (named != y))


def consists(r: Reader, verb: int) -> Iterator[Proposal]:
    """ "The pump consists of a rotor and a casing"."""
    start = verb + 1 + (r.word(verb + 1) == "up")
    is_passive = r.word(verb) in ("composed", "made")
    if (r.word(verb) == "made" and start == verb + 1) or (r.word(start) != "of" and r.t.lemma[verb] != "comprise"):
        return
    wholes, traits = _subjects(r, verb - is_passive)
    are_members = any(r.is_plural(whole) and "the" in r.opening(whole) for whole in wholes)
    if len(wholes) == 1 and not are_members and _is_asserted(r, verb):
        parts = r.items(start + (r.word(start) == "of"))
        yield from (Proposal(x, PART_OF, wholes[0], "consists of", traits) for x in parts if len(parts) > 1)


def are(r: Reader, verb: int) -> Iterator[Proposal]:
    yield from copula(r, verb)
    yield from include(r, verb)


_CUES: dict[Callable[[Reader, int], Iterator[Proposal]], str] = {
    copula: "is was were",
    are: "are",
    apposition: ",",
    examples: "such including like e.g. e.g eg for especially particularly notably",
    and_other: "other",
    called: "called known termed named",
    include: "include included",
    consists: "consists consist composed made comprises",
}
_BY_CUE = {word: construction for construction, words in _CUES.items() for word in words.split()}


def proposals(r: Reader) -> Iterator[Proposal]:
    """Those of the reader's sentence. A question states nothing."""
    first, last = r.span
    if r.word(last - (r.word(last) in QUOTES | STOPS and r.word(last - 1) == "?")) != "?":
        for token, word in enumerate(r.t.word[first : last + 1], first):
            if construction := _BY_CUE.get(word):
                yield from construction(r, token)
