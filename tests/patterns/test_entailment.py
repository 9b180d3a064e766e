import numpy as np
import pytest
import transformers

import relatum
from relatum.backbones import entailment


def test_log_odds_are_those_of_the_library_pipeline(pattern_run, tiny):
    entailment.entailment_model.cache_clear()
    stock, pairs = transformers.pipeline("text-classification", tiny), [("causes", "leads to"), ("is in", "leads to")]

    def odds(a, b):
        asked = {"text": f"X {a} Y.", "text_pair": f"X {b} Y."}
        scores = {row["label"]: row["score"] for row in stock(asked, top_k=None, function_to_apply="none")}
        return scores["ENTAILMENT"] - scores["CONTRADICTION"]

    ours = relatum.load(pattern_run).entailment(*zip(*pairs, strict=True), tiny)
    assert ours.ravel().tolist() == pytest.approx([odds(*p) for pair in pairs for p in (pair, pair[::-1])], abs=2e-3)


def test_the_judge_orders_neighbours(pattern_run, monkeypatch):
    def same_length(self, pairs):
        return np.array([9.0 if len(a.split()) == len(b.split()) else -9.0 for a, b in pairs], np.float32)

    monkeypatch.setattr(entailment.Entailment, "__init__", lambda *_: None)
    monkeypatch.setattr(entailment.Entailment, "log_odds", same_length)
    model, phrases = relatum.load(pattern_run), ["leads to", "is part of", "stands near", "is located in", "causes"]
    assert model.neighbours("leads to", 1, phrases, rerank="a/judge")[0][0] == "stands near"


def test_the_commands_take_rerank(command, pattern_run, files, tiny, monkeypatch):
    assert "first_implies_second" in command("similar", pattern_run, "causes", "is in", "--rerank", tiny).ok().out
    options = [f"run={pattern_run}", f"data.path={files.rated}", "logger=csv"]
    assert "spearman" in command("evaluate", *options, f"rerank={tiny}").ok().out
    assert "Unknown rerank" in command("evaluate", *options, "rerank=nil").cause()
