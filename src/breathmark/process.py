"""Making a process of our own start, run and end quickly. A user's Python process is left as it is."""

import atexit
import gc

# Work is shared out by process, so threads inside NumPy would only compete. They are also slow to start.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


def take_over_process() -> None:
    gc.set_threshold(300_000, 10, 10)  # reading makes many objects and few cycles
    atexit.register(gc.freeze)  # nor is there any use in searching for them at the end
    # Once glibc has freed a block this large, it keeps smaller ones for use again, in place of faulting in fresh pages.
    bytes(30 << 20)
