"""How well a graph merges the disease names of a PubTator file, against the MeSH ids that its annotators gave them.

python -m benchmarks.merging ncbi/train.txt
"""

import json
import re
import sys
import tempfile
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import relatum
from benchmarks.timing import note


def main(path: str) -> None:
    ids, texts, mentions = defaultdict[str, set[str]](set), defaultdict[str, str](str), []
    for line in Path(path).read_text("utf-8").splitlines():
        if text := re.match(r"(\d+)\|[ta]\|(.*)", line):
            texts[text[1]] += f"{text[2]} "
        elif len(cells := line.split("\t")) == 6:
            ids[cells[3].lower()] |= set(re.split(r"[|+]", cells[5].strip()))
            mentions.append((cells[0], int(cells[1]), int(cells[2]), cells[3]))
    defined = {
        (short, long.lower())
        for (document, _, end, long), (same, start, close, short) in zip(mentions, mentions[1:], strict=False)  # noqa: RUF007
        if document == same
        and texts[document][end:start] == " ("
        and texts[document][close] in ");,"
        and " " not in short
        and not short.islower()
    }
    with tempfile.TemporaryDirectory() as folder:
        entities = relatum.build_graph(path, Path(folder, "kb.relatum"), rerank="none").entities()
    names = [{alias.lower() for alias in entity.aliases} for entity in entities]
    pairs = [pair for own in names for pair in combinations(sorted(own & ids.keys()), 2)]
    wrong = [(a, b) for a, b in pairs if not ids[a] & ids[b]]
    missed = [
        (short, long) for short, long in sorted(defined) if not any({short.lower(), long} <= own for own in names)
    ]
    # "X-linked adrenoleukodystrophy (ALD)" is merged rightly without its first word.
    within = {
        (short, long)
        for short, long in missed
        if any(short.lower() in own and any(name in long for name in own - {short.lower()}) for own in names)
    }
    note(f"Wrong: {wrong}\nMissed: {sorted(set(missed) - within)}")
    figures = {"merged_pairs": len(pairs), "precision": round(1 - len(wrong) / len(pairs), 3)}
    merged = {"merged": len(missed) - len(within), "merged_with_every_word": len(missed)}
    print(
        json.dumps(
            figures | {"acronyms": len(defined)} | {k: round(1 - n / len(defined), 3) for k, n in merged.items()}
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
