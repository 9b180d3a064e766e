"""The one mention finder: the nouns of parsed text, each with the modifiers that make it a whole term."""

from collections.abc import Callable

import numpy as np
from numba import njit

from relatum.annotation.annotated import Annotated
from relatum.annotation.trees import Trees

# Words that count, point or appraise, and so are never part of a term.
VOID = frozenset(
    """several other others likely unlikely various many few more most less least such same own following
    certain numerous multiple additional further similar different related respective particular specific
    given aforementioned above latter former only entire whole possible potential probable putative alleged
    so called known named used famous popular notable prominent important useful typical usual well best
    better good bad worst excellent interesting remarkable renowned influential successful favourite
    favorite suitable appropriate relevant available existing remaining corresponding actual countless
    assorted diverse miscellaneous very highly widely commonly frequently relatively extremely particularly
    especially mostly largely fairly slightly recently newly previously generally typically usually etc etc.
    e.g. i.e. eg ie first second third fourth fifth sixth seventh eighth ninth tenth last next largest
    biggest smallest oldest versatile optional commonest leading convenient handy""".split()
)
# Adjectives of degree. They seldom make a class, though "small intestine" and "common cold" need theirs.
GRADED = frozenset(
    """small large big little tiny huge vast great major minor main principal key common uncommon rare frequent
    new old young novel recent modern simple complex basic serious severe mild heavy strong weak powerful
    high low long short special unique distinct separate single standard normal ordinary classic true real
    essential critical crucial significant effective efficient valuable attractive ideal beautiful nice easy
    difficult hard cheap expensive devastating debilitating fatal lethal larger smaller higher lower older
    newer simpler unusual familiar""".split()
)
# The labels of an abstract's sections, which run into its sentences.
SECTIONS = frozenset("BACKGROUND OBJECTIVE OBJECTIVES PURPOSE METHODS RESULTS CONCLUSION CONCLUSIONS".split())
OTHER, NOUN, MODIFIER, NUMBER, OWNER = range(5)
_ARGUMENTS = ("nsubj", "nsubjpass", "pobj", "dobj", "attr", "appos", "dative", "oprd")


def find_mentions(text: Annotated, t: Trees | None = None) -> np.ndarray:
    """[mentions, 2]: the first token and the last of each term, such as "Lesch-Nyhan syndrome" or "type 2 diabetes".

    Without the trees, which know where the spaces are, only hyphens are taken to join words.
    """
    assert text.head is not None

    def has(name: str, *values: str) -> np.ndarray:
        return text[name].map(values.__contains__, bool)

    def spelt(test: Callable[[str], bool]) -> np.ndarray:
        return text["word"].map(lambda word: test(word.lower()), bool)

    is_word = spelt(lambda w: any(map(str.isalnum, w)) and w[0] not in "'’" and w not in ("n't", "n’t"))
    has_letters, is_name, is_argument = spelt(lambda w: w != w.upper()), has("pos", "PROPN"), has("dep", *_ARGUMENTS)
    has_digits, is_gerund = spelt(lambda w: any(map(str.isdigit, w))), spelt(lambda w: w.endswith("ing"))
    modifies = has("dep", "amod", "compound", "nmod") & (text.head > 0) & ~has("pos", "PRON", "DET", "NUM", "ADP")
    is_manner = spelt(lambda w: w.endswith("ly")) & (text.head == 1) & np.roll(modifies & has("pos", "VERB"), -1)
    is_degree = spelt(("most", "more", "less", "least", "very", "too").__contains__) & has("dep", "advmod")
    is_ordinal = spelt(lambda w: w[:-2].isdigit() and w.endswith(("st", "nd", "rd", "th"))) & ~np.roll(is_name, -1)
    is_upper = text["word"].map(lambda word: word.isupper() and word.isalpha() and len(word) > 1, bool)
    is_keyword = is_upper & np.roll(is_upper, -1) & ~has("word", *SECTIONS)  # the "IF" of "IF EXISTS"
    kinds = {
        OWNER: spelt(lambda w: w in ("'s", "’s")) & has("dep", "case") & np.roll(is_name, 1),
        OTHER: ~is_word
        | has("word", *SECTIONS)
        | is_ordinal
        | (spelt(VOID.__contains__) & ~is_name)
        | (has("pos", "ADJ") & np.roll(is_degree, 1)),
        NUMBER: has_digits & ~has_letters,
        NOUN: has("pos", "NOUN", "PROPN")
        | has_digits & ~has("pos", "ADJ")
        | is_argument & (has("pos", "X", "ADJ", "INTJ", "SYM") | is_gerund & has("pos", "VERB")),
        MODIFIER: has("pos", "ADJ") | modifies | is_manner | is_keyword,
    }
    kind = np.select(list(kinds.values()), list(kinds), OTHER)
    is_link = spelt(lambda w: w in ("-", "‐", "‑") or (t is not None and w in ("/", "+", "&", "_", ".", "::")))
    joined = is_link | np.roll(is_link, -1) if t is None else np.equal(t.end, np.roll(t.start, -1))
    closes = (is_argument | has("dep", "conj", "ROOT", "npadvmod")) & ~(is_name & np.roll(is_name, -1)) & ~is_keyword
    is_graded = spelt(GRADED.__contains__) & ~is_name
    flags = is_word, is_link, joined, closes, is_graded, spelt(("known", "called", "used").__contains__)
    return np.asarray(_chunk(text.offsets, text.head, kind, *flags))


@njit(cache=True, nogil=True)
def _chunk(
    offsets: np.ndarray, head: np.ndarray, kind: np.ndarray, is_word: np.ndarray, is_link: np.ndarray,
    joined: np.ndarray, closes: np.ndarray, is_graded: np.ndarray, is_repute: np.ndarray,
) -> np.ndarray:  # fmt: skip
    found, count = np.empty((len(kind), 2), np.int64), 0
    for sentence in range(len(offsets) - 1):
        token, stop, first, last, is_closed = offsets[sentence], offsets[sentence + 1], -1, -1, False
        while token <= stop:
            end = token  # of what is written as one word
            while end + 1 < stop and is_word[end] and joined[end]:
                if is_word[end + 1]:
                    end += 1
                elif end + 2 < stop and is_link[end + 1] and joined[end + 1] and is_word[end + 2]:
                    end += 2
                else:
                    break
            own = kind[token] if token < stop else OTHER
            is_whole = False  # in the parser's eyes
            for part in range(token, min(end + 1, stop)):
                is_whole = is_whole or (closes[part] and not (head[part] and token <= part + head[part] <= end))
            if end > token and not (own == kind[end] == NUMBER):
                is_noun = kind[end] in (NOUN, NUMBER) or (is_whole and kind[end] != MODIFIER)
                is_empty = is_repute[end] or (own == kind[end] == OTHER and end == token + 1)
                own = OTHER if is_empty else NOUN if is_noun else MODIFIER
            is_suffix = own == NUMBER and last == token - 1 and head[token] == -1
            if own == OTHER or (is_closed and not is_suffix) or (own in (NUMBER, OWNER) and first < 0):
                if last >= 0:
                    found[count], count = (first, last), count + 1
                first = last = -1
            is_closed = is_closed and is_suffix
            if first < 0 and (own == NOUN or (own == MODIFIER and not (end == token and is_graded[token]))):
                first = token
            if own == NOUN or is_suffix:
                last, is_closed = end, is_closed or is_whole
            token = end + 1
    return found[:count].copy()
