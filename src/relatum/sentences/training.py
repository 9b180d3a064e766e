"""Labelled sentences as a model's examples, and the SVM that both `model=svm` and `task=semeval` fit on them."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from relatum.annotation.wordnet import load_wordnet
from relatum.patterns.model import PatternModel
from relatum.sentences.features import INDICATOR_WEIGHTS, VECTOR_WEIGHTS, Extractor
from relatum.sentences.featuriser import Featuriser
from relatum.sentences.inputs import SentenceInputs
from relatum.sentences.marks import Marked
from relatum.sentences.scorers import SvmScorer
from relatum.sentences.scores import are_directed, mirror_numbers
from relatum.sentences.svm import fit_svm
from relatum.storage.writing import Record
from relatum.training.calibration import fit_temperature
from relatum.training.labels import Labelled, Labels, Splits
from relatum.training.results import Level

log = logging.getLogger(__name__)


def new_featuriser(level: Level, labels: Labels, encoder: PatternModel | None, pipeline: str) -> Featuriser:
    extractor = Extractor(level, are_directed(labels), load_wordnet() if level == "full" else None)
    weights = list(VECTOR_WEIGHTS[level].values())
    return Featuriser(extractor, pipeline, encoder if weights else None, INDICATOR_WEIGHTS[level], weights, {})


def gold_numbers(splits: Splits[Marked], rows: Sequence[Labelled[Marked]]) -> np.ndarray:
    """Directions run in the order of the text."""
    gold = splits.numbers(rows)
    if are_directed(splits.labels):
        return np.where([row.item.is_reversed for row in rows], mirror_numbers(splits.labels)[gold], gold)
    return gold


def examples(
    featuriser: Featuriser, splits: Splits[Marked], rows: Sequence[Labelled[Marked]], learn: bool
) -> tuple[SentenceInputs, np.ndarray]:
    return featuriser.inputs(featuriser.parse([row.item for row in rows]), learn), gold_numbers(splits, rows)


def tuned_svm(
    featuriser: Featuriser, splits: Splits[Marked], seed: int
) -> tuple[SvmScorer, dict[str, Any], list[Record]]:
    """With its settings and the grid that was tried. Cross-validation takes the place of the validation split."""
    inputs, gold = examples(featuriser, splits, splits.train + splits.validation, learn=True)
    log.info("Tuning the SVM on %s sentences", f"{len(gold):,}")
    fitted = fit_svm(featuriser.points(inputs), gold, splits.labels, seed)
    settings = {"scorer": "svm", "temperature": fit_temperature(fitted.held_out_scores, fitted.held_out_gold)}
    return SvmScorer(featuriser, fitted.machine), settings | featuriser.settings, list(fitted.grid)
