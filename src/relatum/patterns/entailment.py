"""Which pattern implies which, by a pretrained entailment model."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from relatum.errors import RelatumError
from relatum.patterns.lexicon import without_slots
from relatum.pretrained import inference_dtype, load_pretrained, unpadded_batches

DEFAULT_SCORER = "facebook/bart-large-mnli"
MAX_TOKENS = 128
SCALE = 10.0  # of the summed log-odds, which run to about ±20


def _statement(pattern: str) -> str:
    return f"X {' '.join(without_slots(pattern.replace('_', ' ').split()))} Y."


class Entailment:
    def __init__(self, name: str = DEFAULT_SCORER) -> None:
        self.tokenizer, self.model = load_pretrained(
            name, "AutoModelForSequenceClassification", dtype=inference_dtype()
        )
        labels = {label.lower(): index for label, index in self.model.config.label2id.items()}
        if not {"entailment", "contradiction"} <= set(labels):
            raise RelatumError(f"{name} is no entailment model: its labels are {', '.join(labels)}.")
        self.entails, self.contradicts = labels["entailment"], labels["contradiction"]

    @torch.inference_mode()
    def log_odds(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """[pairs, 2]: log P(entails) − log P(contradicts), from first to second and back."""
        directed = [pair for a, b in zip(first, second, strict=True) for pair in ((a, b), (b, a))]
        asked = {pair: place for place, pair in enumerate(dict.fromkeys(directed))}
        scores = np.zeros(len(asked), np.float32)
        if asked:
            sides = ([_statement(pattern) for pattern in side] for side in zip(*asked, strict=True))
            rows = self.tokenizer(*sides, truncation=True, max_length=MAX_TOKENS, split_special_tokens=True)
            for places, batch in unpadded_batches(rows, "Scoring entailment"):
                logits = self.model(**batch).logits.float()
                scores[places] = (logits[:, self.entails] - logits[:, self.contradicts]).numpy()
        return scores[[asked[pair] for pair in directed]].reshape(-1, 2)

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """Both directions summed, and squashed into the range of a cosine."""
        return np.tanh(self.log_odds(first, second).sum(axis=1) / np.float32(SCALE))


@functools.lru_cache(maxsize=1)
def scorer(rerank: str) -> Entailment:
    """`nli`, or an entailment model's name (`owner/model`) or folder."""
    if rerank != "nli" and "/" not in rerank and not Path(rerank).is_dir():
        raise RelatumError(f"Unknown rerank '{rerank}'. Give nli, or an entailment model's name or folder.")
    return Entailment(DEFAULT_SCORER if rerank == "nli" else rerank)
