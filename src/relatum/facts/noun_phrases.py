"""How much of a noun's subtree belongs to an argument."""

from relatum.annotation.mentions import SECTIONS
from relatum.annotation.trees import Span, Trees

QUOTES = frozenset(('"', "'", "`", "``", "''", "“", "”", "‘", "’"))
OPENING, CLOSING = frozenset("([{"), frozenset(")]}")
_LOOSE = frozenset((",", ";", ":", ".", "!", "?", "-", "--", "–", "—", "...", "…", "•", "*", "and", "or", "but"))
_BREAKS = frozenset((",", ";", ":", "(", "[", "--", "–", "—"))
_INTEGRAL = frozenset(
    ("case", "nummod", "compound", "nmod", "quantmod", "amod", "det", "prt", "npadvmod", "advmod", "dep")
)
_LEADING = frozenset(("preconj", "cc", "mark", "intj", "punct", "meta", "prep"))
_PAIRING = ("both", "either")
_OPENERS = frozenset("although though while whereas because since if when particularly especially also thus".split())
# "a number of cases" and "one of the cases" are about cases, and nothing without them.
PARTITIVES = frozenset(
    """all any both each either few half lot majority many most much neither none number one percent percentage plenty
    portion rest several some kind sort type form series set variety range group pair couple amount part piece % two
    three four five dozen hundred thousand million total list use lack absence presence""".split()
)
EXAMPLES = frozenset(("as", "including", "like", "include", "excluding", "except"))
MONTHS = frozenset("january february march april may june july august september october november december".split())
BARE, WITH_OF, RESTRICTED, WHOLE = range(4)


def trimmed(t: Trees, first: int, last: int) -> Span:
    """Without loose punctuation at its ends, and without half of a pair of brackets or quotes."""
    word = t.word
    while first < last and (word[first] in _LOOSE or word[first] in CLOSING):
        first += 1
    while first < last and (word[last] in _LOOSE or word[last] in OPENING):
        last -= 1
    if (
        word[last + 1 : last + 2] == [")"] and "(" in t.text((first, last)) and ")" not in t.text((first, last))
    ):  # as in ls(1)
        return first, last + 1
    if first < last and (
        word[first] in QUOTES or word[last] in QUOTES or word[first] in OPENING or word[last] in CLOSING
    ):
        inner = word[first + 1 : last]
        opens = (word[first] in OPENING and CLOSING.isdisjoint(inner)) or (
            word[first] in QUOTES and QUOTES.isdisjoint(inner)
        )
        closes = (word[last] in CLOSING and OPENING.isdisjoint(inner)) or (
            word[last] in QUOTES and QUOTES.isdisjoint(inner) and t.tag[last] != "POS"
        )
        if word[first] in QUOTES and word[last] in QUOTES:
            return first, last
        if opens or closes:
            return trimmed(t, first + opens, last - closes) if first + opens <= last - closes else (first, last)
    return first, last


def noun_phrase(t: Trees, head: int, reach: int) -> Span:
    """The noun with what stands before it and, of what follows, as much as `reach` takes.

    BARE takes nothing, WITH_OF "of" phrases, RESTRICTED all that no comma or bracket sets off, and WHOLE conjuncts too.
    """
    if t.left[head] == t.right[head]:
        return head, head
    first = head
    for child in t.children(head):
        is_leading = t.dep[child] in _LEADING or (t.word[child] in _PAIRING and t.child(head, "conj") is not None)
        if child > head or not is_leading or t.word[child] in QUOTES:
            first = min(head, t.left[child])
            break
    first += first < head and (t.word[first] in _OPENERS or t.text((first, first)) in SECTIONS)
    last = _right_edge(t, head, reach)
    return trimmed(t, first, last + 2 * _lacks_its_year(t, last))


def _lacks_its_year(t: Trees, last: int) -> bool:
    """ "May 5" in "May 5, 1990", wherever the parser has hung the year."""
    if t.word[last - 1] not in MONTHS or t.word[last + 1 : last + 2] != [","] or last + 2 >= len(t.word):
        return False
    return t.word[last][0].isdigit() and len(t.word[last + 2]) == 4 and t.word[last + 2].isdigit()


def _right_edge(t: Trees, head: int, reach: int) -> int:
    last, word, dep = head, t.word, t.dep
    for child in t.children(head):
        if child < head:
            continue
        label, opening = dep[child], word[t.left[child]]
        if label == "punct":
            if word[child] not in _BREAKS:
                last = child if word[child] in QUOTES else last
            elif not (_is_date_or_place(t, head, child) or (reach == WHOLE and child < (t.child(head, "conj") or 0))):
                break
        elif label in ("cc", "conj"):
            if reach < WHOLE:
                break
            last = _right_edge(t, child, reach) if label == "conj" else last
        elif opening in _BREAKS:
            break
        elif label in ("prep", "agent"):
            is_needed = word[child] == "of" and (reach >= WITH_OF or t.lemma[head] in PARTITIVES)
            if not (is_needed or (reach >= RESTRICTED and word[child] not in EXAMPLES)):
                break
            target = t.child(child, "pobj")
            last = (
                t.right[child]
                if target is None
                else _right_edge(t, target, WHOLE if reach >= RESTRICTED or t.child(target, "conj") else reach)
            )
        elif label in _INTEGRAL or label == "appos" or reach >= RESTRICTED:
            last = _right_edge(t, child, reach) if label == "appos" else t.right[child]
        else:
            break
    return last


def _is_date_or_place(t: Trees, head: int, comma: int) -> bool:
    """The comma of "May 5, 1990" or "Paris, Texas" sets nothing off."""
    after = comma + 1
    if t.word[comma] != "," or after > t.right[head] or t.head[after] != head or t.tag[head] != "NNP":
        return False
    return t.dep[after] == "nummod" or (t.dep[after] == "appos" and t.tag[after] == "NNP" and t.dep[head] == "pobj")


def members(t: Trees, head: int, reach: int) -> list[tuple[int, Span]]:
    """Each conjunct's head and phrase: "cats and dogs". Those that only hold together stay whole."""
    if t.right[head] == head or len(found := t.conjuncts(head)) == 1:
        return [(head, noun_phrase(t, head, reach))]
    if _is_collective(t, head, found):
        return [(head, noun_phrase(t, head, WHOLE))]
    return [(member, noun_phrase(t, member, reach)) for member in found]


_OR_MORE = [["or", word] for word in ("more", "less", "higher", "lower", "later", "earlier", "older", "all")]
_JOINT = frozenset(
    "between among differ meet merge marry combine together agree share compete interact overlap".split()
)


def _is_collective(t: Trees, head: int, found: list[int]) -> bool:
    """ "between A and B", "A and B differ", and "red and white wines", whose first half is no phrase."""
    is_range = t.word[t.left[head]] == "between" or t.word[t.right[found[-1]] - 1 : t.right[found[-1]] + 1] in _OR_MORE
    return is_range or t.lemma[t.head[head]] in _JOINT or (t.pos[head] == "ADJ" and t.pos[found[-1]] == "NOUN")
