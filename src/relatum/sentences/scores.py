"""The official score of SemEval-2010 Task 8, for any label set, and the directions in labels."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from relatum.training.labels import Labels, label_key

_DIRECTION = re.compile(r"\s*\(\s*e([12])\s*,\s*e([12])\s*\)$", re.IGNORECASE)


def relation_of(label: str) -> str:
    return _DIRECTION.sub("", label)


def undirect(label: str) -> tuple[str, bool]:
    """The relation, and whether it runs from e2 to e1."""
    found = _DIRECTION.search(label)
    return relation_of(label), found is not None and found[1] == "2"


def mirror(label: str) -> str:
    """The label with e1 and e2 exchanged."""
    return _DIRECTION.sub(r"(e\2,e\1)", label)


def are_directed(labels: Labels) -> bool:
    return all(map(_DIRECTION.search, labels.relations))


def per_relation(predicted: Sequence[str | None], gold: Sequence[str]) -> list[dict[str, Any]]:
    """In percent. A hit needs the right direction, while precision and recall divide by the counts in
    either direction. `None` is a sentence left unanswered."""
    hits: Counter[str] = Counter()
    answers: Counter[str] = Counter()
    support: Counter[str] = Counter()
    for (given, label), count in Counter(zip(predicted, gold, strict=True)).items():
        support[relation_of(label)] += count
        if given is not None:
            answers[relation_of(given)] += count
            hits[relation_of(given)] += count * (given == label)
    return [
        {
            "relation": name,
            "precision": 100 * hits[name] / max(1, answers[name]),
            "recall": 100 * hits[name] / support[name],
            "f1": 200 * hits[name] / (answers[name] + support[name]),
            "support": support[name],
        }
        for name in sorted(support)
    ]


def macro_f1(predicted: Sequence[str | None], gold: Sequence[str], null: Collection[str]) -> float:
    """The mean F1 of the relations, with the `null` labels left out."""
    scores = [row["f1"] for row in per_relation(predicted, gold) if row["relation"] not in null]
    return sum(scores) / max(1, len(scores))


def macro_f1_of_numbers(labels: Labels, predicted: Any, gold: Any) -> float:
    return macro_f1([labels[n] for n in predicted.tolist()], [labels[n] for n in gold.tolist()], labels.null)


def mirror_numbers(labels: Sequence[str]) -> np.ndarray:
    number = {label_key(label): n for n, label in enumerate(labels)}
    return np.array([number[label_key(mirror(label))] for label in labels])
