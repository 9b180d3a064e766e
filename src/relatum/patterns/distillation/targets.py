"""From a corpus's patterns to the two courses of examples: their vectors, then their pairs."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from annotated_types import Gt, Le

from relatum.annotation.wordnet import antonyms
from relatum.backbones.runner import identity
from relatum.patterns.distillation import candidates, teachers
from relatum.patterns.distillation.student import OPPOSITE, TargetExamples, cosine_for
from relatum.patterns.lexicon import Phrases
from relatum.patterns.windows import Windows
from relatum.storage.cache import cached
from relatum.vectors.table import resize, unit_length

log = logging.getLogger(__name__)

VERSION = 1
MAX_PAIRS = 5_000_000
PAIRS_PER_PATTERN = 6  # at most, so that a small corpus is quick
OPPOSITES_SHARE = 0.1  # of the judged pairs


@dataclass(frozen=True)
class Teachers:
    encoder: str  # a sentence encoder that is used by the mean of its states
    entailment: str
    patterns: Annotated[int, Gt(1), Le(500_000)]  # the corpus's most frequent
    pairs: Annotated[int, Gt(1), Le(MAX_PAIRS)]


@dataclass(frozen=True)
class Targets:
    texts: list[str]  # the lemmas of each of the lessons' phrases; the corpus's own patterns come first
    patterns: TargetExamples
    pairs: TargetExamples


def prepare(
    windows: Windows, index: Mapping[str, int], dim: int, settings: Teachers, excluded: Collection[frozenset[str]]
) -> Targets:
    """No pair in `excluded` is taught, in either order."""
    texts, written = windows.patterns[: settings.patterns], windows.written[: settings.patterns]
    opposites = candidates.opposites(texts, antonyms(), index)
    vectors = teachers.sentence_vectors(settings.encoder, written)

    def phrases(patterns: list[str]) -> Phrases:
        return Phrases.of([[index[word] for word in pattern.split(" ")] for pattern in patterns])

    def mine(folder: Path) -> None:
        views = unit_length(resize(vectors, candidates.WIDTH)), candidates.argument_signatures(windows, len(texts))
        np.save(folder / "pairs.npy", candidates.near_pairs(views, phrases(texts), windows.counts, MAX_PAIRS))

    key = {"version": VERSION, "windows": windows.folder.name, "count": len(texts), "by": identity(settings.encoder)}
    near = np.load(cached("teachers", key, mine, "near neighbours") / "pairs.npy")
    near = near[: min(settings.pairs, PAIRS_PER_PATTERN * len(texts))]
    log.info("Teaching %s patterns and %s pairs", f"{len(texts):,}", f"{len(near):,}")
    odds = teachers.entailment_odds(settings.entailment, [(written[a], written[b]) for a, b in near.tolist()])

    number = {text: n for n, text in enumerate(texts)}
    opposed = [
        [number.setdefault(text, len(number)) for text in pair]
        for pair in opposites[: int(OPPOSITES_SHARE * len(near))]
    ]
    pairs = np.vstack([near, np.array(opposed, np.int64).reshape(-1, 2)])
    cosines = np.append(cosine_for(odds), np.full(len(opposed), OPPOSITE))
    listed = list(number)
    is_kept = np.array([frozenset((listed[a], listed[b])) not in excluded for a, b in pairs.tolist()], bool)
    taught = phrases(listed), np.vstack([unit_length(resize(vectors, dim)), np.zeros((1, dim), np.float32)])
    return Targets(
        listed,
        TargetExamples(*taught, np.arange(len(texts))[:, None], None),
        TargetExamples(*taught, pairs[is_kept], cosines[is_kept]),
    )
