"""Scoring pairs, and finding the paths that did most for each answer."""

import numpy as np
import torch

from relatum.pairs.bags import Bags
from relatum.pairs.inputs import PairInputs
from relatum.pairs.network import PairNetwork
from relatum.records import Evidence
from relatum.runtime.arrays import owners
from relatum.runtime.progress import track

BATCH = 200
MAX_EVIDENCE = 3


def score_pairs(
    network: PairNetwork, inputs: PairInputs, bags: Bags, added: np.ndarray | None = None
) -> tuple[np.ndarray, list[list[int]]]:
    """Each pair's scores, and the entries of its bag that did most for its label, from different sentences.

    `added` holds another model's scores, which count towards the label.
    """
    network.eval()
    scores, quoted = [], list[list[int]]()
    starts = range(0, len(inputs.terms), BATCH)
    for start in track(starts, "Classifying", "batches", len(starts)):
        items = np.arange(start, min(start + BATCH, len(inputs.terms)))
        batch = inputs.batch(items)
        others = 0 if added is None else torch.from_numpy(added[items])
        with torch.no_grad():
            if not network.architecture.paths:
                scores.append(network(batch) + others)
                quoted += [[] for _ in items]
                continue
            words = network.word_vectors(batch) if network.architecture.words else None
            paths = network.paths(batch.nodes, batch.tree)
            means = network.bag_vectors(batch, paths)
        with torch.enable_grad():
            logits = network.classifier(network.features(words, means.requires_grad_())) + others
            (slopes,) = torch.autograd.grad((logits.max(dim=1).values - logits.mean(dim=1)).sum(), means)
        scores.append(logits.detach())
        entries, sizes = inputs.entries(items)
        bag = owners(sizes)
        support = (paths[batch.entries] * slopes[bag]).sum(dim=1) * batch.weights
        ranked = entries[np.lexsort([-support.numpy().round(5), bag])]
        quoted += [_from_distinct_sentences(part, bags) for part in np.split(ranked, np.cumsum(sizes)[:-1])]
    return torch.cat(scores).numpy(), quoted


def _from_distinct_sentences(entries: np.ndarray, bags: Bags) -> list[int]:
    chosen: dict[int, int] = {}
    for entry, sentence in zip(entries.tolist(), bags.sentence[entries].tolist(), strict=True):
        chosen.setdefault(sentence if sentence >= 0 else ~entry, entry)
        if len(chosen) == MAX_EVIDENCE:
            break
    return list(chosen.values())


def evidence_of(bags: Bags, entry: int) -> Evidence:
    path, (sentence, source) = int(bags.path[entry]), bags.quote(int(bags.sentence[entry]))
    return Evidence(bags.spell(path), bags.gloss(path), sentence, int(bags.count[entry]), *source)
