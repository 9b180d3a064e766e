"""A pretrained text encoder under a linear classifier: the network of `fusion` and of `marker`."""

from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import safetensors.torch
import torch
import torch.nn.functional as F
from annotated_types import Ge, Lt
from torch import Tensor, nn

from relatum.backbones.frozen_states import FrozenStates
from relatum.backbones.pretrained import load_model, load_tokenizer
from relatum.backbones.prompts import WORDING, PromptBatch, Prompter, Prompts
from relatum.backbones.runner import FOLDER, HEAD, Runner, batches
from relatum.backbones.tokens import Tokens
from relatum.runtime.errors import RelatumError


@dataclass(frozen=True)
class BackboneSettings:
    name: str  # on the Hugging Face Hub, or a folder
    frozen: Annotated[float, Ge(0), Lt(1)]  # the share of the layers, from the bottom, that are not tuned
    dropout: Annotated[float, Ge(0), Lt(1)]

    @property
    def public_name(self) -> str:
        return Path(self.name).name if Path(self.name).expanduser().is_dir() else self.name

    def check(self) -> None:
        """Refuse what can be known to fail, before the corpus is parsed."""
        Prompter(Tokens.of(load_tokenizer(self.name)))


class SpanClassifier(nn.Module):
    """Scores from the mean states of the whole text, of x and of y."""

    frozen_states: FrozenStates | None = None

    def __init__(self, backbone: Any, labels: int, spans: int = 3) -> None:
        super().__init__()
        self.backbone = backbone
        self.head = nn.Linear(spans * backbone.config.hidden_size, labels)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)  # so that no noise reaches the pretrained layers

    @property
    def layers(self) -> list[nn.Module]:
        depth = self.backbone.config.num_hidden_layers
        return next(list(m) for m in self.backbone.modules() if isinstance(m, nn.ModuleList) and len(m) == depth)

    def forward(self, batch: PromptBatch) -> Tensor:
        device = self.head.weight.device
        kept = self.frozen_states if device.type == "cpu" else None
        with kept.reading(batch.tokens, batch.mask) if kept else nullcontext():
            states = self.backbone(input_ids=batch.tokens.to(device), attention_mask=batch.mask.to(device))[0]
        with torch.autocast(device.type, enabled=False):
            return span_scores(states.float(), batch, self.head.weight, self.head.bias)


def span_scores(states: Tensor, batch: PromptBatch, weight: Tensor, bias: Tensor) -> Tensor:
    scores = F.linear((batch.pooling.to(states.device) @ states).flatten(1), weight, bias)
    return scores.unflatten(0, (-1, batch.readings)).mean(dim=1)


@dataclass
class Backbone:
    """One that is being fine-tuned."""

    tokenizer: Any
    prompter: Prompter
    network: SpanClassifier

    @classmethod
    def new(cls, settings: BackboneSettings, labels: int, bare: bool = False) -> Self:
        """Only the upper layers learn. The embeddings alone are half of the weights, and gain little by it.

        An entailment model is used to two texts with a separator, and so to a `bare` pair of terms. Any other has read
        only prose, and from few examples learns little unless the terms stand in some.
        """
        tokenizer, backbone = load_tokenizer(settings.name), load_model(settings.name)
        bare = bare or any(label.lower().startswith("entail") for label in backbone.config.label2id)
        backbone.config.pair_wording = None if bare else WORDING  # saved with the weights
        prompter = Prompter(Tokens.of(tokenizer), backbone.config.pair_wording)
        if backbone.config.is_encoder_decoder:
            raise RelatumError(f"{settings.name} has a decoder. A backbone must be a text encoder of BERT's kind.")
        network = SpanClassifier(backbone.requires_grad_(False), labels)
        frozen = int(settings.frozen * len(network.layers))
        if frozen and not settings.dropout:
            network.frozen_states = FrozenStates(network.layers[:frozen])
        for layer in network.layers[frozen:]:
            layer.requires_grad_(True)
        for module in backbone.modules():
            if isinstance(module, nn.Dropout):
                module.p = settings.dropout
        return cls(tokenizer, prompter, network)

    def write(self, folder: Path) -> None:
        write_backbone(folder, self.tokenizer, self.network)


def write_backbone(folder: Path, tokenizer: Any, network: SpanClassifier) -> None:
    """In float16, which halves the size. The network is left rounded likewise."""
    tokenizer.save_pretrained(folder / FOLDER)
    network.backbone.half().save_pretrained(folder / FOLDER)
    network.backbone.float()
    network.frozen_states = None
    safetensors.torch.save_file(network.head.state_dict(), folder / HEAD)


class SavedBackbone:
    def __init__(self, folder: Path) -> None:
        self.runner, self.head = Runner(str(folder / FOLDER)), safetensors.torch.load_file(folder / HEAD)
        self.prompter = Prompter(self.runner.tokens, self.runner.config.get("pair_wording"))

    def scores(self, prompts: Prompts) -> np.ndarray:
        scores = np.zeros((len(prompts.lengths), len(self.head["bias"])), np.float32)
        for items in batches(prompts.lengths, "Reading"):
            batch = prompts.batch(items)
            inputs = {"input_ids": batch.tokens.numpy(), "attention_mask": batch.mask.numpy()}
            types = {"token_type_ids": np.zeros_like(batch.mask.numpy())} if self.runner.tokens.has_types else {}
            states = torch.from_numpy(self.runner(inputs | types))
            scores[items] = span_scores(states, batch, **self.head).numpy()
        return scores
