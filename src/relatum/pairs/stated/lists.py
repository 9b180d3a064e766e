"""A lead-in line with a list after it: "You will need the following hand tools:"."""

import re
from collections.abc import Iterator

from relatum.annotation.modality import NEGATORS
from relatum.pairs.stated import lexicon
from relatum.pairs.stated.constructions import (
    AMONG_NAMES,
    HYPERNYM,
    PART_OF,
    Proposal,
    class_in,
    is_among_names,
    is_many,
)
from relatum.pairs.stated.phrases import AND, MAX_ITEMS, Phrase, Reader

_BULLET = re.compile(r"[-*•·–—+o]|\d{1,2}[.)]?|[a-z][.)]|[.()]")
_EXPLAINS = ("", ".", ";", ",", ":", "-", "--", "–", "—")
MAX_DISTANCE = 8  # tokens from the announced class to the colon
_WHOLES = (["consists", "of"], ["consist", "of"], ["composed", "of"], ["up", "of"])


def _announced(r: Reader, colon: int) -> tuple[Phrase | None, str, str]:
    """What a lead-in announces, its relation to the items, and how it is announced."""
    first = r.span[0]
    if r.words(colon - 2, colon) in _WHOLES:
        return r.at(first), PART_OF, "whole"
    for token in range(first, colon):
        if r.word(token) == "following" and r.word(token - 1) == "the" and (y := r.at(token - 1)):
            return class_in(r, y), HYPERNYM, "following"
    cue = next((cue for cue in (["such", "as"], ["including"]) if r.words(colon - len(cue), colon) == cue), [])
    end = colon - len(cue) - (r.word(colon - len(cue) - 1) == ",")
    if (y := r.at(first)) and r.is_plural(y) and r.word(colon - 1) in ("include", "are"):
        return class_in(r, y) if class_in(r, y).after == colon - 1 else None, HYPERNYM, "include"
    if not (y := r.before(end)):
        return None, HYPERNYM, ""
    owner = r.before(y.start - 1) if r.t.pos[y.start - 1] == "ADP" else None
    if owner and r.t.lemma[owner.head] in lexicon.KINDS:
        return y, HYPERNYM, "kinds"
    if owner and r.is_plural(owner) and _count(r, owner):
        return owner, HYPERNYM, "counted"
    return y, HYPERNYM, "counted" if _count(r, y) else "cued" if cue else "heading" if y.start == first else "bare"


def _count(r: Reader, y: Phrase) -> int | None:
    return next((lexicon.NUMBERS[word] for word in r.opening(y) if word in lexicon.NUMBERS), None)


def _entries(r: Reader, sentence: int, limit: int) -> Iterator[tuple[int, Phrase]]:
    """The following sentences while they are items of one list, which share their bullet and letter case."""
    style = None
    for number, span in enumerate(r.t.sentences[sentence + 1 : sentence + 1 + limit], sentence + 1):
        if r.documents[number] != r.documents[sentence]:
            return
        r.span, start = span, span[0]
        while start < span[1] and _BULLET.fullmatch(r.word(start)):
            start += 1
        x = r.item(start)
        if not x or not (r.word(x.after) in _EXPLAINS or (r.word(x.after) in AND and x.after == span[1])):
            return
        has_bullet = start > span[0]
        is_label = not has_bullet and r.word(x.after) in (".", ":") and x.first == x.last
        if is_label or (r.word(x.after) == "," and x.after + 1 < span[1]):
            return
        is_heading = style == (False, False) and not has_bullet and r.t.text((start, start)).istitle()
        if (style and style[0] != has_bullet) or (is_heading and r.t.pos[x.head] != "PROPN"):
            return
        style = style or (has_bullet, r.is_capital(start))
        yield number, x


def list_proposals(r: Reader, sentence: int) -> Iterator[tuple[int, Proposal]]:
    """Each with the sentence that holds its item."""
    first, last = span = r.span
    if ":" not in (words := r.t.word[first : last + 1]):
        return
    colon = first + words.index(":")
    y, relation, how = _announced(r, colon)
    if not y or not NEGATORS.isdisjoint(r.words(y.after, colon)):
        return
    if relation == HYPERNYM and not is_many(r, y) and how != "kinds":
        return
    if how == "heading" and (r.t.pos[y.head] != "NOUN" or not r.word(y.head).isalpha()):
        return
    if colon - y.after > MAX_DISTANCE:
        return
    count = _count(r, y)
    if colon < last:
        found = [(sentence, x) for x in r.items(colon + 1)]
        found = found if found and r.word(found[-1][1].after) in ("", ".", ";", ",") else []
    else:
        found = list(_entries(r, sentence, count or MAX_ITEMS))
        r.span = span
        heads, terms = [r.t.word[x.head] for _, x in found], [r.t.text((x.first, x.last)) for _, x in found]
        if len(set(terms)) < len(terms) or not lexicon.COLUMN_HEADINGS.isdisjoint(heads[:3]):
            return  # the cells of a table
    if len(found) > 1 and (not count or count == len(found)):
        traits = (f"announced {how}", "inline" if colon < last else "lines")
        xs = [x for _, x in found]
        for number, x in found:
            yield number, Proposal(x, relation, y, "list", (*traits, *[AMONG_NAMES] * is_among_names(r, x, xs)))
