"""The network of a sentence model's student: a small BERT that reads a sentence once for all its pairs."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from relatum.backbones.packs import SPANS, TOKEN_TYPES, PackBatch
from relatum.backbones.pretrained import as_tensors, load_model
from relatum.backbones.span_classifier import SpanClassifier
from relatum.runtime.errors import RelatumError

MARKER_SPREAD = 0.02  # of the markers' type embeddings at the start, around the text's


@dataclass
class PairReadings:
    packs: PackBatch
    y_first: np.ndarray  # of each pair


class PackedClassifier(SpanClassifier):
    """Its head has scores for the first span as x, and then scores for the second as x."""

    def __init__(self, name: str, labels: int) -> None:
        super().__init__(backbone := load_model(name), 2 * labels, SPANS)
        if backbone.config.model_type != "bert":
            raise RelatumError(f"A student must be a BERT, as MiniLM is, and {name} is a {backbone.config.model_type}.")
        backbone.embeddings.requires_grad_(False)
        types = backbone.embeddings.token_type_embeddings.weight[:1].repeat(TOKEN_TYPES, 1)
        types[1:] += MARKER_SPREAD * torch.randn(types[1:].shape, generator=torch.Generator().manual_seed(0))
        backbone.embeddings.token_type_embeddings = nn.Embedding.from_pretrained(types, freeze=False)
        backbone.config.type_vocab_size = TOKEN_TYPES

    @property
    def layers(self) -> list[nn.Module]:
        return [self.backbone.embeddings.token_type_embeddings, *super().layers]

    def forward(self, batch: PairReadings) -> Tensor:  # type: ignore[override]
        device, packs = self.head.weight.device, batch.packs
        states = self.backbone(**as_tensors(packs.inputs, device))[0].flatten(0, 1)
        members, starts, y_first = (
            torch.as_tensor(array, device=device).long() for array in (packs.members, packs.starts, batch.y_first)
        )
        with torch.autocast(device.type, enabled=False):
            spans = F.embedding_bag(members, states.float(), starts.flatten(), mode="mean")
            return self.head(spans.view(len(starts), -1)).unflatten(1, (2, -1))[range(len(starts)), y_first]
