"""Kills, full disks and hostile files. `benchmarks/kills.py` tries many more moments."""

import bz2
import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

from relatum.storage.cache import file_digest


def digests(run):
    return {path.name: file_digest(path) for path in (*run.glob("model/*"), run / "metrics.json")}


@pytest.fixture
def options(small, pipeline):
    return [*small, "model=gac", f"corpus.pipeline={pipeline}", "hydra.run.dir=run"]


@pytest.mark.parametrize("sign", ["cache/corpus/*.partial", "run/checkpoints/last.ckpt"])
def test_after_sigkill_resuming_gives_the_undisturbed_model(command, options, pattern_run, empty_cache, tmp_path, sign):
    with subprocess.Popen([sys.executable, "-m", "relatum", "train", *options]) as process:
        while not any(tmp_path.glob(sign)) and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    assert not (tmp_path / "run" / "model").exists()
    command("train", "resume=run").ok()
    assert digests(tmp_path / "run") == digests(pattern_run)


@pytest.mark.parametrize("room", [0, 3000, 10_000, 30_000, 100_000])
def test_a_disk_that_fills_gets_one_line_and_spoils_nothing(command, options, pattern_run, empty_cache, tmp_path, room):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))  # no file may grow past this
    try:
        outcome = command("train", *options)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert "too large" in outcome.cause()
    command("train", *options).ok()
    assert digests(tmp_path / "run") == digests(pattern_run)


def test_an_archive_that_expands_without_end_is_refused(command):
    Path("text.txt.bz2").write_bytes(bz2.compress(b"a" * 1_000_000) * 3000)
    assert "expands to over 200 times" in command("train", "corpus.path=text.txt.bz2", "logger=csv").cause()


class Payload:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_a_checkpoint_runs_no_code(command, pattern_run):
    shutil.copytree(pattern_run, "run")
    torch.save({"state_dict": Payload()}, "run/checkpoints/last.ckpt")
    assert "last.ckpt is damaged" in command("train", "resume=run", "trainer.max_steps=9").cause()
    assert not Path("ran").exists()
