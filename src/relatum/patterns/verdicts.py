"""Whether two phrases say the same, the inverse or neither, in as few questions to the judge as settle it."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from relatum.backbones.entailment import CONTRADICTS, ENTAILS, NEUTRAL, Entailment
from relatum.patterns.slots import split_slots, statement
from relatum.patterns.variants import Reading

MIN_ODDS, MIN_SUM = 3.0, 10.0  # of entailment against contradiction: each way, and both ways together
MIN_SURE = 0.0  # of entailment against neutrality, both ways together
MARGIN = 1.0  # by which the inverse reading must beat the straight one


class Verdict(Enum):
    APART, SAME, INVERSE = range(3)


class Proposal(NamedTuple):
    first: str
    second: str
    first_reading: Reading
    second_reading: Reading
    seems_inverse: bool


def _required(proposal: Proposal) -> bool | None:
    """A bare verb and a passive can only be each other's inverse, however alike the judge finds them."""
    a, b = proposal.first_reading, proposal.second_reading
    if a.is_passive != b.is_passive and len((b if a.is_passive else a).core) == 1:
        return split_slots(proposal.first)[1] == split_slots(proposal.second)[1]
    return None


def decide(proposals: Sequence[Proposal], judge: Entailment) -> list[Verdict]:
    logits = np.full((len(proposals), 2, 2, 3), np.nan, np.float32)  # [proposal, swapped, backwards, label]

    def ask(wanted: np.ndarray, backwards: int) -> np.ndarray:
        """Fill in the [proposal, swapped] cells that are `wanted`, and return which cells pass this way."""
        rows, swaps = np.nonzero(wanted & np.isnan(logits[:, :, backwards, 0]))
        pairs = [
            (statement(proposals[row].first), statement(proposals[row].second, swapped))
            for row, swapped in zip(rows.tolist(), map(bool, swaps), strict=True)
        ]
        logits[rows, swaps, backwards] = judge.logits([(b, a) for a, b in pairs] if backwards else pairs)
        return np.asarray(logits[:, :, backwards, ENTAILS] - logits[:, :, backwards, CONTRADICTS] >= MIN_ODDS)

    required = list(map(_required, proposals))
    is_allowed = np.array([(must is not True, must is not False) for must in required], bool).reshape(-1, 2)
    hints = [p.seems_inverse if must is None else must for p, must in zip(proposals, required, strict=True)]
    passes = ask(np.eye(2, dtype=bool)[np.array(hints, int)], 0)
    # Where the likelier reading is only doubtful, the other may hold. Where it holds, the other may hold better.
    passes = ask(
        is_allowed
        & (
            passes.any(axis=1)
            | np.array([p.first_reading.is_passive != p.second_reading.is_passive for p in proposals], bool)
        )[:, None],
        0,
    )
    passes &= ask(passes, 1)
    odds, sure = ((logits[..., ENTAILS] - logits[..., other]).sum(axis=2) for other in (CONTRADICTS, NEUTRAL))
    scores = np.where(passes & (odds >= MIN_SUM) & (sure >= MIN_SURE), odds, -np.inf)
    return [
        Verdict.INVERSE if swapped > straight + MARGIN else Verdict.SAME if straight > -np.inf else Verdict.APART
        for straight, swapped in scores.tolist()
    ]
