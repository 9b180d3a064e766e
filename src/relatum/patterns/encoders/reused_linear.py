"""A recurrent matrix whose gradient is one product for a whole pass, and not one for each step.

A step has few rows, so its own product would spend its time writing the gradient and adding it up.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

Columns = tuple[int | None, int | None]  # of the output, from and to
Uses = defaultdict[Columns, list[tuple[Tensor, Tensor]]]  # each product's input, and its output's gradient


class ReusedLinear(nn.Linear):
    _pass: tuple[Tensor, Uses] | None = None

    def forward(self, input: Tensor, start: int | None = None, end: int | None = None) -> Tensor:
        """The output's columns from `start` to `end`."""
        if self._pass is None:
            return F.linear(input, self.weight[start:end])
        weight, uses = self._pass
        return _Product.apply(input.to(weight.dtype), weight, (start, end), uses)

    @contextmanager
    def one_pass(self) -> Iterator[None]:
        if torch.is_grad_enabled():
            kind, uses = self.weight.device.type, Uses(list)
            dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else self.weight.dtype
            self._pass = _Gathering.apply(self.weight.to(dtype), uses), uses
        try:
            yield
        finally:
            self._pass = None


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, weight: Tensor, columns: Columns, uses: Uses) -> Tensor:
        ctx.uses, part = uses[columns], weight[slice(*columns)]
        ctx.save_for_backward(rows, part)
        return F.linear(rows, part)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        rows, part = ctx.saved_tensors
        ctx.uses.append((rows, gradient))
        return gradient @ part, None, None, None


class _Gathering(torch.autograd.Function):
    """Every product hangs from this, so autograd comes here after all of them."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, uses: Uses) -> Tensor:
        ctx.uses = uses
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(weight)
        return weight.view_as(weight)

    @staticmethod
    def backward(ctx: Any, _: None) -> tuple[Tensor, None]:
        total = torch.zeros_like(ctx.saved_tensors[0])
        for columns, uses in ctx.uses.items():
            if uses:
                rows, gradients = map(torch.cat, zip(*uses, strict=True))
                total[slice(*columns)].addmm_(gradients.T, rows)
                uses.clear()
        return total, None
