import json
import shutil
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

import relatum
from relatum.pairs import lstm, sources
from relatum.pairs.bags import Bags, Node
from relatum.pairs.inputs import PairInputs, Symbols, path_tree
from relatum.pairs.network import Architecture, PairNetwork
from relatum.pairs.noun_terms import noun_terms
from relatum.pairs.wordnet_labels import Labeller
from relatum.storage.tables import Column, read_table
from relatum.training import scores
from tests.conftest import examples
from tests.toy import KINDS

NODES = [Node(lemma, "NOUN", "dep", way) for lemma in "Xab" for way in "<>"]
SYMBOLS = Symbols(["p", "q"], [["X", "a"], ["NOUN"], ["dep"], ["<", ">"]])
path_lists = st.lists(st.lists(st.integers(0, 5), min_size=2, max_size=6), min_size=1, max_size=5)


@given(path_lists, st.data(), st.booleans())
def test_the_network_equals_torchs_lstm_path_by_path(paths, data, hidden):
    torch.manual_seed(0)
    entry = st.tuples(st.integers(0, len(paths) - 1), st.integers(1, 9))
    listed = data.draw(st.lists(st.lists(entry, max_size=4), min_size=1, max_size=3))
    padded = np.array([path + [-1] * (6 - len(path)) for path in paths])
    path, count = np.array([e for bag in listed for e in bag], np.int64).reshape(-1, 2).T
    bags = Bags(NODES, padded, padded, np.cumsum([0, *map(len, listed)]), path, count, path)
    rows, items = SYMBOLS.node_rows(bags), np.arange(len(listed))
    network = PairNetwork(Architecture(True, True, hidden), 3, 2, 4, SYMBOLS.sizes)
    for table in (network.terms.weight, network.empty_bag):
        torch.nn.init.normal_(table)

    def literal(bag):
        def encode(number):
            return network.paths.lstm(network.paths.embed(torch.from_numpy(rows[paths[number]])))[0][-1]

        mean = sum(n * encode(number) for number, n in bag) / sum(n for _, n in bag) if bag else network.empty_bag
        return network.classifier(torch.cat([network.terms.weight[1], mean, network.terms.weight[0]]))

    ours = network(PairInputs([("q", "p")] * len(items), bags, items, rows, SYMBOLS, None).batch(items))
    theirs = torch.stack(list(map(literal, listed)))
    torch.testing.assert_close(ours, theirs)
    gradients = (
        torch.autograd.grad(out.sin().sum(), list(network.parameters()), materialize_grads=True)
        for out in (ours, theirs)
    )
    torch.testing.assert_close(*gradients)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1), st.sampled_from([[], ["d"]]))
def test_scores_are_scikit_learns(rows, ignored):
    predicted, gold = np.array(rows).T
    ours = scores.weighted(scores.per_label(predicted, gold, "abcd"), ignored)
    counted = range(4 - len(ignored))
    theirs = precision_recall_fscore_support(gold, predicted, labels=counted, average="weighted", zero_division=0)
    assert list(ours.values()) == pytest.approx(theirs[:3] if set(gold) & set(counted) else [0, 0, 0], abs=1e-6)


@pytest.mark.parametrize("name", ["pb", "ds", "ds_h", "lexnet", "lexnet_h"])
def test_a_loaded_model_repeats_its_validation_score_in_batches_and_singly(train, files, name):
    run = train(f"model={name}", f"data.path={files.pairs}", "lr=0.01", "optimizer.batch_size=20")
    model = relatum.load(run)
    pairs, gold = examples(model, "validation")
    answers = model.predict(pairs)
    f1 = precision_recall_fscore_support(gold, [a.label for a in answers], average="weighted", zero_division=0)[2]
    assert f1 == pytest.approx(json.loads((run / "metrics.json").read_text())["val_weighted_f1"])
    assert f1 > (0.9 if model.network.architecture.paths else 0.5)
    for pair, answer in zip(pairs, answers, strict=True):
        assert model.predict([pair])[0].probabilities == pytest.approx(answer.probabilities, abs=1e-4)


def test_a_new_pair_gets_evidence_from_the_index(pair_run):
    (answer,) = relatum.load(pair_run).predict([("Ferret", "animal")])
    assert answer.label == "hyper"
    assert (answer.evidence[0].sentence, sum(answer.probabilities.values())) == (
        "The ferret is an animal.",
        pytest.approx(1),
    )


