"""`marker`: a fine-tuned backbone that reads the sentence with signs round its entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from relatum.annotation.pipelines import find_pipeline
from relatum.backbones.prompts import Prompts
from relatum.backbones.span_classifier import Backbone, BackboneSettings
from relatum.sentences.datasets import load_sentences
from relatum.sentences.marks import Marked
from relatum.sentences.recipes.base import SentenceRecipe
from relatum.sentences.scorers import marked_prompts
from relatum.sentences.scores import macro_f1_of_numbers
from relatum.sentences.training import gold_numbers
from relatum.training.finetuning import FineTuner, PromptData
from relatum.training.fitting import Job
from relatum.training.labels import Labelled
from relatum.training.results import Result, measurable


@dataclass(frozen=True, kw_only=True)
class Marker(SentenceRecipe):
    backbone: BackboneSettings
    context: Annotated[int, Ge(0), Le(128)]

    def train(self, job: Job) -> Result:
        def read(rows: Sequence[Labelled[Marked]]) -> tuple[Prompts, np.ndarray]:
            prompts = marked_prompts(backbone.prompter, [row.item for row in rows], splits.labels, self.context)
            return prompts, gold_numbers(splits, rows)

        splits = load_sentences(self.data)
        find_pipeline(self.corpus.pipeline)  # for evidence; a wrong name should not wait until after training
        backbone = Backbone.new(self.backbone, len(splits.labels))
        tuner = FineTuner(backbone.network, self.optimizer, "val_macro_f1", partial(macro_f1_of_numbers, splits.labels))
        figures = job.fit(tuner, PromptData(splits, read, self.optimizer.batch_size, self.seed))
        figures = measurable(figures, len(splits.validation))
        settings = {"scorer": "marker", "temperature": tuner.temperature(), "context": self.context, "features": None}
        settings |= {"pipeline": self.corpus.pipeline, "backbone": self.backbone.public_name}
        with self.saving_classifier(job, splits, settings, figures, self.backbone.public_name) as folder:
            backbone.write(folder)
        return Result(figures, labels={"dim": None})
