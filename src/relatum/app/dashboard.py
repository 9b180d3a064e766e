"""A W&B workspace for sweeps, defined in code."""

from typing import Any

from relatum.app.runs import HEADLINES
from relatum.app.tracking import is_logged_in
from relatum.runtime.errors import RelatumError
from relatum.runtime.extras import require


def workspace(entity: str, project: str) -> Any:
    views = require("wandb_workspaces.workspaces", "dashboard")
    panels = require("wandb_workspaces.reports.v2", "dashboard")
    curves = ("train_loss", "val_loss", "val_weighted_f1", "val_macro_f1", "examples_per_second")
    settings = [panels.ParallelCoordinatesPlotColumn(panels.Config(key)) for key in ("dim", "lr", "seed")]
    outcome = panels.ParallelCoordinatesPlotColumn(panels.SummaryMetric("val_loss"))
    sections = {
        "Training": [panels.LinePlot(title=name, x="trainer/global_step", y=[name]) for name in curves],
        "Settings": [panels.ParallelCoordinatesPlot(columns=[*settings, outcome])],
        "Test scores": [
            panels.ScatterPlot(title="ρ against dimension", x=panels.Config("dim"), y=panels.SummaryMetric("spearman")),
            *(panels.BarPlot(title=name, metrics=[name]) for name in HEADLINES.values()),
        ],
        "Plots": [
            panels.MediaBrowser(media_keys=[f"plots/{name}"])
            for name in ("gates", "map_of_patterns", "confusion_matrix")
        ],
    }
    listed = [views.Section(name=name, panels=content, is_open=True) for name, content in sections.items()]
    return views.Workspace(entity=entity, project=project, name="Relatum sweeps", sections=listed)


def publish(entity: str, project: str) -> str:
    if not is_logged_in():
        raise RelatumError("The dashboard lives on W&B's server. Run `wandb login` first.")
    return str(workspace(entity, project).save().url)
