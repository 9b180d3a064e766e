"""How well `cluster` and `discover` do their jobs.

python -m benchmarks.usefulness cluster PATTERN_RUN [DEVELOPMENT_PAIRS]
python -m benchmarks.usefulness discover PAIR_RUN
"""

import json
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

import relatum
from relatum.annotation.wordnet import load_wordnet
from relatum.pairs.candidates import candidate_pairs
from relatum.pairs.model import CANDIDATES
from relatum.pairs.wordnet_labels import Labeller
from relatum.patterns.clustering import THRESHOLD
from relatum.patterns.ratings import RatedPairs, read_rated_pairs, relpatsim
from relatum.storage.tables import Layout

THRESHOLDS = (0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85)
TOP, BINS = 200, (0.5, 0.7, 0.9, 1.0)


def merging(model: Any, pairs: RatedPairs, low: float, high: float, threshold: float) -> dict[str, float]:
    """All the patterns are clustered. A pair rated `high` or more should share a group, and one rated `low` not."""
    groups = model.cluster(pairs.first + pairs.second, threshold)
    group = {member: number for number, found in enumerate(groups) for member in found.members}
    merged = np.array([group[a] == group[b] for a, b in zip(pairs.first, pairs.second, strict=True)])
    alike, unlike = pairs.means >= high, pairs.means <= low
    figures = {"precision": merged[alike].sum() / max(1, merged[alike | unlike].sum()), "recall": merged[alike].mean()}
    return {"threshold": threshold, "alike": int(alike.sum()), "unlike": int(unlike.sum())} | {
        k: round(v, 3) for k, v in figures.items()
    }


def cluster(run: str, development: str | None = None) -> None:
    model = relatum.load(run)
    if development:
        pairs = read_rated_pairs(Path(development), Layout())
        low, high = np.percentile(pairs.means, [20, 80])
        for threshold in THRESHOLDS:
            print(json.dumps({"data": "development"} | merging(model, pairs, low, high, threshold)))
    print(json.dumps({"data": "relPatSim"} | merging(model, relpatsim(), 2.5, 5.5, THRESHOLD)))


def discover(run: str) -> None:
    """Pairs that the model was trained or validated on, in either order, do not count.

    Those hold much of what WordNet confirms and little else, so the rest is poorer in true links than the
    candidates are. `weighted_precision`, which the probabilities should match, undoes that kind by kind.
    """
    model, wordnet = relatum.load(run), load_wordnet()
    seen = {frozenset(row["item"]) for row in model.saved.examples() if row["split"] != "test"}
    labeller = Labeller(wordnet)
    listed = [
        pair for pair in candidate_pairs(model.source, [], CANDIDATES) if all(term in wordnet.senses for term in pair)
    ]
    kinds = {(x, y): (labeller.relation(x, y), labeller.relation(y, x)) for x, y in listed}
    whole, unseen = Counter(kinds.values()), Counter(kinds[pair] for pair in listed if frozenset(pair) not in seen)

    found = model.discover(relation="hypernym", top=CANDIDATES)
    links = [link for link in found if frozenset((link.x, link.y)) not in seen]
    parts = {f"top {TOP}": links[:TOP]}
    parts |= {f"{low} to {high}": [k for k in links if low <= k.probability < high] for low, high in pairwise(BINS)}
    for name, part in parts.items():
        if judged := [link for link in part if (link.x, link.y) in kinds]:
            right = [bool(labeller.kin(k.x, None)["above"] & labeller.kin(k.y, None)["own"]) for k in judged]
            weights = [whole[kinds[k.x, k.y]] / unseen[kinds[k.x, k.y]] for k in judged]
            shares = {
                "probability": np.average([link.probability for link in judged], weights=weights),
                "precision": np.mean(right),
                "weighted_precision": np.average(right, weights=weights),
            }
            counts = {"part": name, "links": len(part), "both_in_wordnet": len(judged), "confirmed": sum(right)}
            print(json.dumps(counts | {key: round(float(share), 2) for key, share in shares.items()}))


if __name__ == "__main__":
    {"cluster": cluster, "discover": discover}[sys.argv[1]](*sys.argv[2:])
