"""How well `cluster` and `discover` do their jobs, on model-labelled sets of invented text.

python -m benchmarks.usefulness cluster PHRASES.tsv [RUN] [RERANK]
python -m benchmarks.usefulness discover STATED_LINKS [RUN]
"""

import csv
import json
import sys
from itertools import combinations
from pathlib import Path

import relatum


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def scores(right: int, found: int, wanted: int) -> dict[str, float]:
    return {"precision": round(right / max(1, found), 3), "recall": round(right / wanted, 3)}


def cluster(phrases: str, run: str = "builtin:patterns", rerank: str | None = None) -> None:
    """Over all pairs of phrases. Two are the same if `relation` and `swapped` agree, and inverse if only the first."""
    rows = rows_of(Path(phrases))
    groups = relatum.load(run).cluster([row["phrase"] for row in rows for _ in range(int(row["count"]))], rerank=rerank)
    group = {member: found for found in groups for member in found.members}
    truth, said = {}, {}
    for a, b in combinations(rows, 2):
        pair, own, other = (a["phrase"], b["phrase"]), group[a["phrase"]], group[b["phrase"]]
        truth[pair] = a["relation"] == b["relation"] and ("same" if a["swapped"] == b["swapped"] else "inverse")
        said[pair] = "same" if own is other else own.inverse == other.name and "inverse"
    for kind in ("same", "inverse"):
        found, wanted = ({pair for pair, its in answers.items() if its == kind} for answers in (said, truth))
        print(json.dumps({"pairs": kind} | scores(len(found & wanted), len(found), len(wanted))))


def discover(folder: str, run: str = "builtin:pairs") -> None:
    """A link is right if its terms are among the forms of one row. Rows that are not required count neither way."""
    rows = rows_of(Path(folder, "links.tsv"))
    required = {number for number, row in enumerate(rows) if row["required"] == "1"}
    matches = [
        {
            n
            for n, row in enumerate(rows)
            if link.x.lower() in row["x"].split("|") and link.y.lower() in row["y"].split("|")
        }
        for link in relatum.load(run, corpus=Path(folder, "documents")).discover(relation="hypernym")
    ]
    right, wrong = sum(bool(hit & required) for hit in matches), sum(not hit for hit in matches)
    recall = len(set().union(*matches) & required) / len(required)
    print(json.dumps(scores(right, right + wrong, len(required)) | {"recall": round(recall, 3)}))


if __name__ == "__main__":
    {"cluster": cluster, "discover": discover}[sys.argv[1]](*sys.argv[2:])
