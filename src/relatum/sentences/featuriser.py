"""The SVM's and the ranking model's view of a sentence, with all that must be saved to repeat it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch

from relatum.annotation import wordnet
from relatum.annotation.pipelines import find_pipeline
from relatum.patterns.model import PatternModel
from relatum.sentences.features import Extractor
from relatum.sentences.inputs import SentenceInputs, embed
from relatum.sentences.kernel import Points
from relatum.sentences.marks import Marked
from relatum.sentences.parsing import Parsed, parse
from relatum.sentences.ranking import RankingNetwork
from relatum.storage.model_folder import SavedModel, model_files, open_model
from relatum.storage.safe_writes import link
from relatum.training.labels import Labels

COLUMNS, ENCODER = "indicators.parquet", "encoder"
BATCH = 1000


@dataclass
class Featuriser:
    """All that stands between a marked sentence and a model's inputs."""

    extractor: Extractor
    pipeline: str
    encoder: PatternModel | None
    indicator_weights: dict[str, float]
    vector_weights: list[float]
    columns: dict[str, int]

    def parse(self, sentences: Sequence[Marked]) -> list[Parsed]:
        return parse(sentences, find_pipeline(self.pipeline), entity_types=self.extractor.level == "full")

    def inputs(self, sentences: Sequence[Parsed], learn: bool = False) -> SentenceInputs:
        """With `learn`, these sentences' indicators become the columns."""
        indicators = list(map(self.extractor.indicators, sentences))
        if learn:
            names = {f"{group}:{name}" for groups in indicators for group, listed in groups.items() for name in listed}
            self.columns = {name: column for column, name in enumerate(sorted(names))}
        words = list(map(self.extractor.words, sentences))
        return SentenceInputs(indicators, self.indicator_weights, self.columns, words, self.encoder)

    @torch.inference_mode()
    def points(self, inputs: SentenceInputs) -> Points:
        vectors = np.zeros((len(inputs), 0), np.float32)
        if self.encoder:
            table, weights = self.encoder.vectors.vectors, torch.tensor(self.vector_weights)
            batches = map(inputs.batch, np.array_split(np.arange(len(inputs)), -(-len(inputs) // BATCH)))
            vectors = torch.cat([embed(b, self.encoder.encoder, table[b.vocabulary], weights) for b in batches]).numpy()
        return Points(inputs.indicators, vectors, inputs.unseen)

    def ranking_network(
        self, tuned_words: torch.Tensor, labels: Labels, hidden: int, dropout: float = 0
    ) -> RankingNetwork:
        assert self.encoder
        return RankingNetwork(
            self.encoder.encoder, self.encoder.vectors.vectors, tuned_words, self.vector_weights,
            len(self.columns), labels.is_null.tolist(), hidden, dropout,
        )  # fmt: skip

    @property
    def settings(self) -> dict[str, Any]:
        weights = {"indicator_weights": self.indicator_weights, "vector_weights": self.vector_weights}
        return {
            "features": self.extractor.level,
            "directed": self.extractor.directed,
            "pipeline": self.pipeline,
        } | weights

    @property
    def labels(self) -> dict[str, Any]:
        """What sets its run apart in a table."""
        return {
            "dim": self.encoder and self.encoder.dim,
            "encoder": self.encoder and self.encoder.name,
            "features": self.extractor.level,
        }

    @property
    def credit(self) -> str | None:
        return f"The {self.encoder.name} model in {ENCODER}, and those that its card names" if self.encoder else None

    def write(self, folder: Path) -> None:
        pq.write_table(pa.table({"name": list(self.columns)}), folder / COLUMNS)
        for name in wordnet.FILES if self.extractor.wordnet else ():
            link(self.extractor.wordnet.folder / name, folder / name)  # type: ignore[union-attr]
        if self.encoder:
            (folder / ENCODER).mkdir()
            for path in filter(Path.is_file, model_files(self.encoder.folder)):
                link(path, folder / ENCODER / path.name)

    @classmethod
    def read(cls, saved: SavedModel) -> "Featuriser":
        settings, level = saved.settings, saved.settings["features"]
        extractor = Extractor(level, settings["directed"], wordnet.WordNet(saved.folder) if level == "full" else None)
        encoder = None if level == "basic" else PatternModel(open_model(saved.folder / ENCODER))
        names = pq.ParquetFile(saved.folder / COLUMNS).read()["name"].to_pylist()
        columns = {name: column for column, name in enumerate(names)}
        return cls(
            extractor, settings["pipeline"], encoder, settings["indicator_weights"], settings["vector_weights"], columns
        )
