"""Dependency paths between mentions of terms, found by compiled array code.

A path runs from the earlier mention to the later one through their lowest common head. Each
occurrence gives the bare path, and a variant for each satellite: an off-path child of either end.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from relatum.pairs.terms import Terms
from relatum.pairs.token_store import TokenStore, X, Y

MAX_INNER = 4  # nodes besides X and Y
MAX_NODES = MAX_INNER + 2
MAX_SENTENCE = 250  # tokens; what is longer is a list or a table, and is passed over
DIRECTIONS = ">^<V"
UP, TOP, DOWN, SATELLITE = range(4)
NONE = 255
TERM_POS = ("NOUN", "PROPN", "VERB", "ADJ")
TELLING_LENGTH = 14  # tokens; of several examples, the nearest to this is kept


class Occurrences(NamedTuple):
    pair: np.ndarray  # the earlier term << 32 | the later one
    path: np.ndarray  # a hash of the path's strings
    example: np.ndarray  # badness, sentence, and the places of X, Y and the satellite, from the high bits down


def sentence_of(examples: np.ndarray) -> np.ndarray:
    return examples >> 24 & 0xFFFFFFFF


def find_paths(
    store: TokenStore, terms: Terms, sentences: np.ndarray, wanted: np.ndarray | None = None, satellites: bool = True
) -> Occurrences:
    """The paths in `sentences` for the sorted pair keys `wanted`, or for any two terms."""
    tokens = tuple(store.arrays[name] for name in ("word", "lemma", "pos", "dep", "head"))
    heads_term = np.array([tag in TERM_POS for tag in store.tags])
    is_punctuation = np.array([tag in ("PUNCT", "SPACE") for tag in store.tags])
    tables = (store.word_hashes, store.tag_hashes, heads_term, is_punctuation)
    # Most mentions pair with none of their sentence's others, and a bit table says so without a search.
    keys = np.zeros(0, np.int64) if wanted is None else wanted
    hints = np.full(1 << max(6, (16 * len(keys)).bit_length()), wanted is None)
    hints[_hint(keys) & len(hints) - 1] = True
    found = _scan(
        tokens, store.arrays["offsets"], sentences.astype(np.int64), terms.tree, tables, keys, hints, satellites
    )
    return Occurrences(*found)


def path_nodes(store: TokenStore, examples: np.ndarray) -> np.ndarray:
    """[paths, MAX_NODES, 5]: lemma, part of speech, label, direction and place in the sentence, or -1."""
    tokens = tuple(store.arrays[name] for name in ("lemma", "pos", "dep", "head"))
    return _describe(tokens, store.arrays["offsets"][sentence_of(examples)], examples)


@njit(cache=True, nogil=True)
def _hint(key: Any) -> Any:
    return (key * 0x1E3779B97F4A7C15) >> 30


@njit(cache=True, nogil=True, inline="always")
def _route(head: np.ndarray, start: int, a: int, b: int, route: np.ndarray) -> tuple[int, int]:
    """Fill `route` with the tokens from a to b. Returns their number, 0 if too many, and the top's place."""
    up = 0
    while up < MAX_NODES:
        route[up] = a
        token, down = b, 0
        while token != a and up + down + 1 < MAX_NODES and head[start + token]:
            token, down = token + head[start + token], down + 1
        if token == a:
            for place in range(up + down, up, -1):
                route[place] = b
                b += head[start + b]
            return up + down + 1, up
        if not head[start + a]:
            break
        a, up = a + head[start + a], up + 1
    return 0, 0


@njit(cache=True, nogil=True, inline="always")
def _direction(place: int, top: int) -> int:
    return UP if place < top else TOP if place == top else DOWN


@njit(cache=True, nogil=True, inline="always")
def _mix(state: Any, value: Any) -> Any:
    state = (state ^ value) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(29))


@njit(cache=True, nogil=True, inline="always")
def _mentions(tokens: Any, start: int, n: int, tree: Any, heads_term: np.ndarray, out: np.ndarray) -> int:
    """Fill `out` with (term, first token, end token, head token), in order of the first token."""
    word, lemma, pos, _, head = tokens
    first, keys, children, is_term, goes_on = tree
    count = 0
    for begin in range(n):
        node = 0
        for end in range(begin + 1, n + 1):
            written, plain, following = word[start + end - 1], lemma[start + end - 1], 0
            for reading in range(1 if written == plain else 2):
                number = plain if reading else written
                if node:
                    key = node << 32 | number
                    place = np.searchsorted(keys, key)
                    child = children[place] if place < len(keys) and keys[place] == key else 0
                else:
                    child = first[number]
                if not reading:
                    following = child
                if is_term[child] and count < len(out):
                    tops, top = 0, 0  # a mention hangs from the tree by one token
                    for token in range(begin, end):
                        if not head[start + token] or not begin <= token + head[start + token] < end:
                            tops, top = tops + 1, token
                    if tops == 1 and (heads_term[pos[start + top]] or end - begin > 1):
                        out[count] = (child, begin, end, top)
                        count += 1
            node = following
            if not node or not goes_on[node]:
                break
    return count


