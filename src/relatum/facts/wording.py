"""A clause written out: as short facts, one for each argument, or as one whole fact."""

from collections.abc import Iterator
from typing import NamedTuple

from relatum.annotation.trees import Span, Trees
from relatum.facts.clauses import Clause, prepositional_phrases
from relatum.facts.noun_phrases import BARE, EXAMPLES, RESTRICTED, WHOLE, WITH_OF, members, noun_phrase, trimmed


class Triple(NamedTuple):
    subject: Span
    relation: list[Span] | str  # a string where the sentence only implies it
    object: list[Span]
    subject_head: int
    object_head: int
    form: str  # which kind of argument the object is


def _argument(t: Trees, head: int, reach: int) -> list[tuple[int, Span]]:
    return members(t, head, reach) if t.pos[head] not in ("VERB", "AUX") else [(head, trimmed(t, *t.subtree(head)))]


def _object(t: Trees, head: int, phrase: Span) -> Span:
    """A bare noun says too little without what narrows it: "a mutation at the AN2 locus", "a cursor that reads"."""
    is_bare = (
        phrase[1] == head < t.right[head]
        and t.pos[head] == "NOUN"
        and (phrase[0] == head or (phrase[0] + 1 == head and t.pos[phrase[0]] == "DET"))
    )
    return (phrase[0], noun_phrase(t, head, RESTRICTED)[1]) if is_bare else phrase


def _subjects(t: Trees, clause: Clause, reach: int) -> list[tuple[int, Span]]:
    """A noun that the clause itself describes goes without it."""
    subject = clause.subject
    if t.left[subject] <= clause.verb <= t.right[subject]:
        first, last = noun_phrase(t, subject, WITH_OF if reach < WHOLE else RESTRICTED)
        stop = min(
            (t.left[c] for c in t.children(subject) if c > subject and t.right[c] >= clause.verb), default=last + 1
        )
        return [(subject, trimmed(t, first, max(subject, min(last, stop - 1))))]
    if clause.kind in ("relative", "participle"):
        return [(subject, noun_phrase(t, subject, WITH_OF))]
    return _argument(t, subject, reach) if reach < WHOLE else [(subject, noun_phrase(t, subject, WHOLE))]


def short_facts(t: Trees, clause: Clause) -> Iterator[Triple]:
    if found := list(_arguments(t, clause)):
        for subject, span in _subjects(t, clause, RESTRICTED):
            for relation, head, phrase, form in found:
                yield Triple(
                    span, relation, [_object(t, head, phrase) if head > clause.verb else phrase], subject, head, form
                )


def _arguments(t: Trees, clause: Clause) -> Iterator[tuple[list[Span], int, Span, str]]:
    predicate, objects, verb = clause.predicate, clause.objects, clause.verbs[-1]
    if clause.recipient is not None:
        predicate = [*predicate, noun_phrase(t, clause.recipient, WITH_OF)]
    if len(objects) > 1:  # "called the mill a ruin"
        predicate, objects = [*predicate, noun_phrase(t, objects[0], WITH_OF)], objects[1:2]
    carried = [predicate]
    for first in objects:
        carried = []
        for head, phrase in _argument(
            t, first, WITH_OF if first < verb else RESTRICTED if t.dep[first] != "acomp" else BARE
        ):
            bare = noun_phrase(t, head, BARE)
            further = list(_noun_arguments(t, [*predicate, bare], head, bare)) if head > verb else []
            if not (further and t.pos[head] in ("ADJ", "VERB")):
                yield (
                    predicate,
                    head,
                    phrase if t.dep[first] == "acomp" or head < verb else noun_phrase(t, head, WITH_OF),
                    t.dep[first] if first > verb else "gap",
                )
            yield from further
            carried.append([*predicate, noun_phrase(t, head, WITH_OF)] if head > verb else predicate)
    for place, (preposition, first) in enumerate(clause.phrases):
        form = (
            "fronted"
            if preposition[0] < clause.verb
            else "after object"
            if objects
            else "later"
            if place and clause.phrases[place - 1][0][0] > verb
            else "first"
        )
        for relation in carried:
            for head, phrase in _argument(t, first, WITH_OF):
                yield [*relation, preposition], head, phrase, f"{form} phrase"
                if form != "fronted" and t.right[head] > head > verb:
                    bare = noun_phrase(t, head, BARE)
                    yield from _noun_arguments(t, [*relation, preposition, bare], head, bare)
    for head in clause.complements:
        if not objects and (head > verb or "," in t.word[t.right[head] : t.left[clause.subject]]):  # "…, she said"
            yield predicate, head, trimmed(t, *t.subtree(head)), "clause"
    if not (objects or clause.phrases or clause.complements):
        if len(clause.verbs) > 1:  # "tried to leave"
            start = t.left[verb]
            yield [span for span in predicate if span[1] < start], verb, (start, predicate[-1][1]), "infinitive"
        for head in clause.adverbials:
            if t.dep[head] != "advcl" and (head > verb or t.child(head, "npadvmod") is not None):  # "two days later"
                yield predicate, head, trimmed(t, *t.subtree(head)), "adverbial"


