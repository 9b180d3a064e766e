"""word2vec's skip-gram with negative sampling, keeping the context vectors.

The words of one window share their negatives (Ji et al. 2016). The objective is unchanged, and a
window reads 5 random rows of memory in place of 30, which is what gensim spends its time on.
"""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

from relatum.annotation.annotated import Annotated
from relatum.annotation.shards import Corpus
from relatum.annotation.vocabulary import Vocabulary
from relatum.runtime.workers import run_all

WINDOW = 5
NEGATIVES = 5
FIRST_RATE, LAST_RATE = 0.025, 0.0001
CHUNK = 100_000  # words a job; each epoch takes them in another order
END = -1  # of a sentence


def keep_probability(counts: np.ndarray, total: int, threshold: float) -> np.ndarray:
    """The share of an item's occurrences that word2vec's subsampling keeps."""
    ratio = threshold * total / counts
    return np.minimum(1, np.sqrt(ratio) + ratio) if threshold else np.ones(len(counts))


def noise_distribution(counts: np.ndarray) -> np.ndarray:
    """The unigram distribution to the power 3/4, cumulative."""
    sums = np.cumsum(counts**0.75)
    return np.asarray(sums / sums[-1])


def fit_word2vec(
    corpus: Corpus,
    vocabulary: Vocabulary,
    vectors: np.ndarray,
    *,
    epochs: int,
    subsample: float,
    workers: int | None,
    scratch: Path,
) -> np.ndarray:
    """Train the zero rows of `vectors` in place, and return the context vectors.

    Threads update both tables without locks, so only one worker gives repeatable results.
    """
    random, counts = np.random.default_rng(0), vocabulary.counts
    is_free = np.count_nonzero(vectors, axis=1) == 0
    vectors[is_free] = (2 * random.random((is_free.sum(), vectors.shape[1]), np.float32) - 1) / vectors.shape[1]
    context = np.zeros_like(vectors)
    keep = keep_probability(counts, int(counts.sum()), subsample).astype(np.float32)
    cells = max(1 << 16, 32 * len(counts))
    noise = np.searchsorted(noise_distribution(counts), (np.arange(cells) + 0.5) / cells).astype(np.int32)

    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        path = Path(folder, "words")
        with path.open("wb") as file:
            for shard in corpus.shards:
                text = Annotated.read(shard, ["lemma"])
                ids = vocabulary.ids(text["lemma"])
                is_kept = np.insert(ids >= 0, text.offsets[1:], True)
                file.write(np.insert(ids, text.offsets[1:], END)[is_kept].tobytes())
        chunks = -(-path.stat().st_size // (4 * CHUNK))

        def train(chunk: int, seed: int, rate: float) -> None:
            words = np.fromfile(path, np.int32, CHUNK, offset=4 * CHUNK * chunk)
            generator = np.random.default_rng(seed)
            words = words[generator.random(len(words), np.float32) < np.append(keep, 1)[words]]
            reach = generator.integers(1, WINDOW + 1, len(words))
            negatives = noise[generator.integers(cells, size=(len(words), NEGATIVES))]
            train_windows(vectors, context, is_free, words, reach, negatives, np.float32(rate))

        def jobs() -> Iterator[tuple[Any, ...]]:
            order = np.concatenate([random.permutation(chunks) for _ in range(epochs)]).tolist()
            return zip(
                order, range(len(order)), np.linspace(FIRST_RATE, LAST_RATE, len(order), endpoint=False), strict=True
            )

        for _ in run_all(train, jobs(), "Word vectors", workers, threads=True, total=epochs * chunks):
            pass
    return context


@njit(cache=True, nogil=True, fastmath=True)
def train_windows(
    vectors: np.ndarray,
    context: np.ndarray,
    is_free: np.ndarray,
    words: np.ndarray,
    reach: np.ndarray,
    negatives: np.ndarray,
    rate: np.float32,
) -> None:
    """One gradient step per word: its neighbours within `reach` predict it, and not its `negatives`."""
    dim = vectors.shape[1]
    neighbours, slopes = np.empty(2 * WINDOW, np.int32), np.empty((2 * WINDOW, 1 + NEGATIVES), np.float32)
    changes, targets = np.empty((2 * WINDOW, dim), np.float32), np.empty(1 + NEGATIVES, np.int32)
    for centre in range(len(words)):
        if words[centre] == END:
            continue
        count = 0
        for step in (-1, 1):
            place = centre + step
            while 0 <= place < len(words) and abs(place - centre) <= reach[centre] and words[place] != END:
                neighbours[count] = words[place]
                count, place = count + 1, place + step
        targets[0] = words[centre]
        for k in range(NEGATIVES):
            targets[1 + k] = negatives[centre, k]
        t0, t1, t2, t3, t4, t5 = targets[0], targets[1], targets[2], targets[3], targets[4], targets[5]

        # The six targets are written out so that one pass over a word's vector serves them all.
        for n in range(count):
            word = neighbours[n]
            s0 = s1 = s2 = s3 = s4 = s5 = np.float32(0)
            for i in range(dim):
                x = vectors[word, i]
                s0, s1, s2 = s0 + x * context[t0, i], s1 + x * context[t1, i], s2 + x * context[t2, i]
                s3, s4, s5 = s3 + x * context[t3, i], s4 + x * context[t4, i], s5 + x * context[t5, i]
            for k, score in enumerate((s0, s1, s2, s3, s4, s5)):
                chance = np.float32(1) / (np.float32(1) + math.exp(-min(max(score, np.float32(-30)), np.float32(30))))
                slopes[n, k] = rate * (1 - chance) if k == 0 else -rate * chance * (targets[k] != t0)
            g0, g1, g2, g3, g4, g5 = (
                slopes[n, 0],
                slopes[n, 1],
                slopes[n, 2],
                slopes[n, 3],
                slopes[n, 4],
                slopes[n, 5],
            )
            for i in range(dim if is_free[word] else 0):
                changes[n, i] = (
                    g0 * context[t0, i] + g1 * context[t1, i] + g2 * context[t2, i]
                    + g3 * context[t3, i] + g4 * context[t4, i] + g5 * context[t5, i]
                )  # fmt: skip
        for k in range(1 + NEGATIVES):
            target = targets[k]
            for n in range(0, count, 2):
                a, b = neighbours[n], neighbours[min(n + 1, count - 1)]
                ga, gb = slopes[n, k], slopes[n + 1, k] if n + 1 < count else np.float32(0)
                for i in range(dim):
                    context[target, i] += ga * vectors[a, i] + gb * vectors[b, i]
        for n in range(count):
            word = neighbours[n]
            for i in range(dim if is_free[word] else 0):
                vectors[word, i] += changes[n, i]
