"""Reading an open graph."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from relatum.annotation.plurals import singular_candidates
from relatum.graph.names import folded
from relatum.graph.records import Correction, Entity, GraphLink, GraphRelation, Quote
from relatum.graph.store import Connection
from relatum.runtime.errors import RelatumError

STANDING = "l.verdict IS NOT 'rejected'"
BEST_FIRST = "l.probability DESC, l.count DESC, l.x DESC, l.y DESC"
ALL = -1  # as a limit
FREQUENT = 2000  # entities, among which a search looks first


def links(
    db: Connection, where: str, values: Sequence[object] = (), limit: int = ALL, offset: int = 0, quotes: int = ALL,
    order: str = BEST_FIRST,
) -> Iterator[GraphLink]:  # fmt: skip
    """`where` speaks of the link as `l`, and holds no user's text."""
    found = db.execute(
        f"""SELECT a.name, r.name, b.name, l.probability, l.stance, l.is_contested, l.verdict, l.count, l.id, l.x,
            l.relation, l.y
        FROM (SELECT l.id FROM link l WHERE {where} ORDER BY {order} LIMIT ? OFFSET ?) CROSS JOIN link l USING (id)
        JOIN entity a ON a.id = l.x JOIN entity b ON b.id = l.y JOIN relation r ON r.id = l.relation
        ORDER BY {order}, l.id""",
        [*values, limit, offset],
    )
    for x, relation, y, chance, stance, is_contested, verdict, count, link, *ids in found:
        quoted = evidence(db, link, quotes) if quotes else []
        yield GraphLink(x, relation, y, chance, quoted, stance, bool(is_contested), verdict, count, link, *ids)


def evidence(db: Connection, link: int, limit: int = ALL, offset: int = 0) -> list[Quote]:
    """One for each sentence, the surest first."""
    found = db.execute(
        """SELECT p.text, p.is_turned, sentence.text, document, page, start, "end", max(confidence) AS best,
            x_start, x_end, y_start, y_end
        FROM statement s JOIN phrase p ON p.id = s.phrase JOIN sentence ON sentence.id = s.sentence
        JOIN part ON part.id = sentence.part
        WHERE link = ? GROUP BY s.sentence ORDER BY best DESC, document, start, sentence.text LIMIT ? OFFSET ?""",
        [link, limit, offset],
    )
    return [_quote(*row) for row in found]


def _quote(
    phrase: str, is_turned: bool, sentence: str, document: str, page: int | None, start: int | None, end: int | None,
    confidence: float, *places: int,
) -> Quote:  # fmt: skip
    x, y = ((places[0], places[1]), (places[2], places[3]))[:: -1 if is_turned else 1]
    gloss = f"Y {phrase} X" if is_turned else f"X {phrase} Y"
    return Quote(phrase, gloss, sentence, 1, document, page, start, end, x_chars=x, y_chars=y, confidence=confidence)


def entities(db: Connection, where: str = "true", values: Sequence[object] = (), limit: int = ALL) -> Iterator[Entity]:
    found = db.execute(
        f"""SELECT e.name, e.count, e.id, text
        FROM (SELECT * FROM entity WHERE {where} ORDER BY count DESC, id DESC LIMIT ?) e
        LEFT JOIN term ON entity = e.id AND is_alias
        GROUP BY e.id, text ORDER BY e.count DESC, e.name, e.id, sum(term.count) DESC, text""",
        [*values, limit],
    )
    for (name, count, entity), rows in groupby(found, lambda row: row[:3]):
        yield Entity(name, [row[3] for row in rows if row[3]], count, entity)


def relations(
    db: Connection, where: str = "true", values: Sequence[object] = (), limit: int = ALL
) -> Iterator[GraphRelation]:
    found = db.execute(
        f"""SELECT r.name, r.count, r.id, text, is_turned
        FROM (SELECT * FROM relation WHERE {where} ORDER BY count DESC, id DESC LIMIT ?) r
        JOIN phrase ON relation = r.id
        ORDER BY r.count DESC, r.name, phrase.count DESC, text""",
        [*values, limit],
    )
    for (name, count, relation), group in groupby(found, lambda row: row[:3]):
        rows = list(group)
        straight, turned = ([row[3] for row in rows if row[4] == side] for side in (False, True))
        yield GraphRelation(name, straight, turned, count, relation)


def among(ids: Sequence[int]) -> str:
    return f"({', '.join(str(int(own)) for own in ids)})"


def entities_named(db: Connection, name: str) -> list[int]:
    """Those written just so or, failing that, in any case, spelling or number."""
    name = " ".join(name.split())
    renamed = dict(db.execute("SELECT id, name FROM corrected JOIN entity USING (id)"))
    if found := [entity for entity, own in renamed.items() if own == name]:
        return found
    plain = re.sub(r"(?i)^(the|an?) ", "", name)
    forms = [name, plain, *singular_candidates(plain.lower()), f"{plain}s", f"{plain}es", f"{plain[:-1]}ies"]
    for key in map(folded, forms):
        terms = db.execute("SELECT entity, text FROM term WHERE folded = ?", [key]).fetchall()
        terms += [(entity, own) for entity, own in renamed.items() if folded(own) == key]
        if found := [entity for entity, text in terms if text == name] or [entity for entity, _ in terms]:
            return sorted(set(found))
    return []


