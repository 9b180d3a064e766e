import pytest
from hypothesis import given
from hypothesis import strategies as st

import relatum
from relatum.annotation.acronyms import definitions
from relatum.graph.names import folded, key_of, meaning_of
from relatum.graph.stances import plain_phrase
from tests.conftest import tsv_rows
from tests.graph.documents import DOCUMENTS, triples, write


def test_an_inverse_is_turned_and_each_sentence_is_kept_with_its_place(graph):
    (link,) = graph.links("is caused by", "Floods")
    assert (link.x, link.y) == ("heavy rain", "floods")
    assert sorted(quote.document for quote in link.evidence) == ["roads.md", "weather.txt"]
    for quote in link.evidence:
        assert quote.sentence[slice(*quote.x_chars)].lower() == "heavy rain"
        assert quote.sentence[slice(*quote.y_chars)].lower() == "floods"
    for quote in (quote for link in graph.links(stance=None) for quote in link.evidence):
        if quote.document.endswith(".txt"):
            assert DOCUMENTS[quote.document][quote.start : quote.end] == quote.sentence


def test_denials_and_hedges_are_kept_apart_and_a_conflict_is_marked(graph):
    said = {(link.x.lower(), link.stance, link.contested) for link in graph.links("damages", "road", stance=None)}
    assert said >= {("frost", "asserted", True), ("frost", "negated", True), ("hail", "hedged", False)}
    assert {link.stance for link in graph.links()} == {"asserted"}


def test_the_taxonomy_is_there(graph):
    assert triples(graph.links("hypernym", "fuels")) == {
        ("diesel", "hypernym", "fuel"),
        ("propane", "hypernym", "fuel"),
    }


def test_names_are_merged_only_where_that_is_certain(graph):
    aliases = [{alias.lower() for alias in entity.aliases} for entity in graph.entities()]

    def are_one(*names):
        assert all(any(name in own for own in aliases) for name in names)
        return any(set(names) <= own for own in aliases)

    assert are_one("wal", "write-ahead log", "write ahead log") and are_one("tumours", "tumor")
    assert are_one("irena valdorf", "valdorf") and are_one("keldrith corporation", "keldrith")
    assert not are_one("type iii collagen", "type ii collagen") and not are_one("new york", "york")
    assert not are_one("multiple sclerosis", "mass spectrometry")
    assert not any(own & {"ms", "it", "she", "result", "everyone"} for own in aliases)
    assert {link.y for link in graph.links(term="multiple sclerosis")} == {"nerves", "fatigue"}


@pytest.mark.parametrize(
    "names",
    [
        ("e-mail", "email", "E-Mail"), ("Sjögren's syndrome", "sjogren syndrome"),
        ("U.S.", "US"), ("COVID-19", "Covid 19"),
        ("haemolytic anaemia", "hemolytic anemia"), ("data centre", "data center"), ("organisation", "organization"),
    ],
)  # fmt: skip
def test_spellings_of_one_name(names):
    assert len({key_of(meaning_of(name)) for name in names}) == 1


@pytest.mark.parametrize(
    "names",
    [
        ("C", "C++", "C#"), ("US", "us"), ("type 1", "type 11", "type 1.1", "type 1-1"), ("CD4+", "CD4-", "CD4"),
        ("type I", "type II"), ("Michael", "Michel"), ("-v", "v"), ("four", "for"),
        ("prise", "prize"), ("factor V III", "factor VIII"),
    ],
)  # fmt: skip
def test_names_that_only_look_alike(names):
    assert len({key_of(meaning_of(name)) for name in names}) == len(names)


@given(st.text("abcdeilmorsuvz -'", max_size=20))
def test_a_name_is_found_in_any_case(name):
    assert folded(name) == folded(name.capitalize()) == folded(f" {name} ")


@pytest.mark.parametrize(
    ("said", "negated", "hedged", "plain"),
    [
        ("doesn't cause", True, False, "cause"), ("cannot use", True, False, "can use"),
        ("fails to bind", True, False, "bind"),
        ("is no longer part of", True, False, "is part of"), ("is thought to cause", False, True, "cause"),
        ("may not cause", True, True, "not cause"), ("does", True, False, "does"),
    ],
)  # fmt: skip
def test_a_phrase_loses_its_denial_or_its_hedge_but_never_both(said, negated, hedged, plain):
    assert plain_phrase(said, negated, hedged)[0] == plain


def test_the_commands(command, tmp_path):
    write(tmp_path / "docs", {"a.txt": DOCUMENTS["weather.txt"]})
    command("graph", "docs", "-o", "docs/kb.relatum", "--rerank", "none").ok()
    rows = tsv_rows(command("query", "docs/kb.relatum", "ROADS").out)
    assert {(row["x"].lower(), row["stance"]) for row in rows} == {
        ("floods", "asserted"),
        ("frost", "negated"),
        ("hail", "hedged"),
    }
    assert "heavy rain" in command("query", "docs/kb.relatum", "heavy").cause()
    assert "no relation 'eats'" in command("query", "docs/kb.relatum", "roads", "--relation", "eats").cause()
    assert "no graph at" in command("serve", "absent.relatum").cause()
    assert "as a graph" in command("graph", "docs", "-o", "docs/a.txt").cause()
    assert (tmp_path / "docs" / "a.txt").read_text() == DOCUMENTS["weather.txt"]


@pytest.mark.parametrize("run", ["sentence_run", "pair_run"])
def test_a_models_links_are_added(request, run, files, tmp_path):
    model, corpus = relatum.load(request.getfixturevalue(run)), tmp_path / "a.txt"
    corpus.write_text("\n".join(files.corpus.read_text().splitlines()[:150]))
    found = model.discover(corpus) if model.grain == "sentences" else model.attach(corpus).discover()
    graph = relatum.build_graph(corpus, tmp_path / "kb.relatum", [model], rerank="none")
    held = [graph.links(link.relation, link.x) for link in found[:10]]
    assert found and sum(map(bool, held)) >= 0.8 * len(held)  # bare words are no entities


def test_a_remark_in_brackets_defines_no_acronym():
    assert not list(definitions("It may use WAL (which does not support logical decoding)."))
    assert list(definitions("We studied the ataxia-telangiectasia (A-T) gene.")) == [("A-T", "ataxia-telangiectasia")]
