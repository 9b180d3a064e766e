"""What a graph gives back."""

from dataclasses import dataclass

from relatum.records import Evidence, Link


@dataclass(frozen=True)
class Entity:
    name: str
    aliases: list[str]  # every way that it is written, the commonest first
    count: int  # of mentions in statements
    id: int


@dataclass(frozen=True)
class GraphRelation:
    name: str
    phrases: list[str]  # that run its way, the commonest first
    inverses: list[str]  # that run the other way
    count: int  # of links
    id: int


@dataclass(frozen=True, kw_only=True)
class Quote(Evidence):
    """`gloss` has the sentence's phrase between X and Y. `x_chars` and `y_chars` count characters of `sentence`."""

    x_chars: tuple[int, int]
    y_chars: tuple[int, int]
    confidence: float


@dataclass(frozen=True)
class GraphLink(Link):
    evidence: list[Quote]  # type: ignore[assignment]
    stance: str  # asserted, negated or hedged
    contested: bool  # the documents both assert and deny it
    verdict: str | None  # accepted or rejected
    count: int  # of sentences
    id: int
    x_id: int
    relation_id: int
    y_id: int


@dataclass(frozen=True)
class Correction:
    id: int
    time: str
    summary: str
    undone: bool
