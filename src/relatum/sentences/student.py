"""A saved student: a small transformer that reads each sentence once, and needs no parse and no PyTorch."""

from collections.abc import Sequence

import numpy as np
import safetensors.numpy

from relatum.backbones.packs import Packs
from relatum.backbones.runner import FOLDER, HEAD, Runner
from relatum.records import Evidence
from relatum.sentences.marks import Marked
from relatum.sentences.model import SentenceModel
from relatum.storage.model_folder import SavedModel


def y_first(sentences: Sequence[Marked], is_directed: bool) -> np.ndarray:
    """Labels with a direction are mirrored in place of the entities, so the first is then always x."""
    return np.array([sentence.is_reversed and not is_directed for sentence in sentences], np.int64)


class StudentModel(SentenceModel):
    def __init__(self, saved: SavedModel) -> None:
        super().__init__(saved)
        self.runner, self.head = (
            Runner(str(self.folder / FOLDER), packed=True),
            safetensors.numpy.load_file(self.folder / HEAD),
        )

    def read(self, sentences: Sequence[Marked]) -> tuple[np.ndarray, list[Evidence]]:
        return self.scores(sentences), [sentence.evidence() for sentence in sentences]

    def scores(self, sentences: Sequence[Marked]) -> np.ndarray:
        scores = np.zeros((len(sentences), 2, len(self.labels)), np.float32)
        packs = Packs(self.runner.tokens, [sentence.parts for sentence in sentences], markers=True)
        for pairs, spans in self.runner.spans(packs, "Reading"):
            # einsum, because the threads that BLAS leaves spinning would slow the next batch.
            own = np.einsum("pf,lf->pl", spans.reshape(len(pairs), -1), self.head["weight"]) + self.head["bias"]
            scores[pairs] = own.reshape(len(pairs), 2, -1)
        return scores[np.arange(len(sentences)), y_first(sentences, self.is_directed)]
