"""New text in, stated links out: `builtin:pairs` against `nlp.pipe` without NER, which only parses, on one core."""

import os
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import spacy
from threadpoolctl import threadpool_limits

import relatum
from benchmarks.annotate import BATCH_SIZES, CHARACTERS
from benchmarks.timing import paragraphs, require, timed


def run(corpus: str | None) -> dict[str, Any]:
    text, pipeline = paragraphs(corpus, CHARACTERS), relatum.find_pipeline()

    def stock(texts: list[str], batch_size: int) -> float:
        return timed(sum, map(len, spacy.load(pipeline, exclude=["ner"]).pipe(texts, batch_size=batch_size)))[1]

    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
            baseline = stock(text, min(BATCH_SIZES, key=lambda size: stock(text[:256], size)))
            Path(folder, "text.txt").write_text("\n\n".join(text), "utf-8")
            cache = {"RELATUM_CACHE": str(Path(folder, "cache"))}
            with (
                mock.patch.dict(os.environ, cache),
                mock.patch("relatum.annotation.shards.find_pipeline", lambda _: pipeline),
            ):
                links, seconds = timed(relatum.load("builtin:pairs", corpus=Path(folder, "text.txt")).discover)
    finally:
        os.sched_setaffinity(0, cores)
    require(bool(links), "no link was found")
    return {
        "words": sum(line.count(" ") + 1 for line in text),
        "links": len(links),
        "ratio": round(baseline / seconds, 1),
    }
