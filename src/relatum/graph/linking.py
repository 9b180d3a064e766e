"""Entities, relations and links from statements and corrections. Only what a change reaches is worked out again."""

from collections.abc import Iterable
from itertools import chain, groupby

from relatum.graph.merging import Entities, Relations, corrections
from relatum.graph.names import key_of, meaning_of
from relatum.graph.store import Connection, number, run_script
from relatum.records import together

NO_LINK = 0  # of a definition, or of a statement whose two terms are one entity
HAS_ACRONYM = "meaning GLOB '*[A-Z]*' OR text GLOB '*[A-Z]*[A-Z0-9]*'"
STANDING = "verdict IS NOT 'rejected'"
_ENDS = """statement s JOIN term a ON a.id = s.x JOIN term b ON b.id = s.y JOIN phrase p ON p.id = s.phrase"""
_TRIPLE = "iif(p.is_turned, b.entity, a.entity), p.relation, iif(p.is_turned, a.entity, b.entity), s.stance"


class Changes:
    """The ids whose rows are out of date, in temporary tables. A statement that is new or must move has no link."""

    def __init__(self, db: Connection) -> None:
        self.db, self.has_documents = db, False
        db.create_function("number", -1, number, deterministic=True)
        for name in ("term", "phrase", "entity", "relation", "link"):
            db.execute(f"CREATE TEMP TABLE stale_{name} (id INTEGER PRIMARY KEY)")

    def mark(self, name: str, query: str) -> None:
        self.db.execute(f"INSERT OR IGNORE INTO stale_{name} SELECT * FROM ({query}) ORDER BY 1")

    def _mark_statements(self, where: str) -> None:
        for name, column in (("term", "x"), ("term", "y"), ("phrase", "phrase"), ("link", "link")):
            self.mark(name, f"SELECT {column} FROM statement WHERE {where} AND +{column} IS NOT NULL")

    def remove(self, parts: Iterable[int]) -> None:
        self.db.execute("CREATE TEMP TABLE gone (id INTEGER PRIMARY KEY)")
        self.db.executemany("INSERT INTO gone VALUES (?)", zip(parts))
        self._mark_statements(where := "sentence IN (SELECT id FROM sentence WHERE part IN gone)")
        run_script(self.db, f"""
            DELETE FROM statement WHERE {where};
            DELETE FROM sentence WHERE part IN gone;
            DELETE FROM part WHERE id IN gone""")  # fmt: skip

    def count(self) -> None:
        """The mentions of the terms and phrases that came or went."""
        self.has_documents = True
        self._mark_statements("link IS NULL")
        self.mark("entity", "SELECT entity FROM term WHERE id IN stale_term AND +entity IS NOT NULL")
        run_script(self.db, """
            UPDATE term SET count = (SELECT count(*) FROM (
                SELECT sentence, x_start FROM statement WHERE x = term.id
                UNION SELECT sentence, y_start FROM statement WHERE y = term.id
            )) WHERE id IN stale_term;
            UPDATE phrase SET count = (SELECT count(*) FROM statement WHERE phrase = phrase.id)
                WHERE id IN stale_phrase;
            DELETE FROM term WHERE id IN stale_term AND count = 0;
            DELETE FROM phrase WHERE count = 0""")  # fmt: skip

    def unlink(self, where: str, rows: list[tuple[int]]) -> None:
        self.db.executemany(
            f"INSERT OR IGNORE INTO stale_link SELECT link FROM statement WHERE {where} AND +link", rows
        )
        self.db.executemany(f"UPDATE statement SET link = NULL WHERE {where}", rows)


def relink(db: Connection, changes: Changes) -> None:
    entities, relations = Entities(db), Relations(db)
    _place_terms(db, changes, entities)
    _place_phrases(db, changes, relations)
    _make_links(db, changes)
    _name_entities(db, changes, entities)
    set_verdicts(db, changes, _verdicts(db, entities, relations))


def _place_terms(db: Connection, changes: Changes, entities: Entities) -> None:
    """Only new terms, those with acronyms, and those of corrected entities can belong elsewhere."""
    changes.mark("entity", "SELECT id FROM corrected")
    db.execute("DELETE FROM corrected")
    db.executemany("INSERT INTO corrected VALUES (?)", zip(entities.corrected))
    changes.mark("entity", "SELECT id FROM corrected")
    columns = "SELECT id, text, meaning, entity, is_alias FROM term"
    found = chain(
        db.execute(f"{columns} WHERE entity IS NULL OR entity IN stale_entity").fetchall(),
        db.execute(f"{columns} WHERE {HAS_ACRONYM}") if changes.has_documents else (),
    )
    moved = []
    for term, text, meaning, *old in found:
        if (new := [entities.of((text, meaning)), entities.is_alias((text, meaning))]) != old:
            moved.append((*new, term, old[0]))
    db.executemany("UPDATE term SET entity = ?, is_alias = ? WHERE id = ?", (row[:3] for row in moved))
    stale = sorted({entity for row in moved for entity in (row[0], row[3]) if entity is not None})
    db.executemany("INSERT OR IGNORE INTO stale_entity VALUES (?)", zip(stale))
    changes.unlink("(x = ?1 OR y = ?1)", [(term,) for new, _, term, old in moved if old not in (None, new)])


