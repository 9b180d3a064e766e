"""Relational patterns between noun phrases, after Fader, Soderland and Etzioni (2011).

A pattern is the longest match of `V | V P | V W* P`, with adjacent matches merged.
"""

import numpy as np
from numba import njit

from relatum.annotation.annotated import Annotated

MAX_TOKENS = 12
OTHER, VERB, PARTICIPLE, ADVERB, PARTICLE, PREPOSITION, TO, NOUN, MODIFIER, PRONOUN, THERE = range(11)
_TAGS = {
    VERB: "VB VBD VBP VBZ MD",
    PARTICIPLE: "VBG VBN",
    ADVERB: "RB RBR RBS",
    PARTICLE: "RP",
    PREPOSITION: "IN",
    TO: "TO",
    NOUN: "NN NNS NNP NNPS",
    MODIFIER: "JJ JJR JJS DT PDT CD PRP$ POS HYPH",
    PRONOUN: "PRP",
    THERE: "EX",
}
_CLASS_OF_TAG = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}
_CLAUSE_WORDS = ("that", "if", "because")


def find_patterns(text: Annotated) -> np.ndarray:
    """[matches, 5]: sentence, first token, end token, and the heads of the two arguments.

    Conjunctions, commas and pronouns are in none of V, W and P, so no match holds one.
    """
    kinds = text["tag"].map(lambda tag: _CLASS_OF_TAG.get(tag, OTHER), np.int8)
    is_number = text["tag"].map(lambda tag: tag == "CD", bool)
    opens_clause = text["lemma"].map(lambda lemma: lemma.lower() in _CLAUSE_WORDS, bool)
    return _scan(kinds, is_number, opens_clause, text.offsets)


@njit(cache=True, nogil=True)
def _match_end(kinds: np.ndarray, start: int, limit: int) -> int:
    end = start
    while end < limit and kinds[end] in (VERB, PARTICIPLE):
        end += 1
        if end < limit and kinds[end] == PARTICLE:
            end += 1
        while end < limit and kinds[end] == ADVERB:
            end += 1
        ahead = end
        while ahead < limit and kinds[ahead] in (NOUN, MODIFIER, ADVERB):
            ahead += 1
        while ahead < limit and kinds[ahead] in (PREPOSITION, PARTICLE, TO):
            ahead += 1
            end = ahead
    return end


@njit(cache=True, nogil=True)
def _right_argument(kinds: np.ndarray, is_number: np.ndarray, start: int, limit: int) -> int:
    """The head of the noun phrase that begins at `start`, or -1."""
    if start < limit and kinds[start] == PRONOUN:
        return start
    head = -1
    for token in range(start, limit):
        if kinds[token] == NOUN or (is_number[token] and head < 0):
            head = token
        elif kinds[token] not in (MODIFIER, ADVERB, PARTICIPLE) or (head >= 0 and kinds[head] == NOUN):
            break
    return head


@njit(cache=True, nogil=True)
def _scan(kinds: np.ndarray, is_number: np.ndarray, opens_clause: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    found, count = np.empty((len(kinds) // 2 + 1, 5), np.int64), 0
    for sentence in range(len(offsets) - 1):
        token, limit = offsets[sentence], offsets[sentence + 1]
        left, before = -1, OTHER
        while token < limit:
            kind, end = kinds[token], token + 1
            if kind in (NOUN, PRONOUN):
                left = token
            elif kind in (VERB, PARTICIPLE):
                end = _match_end(kinds, token, limit)
                right = _right_argument(kinds, is_number, end, limit)
                begins_well = kind == VERB and before != TO and before != THERE
                is_sound = end - token <= MAX_TOKENS and not opens_clause[token:end].any()
                if begins_well and is_sound and left >= 0 and right >= 0:
                    found[count] = (sentence, token, end, left, right)
                    count += 1
            if kind != ADVERB:
                before = kinds[end - 1]
            token = end
    return found[:count].copy()
