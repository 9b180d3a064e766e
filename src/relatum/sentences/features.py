"""The features of section 4.2 of Takase et al.: groups of indicators, and groups of words to embed."""

from collections.abc import Iterable
from dataclasses import dataclass

from relatum.annotation.wordnet import WordNet
from relatum.patterns.lexicon import MAX_WORDS
from relatum.sentences.parsing import Parsed
from relatum.training.results import Level

OUTSIDE_WORDS = 3
# How much each group counts in a distance, fitted to the leave-one-out loss on SemEval's training set.
_SURFACE = {"between": 1.0, "edges": 0.4, "tags": 0.5, "entities": 0.35, "order": 1.0}
INDICATOR_WEIGHTS = {
    "basic": _SURFACE | {"entities": 0.9},
    "embeddings": _SURFACE,
    "full": _SURFACE | {"wordnet": 2.2, "types": 1.0, "path": 1.0},
}
VECTOR_WEIGHTS = {
    "basic": {},
    "embeddings": {"pattern": 1.15, "e1": 1.3, "e2": 1.3, "before": 0.9, "after": 0.55},
    "full": {"pattern": 1.1, "e1": 1.0, "e2": 1.0, "before": 1.0, "after": 0.5, "path": 1.7},
}


@dataclass(frozen=True)
class Extractor:
    """Where labels carry a direction, the entities are taken in the order of the text and the label
    is mirrored. Where they do not, e1 and e2 keep their roles, and their order is a feature."""

    level: Level
    directed: bool
    wordnet: WordNet | None

    @property
    def vector_groups(self) -> list[str]:
        return list(VECTOR_WEIGHTS[self.level])

    def _entities(self, sentence: Parsed) -> dict[str, range]:
        is_exchanged = sentence.marked.is_reversed and not self.directed
        return dict(zip(("e2", "e1") if is_exchanged else ("e1", "e2"), (sentence.first, sentence.second), strict=True))

    def indicators(self, s: Parsed) -> dict[str, set[str]]:
        entities = self._entities(s)
        between, order = s.between, "-".join(entities)
        ends = list(zip(("first", "last"), (*between[:1], *between[-1:]), strict=False))
        groups = {
            "between": {f"form={s.words[t]}" for t in between} | {f"lemma={s.lemmas[t]}" for t in between},
            "edges": {f"{end}={s.words[t]}" for end, t in ends} | {" ".join(s.tags[t] for t in between)},
            "tags": {s.tags[t] for t in between} | {f"{end}={s.tags[t]}" for end, t in ends},
            "entities": {f"{role}={s.lemmas[t]}" for role, entity in entities.items() for t in entity},
            "order": {order},
        }
        if self.level == "full":
            heads = {role: s.head_of(entity) for role, entity in entities.items()}
            steps = [f"{s.deps[t]}{way}" if way != "^" else "^" for t, way in s.path]
            groups |= {
                "wordnet": {f"{role}={name}" for role, entity in entities.items() for name in self._senses(s, entity)},
                "types": {f"{role}={s.entity_types[head]}" for role, head in heads.items()},
                "path": {*steps, f"first={steps[0]}", f"last={steps[-1]}", " ".join(steps)}
                | {f"{s.lemmas[t]}{way}" for t, way in s.path[1:-1]},
            }
        return groups

    def _senses(self, s: Parsed, entity: range) -> Iterable[str]:
        assert self.wordnet
        head = s.head_of(entity)
        spellings = (
            " ".join([*s.words[entity.start : entity.stop - 1], s.lemmas[entity[-1]]]),
            s.lemmas[head],
            s.words[head],
        )
        synsets = next(filter(None, map(self.wordnet.senses.get, spellings)), [])
        yield from map(str, self.wordnet.ancestors(synsets[:2]) | set(synsets[:1]))
        yield from (f"supersense {self.wordnet.supersenses[synset]}" for synset in synsets)
        yield from (f"first supersense {self.wordnet.supersenses[synset]}" for synset in synsets[:1])

    def words(self, s: Parsed) -> list[list[str]]:
        """The lemmas of each of `vector_groups`."""
        places: dict[str, Iterable[int]] = {
            "pattern": s.between[:MAX_WORDS],
            **self._entities(s),
            "before": range(s.first.start)[-OUTSIDE_WORDS:],
            "after": range(s.second.stop, len(s.words))[:OUTSIDE_WORDS],
            "path": [token for token, _ in s.path[1:-1]],
        }
        return [[s.lemmas[t] for t in places[group] if s.pos[t] != "PUNCT"] for group in self.vector_groups]
