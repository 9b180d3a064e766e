"""Words that point outside their sentence: resolved where one reading is all there is, and otherwise marked."""

from relatum.annotation.modality import is_a_condition
from relatum.annotation.trees import Span, Trees
from relatum.facts.clauses import Clause
from relatum.facts.noun_phrases import WITH_OF, noun_phrase
from relatum.facts.wording import Triple

_POINTERS = frozenset(
    """he she it they him her them his its their this these those such latter former another here there we you me us our
    your my i above below itself themselves""".split()
)
_NO_CONTENT = ("DT", "CD", "PDT", "RB")
_ORGANISATIONS = frozenset(
    ("company", "firm", "group", "organization", "organisation", "agency", "bank", "band", "club")
)
_ARGUMENTS = ("nsubj", "nsubjpass", "dobj", "dative", "conj")


# Words that pick one thing out of those that the text has been discussing.
_DEICTIC = frozenset(
    """same given above below following preceding previous next current existing original old new specified referenced
    associated corresponding resulting remaining respective named selected target first second third fourth last other
    present actual underlying similar further additional various different recent possible supported two three
    four""".split()
)
# Nouns that stand for whatever the text is about: "the function", "the gene", "the latest results".
_GENERAL = frozenset(
    """action approach argument analysis behavior behaviour case change class clause code column command condition data
    default defect deletion difference disease disorder effect element entry error evidence example expression family
    feature field file finding form format function gene idea index information issue item kind level line list
    mechanism method mode model mutation name number object observation operation operator option output parameter part
    patient pattern point problem procedure process protein query reason region relation result row rule sample section
    sequence setting situation statement step string structure study subject syndrome syntax system table technique
    test thing time type value variable variant version view way word work""".split()
)


def points_back(t: Trees, head: int, span: Span) -> bool:
    """ "it", "its name", "in this section", "the given value", "the function"; and "we" or "you"."""
    first, last = span
    words = t.word[first : last + 1]
    if (
        not _POINTERS.isdisjoint(words)
        or words[0] == "that"
        or t.word[head] in ("one", "following")
        or (last == head and t.pos[head] in ("DET", "PRON", "ADJ", "NUM") and t.dep[head].startswith("nsubj"))
    ):
        return True
    if "PROPN" in t.pos[first : last + 1]:
        return False
    if not _DEICTIC.isdisjoint(t.word[first:head]) and last == head:
        return True
    return t.lemma[head] in _GENERAL and last == head and all(tag in _NO_CONTENT for tag in t.tag[first:head])


def needs_context(t: Trees, triple: Triple, clause: Clause | None, is_resolved: bool) -> bool:
    if is_in_a_fragment(t, triple.subject_head) or (clause and is_a_condition(t, clause.verb)):
        return True
    if not is_resolved and points_back(t, triple.subject_head, triple.subject):
        return True
    if not isinstance(triple.relation, str) and any(
        not _POINTERS.isdisjoint(t.word[a : b + 1]) for a, b in triple.relation
    ):
        return True
    first, last = triple.object[0]
    is_definite = (
        t.word[first] == "the" or not _POINTERS.isdisjoint(t.word[first : last + 1]) or t.word[first] == "that"
    )
    return is_definite and triple.form != "clause" and points_back(t, triple.object_head, (first, last))


def is_in_a_fragment(t: Trees, token: int) -> bool:
    """A heading or a table's cell, which says something only with its neighbours."""
    while t.head[token] != token:
        token = t.head[token]
    return t.pos[token] not in ("VERB", "AUX") or (
        t.tag[token] in ("VBN", "VBG") and t.child(token, "aux", "auxpass") is None
    )


def referent(t: Trees, subject: int, span: Span, before: Span) -> Span | None:
    """The subject of the sentence `before`, if it suits and no other argument there does."""
    words = t.word[span[0] : span[1] + 1]
    is_organisation = len(words) == 2 and words[0] == "the" and words[1] in _ORGANISATIONS
    if not (is_organisation or words in (["it"], ["they"], ["he"], ["she"])):
        return None
    verb = t.head[subject]
    if t.dep[verb] != "ROOT" or (words == ["it"] and _is_dummy(t, verb)):
        return None

    def suits(noun: int) -> bool:
        if words == ["they"]:
            return t.tag[noun] in ("NNS", "NNPS")
        return t.tag[noun] == "NNP" or (words == ["it"] and t.tag[noun] == "NN")

    found = [
        token
        for token in range(before[0], before[1] + 1)
        if t.dep[token] in _ARGUMENTS and (suits(token) or (t.pos[token] == "PRON" and t.tag[token] == "PRP"))
    ]
    if (
        len(found) != 1
        or not t.dep[found[0]].startswith("nsubj")
        or t.dep[t.head[found[0]]] != "ROOT"
        or not suits(found[0])
    ):
        return None
    others = [token for token in range(before[0], before[1] + 1) if t.dep[token] == "pobj" and suits(token)]
    is_definition = t.child(t.head[found[0]], "attr") is not None
    phrase = noun_phrase(t, found[0], WITH_OF)
    return None if (others and not is_definition) or points_back(t, found[0], phrase) else phrase


def _is_dummy(t: Trees, verb: int) -> bool:
    """ "It is easy to see", "it seems that"."""
    return t.child(verb, "ccomp") is not None or (
        t.lemma[verb] in ("be", "take") and t.child(verb, "xcomp", "advcl") is not None
    )
