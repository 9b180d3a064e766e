"""The ranking model: a network over the SVM's features that fine-tunes the encoder and its vectors."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from relatum.patterns.encoders import Encoder
from relatum.sentences.inputs import SentenceBatch, embed
from relatum.training.row_adam import RowTable

SCALE, GOLD_MARGIN, RIVAL_MARGIN = 2.0, 2.5, 0.5


def ranking_loss(scores: Tensor, labels: Tensor, is_other: Tensor) -> Tensor:
    """After dos Santos, Xiang and Zhou (2015). Other has no score: it is no rival, and drops the first term."""
    is_gold = F.one_hot(labels, scores.shape[1]).bool()
    rival = scores.masked_fill(is_gold | is_other, -torch.inf).max(dim=1).values
    own = F.softplus(SCALE * (GOLD_MARGIN - scores[is_gold])) * ~is_other[labels]
    return (own + F.softplus(SCALE * (RIVAL_MARGIN + rival))).mean()


class RankingNetwork(nn.Module):
    """Other's column is always zero, so it wins just when every relation's score is negative."""

    vectors: Tensor
    tuned_rows: Tensor
    group_weights: Tensor
    is_other: Tensor

    def __init__(
        self,
        encoder: Encoder,
        vectors: Tensor,
        tuned_words: Tensor,
        group_weights: list[float],
        indicators: int,
        is_other: list[bool],
        hidden: int,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.encoder, self.dropout = encoder, dropout
        rows = torch.full((len(vectors),), -1).index_copy_(0, tuned_words, torch.arange(len(tuned_words)))
        self.register_buffer("tuned_words", tuned_words)
        buffers = {
            "vectors": vectors,
            "tuned_rows": rows,
            "group_weights": torch.tensor(group_weights),
            "is_other": torch.tensor(is_other),
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)
        self.changes = RowTable(max(1, len(tuned_words)), vectors.shape[1])  # to the pretrained vectors
        self.from_indicators = RowTable(indicators, hidden)
        self.from_vectors = nn.Linear(len(group_weights) * vectors.shape[1], hidden)
        self.output = nn.Linear(hidden, len(is_other))

    def forward(self, batch: SentenceBatch) -> Tensor:
        rows = self.tuned_rows[batch.vocabulary]
        vectors = self.vectors[batch.vocabulary] + self.changes(rows.clamp(min=0)) * (rows >= 0)[:, None]
        dense = embed(batch, self.encoder, vectors, self.group_weights)
        used, local = batch.indicators.unique(return_inverse=True)
        values = F.dropout(batch.values, self.dropout, self.training)
        sparse = F.embedding_bag(
            local, self.from_indicators(used), batch.indicator_offsets, mode="sum", per_sample_weights=values
        )
        hidden = self.from_vectors(F.dropout(dense, self.dropout, self.training)) + sparse
        return self.output(F.dropout(F.relu(hidden), self.dropout, self.training)) * ~self.is_other
