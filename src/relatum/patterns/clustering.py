"""Groups of synonymous phrases, found from each phrase's nearest neighbours and never from all pairs."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch

from relatum.errors import RelatumError
from relatum.hardware import linear
from relatum.progress import track
from relatum.vectors.table import unit_length

if TYPE_CHECKING:
    from relatum.patterns.model import PatternModel

THRESHOLD = 0.8
NEIGHBOURS = 20
NEGATIONS = frozenset(("not", "n't", "no", "never", "neither", "nor", "without"))
BLOCK_CELLS = 20_000_000  # similarities held at a time
MAX_PHRASES = 500_000  # distinct ones; the search takes time in their square


@dataclass(frozen=True)
class Cluster:
    name: str  # the member that is most central, with a lean to the most frequent
    members: list[str]
    count: int  # of mentions in the input


def nearest(directions: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """For each unit row, the cosines and numbers of its `k` nearest rows, itself among them."""
    rows, found = torch.from_numpy(directions), []
    blocks = rows.split(max(1, BLOCK_CELLS // len(rows)))
    for block in track(blocks, "Finding neighbours", "blocks", len(blocks)):
        found.append(linear(rows, block).T.topk(min(k, len(rows)), dim=1))
    cosines, numbers = (torch.cat(parts).numpy() for parts in zip(*found, strict=True))
    return cosines, numbers


def average_linkage(directions: np.ndarray, edges: np.ndarray, threshold: float) -> list[list[int]]:
    """Merge groups that an edge joins while the mean cosine between their members reaches `threshold`.

    That mean is the product of the groups' mean vectors, so it is exact though few pairs are edges.
    """
    sums = directions.copy()
    members = {node: [node] for node in range(len(directions))}
    group = np.arange(len(directions))
    parts = np.array_split(edges, len(edges) // 10_000 + 1)
    cosines = np.concatenate([np.einsum("ij,ij->i", directions[part[:, 0]], directions[part[:, 1]]) for part in parts])
    queue = list(zip((-cosines).tolist(), *edges.T.tolist(), strict=True))
    heapq.heapify(queue)
    while queue:
        expected, a, b = heapq.heappop(queue)
        a, b = sorted((int(group[a]), int(group[b])), key=lambda g: -len(members[g]))
        if a == b:
            continue
        mean = float(sums[a] @ sums[b]) / (len(members[a]) * len(members[b]))
        if mean < threshold:
            continue
        if mean < -expected - 1e-6:  # the groups have grown since this was queued
            heapq.heappush(queue, (-mean, a, b))
            continue
        sums[a] += sums[b]
        group[members[b]] = a
        members[a] += members.pop(b)
    return list(members.values())


def _kind(model: "PatternModel", lemmas: Sequence[str]) -> tuple[object, ...]:
    """What the vectors cannot see, and a merge must not lose: negation, the passive, unknown words."""
    unknown = [word for word in lemmas if word not in model.vectors.index]
    return not NEGATIONS.isdisjoint(lemmas), lemmas[-1] == "by", *unknown


def cluster(model: "PatternModel", phrases: Sequence[str], threshold: float) -> list[Cluster]:
    """Phrases with the same lemmas always share a group, and phrases of different kinds never do."""
    counts = Counter(phrases)
    spellings: dict[tuple[str, ...], list[str]] = {}
    for phrase in sorted(counts, key=lambda phrase: (-counts[phrase], len(phrase), phrase)):
        spellings.setdefault(tuple(model.lexicon.lemmas(phrase)) or (phrase,), []).append(phrase)
    if len(spellings) > MAX_PHRASES:
        raise RelatumError(f"There are {len(spellings):,} distinct phrases, and the limit is {MAX_PHRASES:,}.")
    by_kind: dict[object, list[tuple[str, ...]]] = {}
    for key in spellings:
        by_kind.setdefault(_kind(model, key), []).append(key)

    clusters = []
    for keys in by_kind.values():
        directions = unit_length(model.encode_lemmas(keys))
        cosines, numbers = nearest(directions, NEIGHBOURS + 1)
        rows, places = np.nonzero((cosines >= threshold) & (numbers != np.arange(len(keys))[:, None]))
        edges = np.unique(np.sort(np.column_stack([rows, numbers[rows, places]]), axis=1), axis=0)
        for group in average_linkage(directions, edges, threshold):
            mentions = [sum(counts[phrase] for phrase in spellings[keys[node]]) for node in group]
            central = directions[group] @ directions[group].mean(axis=0) + [0.05 * math.log(n) for n in mentions]
            members = [
                phrase for i in np.argsort(-central.round(5), kind="stable") for phrase in spellings[keys[group[i]]]
            ]
            clusters.append(Cluster(members[0], members, sum(mentions)))
    return sorted(clusters, key=lambda found: (-found.count, found.name))
