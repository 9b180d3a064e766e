"""Each stage's time and peak memory, from an empty cache: `python -m benchmarks.scaling CORPUS…`.

A stage runs in a process of its own, and is timed without its imports. Memory is the peak sum over
its processes, less mapped files, which the system takes back when it needs room. Tagging is the
alternative to parsing, so it has a cache to itself.
"""

import argparse
import json
import multiprocessing
import os
import sys
import tempfile
import time
from contextlib import chdir, redirect_stdout
from typing import Any

from benchmarks.timing import private_memory
from relatum.annotation.pipelines import DEFAULT_PIPELINE, find_pipeline

STAGES = ("parse", "vocabulary", "vectors", "patterns", "gac", "path_index", "paths", "tag")


def run_stage(name: str, path: str, pipeline: str, times: Any) -> None:
    import relatum.training.fitting
    from relatum.annotation.shards import CorpusSettings, annotate
    from relatum.annotation.vocabulary import build_vocabulary
    from relatum.pairs.datasets import distinct_pairs, load_pairs
    from relatum.pairs.sources import open_paths
    from relatum.patterns.mining import mine_patterns
    from relatum.training.labels import DataSettings
    from relatum.vectors.stage import VectorSettings, fitted_vectors

    source = CorpusSettings(path, pipeline=pipeline, parse=name != "tag")
    options = [
        f"corpus.path={path}",
        f"corpus.pipeline={pipeline}",
        "corpus.parse=true",
        "vectors=word2vec",
        "vectors.epochs=5",
    ]
    stages = {
        "parse": lambda: annotate(source, parse=True),
        "vocabulary": lambda: build_vocabulary(annotate(source)),
        "vectors": lambda: fitted_vectors(VectorSettings("word2vec", epochs=5), annotate(source), 300),
        "patterns": lambda: mine_patterns(annotate(source), build_vocabulary(annotate(source))),
        "gac": lambda: relatum.train("model=gac", *options, "hydra.run.dir=run"),
        "path_index": lambda: open_paths(source),
        "paths": lambda: open_paths(source)[0].bags(distinct_pairs(load_pairs(DataSettings("bless"))), 100),
        "tag": lambda: annotate(source),
    }
    start = time.perf_counter()
    with redirect_stdout(sys.stderr):
        stages[name]()
    times.put(time.perf_counter() - start)


def measure(name: str, corpus: str, pipeline: str) -> dict[str, float]:
    context = multiprocessing.get_context("spawn")
    times, peak = context.SimpleQueue(), 0
    process = context.Process(target=run_stage, args=(name, corpus, pipeline, times))
    process.start()
    while process.is_alive():
        peak = max(peak, private_memory(process.pid))
        process.join(0.25)
    if process.exitcode:
        sys.exit(f"The stage {name} failed.")
    return {"seconds": round(times.get(), 1), "gigabytes": round(peak / 1e9, 2)}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scaling", description=__doc__)
    parser.add_argument("corpora", nargs="+", metavar="CORPUS", type=os.path.abspath)
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES)
    parser.add_argument("--cache", type=os.path.abspath, help="a folder in which to keep what the stages build")
    arguments, pipeline = parser.parse_args(), str(find_pipeline(DEFAULT_PIPELINE))
    for corpus in arguments.corpora:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for name in arguments.stages:
                os.environ["RELATUM_CACHE"] = f"{folder}/tags" if name == "tag" else arguments.cache or folder
                print(json.dumps({"corpus": corpus, "stage": name} | measure(name, corpus, pipeline)), flush=True)


if __name__ == "__main__":
    main()
