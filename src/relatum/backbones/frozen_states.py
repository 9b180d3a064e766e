"""What a backbone's frozen layers made of each text, kept so that later epochs begin above them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from torch import Tensor, nn

MAX_BYTES = 1 << 30  # further texts are read afresh each time


class FrozenStates:
    """The layers must have no dropout, so that a text's states are the same whenever it is read."""

    def __init__(self, layers: Sequence[nn.Module]) -> None:
        self.layers = layers
        self._states: dict[bytes, Tensor] = {}
        self._bytes = 0
        self._others: tuple[None, ...] | None = None  # what follows the states, if a layer returns a tuple

    @contextmanager
    def reading(self, tokens: Tensor, mask: Tensor) -> Iterator[None]:
        """Within this, the backbone is called once on these texts, which are padded at their ends."""
        lengths = mask.sum(dim=1).tolist()
        keys = [row[:length].tobytes() for row, length in zip(tokens.numpy(), lengths, strict=True)]

        def keep(_: nn.Module, __: Any, output: Any) -> None:
            states, self._others = (
                (output, None) if isinstance(output, Tensor) else (output[0], (None,) * len(output[1:]))
            )
            for key, own, length in zip(keys, states, lengths, strict=True):
                if key not in self._states and self._bytes < MAX_BYTES:
                    self._states[key] = own[:length].clone()
                    self._bytes += self._states[key].nbytes

        if not all(key in self._states for key in keys):
            with self.layers[-1].register_forward_hook(keep):
                yield
            return
        states = nn.utils.rnn.pad_sequence([self._states[key] for key in keys], batch_first=True)
        for layer in self.layers:
            layer.forward = lambda *_, **__: states if self._others is None else (states, *self._others)
        try:
            yield
        finally:
            for layer in self.layers:
                del layer.forward
