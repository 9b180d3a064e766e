"""What the teachers say of the corpus's patterns, cached a part at a time."""

import functools
import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from relatum.backbones.entailment import MAX_TOKENS, Entailment
from relatum.backbones.runner import Runner, identity
from relatum.patterns.entailment import statement
from relatum.runtime.progress import track
from relatum.storage.cache import cached
from relatum.vectors.table import unit_length

VERSION = 1
PART = 20_000  # items; a killed run loses no more


def sentence_vectors(name: str, patterns: Sequence[str]) -> np.ndarray:
    """A sentence encoder's mean state for each "X pattern Y", centred and of unit length."""

    teacher = functools.cache(lambda: Runner(name))

    def encode(part: Sequence[str]) -> np.ndarray:
        vectors = np.zeros((len(part), teacher().config.hidden_size), np.float16)
        for items, states in teacher().run([list(map(statement, part))], MAX_TOKENS, "Encoding patterns"):
            vectors[items] = unit_length(states.mean(axis=1))
        return vectors

    vectors = _remembered("encoder", name, patterns, encode).astype(np.float32)
    return unit_length(vectors - vectors.mean(axis=0))


def entailment_odds(name: str, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """In one direction only: for the same work, twice as many pairs teach more."""
    teacher = functools.cache(lambda: Entailment(name))
    return _remembered(
        "entailment", name, pairs, lambda part: teacher().log_odds([(statement(a), statement(b)) for a, b in part])
    )


def _remembered(role: str, name: str, items: Sequence[Any], ask: Callable[[Any], np.ndarray]) -> np.ndarray:
    key = {"version": VERSION, "role": role, "teacher": identity(name)}

    def answers(part: Sequence[Any]) -> np.ndarray:
        def build(folder: Path) -> None:
            np.save(folder / "answers.npy", ask(part))

        digest = hashlib.sha256(json.dumps(part).encode()).hexdigest()
        return np.asarray(np.load(cached("teachers", key | {"items": digest}, build, name) / "answers.npy"))

    parts = [items[start : start + PART] for start in range(0, len(items), PART)]
    return np.concatenate([answers(part) for part in track(parts, f"Asking {name}", "parts", len(parts))])
