"""Lines of text from plain or compressed files."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import takewhile
from pathlib import Path
from typing import IO, Any

from relatum.runtime.errors import RelatumError, error_at

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # what people save in; the first that fits is meant
STANDARD_INPUT = Path("-")
MAX_EXPANSION, FREE_EXPANSION = 200, 64_000_000  # a ratio, and the bytes that any file may expand to
BLOCK = 1 << 18
MAX_LINE = 200_000_000  # characters; the text8 corpus is one line of half that


def suffix(path: Path) -> str:
    """The lowercased ending that names the format, under any compression."""
    return (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > FREE_EXPANSION + MAX_EXPANSION * packed:
        raise RelatumError(
            f"{path} expands to over {MAX_EXPANSION} times its size, which no prose does. "
            "If that is meant, decompress it first."
        )


class _Expanding(io.RawIOBase):
    """A compressed file's contents, for as long as they are not out of all proportion to it."""

    def __init__(self, path: Path, packed: IO[bytes], unpacked: io.BufferedIOBase) -> None:
        self.path, self.packed, self.unpacked = path, packed, unpacked

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        check_expansion(self.path, self.packed.tell(), self.unpacked.tell())
        return self.unpacked.readinto(buffer)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    opener = OPENERS.get(path.suffix.lower())
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            yield io.BufferedReader(_Expanding(path, file, opener(file, "rb"))) if opener else file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise RelatumError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def read_lines(path: Path, encoding: str | None = None, newline: str | None = None) -> Iterator[str]:
    """Each line. `newline` is as for `open`, and the path `-` is standard input."""
    with open_bytes(path) as file:
        yield from decode_lines(path, file, encoding, newline)


def decode_lines(path: Path, file: IO[bytes], encoding: str | None = None, newline: str | None = None) -> Iterator[str]:
    number, pending = 1, list[str]()  # the pieces of a line that has not ended yet
    for text in _decode(file, encoding):
        if (fault := _first_fault(text)) is not None:
            cause = "this is not text" if "\0" in text else "the text here is in another encoding than expected"
            raise error_at(path, number + text.count("\n", 0, fault), cause)
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1  # a last \r may be half of \r\n
        if end:
            lines = io.StringIO("".join([*pending, text[:end]]), newline).readlines()
            number, pending = number + len(lines), []
            yield from lines
        pending.append(text[end:])
        if sum(map(len, pending)) > MAX_LINE:
            raise error_at(path, number, f"the line is longer than {MAX_LINE:,} characters")
    yield from io.StringIO("".join(pending), newline)


def _decode(file: IO[bytes], encoding: str | None) -> Iterator[str]:
    """ASCII reads alike in every encoding, so the first block with anything else in it decides."""
    decoder, is_first = None, True
    while block := file.read(BLOCK):
        if decoder is None and (encoding or not block.isascii()):
            more = file.read(4)  # the block may end within a character
            sample = block[:4] if block[0] >= 0xFE else block + bytes(takewhile(range(0x80, 0xC0).__contains__, more))
            block += more
            decoder = codecs.getincrementaldecoder(encoding or _encoding_of(sample))("relatum-fault")
        text = decoder.decode(block) if decoder else block.decode()
        yield text.removeprefix("\ufeff") if is_first else text
        is_first = False
    yield decoder.decode(b"", final=True) if decoder else ""


def _encoding_of(block: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(block, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    return min((match.encoding for match in matches), key=ENCODINGS.index, default=ENCODINGS[0])


_FAULT = "\ud800"  # no decoder gives it, so it marks where one failed
codecs.register_error("relatum-fault", lambda error: (_FAULT, error.end))


def _first_fault(text: str) -> int | None:
    return min((place for place in (text.find("\0"), text.find(_FAULT)) if place >= 0), default=None)
