"""Keeping and showing what a job found."""

from pathlib import Path

from relatum.app.display import show_figures, show_table
from relatum.app.runs import ANALYSIS, METRICS, PREDICTIONS
from relatum.storage.json_files import write_json
from relatum.storage.writing import write_table
from relatum.training.results import Result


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
