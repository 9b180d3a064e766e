"""How many annotating workers one reader can feed: `python -m benchmarks.readers [FILE…]`.

For the first pieces of each file, this times the reading, which one process does, and the converting
and annotating, which the workers do. Without a file it takes the built-in sample, a .bz2 wiki dump.
"""

import json
import pickle
import sys
from itertools import islice

import torch

from benchmarks.timing import timed
from relatum.annotation.annotator import shared_annotator
from relatum.annotation.pipelines import DEFAULT_PIPELINE, find_pipeline
from relatum.annotation.shards import CorpusSettings, annotate_piece, pieces


def main(names: list[str]) -> None:
    torch.set_num_threads(1)
    pipeline = find_pipeline(DEFAULT_PIPELINE)
    shared_annotator(pipeline, False)(["This warms it up."])
    for name in names or [None]:
        settings = CorpusSettings(name)
        first = islice(pieces(settings.select_files()[0], settings.options), 2)
        read, reading = timed(list, map(pickle.dumps, first))
        texts, annotating = timed(list, (annotate_piece(pickle.loads(p), pipeline, False, None, False) for p in read))
        tokens = sum(text.tokens for text in texts)
        rates = {"read_tokens_per_second": round(tokens / reading), "annotated": round(tokens / annotating)}
        print(json.dumps({"file": settings.label} | rates | {"workers": round(annotating / reading)}))


if __name__ == "__main__":
    main(sys.argv[1:])
