"""A relation's words without their denial or hedge, so that "does not cause" meets "causes"."""

import functools
import re

from relatum.annotation.modality import DENYING, HEDGING_ADVERBS, MODALS, NEGATORS, UNREAL

ASSERTED, NEGATED, HEDGED = "asserted", "negated", "hedged"
STANCES = (ASSERTED, NEGATED, HEDGED)
_CONTRACTED = {"cannot": "can not", "can't": "can not", "won't": "will not", "no longer": "not", "n't": " not"}
_CONTRACTION = re.compile("|".join(_CONTRACTED))
_IRREGULAR = {"thought": "think", "said": "say", "sought": "seek", "tried": "try", "tries": "try", "planned": "plan"}


def _is_among(word: str, lemmas: frozenset[str]) -> bool:
    forms = (word, _IRREGULAR.get(word), *(word.removesuffix(end) for end in ("s", "es", "d", "ed")))
    return not lemmas.isdisjoint(forms)


@functools.lru_cache(1 << 16)
def plain_phrase(relation: str, negated: bool, hedged: bool) -> tuple[str, str]:
    """The phrase and its stance. A hedged denial, as in "may not cause", keeps its "not"."""
    words = [word.lower() if word.istitle() else word for word in relation.split()]
    if not (negated or hedged):
        return " ".join(words), ASSERTED
    words = _CONTRACTION.sub(lambda found: _CONTRACTED[found[0]], " ".join(words).replace("’", "'")).split()
    dropped, governors = (MODALS | HEDGING_ADVERBS, UNREAL) if hedged else (NEGATORS, DENYING)
    for place in range(len(words) - 3, -1, -1):
        if words[place + 1] == "to" and _is_among(words[place], governors) and NEGATORS.isdisjoint(words[:place]):
            words = words[place + 2 :]  # "fails to", "is thought to"
            break
    kept = [word for word in words if word not in dropped] or words
    if not hedged and kept != words and len(kept) > 1 and kept[0] in ("do", "does", "did"):
        kept = kept[1:]
    if hedged and negated and NEGATORS.isdisjoint(kept) and not any(_is_among(word, DENYING) for word in kept):
        kept = ["not", *kept]
    return " ".join(kept), HEDGED if hedged else NEGATED
