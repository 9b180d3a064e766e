"""The corpus formats, and how a file's format is told. Each file here may name some in its `FORMATS`."""

import re
from pathlib import Path

from relatum.corpus.formats.base import Format
from relatum.errors import RelatumError
from relatum.registry import gathered
from relatum.storage.text_files import open_bytes, suffix

FORMATS: dict[str, Format] = gathered(__name__, "FORMATS")
NOT_PLAIN_TEXT = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub", ".htm", ".html", ".xml", ".zip", ".tar",
                  ".tgz", ".zst", ".xlsx", ".png", ".jpg", ".jpeg", ".gif")  # fmt: skip


def format_of(path: Path) -> str:
    """By the file's first characters, then by its name. What is neither is plain text."""
    with open_bytes(path) as file:
        start = file.read(4096).decode("utf-8-sig", "replace").lstrip()
    for name, candidate in FORMATS.items():
        if candidate.signature and re.match(candidate.signature, start):
            return name
    if suffix(path) in NOT_PLAIN_TEXT:
        raise RelatumError(
            f"{path}: {suffix(path)} files cannot be read as a corpus. Convert it to plain text, "
            "or choose files with a glob such as 'FOLDER/**/*.txt'."
        )
    return next((name for name, candidate in FORMATS.items() if suffix(path) in candidate.suffixes), "text")
