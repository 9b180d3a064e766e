"""word2vec's and fastText's binary files."""

import re
import struct
from pathlib import Path
from typing import IO

import numpy as np
from numba import njit

from relatum.runtime.errors import RelatumError
from relatum.storage.text_files import open_bytes

FASTTEXT = (793712314).to_bytes(4, "little")  # how its files begin
_FASTTEXT_HEADER = struct.Struct("<14id3i2q")  # the mark, the version, the settings, and the dictionary's sizes


def binary_width(path: Path) -> int | None:
    """The width of the vectors in a binary file; None for text."""
    with open_bytes(path) as file:
        start = file.read(1 << 16)
    if start.startswith(FASTTEXT):
        return int.from_bytes(start[8:12], "little")
    header = re.match(rb"\d+ (\d+) ?\n[^ ]+ (?![-+.\deE \t]{8})(?![-+.\deE \t]+(\r?\n|$))", start)
    return int(header[1]) if header and re.search(rb"[\x00-\x08\x80-\xff]", start[header.end() :]) else None


def read_binary(path: Path) -> tuple[list[str], np.ndarray]:
    with open_bytes(path) as file:
        is_fasttext = file.read(len(FASTTEXT)) == FASTTEXT
    try:
        with open_bytes(path) as file:
            words, vectors = (_fasttext if is_fasttext else _word2vec)(file)
    except (ValueError, MemoryError, struct.error) as error:
        raise RelatumError(f"Cannot read the binary vectors in {path}: {error}") from error
    if not np.isfinite(vectors).all():
        raise RelatumError(f"{path} holds vectors that are not finite numbers.")
    return [word.decode(errors="replace") for word in words], vectors


def _word(file: IO[bytes], end: bytes) -> bytes:
    return b"".join(iter(lambda: file.read(1) or end, end))


def _fill(file: IO[bytes], array: np.ndarray) -> None:
    if file.readinto(array.data) != array.nbytes:  # type: ignore[attr-defined]
        raise ValueError("the file ends too early")


def _word2vec(file: IO[bytes]) -> tuple[list[bytes], np.ndarray]:
    count, dim = map(int, file.readline().split())
    words, vectors = [], np.empty((count, dim), "<f4")
    for vector in vectors:
        words.append(_word(file, b" ").lstrip(b"\n"))
        _fill(file, vector)
    return words, vectors


def _fasttext(file: IO[bytes]) -> tuple[list[bytes], np.ndarray]:
    """A word's vector is the mean of its own row and those of its runs of letters."""
    header = _FASTTEXT_HEADER.unpack(file.read(_FASTTEXT_HEADER.size))
    (shortest, longest), (entries, count, _, _, pruned) = header[11:13], header[15:]
    words = []
    for _ in range(entries):
        words.append(_word(file, b"\0"))
        struct.unpack("<qb", file.read(9))  # its count and kind
    is_quantised, rows, dim = struct.unpack("<?2q", file.read(17))
    if is_quantised or pruned > 0:
        raise ValueError("the model is quantised. Give the .bin or .vec file that it was made from")
    if not 0 <= count <= min(rows, entries):
        raise ValueError("its sizes disagree")
    table = np.empty((rows, dim), "<f4")
    _fill(file, table)
    words, vectors, buckets = words[:count], table[:count], table[count:]
    for word, vector in zip(words, vectors, strict=True) if len(buckets) else ():
        if word != b"</s>":
            runs = _hashes(np.frombuffer(b"<%b>" % word, np.int8), shortest, longest) % len(buckets)
            vector[:] = (vector + buckets[runs].sum(0)) / (1 + len(runs))
    return words, vectors


@njit(cache=True)
def _hashes(word: np.ndarray, shortest: int, longest: int) -> np.ndarray:
    """FNV-1a over signed bytes, of each run of letters in UTF-8 but the brackets alone."""
    starts = np.append(np.flatnonzero(word & 0xC0 != 0x80), len(word))
    letters, found = len(starts) - 1, []
    for first in range(letters):
        for size in range(max(shortest, 1), min(longest, letters - first) + 1):
            if size > 1 or 0 < first < letters - 1:
                value = 2166136261
                for byte in word[starts[first] : starts[first + size]]:
                    value = (value ^ byte) * 16777619 & 0xFFFFFFFF
                found.append(value)
    return np.array(found, np.int64)
