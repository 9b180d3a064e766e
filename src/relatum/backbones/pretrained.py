"""Pretrained transformers in PyTorch: loading one, and running it on whatever device there is."""

import copy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from relatum.backbones.tokens import MIN_WIDTH, Inputs, Unavailable
from relatum.runtime.hardware import best_device, has_bf16


class TorchBackend:
    """On the GPU if there is one, and in bfloat16 where that is faster."""

    def __init__(self, model: Any) -> None:
        is_halved = has_bf16(best_device().type) and model.config.hidden_size >= MIN_WIDTH
        self.model = (
            model.to(best_device(), torch.bfloat16 if is_halved else torch.float32).requires_grad_(False).eval()
        )

    @torch.inference_mode()
    def __call__(self, inputs: Inputs) -> np.ndarray:
        return np.asarray(self.model(**as_tensors(inputs, self.model.device))[0].float().cpu().numpy())


def as_tensors(inputs: Inputs, device: torch.device | str) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in inputs.items()}


def _load(kind: str, name: str, **options: Any) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = str(Path(name).expanduser()) if name.startswith("~") else name
    try:
        return getattr(transformers, kind).from_pretrained(source, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise Unavailable(
            f"Cannot load the pretrained model '{name}': {str(error).splitlines()[0].rstrip('.')}."
        ) from error


def load_tokenizer(name: str) -> Any:
    return _load("AutoTokenizer", name)


def load_model(name: str, head: str = "AutoModel") -> Any:
    """In float32. Only safetensors are read, so no code runs from the files."""
    model = _load(head, name, use_safetensors=True, dtype=torch.float32)
    for module in model.modules():
        if type(module).__name__ == "DisentangledSelfAttention" and module.relative_attention:
            module.forward = partial(_attend_nearby, module)
    return model


def _attend_nearby(attention: Any, states: torch.Tensor, *arguments: Any, rel_embeddings: Any, **options: Any) -> Any:
    """DeBERTa scores each token against all 512 relative positions and then picks a few. Giving it
    only those that the text has changes no result, and on short texts halves the time."""
    middle, own = len(rel_embeddings) // 2, copy.copy(attention)  # other threads read other lengths
    reach = own.pos_ebd_size = states.shape[1] if states.shape[1] <= middle else middle  # min() does not convert
    nearby = rel_embeddings[middle - reach : middle + reach]
    return type(own).forward(own, states, *arguments, rel_embeddings=nearby, **options)
