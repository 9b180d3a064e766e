"""The error that users see."""

from pathlib import Path


class RelatumError(Exception):
    """A fault in the input or the settings. Programs print it as one line, without a traceback."""


def error_at(path: Path | str, line: int, cause: str) -> RelatumError:
    return RelatumError(f"{path}, line {line}: {cause}")
