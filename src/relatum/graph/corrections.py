"""Turning what a user asks for into a correction that outlasts any update. `merging` applies them."""

import json
from datetime import UTC, datetime
from typing import Any

from relatum.graph import queries
from relatum.graph.linking import Changes, relink, set_verdicts
from relatum.graph.records import Entity, GraphLink, GraphRelation
from relatum.graph.store import Connection, number
from relatum.runtime.errors import RelatumError

MAX_NAME = 300
_WORDING = "p.text, p.core, p.is_flipped, p.is_turned"


def _log(db: Connection, action: str, summary: str, **details: Any) -> None:
    row = datetime.now(UTC).isoformat(timespec="seconds"), action, summary, json.dumps(details)
    db.execute("INSERT INTO correction (time, action, summary, details) VALUES (?, ?, ?, ?)", row)


def _record(db: Connection, action: str, summary: str, **details: Any) -> None:
    _log(db, action, summary, **details)
    relink(db, Changes(db))


def judge(db: Connection, link: GraphLink, action: str) -> None:
    found = db.execute(
        f"""SELECT DISTINCT a.text, a.meaning, {_WORDING}, b.text, b.meaning
        FROM statement s JOIN term a ON a.id = s.x JOIN term b ON b.id = s.y JOIN phrase p ON p.id = s.phrase
        WHERE link = ?""",
        [link.id],
    ).fetchall()
    if not found:
        raise RelatumError("That link is no longer in the graph.")
    summary = f"{action.title()}ed: {link.x} → {link.relation} → {link.y}"
    summary += "" if link.stance == "asserted" else f" ({link.stance})"
    _log(db, action, summary, stance=link.stance, statements=[(r[:2], (*r[2:5], False), r[6:]) for r in found])
    verdicts = dict(db.execute("SELECT id, verdict FROM link WHERE verdict IS NOT NULL"))
    set_verdicts(db, Changes(db), verdicts | {link.id: f"{action}ed"})


def _name(name: str) -> str:
    if not 0 < len(name := " ".join(name.split())) <= MAX_NAME:
        raise RelatumError(f"A name needs 1 to {MAX_NAME} characters.")
    return name


def _terms(db: Connection, entity: Entity) -> list[tuple[str, str]]:
    query = "SELECT text, meaning FROM term WHERE entity = ? ORDER BY NOT is_alias, count DESC, text"
    return db.execute(query, [entity.id]).fetchall()


def merge_entities(db: Connection, entity: Entity, into: Entity) -> None:
    if entity.id == into.id:
        raise RelatumError(f"Both names are '{into.name}' already.")
    terms = _terms(db, into) + _terms(db, entity)
    _record(db, "merge entities", f"Merged {entity.name} into {into.name}", terms=terms, name=into.name)


def split_entity(db: Connection, entity: Entity, alias: str) -> None:
    terms = _terms(db, entity)
    if len(leaving := [term for term in terms if term[0] == alias]) in (0, len(terms)):
        raise RelatumError(f"'{alias}' is {'the only' if leaving else 'no'} alias of '{entity.name}'.")
    _record(db, "split entity", f"Split {alias} from {entity.name}", terms=leaving)


def rename_entity(db: Connection, entity: Entity, name: str) -> None:
    if db.execute("SELECT 1 FROM entity WHERE name = ? AND id != ?", [name := _name(name), entity.id]).fetchone():
        raise RelatumError(f"Another entity is named '{name}'. If they are the same, merge them.")
    _record(db, "rename entity", f"Renamed {entity.name} to {name}", terms=_terms(db, entity), name=name)


def _wordings(db: Connection, relation: GraphRelation, turn: bool = False) -> list[tuple[str, str, bool, bool]]:
    query = f"SELECT {_WORDING} FROM phrase p WHERE relation = ? ORDER BY count DESC, text"
    return [(text, core, flip, turned ^ turn) for text, core, flip, turned in db.execute(query, [relation.id])]


def merge_relations(db: Connection, relation: GraphRelation, into: GraphRelation, inverse: bool) -> None:
    if relation.id == into.id:
        raise RelatumError(f"Both phrases are '{into.name}' already.")
    summary = f"Merged {relation.name} into {into.name}" + (", as its inverse" if inverse else "")
    _record(
        db, "merge relations", summary, phrases=_wordings(db, into) + _wordings(db, relation, inverse), name=into.name
    )


def split_relation(db: Connection, relation: GraphRelation, phrase: str) -> None:
    """Its other forms go with it, unless that would be all of them."""
    wordings = _wordings(db, relation)
    if len(leaving := [own for own in wordings if own[0] == phrase]) in (0, len(wordings)):
        raise RelatumError(f"'{phrase}' is {'the only' if leaving else 'no'} phrase of '{relation.name}'.")
    is_whole_core = any(own[1] != leaving[0][1] for own in wordings)
    _record(db, "split relation", f"Split {phrase} from {relation.name}", phrases=leaving, is_whole_core=is_whole_core)


def rename_relation(db: Connection, relation: GraphRelation, name: str) -> None:
    if (own := number(name := _name(name))) != relation.id and any(queries.relations(db, "id = ?", [own])):
        raise RelatumError(f"Another relation is named '{name}'. If they are the same, merge them.")
    _record(db, "rename relation", f"Renamed {relation.name} to {name}", phrases=_wordings(db, relation), name=name)


def undo(db: Connection, correction: int | None) -> None:
    query = """UPDATE correction SET is_undone = 1
        WHERE id = (SELECT max(id) FROM correction WHERE NOT is_undone AND id = coalesce(?, id))"""
    if not db.execute(query, [correction]).rowcount:
        raise RelatumError("There is nothing to undo.")
    relink(db, Changes(db))
