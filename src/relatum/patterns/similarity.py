"""Scoring a pattern model against rated pairs, with the analyses of Takase et al."""

import warnings
from collections import defaultdict
from itertools import groupby
from typing import Any

import numpy as np
import torch
from scipy import stats

from relatum.patterns.encoders import GAC, Encoder
from relatum.patterns.model import BATCH, PatternModel
from relatum.patterns.ratings import RatedPairs

LONGEST = 5  # longer patterns are counted with these
RESAMPLES = 1000


def spearman(a: Any, b: Any) -> float:
    """NaN where either side is constant."""
    with warnings.catch_warnings(action="ignore"):
        return float(stats.spearmanr(a, b).statistic)


def bootstrap_interval(scores: np.ndarray, ratings: np.ndarray) -> list[float]:
    """The central 95% of ρ over resampled pairs."""
    random, values = np.random.default_rng(0), np.empty(RESAMPLES)
    places = [np.unique(side, return_inverse=True)[1] for side in (scores, ratings)]

    def ranks(drawn: np.ndarray) -> np.ndarray:
        """By counting. `scipy.stats.bootstrap` sorts each resample, and takes 2.6 s on relPatSim against 0.2 s."""
        ties = np.bincount(drawn)
        return np.asarray((ties.cumsum() - ties / 2)[drawn])

    with warnings.catch_warnings(action="ignore"):  # of constant sides
        for number in range(RESAMPLES):
            items = random.integers(len(scores), size=len(scores))
            values[number] = np.corrcoef([ranks(side[items]) for side in places])[0, 1]
    defined = values[np.isfinite(values)]
    return np.percentile(defined, [2.5, 97.5]).tolist() if len(defined) else [np.nan, np.nan]


def by_length(pairs: RatedPairs, scores: np.ndarray) -> list[dict[str, Any]]:
    """Table 1."""
    lengths, means = np.minimum(pairs.lengths, LONGEST), pairs.means
    return [
        {
            "length": f"{length}+" if length == LONGEST else str(length),
            "pairs": int((lengths == length).sum()),
            "spearman": spearman(scores[lengths == length], means[lengths == length]),
        }
        for length in np.unique(lengths)
    ]


def coverage(model: PatternModel, pairs: RatedPairs) -> dict[str, int]:
    patterns = list(dict.fromkeys(pairs.first + pairs.second))
    has_vector = dict(zip(patterns, map(np.any, model.encode(patterns)), strict=True))
    return {
        "patterns": len(patterns),
        "seen_in_training": sum(" ".join(row) in model.trained_patterns for row in model.lemmatise(patterns)),
        "with_unknown_words": sum(map(bool, model.unknown_words(patterns))),
        "pairs_without_a_vector": sum(
            not (has_vector[a] and has_vector[b]) for a, b in zip(pairs.first, pairs.second, strict=True)
        ),
    }


def agreement(pairs: RatedPairs) -> dict[str, float]:
    """How well the raters agree, where each pair has several ratings."""
    if min(map(len, pairs.ratings)) < 2:
        return {}
    splits = (
        zip(*((row[place], (sum(row) - row[place]) / (len(row) - 1)) for row in pairs.ratings), strict=True)
        for place in range(min(map(len, pairs.ratings)))
    )
    figures = {
        "mean_standard_deviation": float(np.mean([np.std(row) for row in pairs.ratings])),
        "one_against_the_rest": float(np.mean([spearman(one, rest) for one, rest in splits])),
    }
    if pairs.raters:
        given = defaultdict(list)
        for raters, ratings, mean in zip(pairs.raters, pairs.ratings, pairs.means, strict=True):
            for rater, rating in zip(raters, ratings, strict=False):
                given[rater].append((rating, mean))
        figures["mean_worker_spearman"] = float(
            np.nanmean([spearman(*zip(*rows, strict=True)) for rows in given.values()])
        )
    return figures


@torch.inference_mode()
def gate_trace(encoder: Encoder, words: torch.Tensor) -> np.ndarray:
    """From [patterns, words, dim] to [patterns, words, 2]: how open GAC's input and forget gates are at
    each word, as a root mean square."""
    assert isinstance(encoder, GAC)
    trace, h = [], torch.zeros_like(words[:, 0])
    for x in words.flip(1).unbind(1):
        z = encoder.from_word(x) + encoder.recur(h)
        trace.append(torch.sigmoid(z).unflatten(1, (2, -1)).square().mean(dim=2).sqrt())
        (h,) = encoder.step(x, z, (h,))
    return torch.stack(trace[::-1], dim=1).numpy()


def gate_traces(model: PatternModel, patterns: list[str]) -> dict[str, np.ndarray]:
    """For each composed pattern whose words are all known, under its lemmas."""
    index = model.vectors.index
    rows = {tuple(row): None for row in model.lemmatise(patterns) if len(row) > 1 and all(w in index for w in row)}
    traces: dict[tuple[str, ...], np.ndarray] = {}
    for _, group in groupby(sorted(rows, key=len), len):
        alike = list(group)
        for batch in (alike[start : start + BATCH] for start in range(0, len(alike), BATCH)):
            words = torch.tensor([[index[word] for word in row] for row in batch])
            traces |= zip(batch, gate_trace(model.encoder, model.vectors.vectors[words]), strict=True)
    return {" ".join(row): traces[row] for row in rows}


def extreme_gates(model: PatternModel, patterns: list[str], top: int = 3) -> list[dict[str, Any]]:
    """Table 2: the moments at which each gate is most open and most closed."""
    moments: dict[tuple[str, str], np.ndarray] = {}
    for pattern, trace in gate_traces(model, patterns).items():
        words = pattern.split(" ")
        moments |= {(word, " ".join(words[i + 1 :])): trace[i] for i, word in enumerate(words[:-1])}
    rows = []
    for column, gate in enumerate(("input", "forget")):
        ranked = sorted(moments, key=lambda moment: moments[moment][column])
        for state, chosen in (("open", ranked[::-1][:top]), ("closed", ranked[:top])):
            rows += [
                {
                    "gate": f"{gate} {state}",
                    "word": word,
                    "already_read": read,
                    "openness": float(moments[word, read][column]),
                }
                for word, read in chosen
            ]
    return rows


def untaught(model: PatternModel, pairs: RatedPairs, scores: np.ndarray) -> dict[str, float]:
    """ρ over the pairs of which neither pattern was trained on."""
    first, second = (
        [" ".join(row) not in model.trained_patterns for row in model.lemmatise(side)]
        for side in (pairs.first, pairs.second)
    )
    chosen = np.logical_and(first, second)
    return {"pairs": int(chosen.sum()), "spearman": spearman(scores[chosen], pairs.means[chosen])}
