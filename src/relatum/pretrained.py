"""Pretrained transformers, by name or from a folder."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch

from relatum.errors import RelatumError
from relatum.extras import require
from relatum.hardware import has_bf16
from relatum.progress import track

BATCH_TOKENS = 2048


def load_pretrained(name: str, head: str = "AutoModel", **options: Any) -> tuple[Any, Any]:
    """A tokenizer and a model. Only safetensors are read, so no code runs from the files."""
    transformers = require("transformers", "transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        loader = getattr(transformers, head)
        return tokenizer, loader.from_pretrained(name, use_safetensors=True, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise RelatumError(f"Cannot load the pretrained model '{name}': {str(error).splitlines()[0]}") from error


def inference_dtype() -> torch.dtype:
    return torch.bfloat16 if has_bf16() else torch.float32


def unpadded_batches(rows: Mapping[str, list[list[int]]], what: str) -> Iterator[tuple[np.ndarray, dict[str, Any]]]:
    """A tokenizer's output in batches of one length, each with its rows' places. No work goes into padding."""
    lengths = np.array([len(row) for row in rows["input_ids"]])
    batches = []
    for length in np.unique(lengths):
        places = np.flatnonzero(lengths == length)
        size = max(1, BATCH_TOKENS // length)
        batches += [places[start : start + size] for start in range(0, len(places), size)]
    for places in track(batches, what, "batches", len(batches)):
        yield places, {name: torch.tensor([column[p] for p in places.tolist()]) for name, column in rows.items()}
