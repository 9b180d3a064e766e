"""W&B, by reading back offline runs. The programs run as a user's would, with no login."""

import json
import struct
import subprocess
import sys
from collections import defaultdict

import pytest
import wandb
from wandb.proto.wandb_internal_pb2 import Record

from relatum.app.dashboard import workspace
from relatum.app.tracking import is_logged_in

BLOCK, HEADER = 32768, 7


@pytest.fixture
def logged_out(tmp_path, monkeypatch, server):
    for name in ("WANDB_MODE", "WANDB_API_KEY", "NETRC"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("WANDB_BASE_URL", server[1])
    monkeypatch.chdir(tmp_path)
    wandb.teardown()  # it reads its settings once
    yield
    wandb.teardown()
    assert server[2] == []


def program(*arguments):
    command = [sys.executable, "-m", "relatum", *map(str, arguments)]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)


def records(folder):
    """The records of the one run in `folder`, by kind. The file is in LevelDB's log format."""
    (path,) = folder.glob("wandb/offline-run-*/*.wandb")
    data, at, message, found = path.read_bytes(), HEADER, b"", defaultdict(list)
    while at + HEADER <= len(data):
        if BLOCK - at % BLOCK < HEADER:
            at += BLOCK - at % BLOCK
        _, size, kind = struct.unpack_from("<IHB", data, at)
        message, at = message + data[at + HEADER : at + HEADER + size], at + HEADER + size
        if kind in (1, 4):  # whole, or the last fragment
            record, message = Record.FromString(message), b""
            found[record.WhichOneof("record_type")].append(getattr(record, record.WhichOneof("record_type")))
    return found


def values(items):
    return {item.key or item.nested_key[0]: json.loads(item.value_json) for item in items}


def logged(run):
    return {key for row in run["history"] for key in values(row.item)}


def test_a_sweep_on_two_ranks_gives_one_run_a_job_in_one_group(logged_out, small, train, tmp_path):
    options = [*small[:-1], "-m", "model.min_pairs=1,999,2", "trainer=ddp_cpu", "hydra.sweep.dir=sweep"]
    assert "1 of 3 jobs failed" in program("train", *options).stderr
    runs = [records(tmp_path / "sweep" / job) for job in "012"]
    assert {run["run"][0].run_group for run in runs} == {"sweep"}
    assert len({run["run"][0].run_id for run in runs}) == 3
    assert [run["exit"][0].exit_code for run in runs] == [0, 1, 0]
    assert values(runs[0]["run"][0].config.update)["dim"] == 16
    assert {"train_loss", "val_loss", "examples_per_second", "plots/gates", "tables/similarities"} <= logged(runs[0])
    assert len(list(tmp_path.rglob("model.json"))) == 2
    two_ranks, one = (
        json.loads((run / "metrics.json").read_text()) for run in (tmp_path / "sweep" / "0", train("model=gac"))
    )
    assert two_ranks["val_loss"] == pytest.approx(one["val_loss"], rel=0.01)


def test_an_evaluation_is_tied_to_its_run_and_no_sentence_or_weight_is_sent(logged_out, small, files, tmp_path):
    options = [*small[:-1], "model=lexnet", f"data.path={files.pairs}", "trainer.max_epochs=2", "hydra.run.dir=run"]
    assert (
        program("train", *options).returncode
        == program("evaluate", "task=pairs", "run=run", "hydra.run.dir=scored").returncode
        == 0
    )
    trained, scored = records(tmp_path / "run"), records(tmp_path / "scored")
    assert values(scored["run"][0].config.update)["training_run"] == trained["run"][0].run_id
    assert scored["run"][0].run_group == trained["run"][0].run_group
    assert "weighted_f1" in {key for summary in scored["summary"] for key in values(summary.update)}
    assert {"plots/confusion_matrix", "tables/top_paths"} <= logged(scored)
    sent = [path for path in tmp_path.glob("*/wandb/**/*") if path.is_file()]
    assert "is part of the" in (tmp_path / "scored" / "predictions.tsv").read_text()
    assert not any(b"is part of the" in path.read_bytes() for path in sent)
    assert (
        program("evaluate", "task=pairs", "run=run", "logger.upload_sentences=true", "hydra.run.dir=sent").returncode
        == 0
    )
    assert any(b"is part of the" in path.read_bytes() for path in tmp_path.glob("sent/wandb/**/*.table.json"))
    assert "model" not in {artifact.type for artifact in trained["artifact"]}


def test_a_login_is_found_where_wandb_keeps_it(logged_out, server, tmp_path, command):
    assert not is_logged_in()
    assert "wandb login" in command("dashboard", "team").cause()
    (tmp_path / ".netrc").write_text(f"machine {server[1].removeprefix('http://')}\nlogin user\npassword key\n")
    assert is_logged_in()


def test_a_server_that_is_named_only_in_wandbs_settings_file_is_seen(logged_out, server, tmp_path, monkeypatch):
    monkeypatch.delenv("WANDB_BASE_URL")
    (tmp_path / ".config" / "wandb").mkdir(parents=True)
    (tmp_path / ".config" / "wandb" / "settings").write_text(f"[default]\nbase_url = {server[1]}\n")
    (tmp_path / ".netrc").write_text(f"machine {server[1].removeprefix('http://')}\nlogin user\npassword key\n")
    assert is_logged_in()


def test_wandb_offline_is_obeyed_with_a_login(logged_out, small, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_API_KEY", "a" * 40)
    subprocess.run([sys.executable, "-m", "wandb", "offline"], check=True)
    assert program("train", *small[:-1], "model=add", "hydra.run.dir=run").returncode == 0
    assert "tables/similarities" in logged(records(tmp_path / "run"))


def test_training_goes_on_offline_when_the_server_fails(logged_out, server, small, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_API_KEY", "a" * 40)
    monkeypatch.setenv("WANDB_INIT_TIMEOUT", "2")
    done = program("train", *small[:-1], "model=add", "hydra.run.dir=run")
    assert (done.returncode, "Going on offline" in done.stderr, bool(server[2])) == (0, True, True), done.stderr
    assert "tables/similarities" in logged(records(tmp_path / "run"))
    server[2].clear()


def test_the_dashboard_plots_what_runs_log():
    pytest.importorskip("wandb_workspaces")
    layout = workspace("team", "relatum")._to_model().model_dump_json()
    assert all(name in layout for name in ("val_loss", "trainer/global_step", "spearman", "plots/gates"))
