"""The one mention finder: the nouns of parsed text, each with the modifiers that make it a term."""

import numpy as np

from relatum.annotation.annotated import Annotated


def find_mentions(text: Annotated) -> np.ndarray:
    """[mentions, 2]: the first token and the head of each noun compound ("ice cream", not "ice")."""
    assert text.head is not None
    is_compound = text["dep"].map(lambda label: label == "compound", bool)
    heads = np.flatnonzero(text["pos"].map(lambda pos: pos in ("NOUN", "PROPN"), bool) & ~is_compound)
    first, growing = heads.copy(), np.arange(len(heads))
    while len(growing):
        before = first[growing] - 1
        reach = text.head[before]
        growing = growing[(before >= 0) & is_compound[before] & (reach > 0) & (before + reach <= heads[growing])]
        first[growing] -= 1
    return np.column_stack([first, heads])
