"""The papers' figures, which their recipes hold."""

import functools
from collections.abc import Mapping
from typing import Any

from omegaconf import OmegaConf

from relatum.app.config import CONFIG_FOLDER


@functools.cache
def _tables() -> dict[str, Any]:
    recipes = (OmegaConf.load(path) for path in sorted((CONFIG_FOLDER / "experiment").glob("*.yaml")))
    return {data: figures for recipe in recipes for data, figures in recipe.experiment.published.items()}


def published(labels: Mapping[str, Any]) -> float | None:
    """The published score for an evaluation with these labels, if there is one."""
    name = "_".join(labels[key] for key in ("model", "features", "encoder") if labels.get(key))
    figure = _tables().get(labels["data"], {}).get(name)
    return None if figure is None else float(figure)
