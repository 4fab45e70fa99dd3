"""Running steps side by side, each when those that it needs are done. A step whose file is there is done."""

from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from loky import ProcessPoolExecutor

from breathmark.errors import BreathmarkError, opening
from breathmark.networks.shipped import FOLDER_VARIABLE


class Workshop(NamedTuple):
    corpora: Path
    folder: Path
    name: str  # of the step's file
    seed: int

    @property
    def checkpoint(self) -> Path:
        return self.folder / "work" / f"{Path(self.name).stem}.checkpoint"


class Step(NamedTuple):
    make: Callable[[Workshop], bytes]
    needs: tuple[str, ...] = ()


def _made(step: Step, shop: Workshop) -> float:
    started, path = monotonic(), shop.folder / shop.name
    partial = shop.checkpoint.with_suffix(".partial")
    partial.write_bytes(step.make(shop))
    partial.replace(path)
    shop.checkpoint.unlink(missing_ok=True)
    return monotonic() - started


def process_for(folder: Path) -> ProcessPoolExecutor:
    """A new one, in which the folder's models stand in for the shipped ones, and sums are made on one thread."""
    return ProcessPoolExecutor(
        1, env={FOLDER_VARIABLE: str(folder), "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    )


def _claim(folder: Path, seed: int) -> None:
    """Files that are there count as made, so they must come from a run like this one."""
    mark = folder / "work" / "seed"
    with opening(folder):
        if mark.exists() and (earlier := mark.read_text()) != str(seed):
            raise BreathmarkError(f"it holds a rebuild with the seed {earlier}; name another", source=str(folder))
        if not mark.exists() and folder.exists() and any(folder.iterdir()):
            raise BreathmarkError("the folder holds other files; name a new one", source=str(folder))
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.write_text(str(seed))


def run(
    steps: Mapping[str, Step], wanted: Collection[str], corpora: Path, folder: Path, seed: int, jobs: int
) -> Iterator[tuple[str, float]]:
    """Gives the name and seconds of each step as it ends. Those that are listed first are started first."""
    _claim(folder, seed)
    waiting = [name for name in steps if name in wanted and not (folder / name).exists()]
    running: dict[Future[float], tuple[str, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            unmade = {*waiting, *(name for name, _ in running.values())}
            for name in [name for name in waiting if unmade.isdisjoint(steps[name].needs)][: jobs - len(running)]:
                waiting.remove(name)
                process = process_for(folder)
                running[process.submit(_made, steps[name], Workshop(corpora, folder, name, seed))] = name, process
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                name, process = running.pop(future)
                process.shutdown()
                if isinstance(future.exception(), BrokenExecutor):
                    raise BreathmarkError(f"making {name} was killed, perhaps for memory; run this again with --jobs 1")
                yield name, future.result()
    finally:
        for _, process in running.values():
            process.shutdown(kill_workers=True)
