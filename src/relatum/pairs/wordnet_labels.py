"""Labels for someone who has none: the pairs that meet in the corpus, looked up in WordNet."""

import functools
import logging
from collections import Counter
from pathlib import Path

import numpy as np

from relatum.annotation.wordnet import WordNet, load_wordnet
from relatum.pairs.noun_terms import noun_terms
from relatum.pairs.path_index import PathIndex
from relatum.pairs.terms import Pair
from relatum.runtime.errors import RelatumError
from relatum.storage.cache import cached
from relatum.storage.json_files import read_json, write_json
from relatum.storage.writing import write_table

log = logging.getLogger(__name__)

VERSION = 3
COMMON_SENSES = 2  # a rare sense would label a pair in a way that the corpus never means
LEVELS = 5  # further up, everything is an "object" or an "abstraction"
MAX_COOCCURRENCES = 400_000
MAX_PER_RELATION = 5000
RANDOM_PER_RELATED = 3
MIN_PER_RELATION = 5
UNRELATED = "random"
COUNTED_COOCCURRENCES = 50_000
LABELS, SHARES = "wordnet.tsv", "shares.json"


class Labeller:
    def __init__(self, wordnet: WordNet) -> None:
        self.wordnet = wordnet
        self.kin = functools.cache(self._kin)

    def _kin(self, term: str, senses: int | None) -> dict[str, set[int]]:
        own = self.wordnet.senses[term][:senses]
        return {
            "own": set(own),
            "parents": self.wordnet.ancestors(own, 1),
            "above": self.wordnet.ancestors(own, LEVELS) if senses else self.wordnet.ancestors(own),
            "wholes": {whole for synset in own for whole in self.wordnet.wholes[synset]},
        }

    def relation(self, x: str, y: str, senses: int | None = COMMON_SENSES) -> str | None:
        """What holds from x to y. With `senses=None`, in any sense and at any distance."""
        a, b = self.kin(x, senses), self.kin(y, senses)
        tests = (("synonym", "own", "own"), ("hypernym", "above", "own"), ("part_of", "wholes", "own"),
                 ("cohyponym", "parents", "parents"))  # fmt: skip
        return next((name for name, left, right in tests if not a[left].isdisjoint(b[right])), None)


def label_from_wordnet(index: PathIndex) -> tuple[Path, dict[str, float]]:
    """A file of x, y and label, and each label's share of all the pairs that meet.

    `hypernym` says that x is a y, and `part_of` that x is part of y.
    """
    wordnet = load_wordnet()

    def build(folder: Path) -> None:
        terms = [term for term in noun_terms(index.store, 1) if term in wordnet.senses]
        met = [(x, y) for x, y, _ in index.cooccurrences(terms, MAX_COOCCURRENCES)]
        labeller = Labeller(wordnet)
        found = _label(met, labeller)
        log.info("WordNet labels: %s", ", ".join(f"{len(pairs):,} {name}" for name, pairs in found.items()))
        rows = [{"x": x, "y": y, "label": name} for name, pairs in found.items() for x, y in pairs]
        write_table(folder / LABELS, rows)
        counted = met[:: -(-len(met) // COUNTED_COOCCURRENCES)]
        counts = Counter(labeller.relation(*pair, None) or UNRELATED for x, y in counted for pair in ((x, y), (y, x)))
        write_json(folder / SHARES, {name: (counts[name] + 1) / (counts.total() + len(found)) for name in found})

    key = {"version": VERSION, "index": index.store.folder.name, "wordnet": wordnet.folder.name}
    folder = cached("wordnet-pairs", key, build, "pairs labelled from WordNet")
    return folder / LABELS, read_json(folder / SHARES)


def _label(met: list[Pair], labeller: Labeller) -> dict[str, list[Pair]]:
    random = np.random.default_rng(0)

    def sample(pairs: list[Pair], size: int) -> list[Pair]:
        return [pairs[i] for i in random.permutation(len(pairs))[:size]]

    found: dict[str, list[Pair]] = {}
    for x, y in met:
        # A symmetric relation is listed in one order, so that no test pair has its mirror in training.
        for pair in ((x, y), (y, x)) if random.random() < 0.5 else ((y, x), (x, y)):
            name = labeller.relation(*pair)
            if name and not (name == "cohyponym" and labeller.relation(*pair[::-1]) != name):
                found.setdefault(name, []).append(pair)
                break
    found = {
        name: sample(pairs, MAX_PER_RELATION) for name, pairs in sorted(found.items()) if len(pairs) >= MIN_PER_RELATION
    }
    if not found:
        raise RelatumError(
            "Too few pairs that WordNet relates meet in this corpus. Give more text, or labels with data.path=."
        )

    # Switched and reversed pairs keep a model from learning that "animal" is a hypernym of anything.
    hypernyms = found.get("hypernym", [])
    switched = [(x, y) for (x, _), (_, y) in zip(hypernyms, sample(hypernyms, len(hypernyms)), strict=True)]
    backwards = sample([(y, x) for x, y in hypernyms + found.get("part_of", [])], len(hypernyms) // 2)
    drawn = sample(met, RANDOM_PER_RELATED * sum(map(len, found.values())))
    drawn = [pair if random.random() < 0.5 else (pair[1], pair[0]) for pair in drawn]
    candidates = dict.fromkeys(drawn + switched[: len(switched) // 2] + backwards)
    return found | {UNRELATED: [pair for pair in candidates if not labeller.relation(*pair, None)]}
