"""How many annotating workers one reader can feed: `python -m benchmarks.readers [FILE…]`.

For the first pieces of each file, this times the reading, which one process does, and the converting
and annotating, which the workers do. Without a file it takes the built-in sample, a .bz2 wiki dump.
"""

import json
import pickle
import sys
from itertools import islice
from pathlib import Path

import torch

from benchmarks.timing import timed
from relatum.corpus.annotation.annotator import shared_annotator
from relatum.corpus.formats import FORMATS, format_of
from relatum.corpus.formats.base import ReadOptions
from relatum.corpus.pipelines import find_pipeline
from relatum.corpus.shards import pieces
from relatum.corpus.sources import CorpusSettings, corpus_files


def main(names: list[str]) -> None:
    torch.set_num_threads(1)
    settings = CorpusSettings()
    annotator, options = (
        shared_annotator(find_pipeline(settings.pipeline), False),
        ReadOptions("text", settings.encoding),
    )
    annotator(["This warms it up."])
    for path in map(Path, names or corpus_files(settings)):
        name = format_of(path)
        read, reading = timed(list, (pickle.dumps(piece) for piece in islice(pieces([(path, name)], options), 2)))
        converted, converting = timed(FORMATS[name].convert, [unit for one in read for unit in pickle.loads(one)[1]])
        text, tagging = (converted, 0) if FORMATS[name].annotated else timed(annotator, converted)
        steps = {"reading": reading, "converting": converting, "tagging": tagging}
        rates = {
            f"{step}_tokens_per_second": round(text.tokens / seconds) for step, seconds in steps.items() if seconds
        }
        print(json.dumps({"file": path.name} | rates | {"workers": round((converting + tagging) / reading)}))


if __name__ == "__main__":
    main(sys.argv[1:])
