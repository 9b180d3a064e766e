"""Checkpoints: after each epoch, every minute within one, and when a signal asks the run to stop."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, Trainer

SECONDS = 60
SIGNALS = (signal.SIGINT, signal.SIGTERM)
STEPS_BETWEEN_POLLS = 10  # with several ranks, which must agree


class Checkpoints(Callback):
    """A signal only leaves a file, so that any process can pass it on and no step is cut in half."""

    def __init__(self, path: Path) -> None:
        self.path, self.stop_file = path, path.with_name("stop")
        self.saved_at = time.monotonic()

    def _ask_to_stop(self, *_: Any) -> None:
        self.stop_file.touch()

    def _listen(self) -> dict[int, Any]:
        is_main = threading.current_thread() is threading.main_thread()
        return {number: signal.signal(number, self._ask_to_stop) for number in SIGNALS if is_main}

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Raises KeyboardInterrupt at the end of the block if a signal came during it."""
        self.stop_file.unlink(missing_ok=True)
        handlers = self._listen()
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        if self.stop_file.exists():
            self.stop_file.unlink()
            raise KeyboardInterrupt

    def on_train_start(self, trainer: Trainer, _: Any) -> None:
        self._listen()  # in each rank, and in place of Lightning's own handlers

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        is_last = trainer.global_step == trainer.max_steps
        is_polling = trainer.world_size == 1 or trainer.global_step % STEPS_BETWEEN_POLLS == 0
        if not _ends_epoch(trainer) and (is_last or is_polling):
            self._save(trainer, is_last or time.monotonic() - self.saved_at > SECONDS)

    def on_train_epoch_end(self, trainer: Trainer, _: Any) -> None:
        if _ends_epoch(trainer):
            self._save(trainer, True)

    def _save(self, trainer: Trainer, is_due: bool) -> None:
        is_due, must_stop = (
            trainer.strategy.reduce_boolean_decision(wish, all=False) for wish in (is_due, self.stop_file.exists())
        )
        if is_due or must_stop:
            partial = self.path.with_suffix(".partial")
            trainer.save_checkpoint(partial, weights_only=False)
            if trainer.is_global_zero:
                partial.replace(self.path)
            self.saved_at = time.monotonic()
        if must_stop:
            self._ask_to_stop()  # the signal may have come to another node
            trainer.should_stop = True


def _ends_epoch(trainer: Trainer) -> bool:
    return bool(trainer.global_step % trainer.datamodule.steps_per_epoch == 0)  # type: ignore[attr-defined]
