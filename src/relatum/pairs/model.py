"""A trained classifier of term pairs, ready to use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow.parquet as pq
import safetensors.numpy
import safetensors.torch

from relatum.calibration import among_candidates, label_shares, softmax
from relatum.errors import RelatumError
from relatum.labels import numbered
from relatum.language.network import LanguageModel
from relatum.pairs.bags import Bags
from relatum.pairs.evidence import judge, spelled
from relatum.pairs.inputs import PairInputs, Symbols
from relatum.pairs.network import Architecture, PairNetwork
from relatum.pairs.terms import Pair, normalise
from relatum.prediction import Evidence, Link, Prediction, best_links, labelled, relations_among
from relatum.storage.model_folder import SavedModel
from relatum.storage.writing import read_json
from relatum.vectors.table import WordVectors

if TYPE_CHECKING:
    from relatum.pairs.sources import PathSource

WEIGHTS, SYMBOLS, FREQUENT = "network.safetensors", "symbols.json", "frequent-paths.safetensors"
DATA, TERMS = "data.parquet", "terms.parquet"
CANDIDATES, CANDIDATES_FOR_A_BACKBONE = 50_000, 5_000  # pairs that `discover` tries
NO_CORPUS = "no paths to use: the corpus is gone, so attach one with load(run, corpus=…)"
NO_PATH = "no paths to use: none joins these terms in the corpus"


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
        self.language = LanguageModel.read(self.folder) if "backbone" in self.settings else None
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
        chances, reasons = self._judged(list(dict.fromkeys(listed)))
        outcomes = zip(reasons.items(), labelled(chances, self.labels), strict=True)
        answers = {pair: Prediction(*outcome, *reason()) for (pair, reason), outcome in outcomes}
        return [answers[pair] for pair in listed]

    def _judged(self, pairs: list[Pair]) -> tuple[np.ndarray, dict[Pair, Callable[[], tuple[list[Evidence], str]]]]:
        """Probabilities, and for each row its pair and a way to its evidence, which is slow to spell out."""
        scores, reasons = [np.zeros((0, len(self.labels)), np.float32)], {}
        for group, bags, numbers, node_rows, lack in self._groups(pairs):
            inputs = PairInputs(group, bags, numbers, node_rows, self.symbols, self.vectors)
            read = self.language.scores(self.language.prompter.pairs(group)) if self.language else None
            own, quoted = judge(self.network, inputs, bags, read)
            scores.append(own)
            is_blank = np.append(~inputs.untrained.any(axis=1), False)[np.maximum(~inputs.terms, -1)].tolist()
            for pair, entries, blank in zip(group, quoted, is_blank, strict=True):
                reasons[pair] = partial(self._reason, bags, entries, lack, list(compress(pair, blank)))
        return softmax(np.concatenate(scores) / self.settings["temperature"]), reasons  # type: ignore[return-value]

    def _reason(self, bags: Bags, entries: list[int], lack: str, blank: list[str]) -> tuple[list[Evidence], str]:
        notes = [lack] if self.network.architecture.paths and not entries else []
        notes += [f"no vector for '{term}'" for term in blank if self.vectors]
        return [spelled(bags, entry) for entry in entries], "; ".join(notes)

    def discover(
        self,
        terms: Sequence[str] = (),
        relation: str | None = None,
        top: int = 200,
        min_probability: float = 0.5,
        candidates: int | None = None,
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
        if candidates is None:
            candidates = CANDIDATES_FOR_A_BACKBONE if self.language else CANDIDATES
        pairs = propose(self.source, [terms] if isinstance(terms, str) else terms, candidates)
        chances, reasons = self._judged(pairs)
        gold = numbered((label for _, label in self.rows("validation")), self.labels)
        shares = label_shares(gold, len(self.labels))
        chances = among_candidates(chances, self.labels, shares, self.settings.get("true_shares"))
        found = zip(reasons.items(), chances.argmax(axis=1).tolist(), chances.max(axis=1).tolist(), strict=True)
        links = (
            Link(x, self.labels[best], y, probability, reason()[0])
            for ((x, y), reason), best, probability in found
            if self.labels[best] in wanted and probability >= min_probability
        )
        return best_links((link for link in links if link.evidence), top)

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


def load(saved: SavedModel) -> PairModel:
    return PairModel(saved)