def relation_named(db: Connection, name: str) -> int | None:
    """By its name or any of its phrases or, failing that, by another form of one."""
    name = " ".join(name.split())
    plain = re.sub(r"^be (.*) by$", r"\1", re.sub(r"\b(is|are|was|were)\b", "be", name.lower()))
    endings = (("", ""), ("e?[sd]", ""), ("[sd]", ""), ("ie[sd]", "y"))
    cores = [re.sub(rf"(?<=\w\w){ending}\b", stem, plain, count=1) for ending, stem in endings]
    found = db.execute(
        """SELECT id, 1 + (name != ?1), -count FROM relation WHERE name = ?1 COLLATE NOCASE
        UNION SELECT relation, 3, -count FROM phrase WHERE text = ?1 COLLATE NOCASE
        UNION SELECT relation, 4, -count FROM phrase WHERE core IN (?2, ?3, ?4, ?5) ORDER BY 2, 3""",
        [name, *cores],
    ).fetchone()
    return found and int(found[0])


def labelled(db: Connection, label: str) -> int | None:
    """The relation of a model's label, whatever it is named now."""
    found = db.execute("SELECT relation FROM phrase WHERE core = ':' || ?", [label]).fetchone()
    return found and int(found[0])


def one_entity(db: Connection, entity: Entity | str) -> Entity:
    ids = [entity.id] if isinstance(entity, Entity) else entities_named(db, entity)
    found = list(entities(db, f"id IN {among(ids)}"))
    found = [own for own in found if own.name == entity] or found
    if len(found) > 1:
        raise RelatumError(f"'{entity}' may be any of: {'; '.join(own.name for own in found)}.")
    if not found:
        raise RelatumError(f"The graph has no entity '{getattr(entity, 'name', entity)}'.")
    return found[0]


def one_relation(db: Connection, relation: GraphRelation | str) -> GraphRelation:
    own = relation.id if isinstance(relation, GraphRelation) else relation_named(db, relation)
    if not (found := next(relations(db, "id = ?", [own]), None)):
        raise RelatumError(f"The graph has no relation '{getattr(relation, 'name', relation)}'.")
    return found


def search(db: Connection, text: str, limit: int) -> tuple[list[Entity], list[GraphRelation]]:
    """Those with a word that begins as each of the text's does. The whole name comes first, then the commonest."""
    if not (words := re.findall(r"[^\W_]+", text)[:20]):
        return [], []
    exact, wanted = entities_named(db, text), " ".join(f'"{word}"*' for word in words)
    for scope in (f"(SELECT id FROM entity ORDER BY count DESC LIMIT {FREQUENT})", None):
        query = f"""SELECT id FROM search JOIN entity ON id = search.rowid WHERE search MATCH ?
            {f"AND +search.rowid IN {scope}" if scope else ""} ORDER BY count DESC, length(name), name LIMIT ?"""
        if len(found := [own for (own,) in db.execute(query, [wanted, limit])]) == limit:
            break
    ranked = list(dict.fromkeys([*exact, *found]))[:limit]
    named = sorted(entities(db, f"id IN {among(ranked)}"), key=lambda entity: ranked.index(entity.id))
    # The first test is only a quick way to refuse most rows.
    tests = (
        f"{{0}} LIKE '%' || ?{n} || '%' AND ' ' || replace({{0}}, '_', ' ') LIKE '% ' || ?{n} || '%'"
        for n in range(1, len(words) + 1)
    )
    holds = " AND ".join(tests)
    where = f"count AND ({holds.format('name')} OR id IN (SELECT relation FROM phrase WHERE {holds.format('text')}))"
    return named, list(relations(db, where, words, limit // 2))


def history(db: Connection) -> list[Correction]:
    found = db.execute("SELECT id, time, summary, is_undone FROM correction ORDER BY id DESC")
    return [Correction(own, time, summary, bool(is_undone)) for own, time, summary, is_undone in found]


def summary(db: Connection) -> dict[str, int]:
    def count(query: str) -> int:
        return int(db.execute(f"SELECT count(*) FROM {query}").fetchone()[0])

    stances = {own: count(f"link l WHERE stance = '{own}' AND {STANDING}") for own in ("asserted", "negated", "hedged")}
    return {
        "documents": count("(SELECT DISTINCT document FROM part)"),
        "entities": count("entity"),
        "relations": count("relation WHERE count > 0"),
        **stances,
        "contested": count("link INDEXED BY link_contested WHERE is_contested") // 2,
    }
