import numpy as np
import pytest
from scipy.special import softmax

from relatum.training.calibration import among_candidates, fit_temperature, fit_weights
from relatum.training.labels import Labels

LABELS = Labels(["hypernym", "part", "random"])


def drawn(shares, size, seed=0):
    """Gold labels, and the exact log-likelihoods of a noisy sign of them."""
    random = np.random.default_rng(seed)
    gold = random.choice(3, size, p=shares)
    return gold, 2 * (2 * np.eye(3)[gold] + random.normal(size=(size, 3)))


def test_the_temperature_undoes_overconfidence():
    gold, scores = drawn([1 / 3] * 3, 5000)
    assert fit_temperature(3 * scores, gold) == pytest.approx(3, rel=0.1)


def test_a_scorer_that_knows_nothing_gets_no_weight():
    gold, scores = drawn([1 / 3] * 3, 5000)
    assert fit_weights([scores / 2, drawn([1 / 3] * 3, 5000, seed=1)[1]], gold) == pytest.approx([2, 0], abs=0.15)


def test_probabilities_among_candidates_are_those_of_bayes_rule():
    trained, true = [0.3, 0.2, 0.5], [0.02, 0.1, 0.88]
    _, scores = drawn(true, 30)
    corrected = among_candidates(softmax(scores + np.log(trained), axis=1), LABELS, trained, true)
    np.testing.assert_allclose(corrected, softmax(scores + np.log(true), axis=1))


@pytest.mark.parametrize("true", [None, [0.6, 0.3, 0.1]])
def test_no_relation_becomes_likelier_and_no_candidate_depends_on_the_others(true):
    trained, (_, scores) = [0.1, 0.1, 0.8], drawn([0.6, 0.3, 0.1], 200)
    chances = softmax(scores + np.log(trained), axis=1)
    corrected = among_candidates(chances, LABELS, trained, true)
    assert (corrected[:, 2] >= chances[:, 2] - 1e-12).all()
    for count in (0, 1):
        np.testing.assert_allclose(among_candidates(chances[:count], LABELS, trained, true), corrected[:count])
