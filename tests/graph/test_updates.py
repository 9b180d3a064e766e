import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import relatum
from relatum import RelatumError
from relatum.graph import building, store
from tests.graph.documents import DOCUMENTS, content, triples, update, write

SENTENCES = [f"{sentence.rstrip('.')}." for text in DOCUMENTS.values() for sentence in text.split(". ")]


@pytest.mark.parametrize("seed", range(3))
def test_a_grown_graph_equals_a_fresh_one(graph, tmp_path, seed, monkeypatch):
    monkeypatch.setattr(building, "PART_CHARACTERS", 400 * (seed + 1))
    chance, folder = random.Random(seed), tmp_path / "docs"
    for step in range(6):
        for _ in range(3):
            files, text = sorted(folder.rglob("*.txt")), "\n\n".join(chance.choices(SENTENCES, k=chance.randint(1, 15)))
            match chance.choice(["add", "edit", "delete", "rename"]):
                case "edit":
                    chance.choice(files).write_text(text)
                case "delete" if len(files) > 2:
                    chance.choice(files).unlink()
                case "rename":
                    chance.choice(files).rename(folder / f"{chance.random()}.txt")
                case _:
                    (folder / f"{chance.random()}.txt").write_text(text)
        fresh = relatum.build_graph(folder, tmp_path / f"{step}.relatum", rerank="none")
        assert content(update(graph)) == content(fresh)


def test_only_new_and_changed_documents_are_parsed(graph, tmp_path, monkeypatch):
    records = [{"id": name, "text": f"The {name} pumps water into the tank."} for name in ("engine", "mill", "well")]
    write(tmp_path / "docs", {"records.jsonl": "\n".join(map(json.dumps, records[:2]))})
    update(graph)
    parsed, read = [], building.read_piece
    monkeypatch.setattr(building, "read_piece", lambda piece, *rest: parsed.extend(piece[1]) or read(piece, *rest))
    write(tmp_path / "docs", {"records.jsonl": "\n".join(map(json.dumps, records))})
    (tmp_path / "docs" / "server.txt").rename(tmp_path / "docs" / "moved.txt")
    (tmp_path / "docs" / "people.txt").unlink()
    update(graph)
    assert [paragraph.text for _, paragraph in parsed] == [records[2]["text"]]
    assert graph.links(term="databases")[0].evidence[0].document == "moved.txt"
    assert not graph.links(term="Valdorf") and b"cathedral" not in graph.path.read_bytes()


def test_twenty_random_kills_lose_nothing(graph, tmp_path):
    graph.reject(graph.links(term="propane")[0])
    write(tmp_path / "docs", {"weather.txt": "Wind bends trees.", "new.txt": "Beavers build dams."})
    command, environment = (
        [sys.executable, "-m", "tests.graph.kills", graph.path],
        os.environ | {"OMP_NUM_THREADS": "1"},
    )
    left = subprocess.check_output(command, cwd=Path(__file__).parents[2], env=environment, text=True).split()
    assert len(left) == 20 and set(left) == {"old", "new"}
    assert not graph.links(term="propane") and not list(tmp_path.glob("*.partial"))


def test_a_missing_or_empty_folder_wipes_nothing(graph, tmp_path):
    before = graph.path.read_bytes()
    shutil.rmtree(tmp_path / "docs")
    for cause in ("does not exist", "no files"):
        with pytest.raises(RelatumError, match=cause):
            update(graph)
        (tmp_path / "docs").mkdir(exist_ok=True)
    assert graph.path.read_bytes() == before


def test_a_moved_graph_needs_neither_its_documents_nor_pytorch(graph, tmp_path):
    shutil.rmtree(tmp_path / "docs")
    moved = graph.path.rename(tmp_path / "a ?#% b.db")
    code = "import relatum, sys; g = relatum.open_graph(sys.argv[1]); g.merge_entities('diesel', 'propane');"
    code += "print(len(g.links('hypernym', 'fuel')), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, moved], text=True).split() == ["1", "False"]


def test_another_format_is_named_and_left_alone(graph):
    with closing(sqlite3.connect(graph.path)) as db:
        db.execute("PRAGMA user_version = 999")
    with pytest.raises(RelatumError, match=r"format 999.*reads 1"):
        update(graph)


def test_no_correction_is_taken_and_then_lost_during_an_update(graph, monkeypatch):
    monkeypatch.setattr(store, "WAIT_SECONDS", 0)
    with store.replacing(graph.path), pytest.raises(RelatumError, match="being updated"):
        graph.reject(graph.links()[0])


def test_the_released_format_opens_whole(tmp_path):
    graph = relatum.open_graph(shutil.copy(Path(__file__).parents[1] / "released" / "graph-1.relatum", tmp_path))
    assert triples(graph.links("hypernym", "fuel")) == {("gas oil", "hypernym", "fuel")}
    graph.undo(1)
    assert len(graph.links("hypernym", "fuel")) == 2 and graph.summary()["documents"] == 7
