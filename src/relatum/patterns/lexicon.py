"""From a phrase as people write it to the numbers of its lemmas, with no tagger."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow.parquet as pq

from relatum.runtime.arrays import offsets_of, runs_at
from relatum.runtime.errors import RelatumError

MAX_WORDS = 200
_WORD = re.compile(r"[^\W_]+(?=n't\b)|n't\b|'(?:s|re|ve|d|ll|m)\b|[^\W_]+")
NEGATIONS = frozenset(("not", "n't", "no", "never", "neither", "nor", "without"))
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CONTRACTED = {"cannot": "can not", "can't": "can not", "won't": "will not"}


def without_slots(words: list[str]) -> list[str]:
    return words[1:-1] if len(words) > 2 and words[0] in "XY" and words[-1] in "XY" else words


@dataclass(frozen=True)
class Phrases:
    """Word numbers laid end to end."""

    words: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls(np.fromiter(chain.from_iterable(rows), np.int64), offsets_of(lengths))

    def renumbered(self, items: np.ndarray) -> tuple[np.ndarray, "Phrases"]:
        """The distinct words of these phrases, and the phrases as numbers among those."""
        places, lengths = runs_at(self.offsets, items)
        vocabulary, numbers = np.unique(self.words[places], return_inverse=True)
        return vocabulary, Phrases(numbers, offsets_of(lengths))


class Lexicon:
    """Each written form stands for the lemma that it most often had in the corpus's patterns."""

    def __init__(self, index: Mapping[str, int], forms: Mapping[str, str]) -> None:
        self.index, self.forms = index, forms

    @classmethod
    def read(cls, index: Mapping[str, int], path: Path) -> Self:
        table = pq.ParquetFile(path).read()
        return cls(index, dict(zip(table["form"].to_pylist(), table["lemma"].to_pylist(), strict=True)))

    def words(self, phrase: str) -> list[str]:
        """In lower case, without punctuation."""
        if not phrase.isascii():
            phrase = unicodedata.normalize("NFC", phrase).replace("’", "'")
        words = []
        for chunk in without_slots(phrase.split()):
            word = chunk.lower()
            if word.isalnum() and word not in _CONTRACTED and (word == chunk or self.lemma(word) in self.index):
                words.append(word)
            else:  # "isn't", "part-of", "located_in", "worksFor"
                words += _WORD.findall(_CONTRACTED.get(word) or _CAMEL_HUMP.sub(" ", chunk).lower())
        return words

    def lemmas(self, phrase: str) -> list[str]:
        """Unknown words included. The slots of "X cause Y" and punctuation are dropped."""
        lemmas = list(map(self.lemma, self.words(phrase)))
        if len(lemmas) > MAX_WORDS:
            raise RelatumError(f"A pattern may have {MAX_WORDS} words; '{phrase[:40]}…' has {len(lemmas):,}.")
        return lemmas

    def lemma(self, word: str) -> str:
        lemma = self.forms.get(word, word)
        return lemma if lemma in self.index else word

    def numbers(self, lemmas: Sequence[Sequence[str]]) -> Phrases:
        """Unknown words are passed over."""
        index = self.index
        return Phrases.of([[index[lemma] for lemma in row if lemma in index] for row in lemmas])
