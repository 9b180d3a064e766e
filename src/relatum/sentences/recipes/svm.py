"""`svm`: an RBF SVM on the features of Takase et al."""

from dataclasses import dataclass

from relatum.sentences.datasets import load_sentences
from relatum.sentences.recipes.base import FeatureRecipe
from relatum.sentences.training import tuned_svm
from relatum.training.fitting import Job
from relatum.training.results import Result, measurable


@dataclass(frozen=True, kw_only=True)
class Svm(FeatureRecipe):
    def train(self, job: Job) -> Result:
        featuriser = self.featuriser(splits := load_sentences(self.data))
        scorer, settings, grid = tuned_svm(featuriser, splits, self.seed)
        figures = measurable({"val_macro_f1": grid[0]["macro_f1"]}, len(splits.validation))
        with self.saving_classifier(job, splits, settings, figures, featuriser.credit) as folder:
            featuriser.write(folder)
            scorer.machine.write(folder)
        return Result(figures, {"cross_validation": grid} if figures else {}, labels=featuriser.labels)
