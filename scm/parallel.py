"""Run independent tasks on this machine's cores or on a Dask cluster, with one progress bar.

Standard-library threads are used instead of joblib, whose import alone would add a tenth to each start.
"""

import os
import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from scm.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")
_CONNECT_TIMEOUT = 10  # all of these are in seconds
_WORKER_TIMEOUT = 10
_POLL_INTERVAL = 0.2
_PROGRESS_DELAY = 1
_PROGRESS_LOCK = threading.RLock()


def get_core_count(jobs: int | None = None) -> int:
    """Return `jobs`, or the number of cores available to this process if it is None."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}.")
    return jobs


def create_progress_bar(label: str | None, total: int | None) -> Any:
    """Create a progress bar on stderr, shown after a delay. It is disabled without a `label` or a TTY."""
    from tqdm import tqdm

    tqdm.set_lock(_PROGRESS_LOCK)  # the default lock imports multiprocessing and creates a semaphore
    return tqdm(total=total, desc=label, delay=_PROGRESS_DELAY, leave=False, disable=None if label else True)


class WorkerPool:
    """Local threads (kernels release the interpreter lock), or the cluster behind a Dask client."""

    def __init__(self, jobs: int | None = None, client: Any = None) -> None:
        self.jobs = get_core_count(jobs)
        self._client = client

    def get_jobs_per_task(self, task_count: int) -> int:
        """Return the number of cores available to each of `task_count` concurrent tasks."""
        return max(self.jobs // task_count, 1) if self._client is None else 1

    def map(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], label: str | None = None
    ) -> Iterator[Result]:
        """Yield results in the order of `tasks`. For a cluster, `function` must be picklable."""
        results = (self._map_on_threads if self._client is None else self._map_on_cluster)(function, tasks)
        if label is None or len(tasks) <= self.jobs:
            yield from results
            return
        with create_progress_bar(label, len(tasks)) as bar:
            for result in results:
                bar.update()
                yield result

    def _map_on_threads(self, function: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
        """Run `tasks` in worker threads, even if `jobs` is 1: a kernel on the main thread would block SIGINT."""
        if self.jobs == 1 and threading.current_thread() is not threading.main_thread():
            yield from map(function, tasks)
            return
        executor = ThreadPoolExecutor(self.jobs)
        try:
            futures = [executor.submit(function, task) for task in tasks][::-1]
            while futures:
                if wait(futures[-1:], _POLL_INTERVAL).done:  # on Windows, a wait without a timeout ignores Ctrl-C
                    yield futures.pop().result()
        finally:
            executor.shutdown(wait=False, cancel_futures=True)

    def _map_on_cluster(self, function: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
        import cloudpickle  # comes with Dask

        # As bytes, the objects are neither searched for subtasks nor unpickled by the scheduler.
        try:
            pickled_function = cloudpickle.dumps(function)
            pickled_tasks = [cloudpickle.dumps(task) for task in tasks]
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"The model cannot be sent to the Dask workers: {error}.") from error
        # A task's result, unlike scattered data, can be recomputed by the scheduler when a worker dies.
        function_future = self._client.submit(_unpickle_on_worker, pickled_function, pure=False)
        for future in self._client.map(_run_task, pickled_tasks, function=function_future, pure=False):
            yield future.result()


def _unpickle_on_worker(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except ImportError as error:
        raise InputError(f"A Dask worker cannot import {error.name}. Install it on every worker.") from None


def _run_task(pickled_task: bytes, function: Callable[[Any], Result]) -> Result:
    return function(_unpickle_on_worker(pickled_task))


@contextmanager
def open_worker_pool(jobs: int | None = None, scheduler: str | None = None) -> Iterator[WorkerPool]:
    """Yield a pool of local threads, or of the Dask cluster at the address `scheduler`."""
    if scheduler is None:
        yield WorkerPool(jobs)
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: install scm with its [dask] extra.") from None
    try:
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_TIMEOUT)
        except TimeoutError:
            raise InputError(
                f"The Dask scheduler at {scheduler} has no workers. Start one: dask worker {scheduler}"
            ) from None
        yield WorkerPool(jobs, client)
