"""One analysis of each clause: its subject, the words of its predicate, and its arguments."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from relatum.annotation.trees import Span, Trees
from relatum.facts.noun_phrases import RESTRICTED, noun_phrase

SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass")
OBJECTS = ("dobj", "attr", "acomp", "oprd")
RELATIVES = frozenset(("who", "whom", "which", "that"))
_LIMITING_ADVERBS = frozenset(
    ("only", "never", "longer", "hardly", "rarely", "seldom", "barely", "scarcely", "neither", "nor")
)
_CLAUSES = frozenset(("ROOT", "conj", "relcl", "acl", "advcl", "ccomp", "parataxis", "pcomp", "dep", "csubj"))


@dataclass(slots=True)
class Clause:
    verb: int
    kind: str  # the construction that gave it its subject
    subject: int
    predicate: list[Span]  # auxiliaries, negation, verbs and particles
    verbs: list[int]  # this one, after those that control it
    objects: list[int] = field(default_factory=list)
    recipient: int | None = None
    phrases: list[tuple[Span, int]] = field(default_factory=list)  # a preposition, and the head of its object
    complements: list[int] = field(default_factory=list)  # clauses and infinitives
    adverbials: list[int] = field(default_factory=list)


def clauses(t: Trees, first: int, last: int) -> Iterator[Clause]:
    pos, dep = t.pos, t.dep
    for verb in range(first, last + 1):
        if pos[verb] in ("VERB", "AUX") and dep[verb] in _CLAUSES and (found := subject_of(t, verb)):
            yield from _with_arguments(t, Clause(verb, found[1], found[0], shared_auxiliaries(t, verb), [verb]))


def subject_of(t: Trees, verb: int) -> tuple[int, str] | None:
    if (own := t.child(verb, *SUBJECTS)) is not None:
        return relative_clause(t, verb, own) or (
            own,
            "embedded" if t.dep[verb] in ("ccomp", "advcl", "relcl") else "main",
        )
    return coordinated_verb(t, verb) or attached_participle(t, verb) or free_participle(t, verb)


def antecedent(t: Trees, verb: int) -> int | None:
    """The noun that a relative clause hangs from."""
    while t.dep[verb] == "conj":
        verb = t.head[verb]
    if t.dep[verb] != "relcl":
        return None
    return described(t, t.head[verb])


def described(t: Trees, noun: int) -> int:
    """Both "Ada is a poet who lives here" and "Ada, a poet born here" are about Ada."""
    if t.dep[noun] == "attr" and t.word[t.left[noun]] in ("a", "an"):
        subject = t.child(t.head[noun], "nsubj")
        if subject is not None and t.pos[subject] in ("PROPN", "NOUN") and t.lemma[t.head[noun]] == "be":
            return subject
    return t.head[noun] if t.dep[noun] == "appos" and t.pos[t.head[noun]] == "PROPN" else noun


def relative_clause(t: Trees, verb: int, subject: int) -> tuple[int, str] | None:
    """The mill, which grinds corn."""
    if t.word[subject] in RELATIVES and (noun := antecedent(t, verb)) is not None:
        return noun, "relative"
    return None


def coordinated_verb(t: Trees, verb: int) -> tuple[int, str] | None:
    """The mill grinds corn and stores flour."""
    if t.dep[verb] == "conj" and t.pos[t.head[verb]] in ("VERB", "AUX") and (found := subject_of(t, t.head[verb])):
        return found[0], "coordinated" if found[1] in ("main", "embedded") else found[1]
    return None


def attached_participle(t: Trees, verb: int) -> tuple[int, str] | None:
    """A mill built in 1820."""
    is_participle = t.dep[verb] == "acl" and t.tag[verb] in ("VBN", "VBG", "VBD") and t.child(verb, "aux") is None
    return (described(t, t.head[verb]), "participle") if is_participle else None


def free_participle(t: Trees, verb: int) -> tuple[int, str] | None:
    """Built in 1820, the mill grinds corn."""
    if t.dep[verb] == "advcl" and t.tag[verb] in ("VBN", "VBG") and t.child(verb, "aux", "mark") is None:
        is_set_off = t.word[t.left[verb] - 1] == "," or verb < t.head[verb]
        if is_set_off and (found := subject_of(t, t.head[verb])):
            return found[0], "free participle"
    return None


def shared_auxiliaries(t: Trees, verb: int) -> list[Span]:
    """The mill was not built in 1820 or sold in 1900."""
    if t.dep[verb] != "conj" or t.child(verb, "aux", "auxpass", *SUBJECTS) is not None:
        return []
    first = t.head[verb]
    if t.tag[verb] != t.tag[first] and not (t.tag[verb] == "VBD" and t.tag[first] == "VBN" and t.child(verb, "agent")):
        return []
    own = [child for child in t.children(first) if t.dep[child] in ("aux", "auxpass", "neg")]
    if t.child(verb, "dobj") is not None and any(t.dep[child] == "auxpass" for child in own):
        return []
    is_contrasted = (cc := t.child(first, "cc")) is not None and t.word[cc] == "but"
    return [(c, c) for c in own if not (is_contrasted and t.dep[c] == "neg")] or shared_auxiliaries(t, first)


def _with_arguments(t: Trees, clause: Clause) -> Iterator[Clause]:
    verb, dep, word, controlled = clause.verbs[-1], t.dep, t.word, []
    clause.predicate.append((verb, verb))
    for child in t.children(verb):
        label = dep[child]
        if label in ("aux", "auxpass", "neg", "prt"):
            if not (word[child] == "not" and word[child + 1 : child + 2] == ["only"]):
                clause.predicate.append(t.subtree(child) if label == "neg" else (child, child))
        elif label in OBJECTS:
            clause.objects.append(_resolved(t, clause, child))
        elif label in ("prep", "agent") or (label == "dative" and t.pos[child] == "ADP"):
            for phrase in prepositional_phrases(t, child):
                clause.phrases.append((phrase[0], _resolved(t, clause, phrase[1])))
        elif label == "dative":
            clause.recipient = child
        elif label == "xcomp" and t.pos[child] in ("VERB", "AUX") and t.child(child, *SUBJECTS) is None:
            controlled.append(child)
        elif label in ("ccomp", "xcomp") and (
            child > verb or (";" not in word[child:verb] and ":" not in word[child:verb])
        ):
            clause.complements.append(child)
        elif label == "advmod" and word[child] in _LIMITING_ADVERBS and word[child - 1] != "not":
            clause.predicate.append(t.subtree(child))
        elif label in ("advmod", "npadvmod", "advcl"):
            clause.adverbials.append(child)
    clause.predicate.sort()
    gap_in_relative_clause(t, clause)
    shared_object(t, clause)
    for adjective in [head for head in clause.objects if dep[head] == "acomp"]:
        controlled += [child for child in t.children(adjective) if dep[child] == "xcomp"]
    if clause.phrases or not controlled or any(dep[head] != "acomp" for head in clause.objects):
        yield clause
    for infinitive in controlled:
        yield from control(t, clause, infinitive)


def control(t: Trees, outer: Clause, infinitive: int) -> Iterator[Clause]:
    """The miller tried to sell the mill. The miller asked her son to sell the mill."""
    before = [
        noun_phrase(t, head, 0 if t.dep[head] == "acomp" else RESTRICTED)
        for head in outer.objects
        if outer.verb < head < infinitive
    ]
    for verb in t.conjuncts(infinitive):
        if t.pos[verb] in ("VERB", "AUX"):
            predicate = [*outer.predicate, *before, *shared_auxiliaries(t, verb)]
            yield from _with_arguments(
                t, Clause(outer.verb, outer.kind, outer.subject, predicate, [*outer.verbs, verb])
            )


def prepositional_phrases(t: Trees, preposition: int) -> list[tuple[Span, int]]:
    """In 1820; out of stone; from Rome to Paris; in Rome and in Paris."""
    found, start = [], preposition
    if t.word[preposition - 1] in ("such", "rather", "instead", "prior") and t.head[preposition - 1] == preposition:
        start -= 1
    has_object = False
    for child in t.children(preposition):
        label = t.dep[child]
        if label == "pobj" or (label == "pcomp" and t.pos[child] != "ADP"):
            is_double = t.dep[preposition + 1 : preposition + 2] == ["pcomp"] and child > preposition + 1  # because of
            found.append(((start, preposition + (is_double and label == "pobj")), child))
            has_object = True
        elif label in ("prep", "pcomp", "conj") and t.pos[child] == "ADP":
            inner = prepositional_phrases(t, child)
            found += (
                inner if has_object or child != preposition + 1 else [((start, span[1]), head) for span, head in inner]
            )
    return found


def _resolved(t: Trees, clause: Clause, argument: int) -> int:
    """The mill, which the miller sold. The mill in which she works."""
    if t.word[argument] in RELATIVES and argument < clause.verb and (noun := antecedent(t, clause.verb)) is not None:
        return noun
    return argument


def gap_in_relative_clause(t: Trees, clause: Clause) -> None:
    """The mill the miller sold."""
    verb = clause.verb
    is_bare = t.dep[verb] == "relcl" and clause.kind == "embedded" and t.left[verb] == t.left[clause.subject]
    if (
        is_bare
        and clause.verbs == [verb]
        and not (clause.objects or clause.complements)
        and t.child(verb, "auxpass", "xcomp") is None
    ):
        clause.objects += [t.head[verb]] if t.tag[t.left[verb]] != "WP$" else []


def shared_object(t: Trees, clause: Clause) -> None:
    """The miller buys and sells corn."""
    verb = clause.verbs[-1]
    if (
        not clause.objects
        and all(span[0] < verb for span, _ in clause.phrases)
        and (second := t.child(verb, "conj")) == verb + 2
        and t.tag[second] == t.tag[verb]
    ):
        for child in t.children(second):
            if t.dep[child] == "dobj":
                clause.objects.append(child)
            elif t.dep[child] in ("prep", "agent") and t.child(verb, "auxpass") is not None:
                clause.phrases += prepositional_phrases(t, child)
