"""Weights & Biases: one run per job, grouped by sweep, and offline unless the user is logged in."""

import io
import logging
import netrc
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from relatum.app.config import Config, settings
from relatum.app.display import flatten
from relatum.app.run_folders import final_folder
from relatum.app.runs import PREDICTIONS, RECORD, Run, shown
from relatum.storage.json_files import write_json
from relatum.storage.tables import Column, read_table
from relatum.storage.writing import as_text, column_names

log = logging.getLogger(__name__)
START_SECONDS, FINISH_SECONDS = 20, 300  # that a job waits for the server; `wandb sync` sends what is left


@dataclass(frozen=True)
class LoggerSettings:
    name: Literal["wandb", "csv"]
    project: str | None = None
    entity: str | None = None
    mode: Literal["auto", "online", "offline"] = "auto"
    upload_sentences: bool = False
    upload_model: bool = False


def _wandb_settings() -> Any:
    """What W&B makes of its settings files and the environment."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    return wandb.setup().settings


def is_logged_in() -> bool:
    """Looks where W&B keeps credentials. Logging in to find out could prompt, or call its server."""
    own = _wandb_settings()
    if own.api_key or own.identity_token_file:
        return True
    for path in filter(None, (os.environ.get("NETRC"), "~/.netrc", "~/_netrc")):
        with suppress(OSError, netrc.NetrcParseError):
            return urlsplit(own.base_url).netloc in netrc.netrc(Path(path).expanduser()).hosts
    return False


def _start(options: LoggerSettings, **arguments: Any) -> Any:
    """The run: offline if the server cannot be had, and None if W&B fails even so."""
    import wandb

    own = _wandb_settings()
    mode = own.mode if options.mode == "auto" else options.mode
    if options.mode == "auto" and mode == "online" and not is_logged_in():
        mode = "offline"
    # The console shows corpus sentences, and a diff shows the user's files: neither is sent.
    quiet = wandb.Settings(console="off", silent=True, disable_git=True, save_code=False)
    if own.init_timeout == wandb.Settings().init_timeout:
        quiet.init_timeout = START_SECONDS
    quiet.finish_timeout = own.finish_timeout or FINISH_SECONDS
    arguments |= {"project": options.project or own.project or "relatum", "entity": options.entity, "settings": quiet}
    for choice in dict.fromkeys((mode, "offline")):
        with _going_on("offline" if choice != "offline" else "without it"):
            return wandb.init(mode=choice, **arguments)
    return None


@contextmanager
def _going_on(how: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("W&B failed (%s). Going on %s.", str(error).strip().partition("\n")[0], how)


@contextmanager
def tracking(config: Config, folder: Path, record: dict[str, Any], trained: Run | None = None) -> Iterator[Any]:
    """The job's W&B run, or None. It is finished here, or the sweep's next job would reuse it.

    An evaluation joins the group of the run that it `trained`, and names that run in its config.
    """
    options, run = settings(LoggerSettings, config["logger"], "logger.{}".format), None
    parent = trained.record.get("wandb", {}) if trained else {}
    group = parent.get("group") or record["sweep"] or final_folder(folder).name
    labels, resumed = record["labels"], record.get("wandb", {}).get("id")
    tie = {"training_run": parent.get("id")} | {key: labels.get(key) for key in ("dim", "lr")}
    if options.name == "wandb":
        with _going_on("without it"):
            run = _start(
                options, dir=folder, id=resumed, resume="allow" if resumed else None, group=group,
                job_type=record["program"], config=config | {"labels": labels} | (tie if trained else {}),
                name="-".join(str(labels[key]) for key in ("task", "model", "data", "dim") if labels.get(key)),
            )  # fmt: skip
    if run is None or run.disabled:
        yield None
        return
    record["wandb"] = {"id": run.id, "group": group}
    write_json(folder / RECORD, record)  # now, so that a killed run can be resumed under this id
    log.info("W&B: %s", f"offline, in {shown(final_folder(folder) / 'wandb')}" if run.offline else run.url)
    status = 1
    try:
        yield run
        status = 0
        with _going_on("without it"):
            _log_results(run, Run(folder), options)
    finally:
        with _going_on("without it"):
            run.finish(exit_code=status)


def _plots(run: Run) -> Iterator[Any]:
    """Those of the report. W&B draws the loss curves itself."""
    from relatum.app.report import plots, sections

    yield from sections.analysis_sections(run)
    if "by_length" in run.analysis:
        yield sections.Section(
            "Spearman by length", plots.spearman_by_length({run.labels["model"]: run.analysis["by_length"]})
        )
    if (run.folder / "model").is_dir() and run.labels["grain"] == "patterns":
        yield from sections.encoder_sections(run)


def _log_results(tracked: Any, run: Run, options: LoggerSettings) -> None:
    import wandb
    from matplotlib.figure import Figure
    from PIL import Image

    tracked.summary.update(flatten(run.metrics))
    media: dict[str, Any] = {}
    tables = dict(run.analysis)
    if options.upload_sentences and (run.folder / PREDICTIONS).exists():  # no other table holds sentences
        tables["predictions"] = read_table(
            run.folder / PREDICTIONS, {"score": Column(("probability", "score"))}
        ).records()
    for title, rows in tables.items():
        names = column_names(rows)
        cells = [[v if isinstance(v := row.get(n), int | float | None) else as_text(v) for n in names] for row in rows]
        media[f"tables/{title}"] = wandb.Table(columns=[*names], data=cells, allow_mixed_types=True)
    for section in _plots(run):
        if isinstance(section.content, Figure):
            picture = io.BytesIO()
            section.content.savefig(picture, format="png")
            media[f"plots/{section.title.lower().replace(' ', '_')}"] = wandb.Image(Image.open(picture))
    tracked.log(media)
    if options.upload_model and (run.folder / "model").is_dir():
        artifact = wandb.Artifact(f"model-{tracked.id}", "model")
        for path in sorted((run.folder / "model").rglob("*")):
            if path.is_file():
                artifact.add_file(str(path), path.relative_to(run.folder / "model").as_posix())
        tracked.log_artifact(artifact)
