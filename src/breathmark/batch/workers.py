"""Spreading chunks of work over processes or a Dask cluster, with results in order."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from breathmark.errors import BreathmarkError
from breathmark.extras import require

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

_WORKER_ENVIRONMENT = {
    # Each process has a core of its own, so threads inside NumPy would only compete.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # Each chunk needs the same large arrays again, so glibc should keep their memory.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}
_CHUNKS_WORTH_A_POOL = 4
_CHUNKS_AHEAD = 3  # for each worker


def collect_garbage_seldom() -> None:
    """Reading makes many objects and few cycles. Only for processes that are our own."""
    gc.set_threshold(100_000, 10, 10)


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Processes started meanwhile ignore Ctrl-C from their first instruction. Their parent ends them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _start_worker() -> None:
    # A parent that is killed cannot end its workers.
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    collect_garbage_seldom()


def _processes(jobs: int | None) -> int:
    if jobs == 1:
        return 1
    from multiprocessing import current_process

    from loky import cpu_count

    # A worker of someone else's pool may have no children.
    return 1 if current_process().daemon else jobs or cpu_count()


@contextmanager
def _local_pool(count: int) -> Iterator[tuple[Callable[..., Any], int]]:
    # loky neither forks nor imports the user's script, so scripts need no __main__ guard.
    import loky

    pool = loky.ProcessPoolExecutor(count, initializer=_start_worker, env=_WORKER_ENVIRONMENT)
    try:
        with _deaf_to_interrupts():
            pool.submit(int)  # starts the workers
        yield pool.submit, count
    except loky.BrokenProcessPool as error:
        raise BreathmarkError("a worker process was killed, perhaps for want of memory; try --jobs 1") from error
    except BaseException:
        pool.shutdown(kill_workers=True)  # with psutil, since loky would otherwise need pgrep
        raise
    finally:
        pool.shutdown()


class _Sealed:
    """A chunk with its work. Dask would take a bare list apart in search of tasks."""

    def __init__(self, work: Callable[[Any], Any], chunk: Any) -> None:
        self.work, self.chunk = work, chunk

    def __call__(self) -> Any:
        return self.work(self.chunk)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Callable[..., Any], int]]:
    require("dask", "--scheduler", "distributed")
    from distributed import Client, KilledWorker

    try:
        client: Any = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise BreathmarkError(f"cannot reach the Dask scheduler at {address}") from error
    with client:
        try:
            threads = sum(client.nthreads().values())
            yield lambda work, chunk: client.submit(_Sealed(work, chunk), pure=False), max(threads, 2)
        except (KilledWorker, CancelledError) as error:
            raise BreathmarkError(
                f"the Dask cluster at {address} lost its scheduler, or workers again and again"
            ) from error


def ordered_map(
    work: Callable[[Chunk], Result], chunks: Iterable[Chunk], jobs: int | None = None, scheduler: str | None = None
) -> Generator[Result, None, None]:
    """``work`` on each chunk, with few chunks in flight, so that memory stays flat."""
    rest = iter(chunks)
    first = list(islice(rest, _CHUNKS_WORTH_A_POOL))
    if scheduler is None and (len(first) < _CHUNKS_WORTH_A_POOL or (jobs := _processes(jobs)) == 1):
        yield from map(work, chain(first, rest))
        return
    with _cluster(scheduler) if scheduler else _local_pool(jobs or 1) as (submit, workers):
        pending: deque[Any] = deque()
        for chunk in chain(first, rest):
            pending.append(submit(work, chunk))
            if len(pending) > _CHUNKS_AHEAD * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
