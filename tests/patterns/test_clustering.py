"""`cluster`, with a judge whose verdicts are known, and `builtin:patterns`."""

import itertools
import random

import numpy as np
import pytest

import relatum
from relatum.backbones.entailment import Entailment
from relatum.patterns import clustering

# Each phrase's relation, and whether its subject is that relation's second argument.
MEANINGS = {
    "bought": ("buy", False), "acquired": ("buy", False), "took over": ("buy", False),
    "was acquired by": ("buy", True), "was sold to": ("buy", True),
    "increases": ("raise", False), "raises": ("raise", False), "reduces": ("lower", False), "lowers": ("lower", False),
    "is the parent of": ("parent", False), "is the child of": ("parent", True), "does not increase": ("keep", False),
}  # fmt: skip


@pytest.fixture(scope="module")
def model():
    return relatum.load("builtin:patterns")


@pytest.fixture
def questions(monkeypatch):
    asked = []

    def meaning(statement):
        relation, is_turned = MEANINGS[statement[2:-3]]
        return relation, is_turned != statement.startswith("Y")

    def logits(self, pairs):
        asked.extend(pairs)
        return np.array([[6, 0, -6] if meaning(a) == meaning(b) else [-6, 0, 6] for a, b in pairs], "f").reshape(-1, 3)

    monkeypatch.setattr(Entailment, "logits", logits)
    return asked


@pytest.mark.parametrize("seed", range(5))
def test_groups_and_inverses_are_never_more_than_the_judge_allows(model, questions, seed):
    phrases = random.Random(seed).choices(list(MEANINGS), k=40)
    groups = {group.name: group for group in model.cluster(phrases)}
    assert sorted(member for group in groups.values() for member in group.members) == sorted(set(phrases))
    assert len(groups) < len(set(phrases))
    for name, group in groups.items():
        assert {MEANINGS[member] for member in group.members} == {MEANINGS[name]}
        assert group.count == sum(map(phrases.count, group.members))
        if group.inverse:
            assert MEANINGS[group.inverse] == (MEANINGS[name][0], not MEANINGS[name][1])
            assert groups[group.inverse].inverse == name


def test_the_order_of_the_phrases_changes_nothing(model, questions):
    assert model.cluster(list(MEANINGS)) == model.cluster(list(MEANINGS)[::-1])


def test_past_the_limit_only_the_most_mentioned_are_judged(model, questions, monkeypatch, caplog):
    monkeypatch.setattr(clustering, "BUDGET", clustering.BUDGET._replace(relations=2))
    model.cluster(["bought", "bought", "acquired", "acquired", "raises", "increases"])
    assert {statement[2:-3] for statement in itertools.chain(*questions)} == {"bought", "acquired"}
    assert "2 most mentioned" in caplog.text


def test_without_a_judge_only_certain_variants_merge(model, questions):
    phrases = ["causes", "caused", "caused", "is caused by", "never causes", "leads to", "causes qwxz", "?"]
    first, *others = model.cluster(phrases, rerank="none")
    assert (first.name, first.members, first.count, first.inverse) == (
        "caused",
        ["caused", "causes"],
        3,
        "is caused by",
    )
    assert [len(group.members) for group in others] == [1] * 5
    assert not questions
    assert model.cluster([]) == []


def test_the_builtin_encoder_knows_direction_and_opposites(model):
    first = ["led to", "X causes Y", "X causes Y", "increases the risk of"]
    same, turned, passive, opposite = model.similarity(
        first, ["caused", "Y causes X", "Y is caused by X", "reduces the risk of"]
    )
    assert min(same, passive) > max(turned, opposite) + 0.2
