"""A trained classifier of marked sentences, ready to use."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from relatum.annotation.annotated import WHOLE, Annotated, source_at
from relatum.annotation.pipelines import find_pipeline
from relatum.records import Evidence, Link, Prediction
from relatum.runtime.errors import RelatumError
from relatum.runtime.progress import track
from relatum.sentences.candidates import candidate_pairs
from relatum.sentences.datasets import SENTENCE
from relatum.sentences.marks import Marked
from relatum.sentences.parsing import parse
from relatum.sentences.scorers import SCORERS, Scorer
from relatum.sentences.scores import are_directed, mirror_numbers, relation_of, undirect
from relatum.storage.cache import in_use
from relatum.storage.model_folder import SavedModel
from relatum.storage.tables import cells_of
from relatum.training.calibration import softmax
from relatum.training.links import TOP, Found, RelationModel, best_links, labelled, relations_among

BATCH = 1000


class SentenceModel(RelationModel):
    def __init__(self, saved: SavedModel, scorer: Scorer | None = None) -> None:
        super().__init__(saved)
        self.scorer = scorer or SCORERS[saved.settings["scorer"]](saved)
        self.features: str | None = saved.settings["features"]  # a backbone has none
        self._directed, self._pipeline = are_directed(self.labels), Path()

    def predict(self, items: Iterable[object]) -> list[Prediction]:
        marked = []
        for place, (sentence,) in enumerate(cells_of(items, SENTENCE)):
            try:
                marked.append(Marked.parse(sentence))
            except RelatumError as error:
                raise RelatumError(f"Item {place}, '{sentence[:60]}': {error}.") from None
        return self.predict_marked(marked)

    def predict_marked(self, sentences: Sequence[Marked]) -> list[Prediction]:
        chances, evidence = self._score(sentences)
        return [
            Prediction(*outcome, [own]) for outcome, own in zip(labelled(chances, self.labels), evidence, strict=True)
        ]

    @in_use()
    def _score(self, sentences: Sequence[Marked]) -> tuple[np.ndarray, list[Evidence]]:
        if not (self._pipeline.is_absolute() and self._pipeline.exists()):
            self._pipeline = find_pipeline(self.saved.settings["pipeline"])
        parts, evidence, starts = [np.zeros((0, len(self.labels)), np.float32)], [], range(0, len(sentences), BATCH)
        for start in track(starts, "Classifying", "batches", len(starts)):
            parsed = parse(sentences[start : start + BATCH], self._pipeline, entity_types=self.features == "full")
            parts.append(scores := self.scorer(parsed))
            if self._directed:
                exchanged = [sentence.marked.is_reversed for sentence in parsed]
                scores[exchanged] = scores[exchanged][:, mirror_numbers(self.labels)]
            evidence += [sentence.evidence() for sentence in parsed]
        return softmax(np.concatenate(parts) / self.saved.settings["temperature"]), evidence

    def links_in(self, text: Annotated, min_probability: float, terms: Sequence[str] = ()) -> Iterator[Found]:
        lemmas, named = text["lemma"].strings(), {term.lower() for term in terms}
        candidates = [
            (sentence, a, b, reading)
            for sentence, a, b, marked in candidate_pairs(text)
            if not named or {lemmas[a[-1]].lower(), lemmas[b[-1]].lower(), *map(str.lower, marked.entities)} & named
            # Where labels carry no direction, either entity may be e1.
            for reading in ([marked] if self._directed else [marked, replace(marked, is_reversed=True)])
        ]
        chances, evidence = self._score([marked for *_, marked in candidates])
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


load = SentenceModel
