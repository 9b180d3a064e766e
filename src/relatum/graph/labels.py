"""Accepted and rejected links as training data."""

from collections.abc import Callable, Iterable

from relatum.graph import queries
from relatum.graph.records import GraphLink
from relatum.graph.store import Connection
from relatum.sentences.marks import MARK, Marked
from relatum.storage.writing import Record

NONE = "none"


def _verdicts[T](db: Connection, items: Callable[[GraphLink], Iterable[T]]) -> dict[T, tuple[list[str], list[str]]]:
    """For each item, the relations that hold and those that do not: a rejected link's, or an accepted denial's."""
    judged = """(l.stance, l.verdict)
        IN (VALUES ('asserted', 'accepted'), ('asserted', 'rejected'), ('negated', 'accepted'))"""
    verdicts: dict[T, tuple[list[str], list[str]]] = {}
    for link in queries.links(db, judged):
        for item in items(link):
            held, refused = verdicts.setdefault(item, ([], []))
            (held if link.stance == "asserted" and link.verdict == "accepted" else refused).append(link.relation)
    return verdicts


def pair_labels(db: Connection) -> list[Record]:
    verdicts = _verdicts(db, lambda link: [(link.x, link.y)])
    return [{"x": x, "y": y, "label": next(iter(held), NONE)} for (x, y), (held, _) in verdicts.items()]


def _marked(link: GraphLink) -> Iterable[str]:
    for quote in link.evidence:
        (a, b), (c, d) = sorted((quote.x_chars, quote.y_chars))
        if a < b <= c < d and not MARK.search(quote.sentence):
            yield str(Marked.at(quote.sentence, quote.x_chars, quote.y_chars))


def sentence_labels(db: Connection) -> list[Record]:
    return [
        {"sentence": sentence, "label": next(iter(held), NONE), "held": "|".join(held), "refused": "|".join(refused)}
        for sentence, (held, refused) in _verdicts(db, _marked).items()
    ]
