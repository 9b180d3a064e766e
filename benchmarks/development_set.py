"""Make a model-labelled set of rated pattern pairs, for choosing settings without relPatSim.

    python -m benchmarks.development_set CORPUS pairs.tsv

Candidates are patterns that take similar arguments, so they owe nothing to any word vector. Few are short, so
short pairs are added. An entailment model rates them. Pairs that relPatSim has are left out.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer

from relatum.annotation.annotated import Annotated
from relatum.annotation.shards import CorpusSettings, annotate
from relatum.backbones.entailment import entailment_model
from relatum.patterns.entailment import both_ways
from relatum.patterns.extraction import find_patterns
from relatum.patterns.ratings import relpatsim
from relatum.storage.writing import write_table

NEIGHBOURS, MIN_ARGUMENTS = 12, 16
PAIRS = {100: 4000, 1: 450, 2: 450}  # how many to draw, by the most words that a pattern may have


def arguments_of_patterns(corpus: str) -> dict[str, Counter[str]]:
    arguments: dict[str, Counter[str]] = {}
    for shard in annotate(CorpusSettings(corpus), parse=True).shards:
        text = Annotated.read(shard, ["lemma", "tag"])
        lemmas = text["lemma"].map(str.lower, object)
        for _, start, end, left, right in find_patterns(text).tolist():
            seen = arguments.setdefault(" ".join(lemmas[start:end]), Counter())
            seen.update((f"X={lemmas[left]}", f"Y={lemmas[right]}"))
    return {p: seen for p, seen in arguments.items() if len(seen) >= MIN_ARGUMENTS and p.replace(" ", "").isalpha()}


def main(corpus: str, target: str) -> None:
    arguments = arguments_of_patterns(corpus)
    patterns = list(arguments)
    features = TfidfTransformer(sublinear_tf=True).fit_transform(DictVectorizer().fit_transform(arguments.values()))
    test = relpatsim()
    taken = set(map(frozenset, zip(test.first, test.second, strict=True)))
    random, pairs = np.random.default_rng(0), []
    for longest, count in PAIRS.items():
        rows, wanted = np.flatnonzero([p.count(" ") < longest for p in patterns]), len(pairs) + count
        own = features[rows]
        for row in random.permutation(len(rows)):
            closest = np.argsort(-(own @ own[row].toarray().ravel()))[1 : NEIGHBOURS + 1]
            pair = patterns[rows[row]], patterns[rows[random.choice(closest)]]
            if frozenset(pair) not in taken:
                taken.add(frozenset(pair))
                pairs.append(pair)
            if len(pairs) == wanted:
                break
    ratings = both_ways(entailment_model("nli"), *zip(*pairs, strict=True)).sum(axis=1).tolist()
    write_table(
        Path(target), [{"first": a, "second": b, "rating": r} for (a, b), r in zip(pairs, ratings, strict=True)]
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
