"""A trained classifier of term pairs, ready to use."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow.parquet as pq
import safetensors.numpy
import safetensors.torch
import torch

from relatum.arrays import owners
from relatum.errors import RelatumError
from relatum.pairs.bags import Bags
from relatum.pairs.inputs import PairInputs, Symbols
from relatum.pairs.network import Architecture, PairNetwork
from relatum.pairs.terms import Pair, normalise
from relatum.prediction import Evidence, Link, Prediction, best_links, labelled, relations_among
from relatum.progress import track
from relatum.storage.model_folder import SavedModel
from relatum.storage.writing import read_json
from relatum.vectors.table import WordVectors

if TYPE_CHECKING:
    from relatum.pairs.sources import PathSource

WEIGHTS, SYMBOLS, FREQUENT = "network.safetensors", "symbols.json", "frequent-paths.safetensors"
DATA, TERMS = "data.parquet", "terms.parquet"
BATCH = 200
MAX_EVIDENCE = 3
NO_CORPUS = "no paths to use: the corpus is gone, so attach one with load(run, corpus=…)"
NO_PATH = "no paths to use: none joins these terms in the corpus"


def judge(network: PairNetwork, inputs: PairInputs, bags: Bags) -> tuple[np.ndarray, list[list[int]]]:
    """Each pair's scores, and the entries of its bag that did most for its label, from different sentences."""
    network.eval()
    scores, quoted = [], list[list[int]]()
    starts = range(0, len(inputs.terms), BATCH)
    for start in track(starts, "Classifying", "batches", len(starts)):
        items = np.arange(start, min(start + BATCH, len(inputs.terms)))
        batch = inputs.batch(items)
        with torch.no_grad():
            if not network.architecture.paths:
                scores.append(network(batch))
                quoted += [[] for _ in items]
                continue
            words = network.word_vectors(batch) if network.architecture.words else None
            paths = network.paths(batch.nodes, batch.tree)
            means = network.bag_vectors(batch, paths)
        with torch.enable_grad():
            logits = network.classifier(network.features(words, means.requires_grad_()))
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


