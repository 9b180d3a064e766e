import json
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

import relatum
from relatum.backbones.pretrained import load_model, load_tokenizer
from relatum.backbones.prompts import Prompter
from relatum.backbones.span_classifier import Backbone, BackboneSettings
from relatum.backbones.tokens import Tokens
from relatum.training.data import Steps
from relatum.training.finetuning import PromptExamples
from tests.conftest import examples

transformers = pytest.importorskip("transformers")
PAIRS = [("dog", "animal"), ("wheel", "car"), ("oak", "valley"), ("ferret", "animal"), ("[SEP] =1+1", "long " * 9)]
SENTENCES = [
    "The <e1>fire</e1> was caused by the <e2>storm</e2>.",
    "The <e2>fire</e2> was caused by the <e1>storm</e1>.",
    "The <e1>dog</e1> stands near the <e2>forest</e2> " + "in the valley " * 600,
]


def tuning(tiny):
    return f"model.backbone.name={tiny}", "lr=0.003", "optimizer.batch_size=16"


def validation_loss(model):
    pairs, gold = examples(model, "validation")
    return -np.mean([np.log(a.probabilities[label]) for a, label in zip(model.predict(pairs), gold, strict=True)])


@pytest.fixture(scope="module")
def fusion(train, files, tiny):
    lexnet = "model.lexnet.lr=0.01", "model.lexnet.batch_size=20", "model.lexnet.steps=100"
    return train("model=fusion", f"data.path={files.pairs}", *lexnet, *tuning(tiny))


@pytest.fixture(scope="module")
def marker(train, files, tiny):
    return train("model=marker", f"data.path={files.sentences}", *tuning(tiny))


@pytest.mark.parametrize("length", [3, 15, 40, 200])
def test_deberta_with_nearby_positions_only_equals_the_library(tiny, length):
    tokens = torch.randint(4, 20, (2, length), generator=torch.Generator().manual_seed(length))
    stock = transformers.AutoModel.from_pretrained(tiny)
    torch.testing.assert_close(load_model(tiny)(tokens)[0], stock(tokens)[0])


@given(st.lists(st.text("dog cat@#[SEP]\n\0", max_size=300), min_size=5, max_size=5), st.booleans())
def test_any_text_gives_a_bounded_prompt_with_its_marks_in_place(tiny, parts, y_first):
    tokenizer = load_tokenizer(tiny)
    ((prompt,),) = Prompter(Tokens.of(tokenizer)).sentences([(parts, y_first)], context=4).readings
    words = tokenizer.convert_ids_to_tokens(prompt.tokens)
    assert [words[place] for span in (prompt.x, prompt.y) for place in (span[0], span[-1])] == list("@@##")
    assert (prompt.y.start < prompt.x.start, words.count("[SEP]")) == (y_first, 1)
    assert len(words) < 170


@pytest.mark.parametrize("kind", ["tiny", "tiny_bert"])
def test_frozen_layers_read_a_text_once_and_no_score_or_gradient_changes(request, kind):
    backbone = Backbone.new(BackboneSettings(str(request.getfixturevalue(kind)), frozen=0.5, dropout=0), 3)
    network, prompts, calls = backbone.network.train(), backbone.prompter.pairs(PAIRS), []
    torch.nn.init.normal_(network.head.weight)
    tuned = [parameter for parameter in network.parameters() if parameter.requires_grad]

    def outcome():
        scores = network(prompts.batch(np.array([4, 0, 2])))
        return scores, torch.autograd.grad(scores.square().sum(), tuned)

    network(prompts.batch(np.arange(4)))
    network(prompts.batch(np.array([4])))
    network.layers[0].attention.register_forward_hook(lambda *_: calls.append(1))
    remembered = outcome()
    assert not calls
    network.frozen_states = None
    torch.testing.assert_close(remembered, outcome(), atol=1e-3, rtol=1e-3)
    assert calls


def test_batches_of_like_lengths_still_hold_each_item_once(tiny):
    pairs = [("dog " * (1 + n % 7), "cat") for n in range(300)]
    prompts = PromptExamples(Prompter(Tokens.of(load_tokenizer(tiny))).pairs(pairs), np.arange(300), True)
    steps = [step.batch for step in Steps(prompts, 10, seed=0, epoch=1)]
    assert sorted(torch.cat([batch.labels for batch in steps]).tolist()) == list(range(300))
    assert np.mean([batch.inputs.mask.float().mean() for batch in steps]) > 0.97


