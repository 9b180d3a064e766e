"""Which phrases of parsed text name an entity, and under what name."""

import re
from collections.abc import Set
from typing import NamedTuple

from relatum.annotation.plurals import singular_of
from relatum.annotation.trees import Span, Trees
from relatum.pairs.stated.lexicon import EMPTY, INVARIANT

MAX_TOKENS = 14  # what is longer describes, and names nothing
_OPENERS = frozenset(
    """a an the all each every any both either neither no not some many most several only also even just almost nearly
    various certain " “ ‘ ' • * ,""".split()
)
_PARTITIVE = frozenset("all each any both either neither none some many most several one".split())
_POINTERS = frozenset("this these that those such other another same which what whose".split())
_VAGUE = frozenset(
    """following present current previous above latter former first second third last next new different similar main
    further additional recent whole entire given particular specific two three four five few more single""".split()
)
_BARE = EMPTY | frozenset(
    """study finding analysis evidence paper report section chapter table figure author conclusion observation approach
    method problem issue effect role feature option question answer idea rest end lack need possibility addition total
    amount level group set term word list version process event activity condition factor basis variety range half
    percent default one individual former latter following today everything everyone someone anyone nothing""".split()
) - {"table", "option"}
_ASIDE = re.compile(r" \([^()]*(\)|$)| \[[^\[\]]*(\]|$)")
_LETTER = re.compile(r"[^\W\d_]")


class Mention(NamedTuple):
    span: Span
    text: str  # as written, but for asides and the capital that opens a sentence
    singular: str
    is_name: bool  # made of proper nouns alone


def head_of(t: Trees, span: Span) -> int:
    first, last = span
    return next((n for n in range(last, first - 1, -1) if t.head[n] == n or not first <= t.head[n] <= last), last)


def mention(
    t: Trees, span: Span, head: int, opening: int, plurals: Set[str], is_checked: bool = False
) -> Mention | None:
    """`opening` is the sentence's first token, which the tagger often takes for a name. `plurals` are the document's.

    Of a term that `is_checked`, only the form is tidied.
    """
    first, last = span
    while not is_checked and t.word[head] in _PARTITIVE and head + 1 < last and t.word[head + 1] == "of":
        first, head = head + 2, head_of(t, (head + 2, last))
    while first < head and t.word[first] in _OPENERS and (first == opening or t.pos[first] != "PROPN"):
        first += 1
    while last > head and t.word[last] in ('"', "”", "’", "'", ",", ".", ";", ":"):
        last -= 1
    if not is_checked and not _is_entity(t, first, head, last):
        return None
    before, word = t.characters[t.start[first] : t.start[head]], t.text((head, head))
    singular, after = word, t.characters[t.end[head] : t.end[last]]
    is_plural = t.tag[head] == "NNS" or (t.word[head] in plurals and (head == opening or word.islower()))
    if is_plural and word[1:].islower() and word.isalpha() and t.word[head] not in INVARIANT:
        singular = singular_of(t.word[head], t.lemma[head])
        singular = word[0] + singular[1:] if word[0].lower() == singular[0] else singular
    forms = [_tidy(before + form + after) for form in (word, singular)]
    if (
        first == opening
        and (t.pos[first] != "PROPN" or (is_plural and first == head))
        and t.text((first, first))[1:].islower()
        and not any(word.istitle() for word in forms[0].split()[1:2])  # Canadian English
    ):
        forms = [form[:1].lower() + form[1:] for form in forms]
    if not forms[0] or forms[1] == "self" or (not is_checked and forms[1] in _BARE):
        return None
    is_name = all(t.pos[n] == "PROPN" or t.word[n] == "-" for n in range(first, last + 1))
    return Mention((first, last), forms[0], forms[1], is_name)


def _tidy(name: str) -> str:
    return re.sub('["“”]', "", _ASIDE.sub("", name)).strip(" ,")


def _is_entity(t: Trees, first: int, head: int, last: int) -> bool:
    if t.pos[head] not in ("NOUN", "PROPN", "NUM", "X") or last - first >= MAX_TOKENS or not first <= head <= last:
        return False
    words = t.word[first : last + 1]
    if (
        words[0] in _POINTERS
        or {"this", "these", "those"} & set(words)
        or {"PRP", "PRP$"} & set(t.tag[first : last + 1])
    ):
        return t.pos[head] == "PROPN" and words[0] not in _POINTERS and t.tag[first] != "PRP$"  # "type I"
    if t.pos[head] == "NUM" and first == last:
        return words[0].isdecimal() and len(words[0]) == 4  # a year
    is_bare = head == last and t.lemma[head] in _BARE and t.pos[head] != "PROPN" and _VAGUE.issuperset(words[:-1])
    return not is_bare and bool(_LETTER.search("".join(words)))
