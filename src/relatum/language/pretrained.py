"""Pretrained transformers, by name or from a folder."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from relatum.errors import RelatumError
from relatum.extras import require
from relatum.hardware import best_device, has_bf16, keep_freed_memory
from relatum.progress import track
from relatum.storage.cache import file_digest

BATCH_TOKENS, FEW_BATCHES = 2048, 8
MIN_BF16_WIDTH = 256  # narrower products gain nothing by it


def _load(kind: str, name: str, **options: Any) -> Any:
    transformers = require("transformers", "transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = str(Path(name).expanduser()) if name.startswith("~") else name
    try:
        return getattr(transformers, kind).from_pretrained(source, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise RelatumError(f"Cannot load the pretrained model '{name}': {str(error).splitlines()[0]}") from error


def load_tokenizer(name: str) -> Any:
    return _load("AutoTokenizer", name)


def load_pretrained(name: str, head: str = "AutoModel") -> tuple[Any, Any]:
    """A tokenizer and a float32 model. Only safetensors are read, so no code runs from the files."""
    tokenizer, model = load_tokenizer(name), _load(head, name, use_safetensors=True, dtype=torch.float32)
    for module in model.modules():
        if type(module).__name__ == "DisentangledSelfAttention" and module.relative_attention:
            module.register_forward_pre_hook(_nearby_positions_only, with_kwargs=True)
    return tokenizer, model


def _nearby_positions_only(attention: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """DeBERTa scores each token against all 512 relative positions and then picks a few. Giving it
    only those that the text has changes no result, and on short texts halves the time."""
    table = options["rel_embeddings"]
    middle = len(table) // 2
    reach = attention.pos_ebd_size = min(middle, arguments[0].shape[1])
    return arguments, options | {"rel_embeddings": table[middle - reach : middle + reach]}


def identity(name: str) -> list[str]:
    """For a cache key: a model's name or, for a folder, its contents."""
    folder = Path(name).expanduser()
    return [file_digest(path) for path in sorted(folder.iterdir()) if path.is_file()] if folder.is_dir() else [name]


def for_inference(model: Any) -> Any:
    """On the GPU if there is one, and in bfloat16 where that is faster."""
    device = best_device()
    is_halved = has_bf16(device.type) and model.config.hidden_size >= MIN_BF16_WIDTH
    return model.to(device, torch.bfloat16 if is_halved else torch.float32).requires_grad_(False).eval()


def equal_lengths(lengths: np.ndarray, what: str) -> Iterator[np.ndarray]:
    """The places of `lengths` in batches of one length each, so that no work goes into padding."""
    batches = []
    for length in np.unique(lengths):
        places = np.flatnonzero(lengths == length)
        size = max(1, BATCH_TOKENS // length)
        batches += [places[start : start + size] for start in range(0, len(places), size)]
    if is_long := len(batches) > FEW_BATCHES:
        keep_freed_memory(True)
    yield from track(batches, what, "batches", len(batches))
    if is_long:
        keep_freed_memory(False)


def unpadded_outputs(model: Any, rows: Mapping[str, list[list[int]]], what: str) -> Iterator[tuple[np.ndarray, Any]]:
    """The model's outputs for a tokenizer's `rows`, batch by batch, each with its rows' places."""
    for places in equal_lengths(np.array([len(row) for row in rows["input_ids"]]), what):
        batch = {name: [column[place] for place in places.tolist()] for name, column in rows.items()}
        with torch.inference_mode():
            outputs = model(**{name: torch.tensor(cells, device=model.device) for name, cells in batch.items()})
        yield places, outputs
