"""Making a process start, run and end quickly. Only a process of our own keeps other settings than it had."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

# Work is shared out by process, so threads inside NumPy would only compete. They are also slow to start.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


@cache
def _reuse_memory() -> None:
    """Once glibc has freed a block this large, it keeps smaller ones for use again, and faults in no fresh pages."""
    bytes(30 << 20)


@contextmanager
def undisturbed() -> Iterator[None]:
    """For a bounded piece of work that makes many objects and few cycles. The search for those waits until it ends."""
    _reuse_memory()
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def take_over_process() -> None:
    gc.set_threshold(300_000, 10, 10)  # reading makes many objects and few cycles
    atexit.register(gc.freeze)  # nor is there any use in searching for them at the end
    _reuse_memory()
