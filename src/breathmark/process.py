"""Making a process of our own start, run and end quickly. A user's Python process is left as it is."""

import atexit
import gc
import sys
from importlib.util import find_spec, module_from_spec
from typing import Any

# Work is shared out by process, so threads inside NumPy would only compete. They are also slow to start.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


def _defer(package: str) -> None:
    """Let a package's modules be imported without the package's own code, which runs once something needs it."""
    spec = None if package in sys.modules else find_spec(package)
    if spec and (loader := spec.loader):
        module = sys.modules[package] = module_from_spec(spec)

        def load(name: str) -> Any:
            del vars(module)["__getattr__"]
            loader.exec_module(module)
            return getattr(module, name)

        vars(module)["__getattr__"] = load


def take_over_process() -> None:
    gc.set_threshold(100_000, 10, 10)  # reading makes many objects and few cycles
    atexit.register(gc.freeze)  # nor is there any use in searching for them at the end
    # Only Beautiful Soup's decoder is wanted. Its parsers and detectors take as long to import as NumPy.
    for package in ("bs4", "chardet", "charset_normalizer"):
        _defer(package)
