"""How likely a fact is to be right: a logistic model over a few traits, fitted by `benchmarks/fit_confidence.py`."""

import functools
import math
from pathlib import Path

from relatum.annotation.trees import Trees
from relatum.facts.noun_phrases import CLOSING, OPENING
from relatum.facts.wording import Triple
from relatum.storage.json_files import read_json

WEIGHTS = Path(__file__).with_name("confidence.json")
_WH = frozenset(("WDT", "WP", "WP$", "WRB", "EX"))
_PUNCTUATION = OPENING | CLOSING | {",", ";", ":", "--", "–", "—"}


def traits(t: Trees, triple: Triple, kind: str, words: int) -> list[str]:
    (first, last), relation, objects, subject, head, form = triple
    found = ["bias", kind, form, f"subject {t.pos[subject]}", f"object {t.pos[head]}"]
    start, end = objects[0]
    if last - first > 5:
        found.append("long subject")
    if end - start > 5:
        found.append("long object")
    if words > 30:
        found.append("long sentence")
    if t.tag[first] in _WH or t.tag[start] in _WH:
        found.append("wh word")
    if not _PUNCTUATION.isdisjoint(t.word[first:last]):
        found.append("broken subject")
    if not _PUNCTUATION.isdisjoint(t.word[start:end]):
        found.append("broken object")
    if t.dep[head] == "conj":
        found.append("conjunct")
    if end < t.right[head] and t.dep[end + 1] not in ("punct", "cc"):
        found.append("cut object")
    if not isinstance(relation, str):
        if sum(b - a + 1 for a, b in relation) > 6:
            found.append("long relation")
        if not 0 < relation[0][0] - last <= 2:
            found.append("far subject")
        if start - relation[-1][1] != 1:
            found.append("far object")
    return found


@functools.cache
def _weights(whole: bool) -> dict[str, float]:
    return dict(read_json(WEIGHTS)["whole" if whole else "short"])


@functools.lru_cache(maxsize=100_000)
def confidence(own: tuple[str, ...], whole: bool) -> float:
    return round(1 / (1 + math.exp(-sum(_weights(whole).get(trait, 0.0) for trait in own))), 3)
