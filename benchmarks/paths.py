"""Counting the paths between any two nouns, against walking `Token.head` into a `Counter`. One core each.

Both start from parsed text in memory: `Doc`s for the baseline, and for Relatum a shard, whose indexing is timed too.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
import spacy
from spacy.tokens import Doc, Token

from benchmarks.timing import require, timed
from relatum.annotation.annotated import PARSED, WHOLE, Annotated
from relatum.annotation.shards import CorpusSettings, annotate
from relatum.pairs.paths import MAX_INNER, MAX_SENTENCE, TERM_POS, find_paths
from relatum.pairs.terms import Terms
from relatum.pairs.token_store import TokenStore


def parsed_docs(text: Annotated) -> list[Doc]:
    vocab, docs = spacy.blank("en").vocab, []
    for start, end in zip(text.offsets.tolist(), text.offsets[1:].tolist(), strict=False):
        words, lemmas, _, pos, deps = (text[name].strings(start, end) for name in PARSED)
        heads = (text.head[start:end] + np.arange(end - start)).tolist()
        docs.append(Doc(vocab, words, lemmas=[lemma.lower() for lemma in lemmas], pos=pos, deps=deps, heads=heads))
    return docs


def paths_between(x: Token, y: Token) -> Iterator[tuple[tuple[Any, ...], ...]]:
    up, down = [x, *x.ancestors], [y, *y.ancestors]
    while up and down and up[-1] == down[-1]:
        top = up.pop()
        down.pop()
    route = [(t, ">") for t in up] + [(top, "^")] + [(t, "<") for t in reversed(down)]
    if len(route) - 2 <= MAX_INNER:
        names = {x.i: "X", y.i: "Y"}
        bare = tuple((names.get(t.i, t.lemma), t.pos, t.dep, way) for t, way in route)
        yield bare
        for end, neighbour in ((x, route[1][0]), (y, route[-2][0])) if len(route) - 2 < MAX_INNER else ():
            for child in end.children:
                if child != neighbour and child.pos_ != "PUNCT":
                    satellite = ((child.lemma, child.pos, child.dep, "V"),)
                    yield satellite + bare if end == x else bare + satellite


def count_by_walking(docs: list[Doc], terms: set[str]) -> Counter[Any]:
    counts: Counter[Any] = Counter()
    for doc in docs:
        mentions = [(t, term) for t in doc if t.pos_ in TERM_POS for term in {t.lower_, t.lemma_} & terms]
        for (x, a), (y, b) in combinations(mentions if len(doc) <= MAX_SENTENCE else (), 2):
            if a != b and x != y:
                counts.update((a, b, path) for path in paths_between(x, y))
    return counts


def run(corpus: str | None) -> dict[str, Any]:
    text = Annotated.read(annotate(CorpusSettings(corpus), parse=True).shards[0], WHOLE)
    docs = parsed_docs(text)
    nouns = {t.lemma_ for doc in docs for t in doc if t.pos_ == "NOUN" and t.lemma_.isalpha()}

    def count_by_index() -> pa.Table:
        store = TokenStore.of(text)
        found = find_paths(store, Terms(store, nouns), np.arange(len(docs)))
        return (
            pa.table(found._asdict())
            .group_by(["pair", "path"], use_threads=False)
            .aggregate([("example", "min"), ([], "count_all")])
        )

    count_by_index()  # loads the compiled code
    (theirs, baseline), (ours, seconds) = timed(count_by_walking, docs, nouns), timed(count_by_index)
    require(
        sorted(theirs.values()) == sorted(ours["count_all"].to_pylist()), f"{len(ours)} paths against {len(theirs)}"
    )
    return {
        "tokens": text.tokens,
        "paths": theirs.total(),
        "baseline_seconds": round(baseline, 2),
        "seconds": round(seconds, 3),
        "ratio": round(baseline / seconds, 1),
    }
