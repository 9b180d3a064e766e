"""Direction in a distilled model's vectors. Their last two blocks say what X does to Y, and what Y does to X."""

import numpy as np


def exchange_order(dim: int, block: int) -> np.ndarray:
    """The order of the dimensions that turns the vector of "X p Y" into that of "Y p X"."""
    shared = dim - 2 * block
    return np.concatenate([np.arange(shared), np.arange(shared + block, dim), np.arange(shared, shared + block)])
