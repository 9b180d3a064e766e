"""Which pattern implies which."""

from collections.abc import Sequence

import numpy as np

from relatum.backbones.entailment import Entailment
from relatum.patterns.slots import statement

SCALE = 10.0  # of the summed log-odds, which run to about ±20


def both_ways(judge: Entailment, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    """[pairs, 2]: the log-odds from first to second, and back."""
    pairs = zip(map(statement, first), map(statement, second), strict=True)
    return judge.log_odds([directed for a, b in pairs for directed in ((a, b), (b, a))]).reshape(-1, 2)


def judged_similarity(judge: Entailment, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    """Both ways summed, and squashed into the range of a cosine."""
    return np.tanh(both_ways(judge, first, second).sum(axis=1) / np.float32(SCALE))
