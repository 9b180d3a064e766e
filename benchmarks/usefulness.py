"""How well `cluster` and `discover` do their jobs.

python -m benchmarks.usefulness cluster PATTERN_RUN DEVELOPMENT_PAIRS
python -m benchmarks.usefulness discover PAIR_RUN
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

import relatum
from relatum.corpus.wordnet import load_wordnet
from relatum.pairs.wordnet_labels import Labeller
from relatum.patterns.clustering import THRESHOLD
from relatum.patterns.ratings import RatedPairs, read_rated_pairs, relpatsim

THRESHOLDS = (0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85)
TOP = 200


def pairwise(model: Any, pairs: RatedPairs, low: float, high: float, threshold: float) -> dict[str, float]:
    """All the patterns are clustered. A pair rated `high` or more should share a group, and one rated `low` not."""
    groups = model.cluster(pairs.first + pairs.second, threshold)
    group = {member: number for number, found in enumerate(groups) for member in found.members}
    merged = np.array([group[a] == group[b] for a, b in zip(pairs.first, pairs.second, strict=True)])
    alike, unlike = pairs.means >= high, pairs.means <= low
    figures = {"precision": merged[alike].sum() / max(1, merged[alike | unlike].sum()), "recall": merged[alike].mean()}
    return {"threshold": threshold, "alike": int(alike.sum()), "unlike": int(unlike.sum())} | {
        k: round(v, 3) for k, v in figures.items()
    }


def cluster(run: str, development: str) -> None:
    model, pairs = relatum.load(run), read_rated_pairs(Path(development))
    for threshold in THRESHOLDS:
        print(
            json.dumps(
                {"data": "development"} | pairwise(model, pairs, *np.percentile(pairs.means, [20, 80]), threshold)
            )
        )
    print(json.dumps({"data": "relPatSim"} | pairwise(model, relpatsim(), 2.5, 5.5, THRESHOLD)))


def discover(run: str) -> None:
    """Pairs that the model was trained or validated on, in either order, do not count."""
    model, wordnet = relatum.load(run), load_wordnet()
    seen = {frozenset(pair) for split in ("train", "validation") for pair, _ in model.rows(split)}
    links = [
        link for link in model.discover(relation="hypernym", top=100_000) if frozenset((link.x, link.y)) not in seen
    ][:TOP]
    known = [link for link in links if link.x in wordnet.senses and link.y in wordnet.senses]
    labeller = Labeller(wordnet)
    right = [link for link in known if labeller.kin(link.x, None)["above"] & labeller.kin(link.y, None)["own"]]
    for link in links:
        print(
            "right" if link in right else "wrong" if link in known else "unlisted",
            link.x,
            link.y,
            sep="\t",
            file=sys.stderr,
        )
    figures = {"links": len(links), "both_in_wordnet": len(known), "confirmed": len(right)}
    print(json.dumps(figures | {"precision": len(right) / len(links), "precision_in_wordnet": len(right) / len(known)}))


if __name__ == "__main__":
    {"cluster": cluster, "discover": discover}[sys.argv[1]](*sys.argv[2:])
