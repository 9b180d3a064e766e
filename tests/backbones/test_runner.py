"""The runner's back ends and batches, and sentences that are read once for all their pairs."""

import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from relatum.backbones import compiled, runner
from relatum.backbones.packed_classifier import PackedClassifier, PairReadings
from relatum.backbones.packs import MAX_PAIRS, MAX_TEXT, Packs
from relatum.backbones.pretrained import load_tokenizer
from relatum.backbones.runner import BATCH_TOKENS, MAX_PADDING, Runner, batches
from relatum.backbones.tokens import Tokens
from relatum.runtime.machine import has_gpu

TEXTS = ["the dog", "a wheel is a part of the car .", "the oak " * 140]
WORDS = "the dog stands near the forest in the valley .".split()
on_a_cpu = pytest.mark.skipif(has_gpu(), reason="a GPU is used where there is one")


def mean_states(own):
    found = {int(n): row for items, rows in own.run(TEXTS, 300, "") for n, row in zip(items, rows, strict=True)}
    return np.stack([found[n] for n in range(len(TEXTS))])


def stock_mean_states(name):
    tokenizer, model = load_tokenizer(name), transformers.AutoModel.from_pretrained(name)
    return np.stack([model(**tokenizer(text, return_tensors="pt"))[0][0].mean(dim=0).detach() for text in TEXTS])


def parts(a, b):
    return (
        "".join(f"{w} " for w in WORDS[:a]),
        WORDS[a],
        " ".join(["", *WORDS[a + 1 : b], ""]),
        WORDS[b],
        " ".join(["", *WORDS[b + 1 :]]),
    )


@on_a_cpu
def test_openvino_agrees_with_transformers_and_then_opens_alone_and_reports_to_nobody(
    tiny_bert, empty_cache, monkeypatch
):
    monkeypatch.setattr(runner, "MIN_WIDTH", 0)
    own = Runner(tiny_bert)
    assert own.compiled
    np.testing.assert_allclose(
        mean_states(own), stock_mean_states(tiny_bert), atol=0.1 if runner.precision() == "bf16" else 0.01
    )
    script = f"""import sys; from relatum.backbones.runner import Runner
list(Runner({tiny_bert!r}).run(["the dog"], 9, ""))
print([name for name in ("torch", "transformers", "openvino_telemetry") if sys.modules.get(name)])"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@on_a_cpu
def test_a_conversion_that_disagrees_is_not_used(tiny_bert, empty_cache, monkeypatch):
    monkeypatch.setattr(runner, "MIN_WIDTH", 0)
    honest = compiled.OpenVinoBackend.__call__
    monkeypatch.setattr(compiled.OpenVinoBackend, "__call__", lambda self, inputs: 0.8 * honest(self, inputs))
    own = Runner(tiny_bert)
    assert not own.compiled
    assert mean_states(own).shape == (3, 32)
    assert not list(empty_cache.rglob("network.*"))


def test_padding_changes_no_answer(tiny_bert):
    np.testing.assert_allclose(mean_states(Runner(tiny_bert)), stock_mean_states(tiny_bert), atol=1e-4)


@given(st.lists(st.integers(1, 3000), max_size=200))
def test_batches_hold_each_item_once_with_little_padding(lengths):
    lengths = np.array(lengths, np.int64)
    groups = list(batches(lengths, ""))
    assert sorted(item for group in groups for item in group) == list(range(len(lengths)))
    for own in (lengths[group] for group in groups if len(group) > 1):
        assert own.max() * len(own) <= min(BATCH_TOKENS, own.sum() + MAX_PADDING)


def test_a_pair_scores_the_same_alone_as_among_the_others_of_its_sentence(tiny_bert):
    tokens, network = Tokens.of(load_tokenizer(tiny_bert)), PackedClassifier(tiny_bert, 3).eval()
    torch.nn.init.normal_(network.head.weight)
    pairs = [parts(a, b) for b in range(len(WORDS)) for a in range(b)] + [("", "dog", " ", "car", "")]

    def scores(some):
        packs = Packs(tokens, some, markers=True)
        batch = packs.batch(np.arange(len(packs.lengths)))
        return network(PairReadings(batch, np.zeros(len(some))))[np.argsort(batch.pairs)], len(packs.lengths)

    together, count = scores(pairs)
    assert count == 3
    torch.testing.assert_close(together, torch.cat([scores([pair])[0] for pair in pairs]), atol=1e-3, rtol=0)
    assert len(together.round(decimals=2).unique(dim=0)) == len(pairs)


@given(st.tuples(*[st.sampled_from(["", " ", "dog", " the oak, ", "\x00", "[SEP]", "é ", "valley " * 200])] * 5))
def test_any_text_gives_a_bounded_pack_with_tokens_in_each_span(tiny_bert, own):
    tokens = Tokens.of(load_tokenizer(tiny_bert))
    batch = Packs(tokens, [own], markers=True).batch(np.array([0]))
    ids = batch.inputs["input_ids"][0]
    assert len(ids) <= MAX_TEXT + 4 <= runner.MAX_COMPILED - 2 * MAX_PAIRS
    assert (ids[:-2] == tokens.end).sum() == 1
    assert np.isfinite(batch.pool(np.ones((1, len(ids), 2), np.float32))).all()
