"""What each part of a fusion adds.

    python -m benchmarks.ablation FUSION_RUN [PAIR_RUN…]

Scores the fusion's backbone alone, its LexNET alone, and both. Each PAIR_RUN, trained on the same
data, then takes LexNET's place, with weights fitted on validation data as the fusion's were.
"""

import json
import sys

import numpy as np

import relatum
from relatum.calibration import fit_weights
from relatum.labels import numbered
from relatum.training import scores


def main(run: str, *others: str) -> None:
    fusion = relatum.load(run)
    language, fusion.language = fusion.language, None
    held, test = fusion.rows("validation"), fusion.rows("test")
    pairs, labels = [pair for pair, _ in held + test], fusion.labels
    gold = np.split(numbered((label for _, label in held + test), labels), [len(held)])

    def f1(*parts: np.ndarray) -> float:
        weights = fit_weights([part[: len(held)] for part in parts], gold[0])
        predicted = (np.stack(parts, axis=-1) @ weights)[len(held) :].argmax(axis=1)
        by_label = scores.per_label(predicted, gold[1], labels)
        return round(scores.weighted(by_label, fusion.settings["unscored"])["weighted_f1"], 4)

    read = language.scores(language.prompter.pairs(pairs))
    print(json.dumps({"part": "backbone", "alone": f1(read)}))
    for name, partner in {"lexnet": fusion, **{other: relatum.load(other) for other in others}}.items():
        own = np.log([[max(a.probabilities[label], 1e-30) for label in labels] for a in partner.predict(pairs)])
        print(json.dumps({"part": name, "alone": f1(own), "with_backbone": f1(read, own)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
