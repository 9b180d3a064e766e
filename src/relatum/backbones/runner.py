"""The one place that loads a pretrained transformer and runs it: its device, precision and batches."""

import copy
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch

from relatum.runtime.errors import RelatumError
from relatum.runtime.hardware import best_device, has_bf16, keep_freed_memory
from relatum.runtime.progress import track
from relatum.storage.cache import file_digest

BATCH_TOKENS, FEW_BATCHES = 2048, 8
MIN_BF16_WIDTH = 256  # narrower products gain nothing by it
Inputs = Mapping[str, np.ndarray]
_tokenising = threading.Lock()  # a call sets the tokenizer's own truncation


class Unavailable(RelatumError):
    """A pretrained model that cannot be fetched or opened."""


class Backend(Protocol):
    """What does a loaded model's arithmetic."""

    def __call__(self, inputs: Inputs) -> np.ndarray:
        """The model's first output in float32: its logits, or else its last states."""


class TorchBackend:
    """On the GPU if there is one, and in bfloat16 where that is faster."""

    def __init__(self, model: Any) -> None:
        is_halved = precision() == "bf16" and model.config.hidden_size >= MIN_BF16_WIDTH
        self.model = (
            model.to(best_device(), torch.bfloat16 if is_halved else torch.float32).requires_grad_(False).eval()
        )

    @torch.inference_mode()
    def __call__(self, inputs: Inputs) -> np.ndarray:
        tensors = {name: torch.from_numpy(array).to(self.model.device) for name, array in inputs.items()}
        return np.asarray(self.model(**tensors)[0].float().cpu().numpy())


class Runner:
    def __init__(self, name: str, head: str = "AutoModel") -> None:
        self.tokenizer, model = load_pretrained(name, head)
        self.config = model.config
        self.backend: Backend = TorchBackend(model)

    def batches(
        self, lengths: np.ndarray, inputs: Callable[[np.ndarray], Inputs], what: str
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Items and their outputs, in batches of one length each, so that no work goes into padding."""
        batches = []
        for length in np.unique(lengths):
            items, size = np.flatnonzero(lengths == length), max(1, BATCH_TOKENS // length)
            batches += [items[start : start + size] for start in range(0, len(items), size)]
        if is_long := len(batches) > FEW_BATCHES:
            keep_freed_memory(True)
        for items in track(batches, what, "batches", len(batches)):
            yield items, self.backend(inputs(items))
        if is_long:
            keep_freed_memory(False)

    def run(
        self, sides: Sequence[Sequence[str]], max_tokens: int, what: str
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The same for texts, or for pairs of texts given as two `sides`."""
        rows = tokenise(self.tokenizer, *map(list, sides), truncation=True, max_length=max_tokens)

        def inputs(items: np.ndarray) -> Inputs:
            return {name: np.array([column[item] for item in items.tolist()]) for name, column in rows.items()}

        return self.batches(np.array([len(row) for row in rows["input_ids"]]), inputs, what)


def tokenise(tokenizer: Any, *sides: list[str], **options: Any) -> Any:
    """Users' text is never read for special tokens."""
    with _tokenising:
        return tokenizer(*sides, split_special_tokens=True, **options)


def precision() -> str:
    return "bf16" if has_bf16(best_device().type) else "fp32"


def identity(name: str) -> list[str]:
    """For a cache key: the precision, and a model's name or, for a folder, its contents."""
    folder = Path(name).expanduser()
    files = [file_digest(path) for path in sorted(folder.iterdir()) if path.is_file()] if folder.is_dir() else [name]
    return [precision(), *files]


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


def load_pretrained(name: str, head: str = "AutoModel") -> tuple[Any, Any]:
    """A tokenizer and a float32 model. Only safetensors are read, so no code runs from the files."""
    tokenizer, model = load_tokenizer(name), _load(head, name, use_safetensors=True, dtype=torch.float32)
    for module in model.modules():
        if type(module).__name__ == "DisentangledSelfAttention" and module.relative_attention:
            module.forward = partial(_attend_nearby, module)
    return tokenizer, model


def _attend_nearby(attention: Any, states: torch.Tensor, *arguments: Any, rel_embeddings: Any, **options: Any) -> Any:
    """DeBERTa scores each token against all 512 relative positions and then picks a few. Giving it
    only those that the text has changes no result, and on short texts halves the time."""
    middle, own = len(rel_embeddings) // 2, copy.copy(attention)  # other threads read other lengths
    reach = own.pos_ebd_size = min(middle, states.shape[1])
    nearby = rel_embeddings[middle - reach : middle + reach]
    return type(own).forward(own, states, *arguments, rel_embeddings=nearby, **options)
