"""The pairs of patterns that are worth a teacher's time: near neighbours, and opposites."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from relatum.patterns.clustering import nearest
from relatum.patterns.lexicon import Phrases
from relatum.patterns.windows import CONTEXT, Windows
from relatum.runtime.arrays import owners, ranges
from relatum.vectors.table import unit_length

NEIGHBOURS = 48
SAME_WORD_WEIGHT = 0.15  # of a neighbour with the same rarest word, which is mostly a dull variant
FREQUENCY_POWER = 0.3
WINDOWS_READ, ARGUMENT_WORDS, WIDTH = 200, 3, 192
FUNCTION_WORDS = 40  # the vocabulary's most frequent


def argument_signatures(windows: Windows, count: int) -> np.ndarray:
    """Unit rows for the first `count` patterns, alike where the words on either side are."""
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.utils.extmath import randomized_svd

    sizes = np.minimum(windows.counts[:count], WINDOWS_READ)
    beside = slice(CONTEXT - ARGUMENT_WORDS, CONTEXT + ARGUMENT_WORDS)
    words = windows.contexts[ranges(windows.offsets[:count], sizes), beside]
    rows, places = np.nonzero(words >= min(FUNCTION_WORDS, words.max() // 2))
    used, columns = np.unique(2 * words[rows, places] + (places >= ARGUMENT_WORDS), return_inverse=True)
    counts = sparse.csr_array((np.ones(len(rows), np.float32), (owners(sizes)[rows], columns)), (count, len(used)))
    weights = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    left, scales, _ = randomized_svd(weights, min(WIDTH, *weights.shape), n_iter=2, random_state=0)
    return unit_length((left * scales**0.5).astype(np.float32))


def near_pairs(views: Sequence[np.ndarray], phrases: Phrases, counts: np.ndarray, limit: int) -> np.ndarray:
    """[pairs, 2]: neighbours in any of `views`, drawn with a lean to frequent patterns and new words.

    A larger `limit` only adds to the end, so the teacher's earlier answers still serve.
    """
    random = np.random.default_rng(0)
    numbers = np.hstack([nearest(view, NEIGHBOURS + 1)[1] for view in views])
    first, second = np.repeat(np.arange(len(numbers)), numbers.shape[1]), numbers.ravel()
    keys = np.unique((np.minimum(first, second) << 32 | np.maximum(first, second))[first != second])
    pairs = np.column_stack([keys >> 32, keys & 0xFFFFFFFF])
    rarest = np.maximum.reduceat(phrases.words, phrases.offsets[:-1])[pairs]
    # However many variants two words have, together they get a fair share and no more.
    _, kind, variants = np.unique(np.sort(rarest) @ [1 << 32, 1], return_inverse=True, return_counts=True)
    weights = (counts[pairs].prod(axis=1, dtype=float) ** FREQUENCY_POWER) / variants[kind] ** 0.5
    weights[rarest[:, 0] == rarest[:, 1]] *= SAME_WORD_WEIGHT
    order = np.argsort(random.exponential(size=len(pairs)) / weights)
    return random.permuted(pairs[order], axis=1)[:limit]


def opposites(patterns: Sequence[str], antonyms: Mapping[str, list[str]], index: Mapping[str, int]) -> list[list[str]]:
    """Each pattern whose rarest word has an antonym, and the pattern with that in its place."""
    found = []
    for pattern in patterns:
        words = pattern.split(" ")
        rarest = max(words, key=index.__getitem__)
        found += [
            [pattern, " ".join(opposite if word == rarest else word for word in words)]
            for opposite in antonyms.get(rarest, ())
            if opposite in index
        ]
    return found
