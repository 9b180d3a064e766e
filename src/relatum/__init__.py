"""Relatum learns how things are related from plain text."""

from relatum.api import evaluate, extract, find_pipeline, load, report, train
from relatum.records import Cluster, Evidence, Fact, Link, Prediction, Relation
from relatum.runtime.errors import RelatumError
from relatum.training.model import Model

__all__ = ["Cluster", "Evidence", "Fact", "Link", "Model", "Prediction", "Relation", "RelatumError", "evaluate",
           "extract", "find_pipeline", "load", "report", "train"]  # fmt: skip
