"""From Hydra's configs to the typed settings that the rest of Relatum takes."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from relatum.errors import RelatumError

T = TypeVar("T")
Config = dict[str, Any]

_PACKAGE = Path(__file__).parents[1]
CONFIG_FOLDER = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"  # wheel; checkout


def plain(cfg: Any) -> Config:
    from omegaconf import OmegaConf

    return OmegaConf.to_container(cfg, resolve=True)  # type: ignore[return-value]


def compose(program: str, overrides: list[str]) -> Config:
    """The config that `program` would get from these overrides, also from inside a running job."""
    from hydra import compose, initialize_config_dir
    from hydra.core.global_hydra import GlobalHydra

    if GlobalHydra.instance().is_initialized():
        return plain(compose(program, overrides))
    with initialize_config_dir(str(CONFIG_FOLDER), version_base="1.3"):
        return plain(compose(program, overrides))


def refuse_unknown(values: Mapping[str, Any], known: Any, prefix: str = "") -> None:
    for key in values:
        if key not in known:
            raise RelatumError(f"Unknown key '{prefix}{key}'. Known here: {', '.join(known)}.")


def settings(cls: type[T], group: str, values: Mapping[str, Any]) -> T:
    """The dataclass `cls` from a config group, with types and ranges checked."""
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    if not isinstance(values, Mapping):
        raise RelatumError(f"'{group}' must be a group of settings, not {values!r}.")
    refuse_unknown(values, [field.name for field in dataclasses.fields(cls)], f"{group}.")  # type: ignore[arg-type]
    # A folder may be named 2024, which Hydra reads as a number.
    adapter = TypeAdapter(list[cls], config=ConfigDict(coerce_numbers_to_str=True))  # type: ignore[valid-type]
    try:
        return adapter.validate_python([dict(values)])[0]
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][1])
        name = key if key == "lr" or not group else f"{group}.{key}"
        raise RelatumError(f"{name}={first['input']}: {first['msg'].lower()}.") from error
