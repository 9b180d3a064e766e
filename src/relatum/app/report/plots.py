"""The plots. Each takes plain rows and returns a Matplotlib figure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from relatum.storage.writing import Record

STYLE: Any = {
    "text.parse_math": False,  # a "$" in a user's term is a dollar sign
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
MODELS = ("gac", "add", "rnn", "gru", "lstm", "nocomp", "lexnet", "lexnet_h", "pb", "ds_h", "ds", "ranking", "svm")
PUBLISHED_DIM = 500
MAX_CURVES = 12
styled = matplotlib.rc_context(STYLE)


def _axes(height: float = 3.4, width: float = 5.4, **labels: Any) -> tuple[Figure, Axes]:
    figure = Figure((width, height), layout="constrained")
    axes = figure.add_subplot()
    axes.set(**labels)
    return figure, axes


def _colour(model: str) -> str:
    return f"C{MODELS.index(model) % 6}" if model in MODELS else "C7"


@styled
def spearman_by_dimension(rows: Sequence[Record]) -> Figure:
    """Figure 4 of Takase et al. Bars show the spread over seeds, and crosses the published figures."""
    figure, axes = _axes(
        xlabel="dimension",
        ylabel="Spearman's ρ",
        xticks=sorted({row["dim"] for row in rows} | {PUBLISHED_DIM for row in rows if row.get("published")}),
    )
    for model in dict.fromkeys(row["model"] for row in rows):
        own = sorted((row for row in rows if row["model"] == model), key=lambda row: row["dim"])
        dims, scores, spreads = ([row.get(key) or 0 for row in own] for key in ("dim", "spearman", "spread"))
        axes.errorbar(dims, scores, spreads, marker="o", capsize=3, label=model, color=_colour(model))
        if own[0].get("published"):
            axes.plot(PUBLISHED_DIM, own[0]["published"], "x", color=_colour(model))
    if any(row.get("published") for row in rows):
        axes.plot([], [], "x", color="grey", label="published\n(2B words)")
    figure.legend(loc="outside right upper")
    return figure


@styled
def spearman_by_length(series: Mapping[str, Sequence[Record]]) -> Figure:
    figure, axes = _axes(xlabel="words in the longer pattern", ylabel="Spearman's ρ")
    for model, rows in series.items():
        values = [np.nan if row["spearman"] is None else row["spearman"] for row in rows]
        axes.plot([row["length"] for row in rows], values, marker="o", label=model, color=_colour(model))
    figure.legend(loc="outside right upper")
    return figure


@styled
def curves(histories: Mapping[str, Sequence[Record]], name: str) -> Figure:
    figure, axes = _axes(xlabel="step", ylabel=name.replace("_", " "))
    for label, rows in list(histories.items())[:MAX_CURVES]:
        points = [(int(row["step"]), float(row["value"])) for row in rows if row["figure"] == name]
        axes.plot(*zip(*points, strict=True), marker="." if len(points) < 30 else None, linewidth=1.2, label=label)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    figure.legend(loc="outside right upper", fontsize=8)
    return figure


@styled
def gates(rows: Sequence[Record]) -> Figure:
    """A row for each pattern, and a cell for each word, shaded by how open the gate was."""
    patterns = defaultdict(list)
    for row in rows:
        patterns[row["pattern"]].append(row)
    longest = max(map(len, patterns.values()))
    low, high = (bound(row[gate] for row in rows for gate in ("input", "forget")) for bound in (min, max))
    figure = Figure((11, 0.6 + 0.27 * len(patterns)), layout="constrained")
    for axes, gate in zip(figure.subplots(1, 2), ("input", "forget"), strict=True):
        grid = np.full((len(patterns), longest), np.nan)
        for y, words in enumerate(patterns.values()):
            for x, row in enumerate(words):
                grid[y, x] = row[gate]
                axes.text(
                    x + 0.5,
                    y + 0.5,
                    row["word"],
                    ha="center",
                    va="center",
                    color="white" if row[gate] > low + 0.6 * (high - low) else "black",
                )
        mesh = axes.pcolormesh(grid, cmap="Blues", vmin=low, vmax=high, edgecolors="white")
        axes.set(title=f"{gate} gate", ylim=(len(patterns), 0))
        axes.set_axis_off()
    figure.colorbar(mesh, ax=figure.axes, label="openness", shrink=0.8)
    return figure


@styled
def pattern_map(patterns: Sequence[str], directions: np.ndarray) -> Figure:
    from sklearn.manifold import TSNE

    points = TSNE(perplexity=min(12, len(patterns) - 1), random_state=0, max_iter=500, method="exact").fit_transform(
        directions
    )
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    figure, axes = _axes(6.5, 11)
    axes.scatter(points[:, 0], points[:, 1], s=10)
    boxes: list[tuple[float, float, float]] = []
    for pattern, (x, y) in zip(patterns, points, strict=True):  # a label that would hide another is left out
        right = x + 0.0068 * len(pattern) + 0.01
        if not any(abs(y - other) < 0.021 and x < end and start < right for start, end, other in boxes):
            boxes.append((x, right, y))
            axes.text(x + 0.005, y, pattern, fontsize=8, va="center")
    axes.set_axis_off()
    return figure


@styled
def confusion(rows: Sequence[Record]) -> Figure:
    """Cells are shaded by their share of the gold label's row."""
    labels = [next(iter(row.values())) for row in rows]
    counts = np.array([[row[label] for label in labels] for row in rows])
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    figure, axes = _axes(
        min(12, 1.8 + 0.3 * len(labels)), max(5.4, min(12, 0.4 * len(labels))), xlabel="predicted", ylabel="gold"
    )
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
    centres = np.arange(len(labels)) + 0.5
    axes.set_xticks(centres, labels, rotation=35, ha="right")
    axes.set_yticks(centres, labels)
    axes.invert_yaxis()
    for y, x in zip(*np.nonzero(counts), strict=True):
        axes.text(
            x + 0.5,
            y + 0.5,
            counts[y, x],
            ha="center",
            va="center",
            fontsize=8,
            color="white" if shares[y, x] > 0.5 else "black",
        )
    return figure
