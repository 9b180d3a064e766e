"""Precision, recall and F1 of a classifier."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import torch
from torchmetrics.functional import classification

FIGURES = {
    "precision": classification.multiclass_precision,
    "recall": classification.multiclass_recall,
    "f1": classification.multiclass_f1_score,
}


def per_label(predicted: np.ndarray, gold: np.ndarray, labels: Sequence[str]) -> list[dict[str, Any]]:
    tensors = torch.as_tensor(predicted), torch.as_tensor(gold)
    columns = {name: score(*tensors, len(labels), average=None).tolist() for name, score in FIGURES.items()}
    columns["support"] = np.bincount(gold, minlength=len(labels)).tolist()
    return [{"relation": label} | {name: cells[n] for name, cells in columns.items()} for n, label in enumerate(labels)]


def weighted(rows: Sequence[dict[str, Any]], ignored: Collection[str] = ()) -> dict[str, float]:
    """The mean of `per_label`'s rows, by support."""
    counted = [row for row in rows if row["relation"] not in ignored]
    total = max(1, sum(row["support"] for row in counted))
    return {f"weighted_{name}": sum(row[name] * row["support"] for row in counted) / total for name in FIGURES}


def confusion(predicted: np.ndarray, gold: np.ndarray, labels: Sequence[str]) -> list[dict[str, Any]]:
    """A row for each gold label, and a column for each predicted one."""
    matrix = classification.multiclass_confusion_matrix(torch.as_tensor(predicted), torch.as_tensor(gold), len(labels))
    return [
        {"gold \\ predicted": label} | dict(zip(labels, row, strict=True))
        for label, row in zip(labels, matrix.tolist(), strict=True)
    ]
