import json
import math
import re
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch
from scipy import sparse
from sklearn.svm import SVC

import relatum
from relatum.sentences import svm
from relatum.sentences.kernel import Points
from relatum.sentences.ranking import ranking_loss
from relatum.training.labels import Labels

SENTENCES = [
    "The <e1>delay</e1> was caused by the <e2>storm</e2>.",
    "The <e2>delay</e2> was caused by the <e1>storm</e1>.",
    "The <e1>goat</e1> is located in the <e2>garden</e2>.",
    "<e1>fire</e1><e2>storm</e2>",
    "The <e1>dog</e1> " + "and the cat " * 100 + "saw it. It was a <e2>car</e2>.",
]


def blobs(classes, size=150):
    random = np.random.default_rng(0)
    gold = np.arange(size) % classes
    features = (random.normal(size=(size, 6)) + 2.5 * np.eye(6)[gold]).astype(np.float32)
    return (Points(sparse.csr_array(features[:, :3]), features[:, 3:], np.zeros(size, np.float32)), features, gold)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_svm_is_scikit_learns(classes):
    points, features, gold = blobs(classes)
    fitted = svm.fit_svm(points[:100], gold[:100], Labels("abcd"[:classes]))
    best = fitted.grid[0]
    theirs = SVC(C=best["cost"], gamma=best["gamma"], decision_function_shape="ovo").fit(features[:100], gold[:100])
    margins = theirs.decision_function(features[100:])
    first_class = -margins if classes == 2 else margins[:, : classes - 1].min(axis=1)
    np.testing.assert_allclose(fitted.machine.scores(points[100:])[:, 0], first_class, atol=0.01)
    train, held = svm.folds(gold[:100], 0)[0]
    assert (
        fitted.held_out_scores[held].argmax(axis=1) == theirs.fit(features[train], gold[train]).predict(features[held])
    ).all()


def test_past_the_limit_no_square_matrix_is_made(monkeypatch):
    points, _, gold = blobs(4, 600)
    monkeypatch.setattr(svm, "MAX_EXACT", 100)
    monkeypatch.setattr(svm, "LANDMARKS", 50)
    machine = svm.fit_svm(points[:400], gold[:400], Labels("abcd")).machine
    assert len(machine.support) == 50
    assert (machine.scores(points[400:]).argmax(axis=1) == gold[400:]).mean() > 0.85


def test_the_ranking_loss_is_the_papers():
    scores, is_other = torch.tensor([[1.0, 0.0, -2.0, 0.5]] * 2), torch.tensor([False, True, False, False])
    relation = math.log1p(math.exp(2 * (2.5 - 1.0))) + math.log1p(math.exp(2 * (0.5 + 0.5)))
    other = math.log1p(math.exp(2 * (0.5 + 1.0)))
    assert ranking_loss(scores, torch.tensor([0, 1]), is_other).item() == pytest.approx((relation + other) / 2)


@pytest.mark.parametrize(
    "choice", ["svm features=basic", "svm features=embeddings", "svm features=full", "ranking lr=0.01"]
)
def test_a_moved_model_predicts_with_direction_in_batches_and_singly(
    train, files, pattern_run, tmp_path, choice, wordnet
):
    run = train(*f"model={choice}".split(), f"data.path={files.sentences}", f"encoder={pattern_run}")
    model = relatum.load(shutil.copytree(run / "model", tmp_path / "moved"))
    answers = model.predict(SENTENCES)
    assert [answer.label for answer in answers[:3]] == ["Cause-Effect(e2,e1)", "Cause-Effect(e1,e2)", "Other"]
    assert [answer.evidence[0].gloss for answer in answers[:2]] == ["X cause by Y", "Y cause by X"]
    for sentence, answer in zip(SENTENCES, answers, strict=True):
        assert model.predict([sentence])[0].probabilities == pytest.approx(answer.probabilities, abs=0.01)
    assert json.loads((run / "metrics.json").read_text())["val_macro_f1"] > 95


def test_ranking_fine_tunes_a_copy_of_the_encoder(train, files, pattern_run, wordnet):
    before = relatum.load(pattern_run).encode(["is caused by"])
    run = train("model=ranking", "lr=0.01", f"data.path={files.sentences}", f"encoder={pattern_run}")
    tuned = safetensors.torch.load_file(run / "model" / "weights.safetensors")["encoder.from_word.weight"]
    assert not torch.equal(tuned, relatum.load(pattern_run).encoder.from_word.weight)
    np.testing.assert_array_equal(relatum.load(pattern_run).encode(["is caused by"]), before)


def test_labels_without_a_direction_learn_it_from_the_order_of_the_marks(command, small, files, tmp_path):
    lines = []
    for line in files.sentences.read_text().splitlines()[1:]:
        sentence, label = line.split("\t")
        exchanged = re.sub(r"e([12])>", lambda mark: f"e{3 - int(mark[1])}>", sentence)
        names = {"Other": ["NA", "NA"], "Cause-Effect(e1,e2)": ["causes", "due to"]}.get(label, ["due to", "causes"])
        lines += [f"{sentence}\t{names[0]}\n", f"{exchanged}\t{names[1]}\n"]
    (tmp_path / "own.tsv").write_text("".join(lines))
    command("train", *small, "model=svm", "features=basic", "data.path=own.tsv", "hydra.run.dir=run").ok()
    assert [answer.label for answer in relatum.load("run").predict(SENTENCES[:3])] == ["due to", "causes", "NA"]


def test_evaluation_fits_an_svm_on_each_encoder_and_writes_answers(command, train, pattern_run, files, tmp_path):
    runs = f"run={pattern_run},{train('model=nocomp')}"
    command(
        "evaluate", "-m", "task=semeval", runs, f"data.path={files.sentences}", "logger=csv", "hydra.sweep.dir=s"
    ).ok()
    assert [line.split(",")[0] for line in (tmp_path / "s" / "summary.csv").read_text().splitlines()] == [
        "job",
        "0",
        "1",
    ]
    metrics = json.loads((tmp_path / "s" / "0" / "metrics.json").read_text())
    answers = (tmp_path / "s" / "0" / "answers.txt").read_text().splitlines()
    assert metrics["macro_f1"] > 95
    assert len(answers) == metrics["sentences"]
    assert all(re.fullmatch(r"\d+\t(Other|Cause-Effect\(e[12],e[12]\))", line) for line in answers)
