"""Joining a corpus's word vectors with published ones. Each kind knows likenesses that the other misses."""

import numpy as np

COMMON_WORDS = 20_000  # whose vectors set the axes; those of rare words are mostly noise
WHITENING = 0.5  # 0 leaves the axes as they are, and 1 gives them all the same variance
SCALE = 0.3  # of a typical component, for the encoders' tanh and gates


def join(own: np.ndarray, published: np.ndarray, context: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Word vectors as wide as `own`, and their context vectors. Rows run from the commonest word; zero if missing.

    The context vectors give the scores that they gave with `own`, as nearly as a linear map can. They gain a last
    column, a bias, which stands for the mean that was taken off.
    """
    both = np.hstack([_evened(own), _evened(published)])
    _, axes = _principal_axes(both[:COMMON_WORDS])
    vectors = np.float32(SCALE * own.shape[1] ** 0.5) * _of_unit_mean_length(both @ axes[:, : own.shape[1]])
    common = np.pad(vectors[:COMMON_WORDS], ((0, 0), (0, 1)), constant_values=1)
    back, *_ = np.linalg.lstsq(common, own[:COMMON_WORDS], rcond=1e-4)
    return vectors, context @ back.T


def _evened(vectors: np.ndarray) -> np.ndarray:
    """Without the direction that all words share, and with the strongest axes damped."""
    is_known = vectors.any(axis=1)
    if not is_known[:COMMON_WORDS].any():
        return np.zeros_like(vectors)
    centred = (vectors - vectors[:COMMON_WORDS][is_known[:COMMON_WORDS]].mean(axis=0)) * is_known[:, None]
    variances, axes = _principal_axes(centred[:COMMON_WORDS])
    return _of_unit_mean_length(
        centred @ (axes * np.maximum(variances, 1e-6 * variances[0] + 1e-12) ** (-WHITENING / 2))
    )


def _principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    variances, axes = np.linalg.eigh(rows.T @ rows)
    return variances[::-1], axes[:, ::-1]


def _of_unit_mean_length(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / (np.linalg.norm(vectors[:COMMON_WORDS], axis=1).mean() or 1), np.float32)
