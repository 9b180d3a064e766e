"""The scores of BenchIE (Gashteovski et al. 2022) and CaRB (Bhardwaj et al. 2019)."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from relatum.runtime.errors import error_at
from relatum.storage.text_files import read_lines

Parts = tuple[str, str, str]  # subject, relation, object
Wording = tuple[re.Pattern[str], ...]
_BE = frozenset(("be", "is", "am", "are", "was", "were", "been", "being"))
_SPEECH = ("said", "told", "added", "adds", "says")


def read_benchie(path: Path) -> dict[str, list[list[Wording]]]:
    """For each sentence its facts, and for each fact its accepted wordings."""
    gold: dict[str, list[list[Wording]]] = {}
    facts: list[list[Wording]] = []
    for line in map(str.strip, read_lines(path)):
        if line.startswith("sent_id:"):
            facts = gold.setdefault(line.partition("\t")[2].strip(), [])
        elif re.fullmatch(r"\d+\s*-->\s*Cluster \d+:?", line):
            facts.append([])
        elif facts and len(parts := line.split("-->")) == 3:
            facts[-1].append(tuple(map(_pattern, parts)))
    return gold


def _pattern(part: str) -> re.Pattern[str]:
    pieces = re.split(r"\[([^][]*)\]", "".join(part.split()))
    return re.compile("".join(f"(?:{re.escape(p)})?" if n % 2 else re.escape(p) for n, p in enumerate(pieces)))


def fact_hit(triple: Parts, facts: Sequence[Sequence[Wording]]) -> int | None:
    parts = ["".join(part.split()) for part in triple]
    hits = (n for n, fact in enumerate(facts) for wording in fact if all(map(re.Pattern.fullmatch, wording, parts)))
    return next(hits, None)


def benchie_score(gold: Mapping[str, list[list[Wording]]], found: Mapping[str, Sequence[Parts]]) -> dict[str, float]:
    hits = [[fact_hit(triple, facts) for triple in found.get(sentence, ())] for sentence, facts in gold.items()]
    right, wrong = sum(len(set(own) - {None}) for own in hits), sum(own.count(None) for own in hits)
    return _figures(right / max(1, right + wrong), right / sum(map(len, gold.values())))


def read_carb(path: Path) -> dict[str, list[Parts]]:
    gold: dict[str, list[Parts]] = {}
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            if len(cells := line.strip().split("\t")) < 2:
                raise error_at(path, number, "expected a sentence, a relation and its arguments, with tabs between")
            subject, *others = [cell for cell in cells[2:] if "C: " not in cell] or [""]
            gold.setdefault(cells[0].strip(), []).append((subject, cells[1], " ".join(others)))
    return gold


def overlap(triple: Parts, row: Parts) -> tuple[float, float]:
    """Precision and recall by shared words."""
    straight = _overlap(triple, row)
    return max(straight, _overlap(triple[::-1], row)) if any(verb in row[1] for verb in _SPEECH) else straight


def _overlap(triple: Sequence[str], row: Parts) -> tuple[float, float]:
    ours, theirs = ([Counter(part.split()) for part in side] for side in (triple, row))
    shared = [(a & b).total() for a, b in zip(ours, theirs, strict=True)]
    shared[1] += bool((ours[1] - theirs[1])["be"] and not _BE.isdisjoint(theirs[1]))
    if not shared[1]:
        return 0, 0
    own = sum(a.total() for a, b in zip(ours, theirs, strict=True) if b)
    return sum(shared) / own, sum(shared) / sum(part.total() for part in theirs)


def paired_precisions(triples: Sequence[Parts], rows: Sequence[Parts]) -> list[float]:
    """Each triple's precision, when triples and rows are paired one to one, best first."""
    precisions, taken = dict[int, float](), set()
    cells = [(overlap(triple, row)[0], r, n) for r, row in enumerate(rows) for n, triple in enumerate(triples)]
    for precision, r, n in sorted(cells, key=lambda cell: -cell[0]):
        if r not in taken and n not in precisions:
            precisions[n] = precision
            taken.add(r)
    return [precisions.get(n, 0.0) for n in range(len(triples))]


def carb_score(gold: Mapping[str, list[Parts]], found: Mapping[str, Sequence[Parts]]) -> dict[str, float]:
    precisions = [p for sentence, rows in gold.items() for p in paired_precisions(found.get(sentence, ()), rows)]
    recalls = [
        max((overlap(t, row)[1] for t in found.get(s, ())), default=0) for s, rows in gold.items() for row in rows
    ]
    return _figures(sum(precisions) / max(1, len(precisions)), sum(recalls) / len(recalls))


def _figures(precision: float, recall: float) -> dict[str, float]:
    return {"precision": precision, "recall": recall, "f1": 2 * precision * recall / ((precision + recall) or 1)}
