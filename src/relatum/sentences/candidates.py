"""The pairs of mentions in parsed text that a sentence model is asked about."""

from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np

from relatum.annotation.annotated import Annotated
from relatum.annotation.mentions import find_mentions
from relatum.annotation.modality import DENIAL_CUES, denies_a_link
from relatum.annotation.trees import Trees
from relatum.sentences.marks import Marked

MAX_STEPS = 4  # along the tree; marked entities are seldom further apart
MAX_GAP = 12  # tokens between the entities
MAX_SENTENCE = 120  # tokens; what is longer is a list or a table


def candidate_pairs(text: Annotated) -> Iterator[tuple[int, range, range, Marked]]:
    """Mentions that stand near each other in a tree, unless it denies what joins them.

    Each pair comes with its sentence, and its tokens through the whole text.
    """
    found = find_mentions(text, t := Trees(text))
    bounds = pairwise(np.searchsorted(found[:, 1], text.offsets).tolist())
    for number, ((start, end), (low, high)) in enumerate(zip(t.sentences, bounds, strict=True)):
        if end - start >= MAX_SENTENCE or high - low < 2:
            continue
        sentence, heads = t.text((start, end)), t.head
        mentions = [
            (range(first, head + 1), (t.start[first] - t.start[start], t.end[head] - t.start[start]))
            for first, head in found[low:high].tolist()
            if t.word[first][0].isalpha()
        ]
        may_deny = not DENIAL_CUES.isdisjoint(t.lemma[start : end + 1] + t.word[start : end + 1])
        above = {tokens: _ancestors(tokens[-1], heads) for tokens, _ in mentions}
        for (a, a_span), (b, b_span) in combinations(mentions, 2):
            steps = (above[a][token] + above[b][token] for token in above[a].keys() & above[b].keys())
            is_near = 0 <= b.start - a.stop <= MAX_GAP and min(steps, default=MAX_STEPS + 1) <= MAX_STEPS
            if is_near and not (may_deny and denies_a_link(t, a[-1], b[-1])):
                yield number, a, b, Marked.at(sentence, a_span, b_span)


def _ancestors(token: int, heads: list[int]) -> dict[int, int]:
    steps = {token: 0}
    while heads[token] != token and len(steps) <= MAX_STEPS:
        token = heads[token]
        steps[token] = len(steps)
    return steps
