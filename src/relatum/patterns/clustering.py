"""Groups of synonymous phrases. Certain variants are folded, the encoder proposes the rest, and a judge decides."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from relatum.backbones.entailment import Entailment
from relatum.patterns.lexicon import Lexicon
from relatum.patterns.linkage import link
from relatum.patterns.variants import Reading, read_phrase
from relatum.patterns.verdicts import Question, Verdicts
from relatum.records import Cluster
from relatum.runtime.errors import RelatumError
from relatum.vectors.table import nearest

log = logging.getLogger(__name__)

THRESHOLD = 0.2  # the cosine from which a merge is proposed
NEIGHBOURS = 20
RANK_COST = 0.03  # of cosine for each nearer neighbour, so that no dense cloud takes all the questions
MAX_PHRASES = 2_000_000
# For phrases: unit vectors as they are written, and with X and Y exchanged, or None if the encoder has no direction.
Directions = Callable[[list[str]], tuple[np.ndarray, np.ndarray | None]]


class Budget(NamedTuple):
    """How much the judge is asked."""

    relations: int  # the most mentioned
    proposals: int
    questions: int


BUDGET = Budget(2000, 6000, 14_000)


@dataclass
class _Relation:
    """Phrases that say one thing, on two sides: the way that its leader runs, and the inverse."""

    sides: tuple[list[str], list[str]]
    reading: Reading
    mentions: int

    @property
    def leader(self) -> str:
        return self.sides[0][0]


def cluster(
    counts: Counter[str],
    lexicon: Lexicon,
    directions: Directions,
    judge: Entailment | None,
    threshold: float | None,
    budget: Budget,
) -> list[Cluster]:
    if len(counts) > MAX_PHRASES:
        raise RelatumError(f"There are {len(counts):,} distinct phrases, and the limit is {MAX_PHRASES:,}.")
    rank = {p: n for n, p in enumerate(sorted(counts, key=lambda phrase: (-counts[phrase], len(phrase), phrase)))}
    folded: dict[tuple[str, ...], _Relation] = {}
    for phrase in rank:
        reading = read_phrase(phrase, lexicon)
        relation = folded.get(reading.core) or folded.setdefault(reading.core, _Relation(([], []), reading, 0))
        relation.sides[reading.is_turned != relation.reading.is_turned].append(phrase)
        relation.mentions += counts[phrase]
    relations = sorted(folded.values(), key=lambda relation: -relation.mentions)
    groups = [[(number, False)] for number in range(len(relations))]
    if judge and len(relations) > 1:
        if len(relations) > budget.relations and budget is BUDGET:
            log.warning(
                "Of %s relations, the %s most mentioned are judged. The others are merged only where that is certain.",
                f"{len(relations):,}", f"{budget.relations:,}",
            )  # fmt: skip
        judged = relations[: budget.relations]
        verdicts = Verdicts([r.leader for r in judged], [r.reading for r in judged], judge)
        proposals = _proposals(judged, directions, THRESHOLD if threshold is None else threshold)
        groups[: budget.relations] = link(proposals[: budget.proposals], verdicts, budget.questions)
    clusters = []
    for group in groups:
        parts = [(relations[number], is_turned) for number, is_turned in group]
        sides = [
            sorted((p for part, turn in parts for p in part.sides[side != turn]), key=rank.__getitem__)
            for side in (False, True)
        ]
        for own, other in (sides, sides[::-1]):
            clusters += [Cluster(own[0], own, sum(map(counts.__getitem__, own)), "".join(other[:1]))] if own else []
    return sorted(clusters, key=lambda found: (-found.count, found.name))


def _proposals(relations: list[_Relation], directions: Directions, threshold: float) -> list[Question]:
    """Each relation with its nearest neighbours, straight and turned round. The likeliest come first."""
    vectors, exchanged = directions([relation.leader for relation in relations])
    ranks: dict[Question, float] = {}
    for is_turned, queries in ((False, vectors), (True, exchanged)) if exchanged is not None else ((False, vectors),):
        cosines, numbers = nearest(queries, vectors, NEIGHBOURS + 1)
        for row, place in np.argwhere((cosines >= threshold) & queries.any(axis=1, keepdims=True)).tolist():
            if (other := int(numbers[row, place])) != row:
                question, rank = (
                    (min(row, other), max(row, other), is_turned),
                    RANK_COST * place - round(float(cosines[row, place]), 4),
                )
                ranks[question] = min(rank, ranks.get(question, rank))
    return sorted(ranks, key=lambda question: (ranks[question], question))
