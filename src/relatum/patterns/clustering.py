"""Groups of synonymous phrases, found from each phrase's nearest neighbours and never from all pairs."""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import torch

from relatum.backbones.entailment import Entailment
from relatum.patterns.entailment import both_ways
from relatum.patterns.lexicon import Lexicon
from relatum.records import Cluster
from relatum.runtime.errors import RelatumError
from relatum.runtime.hardware import linear
from relatum.runtime.progress import track
from relatum.vectors.table import unit_length

THRESHOLD, THRESHOLD_WITH_JUDGE = 0.8, 0.65
JUDGED_ROUNDS, MIN_LOG_ODDS = 3, 3.0
FREQUENCY_LEAN = 0.05  # cosine per e-fold of mentions
NEIGHBOURS = 20
NEGATIONS = frozenset(("not", "n't", "no", "never", "neither", "nor", "without"))
_ENDINGS = "in/at/within/inside on/upon to/into/toward/towards by for from with of as about against after before "
_ENDINGS += "between under over through near than like during around across since until without be"
ENDINGS = {word: alike for alike in _ENDINGS.split() for word in alike.split("/")}
BLOCK_CELLS = 20_000_000  # similarities held at a time
MAX_PHRASES = 500_000  # distinct ones; the search takes time in their square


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


def _kind(lexicon: Lexicon, lemmas: Sequence[str], by_ending: bool) -> tuple[object, ...]:
    """What the vectors barely see, and a merge must not lose: negation, unknown words, and the last
    preposition, which sets "born in" apart from "born to" and "uses" from "is used by"."""
    unknown = [word for word in lemmas if word not in lexicon.index]
    ending = ENDINGS.get(lemmas[-1])
    return not NEGATIONS.isdisjoint(lemmas), ending if by_ending else ending == "by", *unknown


def cluster(
    lexicon: Lexicon,
    encode: Callable[[Sequence[Sequence[str]]], np.ndarray],
    phrases: Sequence[str],
    threshold: float | None,
    judge: Entailment | None,
) -> list[Cluster]:
    """Phrases with the same lemmas always share a group, and phrases of different kinds never do."""
    if threshold is None:
        threshold = THRESHOLD if judge is None else THRESHOLD_WITH_JUDGE
    counts = Counter(phrases)
    spellings: dict[tuple[str, ...], list[str]] = {}
    for phrase in sorted(counts, key=lambda phrase: (-counts[phrase], len(phrase), phrase)):
        spellings.setdefault(tuple(lexicon.lemmas(phrase)) or (phrase,), []).append(phrase)
    if len(spellings) > MAX_PHRASES:
        raise RelatumError(f"There are {len(spellings):,} distinct phrases, and the limit is {MAX_PHRASES:,}.")
    written, directions = list(spellings.values()), unit_length(encode(list(spellings)))
    mentions = np.array([sum(counts[phrase] for phrase in forms) for forms in written])

    def centre_first(group: np.ndarray) -> np.ndarray:
        centrality = directions[group] @ directions[group].mean(axis=0) + FREQUENCY_LEAN * np.log(mentions[group])
        return group[np.argsort(-centrality.round(5), kind="stable")]

    by_kind: dict[object, list[int]] = {}
    for node, key in enumerate(spellings):
        by_kind.setdefault(_kind(lexicon, key, by_ending=judge is None), []).append(node)
    groups = []
    for nodes in map(np.array, by_kind.values()):
        cosines, numbers = nearest(directions[nodes], NEIGHBOURS + 1)
        rows, places = np.nonzero((cosines >= threshold) & (numbers != np.arange(len(nodes))[:, None]))
        edges = np.unique(np.sort(np.column_stack([rows, numbers[rows, places]]), axis=1), axis=0)
        groups += [centre_first(nodes[group]) for group in average_linkage(directions[nodes], edges, threshold)]
    if judge:
        groups = _confirmed(groups, [forms[0] for forms in written], judge, centre_first)

    members = ([phrase for node in group for phrase in written[node]] for group in groups)
    clusters = [Cluster(m[0], m, int(mentions[group].sum())) for m, group in zip(members, groups, strict=True)]
    return sorted(clusters, key=lambda found: (-found.count, found.name))


def _confirmed(
    groups: list[np.ndarray], names: list[str], judge: Entailment, centre_first: Callable[[np.ndarray], np.ndarray]
) -> list[np.ndarray]:
    """Each group keeps the members that agree with its first. The rest get a few more turns, as a new group."""
    settled = []
    for _ in range(JUDGED_ROUNDS):
        pairs = [(names[group[0]], names[node]) for group in groups for node in group[1:]]
        agrees = iter(both_ways(judge, [a for a, _ in pairs], [b for _, b in pairs]).min(axis=1) > MIN_LOG_ODDS)
        kept = [np.array([True, *(next(agrees) for _ in group[1:])]) for group in groups]
        settled += [group[stays] for group, stays in zip(groups, kept, strict=True)]
        groups = [centre_first(group[~stays]) for group, stays in zip(groups, kept, strict=True) if not stays.all()]
    return settled + [alone for group in groups for alone in group[:, None]]
