"""Where the cache is."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from relatum.runtime.errors import RelatumError


def cache_root() -> Path:
    chosen = os.environ.get("RELATUM_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("relatum")


@contextmanager
def writing_to_cache() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"Cannot write to the cache {cache_root()}: {error.strerror}"
        raise RelatumError(f"{cause}. Set RELATUM_CACHE to a folder that you can write to.") from error


def writable_root() -> Path:
    with writing_to_cache():
        cache_root().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_root()).close()
    return cache_root()
