"""Setting up sentence models for training, and saving them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from torch import Tensor

from relatum.calibration import label_shares
from relatum.corpus.wordnet import load_wordnet
from relatum.labels import Labelled, Splits
from relatum.language.network import LanguageModel
from relatum.patterns.model import PatternModel
from relatum.sentences.features import INDICATOR_WEIGHTS, VECTOR_WEIGHTS, Extractor, Level
from relatum.sentences.featuriser import Featuriser
from relatum.sentences.marks import Marked
from relatum.sentences.model import TEST, marked_prompts, mirror_numbers
from relatum.sentences.official import are_directed, macro_f1_of_numbers
from relatum.sentences.ranking import RankingNetwork, ranking_loss
from relatum.storage.model_folder import saving
from relatum.training.classifier import Classifier, LabelledExamples
from relatum.training.data import ExampleData
from relatum.training.finetuning import FineTuner, PromptData
from relatum.training.learner import Optimization


def new_featuriser(level: Level, labels: Sequence[str], encoder: PatternModel | None, pipeline: str) -> Featuriser:
    extractor = Extractor(level, are_directed(labels), load_wordnet() if level == "full" else None)
    weights = list(VECTOR_WEIGHTS[level].values())
    return Featuriser(extractor, pipeline, encoder if weights else None, INDICATOR_WEIGHTS[level], weights, {})


def _gold(splits: Splits[Marked], rows: Sequence[Labelled[Marked]]) -> np.ndarray:
    """Directions run in the order of the text."""
    gold = splits.numbers(rows)
    if are_directed(splits.labels):
        return np.where([row.item.is_reversed for row in rows], mirror_numbers(splits.labels)[gold], gold)
    return gold


def examples(
    featuriser: Featuriser, splits: Splits[Marked], rows: Sequence[Labelled[Marked]], learn: bool
) -> LabelledExamples:
    inputs = featuriser.inputs(featuriser.parse([row.item for row in rows]), learn)
    return LabelledExamples(inputs, _gold(splits, rows))


def marker(
    language: LanguageModel, splits: Splits[Marked], context: int, optimization: Optimization, seed: int
) -> tuple[FineTuner, PromptData]:
    def read(rows: Sequence[Labelled[Marked]]) -> tuple[Any, np.ndarray]:
        prompts = marked_prompts(language, [row.item for row in rows], are_directed(splits.labels), context)
        return prompts, _gold(splits, rows)

    tuner = FineTuner(language.network, optimization, "val_macro_f1", partial(macro_f1_of_numbers, splits.labels))
    return tuner, PromptData(splits, read, optimization.batch_size, seed)


class SentenceData(ExampleData):
    def __init__(self, featuriser: Featuriser, splits: Splits[Marked], batch_size: int, seed: int = 0) -> None:
        train = examples(featuriser, splits, splits.train, learn=True)
        self.words = torch.from_numpy(np.unique(train.inputs.phrases.words))
        super().__init__(train, examples(featuriser, splits, splits.validation, learn=False), batch_size, seed)


class Ranker(Classifier):
    network: RankingNetwork

    def __init__(self, network: RankingNetwork, optimization: Optimization, labels: Sequence[str]) -> None:
        super().__init__(network, optimization, "val_macro_f1", partial(macro_f1_of_numbers, labels))

    def criterion(self, scores: Tensor, labels: Tensor) -> Tensor:
        return ranking_loss(scores, labels, self.network.is_other.to(scores.device))


@contextmanager
def saving_model(folder: Path, name: str, splits: Splits[Marked], **settings: Any) -> Iterator[Path]:
    """A folder for the model's own files. It keeps the test split, so that the run can be scored later."""
    shares = label_shares(splits.numbers(splits.train), len(splits.labels)).tolist()
    with saving(folder, "sentences", name, settings | {"labels": splits.labels, "shares": shares}) as target:
        columns = {"sentence": [str(row.item) for row in splits.test], "label": [row.label for row in splits.test]}
        pq.write_table(pa.table({key: pa.array(cells, pa.string()) for key, cells in columns.items()}), target / TEST)
        yield target