class PairModel:
    """The bags of its data set's pairs are saved with it. Other pairs' come from the corpus's path
    index, while that is in the cache, or from a corpus given to `attach`."""

    def __init__(self, saved: SavedModel) -> None:
        self.folder, self.name, self.settings = saved.folder, saved.name, saved.settings
        self.labels: list[str] = self.settings["labels"]
        self.symbols = Symbols(**read_json(self.folder / SYMBOLS))
        architecture = Architecture(**self.settings["architecture"])
        self.vectors = WordVectors(self.folder) if architecture.words else None
        sizes = len(self.labels), len(self.symbols.terms), self.settings["dim"], self.symbols.sizes
        self.network = PairNetwork(architecture, *sizes).requires_grad_(False)
        self.network.load_state_dict(safetensors.torch.load_file(self.folder / WEIGHTS))
        self._is_attached = False

    @cached_property
    def data(self) -> dict[str, list[Any]]:
        """The columns x, y, label and split of the data set."""
        return dict(pq.ParquetFile(self.folder / DATA).read().to_pydict())

    def rows(self, split: str) -> list[tuple[Pair, str]]:
        return [((x, y), label) for x, y, label, part in zip(*self.data.values(), strict=True) if part == split]

    @cached_property
    def frequencies(self) -> dict[str, int | None]:
        """In how many of the corpus's sentences each term of the data set stands."""
        return dict(zip(*pq.ParquetFile(self.folder / TERMS).read().to_pydict().values(), strict=True))

    @cached_property
    def saved_pairs(self) -> dict[Pair, int]:
        """Each pair of the data set, with the number of its saved bag."""
        return {pair: n for n, pair in enumerate(dict.fromkeys(zip(self.data["x"], self.data["y"], strict=True)))}

    @cached_property
    def saved_bags(self) -> tuple[Bags, np.ndarray]:
        bags = Bags.read(self.folder)
        return bags, self.symbols.node_rows(bags)

    @cached_property
    def source(self) -> "PathSource | None":
        from relatum.pairs.sources import find_source

        return find_source(*self.settings["source"]) if self.settings["source"] else None

    @cached_property
    def _frequent(self) -> np.ndarray | None:
        return safetensors.numpy.load_file(self.folder / FREQUENT).get("paths")

    def attach(self, corpus: str | Path) -> Self:
        """Take every pair's paths from this file, folder or glob. It is parsed once, into the cache."""
        from relatum.corpus.sources import CorpusSettings
        from relatum.pairs.sources import open_paths

        self.source, _ = open_paths(CorpusSettings(str(corpus), **self.settings["reading"]))
        self._is_attached = True
        return self

    def predict(self, pairs: Iterable[Sequence[str]]) -> list[Prediction]:
        listed = [_as_pair(place, pair) for place, pair in enumerate(pairs)]
        answers = dict(self._answers(list(dict.fromkeys(listed)), self.labels))
        return [answers[pair] for pair in listed]

    def _answers(self, pairs: list[Pair], wanted: Collection[str]) -> Iterator[tuple[Pair, Prediction]]:
        """For the pairs that get one of the `wanted` labels. Spelling out evidence is much of the work."""
        for group, bags, numbers, node_rows, lack in self._groups(pairs):
            inputs = PairInputs(group, bags, numbers, node_rows, self.symbols, self.vectors)
            scores, quoted = judge(self.network, inputs, bags)
            outcomes = labelled(scores, self.settings["temperature"], self.labels)
            for pair, outcome, entries, rows in zip(group, outcomes, quoted, inputs.terms.tolist(), strict=True):
                if outcome[0] in wanted:
                    notes = [lack] if self.network.architecture.paths and not entries else []
                    for term, row in zip(pair, rows, strict=True):
                        if self.vectors and row < 0 and not inputs.untrained[~row].any():
                            notes.append(f"no vector for '{term}'")
                    yield pair, Prediction(*outcome, [_evidence(bags, entry) for entry in entries], "; ".join(notes))

    def discover(
        self,
        terms: Sequence[str] = (),
        relation: str | None = None,
        top: int = 200,
        min_probability: float = 0.5,
        candidates: int = 50_000,
    ) -> list[Link]:
        """The likeliest links among the corpus's nouns, or between them and `terms`, relation by relation."""
        from relatum.pairs.discovery import propose
        from relatum.pairs.path_index import PathIndex

        wanted = relations_among(self.labels, relation)
        if not self.network.architecture.paths:
            raise RelatumError(f"discover gives evidence from paths, and {self.name} uses none. Train model=lexnet.")
        if not isinstance(self.source, PathIndex):
            raise RelatumError(
                "discover needs text, and this model's corpus is not in the cache. Give one with --corpus."
            )
        pairs = propose(self.source, [terms] if isinstance(terms, str) else terms, candidates)
        links = (
            Link(x, answer.label, y, answer.probabilities[answer.label], answer.evidence)
            for (x, y), answer in self._answers(pairs, wanted)
            if answer.evidence
        )
        return best_links((link for link in links if link.probability >= min_probability), top)

    def _groups(self, pairs: list[Pair]) -> Iterator[tuple[list[Pair], Bags, np.ndarray, np.ndarray, str]]:
        """Pairs, their bags, their numbers in those, the nodes' rows, and what an empty bag means."""
        uses_paths = self.network.architecture.paths
        saved = self.saved_pairs if uses_paths and not self._is_attached else {}
        if known := [pair for pair in pairs if pair in saved]:
            bags, node_rows = self.saved_bags
            yield known, bags, np.array([saved[pair] for pair in known]), node_rows, NO_PATH
        if new := [pair for pair in pairs if pair not in saved]:
            source = self.source if uses_paths else None
            bags = source.bags(new, self.settings["max_paths"], self._frequent) if source else Bags.empty(len(new))
            yield (new, bags, np.arange(len(new)), self.symbols.node_rows(bags), NO_PATH if source else NO_CORPUS)


def _as_pair(place: int, pair: Sequence[str]) -> Pair:
    terms = [] if isinstance(pair, str) or not isinstance(pair, Iterable) else list(pair)
    if len(terms) != 2 or not all(isinstance(term, str) and term.strip() for term in terms):
        raise RelatumError(f"Item {place} is {pair!r}. Give a list of pairs of terms, such as [('wheel', 'bicycle')].")
    return normalise(terms[0]), normalise(terms[1])


def _evidence(bags: Bags, entry: int) -> Evidence:
    path, sentence = int(bags.path[entry]), int(bags.sentence[entry])
    return Evidence(
        bags.spell(path), bags.gloss(path), bags.text(sentence) if sentence >= 0 else "", int(bags.count[entry])
    )


def load(saved: SavedModel) -> PairModel:
    return PairModel(saved)