@njit(cache=True, nogil=True)
def _scan(
    tokens: Any, offsets: np.ndarray, sentences: np.ndarray, tree: Any, tables: Any,
    wanted: np.ndarray, hints: np.ndarray, satellites: bool,
) -> np.ndarray:  # fmt: skip
    _, lemma, pos, dep, head = tokens
    word_hashes, tag_hashes, heads_term, is_punctuation = tables
    out, size = np.empty((3, 4096), np.int64), 0
    mentions, route = np.empty((4 * MAX_SENTENCE, 4), np.int64), np.empty(MAX_NODES, np.int64)
    eldest, next_sibling = np.empty(MAX_SENTENCE, np.int64), np.empty(MAX_SENTENCE, np.int64)
    roles = np.empty(MAX_SENTENCE, np.uint64)  # a hash of each token's part of speech and label

    for sentence in sentences:
        start, n = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        count = _mentions(tokens, start, n, tree, heads_term, mentions) if n <= MAX_SENTENCE else 0
        is_prepared = False
        for i in range(count):
            for j in range(i + 1, count):
                pair = mentions[i, 0] << 32 | mentions[j, 0]
                if not hints[_hint(pair) & len(hints) - 1]:
                    continue
                if mentions[i, 2] > mentions[j, 1] or mentions[i, 0] == mentions[j, 0]:
                    continue
                if len(wanted) and wanted[min(np.searchsorted(wanted, pair), len(wanted) - 1)] != pair:
                    continue
                a, b = mentions[i, 3], mentions[j, 3]
                length, top = _route(head, start, a, b, route)
                if not length:
                    continue
                if not is_prepared:
                    eldest[:n], is_prepared = -1, True
                    for token in range(n):
                        roles[token] = _mix(
                            _mix(np.uint64(1), tag_hashes[pos[start + token]]), tag_hashes[dep[start + token]]
                        )
                        if head[start + token] and not is_punctuation[pos[start + token]]:
                            parent = token + head[start + token]
                            next_sibling[token], eldest[parent] = eldest[parent], token
                if size + n > out.shape[1]:
                    grown = np.empty((3, 2 * out.shape[1]), np.int64)
                    grown[:, :size] = out[:, :size]
                    out = grown

                path = np.uint64(0)
                for place in range(length):
                    name = X if place == 0 else Y if place == length - 1 else lemma[start + route[place]]
                    path = _mix(_mix(path, word_hashes[name]), roles[route[place]] + np.uint64(_direction(place, top)))
                example = min(abs(n - TELLING_LENGTH), 127) << 56 | sentence << 24 | a << 16 | b << 8
                out[0, size], out[1, size], out[2, size] = pair, np.int64(path), example | NONE
                size += 1
                for side in range(2 if satellites and length < MAX_NODES else 0):
                    child = eldest[b if side else a]
                    while child >= 0:
                        is_inside = mentions[i, 1] <= child < mentions[i, 2] or mentions[j, 1] <= child < mentions[j, 2]
                        if not is_inside and child != route[length - 2 if side else 1]:
                            variant = _mix(
                                _mix(path + np.uint64(side), word_hashes[lemma[start + child]]), roles[child]
                            )
                            out[0, size], out[1, size], out[2, size] = (pair, np.int64(variant), example | child)
                            size += 1
                        child = next_sibling[child]
    return out[:, :size].copy()


@njit(cache=True, nogil=True)
def _describe(tokens: Any, starts: np.ndarray, examples: np.ndarray) -> np.ndarray:
    lemma, pos, dep, head = tokens
    out, route = np.full((len(examples), MAX_NODES, 5), -1, np.int32), np.empty(MAX_NODES, np.int64)
    for row in range(len(examples)):
        start, a, b, satellite = (starts[row], examples[row] >> 16 & 255, examples[row] >> 8 & 255, examples[row] & 255)
        length, top = _route(head, start, a, b, route)
        # X's satellite opens the path, and Y's closes it.
        shift = int(satellite != NONE and satellite + head[start + satellite] == a)
        for node in range(length + (satellite != NONE)):
            place = node - shift
            is_on_route = 0 <= place < length
            token = route[place] if is_on_route else satellite
            out[row, node, 0] = X if place == 0 else Y if place == length - 1 else lemma[start + token]
            out[row, node, 1], out[row, node, 2] = pos[start + token], dep[start + token]
            out[row, node, 3], out[row, node, 4] = _direction(place, top) if is_on_route else SATELLITE, token
    return out
