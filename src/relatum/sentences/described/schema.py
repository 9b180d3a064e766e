"""The user's relations and examples of them, from a file or from Python."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from relatum.runtime.errors import RelatumError
from relatum.sentences.datasets import SENTENCE, Entry, read_entries
from relatum.sentences.marks import Marked
from relatum.sentences.scores import relation_of, undirect
from relatum.storage.tables import Column, Layout, cells_of, read_table, usable_rows
from relatum.training.labels import LABEL, NEGATIVE, NO_RELATION, label_key

NONE = "none"
LAYOUT = Layout(is_fixed=True)
MAX_DESCRIPTIONS, MAX_WORDS, MAX_EXAMPLES = 200, 30, 2000
Example = tuple[Marked, str]
Relations = str | Path | Mapping[str, str | Sequence[str] | Mapping[str, Any]]


def _slots(description: str) -> list[re.Match[str]]:
    """Where X and Y stand. The X of "X-ray" counts only if there is no other, and so does a small x."""
    found = []
    for name in "XY":
        spellings = (
            rf"[<\[{{]({name})[>\]}}]",
            *(rf"(?<![\w-])({own})(?!{after})" for own in (name, name.lower()) for after in (r"[\w-]", r"\w")),
        )
        found += next(filter(None, (list(re.finditer(own, description)) for own in spellings)), [])
    return sorted(found, key=re.Match.start)


def _has_slots(description: str) -> bool:
    return len({slot[1].upper() for slot in _slots(description)}) == 2


def template(description: str) -> str:
    """For `str.format`, which then takes x and y."""
    description, pieces, end = " ".join(description.split()), [], 0
    if not _has_slots(description):
        raise RelatumError(f"the description '{description[:60]}' needs an X and a Y, as in 'X inhibits Y'")
    if len(description.split()) > MAX_WORDS:
        raise RelatumError(f"a description may have {MAX_WORDS} words, and a short one works best")
    for slot in [*_slots(description), None]:
        pieces.append(description[end : slot.start() if slot else None].replace("{", "{{").replace("}", "}}"))
        pieces.append(f"{{{slot[1].lower()}}}" if slot else "")
        end = slot.end() if slot else end
    if not re.search(r"\w", "".join(pieces[::2])):
        raise RelatumError(f"the description '{description}' says nothing of X and Y")
    return "".join(pieces)


@dataclass
class Described:
    name: str
    templates: list[str] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)  # of "x" and of "y", such as "drug"


_ROLES = {"x": ("x", "subject", "head", "e1"), "y": ("y", "object", "tail", "e2")}
_KINDS = {
    role: Column([form.format(n) for n in names for form in ("{}", "{} kind", "{} type", "kind of {}")], optional=True)
    for role, names in _ROLES.items()
}
COLUMNS = {
    "relation": Column(
        ("relation", "name", "label", "relation name", "property", "predicate"), ("words", "code", "id", "number")
    ),
    "description": Column(("description", "descriptions", "template", "pattern", "definition"), telltale=_has_slots),
} | _KINDS


def _add(relations: dict[str, Described], name: str, description: str, kinds: Mapping[str, Any]) -> None:
    if label_key(name) == NONE or relation_of(name) != name or not name:
        raise RelatumError(f"a relation cannot be named '{name}'")
    own = relations.setdefault(label_key(name), Described(name))
    if (made := template(description)) not in own.templates:
        own.templates.append(made)
    for role, kind in kinds.items():
        if kind and own.kinds.setdefault(role, words := " ".join(str(kind).lower().split())) != words:
            raise RelatumError(f"{role.upper()} is already of the kind '{own.kinds[role]}'; write '… or …' for both")
    if sum(len(own.templates) for own in relations.values()) > MAX_DESCRIPTIONS:
        raise RelatumError(f"there are more than {MAX_DESCRIPTIONS} descriptions, which is the limit")


def read_relations(given: Relations) -> list[Described]:
    relations: dict[str, Described] = {}
    if isinstance(given, str | Path):
        table = read_table(Path(given).expanduser(), COLUMNS, LAYOUT)
        roles = [role for role in _KINDS if role in table.columns]
        table.read(
            lambda row: _add(
                relations, table.filled(row, "relation"), table.filled(row, "description"),
                {role: table.cell(row, role) for role in roles},
            )
        )  # fmt: skip
    elif isinstance(given, Mapping):
        for name, value in given.items():
            kinds = dict(value) if isinstance(value, Mapping) else {"description": value}
            descriptions = kinds.pop("description", None)
            listed = list(descriptions) if isinstance(descriptions, list | tuple) else [descriptions]
            try:
                if not (listed and all(isinstance(own, str) for own in listed) and kinds.keys() <= _KINDS.keys()):
                    raise RelatumError("expected a description, a list of them, or a dict of description, x and y")
                for description in listed:
                    _add(relations, str(name).strip(), str(description), kinds)
            except RelatumError as error:
                raise RelatumError(f"Relation '{name}': {error}.") from None
    if not relations:
        raise RelatumError("Give the relations as a file, or as a dict such as {'inhibits': 'X inhibits Y'}.")
    return list(relations.values())


def _relabelled(entry: Entry, known: Container[str]) -> list[Entry]:
    """A graph's corrections are also of relations that are not described, and those say nothing here."""
    if not {"held", "refused"} <= entry.cells.keys():
        return [entry]
    held, refused = (
        [n for n in str(entry.cells[key]).split("|") if label_key(n) in known] for key in ("held", "refused")
    )
    return [replace(entry, label=next(iter(held), NONE))] if held or refused else []


def read_examples(given: str | Path | Iterable[Any], relations: Sequence[Described]) -> list[Example]:
    """A label with (e2,e1) exchanges the entities."""
    known = dict.fromkeys((*NO_RELATION, *NEGATIVE), NONE) | {label_key(own.name): own.name for own in relations}

    def example(sentence: Marked, label: str) -> Example:
        relation, is_inverted = undirect(label)
        if label_key(relation) not in known:
            raise RelatumError(f"the label '{label}' is none of {', '.join(own.name for own in relations)} and none")
        return sentence.exchanged if is_inverted else sentence, known[label_key(relation)]

    if isinstance(given, str | Path):
        path = Path(given).expanduser()
        entries = [(own.line, own) for entry in read_entries(path, True, LAYOUT) for own in _relabelled(entry, known)]
        if not entries:
            raise RelatumError("None of the links that were accepted or rejected has a described relation.")
        examples = [made for _, made in usable_rows(path, entries, lambda e: example(e.sentence, e.label), LAYOUT)]
    else:
        examples = []
        for place, (sentence, label) in enumerate(cells_of(given, SENTENCE | {"label": LABEL})):
            try:
                examples.append(example(Marked.parse(sentence), label))
            except RelatumError as error:
                raise RelatumError(f"Example {place}, '{sentence[:60]}': {error}.") from None
    if len(examples) > MAX_EXAMPLES:
        raise RelatumError(f"There are over {MAX_EXAMPLES:,} examples. With so many, train model=marker on them.")
    return list(dict.fromkeys(examples))
