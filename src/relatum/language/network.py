"""A pretrained text encoder under a linear classifier: the network of `fusion` and of `marker`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import safetensors.torch
import torch
from annotated_types import Ge, Lt
from torch import Tensor, nn

from relatum.errors import RelatumError
from relatum.language.pretrained import equal_lengths, for_inference, load_pretrained, load_tokenizer
from relatum.language.prompts import PromptBatch, Prompter, Prompts

FOLDER, HEAD = "backbone", "head.safetensors"


@dataclass(frozen=True)
class BackboneSettings:
    name: str  # on the Hugging Face Hub, or a folder
    frozen: Annotated[float, Ge(0), Lt(1)]  # the share of the layers, from the bottom, that are not tuned
    dropout: Annotated[float, Ge(0), Lt(1)]

    def check(self) -> None:
        """Refuse what can be known to fail, before the corpus is parsed."""
        Prompter(load_tokenizer(self.name))


class SpanClassifier(nn.Module):
    """Scores from the mean states of the whole text, of x and of y."""

    def __init__(self, backbone: Any, labels: int) -> None:
        super().__init__()
        self.backbone = backbone
        self.head = nn.Linear(3 * backbone.config.hidden_size, labels)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)  # so that no noise reaches the pretrained layers

    @property
    def layers(self) -> list[nn.Module]:
        depth = self.backbone.config.num_hidden_layers
        return next(list(m) for m in self.backbone.modules() if isinstance(m, nn.ModuleList) and len(m) == depth)

    def forward(self, batch: PromptBatch) -> Tensor:
        device = self.head.weight.device
        states = self.backbone(input_ids=batch.tokens.to(device), attention_mask=batch.mask.to(device))[0]
        with torch.autocast(device.type, enabled=False):
            scores = self.head((batch.pooling.to(device) @ states.float()).flatten(1))
        return scores.unflatten(0, (-1, batch.readings)).mean(dim=1)


@dataclass
class LanguageModel:
    prompter: Prompter
    network: SpanClassifier

    @classmethod
    def new(cls, settings: BackboneSettings, labels: int) -> Self:
        """Only the upper layers learn. The embeddings alone are half of the weights, and gain little by it."""
        tokenizer, backbone = load_pretrained(settings.name)
        prompter = Prompter(tokenizer)
        if backbone.config.is_encoder_decoder:
            raise RelatumError(f"{settings.name} has a decoder. A backbone must be a text encoder of BERT's kind.")
        network = SpanClassifier(backbone.requires_grad_(False), labels)
        for layer in network.layers[int(settings.frozen * len(network.layers)) :]:
            layer.requires_grad_(True)
        for module in backbone.modules():
            if isinstance(module, nn.Dropout):
                module.p = settings.dropout
        return cls(prompter, network)

    def write(self, folder: Path) -> None:
        """In float16, which halves the size. The network is left rounded likewise."""
        self.prompter.tokenizer.save_pretrained(folder / FOLDER)
        self.network.backbone.half().save_pretrained(folder / FOLDER)
        self.network.backbone.float()
        safetensors.torch.save_file(self.network.head.state_dict(), folder / HEAD)

    @classmethod
    def read(cls, folder: Path) -> Self:
        tokenizer, backbone = load_pretrained(str(folder / FOLDER))
        head = safetensors.torch.load_file(folder / HEAD)
        network = SpanClassifier(for_inference(backbone), len(head["bias"]))
        network.head.to(backbone.device).load_state_dict(head)
        return cls(Prompter(tokenizer), network.eval())

    @torch.inference_mode()
    def scores(self, prompts: Prompts) -> np.ndarray:
        scores = np.zeros((len(prompts.lengths), self.network.head.out_features), np.float32)
        for items in equal_lengths(prompts.lengths, "Reading"):
            scores[items] = self.network(prompts.batch(items)).cpu().numpy()
        return scores
