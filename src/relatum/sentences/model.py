"""A trained classifier of marked sentences, ready to use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.torch
import torch

from relatum.corpus import wordnet
from relatum.corpus.annotated import PARSED, Annotated
from relatum.corpus.pipelines import find_pipeline
from relatum.errors import RelatumError
from relatum.labels import label_key, means_no_relation
from relatum.patterns.model import PatternModel, strings
from relatum.prediction import Link, Prediction, best_links, labelled, relations_among
from relatum.progress import track
from relatum.sentences.discovery import propose
from relatum.sentences.features import Extractor
from relatum.sentences.inputs import SentenceInputs, embed
from relatum.sentences.kernel import KernelMachine, Points
from relatum.sentences.marks import Marked
from relatum.sentences.official import mirror, relation_of, undirect
from relatum.sentences.parsing import Parsed, parse
from relatum.sentences.ranking import RankingNetwork
from relatum.storage.model_folder import SavedModel, link, open_model

COLUMNS, WEIGHTS, ENCODER, TEST = "indicators.parquet", "ranking.safetensors", "encoder", "test.parquet"
BATCH = 1000


@dataclass
class Featuriser:
    """All that stands between a marked sentence and a model's inputs."""

    extractor: Extractor
    pipeline: str
    encoder: PatternModel | None
    indicator_weights: dict[str, float]
    vector_weights: list[float]
    columns: dict[str, int]

    def parse(self, sentences: Sequence[Marked]) -> list[Parsed]:
        if not hasattr(self, "_pipeline"):
            self._pipeline = find_pipeline(self.pipeline)
        return parse(sentences, self._pipeline, entity_types=self.extractor.level == "full")

    def inputs(self, sentences: Sequence[Parsed], learn: bool = False) -> SentenceInputs:
        """With `learn`, these sentences' indicators become the columns."""
        indicators = list(map(self.extractor.indicators, sentences))
        if learn:
            names = {f"{group}:{name}" for groups in indicators for group, listed in groups.items() for name in listed}
            self.columns = {name: column for column, name in enumerate(sorted(names))}
        words = list(map(self.extractor.words, sentences))
        return SentenceInputs(indicators, self.indicator_weights, self.columns, words, self.encoder)

    @torch.inference_mode()
    def points(self, inputs: SentenceInputs) -> Points:
        vectors = np.zeros((len(inputs), 0), np.float32)
        if self.encoder:
            table, weights = self.encoder.vectors.vectors, torch.tensor(self.vector_weights)
            batches = map(inputs.batch, np.array_split(np.arange(len(inputs)), -(-len(inputs) // BATCH)))
            vectors = torch.cat([embed(b, self.encoder.encoder, table[b.vocabulary], weights) for b in batches]).numpy()
        return Points(inputs.indicators, vectors, inputs.unseen)

    def ranking_network(
        self, tuned_words: torch.Tensor, labels: Sequence[str], hidden: int, dropout: float = 0
    ) -> RankingNetwork:
        assert self.encoder
        return RankingNetwork(
            self.encoder.encoder, self.encoder.vectors.vectors, tuned_words, self.vector_weights,
            len(self.columns), list(map(means_no_relation, labels)), hidden, dropout,
        )  # fmt: skip

    @property
    def settings(self) -> dict[str, Any]:
        weights = {"indicator_weights": self.indicator_weights, "vector_weights": self.vector_weights}
        return {
            "features": self.extractor.level,
            "directed": self.extractor.directed,
            "pipeline": self.pipeline,
        } | weights

    def write(self, folder: Path) -> None:
        pq.write_table(pa.table({"name": list(self.columns)}), folder / COLUMNS)
        for name in wordnet.FILES if self.extractor.wordnet else ():
            link(self.extractor.wordnet.folder / name, folder / name)  # type: ignore[union-attr]
        if self.encoder:
            (folder / ENCODER).mkdir()
            for path in filter(Path.is_file, self.encoder.folder.iterdir()):
                link(path, folder / ENCODER / path.name)

    @classmethod
    def read(cls, saved: SavedModel) -> "Featuriser":
        settings, level = saved.settings, saved.settings["features"]
        extractor = Extractor(level, settings["directed"], wordnet.WordNet(saved.folder) if level == "full" else None)
        encoder = None if level == "basic" else PatternModel(open_model(saved.folder / ENCODER))
        names = pq.ParquetFile(saved.folder / COLUMNS).read()["name"].to_pylist()
        columns = {name: column for column, name in enumerate(names)}
        return cls(
            extractor, settings["pipeline"], encoder, settings["indicator_weights"], settings["vector_weights"], columns
        )


@dataclass
class SentenceModel:
    name: str
    labels: list[str]
    featuriser: Featuriser
    scorer: Callable[[SentenceInputs], np.ndarray]
    temperature: float
    folder: Path | None = None

    def predict(self, sentences: Iterable[str]) -> list[Prediction]:
        """Each sentence marks its entities: "The <e1>burst</e1> was caused by <e2>pressure</e2>."."""
        marked = []
        for place, sentence in enumerate(strings(sentences)):
            try:
                marked.append(Marked.parse(sentence))
            except RelatumError as error:
                raise RelatumError(f"Item {place}, '{sentence[:60]}': {error}.") from None
        return self.predict_marked(marked)

    def predict_marked(self, sentences: Sequence[Marked]) -> list[Prediction]:
        answers = []
        starts = range(0, len(sentences), BATCH)
        for start in track(starts, "Classifying", "batches", len(starts)):
            parsed = self.featuriser.parse(sentences[start : start + BATCH])
            scores = self.scorer(self.featuriser.inputs(parsed))
            if self.featuriser.extractor.directed:
                exchanged = [sentence.marked.is_reversed for sentence in parsed]
                scores[exchanged] = scores[exchanged][:, mirror_numbers(self.labels)]
            outcomes = labelled(scores, self.temperature, self.labels)
            answers += [
                Prediction(*outcome, [sentence.evidence()]) for outcome, sentence in zip(outcomes, parsed, strict=True)
            ]
        return answers

    def readings(self, sentence: Marked) -> list[Marked]:
        """Where labels carry no direction, either entity may be e1."""
        return [sentence] if self.featuriser.extractor.directed else [sentence, replace(sentence, is_reversed=True)]

    def discover(
        self,
        corpus: str | Path,
        terms: Sequence[str] = (),
        relation: str | None = None,
        top: int = 200,
        min_probability: float = 0.5,
    ) -> list[Link]:
        """The likeliest links between nearby nouns in raw text: a file, folder or glob."""
        from relatum.corpus.shards import annotate
        from relatum.corpus.sources import CorpusSettings

        wanted = relations_among(map(relation_of, self.labels), relation)
        named = [term.lower() for term in ([terms] if isinstance(terms, str) else terms)]
        shards = annotate(CorpusSettings(str(corpus), pipeline=self.featuriser.pipeline), parse=True).shards
        links: list[Link] = []
        for shard in track(shards, "Discovering", "shards", len(shards)):
            text = Annotated.read(shard, ["text", "head", *PARSED])
            lemmas = text["lemma"].strings()
            proposed = [
                reading
                for a, b, marked in propose(text)
                if not named
                or {lemmas[a[-1]].lower(), lemmas[b[-1]].lower(), *map(str.lower, marked.entities)} & set(named)
                for reading in self.readings(marked)
            ]
            for marked, answer in zip(proposed, self.predict_marked(proposed), strict=True):
                (name, is_inverted), probability = undirect(answer.label), answer.probabilities[answer.label]
                x, y = marked.entities[:: -1 if is_inverted else 1]
                if name in wanted and probability >= min_probability:
                    links.append(Link(x, name, y, probability, answer.evidence))
            links = best_links(links, top)
        return links


def mirror_numbers(labels: Sequence[str]) -> np.ndarray:
    number = {label_key(label): n for n, label in enumerate(labels)}
    return np.array([number[label_key(mirror(label))] for label in labels])


def svm_scorer(featuriser: Featuriser, machine: KernelMachine) -> Callable[[SentenceInputs], np.ndarray]:
    return lambda inputs: machine.scores(featuriser.points(inputs))


def load(saved: SavedModel) -> SentenceModel:
    featuriser, labels = Featuriser.read(saved), saved.settings["labels"]
    if saved.name == "svm":
        scorer = svm_scorer(featuriser, KernelMachine.read(saved.folder))
    else:
        weights = safetensors.torch.load_file(saved.folder / WEIGHTS)
        network = featuriser.ranking_network(weights["tuned_words"], labels, saved.settings["hidden"])
        network.requires_grad_(False).eval().load_state_dict(weights)

        def scorer(inputs: SentenceInputs, /) -> np.ndarray:
            return np.asarray(network(inputs.batch(np.arange(len(inputs)))))

    return SentenceModel(saved.name, labels, featuriser, scorer, saved.settings["temperature"], saved.folder)
