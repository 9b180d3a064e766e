"""Leaving out the paths of sentences that deny what the path says."""

import numpy as np

from relatum.annotation.modality import DENIAL_CUES, denies_a_link
from relatum.annotation.trees import Trees
from relatum.pairs.paths import Occurrences, sentence_of
from relatum.pairs.token_store import TokenStore


def without_denied(store: TokenStore, found: Occurrences) -> Occurrences:
    cues = store.numbers(sorted(DENIAL_CUES))
    doubtful = np.concatenate([np.zeros(0, np.uint32), *map(store.sentences_with, cues[cues >= 0])])
    rows = np.flatnonzero(np.isin(sentence_of(found.example), doubtful))
    if not len(rows):
        return found
    places, which = np.unique(found.example[rows] >> 8 & (1 << 48) - 1, return_inverse=True)  # sentence, X and Y
    sentences, numbers = np.unique(places >> 16, return_inverse=True)
    text = store.annotated(sentences, with_text=True)
    t, starts = Trees(text), text.offsets[numbers]
    ends = zip((starts + (places >> 8 & 255)).tolist(), (starts + (places & 255)).tolist(), strict=True)
    kept = np.ones(len(found.pair), bool)
    kept[rows] = ~np.array([denies_a_link(t, x, y) for x, y in ends])[which]
    return Occurrences(*(column[kept] for column in found))
