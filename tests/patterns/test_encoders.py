"""One contract for every encoder. A new one needs only its equations in `STEPS`."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import sigmoid, tanh

import relatum
from relatum.patterns.encoders import ENCODERS, PatternBatch
from relatum.patterns.lexicon import Phrases

DIM, WORDS, ROWS = 4, 5, 3


def lstm(W, U, x, h, c):
    i, f, o = (sigmoid(W[k] @ x + U[k] @ h) for k in range(3))
    c = f * c + i * tanh(W[3] @ x + U[3] @ h)
    return o * tanh(c), c


def gru(W, U, x, h, c):
    r, z = (sigmoid(W[k] @ x + U[k] @ h) for k in range(2))
    return z * h + (1 - z) * tanh(W[2] @ x + U[2] @ (r * h)), c


STEPS = {
    "rnn": lambda W, U, x, h, c: (tanh(W[0] @ x + U[0] @ h), c),
    "lstm": lstm,
    "gru": gru,
    "gac": lambda W, U, x, h, c: (tanh(sigmoid(W[1] @ x + U[1] @ h) * h + sigmoid(W[0] @ x + U[0] @ h) * x), c),
}


def literal(name, encoder, vectors, words, row):
    h = c = 0 * vectors[0]
    if len(words) < 2:
        return vectors[words[0]] if words else h
    if name == "add":
        return sum(vectors[word] for word in words) / len(words)
    if name == "nocomp":
        return encoder.table.weight[row] if row >= 0 else h
    W, U = (weight.view(-1, DIM, DIM) for weight in encoder.parameters())  # two matrices, so no biases
    for word in reversed(words):
        h, c = STEPS[name](W, U, vectors[word], h, c)
    return h


@pytest.mark.parametrize("name", ENCODERS)
@given(
    st.lists(
        st.tuples(st.lists(st.integers(0, WORDS - 1), max_size=5), st.integers(-1, ROWS - 1)), min_size=1, max_size=7
    )
)
def test_a_batch_equals_the_equations_in_value_and_gradient(name, patterns):
    torch.manual_seed(0)
    encoder, vectors = (
        ENCODERS[name](DIM, ROWS).double(),
        torch.randn(WORDS, DIM, dtype=torch.double, requires_grad=True),
    )
    for weight in encoder.parameters():
        torch.nn.init.normal_(weight)
    words, rows = zip(*patterns, strict=True)
    batched = encoder(vectors, PatternBatch.of(Phrases.of(words), np.arange(len(words)), np.array(rows)))
    singly = torch.stack([literal(name, encoder, vectors, *pattern) for pattern in patterns])
    torch.testing.assert_close(batched, singly)
    probe, leaves = torch.randn_like(singly), [vectors, *encoder.parameters()]
    gradients = [torch.autograd.grad((h * probe).sum(), leaves, materialize_grads=True) for h in (batched, singly)]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("name", ["rnn", "gru", "lstm"])
def test_an_encoder_that_starts_as_a_sum_points_where_the_sum_does(name):
    torch.manual_seed(0)
    encoder, vectors, patterns = ENCODERS[name](DIM), 0.01 * torch.randn(WORDS, DIM), [[0, 1], [4, 0, 1, 3, 2]]
    encoder.start_as_sum()
    composed = encoder(vectors, PatternBatch.of(Phrases.of(patterns), np.arange(2)))
    assert torch.cosine_similarity(composed, torch.stack([vectors[own].sum(dim=0) for own in patterns])).min() > 0.999


@pytest.mark.parametrize("name", STEPS)
def test_gradients_in_bfloat16_are_near_those_in_float32(name):
    torch.manual_seed(0)
    encoder, vectors = ENCODERS[name](DIM), torch.randn(WORDS, DIM)
    batch, gradients = PatternBatch.of(Phrases.of([[0, 1, 2], [3, 2], [4, 0, 1, 3]]), np.arange(3)), []
    for is_halved in (True, False):
        with torch.autocast("cpu", enabled=is_halved):
            total = encoder(vectors, batch).sum()
        gradients.append(torch.autograd.grad(total, list(encoder.parameters())))
    torch.testing.assert_close(*gradients, atol=0.03, rtol=0.03)


@pytest.mark.parametrize("name", ENCODERS)
def test_a_saved_model_holds_the_trained_weights_and_batches_like_single_items(name, train):
    run = train(f"model={name}")
    model, patterns = relatum.load(run), ["is caused by", "causes", "", "is the result of", "is part of"]
    together = model.encode(patterns)
    assert (together.dtype, together.shape) == (np.float32, (5, 16))
    np.testing.assert_allclose(together, np.vstack([model.encode([pattern]) for pattern in patterns]), atol=1e-6)
    np.testing.assert_array_equal(together[1], model.vectors.vectors[model.vectors.index["cause"]])
    if name != "add":
        best = torch.load(run / "checkpoints" / "last.ckpt", weights_only=True)["best"]["weights"]
        torch.testing.assert_close({f"network.{key}": value for key, value in model.encoder.state_dict().items()}, best)
