"""Packages that are extended by adding a file."""

import importlib
import pkgutil
from typing import Any


def registered(package: str, table: str) -> dict[str, Any]:
    """The dicts named `table` in the package's modules, merged."""
    found: dict[str, Any] = {}
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        found |= getattr(importlib.import_module(f"{package}.{module.name}"), table, {})
    return found
