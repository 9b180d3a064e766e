"""Distinct raw strings in, vectors out: `builtin:patterns` against its teacher in sentence-transformers.

The strings are the relations of the corpus's facts as it words them, rare ones included, in four styles that users'
lists have. The baseline gets a sample of them, its best batch size, and bf16 where the processor has it. The two must
agree on which phrases are alike; for that the teacher reads each as "X phrase Y", or it would group them by style.
"""

from itertools import cycle
from typing import Any

import numpy as np
import torch

import relatum
from benchmarks.timing import note, paragraphs, precisions, require, timed
from relatum.patterns.similarity import spearman
from relatum.runtime.arrays import unit_length

TEACHER = "sentence-transformers/all-mpnet-base-v2"
CHARACTERS, SAMPLE, BATCHES = 8_000_000, 2000, (64, 256)
STYLES = (str, str.capitalize, "X {} Y".format, lambda phrase: phrase.replace(" ", "_"))


def run(corpus: str | None) -> dict[str, Any]:
    from sentence_transformers import SentenceTransformer

    facts = relatum.extract(texts=paragraphs(corpus, CHARACTERS), whole=True, min_confidence=0)
    phrases = dict.fromkeys(fact.relation for fact in facts)
    styled = {style(phrase): phrase for style, phrase in zip(cycle(STYLES), phrases)}
    strings = list(styled)
    model = relatum.load("builtin:patterns")
    np.random.default_rng(0).shuffle(strings)
    model.encode(["warms up"])
    ours, seconds = timed(model.encode, strings)
    figures = {"strings": len(strings), "per_second": round(len(strings) / seconds)}

    sample = strings[:SAMPLE]
    for name, bf16 in precisions().items():
        dtype = torch.bfloat16 if bf16 else torch.float32
        teacher = SentenceTransformer(TEACHER, device="cpu", model_kwargs={"dtype": dtype})
        teacher.encode(sample[:64])
        least = min(timed(teacher.encode, sample, batch_size=size)[1] for size in BATCHES)
        note(f"sentence-transformers, {dtype}: {len(sample) / least:.0f} a second")
        figures |= {"baseline_per_second": round(len(sample) / least)}
        figures[name] = round(figures["per_second"] * least / len(sample), 1)
    theirs = teacher.encode([f"X {styled[string]} Y" for string in sample[:300]])
    a, b = (unit_length(np.asarray(vectors[:300], np.float32)) for vectors in (ours, theirs))
    agreement = spearman(*((v @ v.T)[np.triu_indices(len(v), 1)] for v in (a, b)))
    require(agreement > 0.2, f"their similarities correlate by only {agreement:.2f}")
    return figures | {"agreement": round(agreement, 2)}
