"""A trained classifier of term pairs, ready to use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, product
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import safetensors.numpy
import safetensors.torch

from relatum.annotation.annotated import Annotated
from relatum.annotation.plurals import singular_candidates
from relatum.backbones.span_classifier import SavedBackbone
from relatum.pairs.bags import Bags
from relatum.pairs.datasets import TERMS, as_pair
from relatum.pairs.evidence import evidence_of, score_pairs
from relatum.pairs.inputs import PairInputs, Symbols
from relatum.pairs.network import Architecture, PairNetwork
from relatum.pairs.terms import Pair, pair_hashes
from relatum.records import Evidence, Link, Prediction
from relatum.runtime.errors import RelatumError
from relatum.storage.cache import in_use
from relatum.storage.json_files import read_json
from relatum.storage.model_folder import SavedModel, open_model
from relatum.storage.tables import cells_of
from relatum.training.calibration import softmax
from relatum.training.links import TOP, Found, RelationModel, best_links, labelled, relations_among
from relatum.vectors.table import WordVectors

if TYPE_CHECKING:
    from relatum.pairs.path_index import PathIndex
    from relatum.pairs.sources import PathSource
    from relatum.pairs.stated.model import StatedLinks

WEIGHTS, SYMBOLS, PATHS = "network.safetensors", "symbols.json", "frequent-paths.safetensors"
CANDIDATES, CANDIDATES_FOR_A_BACKBONE = 50_000, 5_000  # pairs that `discover` tries
NO_PATH = "no paths to use: none joins these terms in the corpus"
Reason = Callable[[], tuple[list[Evidence], str]]  # evidence and a note, which are slow to spell out


class PairModel(RelationModel):
    """The bags of its data set's pairs are saved with it, under the pairs' hashes. Other pairs' come from the
    corpus that it was trained on, or from one given to `attach`."""

    def __init__(self, saved: SavedModel) -> None:
        super().__init__(saved)
        self.settings, self.symbols = saved.settings, Symbols(**read_json(self.folder / SYMBOLS))
        architecture = Architecture(**self.settings["architecture"])
        self.vectors = WordVectors(self.folder) if architecture.words else None
        sizes = len(self.labels), len(self.symbols.terms), self.settings["dim"], self.symbols.sizes
        self.network = PairNetwork(architecture, *sizes).requires_grad_(False)
        self.network.load_state_dict(safetensors.torch.load_file(self.folder / WEIGHTS))
        self.backbone = SavedBackbone(self.folder) if self.settings["backbone"] else None
        self.corpus: str | None = None
        self._source: PathSource | None = None
        self.uses_paths, self._bag_numbers = architecture.paths, dict[int, int]()
        if self.uses_paths:
            arrays = safetensors.numpy.load_file(self.folder / PATHS)
            self.bags, self._frequent = Bags.read(self.folder), arrays.get("paths")
            self.node_rows = self.symbols.node_rows(self.bags)
            hashes = arrays["pairs"] if "pairs" in arrays else pair_hashes(self.settings["pairs"])
            self._bag_numbers = {key: number for number, key in enumerate(hashes.tolist())}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_source": None}

    @property
    def source(self) -> "PathSource":
        from relatum.annotation.shards import CorpusSettings
        from relatum.pairs.sources import open_paths, training_paths

        if self._source is None or not self._source.folder.exists():  # the cache may have been pruned since
            reading = replace(
                CorpusSettings(**self.settings["corpus"]),
                path=self.corpus,
                format="auto",
                encoding=None,
                precision="auto",
            )
            self._source = open_paths(reading)[0] if self.corpus else training_paths(self.saved)
        return self._source

    @in_use()
    def attach(self, corpus: str | Path) -> Self:
        self.corpus, self._source, self._bag_numbers = str(Path(corpus).expanduser().absolute()), None, {}
        _ = self.source
        return self

    @in_use()
    def predict(self, items: Iterable[object]) -> list[Prediction]:
        given = [as_pair(x, y) for x, y in cells_of(items, TERMS)]
        singular = {pair: self._singular(pair) for pair in dict.fromkeys(given)}
        chances, reasons = self._score(self._groups(list(dict.fromkeys(singular.values()))))
        outcomes = zip(reasons.items(), labelled(chances, self.labels), strict=True)
        answers = {pair: Prediction(*outcome, *reason()) for (pair, reason), outcome in outcomes}
        return [answers[singular[pair]] for pair in given]

    def _singular(self, pair: Pair) -> Pair:
        """The pair as the model knows it, or else as its corpus or its vectors do."""
        xs, ys = ([term, *singular_candidates(term)] for term in pair)
        if len(readings := list(product(xs, ys))) == 1:
            return pair
        if saved := [
            p for p, key in zip(readings, pair_hashes(readings).tolist(), strict=True) if key in self._bag_numbers
        ]:
            return saved[0]
        if self.uses_paths:
            return self.source.singular(pair[0]), self.source.singular(pair[1])
        known = self.symbols.term_rows, self.vectors.index if self.vectors else {}
        x, y = (next((form for words in known for form in forms if form in words), forms[0]) for forms in (xs, ys))
        return x, y

    def _groups(self, pairs: list[Pair]) -> Iterator[tuple[list[Pair], Bags, np.ndarray, np.ndarray]]:
        """Pairs, their bags, their numbers in those, and the nodes' rows."""
        numbers = np.array([self._bag_numbers.get(key, -1) for key in pair_hashes(pairs).tolist()], np.int64)
        if (numbers >= 0).any():
            yield list(compress(pairs, numbers >= 0)), self.bags, numbers[numbers >= 0], self.node_rows
        if new := list(compress(pairs, numbers < 0)):
            yield self._looked_up(new, self.source if self.uses_paths else None)

    def _looked_up(
        self, pairs: list[Pair], source: "PathSource | None"
    ) -> tuple[list[Pair], Bags, np.ndarray, np.ndarray]:
        bags = source.bags(pairs, self.settings["max_paths"], self._frequent) if source else Bags.empty(len(pairs))
        return pairs, bags, np.arange(len(pairs)), self.symbols.node_rows(bags)

    def _score(
        self, groups: Iterable[tuple[list[Pair], Bags, np.ndarray, np.ndarray]]
    ) -> tuple[np.ndarray, dict[Pair, Reason]]:
        scores, reasons = [np.zeros((0, len(self.labels)), np.float32)], dict[Pair, Reason]()
        for group, bags, numbers, node_rows in groups:
            inputs = PairInputs(group, bags, numbers, node_rows, self.symbols, self.vectors)
            read = self.backbone.scores(self.backbone.prompter.pairs(group)) if self.backbone else None
            own, quoted = score_pairs(self.network, inputs, bags, read)
            scores.append(own)
            is_blank = np.append(~inputs.untrained.any(axis=1), False)[np.maximum(~inputs.terms, -1)].tolist()
            for pair, entries, blank in zip(group, quoted, is_blank, strict=True):
                reasons[pair] = partial(self._reason, bags, entries, list(compress(pair, blank)))
        return softmax(np.concatenate(scores) / self.settings["temperature"]), reasons

    def _reason(self, bags: Bags, entries: list[int], blank: list[str]) -> tuple[list[Evidence], str]:
        notes = [NO_PATH] if self.uses_paths and not entries else []
        notes += [f"no vector for '{term}'" for term in blank if self.vectors]
        return [evidence_of(bags, entry) for entry in entries], "; ".join(notes)

    @in_use()
    def discover(  # type: ignore[override]
        self,
        terms: Sequence[str] = (),
        relation: str | None = None,
        top: int | None = None,
        min_probability: float = 0.5,
        candidates: int | None = None,
    ) -> list[Link]:
        from relatum.pairs.path_index import PathIndex

        wanted, terms = self._wanted(relation), [terms] if isinstance(terms, str) else terms
        if not self.uses_paths:
            raise RelatumError(f"discover gives evidence from paths, and {self.name} uses none. Train model=lexnet.")
        if not isinstance(index := self.source, PathIndex):
            raise RelatumError("discover needs text, and this model was trained on paths. Give text with --corpus.")
        links = self._judge.links_of(index.store, terms, min_probability) if wanted & self._stated else []
        found = best_links((link for link in links if link.relation in wanted), top)
        links = list(self._links(index, terms, min_probability, candidates)) if wanted - self._stated else []
        return found + best_links((link for link in links if link.relation in wanted - self._stated), top or TOP)

    def _wanted(self, relation: str | None) -> set[str]:
        """WordNet's other labels are reported only on request: co-hyponyms would swamp the rest."""
        wanted = relations_among(self.labels.relations, relation)
        return wanted & self._stated if relation is None and self._stated else wanted

    @property
    def _stated(self) -> set[str]:
        """The relations that the judge of sentences answers for. WordNet's labels are about words, not sentences."""
        is_wordnets = self.settings["true_shares"] or {"cohyponym", "hypernym", "random"} <= set(self.labels)
        return {"hypernym", "part_of"} & set(self.labels) if is_wordnets else set()

    @property
    def _judge(self) -> "StatedLinks":
        from relatum.pairs.stated.model import StatedLinks

        return StatedLinks(open_model("builtin:pairs"))

    def _links(self, index: "PathIndex", terms: Sequence[str], least: float, candidates: int | None) -> Iterator[Link]:
        from relatum.pairs.candidates import candidate_pairs

        limit = candidates or (CANDIDATES_FOR_A_BACKBONE if self.backbone else CANDIDATES)
        pairs = candidate_pairs(index, terms, limit)
        index = replace(index, only_asserted=True)
        chances, reasons = self._score([self._looked_up(pairs, index if self.uses_paths else None)] if pairs else [])
        for row, label, probability in self.relations_held(chances, least):
            if (evidence := reasons[pairs[row]]()[0]) or not self.uses_paths:
                yield Link(pairs[row][0], label, pairs[row][1], probability, evidence)

    def links_in(self, text: Annotated, min_probability: float) -> Iterator[Found]:
        from relatum.pairs.candidates import mentions_of
        from relatum.pairs.path_index import PathIndex
        from relatum.pairs.token_store import TokenStore

        wanted = self._wanted(None)
        if wanted & self._stated:
            yield from (found for found in self._judge.links_in(text, min_probability) if found.link.relation in wanted)
        if others := wanted - self._stated:
            links = self._links(PathIndex(TokenStore.of(text)), (), min_probability, None)
            yield from mentions_of(best_links(link for link in links if link.relation in others), text)


load = PairModel
