"""Proposing entity pairs in raw text."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from relatum.arrays import offsets_of
from relatum.corpus.annotated import Annotated
from relatum.sentences.marks import Marked

MAX_STEPS = 4  # along the tree; marked entities are seldom further apart
MAX_GAP = 12  # tokens between the entities
MAX_SENTENCE = 120  # tokens; what is longer is a list or a table
Proposal = tuple[range, range, Marked]  # the entities' tokens, counted through the whole text


def propose(text: Annotated) -> Iterator[Proposal]:
    """Pairs of nouns, with their compound modifiers, that stand near each other in a sentence's tree."""
    assert text.head is not None
    words, pos, deps = (text[name].strings() for name in ("word", "pos", "dep"))
    heads = (text.head + np.arange(text.tokens)).tolist()
    letters = offsets_of(text["word"].map(lambda word: len("".join(word.split())))).tolist()
    for sentence, start, end in zip(text.text, text.offsets.tolist(), text.offsets[1:].tolist(), strict=False):
        places = [place for place, letter in enumerate(sentence) if not letter.isspace()]
        if end - start > MAX_SENTENCE:
            continue
        if len(places) != letters[end] - letters[start]:  # annotated files may spell a sentence otherwise
            sentence = " ".join(words[start:end])
            places = [place for place, letter in enumerate(sentence) if not letter.isspace()]
        mentions = []
        for token in range(start, end):
            if pos[token] in ("NOUN", "PROPN") and deps[token] != "compound" and words[token][0].isalpha():
                first = token
                while (
                    first > start
                    and deps[first - 1] == "compound"
                    and first <= heads[first - 1] <= token
                    and pos[first - 1] in ("NOUN", "PROPN")
                ):
                    first -= 1
                span = (places[letters[first] - letters[start]], places[letters[token + 1] - letters[start] - 1] + 1)
                mentions.append((range(first, token + 1), span, _ancestors(token, heads)))
        for (a, a_span, above_a), (b, b_span, above_b) in combinations(mentions, 2):
            steps = min(
                (above_a[token] + above_b[token] for token in above_a.keys() & above_b.keys()), default=MAX_STEPS + 1
            )
            if steps <= MAX_STEPS and b.start - a.stop <= MAX_GAP:
                yield a, b, Marked.at(sentence, a_span, b_span)


def _ancestors(token: int, heads: list[int]) -> dict[int, int]:
    steps = {token: 0}
    while heads[token] != token and len(steps) <= MAX_STEPS:
        token = heads[token]
        steps[token] = len(steps)
    return steps
