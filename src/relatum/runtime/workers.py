"""Running one function per shard: on all cores, or on a Dask cluster."""

import os
import pickle
import tempfile
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import joblib

from relatum.runtime.errors import RelatumError
from relatum.runtime.extras import require
from relatum.runtime.folders import cache_root, writable_root
from relatum.runtime.progress import track

FEW_JOBS = 3  # these finish here before worker processes could start
IDLE_SECONDS = 2  # then the workers exit and give their memory back
CONNECT_SECONDS, WORKER_SECONDS = 10, 600
JOBS_PER_THREAD = 3  # handed out ahead, so that one slow job leaves no worker idle

# joblib replaces a worker that has idled or grown. Both are expected here, and lose nothing.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")


def run_all[T](
    function: Callable[..., T],
    jobs: Iterable[tuple[Any, ...]],
    what: str,
    workers: int | None = None,
    threads: bool = False,
    total: int | None = None,
    scheduler: str | None = None,
) -> Iterator[T]:
    """`function(*job)` for each job, in order. `threads` suits functions that release the GIL.

    With a Dask `scheduler`'s address, a job may run twice, and its paths must hold on every host.
    """
    results = _on_cluster(function, jobs, scheduler) if scheduler else _on_cores(function, jobs, workers, threads)
    return track(results, what, "parts", total)


def _on_cores[T](function: Callable[..., T], jobs: Iterable[Any], workers: int | None, threads: bool) -> Iterator[T]:
    remaining = iter(jobs)
    first = list(islice(remaining, FEW_JOBS + 1))
    count = 1 if len(first) <= FEW_JOBS else workers or joblib.cpu_count()
    # The backend is named, or inside a parallel sweep's job joblib would choose threads.
    backend = {"backend": "threading"} if threads else {"backend": "loky", "idle_worker_timeout": IDLE_SECONDS}
    parallel = joblib.Parallel(count, return_as="generator", batch_size=1, **backend)
    try:
        yield from parallel(joblib.delayed(function)(*job) for job in chain(first, remaining))
    except BrokenExecutor as error:
        raise RelatumError("A worker was killed, perhaps for lack of memory. Try a lower corpus.workers.") from error


def _on_cluster[T](function: Callable[..., T], jobs: Iterable[Any], scheduler: str) -> Iterator[T]:
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RelatumError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
            _check_storage(client)
            pending: deque[Any] = deque()
            for job in jobs:
                pending.append(client.submit(_call, function, _Sealed(job), pure=False))
                while len(pending) >= JOBS_PER_THREAD * max(1, sum(client.nthreads().values())):
                    yield pickle.loads(pending.popleft().result())
            while pending:
                yield pickle.loads(pending.popleft().result())
        except (distributed.KilledWorker, CancelledError, TimeoutError) as error:
            raise RelatumError(f"The Dask cluster at {scheduler} failed: {str(error).splitlines()[0]}") from error


@dataclass
class _Sealed:
    """Dask would search a bare job's lists, item by item, for tasks of its own."""

    job: tuple[Any, ...]


def _call(function: Callable[..., Any], sealed: _Sealed) -> bytes:
    """Dask's own transport would leave arrays at any address, and Arrow needs them aligned."""
    return pickle.dumps(function(*sealed.job))


def _check_storage(client: Any) -> None:
    with tempfile.NamedTemporaryFile(dir=writable_root()) as probe:
        sees = client.run(os.path.exists, probe.name, on_error="ignore")
    if blind := [worker for worker, found in sees.items() if not found]:
        raise RelatumError(
            f"The Dask worker {blind[0]} cannot see {cache_root()}. Put RELATUM_CACHE on shared storage."
        )
