"""Which plots and tables a set of runs gets."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from relatum.app.report import plots
from relatum.app.runs import Run
from relatum.app.summaries import best_per_cell, brief_rows, score_rows, summary_rows
from relatum.storage.model_folder import HISTORY, open_model
from relatum.storage.writing import Record

MAPPED_PATTERNS = 150
TRACED_PATTERNS = 14
MAX_DETAILS = 30
PLOTTED = ("by_length", "confusion", "fixed_pairs")


@dataclass(frozen=True)
class Section:
    title: str
    content: Figure | Sequence[Record]
    caption: str = ""


def sections(runs: Sequence[Run]) -> Iterator[Section]:
    trained = [run for run in runs if run.record["program"] == "train"]
    evaluations = [run for run in runs if run.record["program"] == "evaluate" and run.finished]
    scored = best_per_cell(evaluations)
    for task in dict.fromkeys(run.labels["task"] for run in scored):
        yield from _scores(task, [run for run in scored if run.labels["task"] == task])
    if len(evaluations) > len(scored):
        yield Section("Every evaluation", brief_rows(evaluations), "A star marks the run that validation chooses.")
    finished = sorted((run for run in trained if run.finished), key=lambda run: run.validation_score, reverse=True)
    if encoders := [run for run in finished if run.labels["grain"] == "patterns" and (run.folder / "model").is_dir()]:
        yield from encoder_sections(next((run for run in encoders if run.labels["model"] == "gac"), encoders[0]))
    yield from loss_sections(finished)
    for run in list(
        {
            run.title: run for run in scored if run.labels["task"] != "similarity" or run.labels["model"] == "gac"
        }.values()
    )[:MAX_DETAILS]:
        yield from (Section(f"{s.title}: {run.title}", s.content, s.caption) for s in analysis_sections(run))
    if trained:
        hint = "" if scored else " For test scores, run: relatum evaluate run=SWEEP jobs=all"
        yield Section("Training runs", summary_rows(trained), "Validation figures only." + hint)


def _scores(task: str, runs: list[Run]) -> Iterator[Section]:
    rows = score_rows(runs)
    if task == "similarity":
        for data in dict.fromkeys(row["data"] for row in rows):
            own = [row for row in rows if row["data"] == data and row.get("dim")]
            if own:
                yield Section(f"ρ against dimension ({data})", plots.spearman_by_dimension(own))
            widest = sorted(
                (run for run in runs if run.labels["data"] == data), key=lambda run: run.labels.get("dim") or 0
            )
            series = {run.labels["model"]: run.analysis["by_length"] for run in widest}
            yield Section(f"ρ by pattern length ({data})", plots.spearman_by_length(series))
    yield Section(
        f"Test scores: {task}", rows, "Mean and standard deviation over seeds. Validation chose among learning rates."
    )


def analysis_sections(run: Run) -> Iterator[Section]:
    if "confusion" in run.analysis:
        yield Section("Confusion matrix", plots.confusion(run.analysis["confusion"]))
    for name, rows in run.analysis.items():
        if name not in PLOTTED and rows:
            yield Section(name.replace("_", " ").capitalize(), rows)


def loss_sections(runs: Sequence[Run]) -> Iterator[Section]:
    for grain in dict.fromkeys(run.labels["grain"] for run in runs):
        histories: dict[str, list[Record]] = {}
        for run in runs:
            if run.labels["grain"] == grain and (run.folder / HISTORY).exists():
                with (run.folder / HISTORY).open(encoding="utf-8") as file:
                    histories.setdefault(f"{run.title} lr {run.labels['lr']}", list(csv.DictReader(file)))
        for name, title in (("train_loss", "Training loss"), ("val_loss", "Validation loss")) if histories else ():
            yield Section(f"{title} ({grain})", plots.curves(histories, name))


def encoder_sections(run: Run) -> Iterator[Section]:
    from relatum.patterns.encoders import GAC
    from relatum.patterns.model import PatternModel
    from relatum.patterns.similarity import gate_traces
    from relatum.runtime.arrays import unit_length

    model = PatternModel(open_model(run.folder))
    composed = [pattern for pattern in model.patterns if " " in pattern]
    if isinstance(model.encoder, GAC):
        traced = [p for p in composed if 2 <= p.count(" ") <= 4][:TRACED_PATTERNS] or composed[:TRACED_PATTERNS]
        rows = [
            {"pattern": pattern, "word": word, "input": i, "forget": f}
            for pattern, trace in gate_traces(model, traced).items()
            for word, (i, f) in zip(pattern.split(" "), trace.tolist(), strict=True)
        ]
        yield Section("Gates", plots.gates(rows), f"{run.title}. GAC reads each pattern from right to left.")
    mapped = composed[:MAPPED_PATTERNS]
    directions = unit_length(model.encode(mapped))
    if len(np.unique(directions, axis=0)) > 3 and model.dim > 1:
        yield Section(
            "Map of patterns", plots.pattern_map(mapped, directions), f"{run.title}. The commonest patterns, by t-SNE."
        )
