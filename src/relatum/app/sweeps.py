"""A sweep as a whole: its jobs, its summary and, for a paper's recipe, its scores beside the published ones."""

from pathlib import Path
from typing import Any

from relatum.app.config import compose
from relatum.app.display import show_table
from relatum.app.resuming import beginning
from relatum.app.run_folders import SCORES, kind_of
from relatum.app.runs import OUTPUTS, SWEEP, Run, shown
from relatum.app.summaries import best_per_cell, brief_rows, score_rows, summary_rows
from relatum.runtime.errors import RelatumError
from relatum.runtime.ranks import is_follower
from relatum.storage.json_files import write_json
from relatum.storage.writing import write_table

SCORED = "scored"  # the folder for a recipe's evaluations


def jobs_of(folder: Path) -> list[Run]:
    since = beginning(folder).get("started", 0)  # a reused folder may hold older jobs
    runs = (Run(child) for child in folder.glob("*") if child.is_dir())
    return sorted((run for run in runs if run.record.get("started", -1) >= since), key=lambda r: r.folder.name.zfill(9))


def trained_jobs(given: str | None) -> list[Path]:
    """The finished jobs of the sweep in `given`, or of the newest one that trained."""
    if given is None:
        sweeps = [
            folder for folder in OUTPUTS.glob("[!.]*") if kind_of(folder) == "sweep" and _trained(jobs_of(folder))
        ]
        if not sweeps:
            raise RelatumError(f"jobs=all scores a sweep, and there is none in {OUTPUTS}/. Name one with run=.")
        given = str(max(sweeps, key=lambda folder: beginning(folder).get("started", 0)))
    if not (jobs := _trained(jobs_of(Path(given).expanduser()))):
        raise RelatumError(f"jobs=all scores a sweep's trained jobs, and {given} holds none.")
    return [job.folder for job in jobs]


def _trained(jobs: list[Run]) -> list[Run]:
    return [job for job in jobs if job.finished and job.record["program"] == "train"]


def finish(folder: Path) -> None:
    jobs = jobs_of(folder)
    if not jobs or is_follower():
        return
    write_table(folder / "summary.csv", summary_rows(jobs))
    show_table(brief_rows(jobs), "Sweep")
    trained = _trained(jobs)
    best = max(trained, key=lambda job: job.validation_score, default=None)
    write_json(folder / SWEEP, {"best": best and best.folder.name})
    if best and (experiment := best.record["config"]["experiment"]):
        _score(folder, trained, experiment)
    print(f"\nSaved {shown(folder / 'summary.csv')}")
    if best:
        task = {"patterns": "", "pairs": " task=pairs", "sentences": " task=semeval"}[best.labels["grain"]]
        print(f"Best by validation: run={shown(best.folder)}")
        print(f"To score every job: relatum evaluate{task} jobs=all run={shown(folder)}")
    elif scored := [job.trained.folder for job in jobs if job.trained and job.trained.record]:
        from relatum.app.report.page import write_report

        print(f"Saved {write_report([folder], folder / SCORES, scored)}")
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
