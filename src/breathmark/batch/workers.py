"""Spreading chunks of work over processes or a Dask cluster, with results in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from itertools import chain, islice
from typing import Any, TypeVar

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

_CHUNKS_WORTH_A_POOL = 4
_CHUNKS_AHEAD = 3  # for each worker


def _processes(jobs: int | None) -> int:
    if jobs == 1:
        return 1
    from multiprocessing import current_process

    from loky import cpu_count

    # A worker of someone else's pool may have no children.
    return 1 if current_process().daemon else jobs or cpu_count()


def ordered_map(
    work: Callable[[Chunk], Result], chunks: Iterable[Chunk], jobs: int | None = None, scheduler: str | None = None
) -> Generator[Result, None, None]:
    """``work`` on each chunk, with few chunks in flight, so that memory stays flat."""
    rest = iter(chunks)
    first = list(islice(rest, _CHUNKS_WORTH_A_POOL))
    processes = 1 if scheduler or len(first) < _CHUNKS_WORTH_A_POOL else _processes(jobs)
    if processes == 1 and not scheduler:
        yield from map(work, chain(first, rest))
        return
    from breathmark.batch.pools import cluster, local_pool

    with cluster(scheduler) if scheduler else local_pool(processes) as (submit, workers):
        pending: deque[Any] = deque()
        for chunk in chain(first, rest):
            pending.append(submit(work, chunk))
            if len(pending) > _CHUNKS_AHEAD * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