def test_a_fusion_adds_its_halves_and_still_gives_evidence(fusion, tmp_path):
    model = relatum.load(shutil.copytree(fusion / "model", tmp_path / "moved"))
    answers = model.predict(PAIRS)
    assert [answer.label for answer in answers[:3]] == ["hyper", "part", "random"]
    assert answers[1].evidence[0].sentence == "The wheel is part of the car."
    for pair, answer in zip(PAIRS, answers, strict=True):
        assert model.predict([pair])[0].probabilities == pytest.approx(answer.probabilities, abs=1e-4)

    loss = validation_loss(relatum.load(fusion))
    assert loss == pytest.approx(json.loads((fusion / "metrics.json").read_text())["val_loss"], rel=0.05, abs=1e-3)
    assert {link.relation for link in model.discover()} == {"hyper", "part"}
    model.backbone = None
    assert model.predict(PAIRS[:1])[0].probabilities != pytest.approx(answers[0].probabilities, abs=1e-6)


def test_a_fusion_weighs_its_halves_pair_by_pair_when_terms_differ_in_length(train, files, tiny, tmp_path):
    rows = files.pairs.read_text().splitlines(keepends=True)
    (tmp_path / files.pairs.name).write_text("".join("big " * (n % 4) + row for n, row in enumerate(rows)))
    options = f"data.path={tmp_path / files.pairs.name}", "model.lexnet.lr=0.01", "model.lexnet.steps=30"
    run = train("model=fusion", *options, *tuning(tiny))
    model = relatum.load(run)
    loss = validation_loss(model)
    assert loss == pytest.approx(json.loads((run / "metrics.json").read_text())["val_loss"], rel=0.01, abs=1e-3)


def test_a_backbone_that_knows_only_prose_gets_a_wording_and_keeps_it(train, files, fusion, tiny_bert):
    run = train("model=fusion", f"data.path={files.pairs}", "model.lexnet.steps=1", *tuning(tiny_bert))
    worded, bare = relatum.load(run), relatum.load(fusion)
    assert [len(model.backbone.prompter.pairs(PAIRS[:1]).readings[0][0].tokens) for model in (worded, bare)] == [9, 5]
    loss = json.loads((run / "metrics.json").read_text())["val_loss"]
    assert validation_loss(worded) == pytest.approx(loss, rel=0.05, abs=1e-3)


def test_a_marker_learns_directions_and_needs_only_its_own_folder(marker, tmp_path):
    model = relatum.load(shutil.copytree(marker / "model", tmp_path / "moved"))
    answers = model.predict(SENTENCES)
    assert [answer.label for answer in answers[:2]] == ["Cause-Effect(e2,e1)", "Cause-Effect(e1,e2)"]
    assert answers[0].evidence[0].gloss == "X cause by Y"
    for sentence, answer in zip(SENTENCES, answers, strict=True):
        assert model.predict([sentence])[0].probabilities == pytest.approx(answer.probabilities, abs=1e-4)
    assert {path.suffix for path in model.folder.rglob("*.*")} == {".json", ".safetensors", ".md"}


def test_threads_get_the_answers_of_one(fusion, marker):
    sentences = [[SENTENCES[0].replace(" was ", " was" + " the" * n + " ")] for n in range(30)]
    for run, asked in ((marker, sentences), (fusion, [[("dog " * n + "cat", "animal")] for n in range(20)])):
        model = relatum.load(run)
        alone = [model.predict(items)[0].probabilities for items in asked]
        usual = sys.getswitchinterval()
        sys.setswitchinterval(1e-5)
        try:
            with ThreadPoolExecutor(4) as pool:
                together = list(pool.map(model.predict, asked * 3))
        finally:
            sys.setswitchinterval(usual)
        assert [answer.probabilities for (answer,) in together] == [pytest.approx(p, abs=1e-5) for p in alone * 3]


def test_both_can_be_pickled(fusion, marker):
    for run, asked in ((fusion, PAIRS), (marker, SENTENCES)):
        answers = (model := relatum.load(run)).predict(asked)
        assert pickle.loads(pickle.dumps(model)).predict(asked) == answers


