"""Fit `builtin:pairs`: `python -m benchmarks.fit_judge DOCUMENTS…`. Its card names the documents.

`link_labels.tsv` holds hashes of proposed links, model-labelled as right if their sentence states them and both terms
are whole and worth keeping.
"""

import csv
import hashlib
import sys
from pathlib import Path

from sklearn.model_selection import KFold

from benchmarks.fit_confidence import Example, fitted
from relatum.annotation.annotated import WHOLE, Annotated
from relatum.annotation.shards import CorpusSettings, annotate
from relatum.pairs.stated.finding import Statement, read
from relatum.pairs.stated.judge import probability
from relatum.pairs.stated.model import WEIGHTS
from relatum.storage.json_files import write_json
from relatum.storage.model_folder import BUILTIN, saving

COST = 0.7
LABELS = Path(__file__).with_name("link_labels.tsv")
CARD = """# builtin:pairs

Judges whether an English sentence states that x is a y (`hypernym`) or is part of y (`part_of`). Constructions such as
"X is a Y" and "Ys such as X" propose links, and this logistic model weighs the traits of each: how it is said, how its
terms are built, and what stands around them. It holds {weights} weights and no text.

## Training

{examples} proposed links, model-labelled (Claude, by Anthropic), from the training abstracts of the NCBI disease
corpus, Python 3.11's library reference, the Debian Reference and Simple English Wikipedia. spaCy's `en_core_web_sm`
parsed them.

    xzcat simplewiki-01.txt.xz | head -c 900000 | sed '$d' > simplewiki-01-start.txt
    python -m benchmarks.fit_judge ncbi/train.txt 'python3.11/html/library/[a-h]*.html' \\
        'debian-reference/*.en.html' simplewiki-01-start.txt

In five-fold cross-validation it accepts {accepted:.0%} of the proposals, and {precision:.0%} of those are right; of all
proposals, {base:.0%} are.

## Limits

It finds what one sentence, or one lead-in with its list, states. It does not know whether that is true, follows no
pronouns, and knows metaphors only by their usual nouns.
"""


def key_of(statement: Statement) -> str:
    parts = statement.x.lower(), statement.relation, statement.y.lower(), statement.evidence.sentence
    return hashlib.sha256("\t".join(parts).encode()).hexdigest()[:12]


def main() -> None:
    with LABELS.open() as file:
        labels = {row["link"]: float(row["right"]) for row in csv.DictReader(file, delimiter="\t")}
    examples: list[Example] = [
        (found.traits, labels.pop(key_of(found)))
        for documents in sys.argv[1:]
        for shard in annotate(CorpusSettings(documents), parse=True).shards
        for found in read(Annotated.read(shard, WHOLE))
        if isinstance(found, Statement) and key_of(found) in labels
    ]
    accepted = []
    for taught, held in KFold(5, shuffle=True, random_state=0).split(examples):
        weights = fitted([examples[n] for n in taught], COST)
        accepted += [examples[n][1] for n in held if probability(examples[n][0], weights) >= 0.5]
    weights = fitted(examples, COST)
    card = CARD.format(
        weights=len(weights), examples=len(examples), accepted=len(accepted) / len(examples),
        precision=sum(accepted) / len(accepted), base=sum(right for _, right in examples) / len(examples),
    )  # fmt: skip
    settings = {"labels": ["hypernym", "part_of", "random"], "null": "random"}
    with saving(BUILTIN / "pairs", "pairs", "stated", settings, card) as folder:
        write_json(folder / WEIGHTS, weights)


if __name__ == "__main__":
    main()
