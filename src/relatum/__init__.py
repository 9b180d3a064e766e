"""Relatum learns how things are related from plain text."""

from relatum.api import evaluate, find_pipeline, load, report, train
from relatum.records import Cluster, Evidence, Link, Prediction, Relation
from relatum.runtime.errors import RelatumError
from relatum.training.model import Model

__all__ = ["Cluster", "Evidence", "Link", "Model", "Prediction", "Relation", "RelatumError", "evaluate",
           "find_pipeline", "load", "report", "train"]  # fmt: skip
