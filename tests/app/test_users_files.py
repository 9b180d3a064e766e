"""Files as people and publishers save them, through the commands. The inputs are in tests/cases."""

import json
import os
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pandas
import pytest
import spacy

import relatum
from relatum.sentences.datasets import read_labelled
from relatum.storage.tables import Layout
from relatum.training.labels import Labels
from relatum.vectors.published import published_vectors
from tests.conftest import CASES, tsv_rows

PAIRS = [("wheel", "bicycle"), ("oak", "tree"), ("copper", "metal")]
PHRASES = ["is located in", "is situated in", "wrote"]


@pytest.mark.parametrize(
    "name",
    ["id-column-no-header.csv", "uuid-column-no-header.tsv", "unknown-header.csv", "markdown-table.md",
     "pretty-array.json", "one-line-array.json"],
)  # fmt: skip
def test_three_pairs_are_three_pairs(command, pair_run, name):
    rows = tsv_rows(command("classify", pair_run, CASES / name).ok().out)
    expected = relatum.load(pair_run).predict(PAIRS)
    assert [float(row["p(hyper)"]) for row in rows] == pytest.approx([a.probabilities["hyper"] for a in expected], 1e-4)


def test_a_guess_at_the_columns_is_said_in_one_line(command, pair_run):
    told = command("classify", pair_run, CASES / "id-column-no-header.csv").ok().err
    assert told.splitlines() == [f"{CASES / 'id-column-no-header.csv'}: took column 2 as x, column 3 as y"]


def test_bless_is_read_by_its_terms_and_asks_which_column_is_the_label(command, pair_run, small):
    first = tsv_rows(command("classify", pair_run, CASES / "bless-layout.tsv").ok().out)[0]
    assert (first["x"], first["y"], "'kettle'" in first["note"]) == ("kettle-n", "vessel-n", True)
    options = [*small, "model=ds", f"data.path={CASES / 'bless-layout.tsv'}", "hydra.run.dir=run"]
    assert "data.columns=[1,2,3]. The rows begin: [kettle-n | utensil" in command("train", *options).cause()
    command("train", *options, "data.columns=[1,4,3]").ok()
    assert (["kettle", "vessel"], "hyper") in [(r["item"], r["label"]) for r in relatum.load("run").saved.examples()]


@pytest.mark.parametrize("name", ["phrases.xlsx", "phrases.parquet", "excel-unicode-text.txt", "windows-1252.csv"])
def test_ordinary_files_are_read_with_their_accents(command, pattern_run, name):
    rows = tsv_rows(command("cluster", pattern_run, CASES / name).ok().out)
    assert [row["phrase"] for row in rows] == PHRASES
    assert [row["place"] for row in rows] == ["Café Orlune", "Brénwick – east", "Zoë Tarvel"]


@pytest.mark.parametrize(
    ("name", "options", "phrases"),
    [
        ("one-line-array-of-strings.json", [], PHRASES),
        ("ditto-marks.tsv", [], ["wrote", "is located in", "is made of"]),
        ("unbalanced-quote.tsv", ["--column", 2], ["wrote", "is set in", "is located in"]),
        ("one-empty-phrase.csv", [], ["is located in", "", "is situated in"]),
    ],
)
def test_no_phrase_is_lost(command, pattern_run, name, options, phrases):
    outcome = command("cluster", pattern_run, CASES / name, *options).ok()
    assert [(row["phrase"], bool(row["cluster"])) for row in tsv_rows(outcome.out)] == [(p, bool(p)) for p in phrases]
    assert ("1 of 3 rows have an empty phrase" in outcome.err) == ("" in phrases)


def test_a_column_is_chosen_by_its_number(command, pattern_run):
    text = "news.txt\t1\tRome\tlies in\tItaly\t0\t1\t0.93\nnews.txt\t2\tAda\twrote\tnotes\t0\t1\t0.71\n"
    assert "--column" in command("cluster", pattern_run, stdin=text).cause()
    rows = tsv_rows(command("cluster", pattern_run, "--column", 4, stdin=text).ok().out)
    assert [row["canonical"] for row in rows] == ["lies in", "wrote"]


def test_a_picture_is_refused_as_not_text(command, pattern_run):
    cause = command("cluster", pattern_run, CASES / "one-pixel.png").cause()
    assert "not text" in cause
    assert "UTF-8" not in cause


@pytest.mark.parametrize("form", ["tsv", "csv", "jsonl"])
def test_the_users_numbers_pass_through_exactly(command, pattern_run, pair_run, form):
    text = (CASES / "long-numbers.jsonl").read_text().replace("0.123456789", "0.12345678901234567890")
    for name, run in (("cluster", pattern_run), ("classify", pair_run)):
        out = command(name, run, "--format", form, stdin=text).ok().out
        assert all(number in out for number in ("12345678.91", "0.12345678901234567890", "1700000000.5"))


def test_python_takes_dicts_and_data_frames(pair_run, pattern_run, sentence_run):
    model, records = relatum.load(pair_run), [{"note": "mine", "y": y, "x": x} for x, y in PAIRS]
    assert model.predict(records) == model.predict(pandas.DataFrame(records)) == model.predict(PAIRS)
    assert len(relatum.load(pattern_run).encode(pandas.DataFrame({"id": [1, 2, 3], "phrase": PHRASES}))) == 3
    marked, model = "The <e1>fire</e1> leads to the <e2>delay</e2>.", relatum.load(sentence_run)
    assert model.predict(pandas.DataFrame({"text": [marked]})) == model.predict([marked])
    with pytest.raises(relatum.RelatumError, match="has the keys a, b, c"):
        relatum.load(pair_run).predict([{"a": "oak", "b": "tree", "c": "isa"}])


