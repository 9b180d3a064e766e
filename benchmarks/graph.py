"""From a folder of 8M words to the finished file: `relatum graph` against `nlp.pipe` without NER, on every core each.

The baseline's rate is taken on an eighth of the text. Then one document is added, and each view of the page is timed.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import joblib
import spacy
from threadpoolctl import threadpool_limits

import relatum
from benchmarks.timing import note, paragraphs, require, timed
from relatum.app.page.server import make_app
from relatum.backbones.entailment import DEFAULT_MODEL
from relatum.backbones.pretrained import load_model

WORDS, FILE_PARAGRAPHS, BASELINE_SHARE = 8_000_000, 20, 8
BATCH_SIZE = 64


def _stock(pipeline: Path, texts: list[str]) -> float:
    nlp = spacy.load(pipeline, exclude=["ner"])
    with threadpool_limits(1):
        return timed(sum, map(len, nlp.pipe(texts, batch_size=BATCH_SIZE)))[1]


def views(graph: relatum.Graph) -> dict[str, int]:
    """Milliseconds, each on the largest thing that it can show."""
    client = make_app(graph).test_client()
    top, link = client.get("/index.json").get_json(), client.get("/review.json").get_json()["link"]
    branch = client.get("/taxonomy.json").get_json()["branches"][0]
    addresses = {
        "overview": ["/"],
        "search": [f"/search?few&q={text}" for text in ("s", "th", "the", "united st", "of the", "zq")],
        "entity": [f"/entity/{top['entities'][0]['id']}"],
        "relation": [f"/relation/{top['relations'][0]['id']}"],
        "links": [f"/links?kind={kind}" for kind in ("asserted", "hedged", "contested")],
        "link": [f"/link/{link['id']}"],
        "taxonomy": ["/taxonomy", f"/taxonomy?under={branch['id']}"],
        "review": ["/review", f"/review?relation={top['relations'][0]['id']}"],
        "corrections": ["/corrections"],
    }
    answers = {name: [timed(client.get, address) for address in own] for name, own in addresses.items()}
    require(all(reply.status_code == 200 for own in answers.values() for reply, _ in own), "a view failed")
    answers["accept"] = [timed(client.post, "/correct", json={"action": "accept", "id": link["id"]})]
    return {name: round(1000 * max(seconds for _, seconds in own)) for name, own in answers.items()}


def run(corpus: str | None) -> dict[str, Any]:
    text, words, pipeline, cores = [], 0, relatum.find_pipeline(), joblib.cpu_count()
    for paragraph in paragraphs(corpus, 7 * WORDS):
        if words < WORDS:
            text.append(paragraph)
            words += paragraph.count(" ") + 1
    shares = [text[core :: cores * BASELINE_SHARE] for core in range(cores)]
    slowest = max(joblib.Parallel(cores)(joblib.delayed(_stock)(pipeline, share) for share in shares))
    note(f"nlp.pipe: {(baseline := slowest * BASELINE_SHARE):.0f} s for {words:,} words")
    load_model(DEFAULT_MODEL)  # so that no download is timed
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "documents")).mkdir()
        target, environment = Path(scratch, "kb.relatum"), os.environ | {"RELATUM_CACHE": str(Path(scratch, "cache"))}
        command = [sys.executable, "-m", "relatum", "graph", folder, "-o", target, "--pipeline", pipeline]
        starts, seconds = range(0, len(text), FILE_PARAGRAPHS), []
        for batch in (starts[1:], starts[:1]):
            for start in batch:
                (folder / f"{start}.txt").write_text("\n\n".join(text[start : start + FILE_PARAGRAPHS]), "utf-8")
            began = time.perf_counter()
            subprocess.run(command, env=environment, check=True)
            seconds.append(time.perf_counter() - began)
        graph = relatum.open_graph(target)
        figures = graph.summary() | {"megabytes": round(target.stat().st_size / 1e6), "view_ms": views(graph)}
    timings = {"baseline_seconds": baseline, "seconds": seconds[0], "one_more_seconds": seconds[1]}
    timings["ratio"] = baseline / seconds[0]
    return {"words": words, **figures} | {name: round(value, 1) for name, value in timings.items()}
