"""From a classifier's scores to links, the same way at each grain and through each interface."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from relatum.annotation.annotated import Annotated
from relatum.records import Link
from relatum.runtime.errors import RelatumError
from relatum.storage.model_folder import SavedModel
from relatum.training.calibration import among_candidates
from relatum.training.labels import Labels, label_key
from relatum.training.model import Model

TOP = 200  # links per relation that a trained classifier reports unless told otherwise


class Found(NamedTuple):
    """A link, with the tokens that mention its two terms."""

    link: Link
    x: range
    y: range


class RelationModel(Model):
    """A model of pairs or of sentences."""

    def __init__(self, saved: SavedModel) -> None:
        super().__init__(saved)
        self.labels = Labels(saved.settings["labels"], saved.settings["null"])

    def links_in(self, text: Annotated, min_probability: float) -> Iterator[Found]:
        """What `discover` would find if this text were the corpus."""
        raise NotImplementedError

    def relations_held(self, chances: np.ndarray, min_probability: float) -> Iterator[tuple[int, str, float]]:
        """The candidates in which a relation holds: each one's row, label and probability."""
        chances = among_candidates(
            chances, self.labels, self.saved.settings["shares"], self.saved.settings["true_shares"]
        )
        best, probability = chances.argmax(axis=1), chances.max(axis=1)
        for row in np.flatnonzero(~self.labels.is_null[best] & (probability >= min_probability)).tolist():
            yield row, self.labels[best[row]], float(probability[row])


def relations_among(relations: Iterable[str], wanted: str | None) -> set[str]:
    """All of them, or just the `wanted` one."""
    known = sorted(set(relations))
    chosen = {label for label in known if wanted is None or label_key(label) == label_key(wanted)}
    if not chosen:
        raise RelatumError(f"The model has no relation '{wanted}'. It has: {', '.join(known)}.")
    return chosen


def best_links(links: Iterable[Link], top: int | None = None) -> list[Link]:
    """The `top` likeliest of each relation. Two terms are linked once, in their likelier order."""
    ranked: dict[str, dict[frozenset[str], Link]] = {}
    for link in sorted(links, key=lambda link: (link.relation, -link.probability, link.x, link.y)):
        ranked.setdefault(link.relation, {}).setdefault(frozenset((link.x.lower(), link.y.lower())), link)
    return [link for chosen in ranked.values() for link in list(chosen.values())[:top]]


def labelled(chances: np.ndarray, labels: Sequence[str]) -> list[tuple[str, dict[str, float]]]:
    """Each row's best label, and the probability of every label."""
    rows = zip(chances.argmax(axis=1).tolist(), chances.tolist(), strict=True)
    return [(labels[best], dict(zip(labels, row, strict=True))) for best, row in rows]
