"""A graph's file: opening it, and changing it so that a kill leaves the old graph or the new one."""

import glob
import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from relatum.runtime.errors import RelatumError
from relatum.storage.safe_writes import PARTIAL, atomic, check_target

FORMAT_VERSION = 1
APPLICATION = int.from_bytes(b"RLTM")
WAIT_SECONDS = 5
CACHE_KB = 600_000  # at most, while writing
type Connection = sqlite3.Connection


def number(*key: object) -> int:
    """An id that depends on nothing but its key, so that it is the same in every build."""
    return int.from_bytes(hashlib.blake2b("\0".join(map(str, key)).encode(), digest_size=8).digest()) >> 1


def is_graph(path: Path) -> bool:
    """Whether it is a database at all. `opened` tells if it is another program's."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_BUSY", "SQLITE_READONLY_DBMOVED")):
            raise RelatumError(f"{path} is being updated. Try again when that has finished.") from error
        raise RelatumError(f"Cannot use {path} as a graph: {error}.") from error


@contextmanager
def opened(path: Path) -> Iterator[Connection]:
    """All that the block reads comes from one state of the graph."""
    if not path.is_file():
        raise RelatumError(f"There is no graph at {path}. Make one with: relatum graph DOCS -o {path}")
    address = f"{path.absolute().as_uri()}?mode=rw"
    with _explained(path), closing(sqlite3.connect(address, timeout=WAIT_SECONDS, uri=True, autocommit=True)) as db:
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION:
            raise RelatumError(f"{path} is not a graph of Relatum's.")
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) != FORMAT_VERSION:
            raise RelatumError(
                f"{path} has graph format {version}, and this Relatum reads {FORMAT_VERSION}. Upgrade it."
            )
        db.execute("BEGIN")
        yield db


@contextmanager
def writing(path: Path) -> Iterator[Connection]:
    """A small change, in place. One writer at a time holds the file."""
    with opened(path) as db:
        db.executescript("COMMIT; BEGIN IMMEDIATE")
        yield db
        db.execute("COMMIT")


@contextmanager
def replacing(path: Path) -> Iterator[Connection]:
    """A long change, on a copy. Until that takes the file's place, the old graph can be read but not corrected."""
    check_target(path)
    with ExitStack() as held:
        if exists := path.exists() and path.stat().st_size > 0:
            held.enter_context(opened(path)).executescript("COMMIT; BEGIN IMMEDIATE")
        for left in path.resolve().parent.glob(f"{glob.escape(path.resolve().name)}.????????{PARTIAL}"):
            left.unlink()
        with atomic(path) as copy:
            with _explained(path), closing(sqlite3.connect(copy, autocommit=True)) as db:
                db.executescript(
                    f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -{CACHE_KB}; PRAGMA secure_delete = ON"
                )
                if exists:
                    with opened(path) as old:
                        old.backup(db)
                else:
                    db.executescript(f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT_VERSION}")
                    db.executescript(Path(__file__).with_name("schema.sql").read_text("utf-8"))
                db.execute("BEGIN")
                yield db
                db.execute("COMMIT")
            if os.name == "nt":  # where an open file cannot be replaced
                held.close()


def run_script(db: Connection, script: str) -> None:
    """Within the open transaction."""
    for command in script.split(";"):
        db.execute(command)


def add_indexes(db: Connection) -> None:
    run_script(db, Path(__file__).with_name("indexes.sql").read_text("utf-8"))
