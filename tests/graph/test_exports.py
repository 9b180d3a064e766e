import json

import networkx
import pandas as pd
import pytest
import rdflib

import relatum
from tests.graph.documents import triples

NAME = '=a "b" <c> & d\\; é\x01'


@pytest.fixture
def corrected(graph):
    graph.reject(graph.links(term="propane")[0])
    graph.accept(graph.links(term="diesel")[0])
    graph.rename_entity("diesel", NAME)
    return graph


def test_turtle_answers_sparql(corrected, command):
    command("export", "kb.relatum", "-o", "kb.ttl").ok()
    rdf = rdflib.Graph().parse("kb.ttl")
    rows = rdf.query("""SELECT ?x ?sentence ?document WHERE {
        ?member skos:broader [ skos:prefLabel "fuel" ] ; skos:prefLabel ?x .
        [] rdf:subject ?member ; rdf:predicate skos:broader ;
           prov:wasDerivedFrom [ prov:value ?sentence ; relatum:document ?document ] }""")
    assert [tuple(map(str, row)) for row in rows] == [
        (NAME, "The depot keeps fuels such as diesel and propane.", "roads.md")
    ]
    asserted = rdf.query("SELECT ?x ?p ?y WHERE { ?x a skos:Concept ; ?p ?y . ?y a skos:Concept }")
    assert len(asserted) == len(corrected.links())


def test_graphml_and_networkx(corrected, command):
    command("export", "kb.relatum", "-o", "kb.graphml").ok()
    read, links = networkx.read_graphml("kb.graphml", force_multigraph=True), corrected.links(stance=None)
    assert {(x, own["relation"], y) for x, y, own in read.edges(data=True)} == {
        tuple(part.replace("\x01", " ") for part in triple) for triple in triples(links)
    }
    assert sum(own["label"].startswith("not ") for *_, own in read.edges(data=True)) == 1
    assert {(x, own["relation"], y) for x, y, own in corrected.to_networkx().edges(data=True)} == triples(
        corrected.links()
    )


def test_tables(corrected, command):
    links = corrected.links(stance=None)
    for name in ("kb.parquet", "kb.jsonl", "kb.csv"):
        command("export", "kb.relatum", "-o", name).ok()
    for frame in (pd.read_parquet("kb.parquet"), pd.read_json("kb.jsonl", lines=True)):
        assert set(frame[["x", "relation", "y"]].itertuples(index=False)) == triples(links)
    table = pd.read_csv("kb.csv")
    assert len(table) == sum(link.count for link in links) and f"'{NAME}" in set(table.x)
    assert "is the input" in command("export", "kb.relatum", "-o", "kb.relatum", "--format", "turtle").cause()
    assert ".graphml" in command("export", "kb.relatum", "-o", "kb.docx").cause()


def test_neo4j(corrected, command, tmp_path):
    command("export", "kb.relatum", "-o", "neo", "--format", "neo4j").ok()
    nodes, edges = (pd.read_csv(f"neo/{name}.csv") for name in ("nodes", "relationships"))
    names = nodes.set_index("id:ID", verify_integrity=True).name
    read = zip(names[edges[":START_ID"]], edges.relation, names[edges[":END_ID"]], strict=True)
    assert set(read) == triples(corrected.links(stance=None))
    assert edges[":TYPE"][edges.stance == "negated"].str.startswith("NOT_").all()
    assert all(json.loads(cell)[0]["document"] for cell in edges.evidence)


@pytest.mark.parametrize(("kind", "model"), [("pair", "ds"), ("sentence", "svm")])
def test_labels_train_a_model(graph, command, train, pattern_run, tmp_path, kind, model):
    assert "no labels yet" in command("export", "kb.relatum", "-o", "a.tsv", "--format", f"{kind}-labels").cause()
    for link in graph.links():
        (graph.accept if link.relation in ("requires", "damages", "damage") else graph.reject)(link)
    graph.merge_relations("damages", "requires")
    command("export", "kb.relatum", "-o", "a.tsv", "--format", f"{kind}-labels").ok()
    assert set(pd.read_csv("a.tsv", sep="\t").label) == {"requires", "none"}
    run = train(f"model={model}", f"data.path={tmp_path / 'a.tsv'}", *([f"encoder={pattern_run}"] * (model == "svm")))
    assert set(relatum.load(run).labels) == {"requires", "none"}
