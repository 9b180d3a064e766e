"""A folder here holds toy models that a release saved, with the answers that it gave. They never change."""

import json
from pathlib import Path

import numpy as np
import pytest

import relatum

ANSWERS = {
    path.parent / name: expected
    for path in Path(__file__).parent.glob("*/answers.json")
    for name, expected in json.loads(path.read_text()).items()
}


@pytest.mark.parametrize("folder", ANSWERS, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def test_a_released_model_gives_the_answers_that_it_gave(folder, files):
    model, expected = relatum.load(folder), ANSWERS[folder]
    if "evidence" in expected:
        answers = model.predict(expected["asked"])
        np.testing.assert_allclose([list(a.probabilities.values()) for a in answers], expected["answers"], atol=1e-3)
        assert [a.evidence[0].sentence if a.evidence else None for a in answers] == expected["evidence"]
        if any(expected["evidence"]):
            is_for_pairs = hasattr(model, "attach")
            assert model.attach(files.corpus).discover() if is_for_pairs else model.discover(files.corpus)
    else:
        np.testing.assert_allclose(model.encode(expected["asked"]), expected["answers"], atol=1e-4)


def test_a_model_with_only_lemmas_still_reranks(tiny):
    model = relatum.load(Path(__file__).parent / "1" / "gac")
    assert {found for found, _ in model.neighbours("leads to", 3, rerank=tiny)} < set(model.patterns)
