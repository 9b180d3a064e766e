import copy

import pytest
import torch
import torch.nn.functional as F

from relatum.backbones.pretrained import load_model
from relatum.training.importance_sampling import sample_by_error, skip_idle_examples


def test_the_thinned_gradient_is_unbiased_and_leaves_out_only_easy_examples():
    torch.manual_seed(0)
    rows = torch.tensor([[0.0, 2, 0], [1, 0, 0], [3, 0, 0], [4, 0, 1], [99, 0, 0]])
    scores, labels = rows.repeat(20_000, 1).requires_grad_(), torch.zeros(100_000, dtype=torch.long)
    sample_by_error(scores, labels)
    F.cross_entropy(scores, labels, reduction="sum").backward()
    drawn = scores.grad.unflatten(0, (-1, len(rows)))
    torch.testing.assert_close(drawn.mean(dim=0), rows.softmax(dim=1) - torch.eye(3)[0], rtol=0.03, atol=1e-6)
    kept = drawn.any(dim=2).float().mean(dim=0)
    assert kept[:2].tolist() == [1, 1]
    assert kept[2:].max() < 0.4


@pytest.mark.parametrize("bf16", [False, True])
@pytest.mark.parametrize("weights", [[1, 1, 1, 1], [0, 2, 0, 1], [0, 0, 0, 0]])
def test_skipping_idle_examples_gives_the_library_s_gradient(tiny, weights, bf16):
    torch.manual_seed(0)
    stock, tokens, direction = load_model(tiny), torch.randint(4, 20, (4, 9)), torch.randn(4, 9, 32)
    skipping = copy.deepcopy(stock)
    skip_idle_examples(skipping)
    for model in (stock, skipping):
        torch.manual_seed(1)
        with torch.autocast("cpu", enabled=bf16):
            states = model.train()(tokens)[0]
        ((states * direction).sum(dim=(1, 2)) @ torch.tensor(weights).float()).backward()
    theirs, ours = (torch.cat([p.grad.ravel() for p in model.parameters()]) for model in (stock, skipping))
    assert (ours - theirs).norm() <= (0.02 if bf16 else 1e-5) * theirs.norm()
