"""A graph as RDF. Only asserted links are triples; each link of any stance is an rdf:Statement with its sources."""

import json
from collections.abc import Iterable
from typing import IO

from relatum.graph import queries
from relatum.graph.records import GraphLink
from relatum.graph.store import Connection

HEADER = """@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix dcterms: <http://purl.org/dc/terms/> .
@prefix prov: <http://www.w3.org/ns/prov#> .
@prefix relatum: <urn:relatum:> .
@prefix entity: <urn:relatum:entity:> .
@prefix relation: <urn:relatum:relation:> .
@prefix link: <urn:relatum:link:> .

"""
STANDARD = {"hypernym": "skos:broader", "part_of": "dcterms:isPartOf"}


def _properties(*pairs: tuple[str, object]) -> str:
    """JSON's strings, numbers and truth values are Turtle's too."""
    return " ; ".join(f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in pairs if value is not None)


def write_turtle(file: IO[str], db: Connection, links: Iterable[GraphLink]) -> None:
    file.write(HEADER)
    for entity in queries.entities(db):
        others = (("skos:altLabel", alias) for alias in entity.aliases if alias != entity.name)
        file.write(f"entity:{entity.id} a skos:Concept ; {_properties(('skos:prefLabel', entity.name), *others)} .\n")
    standard = {queries.labelled(db, label): name for label, name in STANDARD.items()}
    for relation in queries.relations(db, "count > 0"):
        if relation.id not in standard:
            file.write(f"relation:{relation.id} a rdf:Property ; {_properties(('rdfs:label', relation.name))} .\n")
    for link in links:
        x, y = f"entity:{link.x_id}", f"entity:{link.y_id}"
        predicate = standard.get(link.relation_id, f"relation:{link.relation_id}")
        if link.stance == "asserted":
            file.write(f"{x} {predicate} {y} .\n")
        names = ("stance", "probability", "contested", "verdict")
        file.write(
            f"link:{link.id} a rdf:Statement ; rdf:subject {x} ; rdf:predicate {predicate} ; rdf:object {y} ;\n  "
        )
        file.write(_properties(*((f"relatum:{name}", getattr(link, name)) for name in names)))
        for quote in link.evidence:
            place = ((f"relatum:{name}", getattr(quote, name)) for name in ("page", "start", "end"))
            source = _properties(("prov:value", quote.sentence), ("relatum:document", quote.document), *place)
            file.write(f" ;\n  prov:wasDerivedFrom [ {source} ]")
        file.write(" .\n")
