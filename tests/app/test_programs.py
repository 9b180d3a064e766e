import csv
import json
import os
import re
import signal
from pathlib import Path

import pytest
import torch

import relatum
from relatum.app import train as training
from relatum.app.config import compose
from relatum.app.display import show_table
from relatum.training.learner import Learner


def summary(folder):
    return list(csv.DictReader((folder / "summary.csv").read_text().splitlines()))


def weights(run):
    return torch.load(Path(run, "checkpoints", "last.ckpt"), weights_only=True)["state_dict"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["corpus.path=nowhere"], "'nowhere' does not exist"),
        (["corpus.path=empty.txt"], "holds no text"),
        (["corpus.path=liste é (2).txt"], "no relational patterns"),
        (["dimm=5"], "Unknown key 'dimm'"),
        (["+corpus.paht=x"], "Unknown key 'corpus.paht'"),
        (["+dimm=5"], "Unknown key 'dimm'"),
        (["model=gca"], "Available options.* gac"),
        (["dim=0"], "dim=0: input should be greater than 0"),
        (["lr=fast"], "lr=fast"),
        (["dim=8,16"], "Add -m"),
        (["vectors=file"], "Give a value for vectors.path"),
        (["vectors=file", "vectors.path=v.txt", "corpus.path=nowhere"], "has 2 dimensions, not dim=16"),
        (["trainer.accelerator=abacus"], "trainer: .*abacus"),
        (["model=lexnet", "data=semeval"], "holds no term pairs"),
        (["features=full"], "are for sentence models"),
        (["resume=nowhere"], "no run or sweep to resume"),
    ],
)
def test_a_mistake_gets_one_line(command, small, tmp_path, arguments, cause):
    for name, text in {"empty.txt": "", "liste é (2).txt": "Apples, pears and plums.", "v.txt": "a 1 2\n"}.items():
        (tmp_path / name).write_text(text)
    given = {argument.split("=")[0] for argument in arguments}
    outcome = command("train", *(a for a in small if a.split("=")[0] not in given), *arguments)
    assert re.search(cause, outcome.cause())
    assert not list(tmp_path.rglob("model.json"))


def test_a_sweep_outlives_a_failing_job_and_evaluation_takes_its_best(command, small, files, tmp_path):
    outcome = command("train", *small, "model=add,gac", "-m", "model.min_pairs=1,999")
    assert "2 of 4 jobs failed" in outcome.cause()
    (sweep,) = (tmp_path / "outputs").iterdir()
    rows = summary(sweep)
    assert [(row["model"], row["model.min_pairs"], row["status"]) for row in rows] == [
        (model, *rest) for model in ("add", "gac") for rest in (("1", "finished"), ("999", "failed"))
    ]
    best = min((row for row in rows if row["val_loss"]), key=lambda row: float(row["val_loss"]))["run"]
    assert not re.search("[=, ]", best)
    assert best in command("evaluate", f"data.path={files.rated}", "logger=csv").ok().err
    assert relatum.load(sweep).folder.parent.samefile(best)
    assert len({path.stat().st_ino for path in sweep.glob("*/model/vectors.safetensors")}) == 1


def test_one_command_scores_every_job_of_a_sweep_into_a_narrow_table_and_a_report(command, small, files, tmp_path):
    assert "there is none" in command("evaluate", "jobs=all").cause()
    grid = "model=add,gac", "lr=0.01,0.0001", "optimizer.weight_decay=0,0.5"
    trained = command("train", *small, "-m", *grid, "hydra.sweep.dir=outputs/é (1)").ok()
    scored = command("evaluate", "jobs=all", f"data.path={files.rated}", "logger=csv", "hydra.run.dir=scores").ok()
    rows = summary(tmp_path / "scores")
    assert [row["scored"] for row in rows] == [row["run"] for row in summary(tmp_path / "outputs" / "é (1)")]
    alone = command(
        "evaluate", f"run={rows[-1]['scored']}", f"data.path={files.rated}", "logger=csv", "hydra.run.dir=1"
    )
    assert float(rows[-1]["spearman"]) == pytest.approx(json.loads(Path("1/metrics.json").read_text())["spearman"])
    (starred,) = (int(line.split()[0]) for line in scored.out.splitlines() if line.rstrip().endswith("*"))
    assert rows[starred]["val_loss"] == min((row["val_loss"] for row in rows), key=float)
    lines = (line for outcome in (trained, scored, alone) for line in outcome.out.splitlines())
    assert max(len(line) for line in lines if "run=" not in line) <= 80
    page = Path("scores/scores.html").read_text("utf-8")
    assert "ρ against dimension" in page and "Every evaluation" in page and "Training runs" in page


def test_a_table_too_wide_for_the_terminal_keeps_every_number_whole(capsys):
    rows = [{"job": job} | {f"a_long_name_{n}": 1000 * job + n for n in range(20)} for job in (1, 2)]
    show_table(rows, "Wide")
    printed = capsys.readouterr().out
    assert max(map(len, printed.splitlines())) <= 80
    assert {str(item) for row in rows for pair in row.items() for item in pair} <= set(printed.split())


