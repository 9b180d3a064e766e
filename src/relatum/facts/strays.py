"""Signs that a triple splits a phrase that only holds whole, or holds a stray piece of another clause."""

from relatum.annotation.trees import Span, Trees
from relatum.facts.clauses import Clause
from relatum.facts.wording import Triple

_FINITE = ("VBZ", "VBP", "VBD", "MD")
_RELATIVES = ("who", "which", "whose", "whom")


def is_stray(t: Trees, triple: Triple, clause: Clause | None) -> bool:
    return (
        splits_its_subject(t, triple, clause)
        or any(goes_on(t, span) for span in (triple.subject, triple.object[-1]))
        or holds_a_clause(t, triple)
        or t.word[triple.object[0][0]] in _RELATIVES
        or any(t.word[first : first + 2] == ["not", "only"] for first, _ in triple.object)
        or (clause is not None and has_two_minds(t, clause))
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
    if t.word[after : after + 1] == ["("] and ")" in t.word[after : after + 4]:
        following = t.word.index(")", after) + 1
        return t.pos[following : following + 1] == ["NOUN"]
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
    """ "may or may not"."""
    return sum(t.tag[first] == "MD" for first, _ in clause.predicate) > 1 or t.word[
        clause.verb - 3 : clause.verb : 2
    ] == ["or", "not"]
