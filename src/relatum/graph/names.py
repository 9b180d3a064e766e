"""The differences between two names that certainly make no difference."""

import functools
import re
import unicodedata
from collections.abc import Mapping

from relatum.annotation.acronyms import is_acronym

SHORT_CAPITALS = 3  # up to this many letters, "US" and "WHO" are not "us" and "who"
_ACCENT = re.compile(r"(?<=[A-Za-z])[\u0300-\u036f]+")
_POSSESSIVE = re.compile(r"(?<=\w)'s\b|(?<=s)'(?= )")
_DOTTED = re.compile(r"\b(?:[A-Z]\.){2,}|\b(?:[A-Z]\.)+[A-Z]\b")
_HYPHEN = re.compile(r"(?<=[^\W_])-(?=[^\W\d_])|(?<=[^\W\d_])-(?=\d)")
_SPACED_HYPHEN = re.compile(r"(?<=\w) - (?=[^\W\d_])")
_SPACE = re.compile(r"(?<!\d) (?![ivx]+\b)| (?=[^\W\d_])(?![ivx]+\b)")  # "1 2" is not "12", nor "type i i" "type ii"
_MARKS = str.maketrans(dict.fromkeys("‐‑‒–−", "-") | dict.fromkeys("‘’", "'") | dict.fromkeys('"“”®™'))
_BRITISH = {
    r"(?<=\w{3})our(?=(s|ed|ing|al|able|ite|hood|less|ful)?s?$)|(?<=^od)our": "or",
    r"(?<=\w{2}[iy])s(?=(e|ed|er|ing|ation|ational|able)s?$)(?<=\w{5})": "z",
    r"(?<=\w\w[tb])re(?=s?$)": "er",
    r"(?<=h)ae(?=m)|ae(?=mi[ac]|sthe|tiol)|(?<=p)ae(?=d)|(?<=gyn)ae|(?<=arch)ae(?=o)|(?<=^[fc])ae(?=c)": "e",
    r"oe(?=dem|soph|stro|liac)|(?<=rrh)oe|(?<=^f)oe(?=t)": "e",
    r"(?<=\w{3}[ae])ll(?=(ed|ing|er)s?$)": "l",
    r"(?<=log)ue(?=s?$)": "",
    r"(?<=^defen|^offen|^licen)c": "s",
    r"(?<=gram)me(?=s?$)": "",
    r"(?<=sul)ph": "f",
    r"(?<=leu)c(?=o)": "k",
    r"^grey": "gray",
    r"^aluminium": "aluminum",
    r"(?<=^mo)u(?=ld)": "",
    r"^ageing": "aging",
    r"(?<=dg)e(?=ment)": "",
}
_SPELLINGS = [(re.compile(british), american) for british, american in _BRITISH.items()]


@functools.lru_cache(1 << 18)
def _word(word: str) -> str:
    if is_acronym(word):
        return word.removesuffix("s") if word[:-1].isupper() else word
    word = word.casefold()
    for british, american in _SPELLINGS if word.isalpha() else ():
        word = british.sub(american, word)
    return word


def meaning_of(name: str) -> str:
    """Words in one spelling, without hyphens, accents or possessives. Only acronyms keep their capitals."""
    if not name.replace(" ", "").isalpha() or not name.isascii():
        name = _ACCENT.sub("", unicodedata.normalize("NFD", name.translate(_MARKS)))
        name = _DOTTED.sub(lambda dotted: dotted[0].replace(".", ""), _POSSESSIVE.sub("", name))
        name = " ".join(_HYPHEN.sub("" if word.isupper() else " ", word) for word in name.split())
        name = _SPACED_HYPHEN.sub(" ", name)
    return " ".join(map(_word, name.split()))


def spelt_out(meaning: str, acronyms: Mapping[str, str]) -> str:
    """`acronyms` gives meanings for meanings."""
    return acronyms.get(meaning) or " ".join(acronyms.get(word, word) for word in meaning.split())


def key_of(meaning: str) -> str:
    """Names with one key are one entity."""
    return meaning if len(meaning) <= SHORT_CAPITALS and meaning.isupper() else _closed_up(meaning)


def folded(name: str) -> str:
    """What a name is looked up by."""
    return _closed_up(meaning_of(name))


def _closed_up(meaning: str) -> str:
    return _SPACE.sub("", meaning if meaning.islower() else " ".join(map(_word, meaning.lower().split())))
