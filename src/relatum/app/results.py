"""Keeping and showing what a job found."""

from pathlib import Path

from relatum.app.display import show_figures, show_table
from relatum.app.jobs import Result
from relatum.app.runs import ANALYSIS, METRICS, PREDICTIONS
from relatum.storage.writing import write_json, write_table


def keep(result: Result, folder: Path) -> None:
    write_json(folder / ANALYSIS, result.tables)
    if result.predictions is not None:
        write_table(folder / PREDICTIONS, result.predictions)
    write_json(folder / METRICS, result.metrics)


def show(result: Result, title: str) -> None:
    for name, rows in result.tables.items():
        if name not in result.unshown:
            show_table(rows, name.replace("_", " ").capitalize())
    show_figures(result.metrics, title)
