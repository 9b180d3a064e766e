"""Which triples come of a wrong parse, and which would mislead a reader who has not seen their sentence."""

import re

from relatum.annotation.trees import Span, Trees
from relatum.facts.clauses import Clause
from relatum.facts.wording import Triple

_QUESTION_WORDS = ("WDT", "WP", "WP$", "WRB")
_CODE = re.compile(r"[=|\\{}<>*@\[\]]|::|->|\(\$|\.\.\.")
_INDEFINITE = frozenset(
    ("everything", "something", "anything", "someone", "anyone", "everyone", "others", "ones", "same")
)
_TEMPORAL = frozenset(
    ("when", "whenever", "until", "once", "where", "wherever", "before", "after", "so", "how", "why", "what", "which")
)
# With no more than a preposition these say how the text goes on, and nothing of its subject.
_IDIOMS = frozenset(
    """contrast instance example addition turn date fact general particular practice effect order summary conclusion
    course case way fashion manner reason purpose extent time moment present least part principle detail respect regard
    comparison essence short total hand""".split()
)
_VERBAL = frozenset(
    """take:place take:care take:advantage take:part take:effect keep:track make:use make:sense give:rise
    pay:attention play:role""".split()
)
_NAMES = ("PROPN", "NUM")


def is_broken(t: Trees, triple: Triple, clause: Clause | None, parts: tuple[str, str, str]) -> bool:
    for first, last in (triple.subject, triple.object[0]):
        if t.tag[first] in _QUESTION_WORDS and (
            first == last
            or first == triple.subject[0]
            or (t.dep[triple.object_head] == "ccomp" and t.tag[first] == "WDT" and t.word[first] != "that")
        ):
            return True
        if (
            t.pos[last] == "PUNCT"
            if first == last
            else t.tag[last] in ("IN", "WDT", "CC", "TO") or t.word[last] in ("the", "a")
        ):
            return True
        if _cuts_a_word(t, t.start[first] - 1, -1) or _cuts_a_word(t, t.end[last], 1):
            return True
    whole = " ".join(parts)
    if not any(map(str.isalnum, parts[2])):
        return True
    if (
        whole.count("(") != whole.count(")")
        or _CODE.search(parts[1])
        or (_CODE.search(whole) and t.word[triple.object[0][0]] != "$")
    ):
        return True
    return clause is not None and (
        _cuts_a_word(t, t.end[clause.verb], 1)
        or _disagrees(t, clause)
        or t.pos[clause.subject] in ("ADP", "ADV", "AUX")
    )


def _cuts_a_word(t: Trees, place: int, step: int) -> bool:
    return (
        t.characters[place : place + 1] in ("-", "_", "/") and t.characters[place + step : place + step + 1].isalnum()
    )


def _disagrees(t: Trees, clause: Clause) -> bool:
    """In "Phenylalanine hydroxylase gene haplotypes", a noun has been taken for the verb."""
    verb, subject = clause.verb, clause.subject
    if clause.kind != "main" or clause.predicate[0][0] != verb or t.pos[verb] != "VERB":
        return False
    is_singular = t.tag[subject] in ("NN", "NNP") and t.child(subject, "conj", "prep") is None
    return (
        t.tag[verb] == "VBG"
        or (t.tag[verb] == "VB" and t.tag[subject] != "NNS" and t.child(subject, "conj") is None)
        or (t.tag[verb] == "VBP" and is_singular)
        or (t.tag[verb] == "VBZ" and t.tag[subject] == "NNS" and t.right[subject] == subject)
    )


def only_restricts(t: Trees, clause: Clause, triple: Triple) -> bool:
    """ "Messages that name a file are logged" does not say that messages name a file. A past event did happen."""
    verb = clause.verb
    while t.dep[verb] == "conj":
        verb = t.head[verb]
    if t.dep[verb] not in ("relcl", "acl") or t.child(verb, "mark") is not None:
        return False
    noun, opening = t.head[verb], t.left[verb]
    if (
        "," in t.word[opening - 1 : opening + 1]
        or t.tag[verb] == "VBD"
        or (clause.kind != "embedded" and clause.subject != noun)
    ):
        return False
    return not (_is_named(t, triple.subject) or (t.tag[verb] == "VBN" and _is_named(t, triple.object[0])))


def sets_a_scene(t: Trees, clause: Clause) -> bool:
    """ "until the index becomes valid", "how the planner works", "for the server to start"."""
    verb = clause.verb
    while t.dep[verb] == "conj":
        verb = t.head[verb]
    if t.dep[verb] not in ("advcl", "ccomp", "pcomp", "csubj") or clause.kind == "free participle":
        return False
    is_finite = t.tag[clause.predicate[0][0]] in ("VBZ", "VBP", "VBD", "MD")
    return not is_finite or (t.word[t.left[verb]] in _TEMPORAL and t.tag[clause.predicate[0][0]] != "VBD")


def is_empty(t: Trees, triple: Triple) -> bool:
    """ "in contrast", "originated recently", "everything depends on it"."""
    (start, end), head = triple.object[0], triple.object_head
    if len(triple.object) > 1:
        return False
    if t.word[triple.subject[1]] in _INDEFINITE:
        return True
    if f"{t.lemma[t.head[head]]}:{t.word[head]}" in _VERBAL:
        return True
    if triple.form.endswith("phrase") and t.lemma[head] in _IDIOMS and end == head and end - start < 3:
        return True
    return start == end and (t.pos[head] == "ADV" or t.word[head] in _INDEFINITE)


def skips_too_much(t: Trees, triple: Triple) -> bool:
    """ "has scores | to BRCA2" from "has scores for linkage to BRCA2". A name, date or amount can stand anywhere."""
    if isinstance(triple.relation, str) or len(triple.relation) < 2 or not triple.form.endswith(" phrase"):
        return False
    steps = zip(triple.relation, triple.relation[1:], strict=False)
    skipped = [token for (_, end), (start, _) in steps for token in (range(end + 1, start) if start > end else [start])]
    return (
        any(t.pos[token] not in ("ADV", "PUNCT") for token in skipped)
        and not _is_named(t, triple.object[0])
        and t.word[triple.relation[-1][0]] != "by"
    )


def _is_named(t: Trees, span: Span) -> bool:
    return any(pos in _NAMES for pos in t.pos[span[0] : span[1] + 1])


def _tells_of_events(t: Trees, token: int) -> bool:
    """In the past tense, each part of a sentence did happen. In the present, the whole states a rule."""
    while t.head[token] != token:
        token = t.head[token]
    auxiliary = t.child(token, "aux", "auxpass")
    return t.tag[token if auxiliary is None else auxiliary] == "VBD"


def misleads(t: Trees, triple: Triple, clause: Clause | None) -> bool:
    if is_empty(t, triple):
        return True
    is_doubtful = clause and (only_restricts(t, clause, triple) or sets_a_scene(t, clause) or skips_too_much(t, triple))
    return bool(is_doubtful) and not _tells_of_events(t, triple.subject_head)
