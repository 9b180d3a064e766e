"""What the sentence models' recipes share."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relatum.annotation.pipelines import find_pipeline, pipeline_identity
from relatum.patterns.model import PatternModel
from relatum.runtime.errors import RelatumError
from relatum.sentences.featuriser import Featuriser
from relatum.sentences.marks import Marked
from relatum.sentences.training import new_featuriser
from relatum.storage.model_folder import open_model
from relatum.training.fitting import Job
from relatum.training.labels import Splits
from relatum.training.model import Model
from relatum.training.recipe import Recipe
from relatum.training.results import Level


@dataclass(frozen=True, kw_only=True)
class SentenceRecipe(Recipe):
    def saving_classifier(
        self,
        job: Job,
        splits: Splits[Marked],
        settings: Mapping[str, Any],
        figures: Mapping[str, float],
        owes: str | None,
    ) -> AbstractContextManager[Path]:
        benchmark = None if self.data.path else self.data.name.replace("auto", "semeval")
        shared = self.keep_examples(job, splits, lambda marked: {"item": [str(marked)]}) | {"benchmark": benchmark}
        parser = pipeline_identity(find_pipeline(self.corpus.pipeline)).partition(" ")[0]
        return self.saving(job, shared | dict(settings), figures, [str(benchmark or self.data.path)], [parser, owes])


@dataclass(frozen=True, kw_only=True)
class FeatureRecipe(SentenceRecipe):
    encoder: str | None
    features: Level

    def featuriser(self, splits: Splits[Marked]) -> Featuriser:
        encoder = None if self.features == "basic" else Model.open(open_model(str(self.encoder)))
        if not isinstance(encoder, PatternModel | None):
            raise RelatumError(f"encoder= takes a pattern run, and {encoder.folder} holds {encoder.name}.")
        return new_featuriser(self.features, splits.labels, encoder, self.corpus.pipeline)
