"""Tuning and fitting the SVM, against `GridSearchCV(SVC(kernel="rbf"))` on all cores.

Both get the same features of a part of SemEval's training set, the same grid and the same folds. The features'
vectors are those of `model=gac` on the built-in sample. The baseline's matrix is sparse or dense, whichever is faster.
"""

import tempfile
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import relatum
from benchmarks.timing import note, require, timed
from relatum.annotation.pipelines import DEFAULT_PIPELINE
from relatum.sentences import training
from relatum.sentences.datasets import load_sentences
from relatum.sentences.scores import macro_f1_of_numbers
from relatum.sentences.svm import COSTS, fit_svm, folds
from relatum.training.labels import DataSettings

SENTENCES, TRIAL = 2500, 600
WIDTHS = (0.5, 1.0)


def run(corpus: str | None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        encoder = relatum.load(relatum.train("model=gac", "logger=csv", f"hydra.run.dir={folder}"))
    splits = load_sentences(DataSettings())
    featuriser = training.new_featuriser("embeddings", splits.labels, encoder, DEFAULT_PIPELINE)
    chosen = np.random.default_rng(0).permutation(len(splits.train))[:SENTENCES]
    inputs, gold = training.examples(featuriser, splits, [splits.train[i] for i in chosen] + splits.validation, True)
    points, gold = featuriser.points(inputs), gold[:SENTENCES]
    seen, unseen = points[:SENTENCES], points[SENTENCES:]

    fitted, seconds = timed(fit_svm, seen, gold, splits.labels, widths=WIDTHS)
    matrix = sparse.hstack([points.indicators, sparse.csr_array(points.vectors)], "csr", np.float64)
    matrix = sparse.csr_matrix((matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)))
    matrix = matrix[:, np.flatnonzero(matrix.getnnz(axis=0))]  # a dense matrix would pay for the empty columns
    tried = [(timed(SVC().fit, own[:TRIAL], gold[:TRIAL])[1], own) for own in (matrix, matrix.toarray())]
    note(f"One small fit takes {tried[0][0]:.1f} s on sparse input and {tried[1][0]:.1f} s on dense")
    _, matrix = min(tried, key=itemgetter(0))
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
