"""A trained pattern encoder, ready to use."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow.parquet as pq
import safetensors.torch
import torch

from relatum.backbones.entailment import entailment_model
from relatum.backbones.tokens import Unavailable
from relatum.patterns import clustering
from relatum.patterns.direction import exchange_order
from relatum.patterns.encoders import ENCODERS, NoComp, PatternBatch
from relatum.patterns.entailment import both_ways, judged_similarity
from relatum.patterns.lexicon import Lexicon
from relatum.patterns.slots import split_slots
from relatum.patterns.spelling import guess_vectors
from relatum.patterns.windows import FORMS, PATTERNS
from relatum.records import Cluster
from relatum.runtime.arrays import unit_length
from relatum.runtime.errors import RelatumError
from relatum.storage.model_folder import SavedModel, model_files
from relatum.storage.safe_writes import check_target, writing_text
from relatum.storage.tables import Column, cells_of
from relatum.training.model import Matrix, Model, Vector
from relatum.vectors.table import WordVectors, read_rows

PHRASE = {
    "phrase": Column(("phrase", "pattern", "relation", "predicate", "phrases", "patterns", "relations",
                      "relation phrase", "relation phrases", "rel", "text"))
}  # fmt: skip
WEIGHTS, SPELLING = "encoder.safetensors", "spelling.safetensors"
NO_JUDGE = (None, "", "none")
BATCH = 1024
PROPOSALS = 5  # for each neighbour asked for


def strings(phrases: Iterable[str]) -> list[str]:
    """A bare string is one phrase, not a phrase a letter."""
    if isinstance(phrases, list) and all(type(phrase) is str for phrase in phrases):
        return phrases
    return [phrase for (phrase,) in cells_of(phrases, PHRASE)]


def _paired(first: Iterable[str], second: Iterable[str]) -> tuple[list[str], list[str]]:
    a, b = strings(first), strings(second)
    if len(a) != len(b):
        raise RelatumError(f"Patterns are scored in pairs, and there are {len(a)} first and {len(b)} second ones.")
    return a, b


class PatternModel(Model):
    """Takes ordinary inflected text, such as "is caused by".

    A distilled model reads the slots of "Y causes X", and guesses at unknown words. The others pass over both, so a
    pattern with no known word has a zero vector and a similarity of 0.
    """

    def __init__(self, saved: SavedModel) -> None:
        super().__init__(saved)
        self.vectors = WordVectors(self.folder)
        self.lexicon = Lexicon.read(self.vectors.index, self.folder / FORMS)
        self._table = pq.ParquetFile(self.folder / PATTERNS).read()
        self.encoder = ENCODERS[saved.settings["encoder"]](self.dim, self._table.num_rows).eval()
        self.encoder.load_state_dict(safetensors.torch.load_file(self.folder / WEIGHTS), assign=True)
        block = saved.settings["direction"]
        self._exchange = None if block is None else exchange_order(self.dim, block)
        self._spelling = None if block is None else read_rows(self.folder / SPELLING).numpy()

    @property
    def dim(self) -> int:
        return self.vectors.dim

    @cached_property
    def patterns(self) -> list[str]:
        """The corpus's patterns as lemmas, most frequent first."""
        return list(self._table["pattern"].to_pylist())

    @cached_property
    def counts(self) -> list[int]:
        return list(self._table["count"].to_pylist())

    @cached_property
    def trained_patterns(self) -> set[str]:
        return set(self._table.filter(self._table["trained"])["pattern"].to_pylist())

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {pattern: row for row, pattern in enumerate(self.patterns)}

    def _as_written(self, pattern: str) -> str:
        """An entailment model wants "is caused by" where the corpus's pattern is "be cause by"."""
        return str(self._table[self.saved.settings["written"]][self._rows[pattern]])

    def lemmatise(self, patterns: Iterable[str]) -> list[list[str]]:
        return [self.lexicon.lemmas(pattern) for pattern in strings(patterns)]

    def unknown_words(self, patterns: Iterable[str]) -> list[list[str]]:
        return [[word for word in row if word not in self.vectors.index] for row in self.lemmatise(patterns)]

    def encode(self, patterns: Iterable[str]) -> Matrix:
        if self._exchange is None:
            return self.encode_lemmas(self.lemmatise(patterns))
        read = list(map(split_slots, strings(patterns)))
        vectors, turned = self.encode_lemmas(self.lemmatise([text for text, _ in read])), [turn for _, turn in read]
        vectors[turned] = vectors[turned][:, self._exchange]
        return vectors

    def table_rows(self, lemmas: Sequence[Sequence[str]]) -> np.ndarray | None:
        """Where NoComp keeps these patterns. Other encoders do not ask."""
        if not isinstance(self.encoder, NoComp):
            return None
        return np.array([self._rows.get(" ".join(row), -1) for row in lemmas], np.int64)

    @torch.inference_mode()
    def encode_lemmas(self, lemmas: Sequence[Sequence[str]]) -> np.ndarray:
        index, table, rows = self.vectors.index, self.vectors.vectors, self.table_rows(lemmas)
        if self._spelling is not None and not index.keys() >= (used := set(chain.from_iterable(lemmas))):
            known, unknown = sorted(used & index.keys()), sorted(used - index.keys())
            guessed = guess_vectors(unknown, self._spelling, float(table[-100:].norm(dim=1).mean()))
            table = torch.cat([table[[index[word] for word in known]], torch.from_numpy(guessed)])
            index = {word: row for row, word in enumerate(known + unknown)}
        phrases = Lexicon(index, {}).numbers(lemmas)
        out = np.empty((len(lemmas), self.dim), np.float32)
        # Patterns that end alike share their first steps, so they go into one batch.
        last_words = np.append(phrases.words, [0, 0])[phrases.offsets[1:] - np.array([[2], [1]])]
        order = np.lexsort(last_words)
        for start in range(0, len(order), BATCH):
            items = order[start : start + BATCH]
            batch = PatternBatch.of(phrases, items, None if rows is None else rows[items])
            out[items] = self.encoder(table, batch).numpy()
        return out

    def similarity(self, first: Iterable[str], second: Iterable[str], rerank: str | None = None) -> Vector:
        pairs = _paired(first, second)
        if rerank not in NO_JUDGE:
            return judged_similarity(entailment_model(str(rerank)), *pairs)
        a, b = (unit_length(self.encode(side)) for side in pairs)
        return np.clip((a * b).sum(axis=1), -1, 1)

    def entailment(self, first: Iterable[str], second: Iterable[str], rerank: str = "nli") -> Matrix:
        return both_ways(entailment_model(rerank), *_paired(first, second))

    @cached_property
    def pattern_vectors(self) -> np.ndarray:
        """A row for each of `patterns`."""
        return self.encode_lemmas([pattern.split(" ") for pattern in self.patterns])

    @cached_property
    def _directions(self) -> np.ndarray:
        return unit_length(self.pattern_vectors)

    def neighbours(
        self, pattern: str, k: int = 10, among: Iterable[str] | None = None, rerank: str | None = None
    ) -> list[tuple[str, float]]:
        """With `rerank`, the encoder proposes several times as many, and an entailment model orders them."""
        if rerank not in NO_JUDGE:
            proposed = [found for found, _ in self.neighbours(pattern, PROPOSALS * max(k, 10), among)]
            asked = proposed if among is not None else [self._as_written(found) for found in proposed]
            rescored = self.similarity([pattern] * len(asked), asked, rerank).tolist()
            return sorted(zip(proposed, rescored, strict=True), key=lambda pair: -pair[1])[:k]
        query = unit_length(self.encode([pattern]))[0]
        if not query.any():
            return []
        if among is None:
            candidates, directions = self.patterns, self._directions
            itself = " ".join(self.lexicon.lemmas(pattern))
        else:
            candidates = list(dict.fromkeys(strings(among)))
            directions, itself = unit_length(self.encode(candidates)), pattern
        scores = np.clip(directions @ query, -1, 1)
        best = (i for i in np.argsort(-scores, kind="stable")[: max(k, 0) + 1] if candidates[i] != itself)
        return [(candidates[i], float(scores[i])) for i in best][:k]

    def cluster(
        self, phrases: Iterable[str], threshold: float | None = None, rerank: str | None = None
    ) -> list[Cluster]:
        try:
            return self.groups(Counter(strings(phrases)), threshold, rerank, clustering.BUDGET)
        except Unavailable as error:
            raise RelatumError(
                f"{error} With --rerank none, cluster needs no model and merges only what is certain."
            ) from error

    def groups(
        self, counts: Counter[str], threshold: float | None, rerank: str | None, budget: clustering.Budget
    ) -> list[Cluster]:
        def directions(leaders: list[str]) -> tuple[np.ndarray, np.ndarray | None]:
            vectors = unit_length(self.encode(leaders))
            return vectors, None if self._exchange is None else np.ascontiguousarray(vectors[:, self._exchange])

        judge = None if rerank == "none" else entailment_model(rerank or "nli")
        return clustering.cluster(counts, self.lexicon, directions, judge, threshold, budget)

    def export(self, target: str | Path | IO[str], patterns: Iterable[str] | None = None) -> None:
        if isinstance(target, str | Path):
            check_target(Path(target), model_files(self.folder))
            with writing_text(Path(target)) as file:
                return self.export(file, patterns)
        listed = self.patterns if patterns is None else strings(patterns)
        vectors = self.pattern_vectors if patterns is None else self.encode(listed)
        rows = {"_".join(pattern.split()): row for row, pattern in enumerate(listed) if pattern.strip()}
        line = "%s" + " %.6g" * self.dim + "\n"
        target.write(f"{len(rows)} {self.dim}\n")
        target.writelines(line % (key, *vectors[row].tolist()) for key, row in rows.items())


load = PatternModel