def test_a_recipe_ends_with_test_scores_beside_the_published_ones(command, small, benchmarks, tmp_path):
    command("train", "-m", "experiment=takase2016", *small, "model=gac", "lr=0.025,0.0025", "hydra.sweep.dir=s").ok()
    (row,) = csv.DictReader((tmp_path / "s" / "results.csv").read_text().splitlines())
    assert (row["model"], row["published"], len(summary(tmp_path / "s"))) == ("gac", "0.37", 2)
    assert list(json.loads((tmp_path / "s" / "0" / "metrics.json").read_text())) == ["val_loss"]


def test_seed_zero_seeds_the_run(command, small):
    for run, seed in (("a", 0), ("b", 0), ("c", 1)):
        command("train", *small, "model=lstm", f"seed={seed}", f"hydra.run.dir={run}").ok()
    torch.testing.assert_close(weights("a"), weights("b"), rtol=0, atol=0)
    assert not torch.equal(*(weights(run)["network.from_word.weight"] for run in "ac"))
    assert set(weights("a")) == {"network.from_word.weight", "network.from_state.weight"}  # no frozen vectors


def test_a_diverged_run_saves_no_model(command, small, files, tmp_path):
    outcome = command("train", *small, "model=lexnet", f"data.path={files.pairs}", "lr=1e30", "hydra.run.dir=run")
    assert "diverged" in outcome.cause()
    assert not (tmp_path / "run" / "model").exists()


@pytest.mark.parametrize("model", ["gac", "lexnet"])
@pytest.mark.parametrize("stop", [4, 5])
def test_stopping_and_resuming_changes_nothing(command, small, files, model, stop):
    """Both models have five steps an epoch here, so one stop is within an epoch and one at its end."""
    options = [
        *small,
        f"model={model}",
        *(["optimizer.batch_size=2"] if model == "gac" else [f"data.path={files.pairs}", "optimizer.batch_size=28"]),
    ]
    command("train", *options, "trainer.max_steps=12", "hydra.run.dir=whole").ok()
    command("train", *options, f"trainer.max_steps={stop}", "hydra.run.dir=parts").ok()
    assert "did not begin with this lr" in command("train", "resume=parts", "lr=0.5").cause()
    command("train", "resume=parts", "trainer.max_steps=12").ok()
    torch.testing.assert_close(weights("parts"), weights("whole"), rtol=0, atol=0)
    assert Path("parts/metrics.json").read_text() == Path("whole/metrics.json").read_text()


def test_sigterm_leaves_a_checkpoint_and_a_resumed_sweep_skips_finished_jobs(command, small, monkeypatch, tmp_path):
    options, step = ["-m", *small, "model=add,gac", "optimizer.batch_size=2"], Learner.training_step

    def interrupted(self, *arguments):
        if self.global_step == 6:
            os.kill(os.getpid(), signal.SIGTERM)
        return step(self, *arguments)

    command("train", *options, "hydra.sweep.dir=whole").ok()
    with monkeypatch.context() as patch:
        patch.setattr(Learner, "training_step", interrupted)
        assert "resume=" in command("train", *options, "hydra.sweep.dir=parts").cause()
    assert torch.load("parts/1/checkpoints/last.ckpt", weights_only=True)["global_step"] == 7
    assert "parts/0 has finished already" in command("train", "resume=parts").ok().err
    assert [row["val_loss"] for row in summary(tmp_path / "parts")] == [
        row["val_loss"] for row in summary(tmp_path / "whole")
    ]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("trainer", ["gpu", "ddp"])
def test_a_gpu_learns_what_the_cpu_learns(train, files, trainer):
    for options in (["model=gac"], ["model=nocomp"], ["model=lexnet", f"data.path={files.pairs}"]):
        cpu, gpu = (
            json.loads((train(*options, *more) / "metrics.json").read_text()) for more in ([], [f"trainer={trainer}"])
        )
        assert gpu["val_loss"] == pytest.approx(cpu["val_loss"], rel=0.1)


def test_python_has_the_programs_too(small, files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = relatum.train(*small, "model=add")
    scored = relatum.evaluate(f"run={run}", f"data.path={files.rated}", "logger=csv")
    assert "spearman" in json.loads((scored / "metrics.json").read_text())
    assert "Test scores" in relatum.report(run).read_text()
    with pytest.raises(relatum.RelatumError, match="Unknown key"):
        relatum.train("dimm=1")


def test_evaluation_never_scores_the_training_rows_or_ignores_a_key(command, pair_run, sentence_run, files, tmp_path):
    command(
        "evaluate", "task=pairs", f"run={pair_run}", f"data.path={files.pairs}", "logger=csv", "hydra.run.dir=e"
    ).ok()
    assert json.loads((tmp_path / "e" / "metrics.json").read_text())["train_test_overlap"] == 0
    outcome = command("evaluate", "task=semeval", f"run={sentence_run}", "features=full", "logger=csv")
    assert "trained with features=embeddings" in outcome.cause()


def test_with_no_run_evaluation_trains_the_default_first(command, small, files, monkeypatch):
    monkeypatch.setattr(training, "compose", lambda program, overrides: compose(program, [*overrides, *small]))
    outcome = command("evaluate", "task=pairs", f"data.path={files.pairs}", "logger=csv").ok()
    assert "model=lexnet is trained first" in outcome.err
    assert "weighted_f1" in outcome.out
