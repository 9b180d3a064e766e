"""Tuning and fitting the SVM, against `GridSearchCV(SVC(kernel="rbf"))` on all cores.

Both get the same features of a part of SemEval's training set, the same grid and the same folds.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from benchmarks.timing import require, timed
from relatum import load
from relatum.annotation.pipelines import DEFAULT_PIPELINE
from relatum.app.config import compose
from relatum.app.train import find_or_train
from relatum.sentences import training
from relatum.sentences.datasets import load_sentences
from relatum.sentences.scores import macro_f1_of_numbers
from relatum.sentences.svm import COSTS, fit_svm, folds
from relatum.training.labels import DataSettings

SENTENCES = 2500
WIDTHS = (0.5, 1.0)


def run(corpus: str | None) -> dict[str, Any]:
    encoder = load(find_or_train(("patterns",), "gac", compose("train", ["logger=csv"])))
    splits = load_sentences(DataSettings())
    featuriser = training.new_featuriser("embeddings", splits.labels, encoder, DEFAULT_PIPELINE)
    chosen = np.random.default_rng(0).permutation(len(splits.train))[:SENTENCES]
    inputs, gold = training.examples(featuriser, splits, [splits.train[i] for i in chosen] + splits.validation, True)
    points, gold = featuriser.points(inputs), gold[:SENTENCES]
    seen, unseen = points[:SENTENCES], points[SENTENCES:]

    fitted, seconds = timed(fit_svm, seen, gold, splits.labels, widths=WIDTHS)
    matrix = sparse.hstack([points.indicators, sparse.csr_array(points.vectors)], "csr", np.float64)
    matrix = sparse.csr_matrix((matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)))
    grid = {"C": COSTS, "gamma": sorted({row["gamma"] for row in fitted.grid})}
    score = make_scorer(lambda gold, predicted: macro_f1_of_numbers(splits.labels, predicted, gold))
    search = GridSearchCV(SVC(kernel="rbf", cache_size=1000), grid, scoring=score, cv=folds(gold, 0), n_jobs=-1)
    _, baseline = timed(search.fit, matrix[:SENTENCES], gold)

    unbiased = replace(fitted.machine, bias=0 * fitted.machine.bias)
    agreement = float((unbiased.scores(unseen).argmax(axis=1) == search.predict(matrix[SENTENCES:])).mean())
    require(agreement >= 0.9, f"only {agreement:.1%} of held-out predictions are equal")
    return {
        "sentences": SENTENCES,
        "agreement": round(agreement, 3),
        "baseline_seconds": round(baseline, 1),
        "seconds": round(seconds, 2),
        "ratio": round(baseline / seconds, 1),
    }
