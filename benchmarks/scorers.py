"""Compare entailment models as scorers of similarity, without relPatSim.

    python -m benchmarks.scorers [MODEL…]

The pairs are those of EVALution's and CogALex-V's training files in which both terms are verbs,
graded by their labels from antonym to synonym.
"""

import json
import sys

from benchmarks.timing import timed
from relatum.annotation.wordnet import synsets
from relatum.backbones.entailment import Entailment
from relatum.pairs.datasets import load_pairs
from relatum.patterns.entailment import judged_similarity
from relatum.patterns.similarity import spearman
from relatum.training.labels import DataSettings

GRADES = {"Antonym": 0, "ANT": 0, "RANDOM": 1, "IsA": 2, "HYPER": 2, "Synonym": 3, "SYN": 3}
PAIRS = 1000
CANDIDATES = (
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "cross-encoder/nli-deberta-v3-base",
    "cross-encoder/nli-deberta-v3-small",
    "cross-encoder/nli-MiniLM2-L6-H768",
    "facebook/bart-large-mnli",
)


def main(names: list[str]) -> None:
    verbs = {word for synset in synsets("verb") for word in synset.words}
    rows = [row for name in ("evalution", "cogalex") for row in load_pairs(DataSettings(name)).train]
    graded = {row.item: GRADES[row.label] for row in rows if row.label in GRADES and verbs.issuperset(row.item)}
    pairs = list(graded)[:: max(1, len(graded) // PAIRS)]
    first, second = ([f"will {verb}" for verb in side] for side in zip(*pairs, strict=True))
    for name in names or CANDIDATES:
        scores, seconds = timed(judged_similarity, Entailment(name), first, second)
        figures = {"spearman": spearman(scores, [graded[pair] for pair in pairs]), "per_second": len(pairs) / seconds}
        print(json.dumps({"model": name, "pairs": len(pairs)} | figures), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
