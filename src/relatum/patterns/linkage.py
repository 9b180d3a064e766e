"""Growing groups from the judge's verdicts. Two groups join on the mean verdict between their commonest members.

One verdict is often wrong, so a lone pair must be very firm. The mean of several may be lower.
"""

import math
from itertools import product
from statistics import fmean

from relatum.patterns.verdicts import Question, Verdicts

PROMISING = 18.0  # a verdict from which two groups are compared in full
ALONE, TOGETHER = 23.75, 16.5  # the mean that joins groups: over one pair, and in the limit of many
MARGIN = 0.5  # by which the inverse reading must beat the straight one
# Among many relations, more pairs get a firm verdict by chance. Past FEW, each tenfold raises both bars by this much.
FEW, CAUTION = 200, (1.5, 7.5)
SPOKESMEN = 3
Group = list[tuple[int, bool]]  # its members, the commonest first, and whether each runs against that one


def _between(first: Group, second: Group, is_turned: bool) -> list[Question]:
    small, large = sorted((first, second), key=len)
    pairs = product(small, large[:SPOKESMEN])
    return [(min(a, b), max(a, b), turn_a ^ turn_b ^ is_turned) for (a, turn_a), (b, turn_b) in pairs]


def link(proposals: list[Question], verdicts: Verdicts, budget: int) -> list[Group]:
    """`proposals` come likeliest first. No round starts once `budget` questions have been asked."""
    verdicts.ask(proposals)
    promising = sorted((q for q in proposals if verdicts[q] >= PROMISING), key=lambda q: -verdicts[q])
    groups = {number: [(number, False)] for number in range(len(verdicts.phrases))}
    leader, refused = list(groups), set[tuple[Question, ...]]()
    excess = math.log10(max(1, len(groups) / FEW))
    alone, together = ALONE + CAUTION[0] * excess, TOGETHER + CAUTION[1] * excess
    while verdicts.asked < budget:
        busy, meetings = set[int](), []
        for a, b, _ in promising:
            first, second = sorted((leader[a], leader[b]))
            if first != second and busy.isdisjoint((first, second)):
                straight, inverse = (_between(groups[first], groups[second], turn) for turn in (False, True))
                members = product(groups[first], groups[second])
                if tuple(straight) not in refused and not any(verdicts.conflict(a, b) for (a, _), (b, _) in members):
                    meetings.append((first, second, straight, inverse))
                    busy |= {first, second}
        if not meetings:
            break
        verdicts.ask(question for *_, straight, inverse in meetings for question in straight + inverse)
        for first, second, straight, inverse in meetings:
            same, turned = (fmean(map(verdicts.__getitem__, questions)) for questions in (straight, inverse))
            is_turned = turned > same + MARGIN
            if (turned if is_turned else same) < together + (alone - together) / math.sqrt(len(straight)):
                refused.add(tuple(straight))
                continue
            for member, _ in (joining := groups.pop(second)):
                leader[member] = first
            groups[first] = sorted(groups[first] + [(member, turn ^ is_turned) for member, turn in joining])
    return list(groups.values())
