"""Whether one text implies another, by a pretrained entailment model."""

import functools
import json
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from relatum.backbones.runner import Runner, identity
from relatum.runtime.errors import RelatumError
from relatum.storage.answers import remembered

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MAX_TOKENS = 224
ENTAILS, NEUTRAL, CONTRADICTS = range(3)
Pairs = Sequence[tuple[str, str]]


class Entailment:
    """The model is loaded when it is first asked something that the cache lacks."""

    def __init__(self, name: str = DEFAULT_MODEL) -> None:
        self.name, self.key = name, {"entailment": identity(name)}

    @functools.cached_property
    def runner(self) -> Runner:
        return Runner(self.name, "AutoModelForSequenceClassification")

    def logits(self, pairs: Pairs) -> np.ndarray:
        """[pairs, 3]: that the first text entails the second, says nothing of it, or contradicts it."""
        questions = [json.dumps(pair) for pair in pairs]
        rows = remembered(self.key, self.name, questions, lambda places: self._ask([pairs[n] for n in places]))
        return rows.astype(np.float32).reshape(-1, 3)

    def log_odds(self, pairs: Pairs) -> np.ndarray:
        """log P(entails) − log P(contradicts)"""
        logits = self.logits(pairs)
        return np.asarray(logits[:, ENTAILS] - logits[:, CONTRADICTS])

    def odds(self, pairs: Pairs) -> np.ndarray:
        """log P(entails) − log P(anything else)"""
        logits = self.logits(pairs)
        return np.asarray(logits[:, ENTAILS] - np.logaddexp(logits[:, NEUTRAL], logits[:, CONTRADICTS]))

    def tokens_per_second(self) -> float:
        """On this machine, now."""
        inputs = self.runner.tokens.inputs(
            self.runner.tokens.split([("Some words. " * 10, "Others.")] * 16, MAX_TOKENS)
        )
        start = time.perf_counter()
        self.runner(inputs)
        return inputs["input_ids"].size / (time.perf_counter() - start)

    def _ask(self, pairs: Pairs) -> np.ndarray:
        labels = {label.lower(): index for label, index in self.runner.config["label2id"].items()}
        if not {"entailment", "neutral", "contradiction"} <= set(labels):
            raise RelatumError(f"{self.name} is no entailment model: its labels are {', '.join(labels)}.")
        rows = np.zeros((len(pairs), len(labels)), np.float32)
        for items, logits in self.runner.run(pairs, MAX_TOKENS, "Judging"):
            rows[items] = logits
        return rows[:, [labels["entailment"], labels["neutral"], labels["contradiction"]]]


@functools.lru_cache(maxsize=1)
def entailment_model(name: str) -> Entailment:
    """`nli`, or an entailment model's name (`owner/model`) or folder."""
    if name != "nli" and "/" not in name and not Path(name).is_dir():
        raise RelatumError(f"Unknown rerank '{name}'. Give nli, none, or an entailment model's name or folder.")
    return Entailment(DEFAULT_MODEL if name == "nli" else name)
