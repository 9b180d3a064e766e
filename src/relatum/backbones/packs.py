"""A sentence encoded once for all the pairs of spans that are marked in it.

Each pair adds two markers after the text: copies of its spans' last tokens, at those tokens' positions. They see the
text and each other, and nothing else sees them, so no pair's states depend on another pair (Zhong and Chen 2021).
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import numpy as np

from relatum.backbones.tokens import Inputs, Tokens, padded

MAX_TEXT = 160  # tokens; of a longer sentence, a pair reads only what is near it
MAX_PARTS = 24, 24, 60, 24, 24  # tokens then kept before, in, between, in and after the spans
MAX_PAIRS = 24  # in one pack
NEAR = 3  # tokens on each side that count among the words that join a pair
SPANS = 5  # of a pair: the first, the second, the words that join them and, if it has markers, each of those
TOKEN_TYPES = 3  # text, and the two markers
Bounds = tuple[int, int, int, int]  # where the two spans start and end


@dataclass
class PackBatch:
    inputs: Inputs
    pairs: np.ndarray  # the places of the pairs in it
    members: np.ndarray  # each of their spans' tokens, end to end, counted through the batch
    starts: np.ndarray  # [pairs, spans]: where each span begins in `members`

    def pool(self, states: np.ndarray) -> np.ndarray:
        sums = np.add.reduceat(states.reshape(-1, states.shape[-1])[self.members], self.starts.ravel())
        sizes = np.diff(self.starts.ravel(), append=len(self.members)).astype(np.float32)
        return np.asarray(sums / sizes[:, None]).reshape(*self.starts.shape, -1)


class Packs:
    """Each pair is given as the text before, in, between, in and after its spans."""

    def __init__(self, tokens: Tokens, pairs: Sequence[Sequence[str]], markers: bool) -> None:
        self.tokens, self.markers = tokens, markers
        texts = ["".join(parts) for parts in pairs]
        distinct = list(dict.fromkeys(texts))
        split = {
            text: (row.ids, [start for start, _ in offsets], [end for _, end in offsets])
            for text, row in zip(distinct, tokens.split(distinct), strict=True)
            for offsets in [row.offsets]
        }
        shared: dict[tuple[int | None, ...], dict[Bounds, list[int]]] = {}
        for place, (text, parts) in enumerate(zip(texts, pairs, strict=True)):
            ids, bounds = _window(*split[text], parts)
            shared.setdefault((tokens.start, *ids, tokens.end), {}).setdefault(bounds, []).append(place)
        self.packs = [
            (ids, listed[start : start + MAX_PAIRS])
            for ids, own in shared.items()
            for listed in [list(own.items())]
            for start in range(0, len(listed), MAX_PAIRS)
        ]
        self.lengths = np.array([len(ids) + 2 * markers * len(own) for ids, own in self.packs], np.int64)

    def batch(self, items: np.ndarray) -> PackBatch:
        width, packs = int(self.lengths[items].max()), [self.packs[item] for item in items.tolist()]
        ids, positions, types, owners, pairs, spans = [], [], [], [], [], []
        for row, (text, own) in enumerate(packs):
            copied = [end - 1 for bounds, _ in own for end in bounds[1::2]] if self.markers else []
            ids.append([token or 0 for token in (*text, *(text[place] for place in copied))])
            positions.append([*range(len(text)), *copied])
            types.append([0] * len(text) + [1, 2] * (len(copied) // 2))
            owners.append([0] * len(text) + [1 + n // 2 for n in range(len(copied))])
            for number, ((a, b, c, d), places) in enumerate(own):
                marker = len(text) + 2 * number
                joining = [*range(max(1, a - NEAR), a), *range(b, c), *range(d, min(len(text), d + NEAR))]
                groups = [range(a, b), range(c, d), joining or [0], *([[marker], [marker + 1]] * self.markers)]
                pairs += places
                spans += [[row * width + token for token in group] for group in groups] * len(places)
        owner = padded(owners, -1)
        inputs = {"input_ids": padded(ids, self.tokens.padding or 0), "attention_mask": (owner == 0).astype(np.int64)}
        if self.markers:
            inputs["attention_mask"] = ((owner[:, None] == 0) | (owner[:, None] == owner[:, :, None]))[:, None]
            inputs["position_ids"] = padded(positions)
        if self.markers or self.tokens.has_types:
            inputs["token_type_ids"] = padded(types)
        starts = np.array([0, *accumulate(map(len, spans[:-1]))]).reshape(len(pairs), -1)
        return PackBatch(inputs, np.array(pairs), np.fromiter(chain.from_iterable(spans), np.int64), starts)


def _window(ids: list[int], starts: list[int], ends: list[int], parts: Sequence[str]) -> tuple[list[int], Bounds]:
    """The tokens that a pair reads, and its spans among them, counting the special token that goes before."""
    a, b, c, d = accumulate(map(len, parts[:4]))
    edges = [bisect_right(ends, a), bisect_left(starts, b), bisect_right(ends, c), bisect_left(starts, d)]
    if len(ids) > MAX_TEXT:
        before, *inner, after = (ids[low:high] for low, high in pairwise([0, *edges, len(ids)]))
        kept = [before[-MAX_PARTS[0] :], *map(cut, inner, MAX_PARTS[1:]), after[: MAX_PARTS[-1]]]
        ids, edges = list(chain.from_iterable(kept)), list(accumulate(map(len, kept[:4])))
    a, b, c, d = edges
    return ids, (a + 1, max(a + 1, b) + 1, c + 1, max(c + 1, d) + 1)  # a span that has no token takes the next


def cut[T](items: list[T], limit: int) -> list[T]:
    """From the middle."""
    return items if len(items) <= limit else items[: limit // 2] + items[-limit // 2 :]
