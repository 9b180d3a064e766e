"""Whether a sentence asserts what a clause says, denies it, or only entertains it."""

from collections.abc import Iterable

from relatum.annotation.trees import Trees

NEGATORS = frozenset(("not", "n't", "n’t", "never", "no", "neither", "nor", "none", "nobody", "nothing", "cannot"))
MODALS = frozenset(("may", "might", "could", "would", "should", "'d", "ought"))
HEDGING_ADVERBS = frozenset(
    """perhaps maybe possibly probably presumably apparently allegedly reportedly supposedly potentially likely
    seemingly purportedly arguably conceivably hopefully putatively""".split()
)
_CONDITIONS = frozenset(
    ("if", "unless", "whether", "provided", "assuming", "suppose", "supposing", "lest", "providing")
)
# Verbs, adjectives and nouns whose complement is true if they are, and those whose complement is then false.
_FACTIVE = frozenset(
    """know show find demonstrate prove confirm reveal discover establish note notice observe realize realise regret
    remember recall learn admit acknowledge conclude mean ensure see clear true fact evident manage begin start continue
    use cause force make help able go come happen get serve keep""".split()
)
DENYING = frozenset(
    "deny refute disprove false untrue myth fail refuse neglect forget unable cease stop decline".split()
)
# Verbs and adjectives that leave their infinitive open.
UNREAL = frozenset(
    """think believe seem appear say report allege claim suspect suppose presume assume expect consider estimate predict
    hypothesize postulate propose rumor rumour likely unlikely possible plan intend hope want wish try attempt seek aim
    threaten promise agree offer decide schedule urge ask need pretend""".split()
)
# A sentence with none of these lemmas denies nothing.
DENIAL_CUES = NEGATORS | DENYING | {"without", "unlikely", "unrelated", "rather", "instead"}


def is_denied(t: Trees, verb: int) -> bool:
    """ "does not cause", "never causes", "no longer causes"; not "not only causes"."""
    for child in t.children(verb):
        label, word = t.dep[child], t.word[child]
        if label in ("neg", "advmod", "preconj", "aux"):
            if word in NEGATORS and t.word[child + 1 : child + 2] not in (["only"], ["just"]):
                return True
            if word == "longer" and t.word[child - 1] == "no":
                return True
    return False


def is_negative_phrase(t: Trees, head: int) -> bool:
    """ "no drug", "none of them", "neither A nor B", "not A but B"."""
    first = head
    while t.dep[first] == "conj":
        first = t.head[first]
    opening = t.word[t.left[first]]
    if t.text((head, head)) == "None" and t.word[head + 1 : head + 2] != ["of"]:  # a value in a program
        return False
    if opening == "neither" or (head == first and t.word[head] in NEGATORS):
        return True
    own, above = t.left[head], t.head[head]
    if t.dep[head] == "pobj" and t.dep[above] == "conj" and t.word[above - 1] == "not":  # from A, and not from B
        return True
    if t.word[own] not in NEGATORS or own == head:
        return t.dep[head] == "conj" and t.word[own - 1] == "not" and t.word[own] != "only"
    return t.word[own + 1] not in ("only", "just", "more", "less", "fewer", "later", ".")


def stance(t: Trees, verbs: list[int], auxiliaries: Iterable[int], is_question: bool) -> tuple[bool, bool]:
    """Whether the clause of these verbs, each of which controls the next, is negated and whether it is hedged."""
    negated, hedged = False, is_question
    for token in auxiliaries:
        hedged = hedged or t.word[token] in MODALS
        if t.head[token] not in verbs and t.dep[token] == "neg":  # shared with an earlier conjunct
            negated = True
    for verb in verbs:
        negated ^= is_denied(t, verb)
        hedged = hedged or _is_tentative(t, verb)
    for verb in verbs[1:]:
        governor = t.lemma[t.head[verb]]
        negated ^= governor in DENYING
        hedged = hedged or governor in UNREAL
    denied, doubted = _embedding(t, verbs[0])
    return negated != denied, hedged or doubted


def is_a_condition(t: Trees, verb: int) -> bool:
    """The verb of "if it rains or snows"."""
    while t.dep[verb] == "conj" and t.word[t.left[verb]] not in _CONDITIONS:
        verb = t.head[verb]
    return t.dep[verb] != "ROOT" and t.word[t.left[verb]] in _CONDITIONS


