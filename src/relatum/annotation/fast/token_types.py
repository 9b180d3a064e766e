"""Tokenising by lookup. spaCy's tokenizer and embedding layer run once per distinct string."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from spacy.attrs import IS_SPACE, LOWER, NORM, ORTH, PREFIX, SHAPE, SPACY, SUFFIX
from spacy.tokens import Doc

from relatum.runtime.arrays import offsets_of, ranges

EMBED_BATCH = 2048


@dataclass(frozen=True)
class Tokenised:
    types: np.ndarray  # a type per token
    paragraphs: np.ndarray  # token offsets


class TokenTypes:
    """The types met so far. A type is all that the embedding layer reads: string, norm, trailing space.

    A chunk is the text between two spaces, and spaCy tokenises each on its own. A paragraph's last
    chunk is kept with a newline on it, because its last token has no trailing space.
    """

    def __init__(self, nlp: Any) -> None:
        self.nlp = nlp
        self.embed = nlp.get_pipe("tok2vec").model.get_ref("embed")
        # A new string otherwise pays for a score of flags, such as LIKE_URL, that nothing here reads.
        getters = nlp.vocab.lex_attr_getters
        nlp.vocab.lex_attr_getters = {a: getters[a] for a in (LOWER, NORM, PREFIX, SUFFIX, SHAPE, IS_SPACE)}
        self.chunks: dict[str, int] = {}
        self.chunk_offsets = np.zeros(1, np.int64)
        self.chunk_types = np.zeros(0, np.int32)
        self.ids: dict[tuple[int, int, int], int] = {}
        self.words: list[str] = []
        self.spaced = np.zeros(0, bool)
        self.widths = np.zeros(0, np.int32)  # characters, with the trailing space
        self.vectors = np.zeros((1024, self.embed.get_dim("nO")), np.float32)

    def tokenise(self, paragraphs: list[str]) -> Tokenised:
        """`paragraphs` are not empty and hold no white space but single inner spaces."""
        split = pc.split_pattern(pa.array([paragraph + "\n" for paragraph in paragraphs]), " ")
        encoded = split.values.dictionary_encode()
        strings = encoded.dictionary.to_pylist()
        if new := [string for string in strings if string not in self.chunks]:
            self._learn(new)
        chunks = np.fromiter(map(self.chunks.__getitem__, strings), np.int64)[encoded.indices.to_numpy()]
        starts = self.chunk_offsets[chunks]
        lengths = self.chunk_offsets[chunks + 1] - starts
        types = self.chunk_types[ranges(starts, lengths)]
        return Tokenised(types, offsets_of(lengths)[split.offsets.to_numpy()])

    def _learn(self, chunks: list[str]) -> None:
        doc = self.nlp.tokenizer(" ".join(chunks).replace("\n", "") + " ")
        rows = doc.to_array([ORTH, NORM, SPACY])
        ends = np.flatnonzero(rows[:, 2])
        rows[ends, 2] = [chunk[-1] != "\n" for chunk in chunks]

        known = len(self.ids)
        ids = self.ids
        types = np.array([ids.setdefault(key, len(ids)) for key in zip(*rows.T.tolist(), strict=True)], np.int32)
        self.chunks.update(zip(chunks, range(len(self.chunks), len(self.chunks) + len(chunks)), strict=True))
        self.chunk_offsets = np.concatenate([self.chunk_offsets, len(self.chunk_types) + ends + 1])
        self.chunk_types = np.concatenate([self.chunk_types, types])

        seen, first = np.unique(types, return_index=True)
        self._add_types(rows[first[seen >= known]])

    def _add_types(self, rows: np.ndarray) -> None:
        known = len(self.words)
        words = [self.nlp.vocab.strings[orth] for orth in rows[:, 0].tolist()]
        spaced = rows[:, 2].astype(bool)
        self.words += words
        self.spaced = np.concatenate([self.spaced, spaced])
        self.widths = np.concatenate([self.widths, np.fromiter(map(len, words), np.int32) + spaced])
        if len(self.words) > len(self.vectors):
            grown = np.empty((2 * len(self.words), self.vectors.shape[1]), np.float32)
            grown[:known] = self.vectors[:known]
            self.vectors = grown
        for start in range(0, len(words), EMBED_BATCH):
            part = slice(start, start + EMBED_BATCH)
            doc: Any = Doc(self.nlp.vocab, words[part], spaced[part].tolist())
            doc.from_array([NORM], rows[part, 1].copy())
            self.vectors[known + start : known + start + len(doc)] = self.embed.predict([doc])[0]
