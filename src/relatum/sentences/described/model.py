"""A saved model of described relations."""

__lazy_modules__ = ["relatum.sentences.parsing"]

import re
from collections.abc import Callable, Sequence

import numpy as np
import safetensors.numpy

from relatum.annotation.modality import DENIAL_CUES
from relatum.backbones.entailment import Entailment
from relatum.records import Evidence
from relatum.sentences.described.judge import Judge
from relatum.sentences.described.schema import Described
from relatum.sentences.marks import Marked
from relatum.sentences.model import SentenceModel
from relatum.sentences.parsing import denied
from relatum.sentences.student import StudentModel
from relatum.storage.model_folder import SavedModel

WEIGHTS = "weights.safetensors"
DENIED = 4.0  # how far `none` is put above every relation in a sentence that denies the link
_STEMS = "|".join(rf"{cue.rstrip('ey')}\w*" if len(cue) > 3 else cue for cue in sorted(DENIAL_CUES))
MAY_DENY = re.compile(rf"\b({_STEMS}|cannot)\b|n['’]t\b", re.IGNORECASE)


class DescribedModel(SentenceModel):
    """It asks the entailment model or, if it was made with a corpus, the student that learnt from that."""

    def __init__(self, saved: SavedModel) -> None:
        super().__init__(saved)
        self._scores: Callable[[Sequence[Marked]], np.ndarray]
        if saved.settings["backbone"]:
            self._scores = StudentModel(saved).scores
        else:
            relations = [Described(**own) for own in saved.settings["relations"]]
            fitted = safetensors.numpy.load_file(self.folder / WEIGHTS)
            self._scores = Judge(
                relations, Entailment(saved.settings["judge"]), saved.settings["encoder"], fitted
            ).scores

    def read(self, sentences: Sequence[Marked]) -> tuple[np.ndarray, list[Evidence]]:
        scores = self._scores(sentences)
        self._deny(scores, sentences)
        return scores, [sentence.evidence() for sentence in sentences]

    def _deny(self, scores: np.ndarray, sentences: Sequence[Marked]) -> None:
        """Only a sentence that has both a relation and a word of denial is parsed. Candidates have been checked."""
        related = np.flatnonzero(scores[:, :-1].max(axis=1) > scores[:, -1]).tolist()
        if doubted := [
            row for row in related if not sentences[row].phrase and MAY_DENY.search("".join(sentences[row].parts))
        ]:
            rows = np.array(doubted)[denied([sentences[row] for row in doubted], self.pipeline)]
            scores[rows, -1] = scores[rows].max(axis=1) + DENIED
