"""`fusion`: LexNET and a fine-tuned backbone, trained apart and added."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from relatum.backbones.prompts import Prompts
from relatum.backbones.span_classifier import Backbone, BackboneSettings
from relatum.pairs.recipes.lexnet import Fitted, LexNet
from relatum.pairs.terms import Pair
from relatum.pairs.training import PairData, pair_classifier
from relatum.training.calibration import fit_weights
from relatum.training.classifier import Classifier
from relatum.training.finetuning import FineTuner, PromptData
from relatum.training.fitting import Job
from relatum.training.labels import Labelled, Splits
from relatum.training.learner import Optimization
from relatum.training.results import Result


@dataclass(frozen=True, kw_only=True)
class Fusion(LexNet):
    backbone: BackboneSettings
    lexnet: Optimization

    @property
    def network_optimizer(self) -> Optimization:
        return self.lexnet

    @property
    def backbone_name(self) -> str:
        return self.backbone.public_name

    def train(self, job: Job) -> Result:
        self.backbone.check()
        return super().train(job)

    def fit(self, job: Job, classifier: Classifier, data: PairData, splits: Splits[Pair]) -> Fitted:
        halves = {"val_lexnet_f1": job.fit(classifier, data, "lexnet")[classifier.monitor]}
        backbone, tuner, figures = self.tune(job, splits)
        halves["val_backbone_f1"] = figures[tuner.monitor]
        last_layers = [classifier.network.get_submodule("classifier")[-1], backbone.network.head]  # type: ignore[index]
        return Fitted(stack([classifier, tuner], last_layers) | halves, 1.0, backbone)

    def tune(self, job: Job, splits: Splits[Pair]) -> tuple[Backbone, Classifier, dict[str, float]]:
        def read(rows: list[Labelled[Pair]]) -> tuple[Prompts, np.ndarray]:
            return backbone.prompter.pairs([row.item for row in rows]), splits.numbers(rows)

        backbone = Backbone.new(self.backbone, len(splits.labels))
        tuner = pair_classifier(backbone.network, self.optimizer, splits.labels, self.unscored, FineTuner)
        return backbone, tuner, job.fit(tuner, PromptData(splits, read, self.optimizer.batch_size, self.seed))


@torch.no_grad()
def stack(classifiers: Sequence[Classifier], last_layers: Sequence[torch.nn.Module]) -> dict[str, float]:
    """Scale fitted networks so that the sum of their scores is calibrated, and return that sum's figures.

    Each knows its training pairs by heart, so only validation data can tell how far to trust it.
    """
    own, (gold, *_) = zip(*(classifier.held_out_scores for classifier in classifiers), strict=True)
    weights = fit_weights(own, gold)
    for layer, weight in zip(last_layers, weights, strict=True):
        for parameter in layer.parameters():
            parameter.mul_(weight)
    summed = np.stack(own, axis=-1) @ np.array(weights, np.float32)
    return classifiers[0].figures([(torch.from_numpy(summed), torch.from_numpy(gold))])
