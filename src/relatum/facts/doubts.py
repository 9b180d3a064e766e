"""Signs that a triple has lost words that it needs, or has taken those of another clause."""

from itertools import pairwise

from relatum.annotation.trees import Span, Trees
from relatum.facts.clauses import Clause
from relatum.facts.wording import Triple

_WALLS = frozenset((":", ";", "whereas", "while", "although"))
_NOMINAL = frozenset(("NOUN", "PROPN", "X", "SYM"))
_FINITE = frozenset(("VBZ", "VBP", "VBD", "MD"))
_FIXED = frozenset(("order", "situ", "vitro", "vivo", "addition", "terms", "spite", "case", "favor", "favour"))
_ETCETERA = frozenset(("e.g", "e.g.", "i.e.", "etc", "etc.", "a"))
_TAKE_A_GERUND = frozenset(
    """admit allow avoid begin cease consider continue delay deny enable end enjoy finish go imagine include involve
    keep like love mean miss permit prefer prevent propose quit recall recommend remember report require resume risk
    start stop suggest support try""".split()
)
_COMPARING = frozenset(("so", "too", "as", "more", "less", "enough", "same", "fewer"))


def is_misread(t: Trees, triple: Triple, clause: Clause | None) -> bool:
    if cuts_a_number(t, triple.object[-1]) or runs_on(t, triple) or ends_too_soon(t, triple):
        return True
    return clause is not None and (
        t.word[clause.verb : clause.verb + 2] in (["do", "so"], ["does", "so"], ["did", "so"])
        or crosses_a_wall(t, triple, clause)
        or loses_its_subject(t, triple, clause)
        or takes_a_modifier(t, clause)
    )


def is_partial(t: Trees, triple: Triple, clause: Clause | None) -> bool:
    """True enough beside its sentence, and misleading among a collection's facts."""
    if is_about_a_name(t, triple):
        return False
    if triple.form in ("infinitive", "adverbial"):
        return True
    if triple.object[0] == (triple.object_head, triple.object_head) and t.tag[triple.object_head] == "JJR":
        return True  # "were | higher"
    if clause is None:
        return triple.form == "apposition" and t.word[triple.object[0][0]] not in ("a", "an", "the")
    return has_no_tense(t, triple, clause) or leaps(t, triple) or shares_words(t, triple) or is_cut_short(t, triple)


def is_about_a_name(t: Trees, triple: Triple) -> bool:
    """Each part of what is told about a person, a firm or a place holds alone."""
    name = t.text((triple.subject_head, triple.subject_head))
    is_proper = t.pos[triple.subject_head] == "PROPN" and name.istitle() and name.isalpha() and len(name) > 2
    return is_proper or t.word[triple.subject_head] in ("he", "she")


def cuts_a_number(t: Trees, span: Span) -> bool:
    """ "within 0. 5 cM", where a space has got into a number."""
    return any(
        0 < stop < len(t.word) - 1 and t.word[stop] == "." and (t.word[stop - 1][-1] + t.word[stop + 1][0]).isdigit()
        for stop in (span[0] - 1, span[1] + 1)
    )


def runs_on(t: Trees, triple: Triple) -> bool:
    """ "identified ACTC | 6", "in | situ hybridization"."""
    first, last = triple.object[0]
    return (
        (t.word[first] in _FIXED and t.word[first - 1] == "in")
        or not _ETCETERA.isdisjoint((t.word[last], t.word[triple.subject[1]]))
        or t.word[first] in ("i.e.", "e.g.")
    )


def crosses_a_wall(t: Trees, triple: Triple, clause: Clause) -> bool:
    """ "Changed in version 3: The offset is free." """
    places = triple.subject[1], clause.verb, triple.object[0][0]
    return not _WALLS.isdisjoint(t.word[min(places) : max(places)])


def loses_its_subject(t: Trees, triple: Triple, clause: Clause) -> bool:
    """ "Optional | is" from "Optional fp is", and a subject that holds its own verb."""
    first, last = triple.subject
    if first <= clause.verb <= last:
        return True
    after = last + 1 + 2 * (t.word[last + 1 : last + 3] == ["(", ")"])
    is_followed = after < clause.verb and t.pos[after] in _NOMINAL and t.dep[after] != "appos"
    has_rival = sum(t.dep[child].startswith("nsubj") for child in t.children(clause.verb)) > 1
    return not t.text((after, after)).istitle() if is_followed else has_rival and not is_about_a_name(t, triple)


def takes_a_modifier(t: Trees, clause: Clause) -> bool:
    """ "possesses transforming | properties"."""
    return any(
        t.tag[verb] == "VBG" and t.head[verb] == verb - 1 and t.lemma[verb - 1] not in _TAKE_A_GERUND
        for verb in clause.verbs[1:]
    )


