import subprocess
import sys

import numpy as np
import pytest

import relatum
from relatum.annotation.shards import CorpusSettings, annotate
from relatum.annotation.vocabulary import build_vocabulary
from relatum.annotation.wordnet import antonyms
from relatum.backbones.entailment import Entailment
from relatum.patterns.distillation import candidates, targets, teachers
from relatum.patterns.mining import mine_patterns
from tests import toy


def test_antonyms_take_the_place_of_a_patterns_rarest_word(wordnet):
    index = {word: n for n, word in enumerate(["be", "than", "increase", "decrease", "large", "small", "cause"])}
    assert candidates.opposites(["increase", "be large than", "cause"], antonyms(), index) == [
        ["increase", "decrease"],
        ["be large than", "be small than"],
    ]


def test_sentence_vectors_are_those_of_sentence_transformers(tiny):
    patterns = toy.CAUSING + toy.PLACING
    stock = pytest.importorskip("sentence_transformers").SentenceTransformer(tiny)
    theirs = stock.encode([f"X {pattern} Y." for pattern in patterns], normalize_embeddings=True)
    theirs -= theirs.mean(axis=0)
    ours = teachers.sentence_vectors(tiny, patterns)
    np.testing.assert_allclose(ours, theirs / np.linalg.norm(theirs, axis=1, keepdims=True), atol=0.01)


def test_held_out_pairs_are_not_taught_and_teachers_are_asked_once(files, tiny, wordnet, monkeypatch):
    corpus = annotate(CorpusSettings(str(files.corpus)))
    vocabulary = build_vocabulary(corpus)
    windows, settings = mine_patterns(corpus, vocabulary), targets.Teachers(tiny, tiny, 100, 100, 0)
    assert windows.written[windows.patterns.index("be cause by")] == "was caused by"

    def taught(excluded):
        found = targets.prepare([windows], vocabulary.index, 8, settings, excluded)
        return {frozenset(found.texts[number] for number in pair) for pair in found.pairs.numbers}

    every = taught(set())
    monkeypatch.setattr(teachers, "Runner", None)
    monkeypatch.setattr(Entailment, "_ask", None)
    held = {min(every, key=sorted)}
    assert taught(held) == every - held


def test_the_student_learns_the_judges_view_and_needs_no_transformer(train, tiny, wordnet, monkeypatch):
    def same_family(self, pairs):
        return np.array(
            [9 if (a[2:-3] in toy.CAUSING) == (b[2:-3] in toy.CAUSING) else -9 for a, b in pairs], np.float32
        )

    monkeypatch.setattr(Entailment, "log_odds", same_family)
    names = (f"model.teachers.{role}={tiny}" for role in ("encoder", "entailment"))
    run = train(
        "model=gac_distilled",
        *names,
        "model.teachers.swapped_pairs=0",
        "dim=48",
        "model.retention=0",
        "optimizer.batch_size=16",
    )
    model = relatum.load(run)
    alike, unlike = (model.similarity(toy.CAUSING, side) for side in (toy.CAUSING[::-1], toy.PLACING))
    assert alike.mean() > unlike.mean() + 0.3
    check = (
        "import relatum, sys; relatum.load(sys.argv[1]).encode(['causes']); assert 'transformers' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", check, run], check=True)
