"""The one place that runs a pretrained transformer: its back end, precision and batches."""

__lazy_modules__ = ["relatum.backbones.pretrained"]

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from relatum.backbones.compiled import NETWORK, OpenVinoBackend, convert, cpu_precision
from relatum.backbones.packs import Packs
from relatum.backbones.pretrained import TorchBackend, load_model, load_tokenizer
from relatum.backbones.tokens import MIN_WIDTH, Inputs, Tokens
from relatum.runtime.errors import RelatumError
from relatum.runtime.machine import has_gpu, keep_freed_memory
from relatum.runtime.progress import track
from relatum.storage.cache import cached, file_digest, in_use, lookup

log = logging.getLogger(__name__)
FOLDER, HEAD = "backbone", "head.safetensors"  # of a tuned one, in a model's folder
BATCH_TOKENS, FEW_BATCHES = 2048, 8
MAX_PADDING = 48  # tokens in a batch: about what another call would cost
TRIALS = (  # on which a converted model must agree with the original
    ("In 1987 ", "Harland Mills", " opened an office in ", "Leeds", ", where most of its staff now live."),
    ("", "Aspirin", " does not inhibit ", "this enzyme", "."),
    ("If a client connects, ", "the server", " writes a line to ", "postgresql.log", " (see Section 20.8)."),
)
MAX_COMPILED = 256  # tokens; past them DeBERTa's relative positions run out, and PyTorch takes over


class Runner:
    """A `packed` model takes the inputs of `Packs` with markers, and any other those of `Tokens`."""

    tokens: Tokens
    config: dict[str, Any]
    compiled: OpenVinoBackend | None = None

    @in_use()
    def __init__(self, name: str, head: str = "AutoModel", packed: bool = False) -> None:
        def build(folder: Path) -> None:
            log.info("Converting %s for OpenVINO. This is done once.", Path(name).name)
            self.tokens.write(folder)
            (folder / "config.json").write_text(json.dumps(self.config), "utf-8")
            convert(self._model, self._trials(packed), folder)

        self.name, self.head, key = name, head, {"model": identity(name), "head": head, "packed": packed}
        if has_gpu() or not self._open(lookup("networks", key)):
            self.tokens, self.config = Tokens.of(load_tokenizer(name)), self._model.config.to_dict()
            with suppress(RelatumError):  # a cache that cannot be written
                if not has_gpu() and self.width >= MIN_WIDTH and self._open(cached("networks", key, build, name)):
                    del self._model

    def __call__(self, inputs: Inputs) -> np.ndarray:
        """The model's first output in float32: its logits, or else its last states."""
        fits = inputs["input_ids"].shape[1] <= MAX_COMPILED
        return self.compiled(inputs) if self.compiled and fits else self.uncompiled(inputs)

    @cached_property
    def _model(self) -> Any:
        return load_model(self.name, self.head)

    @cached_property
    def uncompiled(self) -> Callable[[Inputs], np.ndarray]:
        return TorchBackend(self._model)

    @property
    def width(self) -> int:
        return int(self.config.get("hidden_size") or self.config.get("dim") or self.config["d_model"])

    def _open(self, folder: Path | None) -> bool:
        if not (folder and (folder / NETWORK).exists()):
            return False
        self.tokens, self.compiled = Tokens.read(folder), OpenVinoBackend(folder)
        self.config = json.loads((folder / "config.json").read_text("utf-8"))
        return True

    def _trials(self, packed: bool) -> list[Inputs]:
        if packed:
            packs = Packs(self.tokens, TRIALS, markers=True)
            return [packs.batch(np.array(items)).inputs for items in ([0, 1, 2], [1])]
        texts = ["".join(parts) for parts in TRIALS]
        batches: list[Any] = [[(text, texts[1]) for text in texts], texts[1:2], [" ".join(texts * 10)]]
        most = min(MAX_COMPILED, self.config.get("max_position_embeddings", 512) - 2)
        return [self.tokens.inputs(self.tokens.split(batch, most)) for batch in batches]

    def run(
        self, texts: Sequence[str | tuple[str, str]], max_tokens: int, what: str
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Places among the texts or pairs of texts, with their logits or else their mean states."""
        rows = self.tokens.split(texts, max_tokens)
        for items in batches(np.array(list(map(len, rows))), what):
            output = self(inputs := self.tokens.inputs([rows[item] for item in items.tolist()]))
            mask = inputs["attention_mask"][..., None].astype(np.float32)
            yield items, output if output.ndim == 2 else (output * mask).sum(axis=1) / mask.sum(axis=1)

    def spans(self, packs: Packs, what: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Places among the packed pairs, with [pairs, spans, width]: the mean state of each of their spans."""
        for items in batches(packs.lengths, what):
            batch = packs.batch(items)
            yield batch.pairs, batch.pool(self(batch.inputs))


def batches(lengths: np.ndarray, what: str) -> Iterator[np.ndarray]:
    """Items of like length together, so that little work goes into padding."""
    groups, tokens = list[list[int]](), 0
    for length, item in sorted(zip(lengths.tolist(), range(len(lengths)), strict=True)):
        size = length * len(groups[-1]) if groups else BATCH_TOKENS
        if size + length > BATCH_TOKENS or size - tokens > MAX_PADDING:
            groups.append([])
            tokens = 0
        groups[-1].append(item)
        tokens += length
    if is_long := len(groups) > FEW_BATCHES:
        keep_freed_memory(True)
    yield from track(map(np.array, groups), what, "batches", len(groups))
    if is_long:
        keep_freed_memory(False)


def precision() -> str:
    if not has_gpu():
        return cpu_precision()
    from relatum.runtime.hardware import has_bf16

    return "bf16" if has_bf16("cuda") else "fp32"


def identity(name: str) -> list[str]:
    """For a cache key: the precision, and a model's name or, for a folder, its contents."""
    folder = Path(name).expanduser()
    files = [file_digest(path) for path in sorted(folder.iterdir()) if path.is_file()] if folder.is_dir() else [name]
    return [precision(), *files]
