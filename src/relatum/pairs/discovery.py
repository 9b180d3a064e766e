"""Proposing pairs from a corpus."""

from collections.abc import Sequence

from relatum.pairs.noun_terms import noun_terms
from relatum.pairs.path_index import PathIndex
from relatum.pairs.terms import Pair, normalise

MAX_TERMS = 50_000
TOKENS_PER_MENTION = 2_000_000  # a term needs one mention, and one more for this many tokens


def propose(index: PathIndex, involving: Sequence[str], limit: int) -> list[Pair]:
    """The `limit` pairs of nouns that paths join most often, each in both orders."""
    nouns = noun_terms(index.store, 1 + index.store.tokens // TOKENS_PER_MENTION)[:MAX_TERMS]
    met = index.meetings(nouns, limit, list(map(normalise, involving)))
    # "cream" beside "ice cream" says nothing new, and the mentions of such a pair are easily confused.
    return [pair for x, y, _ in met if not set(x.split()) & set(y.split()) for pair in ((x, y), (y, x))]
