"""From Hydra's configs to the typed settings that the rest of Relatum takes."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from relatum.runtime.errors import RelatumError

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


def settings[T](cls: type[T], values: Mapping[str, Any], name: Callable[[str], str] = str) -> T:
    """The dataclass `cls`, with types and ranges checked. `name` gives the config's key for a field's dotted path."""
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    # A folder may be named 2024, which Hydra reads as a number.
    adapter = TypeAdapter(list[cls], config=ConfigDict(coerce_numbers_to_str=True, extra="forbid"))  # type: ignore[valid-type]
    try:
        return adapter.validate_python([dict(values)])[0]
    except ValidationError as error:
        first = error.errors()[0]
        key = name(".".join(map(str, first["loc"][1:])))
        if first["type"] == "unexpected_keyword_argument":
            raise RelatumError(f"Unknown key '{key}'. --help lists the keys.") from error
        raise RelatumError(f"{key}={first['input']}: {first['msg'].lower()}.") from error
