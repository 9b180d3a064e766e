"""One evaluation job."""

import json
import logging
import pkgutil
from dataclasses import dataclass
from pathlib import Path

from relatum.app import results, train
from relatum.app.config import Config, refuse_unknown, settings
from relatum.app.published import published
from relatum.app.runs import Run, recording, shown
from relatum.app.tracking import tracking
from relatum.runtime.errors import RelatumError
from relatum.storage.model_folder import open_model
from relatum.training.model import Model
from relatum.training.results import Evaluation

log = logging.getLogger(__name__)
KEYS = ("task", "run", "jobs", "against", "features", "rerank", "data", "seed", "logger")


@dataclass(frozen=True)
class Task:
    package: str  # whose `evaluation.evaluate` does the work
    grains: tuple[str, ...]  # of the models that it can score
    default_model: str
    default_data: str | None


TASKS = {
    "similarity": Task("patterns", ("patterns",), "gac", "relpatsim"),
    "pairs": Task("pairs", ("pairs",), "lexnet", None),
    "semeval": Task("sentences", ("patterns", "sentences"), "gac", "semeval"),
    "facts": Task("facts", (), "extract", "benchie and carb"),
    "fewrel": Task("sentences.described", (), "described", "val_wiki"),
}


def _default_run(task: Task, config: Config) -> Path:
    grains = ("patterns",) if config["features"] else task.grains  # a saved classifier's features are fixed
    data = [f"data.{key}={json.dumps(value, ensure_ascii=False)}" for key, value in config["data"].items()]
    return train.find_or_train(grains, task.default_model, config, data if task.package == "pairs" else ())


def run(config: Config, folder: Path, sweep: str | None = None) -> Run:
    with recording(folder, "evaluate", config) as record:
        refuse_unknown(config, KEYS)
        if (task := TASKS.get(str(config["task"]))) is None:
            raise RelatumError(f"Unknown task '{config['task']}'. Choose from {', '.join(TASKS)}.")
        if config["jobs"] != "best":  # `all` has become a sweep by now
            raise RelatumError(f"jobs={config['jobs']}: give jobs=best or jobs=all, on the command line.")
        for key, needed in (("rerank", "similarity"), ("against", "pairs"), ("features", "semeval")):
            if config[key] and config["task"] != needed:
                raise RelatumError(f"{key}= goes with task={needed}.")
        if not task.grains and (config["run"] or config["data"]["path"]):
            raise RelatumError(f"task={config['task']} needs no training, and takes no run= or data.path=.")
        saved = open_model(str(config["run"] or _default_run(task, config))) if task.grains else None
        if saved and saved.grain not in task.grains:
            raise RelatumError(
                f"task={config['task']} scores models of {' or '.join(task.grains)}, and {shown(saved.folder)} "
                f"holds {saved.name}, a model of {saved.grain}."
            )
        trained = Run(saved.folder.parent if saved else folder / "none")
        options = settings(
            Evaluation,
            {key: config[key] for key in KEYS if key not in ("task", "run", "jobs", "logger")} | {"folder": folder},
        )
        own_data = trained.labels.get("data") or task.default_data
        labels = {
            "task": config["task"],
            "model": saved.name if saved else task.default_model,
            "data": train.data_label(config["data"], own_data),
        }
        record |= {"sweep": sweep, "labels": trained.labels | labels} | ({"model": str(saved.folder)} if saved else {})
        with tracking(config, folder, record, trained):
            result = pkgutil.resolve_name(f"relatum.{task.package}.evaluation:evaluate")(
                options, saved and Model.open(saved)
            )
            record["labels"] |= result.labels
            if figure := published(record["labels"]):
                result.metrics["published"] = figure
            results.keep(result, folder)
    if not sweep:
        results.show(
            result, f"{record['labels']['model']}{f' ({shown(saved.folder)})' if saved else ''} on {labels['data']}"
        )
    return Run(folder)