def _following(t: Trees, triple: Triple) -> int | None:
    """The word after the object and any bracket, unless the object ends its phrase."""
    after = triple.object[-1][1] + 1
    if t.word[after : after + 1] == ["("] and ")" in t.word[after : after + 4]:
        after = t.word.index(")", after) + 1
    is_open = after < len(t.word) and t.pos[after] not in ("PUNCT", "CCONJ") and t.pos[after - 1] != "SPACE"
    return (
        after
        if is_open and triple.object_head > triple.subject[0] and t.head[after] >= t.left[t.head[triple.subject_head]]
        else None
    )


def ends_too_soon(t: Trees, triple: Triple) -> bool:
    """ "a flag specifying", "so much output", "is | ready"."""
    (first, last), head = triple.object[-1], triple.object_head
    if t.word[last + 1 : last + 2] == ["="]:
        return True
    if _following(t, triple) is None:
        return False
    if (
        t.word[last].endswith("ing")
        and last > first
        and t.pos[last - 1] == "NOUN"
        and t.word[last + 1] in ("to", "whether", "the", "a")
    ):
        return True
    if t.tag[last] == "VBG" and last > head:
        return True
    if t.pos[head] == "ADJ" and t.word[last + 1] in ("to", "than", "as", "that", "enough"):
        return True
    return not _COMPARING.isdisjoint(t.word[first:head]) and t.word[last + 1] in ("that", "than", "as", "to")


def has_no_tense(t: Trees, triple: Triple, clause: Clause) -> bool:
    """ "backslashes replaced by two" picks some backslashes out, and "…, resulting in" is not about the subject."""
    if clause.kind == "free participle":
        return t.tag[clause.verb] == "VBG" or t.left[clause.verb] < clause.verb
    if clause.kind in ("participle", "relative"):
        is_set_off = "," in t.word[triple.subject[1] : clause.verb]
        is_defined = (
            t.dep[triple.subject_head] == "nsubj"
            and t.lemma[t.head[triple.subject_head]] == "be"
            and t.head[clause.verb] != triple.subject_head
        )
        return not (is_set_off or is_defined) or (clause.kind, t.tag[clause.verb]) == ("participle", "VBG")
    return (
        t.tag[clause.predicate[0][0]] not in _FINITE
        and t.pos[clause.predicate[0][0]] in ("VERB", "AUX", "PART")
        and t.dep[clause.predicate[0][0]] != "neg"
        and t.tag[clause.verb] != "VBN"
    )


def leaps(t: Trees, triple: Triple) -> bool:
    """ "may be an integer to | 2" from "may be an integer that says which, from 0 to 2"."""
    if isinstance(triple.relation, str) or not triple.form.endswith("phrase"):
        return False
    spans = [span for span in triple.relation if span[0] > triple.subject[1]]
    tail = [*spans, triple.object[0]]
    return any(
        start < end or any(pos not in ("ADV", "PUNCT") for pos in t.pos[end + 1 : start])
        for (_, end), (start, _) in pairwise(tail)
        if t.pos[end] != "AUX" or t.pos[start] != "VERB"
    )


def shares_words(t: Trees, triple: Triple) -> bool:
    """ "time data" from "the same date and time data", and "addition" from "the addition or subtraction of sums"."""
    head = triple.object_head
    if t.pos[head] not in ("NOUN", "PROPN"):
        return False
    if (second := t.child(head, "conj")) is not None and t.child(second, "det", "poss") is None:
        has_own = triple.object[-1][1] > head
        if not has_own and t.child(second, "prep") is not None and t.child(head, "det") is not None:
            return True
        if not has_own and t.tag[head] != t.tag[second] and t.child(second, "compound") is not None:
            return True
    if t.dep[head] != "conj":
        return False
    first = head
    while t.dep[first] == "conj":
        first = t.head[first]
    return t.child(first, "det", "poss") is not None and t.child(head, "det", "poss") is None


def is_cut_short(t: Trees, triple: Triple) -> bool:
    """ "the names" of "the names that it exports", "values" of "values for each key"."""
    (first, last), head = triple.object[-1], triple.object_head
    if (after := _following(t, triple)) is None:
        return False
    if (
        t.pos[after] in _NOMINAL
        or "_" in t.word[after]
        or (triple.form == "dobj" and (t.word[after] in ("to", "into", "as", "from") or t.tag[after] == "VBN"))
    ):
        return True
    if t.pos[head] != "NOUN":
        return False
    is_bare = last == head and all(pos in ("DET", "PRON") for pos in t.pos[first:head])
    is_narrowed = last < t.right[head] and (
        t.word[first] == "the" or (triple.form == "dobj" and t.dep[after] == "prep")
    )
    return is_bare or is_narrowed
