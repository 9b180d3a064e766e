"""Fit the weights behind a fact's confidence, on development sentences alone: `python -m benchmarks.fit_confidence`.

A short fact is right if it hits one of BenchIE's, and a whole one by its precision in CaRB. BenchIE leaves out what has
no verb in its sentence, so appositions and possessives are scored by CaRB in both models.
"""

from collections import defaultdict

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from relatum.annotation.pipelines import DEFAULT_PIPELINE, find_pipeline
from relatum.annotation.shards import annotate_piece, text_pieces
from relatum.facts import confidence, scores
from relatum.facts.evaluation import gold_of
from relatum.facts.finding import find_facts
from relatum.storage.json_files import write_json

COST = 0.5
Example = tuple[tuple[str, ...], float]


def found_in(sentences: list[str], whole: bool) -> dict[str, list[tuple[scores.Parts, tuple[str, ...]]]]:
    found = defaultdict(list)
    for piece in text_pieces(sentences):
        for fact, traits in find_facts(
            annotate_piece(piece, find_pipeline(DEFAULT_PIPELINE), True, None, False), whole
        ):
            found[sentences[int(fact.document)]] += [(fact[:3], traits)] if traits else []
    return found


def fitted(examples: list[Example]) -> dict[str, float]:
    vectorizer, right = DictVectorizer(sparse=False), np.array([share for _, share in examples])
    features = np.tile(vectorizer.fit_transform([dict.fromkeys(traits, 1) for traits, _ in examples]), (2, 1))
    model = LogisticRegression(C=COST, fit_intercept=False)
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
    implied = [example for example in whole if "implied" in example[0]]
    write_json(confidence.WEIGHTS, {"short": fitted(short + implied), "whole": fitted(whole)})


if __name__ == "__main__":
    main()
