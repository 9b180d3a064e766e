"""What each part of a fusion adds.

    python -m benchmarks.ablation FUSION_RUN [PAIR_RUN…]

Scores the fusion's backbone alone, its LexNET alone, and both. Each PAIR_RUN, trained on the same
data, then takes LexNET's place, with weights fitted on validation data as the fusion's were.
"""

import json
import sys

import numpy as np

import relatum
from relatum.training import scores
from relatum.training.calibration import fit_weights
from relatum.training.labels import numbered


def main(run: str, *others: str) -> None:
    fusion = relatum.load(run)
    backbone, fusion.backbone = fusion.backbone, None
    held, test = (
        [(tuple(r["item"]), r["label"]) for r in fusion.saved.examples() if r["split"] == split]
        for split in ("validation", "test")
    )
    pairs, labels = [pair for pair, _ in held + test], fusion.labels
    gold = np.split(numbered((label for _, label in held + test), labels), [len(held)])

    def f1(*parts: np.ndarray) -> float:
        weights = fit_weights([part[: len(held)] for part in parts], gold[0])
        predicted = (np.stack(parts, axis=-1) @ weights)[len(held) :].argmax(axis=1)
        by_label = scores.per_label(predicted, gold[1], labels)
        return round(scores.weighted(by_label, fusion.settings["unscored"])["weighted_f1"], 4)

    read = backbone.scores(backbone.prompter.pairs(pairs))
    print(json.dumps({"part": "backbone", "alone": f1(read)}))
    for name, partner in {"lexnet": fusion, **{other: relatum.load(other) for other in others}}.items():
        own = np.log([[max(a.probabilities[label], 1e-30) for label in labels] for a in partner.predict(pairs)])
        print(json.dumps({"part": name, "alone": f1(own), "with_backbone": f1(read, own)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