@pytest.mark.parametrize(
    ("name", "count", "sentence", "label"),
    [
        ("tacred-layout.json", 3, "<e2>Mira Tolvane</e2> founded <e1>Quillon Works</e1> .", "org:founded_by"),
        ("fewrel-layout.json", 3, "<e2>Mira Tolvane</e2> founded <e1>Quillon Works</e1> .", "P9001"),
        ("semeval-integer-labels.parquet", 9, "The <e1>frost</e1> caused the <e2>cracks</e2> in the wall.",
         "Cause-Effect(e1,e2)"),
    ],
)  # fmt: skip
def test_the_fields_own_sentence_files_are_read(name, count, sentence, label):
    rows = read_labelled(CASES / name, Layout())
    assert (len(rows), str(rows[0].item), rows[0].label) == (count, sentence, label)


def test_bad_rows_can_be_skipped_and_are_counted(command, sentence_run):
    path = CASES / "kbp37-layout.txt"
    assert "line 5: the mark <e1> is empty. --skip-bad-rows" in command("classify", sentence_run, path).cause()
    outcome = command("classify", sentence_run, path, "--skip-bad-rows").ok()
    assert ([row["id"] for row in tsv_rows(outcome.out)], "Skipped 1 of 3 rows" in outcome.err) == (["0", "2"], True)


def test_zero_among_many_integers_is_a_relation_and_the_null_label_can_be_named(train):
    options = "model=svm", "features=basic", f"data.path={CASES / 'semeval-integer-labels.csv'}"
    assert relatum.load(train(*options)).labels.null == []
    assert relatum.load(train(*options, "data.null_label=18")).labels.relations == ["0", "1"]
    assert [Labels(names).null for names in (["0", "1"], ["negative", "positive", "none"])] == [["0"], ["none"]]


@pytest.mark.parametrize(
    ("name", "ratings"),
    [
        ("simverb-layout.txt", [9.1, 0.9, 6.2, 0.3]),
        ("simlex-layout.txt", [9.1, 7.9, 0.6, 0.3]),
        ("wordsim-layout.csv", [8.4, 8.9, 1.2, 0.6]),
    ],
)
def test_the_score_column_of_a_similarity_set_is_found(command, pattern_run, name, ratings):
    command("evaluate", f"run={pattern_run}", f"data.path={CASES / name}", "logger=csv", "hydra.run.dir=e").ok()
    assert [float(row["rating"]) for row in tsv_rows(Path("e/predictions.tsv").read_text())] == ratings


def test_binary_vectors_are_read():
    found = published_vectors(str(CASES / "word2vec-binary.bin"), None)
    assert (found.words, found.dim) == (["the", "of", "wheel", "bicycle", "oak", "tree"], 4)


def test_output_never_lands_on_an_input(command, sentence_run, pattern_run, pair_run, files, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "notes.txt").write_text(text := "The flood was caused by the storm.\n")
    for run, target, more in (
        (sentence_run, "docs/notes.txt", ["--corpus", "docs"]),
        (sentence_run, "docs/notes.txt", ["--corpus", "docs/*.txt"]),
        (pair_run, files.corpus, []),
        (pair_run, pair_run / "history.csv", []),
    ):
        assert "is the input" in command("discover", run, *more, "-o", target).cause()
    with Path("docs/notes.txt").open() as file:
        arguments = [sys.executable, "-m", "relatum", "cluster", pattern_run, "-o", "docs/notes.txt"]
        assert "is the input" in subprocess.run(arguments, stdin=file, capture_output=True, text=True).stderr
    assert Path("docs/notes.txt").read_text() == text


def test_output_goes_through_links_and_pipes_and_keeps_a_files_mode(command, pattern_run):
    Path("private.tsv").touch(0o600)
    Path("link.tsv").symlink_to("private.tsv")
    os.mkfifo("pipe.tsv")
    piped = []
    (reader := threading.Thread(target=lambda: piped.append(Path("pipe.tsv").read_text()), daemon=True)).start()
    for target in ("link.tsv", "pipe.tsv"):
        command("similar", pattern_run, "led to", "causes", "-o", target).ok()
    reader.join(10)
    assert (Path("link.tsv").is_symlink(), Path("pipe.tsv").is_fifo()) == (True, True)
    assert stat.S_IMODE(Path("private.tsv").stat().st_mode) == 0o600
    assert piped == [Path("private.tsv").read_text()] != [""]


def test_a_pipe_gets_utf8_whatever_the_systems_code_page(pair_run, tmp_path):
    (tmp_path / "名.tsv").write_text("dog\t\n")
    arguments = [sys.executable, "-m", "relatum", "classify", pair_run, tmp_path / "名.tsv"]
    done = subprocess.run(arguments, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert "名.tsv".encode() in done.stderr


def test_the_pipeline_that_relatum_fetched_is_one_that_spacy_loads():
    assert json.loads((relatum.find_pipeline() / "meta.json").read_text())["name"] == "core_web_sm"
    assert spacy.load(relatum.find_pipeline())("The dogs barked.")[1].lemma_ == "dog"
