import random

import pytest

import relatum
from relatum import RelatumError
from tests.graph.documents import content, update, write


def test_a_rejection_outlasts_its_document_and_a_new_wording(graph, tmp_path):
    graph.reject(graph.links("causes", "flood")[0])
    for name in ("weather.txt", "roads.md"):
        (tmp_path / "docs" / name).unlink()
    update(graph)
    write(tmp_path / "docs", {"again.txt": "The flood was caused by heavy rain."})
    assert not update(graph).links(term="flood")
    graph.undo()
    assert len(graph.links(term="flood")) == 1


def test_rejecting_a_denial_settles_the_conflict(graph):
    graph.reject(graph.links(term="frost", stance="negated")[0])
    assert [link.contested for link in graph.links(term="frost", stance=None)] == [False]


def test_entities_are_merged_split_and_renamed_for_good(graph, tmp_path):
    graph.merge_entities("diesel", "propane")
    graph.rename_entity("diesel", "Gas oil")
    graph.split_entity("write-ahead log", "WAL")
    write(tmp_path / "docs", {"more.txt": "The diesel drives the trucks. The WAL fills disks."})
    update(graph)
    assert {link.x for link in graph.links(term="gas oil")} == {"Gas oil"} and graph.links("drives", "propane")
    assert {link.relation for link in graph.links(term="WAL")} == {"protects", "fills"}
    graph.split_entity("Gas oil", "propane")
    assert not graph.links("drives", "propane")


def test_relations_are_merged_split_and_renamed_for_good(graph, tmp_path):
    graph.accept(graph.links("invented")[0])
    graph.merge_relations("invented", "sells", inverse=True)
    graph.rename_relation("sells", "trades")
    graph.split_relation("causes", "are caused by")
    write(tmp_path / "docs", {"more.txt": "Farmers invented ploughs. Ploughs were invented by farmers."})
    update(graph)
    turned = {(link.y.lower(), link.count, link.verdict) for link in graph.links("trades")}
    assert turned == {("irena valdorf", 1, "accepted"), ("farmers", 2, None), ("turbine", 1, None)}
    assert [link.y for link in graph.links("are caused by")] == ["heavy rain"]


@pytest.mark.parametrize("seed", range(5))
def test_random_corrections_survive_a_rebuild_and_can_all_be_undone(graph, tmp_path, seed):
    chance, states = random.Random(seed), [content(graph)]
    while len(states) < 15:
        (a, b), (p, q) = chance.sample(graph.entities()[:8], 2), chance.sample(graph.relations()[:5], 2)
        method, *arguments = chance.choice([
            (graph.accept, chance.choice(graph.links())), (graph.reject, chance.choice(graph.links())),
            (graph.merge_entities, a, b), (graph.split_entity, a, a.aliases[-1]),
            (graph.rename_entity, a, f"e{len(states)}"),
            (graph.merge_relations, p, q, chance.random() < 0.5),
            (graph.split_relation, p, (p.phrases + p.inverses)[-1]),
            (graph.rename_relation, p, f"r{len(states)}"),
        ])  # fmt: skip
        try:
            method(*arguments)
            states.append(content(graph))
        except RelatumError as error:
            assert "the only" in str(error)
    write(tmp_path / "other", {"other.txt": "Beavers build dams."})
    relatum.build_graph(tmp_path / "other", graph.path, rerank="none")
    assert content(update(graph)) == states.pop()
    while states:
        graph.undo()
        assert content(graph) == states.pop()
    with pytest.raises(RelatumError, match="nothing to undo"):
        graph.undo()
