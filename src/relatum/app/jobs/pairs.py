"""Training and scoring classifiers of term pairs."""

import logging
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from annotated_types import Ge, Gt, Le, Lt

import relatum
from relatum.app.config import settings
from relatum.app.jobs import Job, Result
from relatum.corpus.sources import CorpusSettings
from relatum.errors import RelatumError
from relatum.labels import DataSettings, Labelled, Splits, numbered, respell
from relatum.language.network import BackboneSettings, LanguageModel
from relatum.pairs import analysis, datasets
from relatum.pairs.bags import Bags
from relatum.pairs.model import PairModel
from relatum.pairs.network import Architecture
from relatum.pairs.path_index import PathIndex
from relatum.pairs.saving import PairSet, distinct_pairs, save
from relatum.pairs.sources import address, open_paths
from relatum.pairs.terms import Pair
from relatum.pairs.wordnet_labels import label_from_wordnet
from relatum.training import scores
from relatum.vectors.published import published_vectors
from relatum.vectors.stage import VectorSettings, fitted_vectors

if TYPE_CHECKING:
    from relatum.training.classifier import Classifier

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PairSettings:
    grain: str
    name: str
    words: bool
    paths: bool
    hidden: bool
    svm: bool
    interactions: bool
    word_rate: Annotated[float, Ge(0)] | None
    dropout: Annotated[float, Ge(0), Lt(1)]
    max_paths: Annotated[int, Gt(0), Le(10_000)]
    min_pairs: Annotated[int, Gt(0)] | None
    unscored_weight: Annotated[float, Gt(0)]
    backbone: dict[str, Any] | None = None
    lexnet: dict[str, Any] | None = None


def train(job: Job) -> Result:
    from relatum.app.fitting import fit, optimization
    from relatum.pairs import training
    from relatum.training.learner import Optimization

    config, dim = job.config, job.config["dim"]
    model = settings(PairSettings, "model", config["model"])
    reading = settings(CorpusSettings, "corpus", config["corpus"])
    vector_settings = settings(VectorSettings, "vectors", config["vectors"])
    data_settings = settings(DataSettings, "data", config["data"])
    optimizer = settings(Optimization, "model.lexnet", model.lexnet) if model.lexnet else optimization(config)
    backbone = settings(BackboneSettings, "model.backbone", model.backbone) if model.backbone else None
    if not (model.words or model.paths):
        raise RelatumError("model.words and model.paths cannot both be false.")
    from_wordnet = data_settings.path is None and data_settings.name in ("auto", "wordnet")
    splits = None if from_wordnet else datasets.load_pairs(data_settings)
    vector_settings.check(dim)
    if backbone:
        backbone.check()

    needs_corpus = model.paths or from_wordnet or vector_settings.source != "published"
    source, corpus = open_paths(reading, model.min_pairs) if needs_corpus else (None, None)
    true_shares = None
    if splits is None:
        if not isinstance(source, PathIndex):
            raise RelatumError("data=wordnet needs a corpus of text. With triplets, choose data= or data.path=.")
        file, shares = label_from_wordnet(source)
        splits = datasets.split_pairs(datasets.read_pairs(file), data_settings)
        true_shares = [shares[label] for label in splits.labels]
    if corpus and vector_settings.source != "published":
        vectors = fitted_vectors(vector_settings, corpus, dim)
    else:
        vectors = published_vectors(vector_settings.path, vector_settings.pipeline)

    pairs = distinct_pairs(splits)
    terms = list(dict.fromkeys(term for pair in pairs for term in pair))
    frequent, bags = None, Bags.empty(len(pairs))
    if source and model.paths:
        frequent = source.frequent_paths(terms, model.min_pairs)
        bags = source.bags(pairs, model.max_paths, frequent)
    data = training.PairData(splits, pairs, bags, vectors, optimizer.batch_size, config["seed"])
    coverage = {}
    if model.paths:
        for name, examples in (("train", data.train_examples), ("val", data.validation_examples)):
            coverage[f"{name}_path_coverage"] = float((bags.sizes[examples.inputs.bag_numbers] > 0).mean())
        log.info(
            "Path coverage: %.1f%% of %s training pairs", 100 * coverage["train_path_coverage"], f"{len(data.train):,}"
        )

    architecture = Architecture(model.words, model.paths, model.hidden, model.interactions)
    network = training.new_network(architecture, len(splits.labels), data.symbols, vectors, model.dropout)
    if model.words:
        # WordNet's labels are there to find links between other terms.
        default_rate = 0 if from_wordnet else training.default_word_rate(splits, data.symbols)
        network.terms.rate = default_rate if model.word_rate is None else model.word_rate
    unscored = dict.fromkeys(datasets.unscored_labels(data_settings), model.unscored_weight)
    classifier = training.pair_classifier(network, optimizer, splits.labels, unscored)
    if model.svm:
        training.fit_linear_svm(classifier, network, data)
    figures, language = fit(classifier, data, job, "lexnet" if backbone else None), None
    if backbone:
        language, tuner, alone = _fine_tune(job, backbone, splits, unscored)
        halves = {"val_lexnet_f1": figures[classifier.monitor], "val_backbone_f1": alone[tuner.monitor]}
        figures = training.stack([classifier, tuner], [network.classifier[-1], language.network.head]) | halves

    frequencies = dict(zip(terms, source.frequencies(terms) if source else [None] * len(terms), strict=True))
    save(
        job.folder / "model", model.name, network, data.symbols, vectors, PairSet(splits, bags, frequent, frequencies),
        language, temperature=1.0 if backbone else classifier.temperature(), unscored=list(unscored),
        max_paths=model.max_paths, true_shares=true_shares, **({"backbone": backbone.name} if backbone else {}),
        source=source and address(source), reading={"pipeline": reading.pipeline, "text_field": reading.text_field},
    )  # fmt: skip
    return Result(figures | coverage)


