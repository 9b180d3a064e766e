"""Writing files so that nothing is lost: whole or not at all, and never over an input."""

import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from relatum.runtime.errors import RelatumError

PARTIAL = ".partial"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A temporary name that becomes `path` only if the block ends well.

    A link is written through, a file keeps its mode and owner, and a pipe or device is written as it is.
    """
    if path.exists() and not path.is_file():
        yield path
        return
    path = path.resolve()
    temporary = path.with_name(f"{path.name[:200]}.{secrets.token_hex(4)}{PARTIAL}")
    try:
        if path.exists():
            old = path.stat()
            temporary.touch(0o600)
            with suppress(PermissionError, AttributeError):  # another's file; Windows
                os.chown(temporary, old.st_uid, old.st_gid)
            temporary.chmod(stat.S_IMODE(old.st_mode) | stat.S_IWUSR)
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def writing_text(path: Path) -> Iterator[IO[str]]:
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        yield file


def link(source: Path, target: Path) -> None:
    """Share a file that never changes, so that a sweep's models hold one copy of their vectors."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def check_target(target: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Among the `inputs`, `-` is whatever file standard input comes from."""
    if target.is_dir() or not target.resolve().parent.is_dir():
        cause = "it is a folder" if target.is_dir() else "its folder does not exist"
        raise RelatumError(f"Cannot write {target}: {cause}.")
    if not target.is_file():
        return
    if not os.access(target, os.W_OK):
        raise RelatumError(f"Cannot write {target}: it is read-only.")
    for path in filter(None, inputs):
        with suppress(OSError):
            if os.path.samestat(os.fstat(sys.stdin.fileno()) if str(path) == "-" else path.stat(), target.stat()):
                raise RelatumError(f"{target} is the input, or part of it. Write the result to another file.")
