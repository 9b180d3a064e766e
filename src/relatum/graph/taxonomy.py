"""The is-a or part-of links as a tree that can be opened a level at a time."""

from collections import Counter, defaultdict
from typing import NamedTuple

from relatum.graph import queries
from relatum.graph.store import Connection


class Branch(NamedTuple):
    id: int
    name: str
    size: int  # of all that lies below it
    link: int | None  # to the branch above


def branches(db: Connection, label: str, under: int | None, limit: int, offset: int) -> tuple[list[Branch], int]:
    """The largest first, and how many there are. The top level follows each term's best link, with no cycle."""
    edges = db.execute(
        f"""SELECT x, y, id FROM link l WHERE relation = ? AND stance = 'asserted' AND {queries.STANDING}
        ORDER BY {queries.BEST_FIRST}""",
        [queries.labelled(db, label)],
    ).fetchall()
    parent, members = dict[int, int](), defaultdict[int, dict[int, int]](dict)
    for x, y, link in edges:
        members[y][x] = link
        top = y
        while top in parent:
            top = parent[top]
        if x not in parent and top != x:
            parent[x] = y
    sizes = Counter[int]()
    for term, own in members.items():
        while True:
            sizes[term] += len(own)
            if (term := parent.get(term, 0)) == 0:
                break
    level: dict[int, int | None] = {**members[under]} if under else dict.fromkeys(members.keys() - parent.keys())
    chosen = sorted(level, key=lambda term: (-sizes[term], 0 if under else term))[offset : offset + limit]
    names = dict(db.execute(f"SELECT id, name FROM entity WHERE id IN {queries.among(chosen)}"))
    return [Branch(term, names[term], sizes[term], level[term]) for term in chosen], len(level)