def test_with_the_corpus_gone_and_with_another(pair_run, pipeline, tmp_path, monkeypatch, private_cache):
    pairs = [("dog", "animal"), ("wheel", "car"), ("ferret", "animal")]
    before = relatum.load(pair_run).predict(pairs)
    moved = shutil.copytree(pair_run / "model", tmp_path / "moved")
    monkeypatch.setenv("RELATUM_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr(sources, "find_pipeline", lambda _: pipeline)
    assert relatum.load(moved).predict(pairs[:2]) == before[:2]
    with pytest.raises(relatum.RelatumError, match=r"text that the model was trained on.*--corpus"):
        relatum.load(moved).predict(pairs)

    monkeypatch.setenv("RELATUM_CACHE", str(private_cache))
    (tmp_path / "other.txt").write_text("The quokka is an animal.")
    attached = relatum.load(moved, corpus=tmp_path / "other.txt").predict([("quokka", "animal"), ("dog", "animal")])
    assert [[e.sentence for e in answer.evidence] for answer in attached] == [["The quokka is an animal."], []]


def test_two_labels_and_no_path_at_all(command, small, tmp_path):
    rows = "".join(f"a{n}\tb{n % 4}\t{n % 4 == 0}\n" for n in range(80))
    (tmp_path / "pairs.tsv").write_text(rows)
    assert "Path coverage: 0.0%" in command("train", *small, "model=lexnet", "data.path=pairs.tsv", "lr=0.05").ok().err
    command("evaluate", "task=pairs", "logger=csv", "hydra.run.dir=scored").ok()
    metrics = json.loads((tmp_path / "scored" / "metrics.json").read_text())
    assert (metrics["positive_label"], metrics["positive_f1"], metrics["path_coverage"]) == ("True", 1, 0)


def test_shuffled_test_labels_leave_the_model_unchanged(command, small, files, tmp_path):
    rows = [line.split("\t") for line in files.pairs.read_text().splitlines()]
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "train.tsv").write_text("".join("\t".join(row) + "\n" for row in rows[30:]))
    for run, labelled in (("a", rows[:30]), ("b", rows[1:31])):
        test = (f"{x}\t{y}\t{label}\n" for (x, y, _), (_, _, label) in zip(rows, labelled, strict=False))
        (tmp_path / "data" / "test.tsv").write_text("".join(test))
        command("train", *small, "model=lexnet", "data.path=data", "trainer.max_epochs=3", f"hydra.run.dir={run}").ok()
    assert len({(tmp_path / run / "model" / "network.safetensors").read_bytes() for run in "ab"}) == 1


def test_evaluation_against_a_rival(command, train, pair_run, files, tmp_path):
    rival = train("model=ds", f"data.path={files.pairs}", "vectors.epochs=1", "dim=2")
    printed = (
        command("evaluate", "task=pairs", f"run={pair_run}", f"against={rival}", "logger=csv", "hydra.run.dir=scored")
        .ok()
        .out
    )
    metrics = json.loads((tmp_path / "scored" / "metrics.json").read_text())
    table = read_table(
        tmp_path / "scored" / "predictions.tsv", {name: Column([name]) for name in ("x", "y", "gold", "predicted")}
    )
    x, y, gold, ours = map(table.column, table.columns)
    theirs = [answer.label for answer in relatum.load(rival).predict(zip(x, y, strict=True))]
    assert metrics["against"]["fixed"] == sum(a == g != b for a, g, b in zip(ours, gold, theirs, strict=True)) > 0
    right = (np.array(side) == np.array(gold) for side in (ours, theirs))
    assert metrics["against"]["p_value"] == pytest.approx(stats.ttest_rel(*(r.astype(int) for r in right)).pvalue)
    assert "X be Y" in printed


@pytest.mark.parametrize("spread", [0.1, 3, 100])
def test_the_layer_for_gpus_equals_the_fused_one_however_saturated(spread):
    torch.manual_seed(0)
    tree = path_tree(np.random.default_rng(0).integers(4, size=(300, 6)))
    projected, from_state = (spread * torch.randn(4, 32)).requires_grad_(), torch.randn(32, 8, requires_grad=True)
    layers = lstm.lstm_layer, lstm.unfused_layer
    outputs = [layer(projected, torch.cat(tree.inputs), from_state, tree) for layer in layers]
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(*(torch.autograd.grad(h.sin().mean(), [projected, from_state]) for h in outputs))


@pytest.mark.parametrize(("split", "is_tuned"), [("random", True), ("lexical", False)])
def test_word_vectors_are_tuned_unless_validation_asks_about_new_terms(command, small, tmp_path, split, is_tuned):
    words = [name for names in KINDS.values() for name in names]
    (tmp_path / "a.tsv").write_text("".join(f"{x}\t{y}\t{x < y}\n" for x in words for y in words))
    options = ["model=ds_h", "data.path=a.tsv", f"data.split={split}", "trainer.max_epochs=1", "hydra.run.dir=run"]
    command("train", *small, *options).ok()
    lengths = relatum.load("run").network.terms.weight.norm(dim=1)
    assert torch.allclose(lengths, torch.ones(())) != is_tuned


def test_a_model_of_wordnets_labels_knows_how_rare_they_are(train, wordnet):
    model, labeller = relatum.load(train("model=lexnet", "lr=0.01", "optimizer.batch_size=20")), Labeller(wordnet)
    met = model.source.cooccurrences(
        [term for term in noun_terms(model.source.store, 1) if term in wordnet.senses], 10_000
    )
    counts = Counter(labeller.relation(*pair, None) or "random" for x, y, _ in met for pair in ((x, y), (y, x)))
    expected = [counts[label] / counts.total() for label in model.labels]
    assert model.settings["true_shares"] == pytest.approx(expected, abs=0.01)
    links = model.discover(min_probability=0)
    assert links
    for link in links:
        odds = model.predict([(link.x, link.y)])[0].probabilities
        assert link.probability / (1 - link.probability) <= 1.001 * odds[link.relation] / odds["random"]
