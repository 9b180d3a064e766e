"""Parts of speech and lemmas: a pipeline's attribute rules and lemmatizer, once per distinct case."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.attrs import MORPH, POS
from spacy.language import Language
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc

from relatum.annotation.annotated import Column
from relatum.annotation.fast.token_types import Tokenised
from relatum.runtime.arrays import distinct

WRITTEN = ("POS", "MORPH", "LEMMA")


def _accepts(condition: Any, value: str) -> bool:
    if not isinstance(condition, dict):
        return bool(condition == value)
    ((operator, operand),) = condition.items()
    if operator == "REGEX":
        return re.search(operand, value) is not None
    return (value in operand) == (operator == "IN")


def _rules(nlp: Language) -> list[tuple[list[dict[str, Any]], int, dict[str, str]]]:
    """(conditions per token, the token to change, its new attributes). The text has no space tokens."""
    return [
        (
            [{name: condition for name, condition in token.items() if name != "IS_SPACE"} for token in pattern],
            rule["index"] % len(pattern),
            rule["attrs"],
        )
        for rule in nlp.get_pipe("attribute_ruler").patterns  # type: ignore[attr-defined]
        for pattern in rule["patterns"]
        if not any(token.get("IS_SPACE") for token in pattern)
    ]


def supports(nlp: Language) -> bool:
    """Whether the rules keep to what `Rules` understands, as those of the English pipelines do."""
    rules = _rules(nlp)
    conditions = [item for pattern, _, _ in rules for token in pattern for item in token.items()]
    return (
        all(name in ("LOWER", "TAG", "DEP") for name, _ in conditions)
        and all(isinstance(c, str) or list(c) in (["IN"], ["NOT_IN"], ["REGEX"]) for _, c in conditions)
        and all(set(attributes) <= set(WRITTEN) for _, _, attributes in rules)
        and sum(len(pattern) > 1 for pattern, _, _ in rules) < 32
    )


class Rules:
    """A *case* is all that the rules can see of a token: its word if they name it, its tag and its
    label, and which rules of several tokens fire on it. A corpus has a few thousand cases."""

    def __init__(self, nlp: Language, tags: Sequence[str], labels: Sequence[str]) -> None:
        self.nlp = nlp
        self.tags, self.labels = tags, labels
        self.rules = _rules(nlp)
        self.long_rules = [rule for rule in self.rules if len(rule[0]) > 1]
        conditions = [t["LOWER"] for pattern, _, _ in self.rules for t in pattern if "LOWER" in t]
        operands: list[Any] = [next(iter(c.items())) if isinstance(c, dict) else ("IN", [c]) for c in conditions]
        self.named = {word for operator, words in operands if operator != "REGEX" for word in words}
        self.regex = re.compile("|".join(r for operator, r in operands if operator == "REGEX") or "(?!)")
        self.classes: dict[str, int] = {"": 0}  # every word that no rule names behaves alike
        self.class_of_type = np.zeros(0, np.int64)
        self.accepted: dict[int, np.ndarray] = {}
        self.outcomes: dict[tuple[str, ...], int] = {}
        self.outcome_of_case: dict[int, int] = {}
        self.lemmas: dict[int, str] = {}
        # The lemmatizer searches its word lists from end to end for every candidate.
        index = nlp.get_pipe("lemmatizer").lookups.get_table("lemma_index")  # type: ignore[attr-defined]
        index.update({pos: frozenset(words) for pos, words in index.items()})

    def apply(self, text: Tokenised, words: list[str], tags: np.ndarray, labels: np.ndarray) -> tuple[Column, Column]:
        """Each token's part of speech and lemma. `words` has the string of each type."""
        self._classify(words[len(self.class_of_type) :])
        keys = (self.class_of_type[text.types] * len(self.tags) + tags) * len(self.labels) + labels
        cases, case_of_token = distinct(keys << 32 | self._fired(keys, text.paragraphs))
        outcome = np.array([self._outcome(case) for case in cases.tolist()])[case_of_token]

        pairs, pair_of_token = distinct(text.types.astype(np.int64) << 32 | outcome)
        listed = pairs.tolist()
        if new := [pair for pair in listed if pair not in self.lemmas]:
            self._lemmatise(new, words)
        used, place = distinct(outcome)  # so that a shard does not depend on what its worker read before
        names = [pos for pos, _, _ in self.outcomes]
        pos = Column(place, [names[number] for number in used.tolist()])
        return pos, Column(pair_of_token, [self.lemmas[pair] for pair in listed])

    def _classify(self, new_words: list[str]) -> None:
        named = (w if w in self.named or self.regex.search(w) else "" for w in map(str.lower, new_words))
        new = np.fromiter((self.classes.setdefault(word, len(self.classes)) for word in named), np.int64)
        self.class_of_type = np.concatenate([self.class_of_type, new])

    def _attributes(self, key: int) -> dict[str, str]:
        rest, label = divmod(key, len(self.labels))
        word, tag = divmod(rest, len(self.tags))
        return {"LOWER": list(self.classes)[word], "TAG": self.tags[tag], "DEP": self.labels[label]}

    def _meets(self, key: int, conditions: list[dict[str, Any]]) -> list[bool]:
        token = self._attributes(key)
        return [all(_accepts(wanted, token[name]) for name, wanted in c.items()) for c in conditions]

    def _fired(self, keys: np.ndarray, paragraphs: np.ndarray) -> np.ndarray:
        """Per token, a bit for each rule of several tokens that changes it."""
        conditions = [token for pattern, _, _ in self.long_rules for token in pattern]
        seen, place = distinct(keys)
        for key in seen.tolist():
            if key not in self.accepted:
                self.accepted[key] = np.array(self._meets(key, conditions), bool)
        accepted = np.stack([self.accepted[key] for key in seen.tolist()], axis=1)
        fired, row = np.zeros(len(keys), np.int64), 0
        for bit, (pattern, index, _) in enumerate(self.long_rules):
            starts = np.flatnonzero(accepted[row][place])
            starts = starts[starts + len(pattern) <= paragraphs[np.searchsorted(paragraphs, starts, "right")]]
            for step in range(1, len(pattern)):
                starts = starts[accepted[row + step][place[starts + step]]]
            fired[starts + index] |= 1 << bit
            row += len(pattern)
        return fired

    def _outcome(self, case: int) -> int:
        if case not in self.outcome_of_case:
            alone = self._meets(case >> 32, [pattern[0] for pattern, _, _ in self.rules])
            written, fired = dict.fromkeys(WRITTEN, ""), case
            for (pattern, _, attributes), matches in zip(self.rules, alone, strict=True):
                if len(pattern) > 1:
                    matches, fired = bool(fired & 1), fired >> 1
                if matches:
                    written |= attributes
            self.outcome_of_case[case] = self.outcomes.setdefault(tuple(written.values()), len(self.outcomes))
        return self.outcome_of_case[case]

    def _lemmatise(self, pairs: list[int], words: list[str]) -> None:
        vocab, outcomes = self.nlp.vocab, list(self.outcomes)
        codes = np.array([(POS_IDS[pos], vocab.morphology.add(morph)) for pos, morph, _ in outcomes], np.uint64)
        which = [pair & 0xFFFFFFFF for pair in pairs]
        doc: Any = Doc(vocab, [words[pair >> 32] for pair in pairs])
        doc.from_array([POS, MORPH], codes[which])
        lemmatize = self.nlp.get_pipe("lemmatizer").lemmatize  # type: ignore[attr-defined]
        for pair, outcome, token in zip(pairs, which, doc, strict=True):
            self.lemmas[pair] = outcomes[outcome][2] or lemmatize(token)[0]
