"""Optional dependencies."""

import importlib
from types import ModuleType

from relatum.runtime.errors import RelatumError


def require(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise RelatumError(
            f"This needs the '{extra}' extra. In Relatum's folder, run: pip install '.[{extra}]'"
        ) from error
