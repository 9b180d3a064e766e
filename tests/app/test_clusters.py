"""Several ranks, several jobs at once, and several hosts, all on loopback."""

import csv
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import torch

from relatum import RelatumError
from relatum.annotation import shards
from relatum.annotation.annotator import Annotator
from relatum.annotation.shards import CorpusSettings
from relatum.annotation.vocabulary import build_vocabulary
from relatum.app import placement
from relatum.pairs import path_index
from relatum.pairs.sources import open_paths
from relatum.patterns.mining import mine_patterns
from relatum.runtime import workers
from relatum.storage.cache import file_digest

RELATUM = [sys.executable, "-m", "relatum", "train"]


def val_loss(run):
    return json.loads(Path(run, "metrics.json").read_text())["val_loss"]


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return str(listener.getsockname()[1])


@pytest.mark.parametrize("launcher", ["torchrun", "srun"])
def test_two_nodes_give_one_run_with_the_figures_of_one_process(small, pattern_run, tmp_path, launcher):
    options = [*small, "model=gac", "trainer=ddp_cpu", "trainer.devices=1", "trainer.num_nodes=2", "hydra.run.dir=run"]
    port, nodes = free_port(), []
    for rank in "01":
        environment = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "OMP_NUM_THREADS": "1"}
        command = [*RELATUM, *options]
        if launcher == "torchrun":
            place = [f"--node-rank={rank}", "--master-addr=127.0.0.1", f"--master-port={port}"]
            command[1:1] = ["-m", "torch.distributed.run", "--nnodes=2", *place]
        else:
            counts = dict.fromkeys(("SLURM_NTASKS", "SLURM_STEP_NUM_TASKS", "SLURM_NNODES"), "2")
            environment |= counts | {"SLURM_PROCID": rank, "SLURM_NODEID": rank, "SLURM_LOCALID": "0"}
            environment |= {"SLURM_NTASKS_PER_NODE": "1", "SLURM_JOB_NAME": "test"}
        nodes.append(subprocess.Popen(command, cwd=tmp_path, env=os.environ | environment, stdout=subprocess.PIPE))
    assert [b"Saved run=" in node.communicate(timeout=200)[0] for node in nodes] == [True, False]
    assert [node.returncode for node in nodes] == [0, 0]
    assert len(list(tmp_path.rglob("model.json"))) == 1
    assert val_loss(tmp_path / "run") == pytest.approx(val_loss(pattern_run), rel=0.05)


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_jobs_side_by_side_build_each_stage_once(small, pattern_run, pipeline, tmp_path, launcher):
    pytest.importorskip("submitit")
    options = ["-m", *small, "model=gac", "model.min_pairs=1,999", f"corpus.pipeline={pipeline}"]
    options += [f"hydra/launcher={launcher}", "hydra.sweep.dir=sweep"]
    environment = os.environ | {"RELATUM_CACHE": str(tmp_path / "cache"), "OMP_NUM_THREADS": "1"}
    done = subprocess.run([*RELATUM, *options], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stderr.endswith("Error: 1 of 2 jobs failed.\n")
    rows = list(csv.DictReader((tmp_path / "sweep" / "summary.csv").read_text().splitlines()))
    assert [row["status"] for row in rows] == ["finished", "failed"]
    assert val_loss(tmp_path / "sweep" / "0") == pytest.approx(val_loss(pattern_run), rel=1e-3)
    assert "".join(log.read_text() for log in tmp_path.glob("sweep/*/train.log")).count("Tagging") == 1


def test_jobs_side_by_side_each_hold_a_gpu_of_their_own(tmp_path, monkeypatch):
    held, clashes, current = set(), [], threading.local()
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", lambda number: setattr(current, "gpu", number))

    def job():
        with placement.own_gpu({"trainer": {"accelerator": "gpu", "devices": 1}}, tmp_path):
            clashes.append((current.gpu, current.gpu in held))
            held.add(current.gpu)
            time.sleep(0.3)
            held.remove(current.gpu)

    jobs = [threading.Thread(target=job) for _ in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in jobs:
            step(thread)
    assert (len(clashes), set(clashes)) == (3, {(0, False), (1, False)})


def test_a_requeued_job_carries_on_by_itself(command, small, monkeypatch):
    options = [*small, "model=gac", "optimizer.batch_size=2", "hydra.run.dir=run"]
    command("train", *options, "trainer.max_steps=5").ok()
    first_epoch = Path("run/history.csv").read_text()
    monkeypatch.setenv("SLURM_RESTART_COUNT", "1")
    command("train", *options, "trainer.max_steps=10").ok()
    assert Path("run/history.csv").read_text().startswith(first_epoch)  # its timings would not come again


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as made:
        yield made.scheduler_address


def test_dask_gives_what_one_machine_gives(cluster, files, pipeline, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(shards, "SHARD_CHARACTERS", 5000)
    monkeypatch.setattr(path_index, "CHUNK", 100)

    def outputs(name, scheduler):
        monkeypatch.setenv("RELATUM_CACHE", str(tmp_path / name))
        index, corpus = open_paths(CorpusSettings(str(files.corpus), pipeline=str(pipeline), scheduler=scheduler))
        mine_patterns(corpus, build_vocabulary(corpus))
        bags = index.bags([("dog", "animal"), ("fire", "storm")], 10, index.frequent_paths(["fire", "storm", "dog"], 2))
        made = {p.relative_to(tmp_path / name): file_digest(p) for p in (tmp_path / name).glob("*/*/*")}
        return made, [bags.spell(path) for path in bags.path], bags.count.tolist()

    local = outputs("local", None)
    assert len(local[0]) > 20
    assert local[1]
    monkeypatch.setattr(workers, "_on_cores", None)
    assert outputs("dask", cluster) == local
    assert "poorly aligned" not in capfd.readouterr().err


def test_a_killed_dask_worker_loses_nothing(cluster, tmp_path):
    def square(number):
        if number == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    assert list(workers.run_all(square, zip(range(30)), "Squaring", scheduler=cluster)) == [n**2 for n in range(30)]
    assert (tmp_path / "died").exists()


def test_a_missing_scheduler_gets_one_line(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with pytest.raises(RelatumError, match="No Dask scheduler answers"):
        list(workers.run_all(abs, [(1,)], "Nothing", scheduler=f"tcp://127.0.0.1:{free_port()}"))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_annotator_on_a_gpu_agrees_with_the_cpu(files, pipeline):
    lines = files.corpus.read_text().splitlines()
    cpu, gpu = (Annotator(pipeline, True, gpu=gpu)(lines) for gpu in (False, True))
    assert (cpu.head == gpu.head).mean() > 0.995
    assert np.mean(np.array(cpu["tag"].strings()) == gpu["tag"].strings()) > 0.995


@pytest.mark.parametrize("trainer", ["ddp_cpu", *(["gpu", "ddp"] if torch.cuda.is_available() else [])])
def test_the_transformer_models_train_on_several_ranks(train, files, tiny, wordnet, trainer):
    teachers = [f"model.teachers.{role}={tiny}" for role in ("encoder", "entailment")]
    for options in (
        ["model=marker", f"data.path={files.sentences}", f"model.backbone.name={tiny}", "model.backbone.dropout=0"],
        ["model=gac_distilled", *teachers, "optimizer.steps=10"],
    ):
        assert val_loss(train(*options, f"trainer={trainer}")) == pytest.approx(val_loss(train(*options)), rel=0.05)
