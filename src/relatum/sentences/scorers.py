"""What gives each kind of saved sentence model its scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import safetensors.torch

from relatum.backbones.prompts import Prompter, Prompts
from relatum.backbones.span_classifier import SavedBackbone
from relatum.sentences.featuriser import Featuriser
from relatum.sentences.kernel import KernelMachine
from relatum.sentences.marks import Marked
from relatum.sentences.parsing import Parsed
from relatum.sentences.scores import are_directed
from relatum.sentences.student import y_first
from relatum.storage.model_folder import SavedModel
from relatum.training.labels import Labels

WEIGHTS = "weights.safetensors"
Scorer = Callable[[Sequence[Parsed]], np.ndarray]


@dataclass
class SvmScorer:
    featuriser: Featuriser
    machine: KernelMachine

    def __call__(self, sentences: Sequence[Parsed]) -> np.ndarray:
        return self.machine.scores(self.featuriser.points(self.featuriser.inputs(sentences)))


class RankingScorer:
    def __init__(self, saved: SavedModel) -> None:
        self.featuriser, weights = Featuriser.read(saved), safetensors.torch.load_file(saved.folder / WEIGHTS)
        labels = Labels(saved.settings["labels"], saved.settings["null"])
        self.network = self.featuriser.ranking_network(weights["tuned_words"], labels, saved.settings["hidden"])
        self.network.requires_grad_(False).eval().load_state_dict(weights)

    def __call__(self, sentences: Sequence[Parsed]) -> np.ndarray:
        return np.asarray(self.network(self.featuriser.inputs(sentences).batch(np.arange(len(sentences)))))


def marked_prompts(prompter: Prompter, sentences: Sequence[Marked], labels: Labels, context: int) -> Prompts:
    sides = y_first(sentences, are_directed(labels)).astype(bool).tolist()
    return prompter.sentences([(s.parts, side) for s, side in zip(sentences, sides, strict=True)], context)


class MarkerScorer:
    def __init__(self, saved: SavedModel) -> None:
        self.backbone, self.context = SavedBackbone(saved.folder), saved.settings["context"]
        self.labels = Labels(saved.settings["labels"], saved.settings["null"])

    def __call__(self, sentences: Sequence[Parsed]) -> np.ndarray:
        return self.scores([sentence.marked for sentence in sentences])

    def scores(self, marked: Sequence[Marked]) -> np.ndarray:
        return self.backbone.scores(marked_prompts(self.backbone.prompter, marked, self.labels, self.context))


SCORERS: dict[str, Callable[[SavedModel], Scorer]] = {
    "svm": lambda saved: SvmScorer(Featuriser.read(saved), KernelMachine.read(saved.folder)),
    "ranking": RankingScorer,
    "marker": MarkerScorer,
}
