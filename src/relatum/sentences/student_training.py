"""What a student of marked sentences learns from, whether `marker` teaches it or an entailment model."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from relatum.annotation.annotated import WHOLE, Annotated
from relatum.annotation.shards import CorpusSettings, annotate
from relatum.backbones.packed_classifier import PairReadings
from relatum.backbones.packs import Packs
from relatum.backbones.tokens import Tokens
from relatum.sentences.candidates import candidate_pairs
from relatum.sentences.marks import Marked
from relatum.sentences.student import y_first
from relatum.storage.cache import in_use
from relatum.training.classifier import LabelledBatch


class PackedExamples:
    """An item is a sentence, with all the pairs that are marked in it."""

    def __init__(self, tokens: Tokens, is_directed: bool, sentences: Sequence[Marked], targets: np.ndarray) -> None:
        self.packs = Packs(tokens, [sentence.parts for sentence in sentences], markers=True)
        self.lengths, self.y_first, self.targets = self.packs.lengths, y_first(sentences, is_directed), targets

    def __len__(self) -> int:
        return len(self.lengths)

    def batch(self, items: np.ndarray, epoch: int, random: np.random.Generator) -> LabelledBatch:
        packs = self.packs.batch(items)
        return LabelledBatch(
            PairReadings(packs, self.y_first[packs.pairs]), torch.from_numpy(self.targets[packs.pairs])
        )


@in_use()
def sampled_pairs(corpus: CorpusSettings, count: int, seed: int) -> list[Marked]:
    """About `count` candidates, sentence by sentence, from shards and sentences taken at random."""
    draw, sentences = random.Random(seed), dict[str, list[Marked]]()
    shards: list[Path] = list(annotate(corpus, parse=True).shards)
    for shard in draw.sample(shards, len(shards)):
        own: dict[int, list[Marked]] = {}
        for sentence, _, _, marked in candidate_pairs(Annotated.read(shard, WHOLE)):
            own.setdefault(sentence, []).append(marked)
        sentences |= {"".join(pairs[0].parts): pairs for pairs in own.values()}
        if sum(map(len, sentences.values())) >= 4 * count:
            break
    return [marked for pairs in draw.sample(list(sentences.values()), len(sentences)) for marked in pairs][:count]
