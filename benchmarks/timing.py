"""What the benchmarks share."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from relatum.annotation.shards import FORMATS, CorpusSettings, pieces
from relatum.documents.paragraphs import bounded, tidy
from relatum.runtime.errors import RelatumError
from relatum.runtime.hardware import has_bf16


def timed[T](function: Callable[..., T], *arguments: Any, **options: Any) -> tuple[T, float]:
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


def precisions() -> dict[str, bool]:
    """The name of each ratio to report, and whether it is in bf16. `ratio` is in the faster precision."""
    return {"ratio_fp32": False, "ratio": True} if has_bf16() else {"ratio": False}


def private_memory(pid: int) -> int:
    """The bytes that a process and its children hold, less mapped files, which the system can take back."""
    total = 0
    with suppress(psutil.Error):
        for process in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True)):
            memory = process.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def require(condition: object, what: str) -> None:
    if not condition:
        raise RelatumError(f"The outputs disagree: {what}")


def paragraphs(corpus: str | None, characters: int) -> list[str]:
    """The beginning of the corpus, as the annotator gets it."""
    settings, found = CorpusSettings(corpus), []
    for kind, named in pieces(settings.select_files()[0], settings.options):
        convert = FORMATS[kind].convert
        for _, whole in named:
            parts = (part for paragraph in (convert(whole.text) if convert else [whole]) for part in bounded(paragraph))
            found += (lines := [line for part in parts if (line := tidy(part.text))])
            if (characters := characters - sum(map(len, lines))) <= 0:
                return found
    return found
