"""Groups of synonymous phrases. Certain variants are folded, the encoder proposes the rest, and a judge decides."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from relatum.backbones.entailment import Entailment
from relatum.patterns.lexicon import Lexicon
from relatum.patterns.variants import Reading, read_phrase
from relatum.patterns.verdicts import Proposal, Verdict, decide
from relatum.records import Cluster
from relatum.runtime.errors import RelatumError
from relatum.vectors.table import nearest

log = logging.getLogger(__name__)

THRESHOLD = 0.5  # the cosine from which a merge is proposed
NEIGHBOURS, ROUNDS = 12, 8
MAX_JUDGED = 4000  # relations, the most mentioned
MAX_PROPOSALS = 12_000
MAX_PHRASES = 2_000_000
# For phrases: unit vectors as they are written, and with X and Y exchanged, or None if the encoder has no direction.
Directions = Callable[[list[str]], tuple[np.ndarray, np.ndarray | None]]


@dataclass
class _Relation:
    """Phrases that say one thing, on two sides: the way that its leader runs, and the inverse."""

    sides: tuple[list[str], list[str]]
    reading: Reading
    mentions: int
    joined: list[tuple[int, bool]] = field(default_factory=list)  # other relations, and whether each runs inversely

    @property
    def leader(self) -> str:
        return self.sides[0][0]


def cluster(
    phrases: Sequence[str], lexicon: Lexicon, directions: Directions, judge: Entailment | None, threshold: float | None
) -> list[Cluster]:
    counts = Counter(phrases)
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
    joiners = set()
    if judge and len(relations) > 1:
        if len(relations) > MAX_JUDGED:
            log.warning(
                "Of %s relations, the %s most mentioned are judged. The others are merged only where that is certain.",
                f"{len(relations):,}", f"{MAX_JUDGED:,}",
            )  # fmt: skip
        joiners = _join(relations[:MAX_JUDGED], directions, judge, THRESHOLD if threshold is None else threshold)
    clusters = []
    for relation in (relation for number, relation in enumerate(relations) if number not in joiners):
        parts = [(relation, False), *((relations[other], is_inverse) for other, is_inverse in relation.joined)]
        sides = [
            sorted((p for part, turn in parts for p in part.sides[side != turn]), key=rank.__getitem__)
            for side in (False, True)
        ]
        for own, other in (sides, sides[::-1]):
            clusters += [Cluster(own[0], own, sum(map(counts.__getitem__, own)), "".join(other[:1]))] if own else []
    return sorted(clusters, key=lambda found: (-found.count, found.name))


def _join(relations: list[_Relation], directions: Directions, judge: Entailment, threshold: float) -> set[int]:
    """Join relations to more mentioned ones, and return those that joined.

    In each round, every group is proposed to the nearest group that it has not been compared with. The two leaders
    are judged, and a group's other members must then also agree with their new leader, so no chain drifts.
    """
    vectors, exchanged = directions([relation.leader for relation in relations])
    edges = []
    for is_inverse, queries in ((False, vectors), (True, exchanged)) if exchanged is not None else ((False, vectors),):
        cosines, numbers = nearest(queries, vectors, NEIGHBOURS + 1)
        rows, places = np.nonzero((cosines >= threshold) & queries.any(axis=1, keepdims=True))
        found = zip(cosines[rows, places].round(4).tolist(), rows.tolist(), numbers[rows, places].tolist(), strict=True)
        edges += [(-cosine, min(a, b), max(a, b), is_inverse) for cosine, a, b in found if a != b]
    edges = sorted(set(edges))
    leader, is_turned = list(range(len(relations))), [False] * len(relations)
    verdicts: dict[tuple[int, int], Verdict] = {}

    def ask(proposed: dict[tuple[int, int], bool]) -> None:
        new = {pair: hint for pair, hint in proposed.items() if pair not in verdicts}
        asked = [
            Proposal(relations[a].leader, relations[b].leader, relations[a].reading, relations[b].reading, hint)
            for (a, b), hint in new.items()
        ]
        verdicts.update(zip(new, decide(asked, judge), strict=True))

    for _ in range(ROUNDS):
        proposed: dict[int, tuple[int, bool]] = {}
        for _, a, b, is_inverse in edges:
            first, second = sorted((leader[a], leader[b]))
            if first != second and (first, second) not in verdicts and len(verdicts) + len(proposed) < MAX_PROPOSALS:
                proposed.setdefault(second, (first, is_inverse ^ is_turned[a] ^ is_turned[b]))
        ask({(first, second): hint for second, (first, hint) in proposed.items()})
        # A leader that joins another takes along those of its members, and of its suitors, that agree with that one.
        moves: dict[int, tuple[int, bool]] = {}
        for second, (first, _) in sorted(proposed.items()):
            if (verdict := verdicts[first, second]) is not Verdict.APART:
                top, turn = moves.get(first, (first, False))
                moves[second] = top, turn ^ (verdict is Verdict.INVERSE)
        movers = {n: (moves[own][0], moves[own][1] ^ is_turned[n]) for n, own in enumerate(leader) if own in moves}
        ask({(top, member): turn for member, (top, turn) in movers.items()})
        for member, (top, _) in movers.items():
            verdict = verdicts[top, member]
            leader[member], is_turned[member] = member if verdict is Verdict.APART else top, verdict is Verdict.INVERSE
    joiners = {number for number, own in enumerate(leader) if own != number}
    for number in sorted(joiners):
        relations[leader[number]].joined.append((number, is_turned[number]))
    return joiners
