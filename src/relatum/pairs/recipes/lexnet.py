"""LexNET, and the models that are a part of it: from labelled pairs and a corpus to a saved classifier."""

import logging
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import safetensors.numpy
import safetensors.torch
from annotated_types import Ge, Gt, Le

from relatum.backbones.span_classifier import Backbone
from relatum.pairs import datasets, model, training
from relatum.pairs.bags import Bags
from relatum.pairs.evidence import score_pairs
from relatum.pairs.inputs import PairInputs
from relatum.pairs.network import Architecture, PairNetwork
from relatum.pairs.path_index import PathIndex
from relatum.pairs.sources import PathSource, describe, open_paths
from relatum.pairs.terms import Pair, pair_hashes
from relatum.pairs.wordnet_labels import label_from_wordnet
from relatum.runtime.errors import RelatumError
from relatum.storage.json_files import write_json
from relatum.storage.model_folder import CORPUS
from relatum.training.classifier import Classifier
from relatum.training.fitting import Job
from relatum.training.labels import Splits
from relatum.training.learner import Optimization
from relatum.training.recipe import Count, Recipe, Share
from relatum.training.results import Result, measurable
from relatum.vectors.published import published_vectors
from relatum.vectors.stage import VectorSettings, fitted_vectors
from relatum.vectors.table import WordVectors

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fitted:
    figures: dict[str, float]
    temperature: float
    backbone: Backbone | None = None


@dataclass(frozen=True, kw_only=True)
class LexNet(Recipe):
    vectors: VectorSettings
    words: bool
    paths: bool
    hidden: bool
    interactions: bool
    word_rate: Annotated[float, Ge(0)] | None
    dropout: Share
    max_paths: Annotated[int, Gt(0), Le(10_000)]
    min_pairs: Count | None
    unscored_weight: Annotated[float, Gt(0)]

    @property
    def network_optimizer(self) -> Optimization:
        return self.optimizer

    @property
    def backbone_name(self) -> str | None:
        return None

    @property
    def unscored(self) -> dict[str, float]:
        return dict.fromkeys(datasets.unscored_labels(self.data), self.unscored_weight)

    def fit(self, job: Job, classifier: Classifier, data: training.PairData, splits: Splits[Pair]) -> Fitted:
        return Fitted(job.fit(classifier, data), classifier.temperature())

    def train(self, job: Job) -> Result:
        if not (self.words or self.paths):
            raise RelatumError("model.words and model.paths cannot both be false.")
        from_wordnet = self.data.path is None and self.data.name in ("auto", "wordnet")
        given, true_shares = None if from_wordnet else datasets.load_pairs(self.data), None
        self.vectors.check(self.dim)
        needs_corpus = self.paths or from_wordnet or self.vectors.source != "published"
        source, corpus = open_paths(self.corpus, self.min_pairs) if needs_corpus else (None, None)
        if given is None:
            if not isinstance(source, PathIndex):
                raise RelatumError("data=wordnet needs a corpus of text. With triplets, choose data= or data.path=.")
            file, shares = label_from_wordnet(source)
            given = datasets.split_pairs(datasets.read_pairs(file, self.data.layout), self.data)
            true_shares = [shares[label] for label in given.labels]
        if corpus and self.vectors.source != "published":
            vectors = fitted_vectors(self.vectors, corpus, self.dim)
        else:
            vectors = published_vectors(self.vectors.path, self.vectors.pipeline)

        splits = _in_singular(given, source) if source and self.data.path else given  # benchmarks stay as published
        pairs = datasets.distinct_pairs(splits)
        frequent, bags = None, Bags.empty(len(pairs))
        if source and self.paths:
            frequent = source.frequent_paths([term for pair in pairs for term in pair], self.min_pairs)
            bags = source.bags(pairs, self.max_paths, frequent)
        data = training.PairData(splits, pairs, bags, vectors, self.network_optimizer.batch_size, self.seed)
        coverage = _path_coverage(data, bags) if self.paths else {}

        architecture = Architecture(self.words, self.paths, self.hidden, self.interactions)
        network = training.new_network(architecture, len(splits.labels), data.symbols, vectors, self.dropout)
        if self.words:  # WordNet's labels are there to find links between other terms
            default_rate = 0 if from_wordnet else training.default_word_rate(splits, data.symbols)
            network.terms.rate = default_rate if self.word_rate is None else self.word_rate
        classifier = training.pair_classifier(network, self.network_optimizer, splits.labels, self.unscored)
        fitted = self.fit(job, classifier, data, splits)

        terms = list({term: None for row in (*given.train, *given.validation, *given.test) for term in row.item})
        counts = dict(zip(terms, source.frequencies(terms), strict=True)) if source else {}
        settings = self.keep_examples(
            job, given, lambda pair: {"item": pair, "frequencies": list(map(counts.get, pair))}
        )
        settings |= describe(source, corpus, self.corpus, self.min_pairs) | {
            "architecture": asdict(architecture), "dim": vectors.dim, "temperature": fitted.temperature,
            "unscored": list(self.unscored), "max_paths": self.max_paths, "true_shares": true_shares,
            "backbone": self.backbone_name, "benchmark": None if self.data.path or from_wordnet else self.data.name,
        }  # fmt: skip
        if source and self.corpus.path:
            write_json(job.folder / CORPUS, {"path": str(Path(self.corpus.path).expanduser().absolute())})
        learnt = [
            self.data.path or ("WordNet" if from_wordnet else self.data.name),
            *[self.corpus.label] * bool(source),
        ]
        owes = [corpus.annotator if corpus else None, self.vectors.pretrained(corpus), self.backbone_name]
        figures = measurable(fitted.figures, len(splits.validation)) | coverage
        with self.saving(job, settings, figures, learnt, owes) as folder:
            _write(folder, network, data, vectors, pairs, bags, frequent, fitted.backbone)
        return Result(figures)


