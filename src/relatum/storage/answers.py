"""A model's answers, kept in the cache one by one, so that no question is asked twice."""

import hashlib
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any

import numpy as np

from relatum.runtime.errors import RelatumError
from relatum.runtime.progress import track
from relatum.storage.cache import cached

PART, LOOKUP = 8000, 900  # questions asked, and looked up, at a time; a killed run loses no more than a part
WAIT_SECONDS = 60


def remembered(
    key: Mapping[str, Any], label: str, questions: Sequence[str], ask: Callable[[list[int]], np.ndarray]
) -> np.ndarray:
    """A float16 row for each question. `ask` gets the places of those that the cache lacks."""
    hashes = [hashlib.blake2b(question.encode(), digest_size=12).digest() for question in questions]
    place, known = {digest: n for n, digest in enumerate(hashes)}, dict[bytes, bytes]()
    try:
        location = str(cached("answers", key, lambda _: None, label) / "answers.sqlite")
    except RelatumError:
        location = ":memory:"  # the cache cannot be written, and only saves time
    with suppress(sqlite3.Error), closing(sqlite3.connect(location, timeout=WAIT_SECONDS)) as store:
        for start in range(0, len(hashes), LOOKUP):
            some = hashes[start : start + LOOKUP]
            known |= store.execute(f"SELECT * FROM answers WHERE question IN ({','.join('?' * len(some))})", some)
    missing = [n for digest, n in place.items() if digest not in known]
    parts = [missing[start : start + PART] for start in range(0, len(missing), PART)]
    for part in track(parts, f"Asking {label}", "parts", len(parts)):
        new = {hashes[n]: row.tobytes() for n, row in zip(part, ask(part).astype(np.float16), strict=True)}
        known |= new
        with suppress(sqlite3.Error), closing(sqlite3.connect(location, timeout=WAIT_SECONDS)) as store, store:
            store.execute("CREATE TABLE IF NOT EXISTS answers (question BLOB PRIMARY KEY, answer BLOB)")
            store.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", new.items())
    rows = np.frombuffer(b"".join(map(known.__getitem__, hashes)), np.float16)
    return rows.reshape(len(hashes), -1 if hashes else 0)