def test_both_are_scored_and_reported_like_any_other(command, fusion, marker):
    assert "weighted_f1" in command("evaluate", "task=pairs", f"run={fusion}", "logger=csv").ok().out
    assert "macro_f1" in command("evaluate", "task=semeval", f"run={marker}", "logger=csv").ok().out
    assert "fusion" in relatum.report("outputs", fusion, marker).read_text()


def test_fine_tuning_resumes_exactly_and_keeps_frozen_weights_out_of_checkpoints(command, small, files, tiny):
    options = [*small, "model=marker", f"data.path={files.sentences}", *tuning(tiny), "model.backbone.dropout=0.1"]
    command("train", *options, "trainer.max_steps=12", "hydra.run.dir=whole").ok()
    command("train", *options, "trainer.max_steps=3", "hydra.run.dir=parts").ok()
    command("train", "resume=parts", "trainer.max_steps=12").ok()
    whole, parts = (torch.load(f"{run}/checkpoints/last.ckpt")["state_dict"] for run in ("whole", "parts"))
    torch.testing.assert_close(whole, parts, rtol=0, atol=0)
    assert not any("embeddings" in name for name in whole)


def test_a_wrong_backbone_is_refused_at_once(command, small, tiny, tmp_path, monkeypatch):
    (tmp_path / "nothing").mkdir()
    options = ["model=fusion", "corpus.path=nowhere", "logger=csv"]
    assert "Cannot load the pretrained" in command("train", *options, "model.backbone.name=./nothing").cause()
    assert "takes no encoder" in command("train", *small, "model=marker", "features=full", *tuning(tiny)).cause()


def test_a_pickled_backbone_is_never_opened(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "pickled")
    torch.save(load_model(tiny).state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(relatum.RelatumError, match="Cannot load"):
        load_model(str(folder))


def studying(tiny_bert):
    own = f"name={tiny_bert}", "unlabelled=60", "optimizer.lr=0.003", "optimizer.batch_size=16", "optimizer.steps=150"
    return [f"model.student.{key}" for key in own]


def test_a_markers_student_learns_and_answers_alike_wherever_it_is_asked(train, files, marker, tiny_bert, tmp_path):
    teacher = f"model.student.teacher={marker}"
    model = relatum.load(
        run := train("model=marker_student", f"data.path={files.sentences}", teacher, *studying(tiny_bert))
    )
    items, gold = examples(model, "test")
    assert np.mean([answer.label for answer in model.predict(items)] == np.array(gold)) > 0.8
    items, gold = examples(model, "validation")
    scores = torch.tensor([list(a.probabilities.values()) for a in model.predict(items)]).log()
    loss = F.cross_entropy(
        scores * model.saved.settings["temperature"], torch.tensor(list(map(model.labels.index, gold)))
    )
    assert loss == pytest.approx(json.loads((run / "metrics.json").read_text())["val_loss"], rel=0.05)  # as in training
    assert [answer.label for answer in model.predict(SENTENCES)][:2] == ["Cause-Effect(e2,e1)", "Cause-Effect(e1,e2)"]
    (text := tmp_path / "text.txt").write_text("The fire was caused by the storm.")
    assert [(link.x, link.y) for link in model.discover(text, min_probability=0.3)] == [("storm", "fire")]


def test_a_fusions_student_trains_its_teacher_first_and_is_a_fusion(train, files, tiny, tiny_bert):
    lexnet = "model.lexnet.lr=0.01", "model.lexnet.steps=50", "optimizer.steps=30"
    run = train("model=fusion_student", f"data.path={files.pairs}", *lexnet, *tuning(tiny), *studying(tiny_bert))
    student, teacher = relatum.load(run), relatum.load(run / "teacher")
    assert (teacher.name, student.backbone.runner.config["model_type"]) == ("fusion", "bert")
    assert validation_loss(student) == pytest.approx(
        json.loads((run / "metrics.json").read_text())["val_loss"], abs=0.05
    )


def test_a_student_refuses_a_teacher_of_another_kind(command, small, files, fusion, tiny_bert):
    given = "model=marker_student", f"data.path={files.sentences}", f"model.student.teacher={fusion}"
    assert "model=marker" in command("train", *small, *given, *studying(tiny_bert)).cause()
