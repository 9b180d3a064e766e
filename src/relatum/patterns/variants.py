"""The variants of a phrase that certainly mean the same, or certainly the inverse."""

import re
from typing import NamedTuple

from relatum.patterns.lexicon import Lexicon
from relatum.patterns.slots import split_slots

_BE = {"be", "is", "are", "was", "were", "am", "been", "being", "'re", "'m"}
_HAVE, _DO = {"have", "has", "had", "'ve"}, {"do", "does", "did", "will", "'ll"}
_SKIPPED = {"a", "an", "the", "also"}
_BEFORE_A_VERB = {"not", "never", "also", "already", "since", "always"}
_PREPOSITIONS = """about across after against along among around as at before behind between by down for from in into
    near of off on onto out over through to under up upon with within"""
PREPOSITIONS = set(_PREPOSITIONS.split())
_PARTICIPLE = re.compile(
    r".*(ed|[a-z]{2}en|wn)|(bought|brought|built|caught|done|found|held|kept|led|left|lost|made|met|paid|put|run|sent|set|shot|sold|struck|sung|taught|told|won|become|come|hit|cut|read|said|spread|fed|bound|borne)"
)
_ROLES = {"within": "in", "into": "in", "at": "in", "upon": "on", "onto": "on", "from": "of"}
_STANCES = dict.fromkeys(("can", "could", "may", "might", "able", "allow", "capable"), "may")
_STANCES |= dict.fromkeys(("must", "should"), "must") | dict.fromkeys(("not", "never", "no", "cannot"), "not")
_SYMBOLS = re.compile(r"[<>=≤≥≠+#%&|~^¬→←]|!(?==)")
_DEGREE = re.compile(r".*(er|est)|more|most|less|least|worse|worst")


class Reading(NamedTuple):
    """Phrases with one `core` say the same if they agree in `is_turned`, and else the inverse."""

    core: tuple[str, ...]
    is_turned: bool
    is_passive: bool  # in its words, whichever way its slots stand


def read_phrase(phrase: str, lexicon: Lexicon) -> Reading:
    """Case, inflection, tense, aspect, articles and the ways of joining words make no difference. A modal does."""
    text, is_turned = split_slots(phrase)
    words = [word for word in lexicon.words(text) if word not in _SKIPPED] or lexicon.words(text)
    words = ["not" if word == "n't" else word for word in words]
    kept: list[str] = []
    for place, word in enumerate(words):
        following = next((later for later in words[place + 1 :] if later not in _BEFORE_A_VERB), "")
        is_front = all(earlier in _BE | _BEFORE_A_VERB or place < 2 for earlier in kept)
        is_auxiliary = (
            (word in _HAVE and (following == "been" or _is_verb_form(following, words)))
            or (
                word in _DO
                and following
                and ("not" in words or word in ("will", "'ll"))
                and following not in PREPOSITIONS
            )
            or (
                word in _BE
                and following.endswith("ing")
                and (following == "being" or _is_verb_form(following, words, lexicon))
            )
        )
        if not (is_front and is_auxiliary):
            kept.append(word)
    # "found" is also a verb of its own, and "larger" and "largest" say more than "large".
    core = [word if _DEGREE.fullmatch(word) else "be" if word in _BE else lexicon.lemma(word) for word in kept]
    start = next((place for place, word in enumerate(core) if word not in ("be", "not")), 0)
    is_passive = (
        len(kept) > start + 1 and kept[-1] == "by" and (start > 0 or len(kept) == 2)
        and ("be" in core[:start] or bool(_PARTICIPLE.fullmatch(kept[0])))
        and all(word in PREPOSITIONS for word in kept[start + 1 : -1])
    )  # fmt: skip
    if is_passive and "be" in core[:start]:
        core, is_turned = [word for word in core[:-1] if word != "be"], not is_turned
    return Reading((*core, *_SYMBOLS.findall(text)) or (phrase,), is_turned, is_passive)


def _is_verb_form(word: str, words: list[str], lexicon: Lexicon | None = None) -> bool:
    """A participle that heads the phrase, and not one that describes a noun, as in "has limited support for"."""
    is_inflected = lexicon.lemma(word) != word if lexicon else bool(_PARTICIPLE.fullmatch(word))
    after = words[words.index(word) + 1 :][:1] if word else []
    return is_inflected and (not after or after[0] in PREPOSITIONS)


def _stance(reading: Reading) -> set[str]:
    return {_STANCES[word] for word in reading.core if word in _STANCES}


def conflict(a: Reading, b: Reading) -> bool:
    """Whether two phrases certainly differ, though entailment models often hold them to be the same.

    One verb does under another modal ("can use", "uses") or with other roles ("used in", "used by").
    """
    if ("only" in a.core) != ("only" in b.core):
        return True
    words, others = ([word for word in reading.core if word not in PREPOSITIONS] for reading in (a, b))
    if words[-1:] != others[-1:] or not words:
        return False
    roles, other_roles = ([_ROLES.get(w, w) for w in reading.core[-1:] if w in PREPOSITIONS] for reading in (a, b))
    is_alike = all((helper in words) == (helper in others) for helper in ("be", "have"))
    return _stance(a) != _stance(b) or (roles != other_roles and (is_alike or bool(roles and other_roles)))
