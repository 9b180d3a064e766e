"""A trained classifier of marked sentences, ready to use."""

__lazy_modules__ = ["relatum.sentences.candidates", "relatum.sentences.parsing", "relatum.sentences.scorers"]

import pkgutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from relatum.annotation.annotated import WHOLE, Annotated, source_at
from relatum.annotation.pipelines import find_pipeline
from relatum.records import Evidence, Link, Prediction
from relatum.runtime.progress import track
from relatum.sentences.candidates import candidate_pairs
from relatum.sentences.datasets import parse_items
from relatum.sentences.marks import Marked
from relatum.sentences.parsing import parse
from relatum.sentences.scorers import SCORERS, Scorer
from relatum.sentences.scores import are_directed, mirror_numbers, relation_of, undirect
from relatum.storage.cache import in_use
from relatum.storage.model_folder import SavedModel
from relatum.training.calibration import softmax
from relatum.training.links import TOP, Found, RelationModel, best_links, labelled, relations_among

BATCH = 1000
UNPARSED = {"student": "student:StudentModel", "described": "described.model:DescribedModel"}


class SentenceModel(RelationModel):
    def __init__(self, saved: SavedModel) -> None:
        super().__init__(saved)
        self.features: str | None = saved.settings["features"]  # a backbone has none
        self.is_directed, self._pipeline = are_directed(self.labels), Path()

    def read(self, sentences: Sequence[Marked]) -> tuple[np.ndarray, list[Evidence]]:
        """Scores, in which labels with a direction run in the order of the text."""
        raise NotImplementedError

    @property
    def pipeline(self) -> Path:
        if not (self._pipeline.is_absolute() and self._pipeline.exists()):
            self._pipeline = find_pipeline(self.saved.settings["pipeline"])
        return self._pipeline

    def predict(self, items: Iterable[object]) -> list[Prediction]:
        return self.predict_marked(parse_items(items))

    def predict_marked(self, sentences: Sequence[Marked]) -> list[Prediction]:
        chances, evidence = self.chances(sentences)
        return [
            Prediction(*outcome, [own]) for outcome, own in zip(labelled(chances, self.labels), evidence, strict=True)
        ]

    @in_use()
    def chances(self, sentences: Sequence[Marked]) -> tuple[np.ndarray, list[Evidence]]:
        parts, evidence, starts = [np.zeros((0, len(self.labels)), np.float32)], [], range(0, len(sentences), BATCH)
        for start in track(starts, "Classifying", "batches", len(starts)):
            scores, own = self.read(some := sentences[start : start + BATCH])
            if self.is_directed:
                exchanged = [sentence.is_reversed for sentence in some]
                scores[exchanged] = scores[exchanged][:, mirror_numbers(self.labels)]
            parts.append(scores)
            evidence += own
        return softmax(np.concatenate(parts) / self.saved.settings["temperature"]), evidence

    def links_in(self, text: Annotated, min_probability: float, terms: Sequence[str] = ()) -> Iterator[Found]:
        lemmas, named = text["lemma"].strings(), {term.lower() for term in terms}
        candidates = [
            (sentence, a, b, reading)
            for sentence, a, b, marked in candidate_pairs(text)
            if not named or {lemmas[a[-1]].lower(), lemmas[b[-1]].lower(), *map(str.lower, marked.entities)} & named
            # Where labels carry no direction, either entity may be e1.
            for reading in ([marked] if self.is_directed else [marked, marked.exchanged])
        ]
        chances, evidence = self.chances([marked for *_, marked in candidates])
        found: dict[tuple[str, int, int], Found] = {}
        for row, label, probability in sorted(self.relations_held(chances, min_probability), key=lambda held: held[2]):
            (sentence, a, b, marked), (relation, is_inverted) = candidates[row], undirect(label)
            x, y = marked.entities[:: -1 if is_inverted else 1]
            quoted = replace(evidence[row], sentence=text.text[sentence], **source_at(text.sources, sentence)._asdict())
            spans = (b, a) if marked.is_reversed != is_inverted else (a, b)
            found[relation, a.start, b.start] = Found(Link(x, relation, y, probability, [quoted]), *spans)
        return iter(found.values())

    @in_use()
    def discover(  # type: ignore[override]
        self,
        corpus: str | Path,
        terms: Sequence[str] = (),
        relation: str | None = None,
        top: int | None = None,
        min_probability: float = 0.5,
    ) -> list[Link]:
        from relatum.annotation.shards import CorpusSettings, annotate

        wanted, links = relations_among(map(relation_of, self.labels.relations), relation), list[Link]()
        shards = annotate(CorpusSettings(str(corpus), pipeline=self.saved.settings["pipeline"]), parse=True).shards
        for shard in track(shards, "Discovering", "shards", len(shards)):
            found = self.links_in(
                Annotated.read(shard, WHOLE), min_probability, [terms] if isinstance(terms, str) else terms
            )
            links = best_links([*links, *(link for link, _, _ in found if link.relation in wanted)], top or TOP)
        return links


class ParsingModel(SentenceModel):
    """One whose features or evidence come from each sentence's tree."""

    def __init__(self, saved: SavedModel, scorer: "Scorer | None" = None) -> None:
        super().__init__(saved)
        self.scorer = scorer or SCORERS[saved.settings["scorer"]](saved)

    def read(self, sentences: Sequence[Marked]) -> tuple[np.ndarray, list[Evidence]]:
        parsed = parse(sentences, self.pipeline, entity_types=self.features == "full")
        return self.scorer(parsed), [sentence.evidence() for sentence in parsed]


def load(saved: SavedModel) -> SentenceModel:
    own = UNPARSED.get(saved.settings["scorer"])
    model: SentenceModel = pkgutil.resolve_name(f"relatum.sentences.{own}")(saved) if own else ParsingModel(saved)
    return model
