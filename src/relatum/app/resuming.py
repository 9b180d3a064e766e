"""`resume=RUN`: carrying on a run or a sweep under the settings that it began with."""

from pathlib import Path

from omegaconf import OmegaConf

from relatum.app.config import Config
from relatum.app.display import flatten
from relatum.app.runs import Run, shown
from relatum.errors import RelatumError

MAY_CHANGE = ("resume", "trainer", "logger", "corpus.workers")


def earlier_arguments(folder: Path, arguments: list[str]) -> list[str]:
    """The overrides that `folder` was started with, less those given again, and its place on disk."""
    if (folder / "multirun.yaml").exists():
        overrides, place = OmegaConf.load(folder / "multirun.yaml").hydra.overrides.task, "hydra.sweep.dir"
    elif (folder / ".hydra" / "overrides.yaml").exists():
        overrides, place = OmegaConf.load(folder / ".hydra" / "overrides.yaml"), "hydra.run.dir"
    else:
        raise RelatumError(f"{folder} holds no run or sweep to resume.")
    given = {argument.partition("=")[0].lstrip("+") for argument in arguments}
    earlier = [str(override) for override in (*OmegaConf.to_container(overrides), f"{place}={folder}")]  # type: ignore[misc]
    kept = [override for override in earlier if override.partition("=")[0].lstrip("+") not in given]
    # Hydra overwrites these files as it starts, so a refused resume must not get that far.
    for override in set(arguments) - set(earlier):
        key, is_override, value = override.lstrip("+").partition("=")
        is_repeated = any(old.lstrip("+").replace("'", "") == f"{key}={value}" for old in earlier)
        if is_override and not is_repeated and not key.startswith((*MAY_CHANGE, "hydra")):
            raise _cannot_change(folder, key)
    return ["-m", *kept] if place == "hydra.sweep.dir" else kept


def _cannot_change(folder: Path, key: str) -> RelatumError:
    return RelatumError(
        f"{shown(folder)} did not begin with this {key}. Only trainer and logger settings may change on resume."
    )


def earlier_run(config: Config, folder: Path, in_sweep: bool) -> Run | None:
    """The run that this job carries on, if it got as far as starting."""
    if not config["resume"]:
        return None
    root = Path(str(config["resume"])).expanduser()
    earlier = Run(root / folder.name if in_sweep else root)
    if not earlier.record:
        return None
    for key in changed_settings(earlier, config):
        if not key.startswith(MAY_CHANGE):
            raise _cannot_change(earlier.folder, key)
    return earlier


def changed_settings(earlier: Run, config: Config) -> list[str]:
    before, now = flatten(earlier.record["config"]), flatten(config)
    return [key for key in before | now if key != "resume" and before.get(key) != now.get(key)]
