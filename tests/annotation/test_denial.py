import pytest

from relatum.annotation.modality import DENIAL_CUES, denies_a_link
from relatum.annotation.pipelines import DEFAULT_PIPELINE, find_pipeline
from relatum.annotation.shards import annotate_piece, text_pieces
from relatum.annotation.trees import Trees
from relatum.pairs.path_index import PathIndex
from relatum.pairs.token_store import TokenStore

DENIED = [
    "The fire was not caused by the heater.",
    "The heater never caused a fire.",
    "No heater caused the fire.",
    "There is no evidence that the heater caused the fire.",
    "It is not true that the heater caused the fire.",
    "The landlord denied that the heater caused the fire.",
    "The heater failed to start a fire.",
    "The fire was caused by a candle, not by the heater.",
]
ASSERTED = [
    "The fire was caused by the heater.",
    "The heater caused a fire, but nobody was hurt.",
    "The fire caused by the heater did not spread.",
    "The heater not only caused a fire but also leaked.",
    "Nobody doubts it: the heater caused the fire.",
]


@pytest.mark.parametrize("sentence", DENIED + ASSERTED)
def test_a_denied_link_is_left_out(sentence):
    text = annotate_piece(next(iter(text_pieces([sentence]))), find_pipeline(DEFAULT_PIPELINE), True, None, False)
    t, is_denied = Trees(text), sentence in DENIED
    assert denies_a_link(t, t.word.index("heater"), t.word.index("fire")) == is_denied
    assert not is_denied or DENIAL_CUES & {*t.word, *t.lemma}
    bags = PathIndex(TokenStore.of(text), only_asserted=True).bags([("heater", "fire")], 10)
    assert (bags.offsets[-1] == 0) == is_denied
