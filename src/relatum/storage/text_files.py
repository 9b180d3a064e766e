"""Lines of text from plain or compressed files."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from relatum.errors import RelatumError, error_at

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ENCODING = "utf-8-sig"
STANDARD_INPUT = Path("-")
MAX_EXPANSION, FREE_EXPANSION = 200, 64_000_000  # a ratio, and the bytes that any file may expand to
BUFFER = 1 << 18
MAX_LINE = 200_000_000  # characters; the text8 corpus is one line of half that


def suffix(path: Path) -> str:
    """The lowercased ending that names the format, under any compression."""
    return (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()


class _Expanding(io.RawIOBase):
    """A compressed file's contents, for as long as they are not out of all proportion to it."""

    def __init__(self, path: Path, packed: IO[bytes], unpacked: io.BufferedIOBase) -> None:
        self.path, self.packed, self.unpacked = path, packed, unpacked

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.unpacked.tell() > FREE_EXPANSION + MAX_EXPANSION * self.packed.tell():
            raise RelatumError(
                f"{self.path} expands to over {MAX_EXPANSION} times its size, which no prose does. "
                "If that is meant, decompress it first."
            )
        return self.unpacked.readinto(buffer)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    opener = OPENERS.get(path.suffix.lower())
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            yield io.BufferedReader(_Expanding(path, file, opener(file, "rb")), BUFFER) if opener else file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise RelatumError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def read_lines(path: Path, encoding: str = ENCODING) -> Iterator[str]:
    """Each line, with its end as "\\n". The path `-` is standard input."""
    with open_bytes(path) as file:
        # Undecodable bytes become lone surrogates, so that the error can name their line.
        text = io.TextIOWrapper(file, encoding, errors="surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                raise error_at(path, number, f"the line is longer than {MAX_LINE:,} characters")
            if "\0" in line or not (line.isascii() or _is_unicode(line)):
                raise error_at(path, number, "this is not UTF-8 text; save the file as UTF-8")
            yield line


def _is_unicode(line: str) -> bool:
    try:
        line.encode()
    except UnicodeEncodeError:
        return False
    return True
