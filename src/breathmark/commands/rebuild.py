import os
import sys
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from breathmark.errors import BreathmarkError
from breathmark.evaluation.splits import split_named
from breathmark.extras import require


@dataclass(repr=False)
class Rebuild:
    files: list[Path]
    seconds: dict[str, float]  # of each step that this run made
    tables: list[str]

    def __repr__(self) -> str:
        return "\n\n".join([*self.tables, "\n".join(map(str, self.files))])


def rebuild(
    corpora: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    models: str | Collection[str] = (),
    split: str = "test",
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
) -> Rebuild:
    """Make the shipped models, or those that are named, from the corpora, and score them on ``split``.

    They go into the folder ``output``. A model that is there already is kept, so a stopped run goes on where it was.
    """
    require("train", "rebuild", "torch")
    require("research", "rebuild", "sklearn")
    from loky import cpu_count

    from breathmark.training.corpora import check_whole
    from breathmark.training.shipped import schedule, steps, tables

    source, folder = (Path(os.path.expanduser(path)).absolute() for path in (corpora, output))
    chosen = [models] if isinstance(models, str) else list(models or steps.MODELS)
    if unknown := {*chosen} - steps.MODELS.keys():
        raise BreathmarkError(f"there is no model {min(unknown)!r} (the models are: {', '.join(steps.MODELS)})")
    if missing := [name for name in ("splits.csv", "spare.csv") if not (source / name).is_file()]:
        raise BreathmarkError(f"this is not the folder of the corpora: it has no {missing[0]}", source=str(corpora))
    if (jobs is not None and jobs < 1) or not 0 <= seed < 2**31 or split_named(split) not in ("dev", "test"):
        raise BreathmarkError("jobs must be 1 or more, the seed a whole number from 0, and the split dev or test")
    check_whole(source, {corpus for name in chosen for corpus in steps.corpora_of(name)})
    wanted = steps.needed_for(chosen)
    made = schedule.run(steps.STEPS, wanted, source, folder, seed, jobs or cpu_count())
    seconds = {}
    for name, taken in made:
        seconds[name] = taken
        if progress:
            print(f"made {name} in {taken:.0f} s", file=sys.stderr)
    with schedule.process_for(folder) as pool:
        texts = pool.submit(tables.tables, source, split_named(split), chosen).result()
    return Rebuild([folder / steps.MODELS[name] for name in chosen], seconds, texts)
