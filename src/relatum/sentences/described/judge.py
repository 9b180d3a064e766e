"""Which described relation a sentence states, by an entailment model and a small encoder.

A description's score is the log-odds that the sentence entails it, less the odds that it gets on sentences about
other things, plus how like the pair its words are. Examples add a ridge regression on what that gets wrong.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np

from relatum.backbones.entailment import Entailment
from relatum.backbones.packs import Packs, cut
from relatum.backbones.runner import Runner
from relatum.runtime.arrays import unit_length
from relatum.sentences.described.schema import Described, Example
from relatum.sentences.marks import Marked
from relatum.training.calibration import softmax

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
PROBES = Path(__file__).with_name("probes.txt")  # invented sentences, on which a description's bias is measured
# Chosen on FewRel's val_nyt. `none` scores 0.
THRESHOLD, LIKENESS, TEMPERATURE = 8.0, 15.0, 2.0
EXAMPLE_WEIGHT, RIDGE, MARGIN = 60.0, 24.0, 1.0
UNASKED, REFUSED, GIVEN = -12.0, -2.0, 6.0
MIN_LIKENESS = 0.2  # of a candidate's phrase to a description, for it to be asked about
SAME_PHRASE = 0.8  # its likeness to an example's, from which it counts as stating the relation
PHRASE_WEIGHT, PHRASE_ODDS = 1.25, 2.0  # how much a phrase's odds count, and from where
MIN_PHRASE_ODDS = 1.5  # for the sentence to be read
NAMES = "Alder", "Birch"  # that say nothing, so that only the phrase can
# What most often joins two nouns. A vague description is like these, and entailed by them.
COMMON = (
    "of, in, with, for, and, to, on, from, by, at, as, is, has, 's, or, of type of, in case of, was found in, shows, "
    "was used for, reported, is needed for, were studied in, includes"
).split(", ")
SLACK = 1.0  # log-odds by which a description may fit better with X and Y exchanged
CONTEXT, BETWEEN, ENTITY = 36, 40, 10  # words of a sentence that are read: on each side, between, and in an entity
X, Y, BETWEEN_THEM, X_ALONE, Y_ALONE = range(5)  # a pair's vectors


@dataclass
class Judge:
    relations: Sequence[Described]
    entailment: Entailment
    encoder_name: str
    fitted: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.templates = [template for own in self.relations for template in own.templates]
        self.claims, self.mirrored = ([own.format(x=x, y=y) for own in self.templates] for x, y in (NAMES, NAMES[::-1]))
        self.owners = np.array([number for number, own in enumerate(self.relations) for _ in own.templates])

    @cached_property
    def encoder(self) -> Runner:
        return Runner(self.encoder_name)

    def fit(self, examples: Sequence[Example]) -> None:
        probes = [Marked.parse(line) for line in PROBES.read_text("utf-8").splitlines()]
        vectors = self._vectors(probes)
        everything = np.ones((len(probes), len(self.templates)), bool)
        self.fitted = {"centre": vectors.mean(axis=0), "bias": self._odds(probes, everything).mean(axis=0)}
        self.fitted["wordings"] = self._embed([template.format(x="", y="") for template in self.templates])
        common = [f"{NAMES[0]} {words} {NAMES[1]}" for words in COMMON]
        odds = self.entailment.odds([(phrase, claim) for phrase in common for claim in self.claims + self.mirrored])
        high = np.quantile(odds.reshape(-1, len(self.templates)), 0.75, axis=0)
        self.fitted |= {"phrase_centre": self._embed(common).mean(axis=0), "phrase_bias": np.maximum(0, high + 1)}
        in_order = [re.sub(r"(?<!{){[xy]}", "{}", template, count=2) for template in self.templates]
        self.fitted["phrases"] = self._phrases([own.format(*NAMES, x=NAMES[0], y=NAMES[1]) for own in in_order])
        if examples:
            self._learn(examples, probes)

    def _learn(self, examples: Sequence[Example], probes: list[Marked]) -> None:
        """The probes hold the regression to zero on sentences that are unlike the examples."""
        sentences = [sentence for sentence, _ in examples] + probes
        vectors = self._vectors(sentences) - self.fitted["centre"]
        odds = self._odds(sentences, np.ones((len(sentences), len(self.templates)), bool))
        scores = self._by_relation(self._unbiased(odds, vectors))
        expected = softmax(np.c_[scores[: len(examples)] + MARGIN, np.zeros(len(examples))] / TEMPERATURE)[:, :-1]
        errors = np.zeros(scores.shape)
        errors[: len(examples)] = [[label == own.name for own in self.relations] for _, label in examples] - expected
        features = _features(vectors, scores)
        solved = np.linalg.solve(features @ features.T + RIDGE * np.eye(len(features)), errors)
        self.fitted["lift"] = (EXAMPLE_WEIGHT * features.T @ solved).astype(np.float32)
        numbers = {own.name: number for number, own in enumerate(self.relations)}
        self.fitted["examples"] = np.array([(_digest(s), numbers.get(label, -1)) for s, label in examples], np.int64)
        self.fitted["shown"] = self._phrases([_phrase(sentence).format(*NAMES) for sentence, _ in examples])
        self.fitted["shown_for"] = np.array(  # [whether Y comes first, examples, descriptions]
            [
                [
                    [(s.is_reversed, label) == (side, self.relations[n].name) for n in self.owners]
                    for s, label in examples
                ]
                for side in (False, True)
            ]
        )

    def promise(self, candidates: Sequence[Marked]) -> tuple[np.ndarray, np.ndarray]:
        """The cheapest test. For each description, how like a phrase it is in words, which below zero is hopeless,
        and whether an example of it has much the same phrase."""
        phrases = self._phrases([_phrase(candidate).format(*NAMES) for candidate in candidates])
        is_shown = np.zeros((len(candidates), len(self.templates)), bool)
        if "shown" in self.fitted:
            sides = (phrases @ self.fitted["shown"].T > SAME_PHRASE) @ self.fitted["shown_for"].astype(np.float32) > 0
            is_shown = sides[[int(candidate.is_reversed) for candidate in candidates], range(len(candidates))]
        return phrases @ self.fitted["phrases"].T - MIN_LIKENESS, is_shown

    def support(self, candidates: Sequence[Marked]) -> np.ndarray:
        """For each description, the odds that a candidate's phrase alone entails it. Phrases are short, and recur."""
        likeness, is_shown = self.promise(candidates)
        phrases = [_phrase(own).format(*NAMES[:: -1 if own.is_reversed else 1]) for own in candidates]
        odds, asked = np.full(likeness.shape, UNASKED, np.float32), likeness >= 0
        odds[asked] = self.entailment.odds([(phrases[row], self.claims[n]) for row, n in np.argwhere(asked).tolist()])
        odds -= self.fitted["phrase_bias"]
        return np.where(is_shown, np.maximum(odds, PHRASE_ODDS), odds)

    def scores(self, sentences: Sequence[Marked]) -> np.ndarray:
        """[pairs, relations + 1], with `none` last.

        Among candidates, any two nouns may meet, and a sentence seems to entail much that it does not say. There the
        phrase must bear the relation out, and the sentence is read only if it does.
        """
        found = np.array([sentence.phrase is not None for sentence in sentences], bool)
        support = np.full((len(sentences), len(self.templates)), PHRASE_ODDS, np.float32)
        support[found] = self.support(list(compress(sentences, found)))
        hopeful = (support >= MIN_PHRASE_ODDS).any(axis=1)
        scores = np.c_[np.full((len(sentences), len(self.relations)), UNASKED), np.zeros(len(sentences))]
        if hopeful.any():
            scores[hopeful, :-1] = self._read(list(compress(sentences, hopeful)), support[hopeful])
        if "examples" in self.fitted:  # an example itself always gets its label
            given = dict(self.fitted["examples"].tolist())
            for row, sentence in enumerate(sentences):
                if (label := given.get(_digest(sentence))) is not None:
                    scores[row, label] = max(scores[row, label], np.delete(scores[row], label).max() + GIVEN)
        return scores.astype(np.float32)

    def _read(self, sentences: Sequence[Marked], support: np.ndarray) -> np.ndarray:
        asked, vectors = support >= MIN_PHRASE_ODDS, self._vectors(sentences) - self.fitted["centre"]
        odds = self._odds(sentences, asked)
        own = np.where(asked, self._unbiased(odds, vectors) + PHRASE_WEIGHT * (support - PHRASE_ODDS), UNASKED)
        scores = self._by_relation(own)
        scores = np.where(self._by_relation(asked), scores + self._lift(vectors, scores), UNASKED)
        rows, relations = np.nonzero(scores > REFUSED)
        best = np.where(self.owners == relations[:, None], own[rows], -np.inf).argmax(axis=1)
        is_refused = self._is_refused([sentences[row] for row in rows.tolist()], best, odds[rows, best])
        scores[rows[is_refused], relations[is_refused]] = REFUSED
        return scores

    def _is_refused(self, sentences: Sequence[Marked], templates: np.ndarray, odds: np.ndarray) -> np.ndarray:
        """Whether a description fits better with X and Y exchanged, or an entity is not of its kind."""
        asked = np.arange(len(self.templates)) == templates[:, None]
        is_refused = self._odds([sentence.exchanged for sentence in sentences], asked)[asked] > odds + SLACK
        claims = [
            (place, (_premise(sentence), f"{entity} is {'an' if kind[0] in 'aeiou' else 'a'} {kind}."))
            for place, (sentence, owner) in enumerate(zip(sentences, self.owners[templates], strict=True))
            for role, entity in zip("xy", _entities(sentence), strict=True)
            if (kind := self.relations[owner].kinds.get(role))
        ]
        places = np.array([place for place, _ in claims], np.int64)
        is_refused[places[self.entailment.log_odds([claim for _, claim in claims]) < 0]] = True
        return np.asarray(is_refused)

    def _odds(self, sentences: Sequence[Marked], asked: np.ndarray) -> np.ndarray:
        odds, questions = np.full(asked.shape, UNASKED, np.float32), []
        for row in np.flatnonzero(asked.any(axis=1)).tolist():
            premise, (x, y) = _premise(sentences[row]), _entities(sentences[row])
            questions += [(premise, self.templates[n].format(x=x, y=y)) for n in np.flatnonzero(asked[row]).tolist()]
        odds[asked] = self.entailment.odds(questions)
        return odds

    def _unbiased(self, odds: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        return np.asarray(odds - self.fitted["bias"] + LIKENESS * self._likeness(vectors) - THRESHOLD)

    def _likeness(self, vectors: np.ndarray) -> np.ndarray:
        return np.asarray(vectors[:, [Y, BETWEEN_THEM, Y_ALONE]].mean(axis=1) @ self.fitted["wordings"].T)

    def _lift(self, vectors: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return _features(vectors, scores) @ self.fitted["lift"] if "lift" in self.fitted else np.zeros_like(scores)

    def _by_relation(self, values: np.ndarray) -> np.ndarray:
        """The best of each relation's descriptions."""
        return np.maximum.reduceat(values, np.searchsorted(self.owners, range(len(self.relations))), axis=1)

    def _phrases(self, texts: Sequence[str]) -> np.ndarray:
        return unit_length(self._embed(texts) - self.fitted["phrase_centre"])

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        distinct = {text: number for number, text in enumerate(dict.fromkeys(texts))}
        vectors = np.zeros((len(distinct), self.encoder.width), np.float32)
        for items, states in self.encoder.run(list(distinct), 64, "Encoding terms"):
            vectors[items] = unit_length(states)
        return vectors[[distinct[text] for text in texts]]

    def _vectors(self, sentences: Sequence[Marked]) -> np.ndarray:
        vectors = np.zeros((len(sentences), 5, self.encoder.width), np.float32)
        packs = Packs(self.encoder.tokens, [sentence.parts for sentence in sentences], markers=False)
        for pairs, spans in self.encoder.spans(packs, "Encoding sentences"):
            vectors[pairs, :X_ALONE] = unit_length(spans)
        exchanged = [sentence.is_reversed for sentence in sentences]
        vectors[exchanged, : Y + 1] = vectors[exchanged, Y::-1]
        alone = self._embed([entity for sentence in sentences for entity in sentence.entities])
        vectors[:, X_ALONE:] = alone.reshape(-1, 2, self.encoder.width)
        return vectors


def _features(vectors: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.c_[vectors.reshape(len(vectors), -1), np.tanh((scores + 3) / 4) / 2]


def _phrase(sentence: Marked) -> str:
    """A candidate's own, or else the words between the entities."""
    between = " ".join(cut(sentence.parts[2].split(), BETWEEN)).replace("{", "{{").replace("}", "}}")
    return sentence.phrase or f"{{0}} {between} {{1}}"


def _digest(sentence: Marked) -> int:
    text = "\t".join([_premise(sentence), *_entities(sentence)])
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest())


def _entities(sentence: Marked) -> list[str]:
    return [" ".join(cut(entity.split(), ENTITY)) for entity in sentence.entities]


def _premise(sentence: Marked) -> str:
    """The sentence, or as much of a long one as is near the entities."""
    before, first, between, second, after = (re.findall(r"\s*\S+|\s+", part) for part in sentence.parts)
    kept = before[-CONTEXT:], cut(first, ENTITY), cut(between, BETWEEN), cut(second, ENTITY), after[:CONTEXT]
    return " ".join("".join(word for part in kept for word in part).split())
