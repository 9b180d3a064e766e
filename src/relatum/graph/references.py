"""What a name means within its document: an acronym's long form, or the full name that a short one follows."""

import bisect
import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from relatum.annotation.acronyms import definitions
from relatum.annotation.trees import Trees
from relatum.graph.mentions import Mention
from relatum.graph.names import meaning_of, spelt_out
from relatum.pairs.stated.pooling import as_term

REACH = 40  # sentences, from a name's last use
_TITLES = frozenset("mr mrs ms miss dr prof professor sir dame president senator judge captain".split())
_COMPANIES = frozenset("inc corp corporation ltd limited llc plc gmbh ag co incorporated".split())
_PLACES = frozenset(
    """new north south east west northern southern eastern western central upper lower great greater united san santa
    saint st los las lake mount fort port cape latin old little university college school institute company street
    river island city county state states church bank park hall house museum hospital award prize war act center centre
    party army union society association council committee court empire kingdom republic group club times sea bay
    valley road station airport foundation academy department office system""".split()
)
_OF_PERSONS = re.compile(
    r"\b([Hh]e|[Ss]he|[Hh]is|[Hh]er|him|who|said|says|told|wrote|born|died|married|won|studied|taught|discovered"
    r"|invented|founded|joined|argued|worked|received|served|led)\b"
)


class Acronym(NamedTuple):
    sentence: int
    short: str
    long: str


class References:
    """Those of the sentences `numbers` of a text, which are one document."""

    def __init__(self, t: Trees, sentences: Sequence[str], numbers: range) -> None:
        self.acronyms = [
            Acronym(n, *found) for n in numbers if "(" in sentences[n] for found in definitions(sentences[n])
        ]
        self._long_forms = defaultdict[str, list[tuple[int, str]]](list)
        for number, short, long in self.acronyms:
            self._long_forms[meaning_of(short)].append((number, meaning_of(as_term(long) or long)))
        tokens = range(t.sentences[numbers[0]][0], t.sentences[numbers[-1]][1] + 1)
        self.plurals = {t.word[token] for token in tokens if t.tag[token] == "NNS"}
        self._full_names = dict(_full_names(t, sentences, numbers))

    def _acronyms_at(self, meaning: str, sentence: int) -> dict[str, str]:
        """An acronym means what it was last defined as or, before any definition, what it first is."""
        known = ((word, self._long_forms.get(word)) for word in (meaning, *meaning.split()))
        return {word: at[max(0, bisect.bisect(at, (sentence + 1,)) - 1)][1] for word, at in known if at}

    def meaning(self, name: str, sentence: int) -> str:
        meaning = meaning_of(name)
        for _ in range(2):  # a long form may hold another acronym
            if not meaning.islower():
                meaning = spelt_out(meaning, self._acronyms_at(meaning, sentence))
        return meaning

    def meaning_of(self, mention: Mention, sentence: int) -> str:
        return self.meaning((mention.is_name and self._full_names.get(mention.span[1])) or mention.singular, sentence)


def _names(t: Trees, first: int, last: int) -> Iterator[tuple[int, int]]:
    start = None
    for token in range(first, last + 2):
        if token <= last and (t.pos[token] == "PROPN" or (start is not None and t.word[token] == "-")):
            start = token if start is None else start
        elif start is not None:
            yield start, token - 1
            start = None


def _full_names(t: Trees, sentences: Sequence[str], numbers: range) -> Iterator[tuple[int, str]]:
    """The last token of each short name, with its full form. One that could be short for two names is for neither."""
    recent = defaultdict[str, dict[str, tuple[int, bool]]](dict)  # full names, their last use, and if they are sure
    speaks_of_a_person = functools.cache(lambda number: bool(_OF_PERSONS.search(sentences[number])))
    for number in numbers:
        opening, closing = t.sentences[number]
        for first, last in _names(t, opening, closing):
            has_article, words = first > opening and t.word[first - 1] == "the", t.text((first, last)).split()
            plain = [word.lower().rstrip(".") for word in words]
            if is_titled := len(words) > 1 and plain[0] in _TITLES:
                words, plain = words[1:], plain[1:]
            name = " ".join(words)
            is_personal = is_titled or any(map(speaks_of_a_person, range(number, min(number + 2, numbers.stop))))
            near = {full: sure for full, (used, sure) in recent.get(name, {}).items() if number - used <= REACH}
            if len(near) == 1 and not has_article:
                ((full, is_sure),) = near.items()
                if is_sure or (is_personal and _is_person(full.split())):
                    recent[name][full] = number, True
                    yield last, full
            elif len(words) > 1:
                if is_company := plain[-1] in _COMPANIES:
                    recent[" ".join(words[:-1])][name] = number, True
                is_sure = is_personal and not has_article and not is_company and _is_person(words)
                recent[words[-1]][name] = number, is_sure
                if has_article:
                    recent[words[-1]][""] = number, False


def _is_person(words: list[str]) -> bool:
    plain = {word.lower().rstrip(".") for word in words}
    is_shaped = 2 <= len(words) <= 4 and all(word[0].isupper() and not word[1:].isupper() for word in words)
    return is_shaped and len(words[-1]) > 2 and plain.isdisjoint(_PLACES | _COMPANIES)
