"""The vector stage: which vectors a run gets, and fitting them to the corpus."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Gt

from relatum.annotation.shards import Corpus
from relatum.annotation.vocabulary import Vocabulary, build_vocabulary
from relatum.runtime.errors import RelatumError
from relatum.storage.cache import cached
from relatum.vectors.joining import join
from relatum.vectors.published import published_dim, published_vectors
from relatum.vectors.table import WordVectors, resize, write_vectors
from relatum.vectors.word2vec import fit_word2vec

log = logging.getLogger(__name__)

VERSION = 1
SMALL_CORPUS = 20_000_000  # tokens; below this, `auto` starts from published vectors
EXTRA_WORDS = 100_000  # frequent published words that are kept though the corpus lacks them
TYPICAL_NORM = 4.0  # about that of word2vec's own vectors, which the encoders' tanh and gates expect


@dataclass(frozen=True)
class VectorSettings:
    source: Literal["auto", "word2vec", "joined", "warm", "published"] = "auto"
    path: str | None = None  # a file of vectors; it takes the place of `pipeline`
    pipeline: str | None = "en_core_web_lg"
    # None scales with the corpus.
    min_count: Annotated[int, Gt(0)] | None = None
    epochs: Annotated[int, Gt(0)] | None = None
    subsample: Annotated[float, Ge(0)] | None = None
    workers: Annotated[int, Gt(0)] | None = None

    def check(self, dim: int) -> None:
        """Refuse what can be known to fail, before the corpus is annotated."""
        if not (self.path or self.pipeline):
            raise RelatumError("Give a value for vectors.path: the file of vectors.")
        if self.source == "word2vec" and self.path:
            raise RelatumError("vectors=word2vec reads no file. Use vectors=file or vectors=warm with vectors.path.")
        if self.path or self.source == "published":
            width = published_dim(self.path, self.pipeline)
            if self.source == "published" and width != dim:
                raise RelatumError(
                    f"{self.path or self.pipeline} has {width} dimensions, not dim={dim}. "
                    f"Use dim={width}, or vectors=warm to project them."
                )

    def pretrained(self, corpus: Corpus | None) -> str | None:
        """The published vectors that are used, if any are."""
        is_large = corpus is not None and corpus.tokens >= SMALL_CORPUS
        is_cold = self.source == "word2vec" or (self.source == "auto" and is_large and not self.path)
        return None if is_cold else self.path or self.pipeline

    def for_patterns(self, corpus: Corpus) -> "VectorSettings":
        """Pattern encoders gain by published vectors however large the corpus is."""
        return replace(self, source="joined") if self.source == "auto" and not self.pretrained(corpus) else self

    def threshold(self, corpus: Corpus) -> float:
        """word2vec's 1e-5 suits billions of words; on a small corpus it would discard nearly all."""
        return float(np.clip(1000 / corpus.tokens, 1e-5, 1e-3)) if self.subsample is None else self.subsample


def fitted_vectors(settings: VectorSettings, corpus: Corpus, dim: int) -> WordVectors:
    """Word vectors with context vectors. Published word vectors stay fixed while the rest is fitted."""
    vocabulary = build_vocabulary(corpus, settings.min_count)
    if settings.source == "joined":
        own = fitted_vectors(replace(settings, source="word2vec", path=None), corpus, dim)
        return _joined(own, published_vectors(settings.path, settings.pipeline), corpus.settings.label)
    is_large = corpus.tokens >= SMALL_CORPUS
    cold = settings.pretrained(corpus) is None
    published = None if cold else published_vectors(settings.path, settings.pipeline)
    epochs = settings.epochs or (5 if is_large else 10)
    subsample = settings.threshold(corpus)

    def build(folder: Path) -> None:
        origin = "from scratch" if cold else f"from {settings.path or settings.pipeline}"
        log.info("Fitting %d-dimensional vectors for %s words, %s", dim, f"{len(vocabulary.words):,}", origin)
        words, vectors = vocabulary.words, np.zeros((len(vocabulary.words), dim), np.float32)
        if published:
            words, vectors = _warm_start(published, vocabulary, dim)
        own = vectors[: len(vocabulary.words)]
        context = fit_word2vec(
            corpus, vocabulary, own, epochs=epochs, subsample=subsample, workers=settings.workers, scratch=folder
        )
        write_vectors(folder, words, vectors, context)

    start = published and published.folder.name
    key = {
        "version": VERSION,
        "vocabulary": vocabulary.key,
        "start": start,
        "dim": dim,
        "epochs": epochs,
        "subsample": subsample,
        "repeatable": settings.workers == 1,
    }
    return WordVectors(cached("vectors", key, build, f"{corpus.settings.label} (dim {dim})"))


def _joined(own: WordVectors, published: WordVectors, label: str) -> WordVectors:
    def build(folder: Path) -> None:
        rows = np.array([published.index.get(word, -1) for word in own.words])
        others = published.vectors.numpy()[rows] * (rows >= 0)[:, None]
        write_vectors(folder, own.words, *join(own.vectors.numpy(), others, own.context.numpy()))

    key = {"version": VERSION, "joined": [own.folder.name, published.folder.name]}
    return WordVectors(cached("vectors", key, build, f"{label} (dim {own.dim}, joined)"))


def _warm_start(published: WordVectors, vocabulary: Vocabulary, dim: int) -> tuple[list[str], np.ndarray]:
    """The vocabulary and then other frequent words, with zero rows where nothing is published."""
    words = vocabulary.words + [w for w in published.words[:EXTRA_WORDS] if w not in vocabulary.index]
    rows = np.array([published.index.get(word, -1) for word in words])
    known = resize(published.vectors.numpy()[rows[rows >= 0]], dim)
    vectors = np.zeros((len(words), dim), np.float32)
    vectors[rows >= 0] = known * (TYPICAL_NORM / np.linalg.norm(known, axis=1).mean())
    return words, vectors
