from pathlib import Path

import numpy as np
import pytest
import spacy
import torch
import torch.nn.functional as F

import relatum
from relatum import RelatumError
from relatum.annotation.shards import CorpusSettings, annotate
from relatum.runtime.arrays import unit_length
from relatum.vectors.binary import read_binary
from relatum.vectors.joining import join
from relatum.vectors.published import published_vectors
from relatum.vectors.stage import VectorSettings, fitted_vectors
from relatum.vectors.word2vec import END, train_windows
from tests.toy import EVENTS, PLACES

ROWS = "New\u00a0York 1 0 0\n. . . 0 1 0\nParis 0 0 1\nDog 9 9 9\n12 3 3 3\ndog 1 2 3e0 \n"


def test_a_window_takes_one_step_down_the_skipgram_loss():
    torch.manual_seed(0)
    vectors, context = (torch.randn(12, 7, requires_grad=True) for _ in range(2))
    words, negatives = (np.array([4, END, 0, 1, 2, 3], np.int32), np.tile(np.arange(6, 11, dtype=np.int32), (6, 1)))
    neighbours = vectors[[0, 2, 3]]  # of word 1, whose reach stops at the sentence's end
    loss = -F.logsigmoid(neighbours @ context[1]).sum() - F.logsigmoid(-neighbours @ context[6:11].T).sum()
    expected = [
        table - 0.1 * slope
        for table, slope in zip((vectors, context), torch.autograd.grad(loss, [vectors, context]), strict=True)
    ]
    expected[0][3] = vectors[3]  # this one is fixed
    tables = [table.detach().numpy().copy() for table in (vectors, context)]
    train_windows(*tables, np.arange(12) != 3, words, np.array([0, 0, 0, 5, 0, 0]), negatives, np.float32(0.1))
    for table, wanted in zip(tables, expected, strict=True):
        np.testing.assert_allclose(table, wanted.detach(), atol=1e-5)


def test_joined_vectors_have_the_likenesses_of_both_kinds_and_predict_contexts_as_before():
    random = np.random.default_rng(0)
    own = np.pad(random.standard_normal((300, 20), np.float32), ((0, 0), (0, 20))) + 3  # of rank 20, and off centre
    published, context = random.standard_normal((300, 20), np.float32), random.standard_normal((300, 40), np.float32)
    own[1], published[3], published[4] = own[0], published[2], 0
    vectors, contexts = join(own, published, context)
    np.testing.assert_allclose(vectors @ contexts[:, :-1].T + contexts[:, -1], own @ context.T, atol=0.02)
    cosines = unit_length(vectors) @ unit_length(vectors).T
    assert min(cosines[0, 1], cosines[2, 3]) > 0.25 > 20 * abs(cosines[np.triu_indices(300, 1)].mean())
    assert all(np.isfinite(table).all() for table in join(own, 0 * published, context))


def test_patterns_of_a_large_corpus_get_joined_vectors_by_default(command, files, small, tmp_path, monkeypatch):
    words = [*EVENTS, *PLACES]
    (tmp_path / "v.txt").write_text("".join(f"{word} {n % 3} {n % 5} 1\n" for n, word in enumerate(words)))
    command("train", *small, "vectors=joined", "vectors.path=v.txt", "hydra.run.dir=run").ok()
    assert relatum.load("run").encode(["is caused by"]).shape == (1, 16)
    assert "v.txt" in (tmp_path / "run" / "model" / "README.md").read_text()
    corpus = annotate(CorpusSettings(str(files.corpus)))
    assert VectorSettings().for_patterns(corpus).source == "auto"
    monkeypatch.setattr("relatum.vectors.stage.SMALL_CORPUS", 1)
    assert [VectorSettings(s).for_patterns(corpus).source for s in ("auto", "word2vec")] == ["joined", "word2vec"]


def test_words_of_a_kind_end_up_together(files):
    found = fitted_vectors(
        VectorSettings("word2vec", epochs=200, workers=1), annotate(CorpusSettings(str(files.corpus))), 16
    )
    events, places = (unit_length(found.vectors.numpy()[[found.index[w] for w in kind]]) for kind in (EVENTS, PLACES))
    assert min((events @ events.T).mean(), (places @ places.T).mean()) > (events @ places.T).mean() + 0.3


@pytest.mark.parametrize("header", ["", "6 3\n"])
def test_a_vector_file_loads_whole(tmp_path, header):
    (tmp_path / "v.txt").write_text(header + ROWS)
    found = published_vectors(str(tmp_path / "v.txt"), "")
    assert found.words == ["new\u00a0york", ". . .", "paris", "dog", "12"]
    assert found.vectors[3].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROWS + "cat 1 2\n", "line 7"),
        (ROWS + "cat 1 nan 2\n", "line 7"),
        (ROWS + "cat 0.5 1 2 3\n", "line 7"),
        ("9 3\n" + ROWS, "header says 9"),
    ],
)
def test_a_damaged_vector_file_is_refused(tmp_path, text, cause):
    (tmp_path / "v.txt").write_text(text)
    with pytest.raises(RelatumError, match=cause):
        published_vectors(str(tmp_path / "v.txt"), "")


def test_a_pipelines_vectors_are_those_that_spacy_gives(tmp_path):
    nlp = spacy.blank("en")
    for number, word in enumerate(["the", "Paris", "dog"]):
        nlp.vocab.set_vector(word, np.arange(4.0) + number)
    nlp.to_disk(tmp_path)
    found = published_vectors(None, str(tmp_path))
    np.testing.assert_array_equal(found.vectors[found.index["paris"]], nlp.vocab["Paris"].vector)


@pytest.mark.parametrize("dim", [3, 8])
def test_a_warm_start_keeps_published_cosines_and_fits_the_rest(tmp_path, files, dim):
    (tmp_path / "v.txt").write_text(ROWS)
    found = fitted_vectors(
        VectorSettings("warm", str(tmp_path / "v.txt")), annotate(CorpusSettings(str(files.corpus))), dim
    )
    dog, paris = (found.vectors[found.index[word]] for word in ("dog", "paris"))  # the corpus has no Paris
    assert torch.cosine_similarity(dog, paris, dim=0) == pytest.approx(3 / 14**0.5, abs=1e-5)
    assert found.context.shape[1] == dim
    assert found.context.any(dim=1).all()


def test_a_fasttext_model_gives_the_vectors_that_gensim_reads_from_it(tmp_path):
    folder = Path(__file__).with_name("fasttext")
    rows = [line.split() for line in (folder / "by-gensim.txt").read_text("utf-8").splitlines()[1:]]
    words, vectors = read_binary(folder / "model.bin")
    assert words == [row[0] for row in rows]
    np.testing.assert_allclose(vectors, np.array([row[1:] for row in rows], float), atol=1e-6)
    for size in (10, 100, 500):
        (tmp_path / "cut.bin").write_bytes((folder / "model.bin").read_bytes()[:size])
        with pytest.raises(RelatumError, match="Cannot read the binary vectors"):
            read_binary(tmp_path / "cut.bin")
