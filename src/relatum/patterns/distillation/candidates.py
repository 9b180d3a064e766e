"""The pairs of patterns that are worth a teacher's time: near neighbours, and those that a rule can judge."""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from relatum.patterns.lexicon import NEGATIONS
from relatum.patterns.windows import CONTEXT, Windows
from relatum.runtime.arrays import owners, ranges, unit_length
from relatum.vectors.table import nearest

NEIGHBOURS = 48
SAME_WORD_WEIGHT = 0.15  # of a neighbour with the same rarest word, which is mostly a dull variant
SAME_VOICE_WEIGHT = 0.25  # among swapped pairs: a converse mostly has "be" on one side alone
FREQUENCY_POWER = 0.3
WINDOWS_READ, ARGUMENT_WORDS, WIDTH = 200, 3, 192
_AUXILIARIES = ("be", "can", "could", "may", "might", "must", "should", "will", "would")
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


def near_pairs(
    views: Sequence[np.ndarray],
    texts: Sequence[str],
    index: Mapping[str, int],
    counts: np.ndarray,
    straight: int,
    swapped: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Two draws of [pairs, 2]: neighbours in any of `views`, with a lean to frequent patterns and new words.

    A pair is drawn by a hash of its text, so with more pairs or more text the teacher's earlier answers still serve.
    """
    found = []
    for view in views:
        numbers = nearest(view, view, NEIGHBOURS + 1)[1]
        first, second = np.repeat(np.arange(len(numbers)), numbers.shape[1]), numbers.ravel()
        found.append((np.minimum(first, second) << 32 | np.maximum(first, second))[first != second])
    keys = np.unique(np.concatenate(found))
    pairs = np.column_stack([keys >> 32, keys & 0xFFFFFFFF])
    rarest = np.array([max(map(index.__getitem__, text.split(" "))) for text in texts])[pairs]
    # However many variants two words have, together they get a fair share and no more.
    _, kind, variants = np.unique(np.sort(rarest) @ [1 << 32, 1], return_inverse=True, return_counts=True)
    weights = (counts[pairs].prod(axis=1, dtype=float) ** FREQUENCY_POWER) / variants[kind] ** 0.5
    hashes = np.array([zlib.crc32(text.encode()) for text in texts], np.uint64)[pairs]
    seeds = hashes.min(axis=1) << np.uint64(32) | hashes.max(axis=1)
    pairs = np.where(((hashes[:, 0] < hashes[:, 1]) ^ (_uniform(seeds, 2) < 0.5))[:, None], pairs, pairs[:, ::-1])
    has_be = np.array([text.startswith("be ") for text in texts])[pairs]

    def draw(salt: int, is_dull: np.ndarray, weight: float) -> np.ndarray:
        return np.asarray(pairs[np.argsort(-np.log(_uniform(seeds, salt)) / (weights * np.where(is_dull, weight, 1)))])

    return (
        draw(0, rarest[:, 0] == rarest[:, 1], SAME_WORD_WEIGHT)[:straight],
        draw(1, has_be[:, 0] == has_be[:, 1], SAME_VOICE_WEIGHT)[:swapped],
    )


def _uniform(seeds: np.ndarray, salt: int) -> np.ndarray:
    mixed = seeds + np.uint64(salt)
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(factor)
    return np.asarray(((mixed >> np.uint64(11)) + 0.5) / 2.0**53)


def passives(patterns: Sequence[str]) -> list[list[str]]:
    """Each verb that a corpus has with "be … by", and that passive."""
    return [
        [words[1], pattern]
        for pattern in patterns
        if (words := pattern.split(" "))[::2] == ["be", "by"] and len(words) == 3
    ]


def negations(patterns: Sequence[str], index: Mapping[str, int]) -> list[list[str]]:
    if not {"do", "not"} <= index.keys():
        return []
    split = (pattern.partition(" ") for pattern in patterns if NEGATIONS.isdisjoint(pattern.split(" ")))
    return [
        [
            first + space + rest,
            f"{first} not {rest}" if rest and first in _AUXILIARIES else f"do not {first}{space}{rest}",
        ]
        for first, space, rest in split
    ]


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
