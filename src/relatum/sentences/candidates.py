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
_WITH_ANY = {"aux", "auxpass", "neg", "prt", "case"}  # children that a phrase keeps beside the path
_WITH_INNER = _WITH_ANY | {"dobj", "attr", "acomp", "oprd", "compound", "amod"}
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
            if not (0 <= b.start - a.stop <= MAX_GAP and (shared := [n for n in above[a] if n in above[b]])):
                continue
            top = shared[0]
            if above[a][top] + above[b][top] <= MAX_STEPS and not (may_deny and denies_a_link(t, a[-1], b[-1])):
                path = {token for own in (above[a], above[b]) for token, steps in own.items() if steps <= own[top]}
                yield number, a, b, Marked.at(sentence, a_span, b_span, phrase=_phrase(t, a, b, path, top))


def _phrase(t: Trees, a: range, b: range, path: set[int], top: int) -> str:
    """What the sentence says of two mentions alone: "{0} is caused by {1}", "{0} , founder of {1}"."""
    replaced = {t.head[token] for token in path - {top} if t.dep[token] in ("conj", "appos")} - {top, a[-1], b[-1]}
    kept = {token for token in path if token not in replaced or t.pos[token] in ("VERB", "AUX")}
    for token in list(kept):
        wanted = _WITH_ANY if token in (a[-1], b[-1]) else _WITH_INNER
        is_joining = any(t.dep[child] == "conj" and child in path for child in t.children(token))
        kept.update(c for c in t.children(token) if t.dep[c] in wanted or (is_joining and t.dep[c] == "cc"))
    words = []
    for token in sorted(kept - {*a[:-1], *b[:-1]}):
        if t.dep[token] == "appos" and token != top and t.head[token] in kept:
            words.append("is" if len(path) == 2 else ",")
        own = t.word[token].replace("{", "{{").replace("}", "}}")
        words.append("{0}" if token == a[-1] else "{1}" if token == b[-1] else own)
    return " ".join(words)


def _ancestors(token: int, heads: list[int]) -> dict[int, int]:
    steps = {token: 0}
    while heads[token] != token and len(steps) <= MAX_STEPS:
        token = heads[token]
        steps[token] = len(steps)
    return steps
