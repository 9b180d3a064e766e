"""A backward pass that spends its time on the examples that are still wrong.

Soon after fine-tuning starts, most examples have next to no gradient. Each is kept with a chance in
proportion to its error and scaled up by as much, so the batch's gradient is unbiased. Linear layers
then leave the others out of their products, which on a CPU are most of a step.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

ALWAYS_KEPT = 0.25  # the error, 1 − P(gold), from which an example is never left out


def sample_by_error(scores: Tensor, labels: Tensor) -> None:
    """Have the gradient of `scores` drawn in this way. `labels` are numbers, or a teacher's probabilities."""
    targets = labels if labels.ndim == 2 else F.one_hot(labels, scores.shape[1])
    errors = (scores.detach().softmax(dim=1) - targets).abs().sum(dim=1, keepdim=True) / 2
    chances = (errors / ALWAYS_KEPT).clamp(max=1)
    weights = torch.where(torch.rand_like(chances) < chances, 1 / chances, 0)
    scores.register_hook(lambda gradient: gradient * weights)


def skip_idle_examples(network: nn.Module) -> None:
    """This changes no gradient, and no name of a weight."""
    for module in network.modules():
        if type(module) is nn.Linear and module.bias is not None:
            module.__class__ = _SkippingLinear


class _SkippingLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and input.is_cpu):
            return super().forward(input)
        dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else input.dtype
        return _Product.apply(input.to(dtype), self.weight.to(dtype), self.bias.to(dtype))


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(inputs, weight)
        return F.linear(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor, Tensor]:
        inputs, weight = context.saved_tensors
        kept = torch.linalg.vector_norm(gradient.flatten(1), dim=1).nonzero()[:, 0]
        gradient, below = gradient.index_select(0, kept), None
        if context.needs_input_grad[0]:
            below = torch.zeros_like(inputs).index_copy_(0, kept, gradient @ weight)
        rows = gradient.flatten(0, -2)
        return below, rows.T @ inputs.index_select(0, kept).flatten(0, -2), rows.sum(dim=0)
