import pickle
import shutil

import pytest
import spacy
from spacy.tokens import Doc

import relatum

TEXT = "The long delay was caused by the storm. The ferret is an animal. The wheel is part of the tractor."


def with_component(pipeline, run, **config):
    nlp = spacy.load(pipeline)
    nlp.add_pipe("relatum", config={"run": str(run), **config})
    return nlp


@pytest.mark.parametrize(
    ("run", "text", "expected"),
    [
        ("sentence_run", "The delay was caused by the storm.", ("storm", "Cause-Effect", "delay")),
        ("pair_run", "The dog is an animal.", ("dog", "hyper", "animal")),
    ],
)
def test_relations_survive_saving_the_doc(pipeline, request, run, text, expected):
    nlp = with_component(pipeline, request.getfixturevalue(run))
    empty, doc = nlp.pipe(["", f"Well.  {text}"])
    (relation,) = Doc(nlp.vocab).from_bytes(doc.to_bytes())._.relations
    assert (doc[slice(*relation["x"])].text, relation["label"], relation["y_text"]) == expected
    assert empty._.relations == []


@pytest.mark.parametrize("run", ["sentence_run", "pair_run"])
def test_the_component_finds_what_discover_finds(pipeline, request, run, tmp_path):
    (path := tmp_path / "a.txt").write_text(TEXT)
    model = relatum.load(folder := request.getfixturevalue(run))
    links = (
        model.discover(path, min_probability=0)
        if run == "sentence_run"
        else model.attach(path).discover(min_probability=0)
    )
    found = with_component(pipeline, folder, min_probability=0.0)(TEXT)._.relations
    assert links
    assert {(r["x_text"], r["label"], r["y_text"]): r["probability"] for r in found} == pytest.approx(
        {(link.x, link.relation, link.y): link.probability for link in links}, abs=0.01
    )


def test_offsets_stay_right_when_tokens_are_merged(pipeline, sentence_run):
    nlp = with_component(pipeline, sentence_run)
    nlp.add_pipe("merge_noun_chunks")
    doc = nlp("The long delay was caused by the storm.")
    (relation,) = doc._.relations
    assert [doc[slice(*relation[role])].text for role in "xy"] == ["the storm", "The long delay"]
    assert [doc.text[slice(*relation[f"{role}_chars"])] for role in "xy"] == ["storm", "delay"]


@pytest.mark.parametrize("run", ["sentence_run", "pair_run"])
def test_a_saved_pipeline_holds_its_model(pipeline, request, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(request.getfixturevalue(run), "run")
    nlp = with_component(pipeline, "run")
    assert (expected := nlp(TEXT)._.relations)
    nlp.to_disk("saved")
    copied = pickle.loads(pickle.dumps(nlp.get_pipe("relatum")))
    shutil.rmtree("run")
    assert (
        spacy.load(tmp_path / "saved")(TEXT)._.relations == copied(spacy.load(pipeline)(TEXT))._.relations == expected
    )
