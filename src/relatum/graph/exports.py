"""A graph in the formats of other tools. Corrections are applied, and rejected links are left out."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from relatum.graph import labels, queries
from relatum.graph.records import GraphLink
from relatum.graph.store import Connection, opened
from relatum.graph.turtle import write_turtle
from relatum.runtime.errors import RelatumError
from relatum.storage.json_files import to_json
from relatum.storage.safe_writes import check_target, writing_text
from relatum.storage.writing import Record, write_graphml, write_parquet, write_rows, write_table

ENDINGS = {
    ".ttl": "turtle",
    ".graphml": "graphml",
    ".jsonl": "jsonl",
    ".parquet": "parquet",
    ".csv": "csv",
    ".tsv": "tsv",
}
LABELS = {"pair-labels": labels.pair_labels, "sentence-labels": labels.sentence_labels}
FORMATS = (*ENDINGS.values(), "neo4j", *LABELS)
LINK = {"x": "string", "relation": "string", "y": "string", "stance": "string", "probability": "float64"}
LINK |= {"count": "int64", "contested": "bool", "verdict": "string"}
SOURCE = {"sentence": "string", "document": "string", "page": "int64", "start": "int64", "end": "int64"}
PREFIXES = {"asserted": "", "negated": "not ", "hedged": "maybe "}  # for tools that show only an edge's label


def export(path: Path, target: Path, format: str | None) -> None:
    chosen = format.lower() if format else ENDINGS.get(target.suffix.lower())
    if chosen not in FORMATS:
        raise RelatumError(f"End the file's name in {', '.join(ENDINGS)}, or give a format of: {', '.join(FORMATS)}.")
    if chosen != "neo4j":
        check_target(target, [path])
    with opened(path) as db:
        links = queries.links(db, queries.STANDING)
        if chosen in LABELS:
            if not (rows := LABELS[chosen](db)):
                raise RelatumError("There are no labels yet. Accept or reject some links first, in relatum serve.")
            if target.suffix.lower() not in (".csv", ".tsv"):
                raise RelatumError("Labels are a table. End the file's name in .tsv or .csv.")
            write_table(target, rows)
        elif chosen == "neo4j":
            _write_neo4j(target, db, links)
        elif chosen == "parquet":
            write_parquet(target, _by_sentence(links), LINK | SOURCE)
        else:
            with writing_text(target) as file:
                if chosen == "turtle":
                    write_turtle(file, db, links)
                elif chosen == "graphml":
                    write_graphml(file, to_networkx(db, links))
                elif chosen == "jsonl":
                    file.writelines(to_json(nested(link)) + "\n" for link in links)
                else:
                    write_rows(file, _by_sentence(links), "," if chosen == "csv" else "\t", list(LINK | SOURCE))


def _fields(record: object, names: Iterable[str]) -> Record:
    return {name: getattr(record, name) for name in names}


def nested(link: GraphLink) -> Record:
    return _fields(link, LINK) | {"evidence": [_fields(quote, SOURCE) for quote in link.evidence]}


def flat(link: GraphLink) -> Record:
    """With its surest sentence."""
    return _fields(link, LINK) | _fields(link.evidence[0], SOURCE)


def _by_sentence(links: Iterable[GraphLink]) -> Iterator[Record]:
    return (_fields(link, LINK) | _fields(quote, SOURCE) for link in links for quote in link.evidence)


def to_networkx(db: Connection, links: Iterable[GraphLink]) -> Any:
    """Nodes are names. Two entities of one name are told apart by a number."""
    import networkx

    graph: Any = networkx.MultiDiGraph()
    nodes, uses = {}, Counter[str]()
    for entity in queries.entities(db):
        while (node := entity.name + (f" ({uses[entity.name] + 1})" if uses[entity.name] else "")) in graph:
            uses[entity.name] += 1
        nodes[entity.id] = node
        graph.add_node(node, label=entity.name, aliases=entity.aliases, count=entity.count)
    for link in links:
        values = {name: value for name, value in nested(link).items() if name not in ("x", "y")}
        label = PREFIXES[link.stance] + link.relation
        graph.add_edge(nodes[link.x_id], nodes[link.y_id], key=str(link.id), label=label, **values)
    return graph


def _write_neo4j(folder: Path, db: Connection, links: Iterable[GraphLink]) -> None:
    """For `neo4j-admin database import full`. Its arrays are split at semicolons, so the evidence is JSON."""
    if folder.suffix.lower() == ".csv" or folder.is_file():
        raise RelatumError(f"Neo4j takes two files. Give a folder in place of {folder}.")
    folder.mkdir(exist_ok=True)
    with ExitStack() as files:
        nodes, edges = (
            csv.writer(files.enter_context(writing_text(folder / name)), lineterminator="\n")
            for name in ("nodes.csv", "relationships.csv")
        )
        nodes.writerow(["id:ID", "name", "aliases:string[]", "count:long", ":LABEL"])
        for entity in queries.entities(db):
            aliases = ";".join(alias.replace(";", ",") for alias in entity.aliases)
            nodes.writerow([entity.id, entity.name, aliases, entity.count, "Entity"])
        typed = ["probability:double", "count:long", "contested:boolean"]
        edges.writerow([":START_ID", ":END_ID", ":TYPE", "relation", "stance", *typed, "verdict", "evidence"])
        for link in links:
            kind = re.sub(r"\W+", "_", PREFIXES[link.stance] + link.relation).upper()
            values = link.relation, link.stance, link.probability, link.count, str(link.contested).lower(), link.verdict
            edges.writerow([link.x_id, link.y_id, kind, *values, to_json(nested(link)["evidence"])])
