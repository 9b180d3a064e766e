import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import spacy
from scipy import special, stats
from spacy.cli.init_pipeline import convert_vectors

import relatum
from relatum.patterns import similarity
from relatum.patterns.ratings import relpatsim
from relatum.storage.model_folder import FORMAT_VERSION
from relatum.storage.tables import Column, read_table


@pytest.fixture(scope="module")
def model(pattern_run):
    return relatum.load(pattern_run)


def test_phrases_are_read_as_people_write_them(model):
    forms = ["is caused by", "Were  CAUSED by.", "X is caused by Y", "is_caused_by", "wasCausedBy", "been causing by"]
    assert model.lemmatise(forms) == [["be", "cause", "by"]] * len(forms)
    assert model.lemmatise(["led to"]) == [["lead", "to"]]  # the corpus has only "leads"


def test_a_pattern_with_no_known_word_is_zero_and_says_so(model):
    assert not model.encode(["", "qwxz vvv", "?!"]).any()
    assert model.encode([]).shape == (0, 16)
    assert model.similarity(["qwxz", "causes"], ["causes", "caused"]).tolist() == pytest.approx([0, 1])
    assert model.unknown_words(["qwxz causes", "causes"]) == [["qwxz"], []]
    assert model.neighbours("qwxz") == []
    with pytest.raises(relatum.RelatumError, match="1 first and 2 second"):
        model.similarity(["a"], ["b", "c"])


def test_neighbours_are_the_most_similar_others(model):
    others = [pattern for pattern in model.patterns if pattern != "be cause by"]
    scores = model.similarity(["is caused by"] * len(others), others)
    assert [score for _, score in model.neighbours("is caused by", k=3)] == pytest.approx(
        sorted(scores)[::-1][:3], abs=1e-5
    )
    assert model.neighbours("is caused by", 1, among=["stands near", "was caused by"])[0][0] == "was caused by"


def test_spacy_loads_an_export(model, tmp_path):
    model.export(tmp_path / "v.txt", ["is caused by", "is  caused by", "led\u00a0to"])
    nlp = spacy.blank("en")
    convert_vectors(nlp, tmp_path / "v.txt", truncate=0, prune=-1)
    assert [nlp.vocab.strings[key] for key in nlp.vocab.vectors] == ["is_caused_by", "led_to"]
    np.testing.assert_allclose(nlp.vocab.get_vector("is_caused_by"), model.encode(["is caused by"])[0], rtol=1e-5)


def test_a_moved_model_works_with_no_cache_and_no_lightning(model, pattern_run, tmp_path, empty_cache):
    shutil.copytree(pattern_run / "model", tmp_path / "moved")
    code = (
        "import relatum, sys; print(relatum.load('moved').encode(['is caused by'])[0].tolist());"
        "assert not {'pytorch_lightning', 'spacy', 'hydra', 'duckdb'} & set(sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, check=True).stdout
    assert json.loads(printed) == pytest.approx(model.encode(["is caused by"])[0], abs=1e-6)
    assert {path.suffix for path in (tmp_path / "moved").iterdir()} == {".json", ".md", ".parquet", ".safetensors"}
    assert not empty_cache.exists()


def test_a_newer_or_damaged_model_is_refused(pattern_run, tmp_path):
    folder = shutil.copytree(pattern_run / "model", tmp_path / "model")
    (folder / "encoder.safetensors").write_bytes(b"cut")
    with pytest.raises(relatum.RelatumError, match=r"encoder\.safetensors is missing or damaged"):
        relatum.load(folder)
    (folder / "model.json").write_text('{"format_version": 999}')
    with pytest.raises(relatum.RelatumError, match=rf"version 999.*version {FORMAT_VERSION}"):
        relatum.load(folder)


def test_evaluation_gives_scipys_spearman_with_ties(command, pattern_run, files, tmp_path):
    command("evaluate", f"run={pattern_run}", f"data.path={files.rated}", "logger=csv", "hydra.run.dir=scored").ok()
    table = read_table(tmp_path / "scored" / "predictions.tsv", {name: Column([name]) for name in ("score", "rating")})
    expected = stats.spearmanr(*(list(map(float, table.column(name))) for name in ("score", "rating"))).statistic
    metrics = json.loads((tmp_path / "scored" / "metrics.json").read_text())
    assert metrics["spearman"] == pytest.approx(expected, abs=0.01)
    assert metrics["spearman_interval"][0] <= metrics["spearman"] <= metrics["spearman_interval"][1]
    assert metrics["coverage"]["patterns"] == 8


def test_the_interval_is_that_of_scipys_spearman_over_the_same_resamples(monkeypatch):
    monkeypatch.setattr(similarity, "RESAMPLES", 50)
    scores, noise = np.random.default_rng(1).integers(5, size=(2, 40))
    drawn = np.random.default_rng(0).integers(40, size=(50, 40))
    values = [stats.spearmanr(scores[items], (scores + noise)[items]).statistic for items in drawn]
    assert similarity.bootstrap_interval(scores, scores + noise) == pytest.approx(np.percentile(values, [2.5, 97.5]))


def test_gate_traces_follow_the_equations(model):
    patterns = ["be cause by", "lead to", "be part of", "be the result of"]
    traces = similarity.gate_traces(model, patterns)
    W, U = (weight.detach().numpy() for weight in model.encoder.parameters())
    for pattern in patterns:
        h = np.zeros(model.dim)
        for word, traced in zip(pattern.split()[::-1], traces[pattern][::-1], strict=True):
            x = model.encode([word])[0]
            i, f = special.expit(W @ x + U @ h).reshape(2, -1)
            h = np.tanh(f * h + i * x)
            assert traced == pytest.approx(np.linalg.norm([i, f], axis=1) / model.dim**0.5, abs=1e-5)


def test_held_out_patterns_are_not_trained_on(train, files):
    model = relatum.load(train("model=gac", f"model.hold_out={files.rated}"))
    assert "be cause by" in set(model.patterns) - model.trained_patterns


def test_relpatsim_has_the_papers_statistics(benchmarks):
    pairs = relpatsim()
    assert [row["pairs"] for row in similarity.by_length(pairs, pairs.means)] == [636, 1018, 2272, 1206, 423]
    expected = {"mean_standard_deviation": 1.158, "mean_worker_spearman": 0.728, "one_against_the_rest": 0.539}
    assert similarity.agreement(pairs) == pytest.approx(expected, abs=0.001)
