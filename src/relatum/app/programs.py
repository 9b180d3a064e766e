"""The two Hydra programs, `train` and `evaluate`."""

import importlib.util
import logging
import os
import signal
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import patch

from relatum.app.config import CONFIG_FOLDER, plain
from relatum.errors import RelatumError

log = logging.getLogger(__name__)
MULTIRUN = ("-m", "--multirun")
PATH_KEYS = ("corpus.path", "data.path", "vectors.path", "model.hold_out", "run", "against", "encoder", "resume",
             "hydra.run.dir", "hydra.sweep.dir")  # fmt: skip


def train() -> None:
    main("train")


def evaluate() -> None:
    main("evaluate")


def main(program: str) -> None:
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
    import hydra
    from hydra.errors import HydraException

    from relatum.app import sweeps

    outcomes: list[Path | Exception] = []

    def job(cfg: Any) -> None:
        outcomes.append(_job(program, cfg))

    # Hydra reads its arguments from sys.argv, and unless told otherwise prints errors and exits.
    argv = [f"relatum {program}", *_arguments(arguments)]
    sweeps.Summary.folder = None
    try:
        with patch.object(sys, "argv", argv), patch.dict(os.environ, HYDRA_FULL_ERROR="1"):
            hydra.main(str(CONFIG_FOLDER), program, version_base="1.3")(job)()
    except HydraException as error:
        raise RelatumError(_hydra_cause(error)) from error
    except Exception as error:
        if not sweeps.Summary.folder:
            raise
        with suppress(RelatumError):  # a launcher lost a job; the others still get their summary
            sweeps.finish(sweeps.Summary.folder, sweeps.Summary.began)
        cause = str(error).strip().partition("\n")[0]
        raise RelatumError(f"The sweep stopped: {cause} resume={sweeps.Summary.folder} carries on.") from error
    if folder := sweeps.Summary.folder:
        sweeps.finish(folder, sweeps.Summary.began)
        return folder
    outcome = outcomes[0] if outcomes else Path()  # --cfg and --info run no job
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _job(program: str, cfg: Any) -> Path | Exception:
    """An error is returned, or Hydra would add lines to it. In a sweep the other jobs go on."""
    from hydra.core.hydra_config import HydraConfig
    from hydra.types import RunMode

    from relatum.app.placement import is_follower, own_gpu
    from relatum.app.resuming import remember_arguments

    hydra = HydraConfig.get()
    sweep = Path(hydra.sweep.dir).name if hydra.mode == RunMode.MULTIRUN else None
    folder = Path(hydra.runtime.output_dir)
    shares_machine = sweep and "joblib" in hydra.launcher._target_
    try:
        config = plain(cfg)
        if not is_follower():
            remember_arguments(folder, hydra, is_sweep=False)
        with own_gpu(config, Path(hydra.sweep.dir)) if shares_machine else nullcontext():
            importlib.import_module(f"relatum.app.{program}").run(config, folder, sweep)
    except Exception as error:
        if not sweep:
            return error
        log.error("Job %s failed: %s", hydra.job.num, error, exc_info=not isinstance(error, RelatumError | OSError))
    return folder


def _arguments(given: list[str]) -> list[str]:
    from relatum.app.resuming import earlier_arguments

    resumed = next((a.removeprefix("resume=").strip("'\"") for a in given if a.startswith("resume=")), "null")
    earlier = [] if resumed == "null" else earlier_arguments(Path(resumed).expanduser(), given)
    arguments = [*earlier, *given]
    # Hydra's parser wants the overrides in one stretch, so -m goes first wherever it was typed.
    flags = ["-m"] if set(arguments) & set(MULTIRUN) else []
    return flags + [_quote_path(argument) for argument in arguments if argument not in MULTIRUN]


def _quote_path(argument: str) -> str:
    """Hydra's grammar takes no accents, brackets or commas in a bare value, and people's paths have them."""
    key, _, value = argument.partition("=")
    is_one_path = "," not in value or os.path.exists(value)  # noqa: PTH110
    if key in PATH_KEYS and value not in ("", "null") and is_one_path and value[0] not in "'\"":
        from hydra.core.override_parser.types import Quote, QuotedString

        return f"{key}={QuotedString(value, Quote.single).with_quotes()}"
    return argument


def _hydra_cause(error: Exception) -> str:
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
