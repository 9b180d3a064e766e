"""The one cache behind every stage: keyed by content, locked, and published by a rename."""

import hashlib
import json
import os
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from relatum.runtime.folders import cache_root, writing_to_cache
from relatum.storage.safe_writes import PARTIAL

MANIFEST = "entry.json"


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def key_digest(key: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:20]


def _folder(stage: str, key: Mapping[str, Any]) -> Path:
    return cache_root() / stage / key_digest(key)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"))


def _sizes(folder: Path) -> dict[str, int]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}


def _is_whole(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / MANIFEST).read_text("utf-8"))["sizes"]
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False


class _Holds:
    """A lock for each entry that this process uses, kept for as long as any of its threads is at work."""

    def __init__(self) -> None:
        self.guard, self.depth = threading.RLock(), 0
        self.locks: dict[Path, BaseFileLock] = {}

    def add(self, folder: Path) -> None:
        with self.guard:
            if self.depth and folder not in self.locks:
                lock = FileLock(folder.with_suffix(f".{secrets.token_hex(4)}.use"), thread_local=False)
                lock.acquire()
                self.locks[folder] = lock

    def change(self, step: int) -> None:
        with self.guard:
            self.depth += step
            while self.locks and not self.depth:
                _, lock = self.locks.popitem()
                lock.release()
                Path(lock.lock_file).unlink(missing_ok=True)


_holds = _Holds()


@contextmanager
def in_use() -> Iterator[None]:
    """Entries that are found or built within the block cannot be pruned until it ends."""
    _holds.change(1)
    try:
        yield
    finally:
        _holds.change(-1)


def lookup(stage: str, key: Mapping[str, Any]) -> Path | None:
    """The finished entry for `key`, unless it is absent or a file of it has been cut short."""
    return reopen(stage, _folder(stage, key).name)


def reopen(stage: str, name: str) -> Path | None:
    """The same, by the name of the entry's folder."""
    folder = cache_root() / stage / name
    if not _is_whole(folder):
        return None
    with suppress(OSError), _lock(folder):  # a cache that is read-only cannot be pruned from here either
        _holds.add(folder)
        os.utime(folder)  # pruning goes by last use
    return folder if (folder / MANIFEST).exists() else None


def cached(
    stage: str, key: Mapping[str, Any], build: Callable[[Path], object], label: str, resumable: bool = False
) -> Path:
    """The folder that `build` fills for `key`. Of several processes, one builds and the rest wait.

    A `resumable` build finds what an interrupted one left, so it must write through `atomic`.
    """
    if found := lookup(stage, key):
        return found
    folder = _folder(stage, key)
    with writing_to_cache():
        folder.parent.mkdir(parents=True, exist_ok=True)
        building = _lock(folder).acquire()
    with building:
        _holds.add(folder)
        if _is_whole(folder):
            return folder
        shutil.rmtree(folder, ignore_errors=True)
        partial = folder.with_suffix(PARTIAL)
        if not resumable:
            shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(exist_ok=True)
        for leftover in (partial / MANIFEST, *partial.glob(f"*{PARTIAL}")):
            leftover.unlink(missing_ok=True)
        try:
            build(partial)
        except BaseException:
            if not resumable:
                shutil.rmtree(partial, ignore_errors=True)  # the disk may be full
            raise
        manifest = {"label": label, "key": key, "sizes": _sizes(partial)}
        (partial / MANIFEST).write_text(json.dumps(manifest), "utf-8")
        partial.rename(folder)
    return folder


@dataclass(frozen=True)
class Entry:
    folder: Path
    label: str
    size: int
    last_used: float

    @property
    def stage(self) -> str:
        return self.folder.parent.name

    def remove(self) -> bool:
        """Delete the entry, unless a process is building or using it."""
        try:
            with _lock(self.folder).acquire(timeout=0):
                for use in self.folder.parent.glob(f"{self.folder.stem}.*.use"):
                    with FileLock(use, timeout=0):
                        pass
                    use.unlink(missing_ok=True)  # of a process that was killed
                shutil.rmtree(self.folder)
        except Timeout:
            return False
        return True


def entries() -> list[Entry]:
    """What Relatum put in the cache. Anything else kept there is left alone."""
    found = []
    for folder in sorted(cache_root().glob("*/" + "[0-9a-f]" * 20 + "*")):
        if folder.is_dir() and (folder.suffix == PARTIAL or (folder / MANIFEST).exists()):
            whole = folder.suffix != PARTIAL and _is_whole(folder)
            label = json.loads((folder / MANIFEST).read_text("utf-8"))["label"] if whole else "(unfinished)"
            found.append(Entry(folder, label, sum(_sizes(folder).values()), folder.stat().st_mtime))
    return found
