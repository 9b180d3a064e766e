"""`ds`: a linear SVM on the two word vectors, with the cost that validates best."""

import warnings
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.svm import LinearSVC

from relatum.pairs.network import PairNetwork
from relatum.pairs.recipes.lexnet import Fitted, LexNet
from relatum.pairs.terms import Pair
from relatum.pairs.training import PairData
from relatum.training.classifier import Classifier, LabelledExamples
from relatum.training.fitting import Job
from relatum.training.labels import Splits

SVM_COSTS = (0.1, 1.0, 10.0)


@dataclass(frozen=True, kw_only=True)
class LinearSvm(LexNet):
    def fit(self, job: Job, classifier: Classifier, data: PairData, splits: Splits[Pair]) -> Fitted:
        assert isinstance(classifier.network, PairNetwork)
        _fit_weights(classifier, classifier.network, data)
        return Fitted(classifier.validate(data), classifier.temperature())


@torch.no_grad()
def _fit_weights(classifier: Classifier, network: PairNetwork, data: PairData) -> None:
    def features(examples: LabelledExamples) -> np.ndarray:
        return network.features(network.word_vectors(examples.inputs.batch(np.arange(len(examples)))), None).numpy()

    train, validation = data.train_examples, data.validation_examples
    seen, unseen = features(train), features(validation)
    weights = None if classifier.label_weights is None else dict(enumerate(classifier.label_weights.tolist()))
    with warnings.catch_warnings(action="ignore"):  # of iteration limits
        fitted = [
            LinearSVC(C=cost, class_weight=weights, dual=True, tol=1e-2, random_state=0).fit(seen, train.labels)
            for cost in SVM_COSTS
        ]
    best = max(fitted, key=lambda svm: classifier.score(svm.predict(unseen), validation.labels))
    sides = np.array([[-0.5], [0.5]]) if len(best.coef_) == 1 else 1  # two classes share one hyperplane
    state = {"weight": sides * best.coef_, "bias": (sides * best.intercept_[:, None])[:, 0]}
    network.classifier[0].load_state_dict({name: torch.from_numpy(array) for name, array in state.items()})
