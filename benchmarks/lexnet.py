"""An epoch of LexNET on EVALution, against a padded `nn.LSTM` over every path in the batch.

Both sides have the same weights, bags and batches of 100 pairs, and run in float32 in a bare loop. The baseline
updates its word and lemma tables with dense or with sparse Adam, whichever is faster.
"""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from benchmarks.timing import require, timed
from relatum.annotation.shards import CorpusSettings
from relatum.pairs.datasets import distinct_pairs, load_pairs
from relatum.pairs.inputs import PairInputs
from relatum.pairs.network import PATH_WIDTH, Architecture, PairNetwork
from relatum.pairs.sources import open_paths
from relatum.pairs.training import PairData, new_network
from relatum.runtime.arrays import owners
from relatum.runtime.machine import keep_freed_memory
from relatum.training.labels import DataSettings
from relatum.training.row_adam import RowAdam
from relatum.vectors.published import published_vectors
from relatum.vectors.stage import VectorSettings

BATCH, MAX_PATHS, DROPOUT = 100, 100, 0.2


def padded_scores(network: PairNetwork, inputs: PairInputs, items: np.ndarray) -> Tensor:
    entries, sizes = inputs.entries(items)
    paths, bag = inputs.paths[inputs.path[entries]], torch.from_numpy(owners(sizes))
    lengths = (paths >= 0).sum(axis=1)
    states, _ = network.paths.lstm(network.paths.embed(torch.from_numpy(inputs.node_rows[paths[:, : lengths.max()].T])))
    counts = torch.from_numpy(inputs.count[entries]).float()[:, None]
    sums = torch.zeros(len(items), PATH_WIDTH).index_add(0, bag, counts * states[lengths - 1, np.arange(len(paths))])
    totals = torch.zeros(len(items), 1).index_add(0, bag, counts)
    bags = torch.where(totals > 0, sums / totals.clamp(min=1), network.empty_bag)
    return network.classifier(network.features(network.terms(torch.from_numpy(inputs.terms[items])), bags))


def dense(network: PairNetwork) -> list[Tensor]:
    """The parameters whose gradients are dense."""
    parts = (module for module in network.modules() if not getattr(module, "sparse", False))
    return [parameter for module in parts for parameter in module.parameters(recurse=False)]


def run(corpus: str | None) -> dict[str, Any]:
    splits, vectors = load_pairs(DataSettings("evalution")), published_vectors(None, VectorSettings.pipeline)
    pairs = distinct_pairs(splits)
    data = PairData(splits, pairs, open_paths(CorpusSettings(corpus))[0].bags(pairs, MAX_PATHS), vectors, BATCH)
    inputs, labels = data.train_examples.inputs, torch.from_numpy(data.train_examples.labels)
    ours = new_network(Architecture(True, True, False), len(splits.labels), data.symbols, vectors, DROPOUT).eval()
    theirs = copy.deepcopy(ours)
    batches = np.array_split(np.random.default_rng(0).permutation(len(labels)), len(labels) // BATCH)
    same = torch.allclose(ours(inputs.batch(batches[0])), padded_scores(theirs, inputs, batches[0]), atol=1e-4)
    require(same, "the two networks give different scores")

    def epoch(scores: Callable[[np.ndarray], Tensor], *optimizers: torch.optim.Optimizer) -> None:
        for items in batches:
            F.cross_entropy(scores(items), labels[items]).backward()
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad()

    def seconds(*side: Any) -> float:
        return round(min(timed(epoch, *side)[1] for _ in range(3)), 3)

    def baseline(sparse_tables: int) -> float:
        network = copy.deepcopy(theirs).train()
        tables = [network.terms, network.paths.components[0]][:sparse_tables]
        for table in tables:
            table.sparse = True
        sparse = [torch.optim.SparseAdam([table.weight for table in tables])] if tables else []
        return seconds(partial(padded_scores, network, inputs), torch.optim.Adam(dense(network), fused=True), *sparse)

    keep_freed_memory(True)  # for both sides
    ours.train().terms.sparse = True
    optimizer = RowAdam([{"params": dense(ours)}, {"params": [ours.terms.weight], "rows": True}], fused=True)
    figures = {"seconds": seconds(lambda items: ours(inputs.batch(items)), optimizer)}
    figures["baseline_seconds"] = min(map(baseline, range(3)))
    paths = len(inputs.entries(np.arange(len(labels)))[0])
    return {"paths": paths} | figures | {"ratio": round(figures["baseline_seconds"] / figures["seconds"], 1)}
