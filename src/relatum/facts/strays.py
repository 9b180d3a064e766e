"""Signs that a triple splits a phrase that only holds whole, or holds a stray piece of another clause."""

from relatum.annotation.trees import Span, Trees
from relatum.facts.clauses import Clause
from relatum.facts.wording import Triple

_FINITE = ("VBZ", "VBP", "VBD", "MD")
_RELATIVES = ("who", "which", "whose", "whom")
_PLACING = ("put", "place", "keep", "bring", "render")
_MAX_BRACKET = 8  # tokens


def is_stray(t: Trees, triple: Triple, clause: Clause | None) -> bool:
    return (
        splits_its_subject(t, triple, clause)
        or any(goes_on(t, span) for span in (triple.subject, triple.object[-1]))
        or holds_a_clause(t, triple)
        or t.word[triple.object[0][0]] in _RELATIVES
        or any(t.word[first : first + 2] == ["not", "only"] for first, _ in triple.object)
        or (clause is not None and (has_two_minds(t, clause) or lacks_its_other_half(t, triple, clause)))
    )


def splits_its_subject(t: Trees, triple: Triple, clause: Clause | None) -> bool:
    """ "only A and B may", "neither A nor B", "A and B are the same", "the nkeys and norderbys parameters"."""
    head = first = triple.subject_head
    while t.dep[first] == "conj":
        first = t.head[first]
    if (
        clause is None
        or len(members := t.conjuncts(first)) == 1
        or triple.subject[0] <= first < members[-1] <= triple.subject[1]
    ):
        return False
    is_mutual = not {"same", "different", "each", "together"}.isdisjoint(t.word[clause.verb : triple.object[-1][1] + 1])
    shares_a_noun = t.child(first, "det") is not None and head != first and t.child(head, "det") is None
    return is_mutual or shares_a_noun or t.word[t.left[first]] in ("only", "neither", "either")


def goes_on(t: Trees, span: Span) -> bool:
    """ "the insulin gene | (INS) region", "8 | out of 107", "CREATE | OR REPLACE"."""
    after = span[1] + 1
    if t.word[after : after + 2] == ["out", "of"] and t.pos[span[1]] == "NUM":
        return True
    if t.word[after : after + 1] == ["("] and ")" in t.word[after : after + _MAX_BRACKET]:
        after = t.word.index(")", after) + 1
    if t.word[after - 1] == ")":
        return t.pos[after : after + 1] in (["NOUN"], ["X"])
    return after < len(t.word) - 1 and t.word[after] in ("and", "or") and t.text((span[1], after + 1)).isupper()


def holds_a_clause(t: Trees, triple: Triple) -> bool:
    """A subject that ends in a finite verb of its own, or an object that runs on into ", though …"."""
    first, last = triple.subject
    has_relative = any(t.tag[token][0] == "W" or t.word[token] == "that" for token in range(first, last))
    if t.tag[last] in _FINITE and first < last and not has_relative:
        return True
    first, last = triple.object[-1]
    return any(
        t.word[token] == "," and t.word[token + 1] in ("though", "although", "but", "whereas", "while", "because")
        for token in range(first, last)
    )


def has_two_minds(t: Trees, clause: Clause) -> bool:
    """ "may or may not", and "are predicted include" from "are predicted to stop it and include"."""
    if any(t.dep[verb] == "conj" and t.tag[verb] in _FINITE for verb in clause.verbs[1:]):
        return True
    return sum(t.tag[first] == "MD" for first, _ in clause.predicate) > 1 or t.word[
        clause.verb - 3 : clause.verb : 2
    ] == ["or", "not"]


def lacks_its_other_half(t: Trees, triple: Triple, clause: Clause) -> bool:
    """ "ranges from | one" without "to ten", "keeps | costs" without "under control"."""
    first, last = triple.object[0][0], triple.object[-1][1]
    if last + 1 >= len(t.word):
        return False
    if t.word[first - 1] == "from" and t.word[last + 1] == "to":
        return t.lemma[clause.verb] in ("range", "vary")
    return triple.form == "dobj" and t.lemma[clause.verb] in _PLACING and t.pos[last + 1] in ("ADP", "ADJ")
