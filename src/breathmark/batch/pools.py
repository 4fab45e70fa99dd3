"""Workers: a pool of local processes, or a Dask cluster. Each gives a ``submit`` function and its size."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from breathmark.errors import BreathmarkError
from breathmark.extras import require
from breathmark.process import ONE_THREAD, take_over_process

_WORKER_ENVIRONMENT = {
    **ONE_THREAD,
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # Each chunk needs the same large arrays again, so glibc should keep their memory.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}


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


def _start_worker(parent: int) -> None:
    # A parent that is killed cannot end its workers. It may be gone already, so they are told who it was.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    take_over_process()


@contextmanager
def local_pool(count: int) -> Iterator[tuple[Callable[..., Any], int]]:
    # loky neither forks nor imports the user's script, so scripts need no __main__ guard.
    import loky

    pool = loky.ProcessPoolExecutor(count, initializer=_start_worker, initargs=(os.getpid(),), env=_WORKER_ENVIRONMENT)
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


@contextmanager
def cluster(address: str) -> Iterator[tuple[Callable[..., Any], int]]:
    require("dask", "--scheduler", "distributed")
    from distributed import Client, KilledWorker

    try:
        client: Any = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise BreathmarkError(f"cannot reach the Dask scheduler at {address}") from error
    with client:
        try:
            threads = sum(client.nthreads().values())
            # Dask would take a bare list apart in search of tasks.
            yield lambda work, chunk: client.submit(partial(work, chunk), pure=False), max(threads, 2)
        except (KilledWorker, CancelledError) as error:
            raise BreathmarkError(
                f"the Dask cluster at {address} lost its scheduler, or workers again and again"
            ) from error
