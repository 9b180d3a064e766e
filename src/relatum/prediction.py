"""What a classifier answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from relatum.errors import RelatumError
from relatum.labels import label_key, means_no_relation


@dataclass(frozen=True)
class Evidence:
    path: str  # such as X/NOUN/nsubj/>_be/AUX/ROOT/^_Y/NOUN/attr/<
    gloss: str  # the path's words in the order of the sentence: "X be Y"
    sentence: str
    count: int = 1  # how often the path joins the two terms


@dataclass(frozen=True)
class Prediction:
    label: str
    probabilities: dict[str, float]
    evidence: list[Evidence] = field(default_factory=list)
    note: str = ""  # what the model had to do without, if anything


@dataclass(frozen=True)
class Link:
    """A discovered relation from x to y."""

    x: str
    relation: str
    y: str
    probability: float
    evidence: list[Evidence]


def relations_among(labels: Iterable[str], wanted: str | None) -> set[str]:
    """The labels that name a relation, or just the `wanted` one."""
    known = sorted({label for label in labels if not means_no_relation(label)})
    chosen = {label for label in known if wanted is None or label_key(label) == label_key(wanted)}
    if not chosen:
        raise RelatumError(f"The model has no relation '{wanted}'. It has: {', '.join(known)}.")
    return chosen


def best_links(links: Iterable[Link], top: int) -> list[Link]:
    """The `top` likeliest of each relation. Two terms are linked once, in their likelier order."""
    ranked: dict[str, dict[frozenset[str], Link]] = {}
    for link in sorted(links, key=lambda link: (link.relation, -link.probability, link.x, link.y)):
        chosen = ranked.setdefault(link.relation, {})
        if len(chosen) < top:
            chosen.setdefault(frozenset((link.x.lower(), link.y.lower())), link)
    return [link for chosen in ranked.values() for link in chosen.values()]


def labelled(chances: np.ndarray, labels: Sequence[str]) -> list[tuple[str, dict[str, float]]]:
    """Each row's best label, and the probability of every label."""
    rows = zip(chances.argmax(axis=1).tolist(), chances.tolist(), strict=True)
    return [(labels[best], dict(zip(labels, row, strict=True))) for best, row in rows]
