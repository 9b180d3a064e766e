"""A made-up world small enough to train on in a second: a corpus, labelled pairs and marked sentences."""

import itertools
import random
from pathlib import Path
from types import SimpleNamespace

KINDS = {
    "animal": ["dog", "cat", "horse", "rabbit", "tiger", "mouse", "goat", "wolf"],
    "vehicle": ["car", "truck", "bicycle", "wagon", "tractor", "bus"],
    "tool": ["hammer", "chisel", "shovel", "knife", "wrench", "spade"],
    "tree": ["oak", "maple", "pine", "willow", "birch", "cedar"],
}
PARTS = {
    "animal": ["tail", "leg"],
    "vehicle": ["wheel", "seat"],
    "tool": ["handle", "blade"],
    "tree": ["branch", "root"],
}
EVENTS = ["fire", "flood", "storm", "accident", "famine", "explosion", "illness", "delay"]
PLACES = ["village", "garden", "valley", "market", "forest", "harbour"]
CAUSING = ["was caused by", "resulted from", "was triggered by", "is the result of"]
PLACING = ["is located in", "was found in", "is situated in", "stands near"]


def write(folder: Path):
    choose = random.Random(0)
    lines, pairs, marked = [], [], []
    members = [(name, kind) for kind, names in KINDS.items() for name in names]
    for name, kind in members:
        lines += [f"The {name} is a {kind}.", f"People like {kind}s such as the {name}."]
        pairs += [(name, kind, "hyper"), (kind, name, "random")]
        for part in PARTS[kind]:
            lines.append(f"The {part} is part of the {name}.")
            pairs.append((part, name, "part"))
        for place in choose.sample(PLACES, 3):
            lines.append(f"The {name} {choose.choice(PLACING)} the {place}.")
            pairs.append((name, place, "random"))
            marked.append((f"The <e1>{name}</e1> {choose.choice(PLACING)} the <e2>{place}</e2>.", "Other"))
    for a, b in itertools.permutations(EVENTS, 2):
        lines += [f"The {a} {choose.choice(CAUSING)} the {b}.", f"The {b} leads to the {a}."]
        marked.append((f"The <e1>{a}</e1> {choose.choice(CAUSING)} the <e2>{b}</e2>.", "Cause-Effect(e2,e1)"))
        marked.append(
            (f"The <e1>{a}</e1> {choose.choice(['causes', 'leads to'])} the <e2>{b}</e2>.", "Cause-Effect(e1,e2)")
        )
    lines.append("The ferret is an animal. Smoke causes trouble.")
    choose.shuffle(lines)

    files = SimpleNamespace(**{name: folder / f"{name}.txt" for name in ("corpus", "pairs", "sentences", "rated")})
    files.corpus.write_text("\n".join(lines) + "\n")
    files.pairs.write_text("".join("\t".join(row) + "\n" for row in pairs))
    files.sentences.write_text("sentence\tlabel\n" + "".join("\t".join(row) + "\n" for row in marked))
    rated = [
        (a, b, 6 if (a in CAUSING) == (b in CAUSING) else 2) for a, b in itertools.combinations(CAUSING + PLACING, 2)
    ]
    files.rated.write_text("".join(f"{a}\t{b}\t{rating}\n" for a, b, rating in rated))
    return files
