"""`task=pairs`: a pair model on labelled pairs, and against a rival."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from relatum.pairs import analysis, datasets
from relatum.pairs.model import PairModel
from relatum.pairs.terms import Pair
from relatum.runtime.errors import RelatumError
from relatum.storage.model_folder import open_model
from relatum.training import scores
from relatum.training.labels import DataSettings, Labelled, normalise_labels, numbered, test_file
from relatum.training.model import Model
from relatum.training.results import Evaluation, Result, own_test_rows, unseen_rows


def _test_rows(model: PairModel, data: DataSettings) -> list[Labelled[Pair]]:
    if data.path is None and data.name in ("auto", "wordnet"):
        if not model.settings["benchmark"] or model.saved.examples():
            return own_test_rows(model.saved, datasets.as_pair)
        data = replace(data, name=model.settings["benchmark"])
    rows = normalise_labels(datasets.read_pairs(test_file(datasets.data_files(data), data), data.layout), model.labels)
    return unseen_rows(model.saved, rows, tuple) if data.path else rows


def evaluate(task: Evaluation, model: PairModel) -> Result:
    rival = Model.open(open_model(task.against)) if task.against else None
    if rival is not None and not (isinstance(rival, PairModel) and rival.labels == model.labels):
        raise RelatumError(f"against={task.against} must be a pair model with the same labels.")
    rows, numbers = _test_rows(model, task.data), partial(numbered, labels=model.labels)
    pairs, gold = [row.item for row in rows], [row.label for row in rows]
    answers = model.predict(pairs)
    given = [answer.label for answer in answers]

    by_label = scores.per_label(numbers(given), numbers(gold), model.labels)
    metrics: dict[str, Any] = scores.weighted(by_label, model.settings["unscored"])
    if positive := datasets.positive_label(model.labels, np.array(model.settings["shares"])):
        metrics |= {f"positive_{name}": by_label[model.labels.index(positive)][name] for name in scores.FIGURES}
        metrics["positive_label"] = positive
    seen = {tuple(row["item"]) for row in model.saved.examples() if row["split"] == "train"}
    metrics |= {"pairs": len(pairs), "train_test_overlap": sum(pair in seen for pair in pairs) if seen else None}
    tables = {"per_relation": by_label, "confusion": scores.confusion(numbers(given), numbers(gold), model.labels)}
    if model.uses_paths:
        metrics["path_coverage"] = sum(bool(answer.evidence) for answer in answers) / len(answers)
        tables["top_paths"] = analysis.top_paths(model)
    if rival:
        theirs = [answer.label for answer in rival.predict(pairs)]
        figures, fixed = analysis.compare(model, rival, pairs, gold, given, theirs)
        their_scores = scores.weighted(
            scores.per_label(numbers(theirs), numbers(gold), model.labels), model.settings["unscored"]
        )
        metrics["against"] = {"model": rival.name, "weighted_f1": their_scores["weighted_f1"]} | figures
        tables |= {"examples_of_fixed_pairs": fixed[:10], "fixed_pairs": fixed}
    quoted = ("path", "sentence", "document", "page", "start", "end")
    predictions = [
        {"x": x, "y": y, "gold": label, "predicted": answer.label, "probability": answer.probabilities[answer.label]}
        | {name: getattr(answer.evidence[0], name) if answer.evidence else "" for name in quoted}
        for (x, y), label, answer in zip(pairs, gold, answers, strict=True)
    ]
    return Result(metrics, tables, predictions, unshown=("fixed_pairs",))
