"""Reading noun phrases, and lists of them, off a sentence's tokens.

The parser often errs on lists and in technical text. So phrases are read from the order of the words, and the tree
only confirms.
"""

import re
from typing import NamedTuple

from relatum.annotation.annotated import Annotated
from relatum.annotation.mentions import GRADED, VOID, find_mentions
from relatum.annotation.plurals import IRREGULAR, singular_of
from relatum.annotation.trees import Span, Trees
from relatum.pairs.stated import lexicon

QUOTES = frozenset(('"', "'", "`", "``", "''", "“", "”", "‘", "’", "*", "_"))
AND = frozenset(("and", "or", "and/or", "&"))
STOPS = frozenset(("", ".", ";", ":", ")", "]", "!", "--", "–", "—", "...", "…", "etc", "etc."))
_NAME_LINKS = frozenset(("of", "de", "da", "del", "van", "von", "la", "le", "du", "upon"))
_PLURAL_ACRONYM = re.compile(r"[A-Z\d]{2,}s")
MAX_ASIDE, MAX_OPENING, MAX_ITEMS = 40, 10, 40


class Phrase(NamedTuple):
    start: int  # of the determiners and other words that open it
    first: int  # of the term
    last: int
    head: int
    after: int  # the next token, past closing quotes and a bracketed aside


