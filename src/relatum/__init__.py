"""Relatum learns how things are related from plain text."""

from relatum.api import build_graph, describe, evaluate, extract, find_pipeline, load, open_graph, report, train
from relatum.graph.graph import Graph
from relatum.graph.records import Entity, GraphLink
from relatum.records import Cluster, Evidence, Fact, Link, Prediction, Relation
from relatum.runtime.errors import RelatumError
from relatum.training.model import Model

__all__ = ["Cluster", "Entity", "Evidence", "Fact", "Graph", "GraphLink", "Link", "Model", "Prediction", "Relation",
           "RelatumError", "build_graph", "describe", "evaluate", "extract", "find_pipeline", "load", "open_graph",
           "report", "train"]  # fmt: skip
