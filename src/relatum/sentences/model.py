"""A trained classifier of marked sentences, ready to use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import safetensors.torch

from relatum.corpus.annotated import PARSED, Annotated
from relatum.errors import RelatumError
from relatum.labels import label_key
from relatum.patterns.model import strings
from relatum.prediction import Link, Prediction, best_links, labelled, relations_among
from relatum.progress import track
from relatum.sentences.discovery import propose
from relatum.sentences.featuriser import Featuriser
from relatum.sentences.inputs import SentenceInputs
from relatum.sentences.kernel import KernelMachine
from relatum.sentences.marks import Marked
from relatum.sentences.official import mirror, relation_of, undirect
from relatum.storage.model_folder import SavedModel

WEIGHTS, TEST = "weights.safetensors", "test.parquet"
BATCH = 1000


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
