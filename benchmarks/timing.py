"""What the benchmarks share."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psutil

from relatum.corpus.formats import FORMATS, format_of
from relatum.corpus.formats.base import ReadOptions
from relatum.corpus.sources import CorpusSettings, corpus_files
from relatum.errors import RelatumError
from relatum.hardware import has_bf16

T = TypeVar("T")


def timed(function: Callable[..., T], *arguments: Any, **options: Any) -> tuple[T, float]:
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
    for path in corpus_files(settings):
        reader = FORMATS[format_of(path)]
        for unit in reader.read(path, ReadOptions(settings.text_field, settings.encoding)):
            for paragraph in reader.convert([unit]):
                found.append(paragraph)
                characters -= len(paragraph)
            if characters <= 0:
                return found
    return found
