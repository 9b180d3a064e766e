"""No composition."""

from torch import Tensor

from relatum.patterns.encoders.base import Encoder, PatternBatch
from relatum.training.row_adam import RowTable


class NoComp(Encoder):
    """A vector for each pattern of the corpus, and zeros for any other."""

    def __init__(self, dim: int, patterns: int = 0) -> None:
        super().__init__(dim)
        self.table = RowTable(max(1, patterns), dim)

    def compose(self, vectors: Tensor, batch: PatternBatch) -> Tensor:
        return self.table(batch.rows.clamp(min=0)) * (batch.rows >= 0)[:, None]


ENCODERS = {"nocomp": NoComp}
