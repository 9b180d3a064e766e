"""Where a job runs: among ranks that torchrun or srun started, or on a GPU of its own in a parallel sweep."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from relatum.app.config import Config


def is_one_of_several() -> bool:
    """Whether a launcher has started a process like this one for each rank."""
    return "TORCHELASTIC_RUN_ID" in os.environ or int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) > 1


def is_follower() -> bool:
    """Ranks after the first help to train, and keep nothing."""
    return is_one_of_several() and int(os.environ.get("RANK", os.environ.get("SLURM_PROCID", 0))) > 0


def was_requeued() -> bool:
    return int(os.environ.get("SLURM_RESTART_COUNT", 0)) > 0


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
