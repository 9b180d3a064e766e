"""Writing a pair model's folder."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy
import safetensors.torch

from relatum.labels import Splits
from relatum.language.network import LanguageModel
from relatum.pairs import model
from relatum.pairs.bags import Bags
from relatum.pairs.evidence import judge
from relatum.pairs.inputs import PairInputs, Symbols
from relatum.pairs.network import PairNetwork
from relatum.pairs.terms import Pair
from relatum.storage.model_folder import saving
from relatum.storage.writing import write_json
from relatum.vectors.table import WordVectors

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class PairSet:
    """A data set with what the corpus says of it."""

    splits: Splits[Pair]
    bags: Bags  # one for each of `distinct_pairs(splits)`
    frequent: np.ndarray | None
    frequencies: dict[str, int | None]


def distinct_pairs(splits: Splits[Pair]) -> list[Pair]:
    return list(dict.fromkeys(row.item for split in SPLITS for row in getattr(splits, split)))


def save(
    folder: Path,
    name: str,
    network: PairNetwork,
    symbols: Symbols,
    vectors: WordVectors,
    data: PairSet,
    language: LanguageModel | None,
    **settings: Any,
) -> None:
    settings |= {"architecture": asdict(network.architecture), "dim": vectors.dim, "labels": data.splits.labels}
    with saving(folder, "pairs", name, settings) as target:
        safetensors.torch.save_file(network.state_dict(), target / model.WEIGHTS)
        write_json(target / model.SYMBOLS, {"terms": symbols.terms, "components": symbols.components})
        rows = [(*row.item, row.label, split) for split in SPLITS for row in getattr(data.splits, split)]
        _write_columns(target / model.DATA, ("x", "y", "label", "split"), rows)
        _write_columns(target / model.TERMS, ("term", "sentences"), list(data.frequencies.items()))
        if language:
            language.write(target)
        if network.architecture.words:
            vectors.link_into(target)
        if network.architecture.paths:
            safetensors.numpy.save_file(
                {} if data.frequent is None else {"paths": data.frequent}, target / model.FREQUENT
            )
            # Which sentences a fusion quotes is not known until its backbone has read every pair.
            every = np.arange(len(data.bags.path))
            data.bags.write(target, every if language else _quoted(network, symbols, vectors, data))


def _quoted(network: PairNetwork, symbols: Symbols, vectors: WordVectors, data: PairSet) -> np.ndarray:
    pairs, bags = distinct_pairs(data.splits), data.bags
    inputs = PairInputs(pairs, bags, np.arange(len(pairs)), symbols.node_rows(bags), symbols, vectors)
    return np.array([entry for entries in judge(network, inputs, bags)[1] for entry in entries], np.int64)


def _write_columns(path: Path, names: Sequence[str], rows: Sequence[tuple[Any, ...]]) -> None:
    pq.write_table(pa.table(list(map(list, zip(*rows, strict=True))), list(names)), path)
