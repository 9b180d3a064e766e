"""`task=facts`: short facts on BenchIE and whole ones on CaRB."""

from collections import defaultdict
from collections.abc import Iterable

from relatum.facts import scores
from relatum.facts.extraction import from_texts
from relatum.facts.scores import Parts, Wording
from relatum.storage.benchmarks import benchmark_file
from relatum.storage.writing import Record
from relatum.training.results import Evaluation, Result


def gold_of(split: str) -> tuple[dict[str, list[list[Wording]]], dict[str, list[Parts]]]:
    """BenchIE's sentences are taken from CaRB's, and share their split: "dev" or "test"."""
    carb = scores.read_carb(benchmark_file("carb", f"{split}.tsv"))
    known = {"".join(sentence.split()) for sentence in carb}
    benchie = scores.read_benchie(benchmark_file("benchie", "gold.txt"))
    return {sentence: facts for sentence, facts in benchie.items() if "".join(sentence.split()) in known}, carb


def _extracted(sentences: Iterable[str], whole: bool) -> dict[str, list[Parts]]:
    listed, found = list(sentences), defaultdict(list)
    for fact in from_texts(listed, whole, None):
        found[listed[int(fact.document)]].append((fact.subject, fact.relation, fact.object))
    return found


def evaluate(task: Evaluation, _: None) -> Result:
    rows: list[Record] = []
    for split in ("dev", "test"):
        benchie, carb = gold_of(split)
        rows += [
            {"data": "benchie", "split": split, "sentences": len(benchie)}
            | scores.benchie_score(benchie, _extracted(benchie, False)),
            {"data": "carb", "split": split, "sentences": len(carb)} | scores.carb_score(carb, _extracted(carb, True)),
        ]
    return Result({f"{'val_' * (row['split'] == 'dev')}{row['data']}_f1": row["f1"] for row in rows}, {"scores": rows})
