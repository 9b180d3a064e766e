"""Fit the weights behind a fact's confidence: `python -m benchmarks.fit_confidence DOCUMENTS…`.

A short fact is right if it hits one of BenchIE's development facts, and a whole one by its precision in CaRB's.
BenchIE leaves out what has no verb in its sentence, so appositions and possessives are scored by CaRB in both models.
`fact_labels.tsv` holds hashes of facts from technical text, model-labelled as right if their sentence states them and
they make sense alone. docs/facts.md names their DOCUMENTS.
"""

import csv
import hashlib
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from relatum.annotation.annotated import WHOLE, Annotated
from relatum.annotation.pipelines import DEFAULT_PIPELINE, find_pipeline
from relatum.annotation.shards import CorpusSettings, annotate, annotate_piece, text_pieces
from relatum.facts import confidence, scores
from relatum.facts.evaluation import gold_of
from relatum.facts.finding import find_facts
from relatum.storage.json_files import write_json

COST = 0.3
LABELS = Path(__file__).with_name("fact_labels.tsv")
Example = tuple[tuple[str, ...], float]


def found_in(sentences: list[str], whole: bool) -> dict[str, list[tuple[scores.Parts, tuple[str, ...]]]]:
    found = defaultdict(list)
    for piece in text_pieces(sentences):
        text = annotate_piece(piece, find_pipeline(DEFAULT_PIPELINE), True, None, False)
        for fact, traits, *_ in find_facts(text, whole):
            found[sentences[int(fact.document)]] += [(fact[:3], traits)] if traits else []
    return found


def labelled_in(documents: str) -> Iterator[Example]:
    with LABELS.open() as file:
        labels = {row["fact"]: float(row["right"]) for row in csv.DictReader(file, delimiter="\t")}
    for shard in annotate(CorpusSettings(documents), parse=True).shards:
        for fact, traits, *_ in find_facts(Annotated.read(shard, WHOLE), False):
            key = hashlib.sha256("\t".join([*fact[:3], fact.sentence]).encode()).hexdigest()[:12]
            if traits and key in labels:
                yield traits, labels.pop(key)


def fitted(examples: list[Example], cost: float = COST) -> dict[str, float]:
    vectorizer, right = DictVectorizer(sparse=False), np.array([share for _, share in examples])
    features = np.tile(vectorizer.fit_transform([dict.fromkeys(traits, 1) for traits, _ in examples]), (2, 1))
    model = LogisticRegression(C=cost, fit_intercept=False)
    model.fit(features, np.repeat([1, 0], len(right)), np.concatenate([right, 1 - right]))
    return dict(zip(vectorizer.feature_names_, model.coef_[0].round(2).tolist(), strict=True))


def main() -> None:
    benchie, carb = gold_of("dev")
    whole = [
        (traits, precision)
        for sentence, own in found_in(list(carb), True).items()
        for (_, traits), precision in zip(
            own, scores.paired_precisions([p for p, _ in own], carb[sentence]), strict=True
        )
    ]
    short = [
        (traits, float(scores.fact_hit(parts, benchie[sentence]) is not None))
        for sentence, own in found_in(list(benchie), False).items()
        for parts, traits in own
        if "implied" not in traits
    ]
    short += [example for example in whole if "implied" in example[0]]
    short += [example for documents in sys.argv[1:] for example in labelled_in(documents)]
    write_json(confidence.WEIGHTS, {"short": fitted(short), "whole": fitted(whole)})


if __name__ == "__main__":
    main()