def _noun_arguments(
    t: Trees, relation: list[Span], noun: int, bare: Span
) -> Iterator[tuple[list[Span], int, Span, str]]:
    """Paris is the capital of France. The drug is active against mites."""
    for child in t.children(noun):
        if child == bare[1] + 1 and t.dep[child] == "prep" and t.word[child] not in EXAMPLES:
            for preposition, first in prepositional_phrases(t, child):
                form = (
                    "adjective's phrase"
                    if t.pos[noun] in ("ADJ", "VERB")
                    else "of phrase"
                    if t.word[child] == "of"
                    else "noun's phrase"
                )
                for head, phrase in _argument(t, first, WITH_OF):
                    yield [*relation, preposition], head, phrase, form


def whole_fact(t: Trees, clause: Clause) -> Iterator[Triple]:
    """Everything that the clause says of its subject, with what stood before the verb put last."""
    verb, predicate = clause.verbs[-1], clause.predicate
    heads = [*clause.objects, *([] if clause.recipient is None else [clause.recipient])]
    parts = [noun_phrase(t, head, WHOLE if head > verb else WITH_OF) for head in heads]
    for preposition, head in clause.phrases:
        phrase = (
            _argument(t, head, WHOLE)[0][1]
            if t.pos[head] in ("VERB", "AUX")
            else noun_phrase(t, head, WHOLE if head > preposition[0] else WITH_OF)
        )
        parts += [(preposition[0], phrase[1])] if head > preposition[0] else [phrase]
    adverbials = [head for head in clause.adverbials if _is_kept(t, head, verb)]
    parts += [trimmed(t, *t.subtree(head)) for head in (*clause.complements, *adverbials)]
    parts.sort(key=lambda span: (span[0] < verb, span))
    if not parts and len(clause.verbs) > 1:
        predicate, parts = [span for span in predicate if span[1] < t.left[verb]], [(t.left[verb], predicate[-1][1])]
    if parts:
        leading = [
            preposition
            for preposition, _ in clause.phrases
            if preposition[0] == parts[0][0] > verb and preposition[1] < parts[0][1]
        ]
        leading += (
            [(parts[0][0],) * 2]
            if clause.complements and t.word[parts[0][0]] == "that" and parts[0][0] < parts[0][1]
            else []
        )
        inner = [
            t.subtree(head)
            for head in clause.adverbials
            if t.right[clause.subject] < t.left[head] <= head < verb and t.dep[head] == "advmod"
        ]
        predicate = sorted({*predicate, *(span for span in inner if span not in parts)})
        if leading:
            predicate, parts = [*predicate, leading[0]], [(leading[0][1] + 1, parts[0][1]), *parts[1:]]
        ((subject, span),) = _subjects(t, clause, WHOLE)
        head = next(iter([*heads, *(head for _, head in clause.phrases), *clause.complements, *adverbials]), verb)
        form = "object" if heads else "phrase" if clause.phrases else "clause" if clause.complements else "adverbial"
        yield Triple(span, predicate, parts, subject, head, form)


def _is_kept(t: Trees, adverbial: int, verb: int) -> bool:
    """A participle's clause has facts of its own, and "however" says nothing."""
    if t.dep[adverbial] == "advcl":
        return adverbial > verb and t.word[t.left[adverbial] - 1] != ","
    return adverbial > verb or t.dep[adverbial] == "npadvmod" or t.right[adverbial] > t.left[adverbial]


def implied_facts(t: Trees, first: int, last: int) -> Iterator[Triple]:
    """What a noun phrase says without a verb."""
    dep = t.dep
    for token in range(first, last + 1):
        if dep[token] == "appos":
            yield from apposition(t, token)
        elif dep[token] == "poss":
            yield from possessive(t, token)


def apposition(t: Trees, second: int) -> Iterator[Triple]:
    """Ada Lovel, a poet, … The poet, Ada Lovel, …"""
    first, before = t.head[second], t.word[t.left[second] - 1]
    name, description = (second, first) if t.pos[second] == "PROPN" and t.pos[first] == "NOUN" else (first, second)
    is_described = t.pos[description] == "NOUN" or t.word[t.left[description]] in ("a", "an", "the")
    is_listed = t.child(second, "conj") is not None and t.word[t.left[second]] not in ("a", "an", "the")
    if (
        second > first
        and t.pos[name] in ("PROPN", "NOUN")
        and is_described
        and not is_listed
        and before in (",", t.word[first])
    ):
        spans = {
            first: trimmed(
                t, noun_phrase(t, first, BARE)[0], min(noun_phrase(t, first, WITH_OF)[1], t.left[second] - 1)
            )
        }
        spans[second] = noun_phrase(t, second, RESTRICTED)
        verb = "are" if t.tag[name] in ("NNS", "NNPS") else "is"
        yield Triple(spans[name], verb, [spans[description]], name, description, "apposition")


def possessive(t: Trees, owner: int) -> Iterator[Triple]:
    """Ada's mill."""
    thing = t.head[owner]
    if t.pos[owner] == "PROPN" and t.pos[thing] == "NOUN" and t.tag[t.right[owner]] == "POS" and t.right[owner] < thing:
        owned = trimmed(t, t.right[owner] + 1, noun_phrase(t, thing, WITH_OF)[1])
        yield Triple(trimmed(t, t.left[owner], t.right[owner] - 1), "has", [owned], owner, thing, "possessive")
