"""Which pattern implies which, by a pretrained entailment model."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from relatum.errors import RelatumError
from relatum.language.pretrained import for_inference, load_pretrained, unpadded_outputs
from relatum.patterns.lexicon import without_slots

DEFAULT_SCORER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MAX_TOKENS = 128
SCALE = 10.0  # of the summed log-odds, which run to about ±20


def statement(pattern: str) -> str:
    return f"X {' '.join(without_slots(pattern.replace('_', ' ').split()))} Y."


class Entailment:
    def __init__(self, name: str = DEFAULT_SCORER) -> None:
        self.tokenizer, model = load_pretrained(name, "AutoModelForSequenceClassification")
        labels = {label.lower(): index for label, index in model.config.label2id.items()}
        if not {"entailment", "contradiction"} <= set(labels):
            raise RelatumError(f"{name} is no entailment model: its labels are {', '.join(labels)}.")
        self.model, self.entails, self.contradicts = for_inference(model), labels["entailment"], labels["contradiction"]

    def one_way(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """log P(entails) − log P(contradicts), from the first of each pair to the second."""
        asked = {pair: place for place, pair in enumerate(dict.fromkeys(pairs))}
        scores = np.zeros(len(asked), np.float32)
        if asked:
            sides = (list(map(statement, side)) for side in zip(*asked, strict=True))
            rows = self.tokenizer(*sides, truncation=True, max_length=MAX_TOKENS, split_special_tokens=True)
            for places, outputs in unpadded_outputs(self.model, rows, "Scoring entailment"):
                logits = outputs.logits.float().cpu().numpy()
                scores[places] = logits[:, self.entails] - logits[:, self.contradicts]
        return scores[[asked[pair] for pair in pairs]]

    def log_odds(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """[pairs, 2]: from first to second, and back."""
        directed = [pair for a, b in zip(first, second, strict=True) for pair in ((a, b), (b, a))]
        return self.one_way(directed).reshape(-1, 2)

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """Both directions summed, and squashed into the range of a cosine."""
        return np.tanh(self.log_odds(first, second).sum(axis=1) / np.float32(SCALE))


@functools.lru_cache(maxsize=1)
def scorer(rerank: str) -> Entailment:
    """`nli`, or an entailment model's name (`owner/model`) or folder."""
    if rerank != "nli" and "/" not in rerank and not Path(rerank).is_dir():
        raise RelatumError(f"Unknown rerank '{rerank}'. Give nli, or an entailment model's name or folder.")
    return Entailment(DEFAULT_SCORER if rerank == "nli" else rerank)