def _fine_tune(
    job: Job, backbone: BackboneSettings, splits: Splits[Pair], unscored: dict[str, float]
) -> tuple[LanguageModel, "Classifier", dict[str, float]]:
    from relatum.app.fitting import fit, optimization
    from relatum.pairs.training import pair_classifier
    from relatum.training.finetuning import FineTuner, PromptData

    language, optimizer = LanguageModel.new(backbone, len(splits.labels)), optimization(job.config)

    def read(rows: list[Labelled[Pair]]) -> tuple[Any, np.ndarray]:
        return language.prompter.pairs([row.item for row in rows]), splits.numbers(rows)

    tuner = pair_classifier(language.network, optimizer, splits.labels, unscored, FineTuner)
    return language, tuner, fit(tuner, PromptData(splits, read, optimizer.batch_size, job.config["seed"]), job)


def _test_rows(model: PairModel, data: DataSettings) -> list[tuple[Pair, str]]:
    if data.path is None and data.name in ("auto", "wordnet"):
        if own := model.rows("test"):
            return own
        raise RelatumError("This run's data has no test split. Give a file of labelled pairs with data.path=.")
    files = datasets.data_files(data)
    if not (path := files.get("test") or files.get("all")):
        raise RelatumError(f"{data.path or data.name} has no test file, such as test.tsv.")
    return [(row.item, row.label) for row in respell(datasets.read_pairs(path), model.labels)]


def evaluate(job: Job, model: PairModel) -> Result:
    data = settings(DataSettings, "data", job.config["data"])
    rival = relatum.load(str(job.config["against"])) if job.config["against"] else None
    if rival is not None and not (isinstance(rival, PairModel) and rival.labels == model.labels):
        raise RelatumError(f"against={job.config['against']} must be a pair model with the same labels.")
    pairs, gold = map(list, zip(*_test_rows(model, data), strict=True))
    answers = model.predict(pairs)
    given = [answer.label for answer in answers]

    numbers = partial(numbered, labels=model.labels)
    by_label = scores.per_label(numbers(given), numbers(gold), model.labels)
    metrics: dict[str, Any] = scores.weighted(by_label, model.settings["unscored"])
    trained = model.rows("train")
    if positive := datasets.positive_label(model.labels, np.bincount(numbers([label for _, label in trained]))):
        metrics |= {f"positive_{name}": by_label[model.labels.index(positive)][name] for name in scores.FIGURES}
        metrics["positive_label"] = positive
    seen = {pair for pair, _ in trained}
    metrics |= {"pairs": len(pairs), "train_test_overlap": sum(pair in seen for pair in pairs)}
    tables: dict[str, list[Any]] = {
        "per_relation": by_label,
        "confusion": scores.confusion(numbers(given), numbers(gold), model.labels),
    }
    if model.network.architecture.paths:
        metrics["path_coverage"] = sum(bool(answer.evidence) for answer in answers) / len(answers)
        tables["top_paths"] = analysis.top_paths(model)
    if rival:
        theirs = [answer.label for answer in rival.predict(pairs)]
        figures, fixed = analysis.compare(model, rival, pairs, gold, given, theirs)
        rival_scores = scores.weighted(
            scores.per_label(numbers(theirs), numbers(gold), model.labels), model.settings["unscored"]
        )
        metrics["against"] = {"model": rival.name, "weighted_f1": rival_scores["weighted_f1"]} | figures
        tables |= {"examples_of_fixed_pairs": fixed[:10], "fixed_pairs": fixed}
    predictions = [
        {"x": x, "y": y, "gold": label, "predicted": answer.label, "probability": answer.probabilities[answer.label]}
        | {name: getattr(answer.evidence[0], name) if answer.evidence else "" for name in ("path", "sentence")}
        for (x, y), label, answer in zip(pairs, gold, answers, strict=True)
    ]
    return Result(metrics, tables, predictions, unshown=("fixed_pairs",))
