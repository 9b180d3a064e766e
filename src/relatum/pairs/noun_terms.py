"""The terms that a corpus talks about: its nouns and noun compounds."""

import numpy as np
import pyarrow as pa

from relatum.pairs.token_store import TokenStore

MAX_MODIFIERS = 2
MIN_SHARE_ALONE = 0.2  # of a single word's occurrences
CHUNK = 4_000_000  # tokens


def noun_terms(store: TokenStore, min_count: int) -> list[str]:
    """Whole compounds ("ice cream", not "ice"), with the last word as its lemma, the commonest first."""
    is_noun = np.array([tag in ("NOUN", "PROPN") for tag in store.tags])
    is_compound = np.array([tag == "compound" for tag in store.tags])
    names = [f"word{i}" for i in range(MAX_MODIFIERS + 1)]
    (hyphen,), counts = store.numbers(["-"]), None
    for start in range(0, store.tokens, CHUNK):
        word, lemma, pos, dep, head = (store.arrays[n] for n in ("word", "lemma", "pos", "dep", "head"))
        part = slice(start, start + CHUNK)
        heads = start + np.flatnonzero(is_noun[pos[part]] & ~is_compound[dep[part]])
        heads = heads[
            (word[np.maximum(heads - 1, 0)] != hyphen) & (word[np.minimum(heads + 1, len(word) - 1)] != hyphen)
        ]
        columns, goes_on = [lemma[heads]], np.ones(len(heads), bool)
        for back in range(1, MAX_MODIFIERS + 2):
            before = np.maximum(heads - back, 0)
            goes_on = goes_on & (heads >= back) & is_compound[dep[before]] & (head[before] > 0) & (head[before] <= back)
            columns.insert(0, np.where(goes_on, word[before], -1))
        table = pa.table([*columns[1:], np.ones(len(heads), np.int64)], [*names, "n"]).filter(~goes_on)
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
