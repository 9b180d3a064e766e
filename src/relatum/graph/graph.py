"""A graph, as its user has it in Python."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from relatum.graph import corrections, queries
from relatum.graph.records import Correction, Entity, GraphLink, GraphRelation
from relatum.graph.store import Connection, opened, writing
from relatum.runtime.errors import RelatumError

if TYPE_CHECKING:
    import networkx

type Stance = Literal["asserted", "negated", "hedged"] | None


class Graph:
    """It holds no connection, so each call sees the file as it then is. Entities and relations may be given by name."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()
        with opened(self.path):
            pass

    def __repr__(self) -> str:
        return f"Graph({str(self.path)!r})"

    def summary(self) -> dict[str, int]:
        with opened(self.path) as db:
            return queries.summary(db)

    def links(
        self, relation: str | None = None, term: str | None = None, stance: Stance = "asserted", top: int | None = None
    ) -> list[GraphLink]:
        """The likeliest first, without those rejected. `stance=None` adds the negated and the hedged."""
        with opened(self.path) as db:
            return list(chosen_links(db, relation, term, stance, top))

    def entities(self) -> list[Entity]:
        with opened(self.path) as db:
            return list(queries.entities(db))

    def relations(self) -> list[GraphRelation]:
        with opened(self.path) as db:
            return list(queries.relations(db, "count > 0"))

    def accept(self, link: GraphLink) -> None:
        with writing(self.path) as db:
            corrections.judge(db, link, "accept")

    def reject(self, link: GraphLink) -> None:
        with writing(self.path) as db:
            corrections.judge(db, link, "reject")

    def merge_entities(self, entity: Entity | str, into: Entity | str) -> None:
        with writing(self.path) as db:
            corrections.merge_entities(db, queries.one_entity(db, entity), queries.one_entity(db, into))

    def split_entity(self, entity: Entity | str, alias: str) -> None:
        with writing(self.path) as db:
            corrections.split_entity(db, queries.one_entity(db, entity), alias)

    def rename_entity(self, entity: Entity | str, name: str) -> None:
        with writing(self.path) as db:
            corrections.rename_entity(db, queries.one_entity(db, entity), name)

    def merge_relations(self, relation: GraphRelation | str, into: GraphRelation | str, inverse: bool = False) -> None:
        """With `inverse`, X and Y change places."""
        with writing(self.path) as db:
            corrections.merge_relations(db, queries.one_relation(db, relation), queries.one_relation(db, into), inverse)

    def split_relation(self, relation: GraphRelation | str, phrase: str) -> None:
        with writing(self.path) as db:
            corrections.split_relation(db, queries.one_relation(db, relation), phrase)

    def rename_relation(self, relation: GraphRelation | str, name: str) -> None:
        with writing(self.path) as db:
            corrections.rename_relation(db, queries.one_relation(db, relation), name)

    def corrections(self) -> list[Correction]:
        """The latest first."""
        with opened(self.path) as db:
            return queries.history(db)

    def undo(self, correction: int | None = None) -> None:
        """The one with this id, or else the latest."""
        with writing(self.path) as db:
            corrections.undo(db, correction)

    def to_networkx(self, stance: Stance = "asserted") -> "networkx.MultiDiGraph":
        from relatum.graph.exports import to_networkx

        with opened(self.path) as db:
            return to_networkx(db, chosen_links(db, stance=stance))

    def export(self, target: str | Path, format: str | None = None) -> None:
        """The file's ending sets the format, unless that is `neo4j`, `pair-labels` or `sentence-labels`."""
        from relatum.graph.exports import export

        export(self.path, Path(target).expanduser(), format)


def chosen_links(
    db: Connection, relation: str | None = None, term: str | None = None, stance: Stance = None, top: int | None = None
) -> Iterator[GraphLink]:
    if stance not in ("asserted", "negated", "hedged", None):
        raise RelatumError(f"Unknown stance '{stance}'. Choose from asserted, negated, hedged, or None for all.")
    where = [queries.STANDING, *([f"+l.stance = '{stance}'"] if stance else [])]
    if relation is not None:
        where.append(f"{'+' * bool(term)}l.relation = {queries.relation_named(db, relation) or 0}")
    if term is not None:
        ids = queries.among(queries.entities_named(db, term))
        where.append(f"(l.x IN {ids} OR l.y IN {ids})")
    return queries.links(db, " AND ".join(where), limit=queries.ALL if top is None else top)
