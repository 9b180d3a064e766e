"""The error that users see."""

from collections.abc import Callable
from pathlib import Path
from typing import Any


class RelatumError(Exception):
    """A fault in the input or the settings. Programs print it as one line, without a traceback."""


def error_at(path: Path | str, line: int, cause: str) -> RelatumError:
    return RelatumError(f"{path}, line {line}: {cause}")


def located[T](path: Path, line: int, make: Callable[..., T], *arguments: Any) -> T:
    """`make(*arguments)`, with the file and line added to its error."""
    try:
        return make(*arguments)
    except RelatumError as error:
        raise error_at(path, line, str(error)) from error
