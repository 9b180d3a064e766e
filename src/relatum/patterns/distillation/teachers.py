"""What the sentence encoder says of the patterns."""

import functools
from collections.abc import Sequence

import numpy as np

from relatum.backbones.entailment import MAX_TOKENS
from relatum.backbones.runner import Runner, identity
from relatum.patterns.slots import statement
from relatum.runtime.arrays import unit_length
from relatum.storage.answers import remembered


def sentence_vectors(name: str, patterns: Sequence[str]) -> np.ndarray:
    """A sentence encoder's mean state for each "X pattern Y", centred and of unit length."""
    teacher, texts = functools.cache(lambda: Runner(name)), list(map(statement, patterns))

    def encode(places: list[int]) -> np.ndarray:
        vectors = np.zeros((len(places), teacher().width), np.float32)
        for items, states in teacher().run([texts[place] for place in places], MAX_TOKENS, "Encoding patterns"):
            vectors[items] = unit_length(states)
        return vectors

    vectors = remembered({"encoder": identity(name)}, name, texts, encode).astype(np.float32)
    return unit_length(vectors - vectors.mean(axis=0))
