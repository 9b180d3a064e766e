"""Fitting the RBF SVM. One matrix of squared distances serves every fold, cost and gamma."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import joblib
import numpy as np
import scipy.linalg
import sklearn
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.svm import SVC

from relatum.runtime.progress import track
from relatum.sentences.kernel import BLOCK, NEVER, KernelMachine, Points
from relatum.sentences.scores import macro_f1_of_numbers
from relatum.training.labels import Labels

log = logging.getLogger(__name__)

FOLDS = 5
COSTS = (3.0, 10.0, 30.0)
WIDTHS = (0.5, 1.0, 2.0)  # gamma, in units of one over the mean squared distance
OTHER_BIASES = (0.0, -0.15, -0.3, -0.45, -0.6)  # the official score does not reward a right Other
MAX_EXACT = 12_000  # sentences: 0.6 GB of distances, as much again of kernel, and 0.7 GB for each fold in work
MAX_EXACT_LABELS = 100  # libsvm fits a machine for each pair of labels
LANDMARKS = 4000
RIDGES = (0.03, 0.3, 3.0)
MAX_THREADS = 4


@dataclass(frozen=True)
class Fitted:
    machine: KernelMachine
    held_out_scores: np.ndarray
    held_out_gold: np.ndarray
    grid: list[dict[str, float]]  # each setting with its held-out F1, the best first


def folds(gold: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    kind = StratifiedKFold if np.bincount(gold).max() >= FOLDS else KFold
    with warnings.catch_warnings(action="ignore"):  # of labels with fewer examples than folds
        return list(kind(min(FOLDS, len(gold)), shuffle=True, random_state=seed).split(gold, gold))


def _machine(
    points: Points, rows: np.ndarray, kernel: np.ndarray, gold: np.ndarray, labels: int, gamma: float, cost: float
) -> tuple[KernelMachine, np.ndarray]:
    """A machine fitted to `kernel`, which is that of `rows`, and the rows that support it."""
    with sklearn.config_context(assume_finite=True):
        svc = SVC(C=cost, kernel="precomputed").fit(kernel, gold[rows])
    # libsvm lists the support class by class, with a row of coefficients for each rival class.
    edges, sign = np.append(0, svc.n_support_.cumsum()), -1 if len(svc.classes_) == 2 else 1
    weights = np.zeros((len(svc.support_), len(svc.intercept_)), np.float32)
    for column, (a, b) in enumerate(zip(*np.triu_indices(len(svc.classes_), 1), strict=True)):
        for own, rival in ((a, b - 1), (b, a)):
            weights[edges[own] : edges[own + 1], column] = sign * svc.dual_coef_[rival, edges[own] : edges[own + 1]]
    support = rows[svc.support_]
    return KernelMachine(
        points[support], gamma, weights, sign * svc.intercept_, svc.classes_, np.zeros(labels)
    ), support


def _best_bias(scores: np.ndarray, gold: np.ndarray, labels: Labels) -> tuple[float, np.ndarray]:
    is_other = labels.is_null
    tried = (
        (macro_f1_of_numbers(labels, (scores + b * is_other).argmax(axis=1), gold), b * is_other) for b in OTHER_BIASES
    )
    return max(tried, key=lambda outcome: outcome[0])


def fit_svm(
    points: Points,
    gold: np.ndarray,
    labels: Labels,
    seed: int = 0,
    costs: Sequence[float] = COSTS,
    widths: Sequence[float] = WIDTHS,
) -> Fitted:
    if len(points) > MAX_EXACT or len(labels) > MAX_EXACT_LABELS:
        return _fit_on_landmarks(points, gold, labels, seed, widths)
    distances = points.squared_distances(points)
    unit = 1 / max(float(distances.mean()), 1e-6)
    splits = folds(gold, seed)

    def cross_validate(kernel: np.ndarray, gamma: float, train: np.ndarray, held: np.ndarray) -> list[np.ndarray]:
        if len(set(gold[train].tolist())) < 2:
            return [np.where(np.arange(len(labels)) == gold[train[0]], 0, NEVER)] * len(costs)
        inner = _submatrix(kernel, train)
        machines = (_machine(points, train, inner, gold, len(labels), gamma, cost) for cost in costs)
        return [machine.from_kernel(kernel[held].take(support, axis=1)) for machine, support in machines]

    tried = []
    for width in track(widths, "Cross-validating", "kernels", len(widths)):
        kernel = np.exp(np.float32(-width * unit) * distances)
        scores = np.empty((len(costs), len(gold), len(labels)), np.float32)
        threads = joblib.Parallel(min(MAX_THREADS, joblib.cpu_count()), backend="threading")
        outcomes = threads(joblib.delayed(cross_validate)(kernel, width * unit, *split) for split in splits)
        for (_, held), by_cost in zip(splits, outcomes, strict=True):
            for place, part in enumerate(by_cost):
                scores[place, held] = part
        tried += [(*_best_bias(s, gold, labels), s, cost, width * unit) for s, cost in zip(scores, costs, strict=True)]

    tried.sort(key=lambda outcome: -outcome[0])
    _, bias, scores, cost, gamma = tried[0]
    kernel = np.exp(np.float32(-gamma) * distances).astype(np.float64)
    machine, _ = _machine(points, np.arange(len(gold)), kernel, gold, len(labels), gamma, cost)
    grid = [{"cost": cost, "gamma": gamma, "macro_f1": f1} for f1, _, _, cost, gamma in tried]
    return Fitted(replace(machine, bias=bias), scores + bias, gold, grid)


def _submatrix(kernel: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """In float64, which libsvm would otherwise copy it to."""
    out = np.empty((len(rows), len(rows)))
    for start in range(0, len(rows), 64):
        out[start : start + 64] = kernel[rows[start : start + 64]].take(rows, axis=1)
    return out


def _fit_on_landmarks(points: Points, gold: np.ndarray, labels: Labels, seed: int, widths: Sequence[float]) -> Fitted:
    """A least-squares SVM on the kernel to a sample of the points, summed a block at a time, so that
    memory does not grow with the square of the data. One fold is held out to choose the settings."""
    log.info("Too much data for the exact SVM: fitting a least-squares SVM on %d landmarks", LANDMARKS)
    train, held = folds(gold, seed)[0]
    landmarks = points[np.random.default_rng(seed).permutation(train)[:LANDMARKS]]
    among = landmarks.squared_distances(landmarks)
    targets = np.where(np.arange(len(labels)) == gold[:, None], 1.0, -1.0).astype(np.float32)
    mean = targets.mean(axis=0)

    def kernels(rows: np.ndarray, gamma: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for block in np.array_split(rows, -(-len(rows) // BLOCK)):
            yield block, np.exp(-gamma * points[block].squared_distances(landmarks).astype(np.float64))

    def solve(rows: np.ndarray, gamma: float, ridges: Sequence[float]) -> list[KernelMachine]:
        gram, moments = np.zeros(among.shape), np.zeros((len(among), len(labels)))
        for block, kernel in kernels(rows, gamma):
            gram += kernel.T @ kernel
            moments += kernel.T @ (targets[block] - mean)
        penalty = np.exp(-gamma * among.astype(np.float64)) + 1e-3 * np.eye(len(among))
        solutions = (
            scipy.linalg.cho_solve(scipy.linalg.cho_factor(gram + ridge * penalty), moments) for ridge in ridges
        )
        return [
            KernelMachine(landmarks, gamma, w.astype(np.float32), mean, np.zeros(0, np.int64), 0 * mean)
            for w in solutions
        ]

    tried = []
    for width in track(widths, "Validating", "kernels", len(widths)):
        gamma = width / max(float(among.mean()), 1e-6)
        machines = solve(train, gamma, RIDGES)
        parts = [[machine.from_kernel(kernel) for machine in machines] for _, kernel in kernels(held, gamma)]
        for ridge, scores in zip(RIDGES, np.concatenate(parts, axis=1), strict=True):
            tried.append((*_best_bias(scores, gold[held], labels), scores, ridge, gamma))
    tried.sort(key=lambda outcome: -outcome[0])
    _, bias, scores, ridge, gamma = tried[0]
    (machine,) = solve(np.arange(len(gold)), gamma, [ridge])
    grid = [{"cost": 1 / ridge, "gamma": gamma, "macro_f1": f1} for f1, _, _, ridge, gamma in tried]
    return Fitted(replace(machine, bias=bias), scores + bias, gold[held], grid)
