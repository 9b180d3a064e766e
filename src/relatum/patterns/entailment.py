"""Which pattern implies which, by a pretrained entailment model."""

from collections.abc import Sequence

import numpy as np
import torch

from relatum.errors import RelatumError
from relatum.pretrained import inference_dtype, load_pretrained, unpadded_batches

DEFAULT_SCORER = "facebook/bart-large-mnli"
MAX_TOKENS = 128


class Entailment:
    def __init__(self, name: str = DEFAULT_SCORER, template: str = "X {} Y.") -> None:
        self.name, self.template = name, template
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
            sides = ([self.template.format(pattern) for pattern in side] for side in zip(*asked, strict=True))
            rows = self.tokenizer(*sides, truncation=True, max_length=MAX_TOKENS, split_special_tokens=True)
            for places, ids in unpadded_batches(rows["input_ids"], "Scoring entailment"):
                logits = self.model(input_ids=ids).logits.float()
                scores[places] = (logits[:, self.entails] - logits[:, self.contradicts]).numpy()
        return scores[[asked[pair] for pair in directed]].reshape(-1, 2)
