"""What users get back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

REPEAT = 0.5  # the weight of each further sentence of a link: the same mistake is often made twice


class Source(NamedTuple):
    """Where a sentence stands. `start` and `end` count characters of the document's text, and `page` counts from 1."""

    document: str = ""
    page: int | None = None
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True)
class Evidence:
    path: str  # such as X/NOUN/nsubj/>_be/AUX/ROOT/^_Y/NOUN/attr/<
    gloss: str  # the path's words in the order of the sentence: "X be Y"
    sentence: str
    count: int = 1  # how often the path joins the two terms
    document: str = ""
    page: int | None = None
    start: int | None = None
    end: int | None = None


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


def together(chances: Sequence[float]) -> float:
    """The probability of a link, from those of its sentences, the likeliest first."""
    return 1 - (1 - chances[0]) * math.prod(1 - REPEAT * chance for chance in chances[1:])


@dataclass(frozen=True)
class Cluster:
    name: str  # its most mentioned member
    members: list[str]
    count: int  # of mentions in the input
    inverse: str = ""  # the name of the group that says the same with X and Y exchanged


class Fact(NamedTuple):
    """What a sentence says, in its own words."""

    subject: str
    relation: str
    object: str
    negated: bool
    hedged: bool  # the sentence only entertains it: "may", "if", "is thought to", a question
    confidence: float
    document: str
    page: int | None
    start: int | None
    end: int | None
    sentence: str


class Relation(TypedDict):
    """An item of spaCy's `doc._.relations`. `x` and `y` count tokens, and `x_chars` and `y_chars` characters."""

    label: str
    probability: float
    path: str
    x: tuple[int, int]
    y: tuple[int, int]
    x_text: str
    y_text: str
    x_chars: tuple[int, int]
    y_chars: tuple[int, int]
