"""`resume=RUN`: carrying on a run or a sweep under the settings that it began with."""

from pathlib import Path
from typing import Any

from relatum.app.config import Config
from relatum.app.display import flatten
from relatum.app.placement import was_requeued
from relatum.app.runs import Run, shown
from relatum.errors import RelatumError
from relatum.storage.writing import read_json, write_json

MAY_CHANGE = ("resume", "trainer", "logger", "corpus.workers", "corpus.scheduler", "corpus.device")
ARGUMENTS = "arguments.json"
PLACES = ("hydra.run.dir", "hydra.sweep.dir", "hydra.mode")


def remember_arguments(folder: Path, hydra: Any, is_sweep: bool) -> None:
    """Hydra keeps them too, in files that a kill or a full disk can leave empty."""
    launching = [override for override in hydra.overrides.hydra if is_sweep and not override.startswith(PLACES)]
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / ARGUMENTS, {"is_sweep": is_sweep, "overrides": [*hydra.overrides.task, *launching]})


def earlier_arguments(folder: Path, arguments: list[str]) -> list[str]:
    """The overrides that `folder` was started with, less those given again, and its place on disk."""
    if not (folder / ARGUMENTS).exists():
        raise RelatumError(f"{folder} holds no run or sweep to resume.")
    began = read_json(folder / ARGUMENTS)
    given = {argument.partition("=")[0].lstrip("+") for argument in arguments}
    earlier = [*began["overrides"], f"{PLACES[began['is_sweep']]}={folder}"]
    kept = [override for override in earlier if override.partition("=")[0].lstrip("+") not in given]
    # The arguments are written again as the job starts, so a refused resume must not get that far.
    for override in set(arguments) - set(earlier):
        key, is_override, value = override.lstrip("+").partition("=")
        is_repeated = any(old.lstrip("+").replace("'", "") == f"{key}={value}" for old in earlier)
        if is_override and not is_repeated and not key.startswith((*MAY_CHANGE, "hydra")):
            raise _cannot_change(folder, key)
    return ["-m", *kept] if began["is_sweep"] else kept


def _cannot_change(folder: Path, key: str) -> RelatumError:
    return RelatumError(
        f"{shown(folder)} did not begin with this {key}. Only trainer and logger settings may change on resume."
    )


def earlier_run(config: Config, folder: Path, in_sweep: bool) -> Run | None:
    """The run that this job carries on, if it got as far as starting."""
    if was_requeued() and Run(folder).record:
        earlier = Run(folder)
    elif config["resume"]:
        root = Path(str(config["resume"])).expanduser()
        earlier = Run(root / folder.name if in_sweep else root)
    else:
        return None
    if not earlier.record:
        return None
    for key in changed_settings(earlier, config):
        if not key.startswith(MAY_CHANGE):
            raise _cannot_change(earlier.folder, key)
    return earlier


def changed_settings(earlier: Run, config: Config) -> list[str]:
    before, now = flatten(earlier.record["config"]), flatten(config)
    return [key for key in before | now if key != "resume" and before.get(key) != now.get(key)]
