"""Each stage's time and peak memory, from an empty cache.

    python -m benchmarks.scaling CORPUS [CORPUS…]

A stage runs in a process of its own, and is timed without its imports. Memory is the peak sum over
its processes, less mapped files, which the system takes back when it needs room.
"""

import json
import multiprocessing
import os
import sys
import tempfile
import time
from contextlib import redirect_stdout
from typing import Any

from benchmarks.timing import private_memory
from relatum.corpus.pipelines import DEFAULT_PIPELINE, find_pipeline

STAGES = ("tag", "vocabulary", "vectors", "patterns", "gac", "parse", "path index", "paths")
TO_A_GAC = STAGES[:5]


def run_stage(name: str, path: str, pipeline: str, times: Any) -> None:
    import relatum.app.fitting
    from relatum.corpus.shards import annotate
    from relatum.corpus.sources import CorpusSettings
    from relatum.corpus.vocabulary import build_vocabulary
    from relatum.labels import DataSettings
    from relatum.pairs.datasets import load_pairs
    from relatum.pairs.saving import distinct_pairs
    from relatum.pairs.sources import open_paths
    from relatum.patterns.mining import mine_patterns
    from relatum.vectors.stage import VectorSettings, fitted_vectors

    source = CorpusSettings(path, pipeline=pipeline)
    options = [f"corpus.path={path}", f"corpus.pipeline={pipeline}", "vectors=word2vec", "vectors.epochs=5"]
    stages = {
        "tag": lambda: annotate(source),
        "vocabulary": lambda: build_vocabulary(annotate(source)),
        "vectors": lambda: fitted_vectors(VectorSettings("word2vec", epochs=5), annotate(source), 300),
        "patterns": lambda: mine_patterns(annotate(source), build_vocabulary(annotate(source))),
        "gac": lambda: relatum.train("model=gac", *options, f"hydra.run.dir={os.environ['RELATUM_CACHE']}/run"),
        "parse": lambda: annotate(source, parse=True),
        "path index": lambda: open_paths(source),
        "paths": lambda: open_paths(source)[0].bags(distinct_pairs(load_pairs(DataSettings("bless"))), 100),
    }
    start = time.perf_counter()
    with redirect_stdout(sys.stderr):
        stages[name]()
    times.put(time.perf_counter() - start)


def main(*corpora: str) -> None:
    context, pipeline = multiprocessing.get_context("spawn"), str(find_pipeline(DEFAULT_PIPELINE))
    for corpus in corpora:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["RELATUM_CACHE"], began = cache, time.perf_counter()
            for name in STAGES:
                times, peak = context.SimpleQueue(), 0
                process = context.Process(target=run_stage, args=(name, corpus, pipeline, times))
                process.start()
                while process.is_alive():
                    peak = max(peak, private_memory(process.pid))
                    process.join(0.25)
                if process.exitcode:
                    sys.exit(f"The stage {name} failed.")
                figures = {"seconds": round(times.get(), 1), "gigabytes": round(peak / 1e9, 2)}
                if name == TO_A_GAC[-1]:
                    figures["seconds_from_raw_text"] = round(time.perf_counter() - began)
                print(json.dumps({"corpus": corpus, "stage": name} | figures), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
