"""`task=fewrel`: described relations, with no examples, with five, and among relations that are not described."""

import numpy as np
from sklearn.metrics import f1_score

from relatum.runtime.errors import RelatumError
from relatum.sentences.datasets import from_positions
from relatum.sentences.described.making import make
from relatum.sentences.described.schema import NONE, Described, Example, read_relations
from relatum.storage.benchmarks import benchmark_file
from relatum.storage.json_files import read_json
from relatum.training.results import Evaluation, Result

SCORED, EXAMPLES = 50, 5  # a relation's first sentences, and its last
SETS = {"auto": "val_wiki", "val_wiki": "val_wiki", "val_nyt": "val_nyt"}


def evaluate(task: Evaluation, _: None) -> Result:
    if not (name := SETS.get(task.data.name)):
        raise RelatumError("task=fewrel scores val_wiki or, with data.name=val_nyt, the set to choose settings on.")
    path = benchmark_file("fewrel", f"{name}.json")
    if not (descriptions := path.with_name(f"{name}.relations.tsv")).exists():
        raise RelatumError(f"FewRel comes without descriptions. Put a table of them at {descriptions}.")
    relations, records = read_relations(descriptions), read_json(path)
    if unknown := [own.name for own in relations if own.name not in records]:
        raise RelatumError(f"{descriptions} describes {unknown[0]}, which is no relation of {name}.")
    scored, examples = (
        [(from_positions(record), own.name) for own in relations for record in records[own.name][part]]
        for part in (slice(SCORED), slice(-EXAMPLES, None))
    )
    return score(relations, scored, examples)


def score(relations: list[Described], scored: list[Example], examples: list[Example]) -> Result:
    def answers(described: list[Described], shown: list[Example], may_be_none: bool) -> np.ndarray:
        model = make(described, shown)
        chances = model.chances(sentences)[0][:, : None if may_be_none else -1]
        return np.array(model.labels)[chances.argmax(axis=1)]

    sentences, gold = [sentence for sentence, _ in scored], np.array([label for _, label in scored])
    plain, taught = answers(relations, [], False), answers(relations, examples, False)
    metrics = {
        "macro_f1": f1_score(gold, plain, average="macro"),
        "macro_f1_with_examples": f1_score(gold, taught, average="macro"),
    }
    # Each half of the relations is described in turn, and answers about the sentences of them all.
    given = np.stack([answers(relations[half::2], [], True) for half in range(2)])
    metrics["half_described_precision"] = (given == gold).sum() / max(1, (given != NONE).sum())
    metrics["half_described_recall"] = (given == gold).sum() / len(gold)
    names = [own.name for own in relations]
    own = [f1_score(gold, side, labels=names, average=None).tolist() for side in (plain, taught)]
    table = [{"relation": n, "f1": a, "f1_with_examples": b} for n, a, b in zip(names, *own, strict=True)]
    predictions = [
        {"sentence": str(sentence), "gold": label, "predicted": str(a), "with_examples": str(b)}
        for (sentence, label), a, b in zip(scored, plain, taught, strict=True)
    ]
    return Result(
        {key: float(v) for key, v in metrics.items()} | {"sentences": len(gold)}, {"per_relation": table}, predictions
    )
