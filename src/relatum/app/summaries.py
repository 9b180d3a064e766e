"""Tables over many runs."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mean, stdev
from typing import Any

from relatum.app.display import flatten
from relatum.app.runs import HEADLINES, Run, shown
from relatum.storage.writing import Record

_LABELLED = ("model.name", "dim", "lr", "seed", "data.name", "run", "resume", "features")
_VALIDATED = ("val_loss", "val_weighted_f1", "val_macro_f1")
_AVERAGED = ("weighted_precision", "weighted_recall", "positive_f1", "path_coverage", "relpatsim_spearman")


def _settings(run: Run) -> dict[str, Any]:
    """An evaluation's include those of the run that it scored."""
    return flatten(run.record["config"]) | flatten((run.trained or run).record.get("config", {}))


def _varied(runs: Sequence[Run]) -> list[str]:
    """The settings, beyond their labels, that differ between runs of one model."""
    values = defaultdict(set)
    for run in runs:
        for key, value in _settings(run).items():
            values[run.labels.get("model"), key].add(str(value))
    return list(dict.fromkeys(key for (_, key), seen in values.items() if len(seen) > 1 and key not in _LABELLED))


def summary_rows(runs: Sequence[Run]) -> list[Record]:
    varied = _varied(runs)
    return [
        {"job": run.folder.name}
        | {key: value for key, value in run.labels.items() if key != "grain" and value is not None}
        | {key: value for key, value in _settings(run).items() if key in varied and key not in run.labels}
        | {"status": run.record["status"]}
        | (_figures(run.trained) if run.trained else {})
        | _figures(run)
        | {"seconds": run.record.get("seconds"), "run": shown(run.folder)}
        | ({"scored": shown(run.trained.folder)} if run.trained else {})
        | ({"error": run.record["error"]} if "error" in run.record else {})
        for run in runs
    ]


def _figures(run: Run) -> Record:
    return {key: value for key, value in run.metrics.items() if isinstance(value, int | float)} if run.finished else {}


def brief_rows(runs: Sequence[Run]) -> list[Record]:
    """What sets each job apart, and its main figures. Among evaluations, a star marks the choice of validation."""
    rows = summary_rows(runs)
    figures = [key for key in (*_VALIDATED, *HEADLINES.values()) if any(key in row for row in rows)]
    figures = [key for key in dict.fromkeys(figures) if key != "val_loss" or not set(_VALIDATED[1:]) & set(figures)]
    settings = ("task", "model", "encoder", "features", "data", "dim", "lr", "seed", *_varied(runs), "status")
    differing = [key for key in settings if key == "model" or len({str(row[key]) for row in rows if key in row}) > 1]
    best = _best([run.trained for run in runs if run.trained])
    return [
        {key: row.get(key) for key in ("job", *differing, *figures)}
        | ({"chosen": "*" * (run.trained in best)} if best else {"seconds": row["seconds"]})
        for run, row in zip(runs, rows, strict=True)
    ]


def _best(trained: Sequence[Run]) -> list[Run]:
    """For each data set, by validation alone."""
    by_data = {run.labels.get("data"): run for run in sorted(trained, key=lambda run: run.validation_score)}
    return list(by_data.values())


def _cell(run: Run) -> tuple[Any, ...]:
    """What a row of a results table stands for. Runs on different corpora are not averaged."""
    config = (run.trained or run).record.get("config", {})
    corpus = config.get("corpus", {})
    named = (run.labels.get(key) for key in ("task", "data", "model", "encoder", "features", "dim"))
    return (*named, corpus.get("path") or corpus.get("name"))


def best_per_cell(runs: Sequence[Run]) -> list[Run]:
    """Of runs that differ only in other settings, such as lr, the best on validation data, seed by seed."""
    rivals = defaultdict(list)
    for run in reversed(runs):
        rivals[*_cell(run), run.labels.get("seed")].append(run)
    return [max(group, key=lambda run: (run.trained or run).validation_score) for group in reversed(rivals.values())]


def score_rows(evaluations: Sequence[Run]) -> list[Record]:
    cells = defaultdict(list)
    for run in evaluations:
        cells[_cell(run)].append(run)
    several_corpora = len({cell[-1] for cell in cells}) > 1
    rows = []
    for cell, runs in cells.items():
        first, headline = runs[0], HEADLINES[runs[0].labels["task"]]
        scores = [run.metrics[headline] or 0.0 for run in runs]
        rows.append(
            {key: first.labels[key] for key in ("data", "model", "encoder", "features", "dim") if first.labels.get(key)}
            | ({"corpus": cell[-1]} if several_corpora else {})
            | {"seeds": len(runs), headline: mean(scores), "spread": stdev(scores) if len(runs) > 1 else None}
            | {"published": first.metrics.get("published")}
            | {key: mean(run.metrics.get(key) or 0.0 for run in runs) for key in _AVERAGED if key in first.metrics}
        )
    return rows
