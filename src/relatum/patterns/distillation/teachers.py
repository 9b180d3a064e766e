"""What the teachers say of the corpus's patterns, cached a part at a time."""

import functools
import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from relatum.language.pretrained import for_inference, identity, load_pretrained, unpadded_outputs
from relatum.patterns.entailment import MAX_TOKENS, Entailment, statement
from relatum.progress import track
from relatum.storage.cache import cached
from relatum.vectors.table import unit_length

VERSION = 1
PART = 20_000  # items; a killed run loses no more


def sentence_vectors(name: str, patterns: Sequence[str]) -> np.ndarray:
    """A sentence encoder's mean state for each "X pattern Y", centred and of unit length."""

    @functools.cache
    def teacher() -> tuple[Any, Any]:
        tokenizer, model = load_pretrained(name)
        return tokenizer, for_inference(model)

    def encode(part: Sequence[str]) -> np.ndarray:
        tokenizer, model = teacher()
        rows = tokenizer(list(map(statement, part)), truncation=True, max_length=MAX_TOKENS, split_special_tokens=True)
        vectors = np.zeros((len(part), model.config.hidden_size), np.float16)
        for places, outputs in unpadded_outputs(model, rows, "Encoding patterns"):
            vectors[places] = unit_length(outputs[0].float().mean(dim=1).cpu().numpy())
        return vectors

    vectors = _remembered("encoder", name, patterns, encode).astype(np.float32)
    return unit_length(vectors - vectors.mean(axis=0))


def entailment_odds(name: str, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """In one direction only: for the same work, twice as many pairs teach more."""
    teacher = functools.cache(lambda: Entailment(name))
    return _remembered("entailment", name, pairs, lambda part: teacher().one_way(part))


def _remembered(role: str, name: str, items: Sequence[Any], ask: Callable[[Any], np.ndarray]) -> np.ndarray:
    key = {"version": VERSION, "role": role, "teacher": identity(name)}

    def answers(part: Sequence[Any]) -> np.ndarray:
        def build(folder: Path) -> None:
            np.save(folder / "answers.npy", ask(part))

        digest = hashlib.sha256(json.dumps(part).encode()).hexdigest()
        return np.asarray(np.load(cached("teachers", key | {"items": digest}, build, name) / "answers.npy"))

    parts = [items[start : start + PART] for start in range(0, len(items), PART)]
    return np.concatenate([answers(part) for part in track(parts, f"Asking {name}", "parts", len(parts))])
