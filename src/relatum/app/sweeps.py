"""The end of a sweep: its summary and, for a paper's recipe, its scores beside the published ones."""

import time
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback

from relatum.app.config import compose
from relatum.app.display import show_table
from relatum.app.placement import is_follower, was_requeued
from relatum.app.resuming import remember_arguments
from relatum.app.runs import SWEEP, Run, runs_under, shown
from relatum.app.summaries import best_per_cell, score_rows, summary_rows
from relatum.errors import RelatumError
from relatum.storage.writing import write_json, write_table

SCORED = "scored"  # the folder for a recipe's evaluations


class Summary(Callback):
    """Hydra only warns of an error in a callback, so this notes the folder, and `finish` does the work."""

    folder: Path | None = None
    began = 0.0

    def on_multirun_start(self, config: Any, **_: Any) -> None:
        Summary.folder = Path(config.hydra.sweep.dir).absolute()
        Summary.began = (
            0 if config.get("resume") or was_requeued() else time.time()
        )  # a reused folder may hold older jobs
        if not is_follower():
            remember_arguments(Summary.folder, config.hydra, is_sweep=True)


def jobs_of(folder: Path, since: float = 0) -> list[Run]:
    runs = [run for run in runs_under(folder) if run.folder.parent == folder]
    return sorted((run for run in runs if run.record["started"] >= since), key=lambda run: run.folder.name.zfill(9))


def finish(folder: Path, since: float) -> None:
    jobs = jobs_of(folder, since)
    if not jobs or is_follower():
        return
    rows = summary_rows(jobs)
    write_table(folder / "summary.csv", rows)
    show_table([{key: value for key, value in row.items() if key != "run"} for row in rows], "Sweep")
    trained = [job for job in jobs if job.finished and job.record["program"] == "train"]
    best = max(trained, key=lambda job: job.merit, default=None)
    write_json(folder / SWEEP, {"best": best and best.folder.name})
    if best and (experiment := best.record["config"]["experiment"]):
        _score(folder, trained, experiment)
    print(
        f"\nSaved {shown(folder / 'summary.csv')}" + (f"\nBest by validation: run={shown(best.folder)}" if best else "")
    )
    if failed := sum(not job.finished for job in jobs):
        raise RelatumError(f"{failed} of {len(jobs)} jobs failed.")


def _score(folder: Path, jobs: list[Run], experiment: dict[str, Any]) -> None:
    """Test data comes last: only the job that validation chose in each cell is scored."""
    from relatum.app import evaluate

    scored = []
    for job in best_per_cell(jobs):
        config = compose("evaluate", [f"task={experiment['task']}"])
        config |= {"run": str(job.folder), "logger": job.record["config"]["logger"]}
        scored.append(evaluate.run(config, folder / SCORED / job.folder.name, folder.name))
    rows = score_rows(scored)
    write_table(folder / "results.csv", rows)
    show_table(rows, f"{experiment['name']}: test scores beside the published ones")
