"""Probabilities that mean what they say: on validation data, and among candidates where relations are rarer."""

from collections.abc import Sequence

import numpy as np

from relatum.training.labels import Labels

# Where the labels' shares in text are not known: a relation's odds there, against its odds in the data. WordNet's four
# relations, whose shares are known, have 0.08 to 0.31 in PostgreSQL's manual.
RARITY = 0.2


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores.astype(np.float64) - scores.max(axis=1, keepdims=True))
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
    chances: np.ndarray, labels: Labels, shares: Sequence[float] | None, true_shares: Sequence[float] | None
) -> np.ndarray:
    """[candidates, labels] probabilities, corrected by Bayes' rule for how rare each relation is in text.

    A model learns the `shares` of its data, in which most pairs are related, and in a corpus few are. No relation
    is made likelier than it was against no relation, and no answer depends on the other candidates. A model that
    has not kept its shares is left as it is.
    """
    is_null, ratios = labels.is_null, np.full(len(labels), RARITY if shares else 1.0)
    if shares and true_shares and labels.null:
        ratios = np.divide(true_shares, shares) * np.dot(shares, is_null) / np.dot(true_shares, is_null)
    ratios = np.where(is_null, 1, np.minimum(1, ratios))
    return np.asarray(chances * ratios / (chances @ ratios)[:, None])
