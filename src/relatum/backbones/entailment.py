"""Whether one text implies another, by a pretrained entailment model."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from relatum.backbones.runner import Runner
from relatum.runtime.errors import RelatumError

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MAX_TOKENS = 128


class Entailment:
    def __init__(self, name: str = DEFAULT_MODEL) -> None:
        self.runner = Runner(name, "AutoModelForSequenceClassification")
        labels = {label.lower(): index for label, index in self.runner.config.label2id.items()}
        if not {"entailment", "contradiction"} <= set(labels):
            raise RelatumError(f"{name} is no entailment model: its labels are {', '.join(labels)}.")
        self.entails, self.contradicts = labels["entailment"], labels["contradiction"]

    def log_odds(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """log P(entails) − log P(contradicts), from the first text of each pair to the second."""
        asked = {pair: place for place, pair in enumerate(dict.fromkeys(pairs))}
        odds = np.zeros(len(asked), np.float32)
        for items, logits in self.runner.run(list(zip(*asked, strict=True)), MAX_TOKENS, "Judging") if asked else ():
            odds[items] = logits[:, self.entails] - logits[:, self.contradicts]
        return odds[[asked[pair] for pair in pairs]]


@functools.lru_cache(maxsize=1)
def entailment_model(name: str) -> Entailment:
    """`nli`, or an entailment model's name (`owner/model`) or folder."""
    if name != "nli" and "/" not in name and not Path(name).is_dir():
        raise RelatumError(f"Unknown rerank '{name}'. Give nli, or an entailment model's name or folder.")
    return Entailment(DEFAULT_MODEL if name == "nli" else name)
