"""`resume=RUN`: carrying on a run or a sweep under the settings that it began with."""

import os
import time
from pathlib import Path
from typing import Any

from relatum.app.config import Config
from relatum.app.display import flatten
from relatum.app.run_folders import ARGUMENTS, read_if_ours, staging_folder
from relatum.app.runs import OUTPUTS, Run, shown
from relatum.runtime.errors import RelatumError
from relatum.runtime.ranks import was_requeued
from relatum.storage.json_files import write_json

MAY_CHANGE = ("resume", "trainer", "logger", "corpus.workers", "corpus.scheduler", "corpus.device")
PLACES = ("hydra.run.dir", "hydra.sweep.dir", "hydra.mode")


def beginning(folder: Path) -> dict[str, Any]:
    """How the run or sweep in `folder` was started."""
    return read_if_ours(folder / ARGUMENTS, "overrides")


def remember_arguments(folder: Path, program: str, overrides: list[str], is_sweep: bool) -> None:
    """Hydra keeps them too, in files that a kill or a full disk can leave empty."""
    folder.mkdir(parents=True, exist_ok=True)
    now = {"started": time.time(), "directory": str(Path.cwd()), "slurm_job": os.environ.get("SLURM_JOB_ID")}
    kept = [override for override in overrides if not override.startswith((*PLACES, "resume="))]
    write_json(
        folder / ARGUMENTS,
        now
        | {"folder": str(folder)}
        | beginning(folder)
        | {"program": program, "is_sweep": is_sweep, "overrides": kept},
    )


def requeued_folder(chosen: Path, overrides: list[str]) -> Path | None:
    """Where this command worked before SLURM requeued its job. Then, a default folder had another time in its name."""
    if not was_requeued():
        return None
    kept = [override for override in overrides if not override.startswith((*PLACES, "resume="))]
    alike = (path for path in sorted(OUTPUTS.glob("*"), reverse=True) if beginning(path).get("overrides") == kept)
    places = (staging_folder(chosen), chosen, *(() if len(kept) < len(overrides) else alike))
    job = os.environ.get("SLURM_JOB_ID")
    return next(
        (path.absolute() for path in places if beginning(path) and beginning(path).get("slurm_job") == job), None
    )


def earlier_overrides(folder: Path, overrides: list[str]) -> list[str]:
    """Those that `folder` was started with, less those given again."""
    given = {override.partition("=")[0].lstrip("+") for override in overrides}
    earlier = beginning(folder)["overrides"]
    # The arguments are written again as the job starts, so a refused resume must not get that far.
    for override in set(overrides) - set(earlier):
        key, _, value = override.lstrip("+").replace("'", "").partition("=")
        is_repeated = any(old.lstrip("+").replace("'", "") == f"{key}={value}" for old in earlier)
        if not is_repeated and not key.startswith((*MAY_CHANGE, "hydra")):
            raise _cannot_change(folder, key)
    return [override for override in earlier if override.partition("=")[0].lstrip("+") not in given]


def _cannot_change(folder: Path, key: str) -> RelatumError:
    return RelatumError(
        f"{shown(folder)} did not begin with this {key}. Only trainer and logger settings may change on resume."
    )


def earlier_run(config: Config, folder: Path, in_sweep: bool) -> Run | None:
    """The run that this job carries on, if it got as far as starting."""
    if was_requeued() and in_sweep and Run(folder).record:  # submitit requeues one job of a sweep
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
