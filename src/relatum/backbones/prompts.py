"""From a text with two marked spans to tensors, the same way in training and in prediction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from relatum.backbones.packs import cut
from relatum.backbones.tokens import Tokens
from relatum.runtime.errors import RelatumError

MAX_SPAN, MAX_BETWEEN = 24, 96  # tokens; more are cut from the middle
WORDING = "the relation between", "and", "."  # before, between and after a pair's terms


class Prompt(NamedTuple):
    tokens: list[int]
    x: range
    y: range


@dataclass
class PromptBatch:
    tokens: Tensor  # [prompts, longest]
    mask: Tensor
    pooling: Tensor  # [prompts, 3, longest]: the weights that average the whole text, x and y
    readings: int = 1  # consecutive prompts that stand for one item


class Prompts:
    """Each item has the same number of readings, all of one length. Training takes one of them at
    a time, and prediction averages them."""

    def __init__(self, readings: Sequence[Sequence[Prompt]], padding: int) -> None:
        self.readings, self.padding = readings, padding
        self.lengths = np.array([len(prompts[0].tokens) for prompts in readings], np.int64)

    def batch(self, items: np.ndarray, epoch: int | None = None) -> PromptBatch:
        chosen = [self.readings[item] for item in items.tolist()]
        if epoch is not None:
            chosen = [[own[(item + epoch) % len(own)]] for item, own in zip(items.tolist(), chosen, strict=True)]
        prompts = [prompt for own in chosen for prompt in own]
        tokens = np.full((len(prompts), self.lengths[items].max()), self.padding)
        pooling = np.zeros((len(prompts), 3, tokens.shape[1]), np.float32)
        for row, (own, x, y) in enumerate(prompts):
            tokens[row, : len(own)] = own
            for place, span in enumerate((range(len(own)), x, y)):
                pooling[row, place, span.start : span.stop] = 1 / len(span)
        arrays = tokens, (pooling[:, 0] > 0).astype(np.int64), pooling
        tokens_, mask, pooling_ = map(torch.from_numpy, arrays)
        return PromptBatch(tokens_, mask, pooling_, len(chosen[0]))


class Prompter:
    """Users' text is tokenised piece by piece and never read for special tokens, so it cannot pose as a mark."""

    def __init__(self, tokens: Tokens, wording: Sequence[str] | None = None) -> None:
        if tokens.start is None or tokens.end is None or tokens.padding is None:
            raise RelatumError("This model is no text encoder of BERT's kind, which a backbone must be.")
        self.tokens, self.start, self.end, self.padding = tokens, tokens.start, tokens.end, tokens.padding
        self.wording = wording

    def _tokens(self, texts: Iterable[str]) -> dict[str, list[int]]:
        distinct = list(dict.fromkeys(texts))
        spaced = [f" {' '.join(text.split())}".rstrip() for text in distinct]
        return {text: row.ids for text, row in zip(distinct, self.tokens.split(spaced), strict=True)}

    def _span(self, tokens: list[int]) -> list[int]:
        return cut(tokens, MAX_SPAN) or [self.tokens.unknown or self.end]

    def _prompt(self, parts: Sequence[list[int]], y_first: bool) -> Prompt:
        tokens, spans = [self.start], []
        for part in parts:
            spans.append(range(len(tokens), len(tokens) + len(part)))
            tokens += part
        return Prompt([*tokens, self.end], *(spans[3:0:-2] if y_first else spans[1:4:2]))

    def pairs(self, pairs: Sequence[tuple[str, str]]) -> Prompts:
        """The two terms in the wording or, without one, with a separator and in both orders."""
        tokens = {term: self._span(own) for term, own in self._tokens(t for pair in pairs for t in pair).items()}
        if self.wording:
            before, between, after = map(self._tokens(self.wording).__getitem__, self.wording)
            worded = ((before, tokens[x], between, tokens[y], after) for x, y in pairs)
            return Prompts([[self._prompt(parts, y_first=False)] for parts in worded], self.padding)
        readings = [
            [
                self._prompt(([], tokens[x], [self.end], tokens[y], []), y_first=False),
                self._prompt(([], tokens[y], [self.end], tokens[x], []), y_first=True),
            ]
            for x, y in pairs
        ]
        return Prompts(readings, self.padding)

    def sentences(self, sentences: Sequence[tuple[Sequence[str], bool]], context: int) -> Prompts:
        """Each is the text before, in, between, in and after the spans, and whether y comes first.

        x stands between @ signs and y between # signs (Zhou and Chen 2022), with `context` tokens outside them.
        """
        tokens = self._tokens(["@", "#", *(part for parts, _ in sentences for part in parts)])
        readings = []
        for parts, y_first in sentences:
            before, first, between, second, after = (tokens[part] for part in parts)
            a, b = (tokens[sign] for sign in ("#@" if y_first else "@#"))
            marked = a + self._span(first) + a, cut(between, MAX_BETWEEN), b + self._span(second) + b
            kept = before[max(0, len(before) - context) :], *marked, after[:context]
            readings.append([self._prompt(kept, y_first)])
        return Prompts(readings, self.padding)
