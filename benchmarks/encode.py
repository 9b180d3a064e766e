"""Distinct raw strings in, vectors out: `gac_distilled` against its teacher in sentence-transformers.

The strings are the corpus's patterns as it writes them. The baseline gets a sample of them, its best
batch size, and bf16 where the processor has it. The student's lessons are cut short, as its speed
does not depend on them. The two must still agree on which patterns are alike.
"""

import tempfile
from typing import Any

import numpy as np
import pyarrow.parquet as pq
import torch

import relatum
from benchmarks.timing import note, precisions, require, timed
from relatum.patterns.similarity import spearman
from relatum.patterns.windows import PATTERNS
from relatum.runtime.arrays import unit_length

TEACHER = "sentence-transformers/all-mpnet-base-v2"
SAMPLE, BATCHES = 2000, (64, 256)


def run(corpus: str | None) -> dict[str, Any]:
    from sentence_transformers import SentenceTransformer

    with tempfile.TemporaryDirectory() as folder:
        options = ["model=gac_distilled", "model.teachers.patterns=5000", "model.teachers.pairs=500", "logger=csv"]
        options += [
            "model.teachers.swapped_pairs=100",
            "optimizer.steps=200",
            "model.retention=1",  # so few pairs would only blur what the sentence encoder taught
            f"corpus.path={corpus or 'null'}",
            f"hydra.run.dir={folder}",
        ]
        model = relatum.load(relatum.train(*options))
        strings = list(dict.fromkeys(pq.read_table(model.folder / PATTERNS)["written"].to_pylist()))
    np.random.default_rng(0).shuffle(strings)
    model.encode(["warms up"])
    ours, seconds = timed(model.encode, strings)
    figures = {"strings": len(strings), "per_second": round(len(strings) / seconds)}

    sample = strings[:SAMPLE]
    for name, bf16 in precisions().items():
        dtype = torch.bfloat16 if bf16 else torch.float32
        teacher = SentenceTransformer(TEACHER, device="cpu", model_kwargs={"dtype": dtype})
        teacher.encode(sample[:64])
        theirs, least = min((timed(teacher.encode, sample, batch_size=size) for size in BATCHES), key=lambda r: r[1])
        note(f"sentence-transformers, {dtype}: {len(sample) / least:.0f} a second")
        figures |= {"baseline_per_second": round(len(sample) / least)}
        figures[name] = round(figures["per_second"] * least / len(sample), 1)
    a, b = (unit_length(np.asarray(vectors[:300], np.float32)) for vectors in (ours, theirs))
    agreement = spearman(*((v @ v.T)[np.triu_indices(len(v), 1)] for v in (a, b)))
    require(agreement > 0.2, f"their similarities correlate by only {agreement:.2f}")
    return figures | {"agreement": round(agreement, 2)}
