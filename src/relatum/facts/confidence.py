"""How likely a fact is to be right: a logistic model over a few traits, fitted by `benchmarks/fit_confidence.py`."""

import functools
import math
from pathlib import Path

from relatum.annotation.trees import Trees
from relatum.facts.clauses import Clause
from relatum.facts.noun_phrases import CLOSING, OPENING
from relatum.facts.wording import Triple
from relatum.storage.json_files import read_json

WEIGHTS = Path(__file__).with_name("confidence.json")
_PUNCTUATION = OPENING | CLOSING | {",", ";", ":", "--", "–", "—"}
_ENDS = frozenset((".", ",", ";", ":", "", "and", "or", "but"))
_FOLLOWERS = dict.fromkeys(("NOUN", "PROPN", "NUM", "ADJ", "X", "SYM"), "a noun") | {
    "VERB": "a verb",
    "ADP": "a phrase",
}


def sentence_traits(t: Trees, first: int, last: int) -> list[str]:
    """The parser learnt from news and conversation, and goes wrong more often the less a sentence is like them."""
    found = ["bias"]
    if last - first > 30:
        found.append("long sentence")
    if "dep" in t.dep[first:last] or "nmod" in t.dep[first:last]:
        found.append("odd attachment")
    if "(" in t.word[first:last]:
        found.append("brackets")
    if t.word[last] not in (".", "''", '"', "”"):
        found.append("no full stop")
    return found


def traits(t: Trees, triple: Triple, clause: Clause | None) -> list[str]:
    (first, last), relation, objects, subject, head, form = triple
    (start, end), pos = objects[0], t.pos
    found = [clause.kind if clause else "implied", form, f"subject {pos[subject]}", f"object {pos[head]}"]
    for side, (a, b), own in (("subject", (first, last), subject), ("object", (start, end), head)):
        if b - a > 5:
            found.append(f"long {side}")
        if not _PUNCTUATION.isdisjoint(t.word[a:b]):
            found.append(f"broken {side}")
        if "PROPN" not in pos[a : b + 1] and pos[own] != "PRON":
            found.append(f"unnamed {side}")
            if b - a <= (pos[a] == "DET"):
                found.append(f"bare {side}")
        if t.dep[own] == "conj" or (b < t.right[own] and t.child(own, "conj") is not None):
            found.append(f"coordinated {side}")
    following = "".join(t.word[objects[-1][1] + 1 : objects[-1][1] + 2])
    if following not in _ENDS:
        found.append(f"object before {_FOLLOWERS.get(pos[objects[-1][1] + 1], 'more')}")
    if clause and not isinstance(relation, str):
        found.append(f"verb {t.dep[clause.verb]}")
        if sum(b - a + 1 for a, b in relation) > 6:
            found.append("long relation")
        if not 0 < relation[0][0] - last <= 2:
            found.append("far subject")
        if start - relation[-1][1] != 1:
            found.append("far object")
        if relation[-1][1] - relation[0][0] > sum(b - a + 1 for a, b in relation):
            found.append("gap in relation")
        if first - t.left[clause.verb] > 0:
            found.append("late subject")
        if len(clause.verbs) > 1:
            found.append("controlled")
    return found


@functools.cache
def _weights(whole: bool) -> dict[str, float]:
    return dict(read_json(WEIGHTS)["whole" if whole else "short"])


@functools.lru_cache(maxsize=100_000)
def confidence(own: tuple[str, ...], whole: bool) -> float:
    return round(1 / (1 + math.exp(-sum(_weights(whole).get(trait, 0.0) for trait in own))), 3)
