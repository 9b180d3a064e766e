"""The annotator against `nlp.pipe`, on one core each, both starting with empty lookup tables."""

from typing import Any

import numpy as np
import spacy
from threadpoolctl import threadpool_limits

from benchmarks.timing import note, paragraphs, precisions, require, timed
from relatum.annotation.annotator import Annotator
from relatum.annotation.pipelines import DEFAULT_PIPELINE, find_pipeline

CHARACTERS = 2_000_000
BATCH_SIZES = (16, 64, 256)


def run(corpus: str | None, parse: bool) -> dict[str, Any]:
    text, pipeline = paragraphs(corpus, CHARACTERS), find_pipeline(DEFAULT_PIPELINE)
    names = {"word": "text", "tag": "tag_", "pos": "pos_", "lemma": "lemma_"} | ({"dep": "dep_"} if parse else {})

    def stock(texts: list[str], batch_size: int) -> tuple[list[Any], float]:
        nlp = spacy.load(pipeline, exclude=["ner", *([] if parse else ["parser"])])
        return timed(lambda: list(nlp.pipe(texts, batch_size=batch_size)))

    with threadpool_limits(1):
        batch_size = min(BATCH_SIZES, key=lambda size: stock(text[:256], size)[1])
        docs, baseline = stock(text, batch_size)
        tokens = [token for doc in docs for token in doc]
        note(f"nlp.pipe, batches of {batch_size}: {len(tokens) / baseline:,.0f} tokens/s")
        Annotator(pipeline, parse)(["Compile once."])
        figures: dict[str, Any] = {"tokens": len(tokens), "baseline_tokens_per_second": round(len(tokens) / baseline)}
        for name, bf16 in precisions().items():
            ours, seconds = timed(Annotator(pipeline, parse, bf16), text)
            require(ours.tokens == len(tokens), f"{ours.tokens} tokens against {len(tokens)}")
            equal = {n: np.array(ours[n].strings()) == [getattr(t, a) for t in tokens] for n, a in names.items()}
            equal |= {"head": ours.head == [t.head.i - t.i for t in tokens]} if parse else {}
            agreement = {n: round(float(same.mean()), 5) for n, same in equal.items()}
            require(min(agreement.values()) >= 0.995, str(agreement))
            figures |= {
                "tokens_per_second": round(len(tokens) / seconds),
                name.replace("ratio", "agreement"): agreement,
            }
            figures[name] = round(baseline / seconds, 1)
    return figures
