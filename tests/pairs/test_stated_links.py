"""`builtin:pairs` on sentences whose reading is beyond doubt."""

import json
import random

import networkx as nx
import pytest

import relatum
from relatum.annotation.acronyms import definitions
from relatum.annotation.shards import CorpusSettings
from relatum.pairs.sources import open_paths
from relatum.pairs.tree import reduced, tree_lines
from relatum.records import Link
from relatum.training.links import best_links

STATED = {
    "Cystic fibrosis is a genetic disorder.": [("cystic fibrosis", "genetic disorder")],
    "Lesch-Nyhan syndrome is a rare X-linked disorder.": [("lesch-nyhan syndrome", "x-linked disorder")],
    "Type 2 diabetes is a metabolic disease.": [("type 2 diabetes", "metabolic disease")],
    "A sonnet is a kind of poem.": [("sonnet", "poem")],
    "The Bank of England is a central bank.": [("bank of england", "central bank")],
    "They grow several root vegetables, such as carrots and parsnips.": [
        ("carrot", "root vegetable"),
        ("parsnip", "root vegetable"),
    ],
    "We sell oboes, bassoons and other woodwind instruments.": [
        ("oboe", "woodwind instrument"),
        ("bassoon", "woodwind instrument"),
    ],
    "She prescribed Zorvex, an oral antibiotic, for a week.": [("zorvex", "oral antibiotic")],
    "Check for stains on the wall, such as mildew.": [("mildew", "stain")],
    "Bring the following garden tools:\n\n- spade\n- hoe": [("spade", "garden tool"), ("hoe", "garden tool")],
    "A solid-state drive (SSD) has no motor. The SSD is a storage device.": [("solid-state drive", "storage device")],
}
UNSTATED = [
    "A whale is not a fish.",
    "Pluto may be a planet.",
    "Is a tomato a vegetable?",
    "Nobody knows whether a virus is an organism.",
    "Some claim that chess is a sport.",
    "Rust is a result of damp storage.",
    "Smoking is a risk factor for stroke.",
    "Debt is a slow poison.",
    "Trust is the backbone of trade.",
    "The engine, including its pistons, was replaced.",
    "In Portugal, a tram is cheap.",
    "timeout is an integer.",
]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    for number, text in enumerate([*STATED, *UNSTATED]):
        (folder / f"{number}.md").write_text(text)
    links = relatum.load("builtin:pairs", corpus=folder).discover(relation="hypernym")
    return [(e.document.rpartition("/")[2], link.x.lower(), link.y.lower()) for link in links for e in link.evidence]


@pytest.mark.parametrize(("number", "text"), list(enumerate([*STATED, *UNSTATED])))
def test_a_sentence_gives_the_links_that_it_states(found, number, text):
    assert {(x, y) for document, x, y in found if document == f"{number}.md"} == set(STATED.get(text, []))


def test_evidence_adds_up_but_a_copied_sentence_does_not(tmp_path):
    def chance(*sentences):
        (file := tmp_path / f"{len(list(tmp_path.iterdir()))}.txt").write_text("\n\n".join(sentences))
        return relatum.load("builtin:pairs", corpus=file).discover("copper")[0].probability

    once, again = "Copper is a metal.", "They mine metals such as copper."
    assert chance(once) == chance(once, once) < chance(once, again)


def test_an_acronym_belongs_to_its_document(tmp_path):
    (tmp_path / "a.txt").write_text("We study multiple sclerosis (MS). MS is a chronic disease.")
    (tmp_path / "b.txt").write_text("We use mass spectrometry (MS). MS is an analytical technique.")
    links = relatum.load("builtin:pairs", corpus=tmp_path).discover()
    assert {(link.x, link.y) for link in links} == {
        ("multiple sclerosis", "chronic disease"),
        ("mass spectrometry", "analytical technique"),
    }
    assert list(definitions("It ran in May (Monday) and in the park (see Fig 2).")) == []


def test_the_command_needs_no_run_and_prints_a_tree(tmp_path, command):
    text = "A beagle is a dog. A dog is a mammal. A beagle is a mammal. The piston is part of the engine."
    (file := tmp_path / "notes.txt").write_text(text)
    assert command("discover", "--corpus", file, "--tree").out.splitlines() == ["mammal", "└── dog", "    └── beagle"]
    (row,) = map(json.loads, command("discover", "piston", "--corpus", file, "--format", "jsonl").out.splitlines())
    assert (row["x"], row["relation"], row["y"]) == ("piston", "part_of", "engine")
    assert text[row["start"] : row["end"]] == row["sentence"]


@pytest.mark.parametrize("seed", range(10))
def test_a_tree_has_no_cycle_and_no_implied_link(seed):
    dice = random.Random(seed)
    links = [Link(x, "hypernym", y, dice.random(), []) for x, y in (dice.sample("abcdefgh", 2) for _ in range(16))]
    graph = reduced(links)
    assert nx.is_directed_acyclic_graph(graph)
    assert all(len(list(nx.all_simple_paths(graph, *edge))) == 1 for edge in graph.edges)
    assert all(nx.has_path(graph, link.y, link.x) or nx.has_path(graph, link.x, link.y) for link in links)
    assert {line.strip("│├└─ …") for line in tree_lines(links)} == set(graph)


def test_a_trained_models_corpus_gives_the_same_links(tmp_path):
    (file := tmp_path / "all.txt").write_text("\n\n".join([*STATED, *UNSTATED, "BACKGROUND Gout is a joint disease."]))
    judge = relatum.load("builtin:pairs", corpus=file)
    from_store = judge.links_of(open_paths(CorpusSettings(str(file)))[0].store, [], 0.5)
    assert best_links(from_store) == judge.discover()


def test_a_pair_is_answered_from_what_the_corpus_states(tmp_path):
    (file := tmp_path / "all.txt").write_text("\n\n".join([*STATED, *UNSTATED]))
    judge = relatum.load("builtin:pairs", corpus=file)
    stated, backwards, denied = judge.predict([("Sonnets", "poem"), ("poem", "sonnet"), {"x": "whale", "y": "fish"}])
    assert (stated.label, backwards.label, denied.label) == ("hypernym", "random", "random")
    assert stated.evidence[0].sentence == "A sonnet is a kind of poem."
