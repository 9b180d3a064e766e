"""`builtin:pairs`: the judge of stated links, as a model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from relatum.annotation.annotated import WHOLE, Annotated, Column
from relatum.annotation.plurals import singular_candidates
from relatum.annotation.trees import Trees
from relatum.pairs.datasets import TERMS
from relatum.pairs.stated.finding import Definition, Statement, read
from relatum.pairs.stated.judge import probability
from relatum.pairs.stated.pooling import pooled, spelt_out
from relatum.records import Link, Prediction
from relatum.runtime.errors import RelatumError
from relatum.runtime.workers import run_all
from relatum.storage.cache import in_use
from relatum.storage.json_files import read_json
from relatum.storage.model_folder import SavedModel
from relatum.storage.tables import cells_of
from relatum.training.links import Found, RelationModel, best_links, relations_among

if TYPE_CHECKING:
    from relatum.pairs.token_store import TokenStore

WEIGHTS = "judge.json"
CHUNK = 10_000  # sentences of a token store per job


def _of_shard(shard: Path) -> list[Statement | Definition]:
    return list(read(Annotated.read(shard, WHOLE)))


def _of_store(store: "TokenStore", start: int) -> list[Statement | Definition]:
    t = Trees(text := store.annotated(np.arange(start, min(start + CHUNK, store.sentences)), with_text=True))
    written = Column.of([t.characters[first:end] for first, end in zip(t.start, t.end, strict=True)])  # with capitals
    return list(read(replace(text, columns={**text.columns, "word": written})))


def _forms(term: str) -> set[str]:
    plain = " ".join(term.lower().split())
    return {plain, *singular_candidates(plain)}


class StatedLinks(RelationModel):
    def __init__(self, saved: SavedModel) -> None:
        super().__init__(saved)
        self.weights: dict[str, float] = read_json(self.folder / WEIGHTS)
        self.corpus: str | None = None

    def attach(self, corpus: str | Path) -> Self:
        self.corpus = str(Path(corpus).expanduser().absolute())
        return self

    @in_use()
    def _links(self) -> list[Link]:
        from relatum.annotation.shards import CorpusSettings, annotate

        if self.corpus is None:
            raise RelatumError("builtin:pairs needs text. Give it with --corpus, or in Python with load(…, corpus=…).")
        shards = annotate(CorpusSettings(self.corpus), parse=True).shards
        found = run_all(_of_shard, zip(shards), "Finding links", total=len(shards))
        return pooled(spelt_out(chain.from_iterable(found)), self.weights)

    def links_of(self, store: "TokenStore", terms: Sequence[str], least: float) -> list[Link]:
        """Those of a trained model's corpus."""
        starts = range(0, store.sentences, CHUNK)
        found = run_all(_of_store, ((store, start) for start in starts), "Finding links", total=len(starts))
        return _chosen(pooled(spelt_out(chain.from_iterable(found)), self.weights), terms, least)

    def discover(  # type: ignore[override]
        self,
        terms: Sequence[str] = (),
        relation: str | None = None,
        top: int | None = None,
        min_probability: float = 0.5,
    ) -> list[Link]:
        wanted = relations_among(self.labels.relations, relation)
        links = _chosen(self._links(), [terms] if isinstance(terms, str) else terms, min_probability)
        return best_links((link for link in links if link.relation in wanted), top)

    def predict(self, items: Iterable[object]) -> list[Prediction]:
        """What the corpus states of each pair."""
        pairs = cells_of(items, TERMS)
        stated = {
            (link.x.lower(), link.y.lower()): link for link in sorted(self._links(), key=lambda link: link.probability)
        }
        answers = []
        for x, y in pairs:
            link = next((stated[a, b] for a in sorted(_forms(x)) for b in sorted(_forms(y)) if (a, b) in stated), None)
            chances = dict.fromkeys(self.labels, 0.0) | {"random": 1.0}
            if link:
                chances |= {link.relation: link.probability, "random": 1 - link.probability}
            note = "" if link else "no sentence of the corpus states a link"
            answers.append(
                Prediction(max(chances, key=chances.__getitem__), chances, link.evidence if link else [], note)
            )
        return answers

    def links_in(self, text: Annotated, min_probability: float) -> Iterator[Found]:
        for x, relation, y, traits, evidence, tokens in spelt_out(read(text)):
            if (chance := probability(traits, self.weights)) >= min_probability:
                yield Found(Link(x, relation, y, chance, [evidence]), *tokens)


def _chosen(links: list[Link], terms: Sequence[str], least: float) -> list[Link]:
    """A term also finds those that end in it: "instrument" finds "brass instrument"."""
    endings = tuple(f" {form}" for term in terms for form in _forms(term))
    return [
        link
        for link in links
        if link.probability >= least
        and (not terms or any(f" {end}".lower().endswith(endings) for end in (link.x, link.y)))
    ]


load = StatedLinks
