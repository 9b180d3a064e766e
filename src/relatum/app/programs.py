"""The two Hydra programs, `train` and `evaluate`."""

import importlib
import logging
import os
import shutil
import signal
import sys
from contextlib import chdir, nullcontext, suppress
from pathlib import Path
from typing import Any, NoReturn

from relatum.app import resuming, run_folders, sweeps
from relatum.app.config import plain
from relatum.app.display import use_utf8
from relatum.app.launching import INPUT_KEYS, Launcher, launcher, quoted
from relatum.app.placement import own_gpu
from relatum.app.runs import Run, shown
from relatum.runtime.errors import RelatumError
from relatum.runtime.ranks import is_follower
from relatum.storage.cache import in_use

log = logging.getLogger(__name__)


def train() -> None:
    main("train")


def evaluate() -> None:
    main("evaluate")


def main(program: str) -> None:
    use_utf8()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as cleanly as on Ctrl-C
    try:
        run(program, sys.argv[1:])
    except (RelatumError, OSError) as error:
        _stop(str(error), 1)
    except KeyboardInterrupt:
        _stop("Interrupted." + (" resume=RUN carries on from here." if program == "train" else ""), 130)


def _stop(cause: str, status: int) -> NoReturn:
    print(f"Error: {cause}", file=sys.stderr)
    sys.exit(status)


def run(program: str, arguments: list[str]) -> Path:
    """Returns the folder of the run or sweep."""
    with launcher(program, arguments) as hydra:
        if hydra.inform():
            return Path()
        given, is_sweep = hydra.flags.overrides, hydra.flags.multirun
        if program == "evaluate" and _value(given, "jobs") == "all":
            given, is_sweep = _over_every_job(given), True
        if (resumed := _value(given, "resume")) in (None, "null"):
            folder, is_sweep = hydra.destination(given, is_sweep)
            earlier = resuming.requeued_folder(folder, given)
            return _run(hydra, program, given, run_folders.final_folder(earlier or folder), is_sweep, earlier)
        folder = Path(str(resumed)).expanduser().resolve()
        earlier = next((f for f in (run_folders.staging_folder(folder), folder) if resuming.beginning(f)), None)
        if earlier is None:
            raise RelatumError(f"{resumed} holds no run or sweep to resume.")
        began, overrides = resuming.beginning(earlier), resuming.earlier_overrides(earlier, given) + given
        if _value(given, "hydra.sweep.dir" if began["is_sweep"] else "hydra.run.dir"):
            folder, _ = hydra.destination(overrides, began["is_sweep"])
        # Its relative paths mean what they meant then, unless it has been moved from there.
        home = Path(began.get("directory", "."))
        with chdir(home if home.is_dir() and began.get("folder") == str(earlier) else "."):
            return _run(hydra, program, overrides, run_folders.final_folder(folder), began["is_sweep"], earlier)


def _value(overrides: list[str], key: str) -> str | None:
    return next((o.removeprefix(f"{key}=").strip("'\"") for o in reversed(overrides) if o.startswith(f"{key}=")), None)


def _over_every_job(overrides: list[str]) -> list[str]:
    """`jobs=all` is a sweep over `run`, and so has a sweep's launchers, table and tolerance of failures."""
    given = _value(overrides, "run")
    jobs = (quoted("run", job).removeprefix("run=") for job in sweeps.trained_jobs(None if given == "null" else given))
    kept = (
        o.replace("hydra.run.dir=", "hydra.sweep.dir=", 1) for o in overrides if not o.startswith(("run=", "jobs="))
    )
    return [*kept, f"run={','.join(jobs)}"]


def _inputs(overrides: list[str]) -> list[Path]:
    return [Path(value).expanduser() for key in INPUT_KEYS if (value := _value(overrides, key))]


def _run(
    hydra: Launcher, program: str, overrides: list[str], folder: Path, is_sweep: bool, earlier: Path | None
) -> Path:
    staging, working, outcomes = run_folders.staging_folder(folder), folder, list[Exception | None]()
    overrides = [o for o in overrides if not o.startswith((*resuming.PLACES, "resume="))]
    is_changed = earlier and Run(earlier).finished and set(overrides) != set(resuming.beginning(earlier)["overrides"])
    if is_follower():
        overrides += ["hydra.output_subdir=null", quoted("hydra.job_logging.handlers.file.filename", os.devnull)]
    elif earlier == staging:
        working = staging
    elif (earlier != folder or is_changed) and folder.exists() and any(folder.iterdir()):
        run_folders.check_replaceable(folder, "sweep" if is_sweep else program, _inputs(overrides))
        shutil.rmtree(working := staging, ignore_errors=True)
    if not is_follower():
        resuming.remember_arguments(working, program, overrides, is_sweep)
    overrides += [quoted("resume", earlier)] if earlier and program == "train" else []
    try:
        hydra.launch(lambda cfg: outcomes.append(_job(program, cfg)), overrides, working, is_sweep)
    except Exception as error:
        if not (is_sweep and sweeps.jobs_of(working)):
            raise
        with suppress(RelatumError):  # a launcher lost a job; the others still get their summary
            sweeps.finish(working)
        cause = str(error).strip().partition("\n")[0]
        raise RelatumError(f"The sweep stopped: {cause} resume={shown(folder)} carries on.") from error
    has_failed = not all(job.finished for job in sweeps.jobs_of(working)) if is_sweep else any(outcomes)
    try:
        if working != folder and not has_failed:
            run_folders.move_in(working, folder)
        if is_sweep:
            sweeps.finish(working if has_failed else folder)
        elif outcomes[0]:
            raise outcomes[0]
        elif not is_follower():
            print(f"\nSaved {'run=' if program == 'train' else 'to '}{shown(folder)}")
    finally:
        if (
            working != folder
            and has_failed
            and not any(working.rglob("*.ckpt"))
            and not any(working.rglob("model.json"))
        ):
            shutil.rmtree(working)  # there is nothing to resume
    return folder


def _job(program: str, cfg: Any) -> Exception | None:
    """An error is returned, or Hydra would add lines to it. In a sweep the other jobs go on."""
    from hydra.core.hydra_config import HydraConfig
    from hydra.types import RunMode

    hydra = HydraConfig.get()
    sweep = run_folders.final_folder(Path(hydra.sweep.dir)).name if hydra.mode == RunMode.MULTIRUN else None
    folder = Path(hydra.runtime.output_dir)
    shares_machine = sweep and "joblib" in hydra.launcher._target_
    try:
        config = plain(cfg)
        if sweep and not is_follower():
            resuming.remember_arguments(folder, program, list(hydra.overrides.task), is_sweep=False)
        with in_use(), own_gpu(config, Path(hydra.sweep.dir)) if shares_machine else nullcontext():
            importlib.import_module(f"relatum.app.{program}").run(config, folder, sweep)
    except Exception as error:
        if not sweep:
            return error
        log.error("Job %s failed: %s", hydra.job.num, error, exc_info=not isinstance(error, RelatumError | OSError))
    return None