def _in_singular(splits: Splits[Pair], source: PathSource) -> Splits[Pair]:
    def part(name: str) -> list[Any]:
        return [
            replace(r, item=(source.singular(r.item[0]), source.singular(r.item[1]))) for r in getattr(splits, name)
        ]

    return replace(splits, train=part("train"), validation=part("validation"), test=part("test"))


def _path_coverage(data: training.PairData, bags: Bags) -> dict[str, float]:
    train, validation = (
        (bags.sizes[e.inputs.bag_numbers] > 0).mean() for e in (data.train_examples, data.validation_examples)
    )
    log.info("Path coverage: %.1f%% of %s training pairs", 100 * train, f"{len(data.train):,}")
    return {"train_path_coverage": float(train), "val_path_coverage": float(validation)}


def _write(
    folder: Path, network: PairNetwork, data: training.PairData, vectors: WordVectors, pairs: list[Pair], bags: Bags,
    frequent: np.ndarray | None, backbone: Backbone | None,
) -> None:  # fmt: skip
    safetensors.torch.save_file(network.state_dict(), folder / model.WEIGHTS)
    write_json(folder / model.SYMBOLS, {"terms": data.symbols.terms, "components": data.symbols.components})
    if backbone:
        backbone.write(folder)
    if network.architecture.words:
        vectors.link_into(folder)
    if network.architecture.paths:
        arrays = {"pairs": pair_hashes(pairs)} | ({} if frequent is None else {"paths": frequent})
        safetensors.numpy.save_file(arrays, folder / model.PATHS)
        quoted = np.arange(len(bags.path))  # which a fusion quotes is not known until its backbone has read each pair
        if not backbone:
            inputs = PairInputs(pairs, bags, np.arange(len(pairs)), data.symbols.node_rows(bags), data.symbols, vectors)
            quoted = np.array([entry for own in score_pairs(network, inputs, bags)[1] for entry in own], np.int64)
        bags.write(folder, quoted)
