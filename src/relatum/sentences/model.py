"""A trained classifier of marked sentences, ready to use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch

from relatum.calibration import among_candidates, softmax
from relatum.corpus.annotated import PARSED, Annotated
from relatum.corpus.pipelines import find_pipeline
from relatum.errors import RelatumError
from relatum.labels import label_key
from relatum.language.network import LanguageModel
from relatum.language.prompts import Prompts
from relatum.patterns.model import strings
from relatum.prediction import Link, Prediction, best_links, labelled, relations_among
from relatum.progress import track
from relatum.sentences.discovery import propose
from relatum.sentences.features import Level
from relatum.sentences.featuriser import Featuriser
from relatum.sentences.inputs import SentenceInputs
from relatum.sentences.kernel import KernelMachine
from relatum.sentences.marks import Marked
from relatum.sentences.official import are_directed, mirror, relation_of, undirect
from relatum.sentences.parsing import Parsed, parse
from relatum.storage.model_folder import SavedModel

WEIGHTS, TEST = "weights.safetensors", "test.parquet"
BATCH = 1000


@dataclass
class SentenceModel:
    name: str
    labels: list[str]
    scorer: Callable[[Sequence[Parsed]], np.ndarray]
    temperature: float
    pipeline: str
    features: Level | None = None  # a backbone has none
    encoder: str | None = None
    shares: list[float] | None = None  # of the labels in the data; format version 1 lacks them
    folder: Path | None = None

    @cached_property
    def _pipeline(self) -> Path:
        return find_pipeline(self.pipeline)

    @cached_property
    def _directed(self) -> bool:
        return are_directed(self.labels)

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
            parsed = parse(sentences[start : start + BATCH], self._pipeline, entity_types=self.features == "full")
            scores = self.scorer(parsed)
            if self._directed:
                exchanged = [sentence.marked.is_reversed for sentence in parsed]
                scores[exchanged] = scores[exchanged][:, mirror_numbers(self.labels)]
            outcomes = labelled(softmax(scores / self.temperature), self.labels)
            answers += [
                Prediction(*outcome, [sentence.evidence()]) for outcome, sentence in zip(outcomes, parsed, strict=True)
            ]
        return answers

    def readings(self, sentence: Marked) -> list[Marked]:
        """Where labels carry no direction, either entity may be e1."""
        return [sentence] if self._directed else [sentence, replace(sentence, is_reversed=True)]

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
        shards = annotate(CorpusSettings(str(corpus), pipeline=self.pipeline), parse=True).shards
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
            answers = self.predict_marked(proposed)
            chances = np.array([list(a.probabilities.values()) for a in answers]).reshape(-1, len(self.labels))
            if self.shares:
                chances = among_candidates(chances, self.labels, np.array(self.shares))
            for marked, answer, row in zip(proposed, answers, chances, strict=True):
                (name, is_inverted), probability = undirect(self.labels[row.argmax()]), float(row.max())
                x, y = marked.entities[:: -1 if is_inverted else 1]
                if name in wanted and probability >= min_probability:
                    links.append(Link(x, name, y, probability, answer.evidence))
            links = best_links(links, top)
        return links


def mirror_numbers(labels: Sequence[str]) -> np.ndarray:
    number = {label_key(label): n for n, label in enumerate(labels)}
    return np.array([number[label_key(mirror(label))] for label in labels])


def marked_prompts(language: LanguageModel, sentences: Sequence[Marked], directed: bool, context: int) -> Prompts:
    """Labels with a direction are mirrored in place of the entities, so the first is then always x."""
    return language.prompter.sentences([(s.parts, s.is_reversed and not directed) for s in sentences], context)


def _with_features(
    name: str, labels: list[str], featuriser: Featuriser, scorer: Callable[[SentenceInputs], Any], temperature: float
) -> SentenceModel:
    traits = featuriser.pipeline, featuriser.extractor.level, featuriser.encoder.name if featuriser.encoder else None
    return SentenceModel(
        name, labels, lambda parsed: np.asarray(scorer(featuriser.inputs(parsed))), temperature, *traits
    )


def svm_model(labels: list[str], featuriser: Featuriser, machine: KernelMachine, temperature: float) -> SentenceModel:
    return _with_features("svm", labels, featuriser, lambda own: machine.scores(featuriser.points(own)), temperature)


def _ranking_model(saved: SavedModel, labels: list[str], temperature: float) -> SentenceModel:
    featuriser, weights = Featuriser.read(saved), safetensors.torch.load_file(saved.folder / WEIGHTS)
    network = featuriser.ranking_network(weights["tuned_words"], labels, saved.settings["hidden"])
    network.requires_grad_(False).eval().load_state_dict(weights)
    return _with_features(saved.name, labels, featuriser, lambda i: network(i.batch(np.arange(len(i)))), temperature)


def _marker_model(saved: SavedModel, labels: list[str], temperature: float) -> SentenceModel:
    language, directed, context = LanguageModel.read(saved.folder), are_directed(labels), saved.settings["context"]

    def scorer(parsed: Sequence[Parsed]) -> np.ndarray:
        return language.scores(marked_prompts(language, [sentence.marked for sentence in parsed], directed, context))

    return SentenceModel(saved.name, labels, scorer, temperature, saved.settings["pipeline"])


def load(saved: SavedModel) -> SentenceModel:
    labels, temperature = saved.settings["labels"], saved.settings["temperature"]
    if saved.name == "svm":
        model = svm_model(labels, Featuriser.read(saved), KernelMachine.read(saved.folder), temperature)
    else:
        model = (_marker_model if "backbone" in saved.settings else _ranking_model)(saved, labels, temperature)
    return replace(model, shares=saved.settings.get("shares"), folder=saved.folder)
