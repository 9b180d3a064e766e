"""Accepted and rejected links as training data."""

from collections.abc import Callable, Iterable

from relatum.graph import queries
from relatum.graph.records import GraphLink
from relatum.graph.store import Connection
from relatum.sentences.marks import MARK, Marked
from relatum.storage.writing import Record

NONE = "none"


def _labelled[T](db: Connection, items: Callable[[GraphLink], Iterable[T]]) -> list[tuple[T, str, str]]:
    """Items with their labels and the relations that were judged.

    A rejected link and an accepted denial are `none`, unless another link of the same item was accepted.
    """
    judged = """(l.stance, l.verdict)
        IN (VALUES ('asserted', 'accepted'), ('asserted', 'rejected'), ('negated', 'accepted'))"""
    labels: dict[T, tuple[str, str]] = {}
    for link in queries.links(db, judged):
        holds = link.stance == "asserted" and link.verdict == "accepted"
        for item in items(link):
            if item not in labels or labels[item][0] == NONE:
                labels[item] = link.relation if holds else NONE, link.relation
    return [(item, *own) for item, own in labels.items()]


def pair_labels(db: Connection) -> list[Record]:
    return [{"x": x, "y": y, "label": label} for (x, y), label, _ in _labelled(db, lambda link: [(link.x, link.y)])]


def _marked(link: GraphLink) -> Iterable[str]:
    for quote in link.evidence:
        (a, b), (c, d) = sorted((quote.x_chars, quote.y_chars))
        if a < b <= c < d and not MARK.search(quote.sentence):
            yield str(Marked.at(quote.sentence, quote.x_chars, quote.y_chars))


def sentence_labels(db: Connection) -> list[Record]:
    return [dict(zip(("sentence", "label", "judged"), row, strict=True)) for row in _labelled(db, _marked)]
