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
from relatum.app.runs import PREDICTIONS, RECORD, Run, shown
from relatum.storage.tables import read_table
from relatum.storage.writing import as_text, column_names, write_json

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoggerSettings:
    name: Literal["wandb", "csv"]
    project: str = "relatum"
    entity: str | None = None
    mode: Literal["auto", "online", "offline"] = "auto"
    upload_sentences: bool = False
    upload_model: bool = False


def is_logged_in() -> bool:
    """Looks where W&B keeps credentials. Asking W&B itself could prompt, or call its server."""
    if os.environ.get("WANDB_API_KEY") or os.environ.get("WANDB_IDENTITY_TOKEN_FILE"):
        return True
    host = urlsplit(os.environ.get("WANDB_BASE_URL", "https://api.wandb.ai")).netloc
    for path in filter(None, (os.environ.get("NETRC"), Path.home() / ".netrc", Path.home() / "_netrc")):
        with suppress(OSError, netrc.NetrcParseError):
            return host in netrc.netrc(str(path)).hosts
    return False


def _mode(chosen: str) -> str:
    if chosen != "auto":
        return chosen
    return os.environ.get("WANDB_MODE") or ("online" if is_logged_in() else "offline")


@contextmanager
def tracking(config: Config, folder: Path, record: dict[str, Any], trained: Run | None = None) -> Iterator[Any]:
    """The job's W&B run, or None. It is finished here, or the sweep's next job would reuse it.

    An evaluation joins the group of the run that it `trained`, and names that run in its config.
    """
    options = settings(LoggerSettings, "logger", config["logger"])
    if options.name != "wandb":
        yield None
        return
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    parent = trained.record.get("wandb", {}) if trained else {}
    group = parent.get("group") or record["sweep"] or folder.name
    labels, resumed = record["labels"], record.get("wandb", {}).get("id")
    tie = {"training_run": parent.get("id")} | {key: labels.get(key) for key in ("dim", "lr")}
    run = wandb.init(
        project=options.project,
        entity=options.entity,
        dir=folder,
        id=resumed,
        resume="allow" if resumed else None,
        mode=_mode(options.mode),  # type: ignore[arg-type]
        group=group,
        job_type=record["program"],
        name="-".join(str(labels[key]) for key in ("task", "model", "data", "dim") if labels.get(key)),
        config=config | {"labels": labels} | (tie if trained else {}),
        # The console shows corpus sentences, and a diff shows the user's files: neither is sent.
        settings=wandb.Settings(console="off", silent=True, disable_git=True, save_code=False),
    )
    record["wandb"] = {"id": run.id, "group": group}
    write_json(folder / RECORD, record)  # now, so that a killed run can be resumed under this id
    log.info("W&B: %s", f"offline, in {shown(folder / 'wandb')}" if run.offline else run.url)
    status = 1
    try:
        yield run
        _log_results(run, Run(folder), options)
        status = 0
    finally:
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
        tables["predictions"] = read_table(run.folder / PREDICTIONS, {"score": ("probability", "score")}).records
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
