from collections import Counter

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from relatum.annotation.shards import CorpusSettings, annotate
from relatum.annotation.vocabulary import build_vocabulary
from relatum.patterns.data import PatternData
from relatum.patterns.encoders import GAC, PatternBatch
from relatum.patterns.mining import mine_patterns
from relatum.patterns.positive_loss import indexed_positive_loss, positive_loss
from relatum.patterns.skipgram import skipgram_loss
from relatum.training.data import Steps


def prepare(path, min_pairs=None):
    corpus = annotate(CorpusSettings(str(path)))
    words = build_vocabulary(corpus)
    return words, mine_patterns(corpus, words, min_pairs)


@pytest.mark.parametrize(
    ("sentence", "patterns"),
    [
        ("Smoking causes cancer.", ["cause"]),
        ("Exercise reduces the risk of heart disease.", ["reduce the risk of"]),
        ("The firm has been trying to buy a rival.", ["have be try to buy"]),
        ("The town is not located in France.", ["be not locate in"]),
        ("She gave up her job.", ["give up"]),
        ("The man standing in the road owns a car.", ["own"]),
        ("Today there is a hole in the road.", []),
        ("The chance to win a prize faded.", []),
        ("Doctors say that people sleep.", []),
        ("The baby sleeps.", []),
    ],
)
def test_extraction(sentence, patterns, tmp_path):
    (tmp_path / "a.txt").write_text(f"{sentence}\nCats eat fish.")
    assert sorted(prepare(tmp_path)[1].patterns) == sorted([*patterns, "eat"])


def test_a_window_has_five_words_a_side_within_the_sentence(tmp_path):
    text = "Rain fell. Yes, the very old stone mill, sadly, stands near a river.\n" + "Cats eat fish.\nDogs eat meat.\n"
    (tmp_path / "a.txt").write_text(text + "Cats like milk.\n" * 3)
    words, windows = prepare(tmp_path)
    (window,) = windows.contexts[windows.offsets[windows.patterns.index("stand near")] :][:1]
    assert [words.words[w] if w >= 0 else None for w in window] == [
        "very",
        "old",
        "stone",
        "mill",
        "sadly",
        "a",
        "river",
        None,
        None,
        None,
    ]
    assert prepare(tmp_path, min_pairs=2)[1].patterns == ["eat"]  # "like" is commoner, with one pair of arguments


def test_an_epoch_takes_each_window_once_and_no_held_out_pattern(files):
    words, windows = prepare(files.corpus)
    data = PatternData(windows, words.index, words.counts, batch_size=3, subsample=0, excluded={"be part of"})
    held = {windows.patterns[row] for row in data.validation.rows}
    trained = [row for row, p in enumerate(windows.patterns) if " " in p and p not in held | {"be part of"}]
    assert held and data.trained.tolist() == trained
    expected = Counter(
        w
        for row in trained
        for w in windows.contexts[windows.offsets[row] : windows.offsets[row + 1]].ravel()
        if w >= 0
    )
    assert Counter(w for step in Steps(data.train, 3, 0, 1) for w in step.batch.contexts.tolist()) == expected


def test_the_expected_gradient_is_that_of_equation_5(files):
    torch.manual_seed(0)
    words, windows = prepare(files.corpus)
    data = PatternData(windows, words.index, words.counts, batch_size=99, subsample=0.02)
    data.train.used = data.train.available
    encoder, (vectors, context) = GAC(6), torch.randn(2, len(words.words), 6)
    share = torch.tensor(words.counts / words.counts.sum())
    keep, noise = ((0.02 / share).sqrt() + 0.02 / share).clamp(max=1), share**0.75 / (share**0.75).sum()

    literal = 0
    for row in data.trained:
        h = encoder(vectors, PatternBatch.of(data.phrases, np.array([row])))[0]
        negatives = 5 * (noise * F.logsigmoid(-context @ h)).sum()
        for word in windows.contexts[windows.offsets[row] : windows.offsets[row + 1]].ravel():
            literal = literal - (keep[word] * (F.logsigmoid(h @ context[word]) + negatives) if word >= 0 else 0)
    draws = [data.train.batch(np.arange(len(data.train)), 0, np.random.default_rng(seed)) for seed in range(400)]
    fast = sum(skipgram_loss(encoder(vectors, batch.patterns), context, batch) for batch in draws) / len(draws)
    ours, theirs = (
        torch.cat([g.ravel() for g in torch.autograd.grad(loss, list(encoder.parameters()))])
        for loss in (fast, literal)
    )
    assert fast.item() == pytest.approx(literal.item(), rel=0.01)
    assert (ours - theirs).norm() < 0.02 * theirs.norm()


def test_the_loss_for_gpus_equals_the_fused_one(files):
    h, table = 20 * torch.randn(3, 5, requires_grad=True), torch.randn(7, 5)
    losses = [
        f(h, table, torch.tensor([1, 1, 6, 0]), torch.tensor([0, 3, 3, 4]))
        for f in (positive_loss, indexed_positive_loss)
    ]
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(loss, h) for loss in losses))


def test_rows_in_bfloat16_give_the_loss_of_their_float32_values():
    h, table = torch.randn(3, 37, requires_grad=True), torch.randn(7, 37).bfloat16()
    rows = torch.tensor([1, 1, 6, 0, 2, 3]), torch.tensor([0, 5, 5, 6])
    losses = positive_loss(h, table, *rows), indexed_positive_loss(h, table.float(), *rows)
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(loss, h) for loss in losses))