def _is_tentative(t: Trees, verb: int) -> bool:
    for child in t.children(verb):
        label, word = t.dep[child], t.word[child]
        if (label == "aux" and word in MODALS) or (label == "advmod" and word in HEDGING_ADVERBS):
            return True
        if label == "mark" and word in _CONDITIONS:
            return True
        if label == "advcl" and (
            t.word[t.left[child]] in _CONDITIONS or t.word[t.left[child] + 1 : t.left[child] + 2] == ["if"]
        ):
            return True
        if word == "according" or (label == "parataxis" and t.lemma[child] in UNREAL):
            return True
    return False


def _embedding(t: Trees, verb: int) -> tuple[bool, bool]:
    """What the clauses above this one make of it: "denied that", "claims that", "it is not true that"."""
    label, above = t.dep[verb], t.head[verb]
    if label == "conj":
        denied, doubted = _embedding(t, above)
        is_own_clause = t.child(verb, "nsubj", "nsubjpass") is not None and t.dep[above] == "ROOT"
        return denied, doubted or (not is_own_clause and _is_tentative(t, above))
    if label not in ("ccomp", "acl", "xcomp", "csubj", "pcomp") or (label == "acl" and t.child(verb, "mark") is None):
        return False, False
    if verb < above and any(word in (";", ":") for word in t.word[verb:above]):  # two sentences in one
        return False, False
    governor = t.child(above, "acomp", "attr") if t.lemma[above] == "be" else None
    lemma = t.lemma[above if governor is None else governor]
    is_negative = is_denied(t, above) or (t.pos[above] == "NOUN" and is_negative_phrase(t, above))
    denied, doubted = _embedding(t, above)
    if lemma in DENYING or (lemma == "true" and is_negative):
        return (lemma == "true" or not is_negative) != denied, True
    speaker = t.child(above, "nsubj")
    is_own_word = lemma in ("report", "say", "state") and speaker is not None and t.word[speaker] in ("we", "i")
    return denied, doubted or is_negative or not (lemma in _FACTIVE or is_own_word) or _is_tentative(t, above)


def denies_a_link(t: Trees, a: int, b: int) -> bool:
    """Whether what joins two tokens is denied: "A did not cause B", "no A causes B", "no sign that A causes B"."""
    above_a, above_b = _upwards(t, a), _upwards(t, b)
    top = next((token for token in above_a if token in above_b), None)
    if top is None:
        return False
    path = above_a[: above_a.index(top) + 1] + above_b[: above_b.index(top)]
    for token in path:
        if t.pos[token] in ("VERB", "AUX"):
            is_shared = t.dep[token] == "conj" and t.word[token - 1] in ("or", "nor") and is_denied(t, t.head[token])
            is_failure = t.lemma[token] in ("fail", "refuse") and t.child(token, "xcomp") in path
            if is_shared or is_failure or is_denied(t, token):
                return True
        elif t.word[token] in ("without", "unlikely", "unable", "unrelated") or (
            token != top and _is_ruled_out(t, token)
        ):
            return True
    for token in above_a[above_a.index(top) :]:
        is_complement = t.dep[token] in ("ccomp", "xcomp", "csubj", "pcomp") or t.child(token, "mark") is not None
        if t.dep[token] in ("advcl", "relcl") or (
            t.pos[token] in ("VERB", "AUX") and t.dep[token] != "conj" and not is_complement
        ):
            break
        governor = t.head[token]
        verdicts = [governor, *(child for child in t.children(governor) if t.dep[child] in ("attr", "acomp", "nsubj"))]
        if is_complement and token != governor and not any(word in (";", ":") for word in t.word[token:governor]):
            is_negative = is_denied(t, governor) or any(t.word[t.left[n]] in NEGATORS for n in verdicts)
            if is_negative or any(t.lemma[n] in DENYING or t.word[n] == "unlikely" for n in verdicts):
                return True
    return False


def _is_ruled_out(t: Trees, token: int) -> bool:
    before = t.word[max(0, t.left[token] - 2) : t.left[token]]
    return is_denied(t, token) or is_negative_phrase(t, token) or before in (["rather", "than"], ["instead", "of"])


def _upwards(t: Trees, token: int) -> list[int]:
    found = [token]
    while t.head[found[-1]] != found[-1]:
        found.append(t.head[found[-1]])
    return found
