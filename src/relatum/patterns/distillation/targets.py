"""From mined patterns to what the student should give for them: first vectors, then cosines of pairs."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le

from relatum.annotation.wordnet import antonyms
from relatum.backbones.entailment import Entailment
from relatum.patterns.distillation import candidates, teachers
from relatum.patterns.distillation.student import TargetExamples, cosine_for
from relatum.patterns.lexicon import Phrases
from relatum.patterns.slots import statement
from relatum.patterns.windows import Windows
from relatum.runtime.arrays import unit_length
from relatum.vectors.table import resize

log = logging.getLogger(__name__)

MAX_PAIRS = 5_000_000
PAIRS_PER_PATTERN = 8  # at most, so that a small corpus is quick
FROM_MORE_TEXT, MORE_TEXT_WEIGHT = 3000, 50  # patterns of each further corpus, and what a mention there counts for
OWN_REVERSES = 8000  # patterns that are also judged against themselves, with X and Y exchanged
SHARE_BY_RULE = 0.07  # of the judged pairs, for each kind of pair that needs no judge
SAME, OPPOSITE = 12.0, -12.0  # as log-odds


@dataclass(frozen=True)
class Teachers:
    encoder: str  # a sentence encoder that is used by the mean of its states
    entailment: str
    patterns: Annotated[int, Gt(1), Le(500_000)]  # the corpus's most frequent
    pairs: Annotated[int, Gt(1), Le(MAX_PAIRS)]
    swapped_pairs: Annotated[int, Ge(0), Le(MAX_PAIRS)] = 0  # "X p Y" against "Y q X"


@dataclass(frozen=True)
class Targets:
    texts: list[str]  # the lemmas of each phrase; those from the corpora come first, the most frequent first
    written: list[str]  # of those from the corpora
    counts: np.ndarray
    words: list[str]  # that the phrases' numbers stand for
    patterns: TargetExamples
    pairs: TargetExamples


def prepare(
    corpora: Sequence[Windows],
    index: Mapping[str, int],
    dim: int,
    settings: Teachers,
    excluded: Collection[frozenset[str]],
) -> Targets:
    """No pair in `excluded` is taught, in either order. `index` ranks the first corpus's words by frequency."""
    main, size = corpora[0], settings.patterns
    found = dict(zip(main.patterns[:size], zip(main.written, main.counts.tolist(), strict=True), strict=False))
    signatures = candidates.argument_signatures(main, len(found))
    for more in corpora[1:]:
        for text, spelt, count in zip(more.patterns[:FROM_MORE_TEXT], more.written, more.counts.tolist(), strict=False):
            if all(word in index and word.isalpha() for word in text.split(" ")):
                first, before = found.get(text, (spelt, 0))
                found[text] = first, before + MORE_TEXT_WEIGHT * count
    texts, written, counts = list(found), [w for w, _ in found.values()], np.array([n for _, n in found.values()])
    vectors = teachers.sentence_vectors(settings.encoder, written)

    limits = (min(limit, PAIRS_PER_PATTERN * len(texts)) for limit in (settings.pairs, settings.swapped_pairs))
    views = unit_length(resize(vectors, candidates.WIDTH)), signatures
    straight, swapped = candidates.near_pairs(views, texts, index, counts, *limits)
    frequent = np.argsort(-counts, kind="stable")
    swapped = np.vstack([swapped, frequent[: min(OWN_REVERSES, len(swapped)), None].repeat(2, axis=1)])
    judged = [(a, b, False) for a, b in straight.tolist()] + [(a, b, True) for a, b in swapped.tolist()]
    log.info("Teaching %s patterns and %s pairs", f"{len(texts):,}", f"{len(judged):,}")
    asked = [(statement(written[a]), statement(written[b], is_swapped)) for a, b, is_swapped in judged]
    rows = [
        (*pair, odds)
        for pair, odds in zip(judged, Entailment(settings.entailment).log_odds(asked).tolist(), strict=True)
    ]

    number, ranked = {text: n for n, text in enumerate(texts)}, [texts[n] for n in frequent.tolist()]
    passives = candidates.passives(ranked)
    for pairs, is_swapped, odds in (
        (candidates.opposites(ranked, antonyms(), index), False, OPPOSITE),
        (candidates.negations(ranked, index), False, OPPOSITE),
        (passives, True, SAME),
        (passives, False, OPPOSITE),
    ):
        for a, b in pairs[: int(SHARE_BY_RULE * len(judged))]:
            rows.append((number.setdefault(a, len(number)), number.setdefault(b, len(number)), is_swapped, odds))
    listed = list(number)
    table = np.array([row for row in rows if frozenset((listed[row[0]], listed[row[1]])) not in excluded])
    words = sorted({word for text in listed for word in text.split(" ")}, key=index.__getitem__)
    own = {word: n for n, word in enumerate(words)}
    phrases = Phrases.of([[own[word] for word in text.split(" ")] for text in listed])
    imitated = np.vstack([unit_length(resize(vectors, dim)), np.zeros((1, dim), np.float32)])
    pair_targets = np.column_stack([table[:, 2], cosine_for(table[:, 3])]).astype(np.float32)
    return Targets(
        listed, written, counts, words,
        TargetExamples(phrases, imitated, np.arange(len(texts))[:, None], None),
        TargetExamples(phrases, imitated, table[:, :2].astype(np.int64), pair_targets),
    )  # fmt: skip
