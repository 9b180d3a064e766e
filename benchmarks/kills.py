"""Kill a sweep at random moments, run it again, and compare its models with an undisturbed sweep's.

    python -m benchmarks.kills CORPUS [KILLS]

Each trial has an empty cache and one thread, and one runs on each core. The moments are spread evenly over
the undisturbed sweep's length, so that they fall in all its stages.
"""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib

from relatum.annotation.pipelines import DEFAULT_PIPELINE, find_pipeline
from relatum.storage.cache import file_digest

SETTINGS = ["model=gac,lexnet", "dim=50", "vectors=word2vec", "vectors.workers=1", "corpus.workers=1", "logger=csv"]
SETTINGS += ["corpus.parse=true", "optimizer.steps=200"]


def start(folder: Path, settings: list[str]) -> subprocess.Popen[bytes]:
    began = (folder / "sweep" / "arguments.json").exists()
    arguments = ["resume=sweep"] if began else ["-m", *settings, "hydra.sweep.dir=sweep"]
    environment = os.environ | {"RELATUM_CACHE": str(folder / "cache"), "OMP_NUM_THREADS": "1"}
    with (folder / "log").open("ab") as log:
        command = [sys.executable, "-m", "relatum", "train", *arguments]
        return subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True)


def finish(folder: Path, settings: list[str]) -> dict[str, str]:
    """The digest of every file of the models and their figures."""
    if start(folder, settings).wait():
        sys.exit((folder / "log").read_text())
    files = [*folder.glob("sweep/*/model/*"), *folder.glob("sweep/*/metrics.json")]
    return {str(path.relative_to(folder)): file_digest(path) for path in files}


def stage(folder: Path) -> str:
    building = [path.parent.name for path in folder.glob("cache/*/*.partial")]
    jobs = sorted(path.parent for path in folder.glob("sweep/*/run.json"))
    if building or not jobs:
        return building[0] if building else "starting"
    marks = {"finishing": "model", "saving": ".model.partial", "training": "history.csv", "preparing": "."}
    return f"job {jobs[-1].name}: {next(name for name, mark in marks.items() if (jobs[-1] / mark).exists())}"


def main(corpus: str, kills: str = "20") -> None:
    settings = [
        *SETTINGS,
        f"corpus.path={Path(corpus).resolve()}",
        f"corpus.pipeline={find_pipeline(DEFAULT_PIPELINE)}",
    ]
    for _ in range(2):  # the first may have had to compile
        with tempfile.TemporaryDirectory() as folder:
            began = time.perf_counter()
            expected, seconds = finish(Path(folder), settings), time.perf_counter() - began

    def trial(moment: float) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            process = start(Path(folder), settings)
            time.sleep(moment)
            os.killpg(process.pid, signal.SIGKILL)
            if process.wait() == 0:  # too late
                return trial(0.9 * moment)
            report = {"seconds": round(moment, 1), "stage": stage(Path(folder))}
            differing = sorted({name for name, _ in finish(Path(folder), settings).items() ^ expected.items()})
        print(json.dumps(report | {"differing": differing}), flush=True)
        return not differing

    draw = random.Random(0).random
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        same = sum(pool.map(trial, [(n + draw()) / int(kills) * seconds for n in range(int(kills))]))
    print(json.dumps({"kills": int(kills), "identical": same, "files": len(expected)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
