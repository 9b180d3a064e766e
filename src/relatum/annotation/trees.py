"""Parsed text as plain lists, for rules that walk its trees. Tokens are counted through the whole text."""

from itertools import pairwise

import numpy as np
from numba import njit

from relatum.annotation.annotated import Annotated
from relatum.documents.paragraphs import tidy
from relatum.runtime.arrays import offsets_of

Span = tuple[int, int]  # the first token and the last


class Trees:
    def __init__(self, text: Annotated) -> None:
        assert text.head is not None
        heads = text.head + np.arange(text.tokens)
        self.word, self.lemma = (text[name].map(str.lower, object).tolist() for name in ("word", "lemma"))
        self.tag, self.pos, self.dep = (text[name].map(str, object).tolist() for name in ("tag", "pos", "dep"))
        self.head: list[int] = heads.tolist()
        self.left, self.right = (edge.tolist() for edge in _edges(heads))
        self.sentences: list[Span] = [(start, end - 1) for start, end in pairwise(text.offsets.tolist())]
        self.characters, starts, ends = _characters(text)
        self.start, self.end = starts.tolist(), ends.tolist()
        order = np.argsort(np.where(text.head == 0, text.tokens, heads), kind="stable")
        self._children = order.tolist()
        self._eldest = offsets_of(np.bincount(heads[text.head != 0], minlength=text.tokens)).tolist()

    def children(self, token: int) -> list[int]:
        return self._children[self._eldest[token] : self._eldest[token + 1]]

    def child(self, token: int, *labels: str) -> int | None:
        for child in self.children(token):
            if self.dep[child] in labels:
                return child
        return None

    def conjuncts(self, token: int) -> list[int]:
        found = [token]
        for member in found:
            found += [child for child in self.children(member) if self.dep[child] == "conj"]
        return found

    def subtree(self, token: int) -> Span:
        return self.left[token], self.right[token]

    def text(self, span: Span) -> str:
        return self.characters[self.start[span[0]] : self.end[span[1]]]


@njit(cache=True, nogil=True)
def _edges(heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    left, right = np.arange(len(heads)), np.arange(len(heads))
    for token in range(len(heads)):
        above = token
        while heads[above] != above:
            above = heads[above]
            left[above], right[above] = min(left[above], token), max(right[above], token)
    return left, right


def _characters(text: Annotated) -> tuple[str, np.ndarray, np.ndarray]:
    """The sentences end to end, and where each token starts and ends in them."""
    letters = offsets_of(text["word"].map(lambda word: len("".join(word.split()))))
    sentences = []
    for number, (written, size) in enumerate(zip(text.text, np.diff(letters[text.offsets]).tolist(), strict=True)):
        if len(written) - written.count(" ") != size or not written.isprintable():
            written = tidy(written)
        if len(written) - written.count(" ") != size:  # annotated files may spell a sentence otherwise than its words
            written = " ".join(" ".join(text["word"].strings(*text.offsets[number : number + 2])).split())
        sentences.append(written)
    whole = " ".join(sentences)
    places = np.flatnonzero(np.frombuffer(f"{whole}.".encode("utf-32-le"), np.uint32) != ord(" "))
    starts = places[letters[:-1]]
    return whole, starts, np.where(np.diff(letters) > 0, places[letters[1:] - 1] + 1, starts)
