"""Proposing pairs from a corpus."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np

from relatum.annotation.annotated import Annotated
from relatum.annotation.mentions import find_mentions
from relatum.pairs.noun_terms import noun_terms
from relatum.pairs.path_index import PathIndex
from relatum.pairs.terms import Pair, normalise
from relatum.records import Link
from relatum.training.links import Found

MAX_TERMS = 50_000
TOKENS_PER_MENTION = 2_000_000  # a term needs one mention, and one more for this many tokens


def candidate_pairs(index: PathIndex, involving: Sequence[str], limit: int) -> list[Pair]:
    """The `limit` pairs of nouns that paths join most often, each in both orders."""
    nouns = noun_terms(index.store, 1 + index.store.tokens // TOKENS_PER_MENTION)[:MAX_TERMS]
    met = index.cooccurrences(nouns, limit, [index.singular(normalise(term)) for term in involving])
    # "cream" beside "ice cream" says nothing new, and the mentions of such a pair are easily confused.
    return [pair for x, y, _ in met if not set(x.split()) & set(y.split()) for pair in ((x, y), (y, x))]


def mentions_of(links: Iterable[Link], text: Annotated) -> Iterator[Found]:
    """Each link at its terms' closest mentions, in each sentence that has both."""
    words, lemmas, places = text["word"].strings(), text["lemma"].strings(), dict[str, dict[int, list[range]]]()
    found = find_mentions(text)
    for (first, head), sentence in zip(
        found.tolist(), np.searchsorted(text.offsets, found[:, 1], "right").tolist(), strict=True
    ):
        for start, last in product(range(first, head + 1), {lemmas[head].lower(), words[head].lower()}):
            term = " ".join([*words[start:head], last]).lower()
            places.setdefault(term, {}).setdefault(sentence, []).append(range(start, head + 1))
    for link in links:
        xs, ys = places.get(link.x, {}), places.get(link.y, {})
        shared = [product(xs[sentence], ys[sentence]) for sentence in xs if sentence in ys]
        for spans in shared or [product(next(iter(xs.values()), []), next(iter(ys.values()), []))]:
            if closest := min(spans, key=lambda pair: abs(pair[0].start - pair[1].start), default=None):
                yield Found(link, *closest)
