"""Probabilities that mean what they say: on validation data, and among candidates where relations are rarer."""

from collections.abc import Sequence

import numpy as np

from relatum.labels import means_no_relation

IMAGINED_CANDIDATES = 20  # labelled like the validation data, so that a few real ones move the estimate little
ROUNDS = 200


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp((scores - scores.max(axis=1, keepdims=True)).astype(np.float64))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def fit_weights(scorers: Sequence[np.ndarray], gold: np.ndarray) -> list[float]:
    """A weight for each scorer, such that held-out labels are likeliest under the weighted sum.

    The targets are softened by one imagined error, or a set with no errors would ask for certainty.
    """
    from scipy.optimize import minimize

    doubt, stacked = 1 / (len(gold) + 2), np.stack(scorers, axis=-1).astype(np.float64)
    targets = (1 - doubt) * np.eye(stacked.shape[1])[gold] + doubt / stacked.shape[1]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(stacked @ weights)
        return -(targets * np.log(chances + 1e-300)).sum(), np.einsum("il,ilw->w", chances - targets, stacked)

    start, bounds = np.full(len(scorers), 1 / len(scorers)), [(0.02, 50)] * len(scorers)
    return list(minimize(loss, start, jac=True, bounds=bounds).x.tolist())


def fit_temperature(scores: np.ndarray, gold: np.ndarray) -> float:
    """The divisor of the scores under which held-out labels are likeliest (Guo et al. 2017)."""
    return 1 / fit_weights([scores], gold)[0]


def label_shares(gold: np.ndarray, labels: int) -> np.ndarray:
    return np.asarray((np.bincount(gold, minlength=labels) + 1) / (len(gold) + labels))


def among_candidates(
    chances: np.ndarray, labels: Sequence[str], shares: np.ndarray, true_shares: Sequence[float] | None = None
) -> np.ndarray:
    """[candidates, labels] probabilities, corrected for how rare each relation is among these candidates.

    A model learns the `shares` of its data, in which most pairs are related, and in a corpus few are.
    Unless `true_shares` are known, they are estimated from the answers themselves (Saerens et al. 2002).
    No relation is made likelier than it was against no relation.
    """
    is_unrelated = np.array(list(map(means_no_relation, labels)))
    if not is_unrelated.any():
        return chances

    def ratios_to(counts: np.ndarray) -> np.ndarray:
        against_none = counts / shares * shares[is_unrelated].sum() / counts[is_unrelated].sum()
        return np.where(is_unrelated, 1, np.minimum(1, against_none))

    ratios = ratios_to(np.array(true_shares or shares))
    for _ in range(0 if true_shares else ROUNDS):
        ratios = ratios_to(ratios * (chances.T @ (1 / (chances @ ratios))) + IMAGINED_CANDIDATES * shares)
    return np.asarray(chances * ratios / (chances @ ratios)[:, None])
