"""`ranking`: a network on the SVM's features, which fine-tunes the encoder."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from relatum.runtime.errors import RelatumError
from relatum.sentences.datasets import load_sentences
from relatum.sentences.ranking import RankingNetwork, ranking_loss
from relatum.sentences.recipes.base import FeatureRecipe
from relatum.sentences.scorers import WEIGHTS
from relatum.sentences.scores import macro_f1_of_numbers
from relatum.sentences.training import examples
from relatum.training.classifier import Classifier, LabelledExamples
from relatum.training.data import ExampleData
from relatum.training.fitting import Job
from relatum.training.recipe import Count, Share
from relatum.training.results import Result, measurable


class Ranker(Classifier):
    network: RankingNetwork

    def criterion(self, scores: Tensor, labels: Tensor) -> Tensor:
        return ranking_loss(scores, labels, self.network.is_other.to(scores.device))


@dataclass(frozen=True, kw_only=True)
class Ranking(FeatureRecipe):
    hidden: Count
    dropout: Share

    def train(self, job: Job) -> Result:
        if self.features == "basic":
            raise RelatumError(
                "model=ranking fine-tunes the encoder, so it needs features=embeddings or features=full."
            )
        featuriser = self.featuriser(splits := load_sentences(self.data))
        train = LabelledExamples(*examples(featuriser, splits, splits.train, learn=True))
        validation = LabelledExamples(*examples(featuriser, splits, splits.validation, learn=False))
        words = torch.from_numpy(np.unique(train.inputs.phrases.words))
        network = featuriser.ranking_network(words, splits.labels, self.hidden, self.dropout)
        ranker = Ranker(network, self.optimizer, "val_macro_f1", partial(macro_f1_of_numbers, splits.labels))
        figures = job.fit(ranker, ExampleData(train, validation, self.optimizer.batch_size, self.seed))
        figures = measurable(figures, len(splits.validation))
        settings = {"scorer": "ranking", "temperature": ranker.temperature(), "hidden": self.hidden}
        with self.saving_classifier(job, splits, settings | featuriser.settings, figures, featuriser.credit) as folder:
            featuriser.write(folder)
            safetensors.torch.save_file(network.state_dict(), folder / WEIGHTS)
        return Result(figures, labels=featuriser.labels)
