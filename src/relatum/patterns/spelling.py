"""Vectors for words that a model has never seen: in part from their spelling, and in part their own."""

import zlib
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from relatum.runtime.arrays import unit_length

BUCKETS, SIZES, RIDGE = 6144, (3, 4, 5, 6), 1.0
OWN_SHARE = 0.5  # of the squared length: enough that two unknown words are never taken for one


def _ngrams(words: Sequence[str], buckets: int) -> sparse.csr_array:
    rows = [
        [zlib.crc32(f"<{word}>"[at : at + n].encode()) % buckets for n in SIZES for at in range(len(word) + 3 - n)]
        for word in words
    ]
    weights = [len(row) ** -0.5 for row in rows for _ in row]
    ends = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((weights, [n for row in rows for n in row], ends), (len(words), buckets), np.float32)


def fit_spelling(words: Sequence[str], vectors: np.ndarray) -> np.ndarray:
    """[buckets, dim]: a row for each hashed character n-gram, by ridge regression on the known words."""
    from scipy.linalg import solve

    features = _ngrams(words, min(BUCKETS, len(words)))
    gram = (features.T @ features).toarray() + RIDGE * np.eye(features.shape[1], dtype=np.float32)
    return np.asarray(solve(gram, features.T @ (vectors - vectors.mean(axis=0)), assume_a="pos"), np.float32)


def guess_vectors(words: Sequence[str], table: np.ndarray, length: float) -> np.ndarray:
    spelt = unit_length(_ngrams(words, len(table)) @ table)
    own = unit_length(
        np.stack([np.random.default_rng(list(w.encode())).standard_normal(table.shape[1]) for w in words])
    )
    return np.asarray(length * unit_length((1 - OWN_SHARE) ** 0.5 * spelt + OWN_SHARE**0.5 * own), np.float32)
