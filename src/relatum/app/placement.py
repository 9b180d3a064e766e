"""A GPU of its own for each job of a parallel sweep."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from relatum.app.config import Config


@contextmanager
def own_gpu(config: Config, sweep: Path) -> Iterator[None]:
    """Point a one-GPU job at a GPU that no other job of the sweep holds, waiting for one if need be."""
    import torch

    trainer = config.get("trainer", {})
    if trainer.get("accelerator") not in ("gpu", "cuda") or trainer["devices"] != 1 or not torch.cuda.device_count():
        yield
        return
    locks = [FileLock(sweep / f".gpu-{number}.lock") for number in range(torch.cuda.device_count())]
    while (number := _first_free(locks)) is None:
        time.sleep(1)
    try:
        torch.cuda.set_device(number)
        yield
    finally:
        locks[number].release()


def _first_free(locks: list[FileLock]) -> int | None:
    for number, lock in enumerate(locks):
        with suppress(Timeout):
            lock.acquire(timeout=0)
            return number
    return None
