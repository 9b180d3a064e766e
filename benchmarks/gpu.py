"""Annotation and training on a GPU, beside the same machine's CPU.

    python -m benchmarks.gpu CORPUS [OVERRIDE…]

The overrides go to the two models that have a backbone. Rates leave out start-up and the first steps.
`waiting` is the share of the time between steps, in which the next batch is fetched and copied.
"""

import json
import os
import sys
import tempfile
import time
from contextlib import redirect_stdout
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

import relatum
from benchmarks.timing import timed
from relatum.annotation.pipelines import DEFAULT_PIPELINE, find_pipeline
from relatum.annotation.shards import CorpusSettings, annotate
from relatum.training.data import Step
from relatum.training.learner import Learner

JOBS = {
    "gac": ["model=gac", "dim=500", "trainer.max_steps=300"],
    "lstm": ["model=lstm", "dim=500", "trainer.max_steps=300"],
    "lexnet": ["model=lexnet", "data=bless", "trainer.max_steps=300"],
    "fusion": ["model=fusion", "data=bless", "model.lexnet.steps=1", "trainer.max_steps=60"],
    "marker": ["model=marker", "trainer.max_steps=60"],
}
WARM_STEPS = 20


def annotation(corpus: str, pipeline: str) -> None:
    for device in ("cpu", "gpu"):
        for workers in (1, None):
            with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, RELATUM_CACHE=cache):
                source = CorpusSettings(corpus, pipeline=pipeline, workers=workers, device=device)
                parsed, seconds = timed(annotate, source, parse=True)
                rate = round(parsed.tokens / seconds)
            print(json.dumps({"job": "parse", "device": device, "workers": workers, "per_second": rate}), flush=True)


def training(overrides: list[str]) -> dict[str, Any]:
    """The figures of the job's last learner."""
    steps: dict[type, list[list[float]]] = {}
    begin = Learner.on_train_batch_start

    def started(learner: Learner, step: Step, number: int) -> None:
        steps.setdefault(type(learner), []).append([len(step.batch), learner.current_epoch, time.perf_counter()])
        begin(learner, step, number)

    def ended(learner: Learner, *_: Any) -> None:
        if learner.device.type == "cuda":
            torch.cuda.synchronize()
        steps[type(learner)][-1].append(time.perf_counter())

    hooks = patch.multiple(Learner, on_train_batch_start=started, on_train_batch_end=ended, create=True)
    with tempfile.TemporaryDirectory() as folder, hooks, redirect_stdout(sys.stderr):
        _, seconds = timed(relatum.train, *overrides, "logger=csv", f"hydra.run.dir={folder}")
    sizes, epochs, starts, ends = np.array([*steps.values()][-1][WARM_STEPS:]).T
    working, waiting = (ends - starts).sum(), (starts[1:] - ends[:-1])[np.diff(epochs) == 0].sum()
    rates = {"per_second": round(sizes.sum() / (working + waiting)), "waiting": round(waiting / (working + waiting), 2)}
    return rates | {"job_seconds": round(seconds, 1)}


def main(corpus: str, *overrides: str) -> None:
    annotation(corpus, str(find_pipeline(DEFAULT_PIPELINE)))
    text = [f"corpus.path={corpus}", "corpus.parse=true", "vectors=word2vec", "vectors.epochs=1"]
    for name, job in JOBS.items():
        own = [*text, *job, *(overrides if name in ("fusion", "marker") else ())]
        training([*own, "trainer=gpu", f"trainer.max_steps={2 * WARM_STEPS}"])  # fills the cache
        for trainer in ("cpu", "gpu"):
            print(json.dumps({"job": name, "device": trainer} | training([*own, f"trainer={trainer}"])), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
