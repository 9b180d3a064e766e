"""Every use of a trained model, timed through each interface, on one item and on many.

    python -m benchmarks.survey TEXT RUN…

Commands start cold, in a process of their own, and come with their peak memory. Python calls are warm:
the median for one item, and the rate for many. The inputs are the nearby nouns of TEXT's first sentences.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import spacy

import relatum
from benchmarks.timing import paragraphs, private_memory, timed
from relatum.annotation.annotator import shared_annotator
from relatum.annotation.pipelines import DEFAULT_PIPELINE, find_pipeline
from relatum.sentences.candidates import candidate_pairs
from relatum.storage.model_folder import open_model
from relatum.storage.writing import write_table

MANY = {"patterns": 20_000, "pairs": 2000, "sentences": 1000}
MANY_FOR_A_BACKBONE = 300
COMPONENT_PARAGRAPHS = 10


def command(*arguments: Any) -> list[float]:
    """Seconds and gigabytes."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [sys.executable, "-m", "relatum", *map(str, arguments)], stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, private_memory(process.pid))
            time.sleep(0.05)
    if process.returncode:
        sys.exit(f"relatum {arguments[0]} failed.")
    return [round(time.perf_counter() - start, 1), round(peak / 1e9, 1)]


def through_commands(run: str, grain: str, items: list[Any], folder: Path) -> dict[str, Any]:
    columns = {"patterns": ["phrase"], "pairs": ["x", "y"], "sentences": ["sentence"]}[grain]
    rows = [dict(zip(columns, item if grain == "pairs" else [item], strict=True)) for item in items]
    for name, part in (("one", rows[:1]), ("many", rows)):
        write_table(folder / f"{name}.tsv", part)
    verb = "cluster" if grain == "patterns" else "classify"
    commands = {f"{verb} {name}": [verb, run, folder / f"{name}.tsv"] for name in ("one", "many")}
    if grain == "patterns":
        commands |= {"neighbours": ["neighbours", run, "is part of"], "export": ["export", run]}
    commands["report"] = ["report", run, "-o", folder / "report.html"]
    return {name: command(*arguments) for name, arguments in commands.items()}


def through_python(run: str, grain: str, items: list[Any]) -> dict[str, Any]:
    model, seconds = timed(relatum.load, run)
    call = model.encode if grain == "patterns" else model.predict
    one = median(timed(call, [item])[1] for item in items[:: len(items) // 20])
    rate = len(items) / timed(call, items)[1]
    return {"load": round(seconds, 2), "one_ms": round(1000 * one, 1), "per_second": round(rate)}


def through_spacy(run: str, text: list[str]) -> dict[str, Any]:
    nlp = spacy.load(find_pipeline(DEFAULT_PIPELINE))
    docs, finder = list(nlp.pipe(text[: COMPONENT_PARAGRAPHS + 1])), nlp.add_pipe("relatum", config={"run": run})
    finder(docs.pop())
    return {"component_tokens_per_second": round(sum(map(len, docs)) / timed(list, finder.pipe(docs))[1])}


def main(corpus: str, *runs: str) -> None:
    text = paragraphs(corpus, 600_000)
    marked = [
        sentence for *_, sentence in candidate_pairs(shared_annotator(find_pipeline(DEFAULT_PIPELINE), True)(text))
    ]
    inputs = {
        "patterns": [between for sentence in marked if (between := sentence.parts[2].strip())],
        "pairs": [sentence.entities for sentence in marked],
        "sentences": list(map(str, marked[::10])),
    }
    for run in runs:
        saved = open_model(run)
        items = list(dict.fromkeys(inputs[saved.grain]))[
            : MANY_FOR_A_BACKBONE if "backbone" in saved.settings else MANY[saved.grain]
        ]
        figures = {"model": saved.name, "items": len(items)} | through_python(run, saved.grain, items)
        figures |= {} if saved.grain == "patterns" else through_spacy(run, text)
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps(figures | through_commands(run, saved.grain, items, Path(folder))), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
