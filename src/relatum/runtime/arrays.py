"""Index arithmetic for ragged data held in flat arrays."""

import numpy as np


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Where each run starts, then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The concatenation of `range(start, start + length)` for each pair."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def runs_at(offsets: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The items of the numbered runs, end to end, and how many each has."""
    lengths = offsets[runs + 1] - offsets[runs]
    return ranges(offsets[runs], lengths), lengths


def owners(lengths: np.ndarray) -> np.ndarray:
    """For each item, the number of its run."""
    return np.repeat(np.arange(len(lengths)), lengths)


def distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order of first appearance, and each key's place among them.

    `np.unique` sorts; this hashes, which is several times faster on a shard's tokens.
    """
    import pyarrow as pa

    encoded = pa.array(keys).dictionary_encode()
    return encoded.dictionary.to_numpy(), encoded.indices.to_numpy()


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Zero rows stay zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))
