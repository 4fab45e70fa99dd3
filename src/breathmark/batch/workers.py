"""Spreading chunks of work over processes or a Dask cluster, with results in order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from breathmark.errors import BreathmarkError

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

# Each process has a core of its own, so threads inside NumPy would only compete.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
_CHUNKS_WORTH_A_POOL = 4


def _ignore_interrupts() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers


@contextmanager
def _local_pool(jobs: int | None) -> Iterator[tuple[Callable[..., Any], int]]:
    # loky neither forks nor imports the user's script, so scripts need no __main__ guard.
    import loky

    count = jobs or loky.cpu_count()
    pool = loky.ProcessPoolExecutor(count, initializer=_ignore_interrupts, env=ONE_THREAD)
    try:
        yield pool.submit, count
    except loky.BrokenProcessPool as error:
        raise BreathmarkError("a worker process was killed, perhaps for want of memory; try --jobs 1") from error
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Callable[..., Any], int]]:
    try:
        from distributed import Client
    except ImportError:
        raise BreathmarkError("--scheduler needs Dask: install breathmark[dask]") from None
    try:
        client: Any = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise BreathmarkError(f"cannot reach the Dask scheduler at {address}") from error
    with client:
        # Dask would search a bare list for tasks, so the chunk travels inside the callable.
        from functools import partial

        def submit(work: Callable[[Any], Any], chunk: Any) -> Any:
            return client.submit(_Call(partial(work, chunk)), key=f"breathmark-{os.urandom(12).hex()}")

        yield submit, max(sum(client.nthreads().values()), 2)


class _Call:
    def __init__(self, call: Callable[[], Any]) -> None:
        self.call = call

    def __call__(self) -> Any:
        return self.call()


def ordered_map(
    work: Callable[[Chunk], Result],
    chunks: Iterable[Chunk],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Result, None, None]:
    """``work`` on each chunk, with few chunks in flight, so that memory stays flat."""
    rest = iter(chunks)
    first = list(islice(rest, _CHUNKS_WORTH_A_POOL))
    if scheduler is None and (len(first) < _CHUNKS_WORTH_A_POOL or (jobs or os.cpu_count()) == 1):
        yield from map(work, chain(first, rest))
        return
    with _cluster(scheduler) if scheduler else _local_pool(jobs) as (submit, workers):
        pending: deque[Any] = deque()
        for chunk in chain(first, rest):
            pending.append(submit(work, chunk))
            if len(pending) > 3 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
