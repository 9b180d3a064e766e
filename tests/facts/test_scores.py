"""The benchmarks' scores, against figures worked out by hand."""

import json

import pytest

from relatum.facts import scores


def test_benchie_counts_a_fact_once_and_lets_bracketed_words_go(tmp_path):
    (tmp_path / "gold.txt").write_text(
        "sent_id:1\tAda sold the old mill .\n1--> Cluster 1:\nAda --> sold --> [the] [old] mill\n"
        "1--> Cluster 2:\nmill --> is --> old\n\n"
    )
    triples = [("Ada", "sold", "mill"), ("Ada", "sold", "the old mill"), ("Ada", "sold", "old")]
    figures = scores.benchie_score(scores.read_benchie(tmp_path / "gold.txt"), {"Ada sold the old mill .": triples})
    assert figures == {"precision": 0.5, "recall": 0.5, "f1": 0.5}


def test_carb_pairs_triples_one_to_one_for_precision_alone(tmp_path):
    (tmp_path / "gold.tsv").write_text("S\tsold\tAda\tthe mill\tin 1820\tC: she says\nS\tsaid\tBo\tno\n")
    triples = [("Ada", "sold", "the mill"), ("Ada", "sold", "the mill today"), ("no", "said", "Bo")]
    figures = scores.carb_score(scores.read_carb(tmp_path / "gold.tsv"), {"S": triples})
    assert (figures["precision"], figures["recall"]) == pytest.approx(((1 + 0 + 1) / 3, (4 / 6 + 1) / 2))


def test_a_spare_be_matches_any_form_of_it():
    assert scores.overlap(("Ada", "be", "poet"), ("Ada", "was", "a poet")) == (1, 3 / 4)


def test_the_task_scores_both_benchmarks(benchmarks, command, tmp_path):
    command("evaluate", "task=facts", "logger=csv", "hydra.run.dir=scored").ok()
    metrics = json.loads((tmp_path / "scored/metrics.json").read_text())
    assert metrics["val_benchie_f1"] > 0.5
    assert metrics["val_carb_f1"] > 0.56
