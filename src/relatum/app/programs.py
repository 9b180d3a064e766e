"""The two Hydra programs, `train` and `evaluate`."""

import importlib
import logging
import os
import signal
import sys
from pathlib import Path
from typing import Any, NoReturn

from relatum.app.config import CONFIG_FOLDER, plain
from relatum.errors import RelatumError

log = logging.getLogger(__name__)
MULTIRUN = ("-m", "--multirun")
PATH_KEYS = (
    "corpus.path",
    "data.path",
    "vectors.path",
    "run",
    "against",
    "encoder",
    "resume",
    "hydra.run.dir",
    "hydra.sweep.dir",
)


def train() -> None:
    main("train")


def evaluate() -> None:
    main("evaluate")


def main(program: str) -> None:
    import hydra
    from hydra.errors import HydraException

    from relatum.app import sweeps

    os.environ["HYDRA_FULL_ERROR"] = "1"  # errors come here, where they are cut to one line
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as cleanly as on Ctrl-C
    sweeps.Summary.folder = None
    try:
        sys.argv[1:] = _arguments(sys.argv[1:])
        hydra.main(str(CONFIG_FOLDER), program, version_base="1.3")(_job)()
        if sweeps.Summary.folder:
            sweeps.finish(sweeps.Summary.folder, sweeps.Summary.began)
    except HydraException as error:
        _stop(_hydra_cause(error))
    except (RelatumError, OSError) as error:
        _stop(str(error))
    except KeyboardInterrupt:
        _stop("Interrupted. Run it again with resume=RUN to carry on." if program == "train" else "Interrupted.", 130)


def _stop(cause: str, status: int = 1) -> NoReturn:
    print(f"Error: {cause}", file=sys.stderr)
    sys.exit(status)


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
    if len(lines) > 1 and lines[1].startswith("Available options"):
        return f"{lines[0].partition(': ')[2] or lines[0]}. {lines[1]} {', '.join(lines[2:])}."
    if lines[0].startswith("Ambiguous value"):
        return f"{lines[0]}. Add -m to sweep over several values."
    return lines[0]


def _job(cfg: Any) -> None:
    from hydra.core.hydra_config import HydraConfig
    from hydra.types import RunMode

    hydra = HydraConfig.get()
    sweep = Path(hydra.runtime.cwd, hydra.sweep.dir).name if hydra.mode == RunMode.MULTIRUN else None
    config = plain(cfg)
    module = importlib.import_module(f"relatum.app.{hydra.job.config_name}")
    try:
        module.run(config, Path(hydra.runtime.output_dir), sweep)
    except Exception as error:
        is_expected = isinstance(error, RelatumError | OSError)
        if not sweep:
            if is_expected:
                _stop(str(error))  # from here, or Hydra would add lines of its own
            raise
        # The other jobs go on. This one's run.json says that it failed, and so will the summary.
        log.error("Job %s failed: %s", hydra.job.num, error, exc_info=not is_expected)
