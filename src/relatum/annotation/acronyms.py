"""The acronyms that a text defines, as in "write-ahead log (WAL)", after Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator

_BRACKET = re.compile(r"\s\(\s?([^()]{2,80}?)\s?(?:[;,][^()]*)?\)")
_SHORT = re.compile(r"(?=.*[A-Z].*[A-Z\d])[A-Za-z][\w&/.-]{1,9}")
_BREAK = re.compile(r"[,;:()\[\]\"“”]")
_FUNCTION_WORDS = frozenset("a an the of in on for with and or to by as at is are was were that from".split())
_OF_A_CLAUSE = frozenset("which who when where if see is are was were does do can will has have not".split())
MAX_LONG_FORM = 120  # characters


def is_acronym(word: str) -> bool:
    return bool(_SHORT.fullmatch(word))


def definitions(sentence: str) -> Iterator[tuple[str, str]]:
    """Each acronym, in the singular, and its long form as written."""
    for match in _BRACKET.finditer(sentence):
        before = _BREAK.split(sentence[max(0, match.start() - MAX_LONG_FORM) : match.start()])[-1].split()
        if is_acronym(short := match[1]):
            long = _long_form(short.removesuffix("s"), before)
        elif before and is_acronym(short := before[-1]):
            words = match[1].split()  # a long form, or else a remark
            is_long_form = _OF_A_CLAUSE.isdisjoint(words) and _long_form(short.removesuffix("s"), words) == match[1]
            long = match[1] if is_long_form else None
        else:
            continue
        if (
            long
            and len(long) > len(short) + 2
            and short not in long.split()
            and not (len(short) > 4 and long.upper().startswith(short))
        ):
            yield short.removesuffix("s"), long


def _long_form(short: str, words: list[str]) -> str | None:
    """The fewest last words that start with the acronym's first letter and hold its others in order."""
    letters = [letter for letter in short.lower() if letter.isalnum()]
    last = words[-len(letters) :]  # in any order, as in myotonic dystrophy (DM)
    if sorted(word[0].lower() for word in last) == sorted(letters) and last[0].lower() not in _FUNCTION_WORDS:
        return " ".join(last)
    pattern = re.compile(".*?".join(map(re.escape, letters)))
    for count in range(1, min(len(words), len(letters) + 3) + 1):
        phrase = " ".join(words[-count:])
        if words[-count].lower() not in _FUNCTION_WORDS and pattern.match(phrase.lower()):
            return phrase
    return None
