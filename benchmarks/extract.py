"""Text in, facts out: `relatum.extract` against `nlp.pipe` without NER and textacy's triples, on one core each."""

from typing import Any

import spacy
from textacy.extract import subject_verb_object_triples
from threadpoolctl import threadpool_limits

import relatum
from benchmarks.annotate import BATCH_SIZES, CHARACTERS
from benchmarks.timing import note, paragraphs, require, timed


def run(corpus: str | None) -> dict[str, Any]:
    text, pipeline = paragraphs(corpus, CHARACTERS), relatum.find_pipeline()

    def stock(texts: list[str], batch_size: int) -> tuple[list[tuple[int, str]], float]:
        nlp = spacy.load(pipeline, exclude=["ner"])
        triples = (
            (number, triple.verb[-1].text)
            for number, doc in enumerate(nlp.pipe(texts, batch_size=batch_size))
            for triple in subject_verb_object_triples(doc)
        )
        return timed(list, triples)

    with threadpool_limits(1):
        theirs, baseline = stock(text, min(BATCH_SIZES, key=lambda size: stock(text[:256], size)[1]))
        note(f"nlp.pipe and textacy: {len(theirs):,} triples in {baseline:.1f} s")
        list(relatum.extract(texts=["Loading takes a moment."]))
        ours, seconds = timed(list, relatum.extract(texts=text))
    everything = relatum.extract(texts=text, min_confidence=0)
    verbs = {(int(fact.document), word) for fact in everything for word in fact.relation.split()}
    shared = sum(triple in verbs for triple in theirs) / len(theirs)
    require(shared > 0.8, f"only {shared:.0%} of textacy's verbs are in a fact")
    words = sum(paragraph.count(" ") + 1 for paragraph in text)
    return {
        "words": words,
        "facts": len(ours),
        "baseline_triples": len(theirs),
        "baseline_verbs_found": round(shared, 2),
        "words_per_second": round(words / seconds),
        "ratio": round(baseline / seconds, 1),
    }
