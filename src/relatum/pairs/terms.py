"""Terms as runs of a corpus's words. A term matches as written; its last word also by lemma."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from relatum.runtime.errors import RelatumError

if TYPE_CHECKING:
    from relatum.pairs.token_store import TokenStore

MAX_TERM_WORDS = 30
Pair = tuple[str, str]

# Where spaCy cuts a word: at brackets, commas, a hyphen or slash before a letter, and 's.
_CUTS = re.compile(r"([(),;:!?\"]|(?<=\w)[-/](?=[^\W\d])|['’]s$)|_")


def normalise(term: str) -> str:
    words = unicodedata.normalize("NFC", term).lower().split()
    if len(words) > MAX_TERM_WORDS:
        raise RelatumError(f"A term may have {MAX_TERM_WORDS} words; '{term[:40]}…' has {len(words):,}.")
    return " ".join(words)


def pair_hashes(pairs: Iterable[Pair]) -> np.ndarray:
    return np.frombuffer(
        b"".join(hashlib.blake2b(f"{x}\t{y}".encode(), digest_size=8).digest() for x, y in pairs), "<i8"
    )


class Terms:
    """A prefix tree over word numbers. A term's number is that of the node where it ends."""

    def __init__(self, store: "TokenStore", terms: Iterable[str]) -> None:
        listed = list(dict.fromkeys(terms))
        chunks = list({chunk for term in listed for chunk in term.split(" ")})
        pieces = {chunk: list(filter(None, _CUTS.split(chunk))) or [chunk] for chunk in chunks}
        asked = [*chunks, *{piece for cut in pieces.values() for piece in cut}]
        number = dict(zip(asked, store.numbers(asked).tolist(), strict=True))

        edges: dict[int, int] = {}  # parent << 32 | word, to the child; node 0 is the root
        self.number: dict[str, int] = {}
        self.spelling: dict[int, list[int]] = {}
        for term in listed:
            words = [number[p] for c in term.split(" ") for p in ([c] if number[c] >= 0 else pieces[c])]
            if min(words) >= 0:
                node = 0
                for word in words:
                    node = edges.setdefault(node << 32 | word, len(edges) + 1)
                self.number[term], self.spelling[node] = node, words

        keys = np.array(sorted(edges), np.int64)
        children = np.array([edges[key] for key in keys.tolist()], np.int32)
        first = np.zeros(len(store.word_hashes), np.int32)  # the root's edges again, for the common case
        first[keys[keys < 1 << 32]] = children[keys < 1 << 32]
        is_term, goes_on = np.zeros((2, len(edges) + 1), bool)
        is_term[list(self.spelling)] = True
        goes_on[keys >> 32] = True
        self.tree = (first, keys, children, is_term, goes_on)

    def pair_keys(self, pairs: Sequence[Pair]) -> np.ndarray:
        """x << 32 | y for each pair. A term that the corpus lacks is 0, which no mention has."""
        return np.array([self.number.get(x, 0) << 32 | self.number.get(y, 0) for x, y in pairs], np.int64)


def swapped(keys: np.ndarray) -> np.ndarray:
    return (keys & 0xFFFFFFFF) << 32 | keys >> 32
