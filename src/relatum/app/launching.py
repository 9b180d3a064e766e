"""Hydra's own runner, called with a list of arguments. `hydra.main` reads `sys.argv`, and exits on an error."""

import argparse
import importlib.util
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from relatum.app.config import CONFIG_FOLDER
from relatum.runtime.errors import RelatumError

INPUT_KEYS = ("corpus.path", "data.path", "vectors.path", "model.hold_out", "run", "against", "encoder")
PATH_KEYS = (*INPUT_KEYS, "resume", "hydra.run.dir", "hydra.sweep.dir")


def quoted(key: str, value: object) -> str:
    """Hydra's grammar takes no accents, brackets or commas in a bare value, and people's paths have them."""
    return f"{key}={QuotedString(str(value), Quote.single).with_quotes()}"


def _quote_path(override: str) -> str:
    key, _, value = override.partition("=")
    is_one_path = "," not in value or Path(value).exists()
    is_bare = key in PATH_KEYS and value not in ("", "null") and value[0] not in "'\""
    return quoted(key, value) if is_bare and is_one_path else override


@dataclass
class Launcher:
    hydra: Hydra
    parser: argparse.ArgumentParser
    flags: argparse.Namespace

    def inform(self) -> bool:
        """Answer --help, --cfg and their like, if one was given."""
        name, flags = self.flags.config_name, self.flags
        if flags.help or flags.hydra_help:
            (self.hydra.app_help if flags.help else self.hydra.hydra_help)(name, self.parser, flags)
        elif flags.cfg:
            self.hydra.show_cfg(name, flags.overrides, flags.cfg, flags.package, flags.resolve)
        elif flags.info:
            self.hydra.show_info(flags.info, name, flags.overrides)
        elif flags.shell_completion:
            self.hydra.shell_completion(name, flags.overrides)
        return bool(flags.help or flags.hydra_help or flags.cfg or flags.info or flags.shell_completion)

    def destination(self, overrides: list[str], is_sweep: bool) -> tuple[Path, bool]:
        """The folder that these overrides choose, and whether they ask for a sweep."""
        is_sweep = is_sweep or self.hydra.get_mode(self.flags.config_name, overrides) == RunMode.MULTIRUN
        cfg = self.hydra.compose_config(
            self.flags.config_name, overrides, RunMode.MULTIRUN if is_sweep else RunMode.RUN
        )
        folder = OmegaConf.select(cfg, "hydra.sweep.dir" if is_sweep else "hydra.run.dir")
        return Path(str(folder)).expanduser().resolve(), is_sweep

    def launch(self, job: Callable[[Any], None], overrides: list[str], folder: Path, is_sweep: bool) -> None:
        place = quoted("hydra.sweep.dir" if is_sweep else "hydra.run.dir", folder)
        overrides = [*overrides, place, f"hydra.mode={'MULTIRUN' if is_sweep else 'RUN'}"]
        (self.hydra.multirun if is_sweep else self.hydra.run)(self.flags.config_name, job, overrides)


@contextmanager
def launcher(program: str, arguments: list[str]) -> Iterator[Launcher]:
    version.setbase("1.3")
    parser = get_args_parser()
    parser.prog = f"relatum {program}"
    flags = parser.parse_intermixed_args(arguments)
    flags.config_name, flags.overrides = flags.config_name or program, list(map(_quote_path, flags.overrides))
    search_path = create_config_search_path(str(Path(flags.config_path or CONFIG_FOLDER).absolute()))
    if flags.config_dir:
        search_path.append("command-line", f"file://{Path(flags.config_dir).absolute()}")
    try:
        yield Launcher(Hydra.create_main_hydra2(program, search_path), parser, flags)
    except (HydraException, OmegaConfBaseException) as error:
        raise RelatumError(_cause(error)) from error
    finally:
        GlobalHydra.instance().clear()


def _cause(error: Exception) -> str:
    lines = [line.strip() for line in str(error).partition("Config search path")[0].splitlines() if line.strip()]
    if lines[0].startswith("Could not override '") and "To append" in str(error):
        return f"Unknown key '{lines[0].split(chr(39))[1]}'. --help lists the keys."
    if "Could not find 'hydra/launcher/" in lines[0] and not importlib.util.find_spec("submitit"):
        return "This needs the 'launchers' extra. In Relatum's folder, run: pip install '.[launchers]'"
    if len(lines) > 1 and lines[1].startswith("Available options"):
        return f"{lines[0].partition(': ')[2] or lines[0]}. {lines[1]} {', '.join(lines[2:])}."
    if lines[0].startswith("Ambiguous value"):
        return f"{lines[0]}. Add -m to sweep over several values."
    return lines[0]
