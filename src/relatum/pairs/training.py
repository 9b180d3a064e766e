"""Setting up a pair model for training: its symbols, starting weights, DataModule and LightningModule."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import partial

import numpy as np
import torch

from relatum.pairs.bags import Bags
from relatum.pairs.inputs import PairInputs, Symbols, term_vectors
from relatum.pairs.network import NODE_WIDTHS, PATH_WIDTH, Architecture, PairNetwork
from relatum.pairs.terms import Pair
from relatum.runtime.arrays import runs_at, unit_length
from relatum.training import scores
from relatum.training.classifier import Classifier, LabelledExamples
from relatum.training.data import ExampleData
from relatum.training.labels import Splits
from relatum.training.learner import Optimization
from relatum.vectors.table import WordVectors, resize

MIN_LEMMA_PAIRS = 2  # rarer lemmas are read as unknown, which is how that row gets trained
WORD_RATE = 0.3


class PairData(ExampleData):
    """Term pairs with their bags of paths. `bags` has one for each of `pairs`."""

    def __init__(
        self, splits: Splits[Pair], pairs: list[Pair], bags: Bags, vectors: WordVectors, batch_size: int, seed: int = 0
    ) -> None:
        number = {pair: n for n, pair in enumerate(pairs)}
        trained = np.array([number[row.item] for row in splits.train])
        terms = list(dict.fromkeys(term for row in splits.train for term in row.item))
        self.symbols = Symbols(terms, _components(bags, trained))
        node_rows = self.symbols.node_rows(bags)

        def examples(rows: list) -> LabelledExamples:
            items = [row.item for row in rows]
            inputs = PairInputs(items, bags, np.array([number[p] for p in items]), node_rows, self.symbols, vectors)
            return LabelledExamples(inputs, splits.numbers(rows))

        self.train_examples, self.validation_examples = examples(splits.train), examples(splits.validation)
        super().__init__(self.train_examples, self.validation_examples, batch_size, seed)


def default_word_rate(splits: Splits[Pair], symbols: Symbols) -> float:
    """Tuning moves the training terms away from all others, so it is off where validation asks about others."""
    is_new = [not any(term in symbols.term_rows for term in row.item) for row in splits.validation]
    return 0 if np.mean(is_new) > 0.5 else WORD_RATE


def _components(bags: Bags, pairs: np.ndarray) -> list[list[str]]:
    used = bags.paths[bags.path[runs_at(bags.offsets, pairs)[0]]]
    uses = np.bincount(used[used >= 0], minlength=len(bags.nodes)).tolist()
    counts: list[Counter[str]] = [Counter() for _ in NODE_WIDTHS]
    for node, n in zip(bags.nodes, uses, strict=True):
        for counter, value in zip(counts, node, strict=True):
            counter[value] += n
    return [
        sorted(v for v, n in counter.items() if n >= (MIN_LEMMA_PAIRS if i == 0 else 1))
        for i, counter in enumerate(counts)
    ]


@torch.no_grad()
def new_network(
    architecture: Architecture, labels: int, symbols: Symbols, vectors: WordVectors, dropout: float
) -> PairNetwork:
    """Terms and path lemmas start from their word vectors, and from noise where they have none."""
    network = PairNetwork(architecture, labels, len(symbols.terms), vectors.dim, symbols.sizes, dropout)
    if architecture.words:
        known = torch.from_numpy(term_vectors(vectors, symbols.terms))
        noise = 0.1 * torch.randn_like(known) / vectors.dim**0.5
        network.terms.weight.copy_(torch.where(known.any(dim=1, keepdim=True), known, noise))
    if architecture.hidden:
        # Unit vectors have tiny components. From the usual start, tanh would stay linear for many epochs.
        weight, bias = network.classifier[0].parameters()
        for start in (0, vectors.dim + PATH_WIDTH * architecture.paths):  # the columns of x and of y
            weight[:, start : start + vectors.dim].normal_(std=0.3)
        bias.normal_(std=0.5)
    if architecture.paths and symbols.components[0]:
        known = torch.from_numpy(unit_length(resize(term_vectors(vectors, symbols.components[0]), NODE_WIDTHS[0])))
        table = next(network.paths.components.parameters()).mul_(0.5)
        has_vector = known.any(dim=1) & torch.tensor([lemma not in "XY" for lemma in symbols.components[0]])
        table[1:][has_vector] = known[has_vector] * 0.5 * NODE_WIDTHS[0] ** 0.5
    return network


def _weighted_f1(labels: list[str], unscored: Collection[str], predicted: np.ndarray, gold: np.ndarray) -> float:
    return scores.weighted(scores.per_label(predicted, gold, labels), unscored)["weighted_f1"]


def pair_classifier(
    network: torch.nn.Module,
    optimization: Optimization,
    labels: list[str],
    unscored: Mapping[str, float],
    kind: type[Classifier] = Classifier,
) -> Classifier:
    """`unscored` has the labels that the score leaves out, each with its weight in the loss."""
    classifier = kind(network, optimization, "val_weighted_f1", partial(_weighted_f1, labels, unscored))
    classifier.label_weights = torch.tensor([unscored.get(label, 1) for label in labels]).float()
    return classifier
