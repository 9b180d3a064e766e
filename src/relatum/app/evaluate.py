"""One evaluation job."""

import importlib
import json
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import relatum
from relatum.app import results, train
from relatum.app.config import Config, compose, refuse_unknown
from relatum.app.jobs import Job
from relatum.app.published import published
from relatum.app.runs import OUTPUTS, Run, newest_run, recording, shown
from relatum.app.tracking import tracking
from relatum.errors import RelatumError
from relatum.storage.model_folder import open_model

log = logging.getLogger(__name__)
KEYS = ("task", "run", "against", "features", "rerank", "data", "seed", "logger")


@dataclass(frozen=True)
class Task:
    module: str  # in relatum.app.jobs
    grains: tuple[str, ...]  # of the models that it can score
    default_model: str
    default_data: str | None


TASKS = {
    "similarity": Task("patterns", ("patterns",), "gac", "relpatsim"),
    "pairs": Task("pairs", ("pairs",), "lexnet", None),
    "semeval": Task("sentences", ("patterns", "sentences"), "gac", "semeval"),
}


def find_or_train(grains: tuple[str, ...], default_model: str, config: Config, overrides: Sequence[str] = ()) -> Path:
    """The newest suitable run; with none, the default model, trained now."""
    if found := newest_run(grains):
        log.info("Using the newest suitable run: %s (%s)", shown(found.folder), found.labels["model"])
        return found.folder
    log.info("No finished run suits this, so model=%s is trained first.", default_model)
    fresh = compose("train", [f"model={default_model}", *overrides]) | {"logger": config["logger"]}
    return train.run(fresh, OUTPUTS.absolute() / f"train-{time.strftime('%Y%m%d-%H%M%S')}-default").folder


def _default_run(task: Task, config: Config) -> Path:
    grains = ("patterns",) if config["features"] else task.grains  # a saved classifier's features are fixed
    data = [f"data.{key}={json.dumps(value, ensure_ascii=False)}" for key, value in config["data"].items()]
    return find_or_train(grains, task.default_model, config, data if task.module == "pairs" else ())


def _is_training_file(path: str | None, trained: Run) -> bool:
    paths = (path, trained.record.get("config", {}).get("data", {}).get("path"))
    files = [Path(str(name)).expanduser() for name in paths if name]
    return len(files) == 2 and all(map(Path.is_file, files)) and files[0].samefile(files[1])


def run(config: Config, folder: Path, sweep: str | None = None) -> Run:
    if (folder / "model").exists():
        raise RelatumError(f"{shown(folder)} holds a training run. Give the evaluation a folder of its own.")
    with recording(folder, "evaluate", config) as record:
        refuse_unknown(config, KEYS)
        if (task := TASKS.get(str(config["task"]))) is None:
            raise RelatumError(f"Unknown task '{config['task']}'. Choose from {', '.join(TASKS)}.")
        for key, needed in (("rerank", "similarity"), ("against", "pairs"), ("features", "semeval")):
            if config[key] and config["task"] != needed:
                raise RelatumError(f"{key}= goes with task={needed}.")
        saved = open_model(str(config["run"] or _default_run(task, config)))
        if saved.grain not in task.grains:
            raise RelatumError(
                f"task={config['task']} scores models of {' or '.join(task.grains)}, and {shown(saved.folder)} "
                f"holds {saved.name}, a model of {saved.grain}."
            )
        trained = Run(saved.folder.parent)
        if saved.grain != "patterns" and _is_training_file(config["data"]["path"], trained):
            log.info("The run was trained on this file, so only its test split is scored.")
            config["data"]["path"] = None
        own_data = trained.labels.get("data") or task.default_data
        labels = {"task": config["task"], "model": saved.name, "data": train.data_label(config["data"], own_data)}
        record |= {"sweep": sweep, "labels": trained.labels | labels, "model": str(saved.folder.resolve())}
        with tracking(config, folder, record, trained) as tracked:
            module = importlib.import_module(f"relatum.app.jobs.{task.module}")
            result = module.evaluate(Job(config, folder, record["labels"], tracked), relatum.load(saved.folder))
            if figure := published(record["labels"]):
                result.metrics["published"] = figure
            results.keep(result, folder)
    if not sweep:
        results.show(result, f"{record['labels']['model']} ({shown(saved.folder)}) on {labels['data']}")
        print(f"\nSaved to {shown(folder)}")
    return Run(folder)
