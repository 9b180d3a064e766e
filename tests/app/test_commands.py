import html.parser
import json
import subprocess
import sys

import networkx
import pytest

import relatum
from tests.conftest import tsv_rows


def test_help_imports_nothing_heavy():
    code = "import sys, relatum.app.cli; print(*{'numpy', 'torch', 'hydra', 'rich'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split() == []


def test_similar_and_neighbours_answer_as_python_does(command, pattern_run):
    model = relatum.load(pattern_run)
    (row,) = tsv_rows(command("similar", pattern_run, "led to", "causes").ok().out)
    assert float(row["similarity"]) == pytest.approx(model.similarity(["led to"], ["causes"])[0], abs=1e-5)
    found = tsv_rows(command("neighbours", pattern_run, "led to", "-k", 3).ok().out)
    assert [row["pattern"] for row in found] == [pattern for pattern, _ in model.neighbours("led to", 3)]
    assert (
        len(tsv_rows(command("neighbours", pattern_run, "led to", "--among", "-", stdin="causes\nis in\n").ok().out))
        == 2
    )
    assert "no vector for 'qwxz'" in command("similar", pattern_run, "qwxz", "causes").cause()
    assert command("export", pattern_run).ok().out.splitlines()[0] == f"{len(model.patterns)} 16"


def test_cluster_keeps_every_row_and_column(command, pattern_run, tmp_path):
    text = "subject,predicate,cluster\nfire,was caused by,a\n=1+1,is caused by,b\nfog,was caused by,c\noak,qwxz,d\n"
    (tmp_path / "triples.csv").write_text(text)
    found = tsv_rows(command("cluster", pattern_run, "triples.csv").ok().out)
    assert [(row["subject"], row["cluster"], row["canonical"]) for row in found] == [
        ("fire", "a", "was caused by"),
        ("'=1+1", "b", "was caused by"),
        ("fog", "c", "was caused by"),
        ("oak", "d", "qwxz"),
    ]
    assert "is the input" in command("cluster", pattern_run, "triples.csv", "-o", "triples.csv").cause()
    assert (tmp_path / "triples.csv").read_text() == text


def test_classify_takes_pairs_or_sentences(command, pair_run, sentence_run, pattern_run, tmp_path):
    (row,) = tsv_rows(command("classify", pair_run, stdin="note;y;x\nmine;Animal;ferret\n").ok().out)
    assert (row["note"], row["y"], row["predicted"], row["evidence"]) == (
        "mine",
        "Animal",
        "hyper",
        "The ferret is an animal.",
    )
    record = {"id": 7, "text": "The <e1>fire</e1>, they say, leads to the <e2>delay</e2>."}
    command("classify", sentence_run, "-o", "out.jsonl", stdin=json.dumps(record)).ok()
    written = json.loads((tmp_path / "out.jsonl").read_text())
    assert (written["id"], written["predicted"]) == (7, "Cause-Effect(e1,e2)")
    assert (
        "line 2: the mark <e2> is missing"
        in command("classify", sentence_run, stdin=f"{record['text']}\n<e1>a</e1>\n").cause()
    )
    assert "a model of patterns" in command("classify", pattern_run, stdin="a\tb\n").cause()


def test_discover_ranks_links_with_their_sentences(command, pair_run, sentence_run, tmp_path):
    command("discover", pair_run, "animal", "--relation", "HYPER", "-o", "links.graphml").ok()
    graph = networkx.read_graphml(tmp_path / "links.graphml")
    assert all("animal" in edge for edge in graph.edges())
    assert graph["ferret"]["animal"]["sentence"] == "The ferret is an animal."
    assert "It has: hyper, part" in command("discover", pair_run, "--relation", "kind").cause()
    (tmp_path / "news.txt").write_text("The famine was caused by the flood. The goat stands near the market.")
    (row,) = tsv_rows(command("discover", sentence_run, "--corpus", "news.txt").ok().out)
    assert (row["x"], row["relation"], row["y"]) == ("flood", "Cause-Effect", "famine")


def test_a_report_is_one_offline_page_in_which_text_stays_text(command, small, files, pattern_run, tmp_path):
    (tmp_path / "pairs.tsv").write_text(files.pairs.read_text().replace("hyper", "<script>$\\frac{$"))
    command(
        "train",
        *small,
        "-m",
        "model=lexnet",
        "seed=0,1",
        "data.path=pairs.tsv",
        "trainer.max_epochs=1",
        "hydra.sweep.dir=s",
    ).ok()
    command("evaluate", "-m", "task=pairs", "run=s/0,s/1", "logger=csv").ok()
    command("evaluate", f"run={pattern_run}", f"data.path={files.rated}", "logger=csv").ok()
    command("report", "s", pattern_run, "-o", "page.html").ok()
    page, tags = (tmp_path / "page.html").read_text(), []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    assert "&lt;script&gt;" in page and "script" not in {tag for tag, _ in tags}
    assert all(a.get("src", "data:").startswith("data:") and "href" not in a for _, a in tags)
    titles = " ".join(a["alt"] for tag, a in tags if tag == "img")
    for title in ("against dimension", "by pattern length", "Gates", "Map of patterns", "Validation loss", "Confusion"):
        assert title in titles
    assert "Top paths" in page and "spread" in page
