"""The terms that a corpus talks about: its nouns and noun compounds."""

import numpy as np
import pyarrow as pa

from relatum.annotation.mentions import find_mentions
from relatum.pairs.token_store import TokenStore

MAX_MODIFIERS = 2
MIN_SHARE_ALONE = 0.2  # of a single word's occurrences
CHUNK = 200_000  # sentences


def noun_terms(store: TokenStore, min_count: int) -> list[str]:
    """Whole terms ("ice cream", not "ice"), with the last word as its lemma, the commonest first."""
    names = [f"word{i}" for i in range(MAX_MODIFIERS + 1)]
    counts = None
    word, lemma = store.arrays["word"], store.arrays["lemma"]
    for start in range(0, store.sentences, CHUNK):
        text = store.annotated(np.arange(start, min(start + CHUNK, store.sentences)))
        first, head = (store.arrays["offsets"][start] + find_mentions(text)).T
        columns = [
            np.where(head - back >= first, word[np.maximum(head - back, 0)], -1) for back in range(MAX_MODIFIERS, 0, -1)
        ]
        table = pa.table([*columns, lemma[head], np.ones(len(head), np.int64)], [*names, "n"])
        table = table.filter(head - first <= MAX_MODIFIERS)
        merged = (
            pa.concat_tables([table] if counts is None else [counts, table]).group_by(names).aggregate([("n", "sum")])
        )
        counts = merged.select([*names, "n_sum"]).rename_columns([*names, "n"])
    assert counts is not None
    counts = counts.filter(counts["n"].to_numpy() >= min_count).sort_by(
        [("n", "descending"), *((n, "ascending") for n in names)]
    )
    # "San" is now and then parsed as a noun of its own, but its paths are those of San Francisco.
    sentences = np.diff(store.arrays["posting_offsets"])[counts[names[-1]].to_numpy()]
    counts = counts.filter(
        (counts[names[-2]].to_numpy() >= 0) | (counts["n"].to_numpy() >= MIN_SHARE_ALONE * sentences)
    )
    numbers = (counts[name].to_numpy() for name in names)
    spelled = (store.words.take(pa.array(column, mask=column < 0)).to_pylist() for column in numbers)
    terms = (" ".join(filter(None, words)) for words in zip(*spelled, strict=True))
    return [term for term in terms if len(term) > 2 and term.replace(" ", "").isalpha()]
