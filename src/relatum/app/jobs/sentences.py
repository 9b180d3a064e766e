"""Training and scoring classifiers of marked sentences."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pyarrow.parquet as pq
import safetensors.torch
from annotated_types import Ge, Gt, Le, Lt

from relatum.app.config import settings
from relatum.app.fitting import fit, optimization
from relatum.app.jobs import Job, Result
from relatum.calibration import fit_temperature
from relatum.corpus.pipelines import DEFAULT_PIPELINE, find_pipeline
from relatum.errors import RelatumError
from relatum.labels import DataSettings, Labelled, Splits, numbered, respell
from relatum.language.network import BackboneSettings, LanguageModel
from relatum.patterns.model import PatternModel
from relatum.patterns.ratings import relpatsim
from relatum.patterns.similarity import spearman
from relatum.sentences import datasets, official, training
from relatum.sentences.features import Level
from relatum.sentences.featuriser import Featuriser
from relatum.sentences.marks import Marked
from relatum.sentences.model import TEST, WEIGHTS, SentenceModel, svm_model
from relatum.sentences.svm import Fitted, fit_svm
from relatum.storage.model_folder import open_model
from relatum.training import scores

log = logging.getLogger(__name__)
Saving = Callable[..., AbstractContextManager[Path]]


@dataclass(frozen=True)
class SentenceSettings:
    grain: str
    name: str
    hidden: Annotated[int, Gt(0)] = 1
    dropout: Annotated[float, Ge(0), Lt(1)] = 0.0
    backbone: dict[str, Any] | None = None
    context: Annotated[int, Ge(0), Le(128)] = 0


@dataclass(frozen=True)
class _Features:
    features: Level


def _level(job: Job) -> Level:
    return settings(_Features, "", {"features": job.config["features"] or "embeddings"}).features


def _encoder(job: Job) -> PatternModel:
    from relatum.app.evaluate import find_or_train

    saved = open_model(str(job.config["encoder"] or find_or_train(("patterns",), "gac", job.config)))
    if saved.grain != "patterns":
        raise RelatumError(f"encoder= takes a pattern run, and {saved.folder} holds {saved.name}.")
    return PatternModel(saved)


def _fit_svm(featuriser: Featuriser, splits: Splits[Marked], seed: int) -> tuple[Fitted, float]:
    """Cross-validation takes the place of the validation split, which rejoins the training data."""
    train = training.examples(featuriser, splits, splits.train + splits.validation, learn=True)
    log.info("Tuning the SVM on %s sentences", f"{len(train):,}")
    fitted = fit_svm(featuriser.points(train.inputs), train.labels, splits.labels, seed)
    return fitted, fit_temperature(fitted.held_out_scores, fitted.held_out_gold)


def train(job: Job) -> Result:
    model = settings(SentenceSettings, "model", job.config["model"])
    data = settings(DataSettings, "data", job.config["data"])
    splits = datasets.load_sentences(data)
    saving = partial(training.saving_model, job.folder / "model", model.name, splits, benchmark=data.path is None)
    return (_train_marker if model.backbone else _train_on_features)(job, model, splits, saving)


def _train_marker(job: Job, model: SentenceSettings, splits: Splits[Marked], saving: Saving) -> Result:
    if job.config["encoder"] or job.config["features"]:
        raise RelatumError(f"model={model.name} reads the sentence itself, and takes no encoder= or features=.")
    backbone, pipeline = settings(BackboneSettings, "model.backbone", model.backbone or {}), _pipeline(job)
    find_pipeline(pipeline)  # for evidence; a wrong name should not wait until after training
    job.labels.update(dim=None)
    language = LanguageModel.new(backbone, len(splits.labels))
    tuner, data = training.marker(language, splits, model.context, optimization(job.config), job.config["seed"])
    figures = fit(tuner, data, job)
    with saving(
        temperature=tuner.temperature(), backbone=backbone.name, context=model.context, pipeline=pipeline
    ) as to:
        language.write(to)
    return Result(figures)


def _train_on_features(job: Job, model: SentenceSettings, splits: Splits[Marked], saving: Saving) -> Result:
    level, optimizer, seed = _level(job), optimization(job.config), job.config["seed"]
    if model.name == "ranking" and level == "basic":
        raise RelatumError("model=ranking fine-tunes the encoder, so it needs features=embeddings or features=full.")
    encoder = None if level == "basic" else _encoder(job)
    featuriser = training.new_featuriser(level, splits.labels, encoder, _pipeline(job))
    job.labels.update(dim=encoder and encoder.dim, encoder=encoder and encoder.name, features=level)

    if model.name == "svm":
        fitted, temperature = _fit_svm(featuriser, splits, seed)
        with saving(temperature=temperature, **featuriser.settings) as folder:
            featuriser.write(folder)
            fitted.machine.write(folder)
        return Result({"val_macro_f1": fitted.grid[0]["macro_f1"]}, {"cross_validation": list(fitted.grid)})

    data = training.SentenceData(featuriser, splits, optimizer.batch_size, seed)
    network = featuriser.ranking_network(data.words, splits.labels, model.hidden, model.dropout)
    ranker = training.Ranker(network, optimizer, splits.labels)
    figures = fit(ranker, data, job)
    with saving(temperature=ranker.temperature(), hidden=model.hidden, **featuriser.settings) as folder:
        featuriser.write(folder)
        safetensors.torch.save_file(network.state_dict(), folder / WEIGHTS)
    return Result(figures)


def _pipeline(job: Job) -> str:
    return str(job.config["corpus"]["pipeline"])


def _test_set(data: DataSettings, model: SentenceModel) -> tuple[list[Labelled[Marked]], list[str]]:
    """The sentences to score a saved model on, with their ids."""
    assert model.folder
    if data.path is None and data.name == "auto" and not open_model(model.folder).settings["benchmark"]:
        own = pq.ParquetFile(model.folder / TEST).read().to_pylist()
        rows = [
            Labelled(Marked.parse(row["sentence"]), row["label"], model.folder / TEST, n)
            for n, row in enumerate(own, 1)
        ]
        return rows, [str(row.line) for row in rows]
    files = datasets.data_files(data)
    path = files.get("test") or files.get("all")
    return datasets.read_labelled(path) if path else ([], [])


def evaluate(job: Job, model: PatternModel | SentenceModel) -> Result:
    data = settings(DataSettings, "data", job.config["data"])
    metrics: dict[str, Any] = {}
    tables: dict[str, list[Any]] = {}
    if isinstance(model, PatternModel):
        splits, files = datasets.load_sentences(data), datasets.data_files(data)
        rows, ids = (
            datasets.read_labelled(files["test"])
            if "test" in files
            else (splits.test, [str(r.line) for r in splits.test])
        )
        featuriser = training.new_featuriser(_level(job), splits.labels, model, DEFAULT_PIPELINE)
        _require_rows(rows)
        fitted, temperature = _fit_svm(featuriser, splits, job.config["seed"])
        metrics["val_macro_f1"], tables["cross_validation"] = fitted.grid[0]["macro_f1"], list(fitted.grid)
        if data.path is None and featuriser.encoder:
            metrics |= _relpatsim(model)
        model = svm_model(splits.labels, featuriser, fitted.machine, temperature)
    else:
        if job.config["features"] not in (None, model.features):
            own = f"features={model.features}" if model.features else "no features"
            raise RelatumError(f"This model was trained with {own}. Other features need a pattern run.")
        rows, ids = _test_set(data, model)
        _require_rows(rows)
    rows = respell(rows, model.labels)
    answers = model.predict_marked([row.item for row in rows])
    given, gold = [answer.label for answer in answers], [row.label for row in rows]

    job.labels.update(model=model.name, encoder=model.encoder, features=model.features)
    metrics = {"macro_f1": official.macro_f1(given, gold), "sentences": len(rows)} | metrics
    relations = sorted(set(map(official.relation_of, model.labels)))
    numbers = (numbered(map(official.relation_of, side), relations) for side in (given, gold))
    tables |= {
        "per_relation": official.per_relation(given, gold),
        "confusion": scores.confusion(next(numbers), next(numbers), relations),
    }
    lines = (f"{number}\t{label}\n" for number, label in zip(ids, given, strict=True))
    (job.folder / "answers.txt").write_text("".join(lines), "utf-8")
    predictions = [
        {"id": number, "sentence": str(row.item), "gold": row.label, "predicted": answer.label}
        | {"probability": answer.probabilities[answer.label], "path": answer.evidence[0].path}
        for number, row, answer in zip(ids, rows, answers, strict=True)
    ]
    return Result(metrics, tables, predictions)


def _require_rows(rows: list[Labelled[Marked]]) -> None:
    if not rows:
        raise RelatumError("This data has no test split. Give labelled test sentences with data.path=.")


def _relpatsim(encoder: PatternModel) -> dict[str, float]:
    """The paper claims that this figure predicts the other."""
    try:
        pairs = relpatsim()
    except RelatumError as error:
        log.warning("No relPatSim figure for the encoder: %s", error)
        return {}
    return {"relpatsim_spearman": spearman(encoder.similarity(pairs.first, pairs.second), pairs.means)}
