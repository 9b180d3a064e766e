"""Nothing that the user has is destroyed, and no answer depends on the folder, the cache or an earlier run."""

import hashlib
import json
import pickle
import shutil
from pathlib import Path

import pytest

import relatum
from tests.conftest import CASES, examples, snapshot, tsv_rows


def scored(command, *overrides):
    command("evaluate", *overrides, "logger=csv", "hydra.run.dir=scored").ok()
    return tsv_rows(Path("scored/predictions.tsv").read_text())


def test_a_finished_run_is_untouched_until_its_successor_has_succeeded(command, small, pair_run, tmp_path):
    shutil.copytree(pair_run, "run")
    for name in ("checkpoints/best.ckpt", "model/notes.txt"):
        Path("run", name).write_text("mine")
    before = snapshot(tmp_path)
    assert "does not exist" in command("train", *small[1:], "corpus.path=typo", "hydra.run.dir=run").cause()
    assert snapshot(tmp_path) == before
    assert "Saved run=run" in command("train", *small, "model=add", "hydra.run.dir=run").ok().out
    assert (relatum.load("run").name, [path.name for path in tmp_path.iterdir()]) == ("add", ["run"])
    assert Path("run/checkpoints/best.ckpt").read_text() == Path("run/model/notes.txt").read_text() == "mine"
    assert not any(Path("run", name).exists() for name in ("data.parquet", "model/symbols.json", "history.csv"))


@pytest.mark.parametrize("name", ["model/model.json", "model/weights.bin", "metrics.json"])
def test_someone_elses_files_are_refused_before_training(command, small, tmp_path, name):
    Path("mine", name).parent.mkdir(parents=True)
    Path("mine", name).write_text('{"format": "layers"}')
    before = snapshot(tmp_path)
    assert "is not of an earlier run" in command("train", *small, "hydra.run.dir=mine").cause()
    assert snapshot(tmp_path) == before


def test_a_run_does_not_replace_its_own_input(command, small, files, pattern_run):
    shutil.copytree(pattern_run, "run")
    options = ["model=svm", f"data.path={files.sentences}", "encoder=run", "hydra.run.dir=run"]
    assert "is an input of this run" in command("train", *small, *options).cause()


def test_a_folder_holds_a_sweep_or_a_run_and_a_new_sweep_wins(command, small):
    command("train", *small, "-m", "model=add,gac", "hydra.sweep.dir=d").ok()
    assert "holds a sweep" in command("train", *small, "model=rnn", "hydra.run.dir=d").cause()
    assert relatum.load("d").name in ("add", "gac")
    command("train", *small, "-m", "model=nocomp", "hydra.sweep.dir=d").ok()
    assert (relatum.load("d").name, relatum.load("d/1").name) == ("nocomp", "gac")


def test_a_run_resumes_from_another_directory(command, small, files, tmp_path, monkeypatch):
    shutil.copy(files.corpus, "text.txt")
    command("train", *small[1:], "corpus.path=text.txt", "trainer.max_steps=2", "hydra.run.dir=run").ok()
    Path("other").mkdir()
    monkeypatch.chdir("other")
    command("train", "resume=../run", "trainer.max_steps=4").ok()
    assert json.loads((tmp_path / "run" / "run.json").read_text())["config"]["trainer"]["max_steps"] == 4


