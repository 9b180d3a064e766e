"""Adam for networks with large embedding tables."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn


class RowTable(nn.Embedding):
    """A table that starts at zero, and is too large to update whole at each step."""

    rate = 1.0  # its learning rate, as a share of the network's

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.weight)


class RowAdam(torch.optim.AdamW):
    """AdamW, except that in a group marked `rows=True` only the rows that a step used are updated.

    Their gradients may be sparse or dense, with the same result: NCCL can reduce only dense ones.
    """

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            for table in group["params"] if group.get("rows") else ():
                if table.grad is not None:
                    gradient = table.grad if table.grad.is_sparse else table.grad.to_sparse(1)
                    self._update_rows(table, gradient.coalesce(), group)
                    table.grad = None
        super().step()
        return loss

    @torch.no_grad()
    def _update_rows(self, table: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        state = self.state[table]
        if not state:
            state |= {
                "step": torch.zeros(()),
                "exp_avg": torch.zeros_like(table),
                "exp_avg_sq": torch.zeros_like(table),
            }
        rows, values = gradient.indices()[0], gradient.values()
        (beta1, beta2), steps = group["betas"], float(state["step"].add_(1))
        mean = state["exp_avg"].index_select(0, rows).lerp_(values, 1 - beta1)
        square = state["exp_avg_sq"].index_select(0, rows).lerp_(values.square(), 1 - beta2)
        state["exp_avg"].index_copy_(0, rows, mean)
        state["exp_avg_sq"].index_copy_(0, rows, square)
        size = group["lr"] * (1 - beta2**steps) ** 0.5 / (1 - beta1**steps)
        table.index_add_(0, rows, mean.div_(square.sqrt_().add_(group["eps"])).mul_(-size))
