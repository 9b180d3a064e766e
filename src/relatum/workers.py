"""Running one function per shard on all cores."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

import joblib

from relatum.progress import track

T = TypeVar("T")
FEW_JOBS = 3  # these finish here before worker processes could start
IDLE_SECONDS = 2  # then the workers exit and give their memory back

# joblib replaces a worker that has idled or grown. Both are expected here, and lose nothing.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")


def run_all(
    function: Callable[..., T],
    jobs: Iterable[tuple[Any, ...]],
    what: str,
    workers: int | None = None,
    threads: bool = False,
    total: int | None = None,
) -> Iterator[T]:
    """`function(*job)` for each job, in order. `threads` suits functions that release the GIL."""
    remaining = iter(jobs)
    first = list(islice(remaining, FEW_JOBS + 1))
    count = 1 if len(first) <= FEW_JOBS else workers or joblib.cpu_count()
    backend = {"backend": "threading"} if threads else {"idle_worker_timeout": IDLE_SECONDS}
    parallel = joblib.Parallel(count, return_as="generator", batch_size=1, **backend)
    return track(parallel(joblib.delayed(function)(*job) for job in chain(first, remaining)), what, "parts", total)
