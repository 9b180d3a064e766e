"""`task=semeval`: a sentence model, or an SVM on a pattern encoder, by the official score."""

import logging
from dataclasses import replace
from typing import Any

from relatum.annotation.pipelines import DEFAULT_PIPELINE
from relatum.patterns.model import PatternModel
from relatum.patterns.ratings import relpatsim
from relatum.patterns.similarity import spearman
from relatum.runtime.errors import RelatumError
from relatum.sentences import datasets
from relatum.sentences.marks import Marked
from relatum.sentences.model import ParsingModel, SentenceModel
from relatum.sentences.scores import macro_f1, per_relation, relation_of
from relatum.sentences.training import new_featuriser, tuned_svm
from relatum.training import scores
from relatum.training.labels import Labelled, normalise_labels, numbered, test_file
from relatum.training.results import Evaluation, Result, measurable, own_test_rows, unseen_rows

log = logging.getLogger(__name__)


def evaluate(task: Evaluation, model: PatternModel | SentenceModel) -> Result:
    if isinstance(model, PatternModel):
        return _evaluate_encoder(task, model)
    if task.features not in (None, model.features):
        own = f"features={model.features}" if model.features else "no features"
        raise RelatumError(f"This model was trained with {own}. Other features need a pattern run.")
    data, benchmark = task.data, model.saved.settings["benchmark"]
    if data.path is None and data.name == "auto":
        if not benchmark:
            return _score(task, model, own_test_rows(model.saved, Marked.parse))
        data = replace(data, name=benchmark)
    rows = datasets.read_labelled(test_file(datasets.data_files(data), data), data.layout)
    return _score(task, model, unseen_rows(model.saved, rows, lambda marked: [str(marked)]) if data.path else rows)


def _evaluate_encoder(task: Evaluation, encoder: PatternModel) -> Result:
    splits, files = datasets.load_sentences(task.data), datasets.data_files(task.data)
    rows = splits.test if "all" in files else datasets.read_labelled(test_file(files, task.data), task.data.layout)
    if not rows:
        raise RelatumError("This data has no test split. Give labelled test sentences with data.path=.")
    featuriser = new_featuriser(task.features or "embeddings", splits.labels, encoder, DEFAULT_PIPELINE)
    scorer, settings, grid = tuned_svm(featuriser, splits, task.seed)
    settings |= {"labels": splits.labels, "null": splits.labels.null}
    result = _score(
        task, ParsingModel(replace(encoder.saved, grain="sentences", name="svm", settings=settings), scorer), rows
    )
    result.metrics.update(measurable({"val_macro_f1": grid[0]["macro_f1"]}, len(splits.validation)))
    if task.data.path is None and featuriser.encoder:
        try:  # the paper claims that this figure predicts the other
            pairs = relpatsim()
            result.metrics["relpatsim_spearman"] = spearman(encoder.similarity(pairs.first, pairs.second), pairs.means)
        except RelatumError as error:
            log.warning("No relPatSim figure for the encoder: %s", error)
    return replace(result, tables={"cross_validation": grid} | result.tables)


def _score(task: Evaluation, model: SentenceModel, rows: list[Labelled[Marked]]) -> Result:
    rows = normalise_labels(rows, model.labels)
    answers = model.predict_marked([row.item for row in rows])
    given, gold = [answer.label for answer in answers], [row.label for row in rows]
    relations = sorted(set(map(relation_of, model.labels)))
    ours, theirs = (numbered(map(relation_of, side), relations) for side in (given, gold))
    tables = {"per_relation": per_relation(given, gold), "confusion": scores.confusion(ours, theirs, relations)}
    predictions: list[dict[str, Any]] = [
        {"id": row.id or str(row.line), "sentence": str(row.item), "gold": row.label, "predicted": answer.label}
        | {"probability": answer.probabilities[answer.label], "path": answer.evidence[0].path}
        for row, answer in zip(rows, answers, strict=True)
    ]
    (task.folder / "answers.txt").write_text("".join(f"{p['id']}\t{p['predicted']}\n" for p in predictions), "utf-8")
    featuriser = getattr(getattr(model, "scorer", None), "featuriser", None)
    labels = {"model": model.name, "encoder": featuriser and featuriser.labels["encoder"], "features": model.features}
    return Result(
        {"macro_f1": macro_f1(given, gold, model.labels.null), "sentences": len(rows)}, tables, predictions, labels
    )
