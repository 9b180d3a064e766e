"""How firmly the judge holds that two phrases say the same, straight or with the arguments exchanged."""

from collections.abc import Iterable, Sequence

import numpy as np

from relatum.backbones.entailment import CONTRADICTS, ENTAILS, NEUTRAL, Entailment
from relatum.patterns.slots import split_slots, statement
from relatum.patterns.variants import Reading, conflict

GATE = 7.0  # a pair that is less firm than this one way is not asked the other
FLOOR = 12.0  # all refusals count alike, so that one odd verdict does not outweigh many others
Question = tuple[int, int, bool]  # two phrases' numbers, the lower first, and whether the second is turned round


def _firmness(logits: np.ndarray) -> np.ndarray:
    """The log-odds of entailment against neutrality, plus those against contradiction."""
    return np.asarray(2 * logits[:, ENTAILS] - logits[:, NEUTRAL] - logits[:, CONTRADICTS])


class Verdicts(dict[Question, float]):
    """Each answered question's firmness, summed over both directions of entailment."""

    def __init__(self, phrases: Sequence[str], readings: Sequence[Reading], judge: Entailment) -> None:
        self.phrases, self.readings, self.judge, self.asked = phrases, readings, judge, 0

    def conflict(self, first: int, second: int) -> bool:
        return conflict(self.readings[first], self.readings[second])

    def _is_possible(self, first: int, second: int, is_turned: bool) -> bool:
        """A bare verb and a passive can only be each other's inverse, however alike the judge finds them."""
        a, b = self.readings[first], self.readings[second]
        if a.is_passive != b.is_passive and len((b if a.is_passive else a).core) == 1:
            return is_turned == (split_slots(self.phrases[first])[1] == split_slots(self.phrases[second])[1])
        return not conflict(a, b)

    def ask(self, questions: Iterable[Question]) -> None:
        new = [question for question in dict.fromkeys(questions) if question not in self]
        self.update(dict.fromkeys(new, FLOOR))
        new = [question for question in new if self._is_possible(*question)]
        pairs = [(statement(self.phrases[a]), statement(self.phrases[b], is_turned)) for a, b, is_turned in new]
        forth = _firmness(self.judge.logits(pairs))
        passed = np.flatnonzero(forth >= GATE).tolist()
        both = forth[passed] + _firmness(self.judge.logits([pairs[n][::-1] for n in passed]))
        self.update(zip((new[n] for n in passed), np.maximum(both, FLOOR).tolist(), strict=True))
        self.asked += len(pairs) + len(passed)
