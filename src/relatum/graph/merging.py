"""Each term's entity and each phrase's relation: what is found automatically, then each correction in its order.

A correction names terms and phrases as they are written, never ids, so it holds whatever documents come and go.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from relatum.graph.names import key_of, meaning_of, spelt_out
from relatum.graph.store import Connection, number

type Term = Sequence[str]  # its text and its meaning


class Wording(NamedTuple):
    """A phrase, and whether it runs against the relation that it was named for."""

    text: str
    core: str
    is_flipped: bool
    is_turned: bool


def corrections(db: Connection, *actions: str) -> Iterator[tuple[int, str, dict[str, Any]]]:
    for own, action, details in db.execute("SELECT id, action, details FROM correction WHERE NOT is_undone").fetchall():
        if action in actions:
            yield own, action, json.loads(details)


class Entities:
    def __init__(self, db: Connection) -> None:
        defined = defaultdict[str, dict[str, str]](dict)
        for short, long in db.execute("""SELECT text, meaning FROM statement JOIN term ON term.id = x
                WHERE phrase IS NULL ORDER BY meaning"""):
            defined[meaning_of(short)][key_of(long)] = long
        # One definition may only add to another, as in "write-ahead log" and "write-ahead logging".
        shortest = {short: min(longs, key=len) for short, longs in defined.items()}
        self.acronyms = {
            short: defined[short][key] for short, key in shortest.items() if all(key in own for own in defined[short])
        }
        self.ambiguous = defined.keys() - self.acronyms.keys()
        self.names, self._merged, self._split = dict[int, str](), dict[int, int](), dict[tuple[str, int], int]()
        self.corrected = set[int]()  # the entities that a correction takes terms from, gives terms to or names
        for own, action, details in corrections(db, "merge entities", "split entity", "rename entity"):
            entities = [self.of(term) for term in details["terms"]]
            self.corrected.update(entities)
            if action == "split entity":
                self.corrected.add(number("split", own))
                for (text, meaning), entity in zip(details["terms"], entities, strict=True):
                    self._split[text, self._automatic(meaning)] = number("split", own)
                    if self.names.get(entity) == text:
                        del self.names[entity]
                continue
            if action == "merge entities":
                self._merged |= {entity: entities[0] for entity in entities if entity != entities[0]}
            self.names[entities[0]] = details["name"]

    def _automatic(self, meaning: str) -> int:
        return number(key_of(meaning if meaning.islower() else spelt_out(meaning, self.acronyms)))

    def of(self, term: Term) -> int:
        entity = self._automatic(term[1])
        entity = self._split.get((term[0], entity), entity)
        while entity in self._merged:
            entity = self._merged[entity]
        return entity

    def is_alias(self, term: Term) -> bool:
        """An acronym with several meanings leads to each where it is defined, and is a name of none."""
        return term[0][1:].islower() or (own := meaning_of(term[0])) not in self.ambiguous or own == term[1]


class Relations:
    """A group is known by its first proposed name, and then gets that of its most mentioned phrase."""

    def __init__(self, db: Connection) -> None:
        self._rows = db.execute("""SELECT text, core, is_flipped, is_proposed_turned, proposed, id FROM phrase
            ORDER BY count DESC, length(text), text, is_label""").fetchall()
        self._by_text = {(row[0], row[1]): place for place, row in enumerate(self._rows)}
        self._by_core = {row[1]: place for place, row in reversed(list(enumerate(self._rows)))}
        self._group, self._turned = [row[4] for row in self._rows], [bool(row[3]) for row in self._rows]
        self._members, self._names = defaultdict[str, list[int]](list), dict[str, str]()
        for place, group in enumerate(self._group):
            self._members[group].append(place)
        for own, action, details in corrections(db, "merge relations", "split relation", "rename relation"):
            found = list(self._present(details["phrases"]))
            if found and action == "split relation":
                self._split(found[0][0], details["is_whole_core"], f"\0{own}")
            elif found:
                group, is_turned = self._group[found[0][0]], found[0][1]
                for place in self._members[group] if is_turned else ():
                    self._turned[place] ^= True  # it runs the way that its name was chosen for
                if action == "merge relations":
                    for place, is_turned in self._present(details["phrases"]):
                        self._move(self._members[self._group[place]], group, is_turned)
                self._names[group] = details["name"]

    def _present(self, wordings: Iterable[Sequence[Any]]) -> Iterator[tuple[int, bool]]:
        """Each one's place, or another form's, and whether its group now runs against the relation it was named for."""
        for text, core, is_flipped, is_turned in wordings:
            if (place := self._by_text.get((text, core), self._by_core.get(core))) is not None:
                yield place, bool(self._turned[place] ^ self._rows[place][2] ^ is_flipped ^ is_turned)

    def _move(self, places: list[int], group: str, turn: bool) -> None:
        if (old := self._group[places[0]]) != group:
            self._members[old] = sorted(set(self._members[old]) - set(places))
            self._members[group] = sorted(self._members[group] + places)
            for place in places:
                self._group[place], self._turned[place] = group, self._turned[place] ^ turn

    def _split(self, place: int, is_whole_core: bool, group: str) -> None:
        old, core = self._group[place], self._rows[place][1]
        moved = [own for own in self._members[old] if own == place or (is_whole_core and self._rows[own][1] == core)]
        self._move(moved, group, self._turned[place])
        if self._names.get(old) in [self._rows[own][0] for own in moved]:
            del self._names[old]

    def _relation(self, place: int) -> tuple[str, bool]:
        group = self._group[place]
        if group in self._names:
            return self._names[group], self._turned[place]
        members = self._members[group]
        leader = next((own for own in members if not self._turned[own]), members[0])
        return self._rows[leader][0], self._turned[place] ^ self._turned[leader]

    def __iter__(self) -> Iterator[tuple[int, str, bool]]:
        """Each phrase's id, its relation's name, and whether it runs against that."""
        return ((row[5], *self._relation(place)) for place, row in enumerate(self._rows))

    def of(self, wording: Sequence[Any]) -> tuple[str, bool] | None:
        for place, is_turned in self._present([wording]):
            name, own = self._relation(place)
            return name, own ^ self._turned[place] ^ is_turned
        return None