class Reader:
    """Set `span` to a sentence before reading it."""

    def __init__(self, text: Annotated, trees: Trees | None = None) -> None:
        self.t = trees or Trees(text)
        firsts, lasts = find_mentions(text, self.t).T.tolist()
        self.last_of, self.first_of = dict(zip(firsts, lasts, strict=True)), dict(zip(lasts, firsts, strict=True))
        self.span: Span = (0, 0)
        self.documents = text.sources["document"].to_pylist() if text.sources else [""] * len(text.text)

    def word(self, token: int) -> str:
        return self.t.word[token] if self.span[0] <= token <= self.span[1] else ""

    def words(self, first: int, end: int) -> list[str]:
        return [self.word(token) for token in range(first, end)]

    def opening(self, phrase: Phrase) -> list[str]:
        return self.words(phrase.start, phrase.first)

    def is_capital(self, token: int) -> bool:
        return bool(self.word(token)) and self.t.characters[self.t.start[token]].isupper()

    def is_name(self, phrase: Phrase) -> bool:
        """Capitalised for its own sake, or spelt as code."""
        if phrase.head == self.span[0] and self.t.text((phrase.head, phrase.head)).istitle():
            return self.t.pos[phrase.head] == "PROPN"
        return not self.t.text((phrase.head, phrase.head)).islower() or not self.word(phrase.head).isalpha()

    def is_plural(self, phrase: Phrase) -> bool:
        word = self.t.word[phrase.head]
        is_tagged = self.t.tag[phrase.head] in ("NNS", "NNPS", "VBZ")
        return is_tagged or word in IRREGULAR or bool(_PLURAL_ACRONYM.fullmatch(self.t.text((phrase.head,) * 2)))

    def _opens(self, token: int) -> bool:
        word = self.word(token)
        if not word or token in self.last_of or word in ("such", "etc", "etc.", "e.g.", "i.e.", "so"):
            return False
        is_listed = word in VOID or word in GRADED or word in QUOTES
        if word in ("known", "called", "used", "named", "given", "following", "related", "well", "above"):
            is_listed = self.t.dep[token] in ("amod", "advmod") or self.word(token - 1) == "-"
        is_between = word in (",", "and", "or", "-") and self.t.dep[token - 1] in ("amod", "advmod")
        is_determiner = self.t.tag[token] in ("DT", "PRP$", "CD", "PDT") and self.t.dep[token] != "pobj"
        above = self.t.head[token]
        grades = self.t.pos[token] in ("ADJ", "ADV") and self.t.dep[above] == "amod" and above > token
        return is_listed or is_determiner or is_between or grades or self.t.dep[token] == "amod"

    def past_asides(self, token: int) -> int:
        while self.word(token) in QUOTES and self.t.start[token] == self.t.end[token - 1]:
            token += 1
        while (opening := self.word(token)) in ("(", "["):
            closing, depth = ")" if opening == "(" else "]", 0
            for end, word in enumerate(self.words(token, token + MAX_ASIDE), token):
                depth += (word == opening) - (word == closing)
                if not depth:
                    token = end + 1
                    break
            else:
                break
        return token

    def _phrase(self, start: int, first: int, last: int) -> Phrase:
        head = last - (last > first and self.word(last)[:1].isdigit() and self.word(last - 1) != "-")
        return Phrase(start, first, last, head, self.past_asides(last + 1))

    def _name_goes_on(self, last: int) -> int | None:
        """Where "England" starts in "Bank of England"."""
        if self.is_capital(last) and self.t.pos[last] == "PROPN" and self.word(last + 1) in _NAME_LINKS:
            following = last + 2 + (self.word(last + 2) == "the")
            if following in self.last_of and self.is_capital(following) and self.is_capital(self.last_of[following]):
                return following
        return None

    def at(self, start: int) -> Phrase | None:
        """The phrase that starts here."""
        first = start
        while first - start < MAX_OPENING and self._opens(first):
            first += 1
        if not self.word(first) or first not in self.last_of:
            return None
        last = self.last_of[first]
        while following := self._name_goes_on(last):
            last = self.last_of[following]
        return self._phrase(start, first, last)

    def before(self, token: int) -> Phrase | None:
        """The phrase that this token follows."""
        last = token - 1
        if self.word(last) == ")":
            last = next((n - 1 for n in range(last, last - MAX_ASIDE, -1) if self.word(n) == "("), last)
        while self.word(last) in QUOTES:
            last -= 1
        if not self.word(last) or last not in self.first_of:
            return None
        first = self.first_of[last]
        while earlier := [n for n in (first - 2, first - 3) if n in self.first_of and self._name_goes_on(n) == first]:
            first = self.first_of[earlier[0]]
        start = first = first - self.starts_with_a_verb(first - 1)
        while first - start < MAX_OPENING and self._opens(start - 1) and start - 1 not in self.first_of:
            start -= 1
            if self.t.tag[start] in ("DT", "PRP$"):
                break
        return self._phrase(start, first, last)

    def starts_with_a_verb(self, start: int) -> bool:
        """ "signing keys" and "cut flowers" in the middle of a list."""
        is_in_list = self.word(start - 1) in (",", *AND) and start - 2 in self.first_of
        is_verb = (
            self.t.pos[start] == "VERB" and self.t.tag[start] in ("VBG", "VBN", "VB", "VBD")
            if self.word(start)
            else False
        )
        is_cue = self.word(start) in ("including", "using", "causing", "making")
        if not (is_in_list and is_verb and not is_cue and start not in self.last_of and start + 1 in self.last_of):
            return False
        after = self.last_of[start + 1] + 1
        return self.word(after) in (*AND, ")")

    def item(self, start: int) -> Phrase | None:
        """A list's member: "loss of vision" is one, and so is a lone word, whatever the tagger took it for."""
        if self.starts_with_a_verb(start):
            return self._phrase(start, start, self.last_of[start + 1])
        if not (phrase := self.at(start)):
            token = start + (self.word(start) in QUOTES)
            if not self.word(token)[:1].isalpha() or self.t.pos[token] not in ("VERB", "ADJ", "X", "INTJ"):
                return None
            phrase = self._phrase(start, token, token)
            return phrase if self.word(token) not in VOID and self.ends_item(phrase.after) else None
        rest = self.at(phrase.last + 2) if self.word(phrase.last + 1) == "of" else None
        if rest and self.opening(rest) in ([], ["the"]) and self.word(rest.after) != "of":
            return phrase._replace(last=rest.last, after=rest.after)
        return phrase

    def ends_item(self, token: int) -> bool:
        return (word := self.word(token)) == "," or word in AND or word in STOPS

    def items(self, start: int) -> list[Phrase]:
        """ "A, B and C". Without its "and" or a full stop, what follows a comma may be the rest of the sentence."""
        found, is_last = list[Phrase](), False
        while len(found) < MAX_ITEMS and (phrase := self.item(start)):
            is_subject = self.t.dep[phrase.head] in ("nsubj", "nsubjpass") and self.t.head[phrase.head] >= phrase.after
            if found and is_subject and not self.ends_item(phrase.after) and self.word(start - 1 - is_last) == ",":
                break
            if (
                found
                and not is_last
                and self.word(start) in ("a", "an")
                and self.word(found[0].start) not in ("a", "an")
            ):
                return found[:1]  # an apposition
            found.append(phrase)
            start = phrase.after + (self.word(phrase.after) == ",")
            if is_last or self.word(start) in STOPS:
                return found
            if is_last := self.word(start) in AND:
                start += 1
            elif start == phrase.after:
                break
        return found if is_last else found[:1]

    def narrowed(self, phrase: Phrase) -> Phrase:
        """With its adjectives of degree, which a member needs: it is "high blood pressure" that is a disease."""
        first = phrase.first
        while first > phrase.start and self.word(first - 1) in GRADED:
            first -= 1
        return phrase._replace(first=first)

    def term(self, phrase: Phrase, singular: bool = True) -> str:
        """As written, but in the singular and without the capital that starts a sentence."""
        t, head = self.t, phrase.head
        written, word = t.text((head, head)), self.word(head)
        is_quoted = self.word(head + 1) in QUOTES or self.words(head + 1, head + 3) == ["(", ")"]
        is_common = written.islower() or (head == self.span[0] and t.pos[head] != "PROPN")
        if _PLURAL_ACRONYM.fullmatch(written):
            written = written[:-1]
        elif (
            singular
            and is_common
            and not is_quoted
            and word.isalpha()
            and self.is_plural(phrase)
            and word not in lexicon.INVARIANT
        ):
            written = written[0] + singular_of(word, t.lemma[head])[1:] if word not in IRREGULAR else IRREGULAR[word]
        start, end = t.start[phrase.first], t.end[phrase.last]
        while t.characters[start - 1 : start] == "_" == t.characters[end : end + 1]:  # __init__
            start, end = start - 1, end + 1
        text = t.characters[start : t.start[head]] + written + t.characters[t.end[head] : end]
        if (
            phrase.first == self.span[0]
            and t.pos[phrase.first] != "PROPN"
            and text[1:].islower()
            and head == phrase.last
        ):
            return text[0].lower() + text[1:]
        return text
