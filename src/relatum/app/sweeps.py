"""The end of a sweep: its summary and, for a paper's recipe, its scores beside the published ones."""

import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from hydra.experimental.callback import Callback

from relatum.app.config import compose
from relatum.app.display import flatten, show_table
from relatum.app.runs import HEADLINES, SWEEP, Run, runs_under, shown
from relatum.errors import RelatumError
from relatum.storage.writing import Record, write_json, write_table

SCORED = "scored"  # the folder for a recipe's evaluations
_NAMED_ALREADY = ("model", "dim", "lr", "seed", "data", "run", "resume")


class Summary(Callback):
    """Hydra only warns of an error in a callback, so this notes the folder, and `finish` does the work."""

    folder: Path | None = None
    began = 0.0

    def on_multirun_start(self, config: Any, **_: Any) -> None:
        Summary.folder, Summary.began = Path(config.hydra.sweep.dir).absolute(), time.time()


def jobs_of(folder: Path, since: float = 0) -> list[Run]:
    runs = [run for run in runs_under(folder) if run.folder.parent == folder]
    return sorted((run for run in runs if run.record["started"] >= since), key=lambda run: run.folder.name.zfill(9))


def summary_rows(jobs: list[Run]) -> list[Record]:
    """A row per job, with each setting that differs between jobs that share a model."""
    configs = [flatten(job.record["config"]) for job in jobs]
    values = defaultdict(set)
    for job, config in zip(jobs, configs, strict=True):
        for key, value in config.items():
            values[job.labels.get("model"), key].add(str(value))
    varied = [key for (_, key), seen in values.items() if len(seen) > 1 and key not in (*_NAMED_ALREADY, "data.name")]
    return [
        {"job": job.folder.name}
        | {key: value for key, value in job.labels.items() if key != "grain" and value is not None}
        | {key: config.get(key) for key in varied}
        | {"status": job.record["status"]}
        | ({key: v for key, v in job.metrics.items() if isinstance(v, int | float)} if job.finished else {})
        | {"seconds": job.record.get("seconds"), "run": shown(job.folder)}
        | ({"error": job.record["error"]} if "error" in job.record else {})
        for job, config in zip(jobs, configs, strict=True)
    ]


def finish(folder: Path, since: float) -> None:
    jobs = jobs_of(folder, since)
    if not jobs:
        return
    rows = summary_rows(jobs)
    write_table(folder / "summary.csv", rows)
    show_table([{key: value for key, value in row.items() if key != "run"} for row in rows], "Sweep")
    trained = [job for job in jobs if job.finished and job.record["program"] == "train"]
    best = max(trained, key=lambda job: job.merit, default=None)
    write_json(folder / SWEEP, {"best": best and best.folder.name})
    if best and (experiment := best.record["config"]["experiment"]):
        _score(folder, trained, experiment)
    print(f"\nSaved {shown(folder / 'summary.csv')}" + (f"\nBest by validation: run={shown(best.folder)}" if best else ""))
    if failed := sum(not job.finished for job in jobs):
        raise RelatumError(f"{failed} of {len(jobs)} jobs failed.")


def _score(folder: Path, jobs: list[Run], experiment: dict[str, Any]) -> None:
    """Test data comes last: only the job that validation chose in each cell is scored."""
    from relatum.app import evaluate

    rivals = defaultdict(list)
    for job in jobs:
        rivals[tuple(job.labels[key] for key in ("model", "data", "dim", "seed"))].append(job)
    headline, cells = HEADLINES[experiment["task"]], defaultdict(list)
    for candidates in rivals.values():
        job = max(candidates, key=lambda job: job.merit)
        config = compose("evaluate", [f"task={experiment['task']}"])
        config |= {"run": str(job.folder), "logger": job.record["config"]["logger"]}
        scored = evaluate.run(config, folder / SCORED / job.folder.name, folder.name)
        cells[tuple(scored.labels[key] for key in ("data", "model", "dim"))].append(scored.metrics)
    rows = []
    for (data, model, dim), metrics in cells.items():
        figures = [key for key in ("weighted_precision", "weighted_recall", headline, "path_coverage") if key in metrics[0]]
        rows.append(
            {"data": data, "model": model, "dim": dim, "seeds": len(metrics)}
            | {key: mean(m[key] or 0.0 for m in metrics) for key in figures}
            | ({"spread": stdev(m[headline] or 0.0 for m in metrics)} if len(metrics) > 1 else {})
            | {"published": experiment["published"].get(data, {}).get(model)}
        )
    write_table(folder / "results.csv", rows)
    show_table(rows, f"{experiment['name']}: test scores beside the published ones")