def test_a_requeued_job_finds_its_folder_though_the_time_has_changed(command, small, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", "77")
    command("train", *small, "model=add").ok()
    monkeypatch.setenv("SLURM_RESTART_COUNT", "1")
    assert "has finished already" in command("train", *small, "model=add").ok().err
    monkeypatch.setenv("SLURM_JOB_ID", "78")
    command("train", *small, "model=add").ok()
    assert len(list(Path("outputs").iterdir())) == 2


def test_a_data_set_is_known_by_its_content(command, small, files, tmp_path, monkeypatch):
    shutil.copy(CASES / "labelled-pairs.csv", "pairs.csv")
    command("train", *small, "model=ds", "data.path=pairs.csv", "hydra.run.dir=run").ok()
    test, _ = examples(relatum.load("run"), "test")
    Path("other").mkdir()
    monkeypatch.chdir("other")
    Path("saved again.tsv").write_text((CASES / "labelled-pairs.csv").read_text().replace(",", "\t").upper())
    for path in ("../pairs.csv", "saved again.tsv"):
        assert [(r["x"], r["y"]) for r in scored(command, "task=pairs", "run=../run", f"data.path={path}")] == test
    Path("pairs.csv").write_text("x,y,label\ndog,animal,isa\ndog,car,random\n")
    assert [r["y"] for r in scored(command, "task=pairs", "run=../run", "data.path=pairs.csv")] == ["animal", "car"]


def test_of_a_sentence_models_own_file_only_the_test_rows_are_scored(command, sentence_run, files):
    shutil.copy(files.sentences, "copy.tsv")
    rows = scored(command, "task=semeval", f"run={sentence_run}", "data.path=copy.tsv")
    assert [(row["sentence"],) for row in rows] == examples(relatum.load(sentence_run), "test")[0]


def test_pruning_the_cache_changes_no_answer(command, small, files, pipeline, empty_cache):
    shutil.copy(files.corpus, "text.txt")
    options = ["corpus.path=text.txt", f"corpus.pipeline={pipeline}", f"data.path={files.pairs}", "hydra.run.dir=run"]
    command("train", *small[1:], "model=lexnet", "trainer.max_epochs=2", *options).ok()
    asked = (CASES / "pairs-outside-the-data-set.csv").read_text() + "ferret,animal\n"
    before = command("classify", "run", stdin=asked).ok().out
    assert "The ferret is an animal." in before
    command("cache", "prune", "--all").ok()
    assert command("classify", "run", stdin=asked).ok().out == before
    command("cache", "prune", "--all").ok()
    Path("text.txt").write_text("Something else is here now.")
    assert "has changed. Give that text, or any other, with --corpus" in command("classify", "run", stdin=asked).cause()


def test_a_plural_gets_the_answer_of_its_singular(command, pair_run):
    asked = [
        "classify",
        pair_run,
        CASES / "plural-pairs.csv",
        "--corpus",
        CASES / "plural-corpus.txt",
        "--format",
        "jsonl",
    ]
    singular, plural = map(json.loads, command(*asked).ok().out.splitlines())
    assert singular["evidence"] == plural["evidence"] != []
    model = relatum.load(pair_run)
    assert model.predict([("wolves", "animals"), ("ferrets", "animals")]) == model.predict(
        [("wolf", "animal"), ("ferret", "animal")]
    )


def test_models_can_be_pickled_after_use(pair_run, sentence_run):
    for run, asked in ((pair_run, [("ferret", "animal")]), (sentence_run, ["<e1>Rain</e1> causes <e2>floods</e2>."])):
        answers = (model := relatum.load(run)).predict(asked)
        assert pickle.loads(pickle.dumps(model)).predict(asked) == answers


@pytest.mark.parametrize("run", ["pattern_run", "pair_run", "sentence_run"])
def test_a_model_has_hashes_and_a_card_and_no_data_or_path(request, run, tmp_path):
    folder = shutil.copytree(request.getfixturevalue(run) / "model", tmp_path / "model")
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    hashes = json.loads(files.pop("model.json"))["sha256"]
    assert hashes == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    assert all(word in files["README.md"] for word in (b"en_core_web_sm", b"val_", b"seed", b".txt"))
    assert not any(str(tmp_path.parent).encode() in path.read_bytes() for path in folder.glob("*.*"))
    assert relatum.load(folder).saved.examples() == []
    weights = max(folder.glob("*.safetensors"))
    content = bytearray(weights.read_bytes())
    content[-1] ^= 1
    weights.write_bytes(content)
    with pytest.raises(relatum.RelatumError, match="damaged"):
        relatum.load(folder)