def _place_phrases(db: Connection, changes: Changes, relations: Relations) -> None:
    old = {row[0]: row[1:] for row in db.execute("SELECT id, relation, is_turned FROM phrase")}
    ids, moved = dict[str, int](), []
    for phrase, name, is_turned in relations:
        if old[phrase] != (new := (ids.get(name) or ids.setdefault(name, number(name)), is_turned)):
            moved.append((*new, phrase, name))
    db.executemany("UPDATE phrase SET relation = ?, is_turned = ? WHERE id = ?", (row[:3] for row in moved))
    db.executemany("INSERT OR IGNORE INTO relation (id, name) VALUES (?, ?)", ((row[0], row[3]) for row in moved))
    db.execute("DELETE FROM relation WHERE id NOT IN (SELECT relation FROM phrase)")
    changes.unlink("phrase = ?", [(row[2],) for row in moved if old[row[2]][0] is not None])


class _Pooled:
    """A sentence that stands in several places counts once."""

    def __init__(self) -> None:
        self.chances: dict[str, float] = {}

    def step(self, sentence: str, chance: float) -> None:
        self.chances[sentence] = max(chance, self.chances.get(sentence, 0))

    def finalize(self) -> float:
        return round(together(sorted(self.chances.values(), reverse=True)), 4)


def _make_links(db: Connection, changes: Changes) -> None:
    db.create_aggregate("pooled", 2, _Pooled)  # type: ignore[arg-type]
    run_script(db, f"""
        CREATE TEMP TABLE placed AS SELECT s.id, iif(a.entity = b.entity, {NO_LINK}, number({_TRIPLE})) AS link
            FROM {_ENDS} WHERE s.link IS NULL;
        UPDATE statement SET link = placed.link FROM placed WHERE statement.id = placed.id;
        UPDATE statement SET link = {NO_LINK} WHERE link IS NULL""")  # fmt: skip
    changes.mark("link", "SELECT link FROM placed")
    changes.mark("relation", "SELECT relation FROM link WHERE id IN stale_link")
    run_script(db, f"""
        DELETE FROM stale_link WHERE id = {NO_LINK};
        DELETE FROM link WHERE id IN stale_link;
        INSERT INTO link (id, x, relation, y, stance, probability, count)
            SELECT s.link, {_TRIPLE}, pooled(sentence.text, s.confidence), count(DISTINCT s.sentence)
            FROM {_ENDS} JOIN sentence ON sentence.id = s.sentence
            WHERE s.link IN stale_link GROUP BY s.link""")  # fmt: skip
    changes.mark("relation", "SELECT relation FROM link WHERE id IN stale_link")


def _name_entities(db: Connection, changes: Changes, entities: Entities) -> None:
    """After its most mentioned form, in the singular and spelt out where the documents have it so."""
    run_script(db, """
        DELETE FROM entity WHERE id IN stale_entity;
        DELETE FROM search WHERE rowid IN stale_entity""")  # fmt: skip
    found = db.execute("""SELECT entity, text, meaning, is_alias, count FROM term
        WHERE entity IN stale_entity ORDER BY entity""")
    rows = []
    for entity, group in groupby(found, lambda row: row[0]):
        terms = list(group)
        name = entities.names.get(entity) or (terms[0] if len(terms) == 1 else min(terms, key=_as_a_name))[1]
        names = "\n".join(sorted({name, *(term[1] for term in terms)}))
        rows.append((entity, name, sum(term[4] for term in terms), names))
    db.executemany("INSERT INTO entity VALUES (?, ?, ?)", (row[:3] for row in rows))
    db.executemany("INSERT INTO search (rowid, names) VALUES (?, ?)", (row[::3] for row in rows))


def _as_a_name(term: tuple[int, str, str, bool, int]) -> tuple[bool, bool, int, str]:
    entity, text, _, is_alias, count = term
    return not is_alias, number(key_of(meaning_of(text))) != entity, -count, text.swapcase()


def _verdicts(db: Connection, entities: Entities, relations: Relations) -> dict[int, str]:
    verdicts = {}
    for _, action, details in corrections(db, "accept", "reject"):
        for x, wording, y in details["statements"]:
            if relation := relations.of(wording):
                a, b = (entities.of(term) for term in ((y, x) if relation[1] else (x, y)))
                verdicts[number(a, number(relation[0]), b, details["stance"])] = f"{action}ed"
    return verdicts


def set_verdicts(db: Connection, changes: Changes, verdicts: dict[int, str]) -> None:
    """All of them, by link. Conflicts and the relations' counts follow."""
    judged = "verdict IS NOT NULL"
    changes.mark("relation", f"SELECT relation FROM link WHERE {judged}")
    db.execute(f"UPDATE link SET verdict = NULL WHERE {judged}")
    db.executemany("UPDATE link SET verdict = ? WHERE id = ?", (row[::-1] for row in verdicts.items()))
    changes.mark("relation", f"SELECT relation FROM link WHERE {judged}")
    run_script(db, f"""
        UPDATE link SET is_contested = 0 WHERE is_contested;
        CREATE TEMP TABLE contested AS SELECT denial.id AS denial, claim.id AS claim
            FROM link denial JOIN link claim ON claim.id = number(denial.x, denial.relation, denial.y, 'asserted')
            WHERE denial.stance = 'negated' AND denial.{STANDING} AND claim.{STANDING};
        UPDATE link SET is_contested = 1 WHERE id IN (SELECT denial FROM contested UNION SELECT claim FROM contested);
        UPDATE relation SET count = (SELECT count(*) FROM link WHERE relation = relation.id AND {STANDING})
            WHERE id IN stale_relation""")  # fmt: skip
