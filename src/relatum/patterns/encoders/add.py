"""The mean of the word vectors."""

import torch.nn.functional as F
from torch import Tensor

from relatum.patterns.encoders.base import Encoder, PatternBatch


class Add(Encoder):
    def compose(self, vectors: Tensor, batch: PatternBatch) -> Tensor:
        return F.embedding_bag(batch.words, vectors, batch.offsets, mode="mean")


ENCODERS = {"add": Add}
