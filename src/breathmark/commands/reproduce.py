import os
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from breathmark.errors import BreathmarkError
from breathmark.extras import require
from breathmark.models import Settings
from breathmark.models.attention.recipe import Recipe
from breathmark.models.base import with_settings
from breathmark.reproduction.cache import Cache, usual_folder
from breathmark.reproduction.henel import henel
from breathmark.reproduction.kranenburg import Experiments
from breathmark.reproduction.results import TABLES, Figure, Reproduction, Size


def _chosen(tables: str | int | Iterable[str | int]) -> list[str]:
    given = str(tables).split(",") if isinstance(tables, str | int) else tables
    names = {str(name).strip().lower() for name in given}
    if unknown := names.difference(TABLES):
        raise BreathmarkError(f"there is no table {min(unknown)!r} (the tables are: {', '.join(TABLES)})")
    return [name for name in TABLES if name in names]


def reproduce(
    corpora: str | os.PathLike[str],
    *,
    tables: str | int | Iterable[str | int] = TABLES,
    cache: str | os.PathLike[str] | None = None,
    settings: Settings | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
) -> Reproduction:
    """The two papers' figures beside ours, under their protocol and under ours.

    Each finished cell is kept in the ``cache`` folder, so a stopped run goes on where it was. ``settings`` are
    for training Henel et al.'s network.
    """
    require("research", "reproduce", "sklearn")
    folder, chosen = Path(os.path.expanduser(corpora)), _chosen(tables)
    recipe = with_settings(Recipe(), settings or {}, "the attention network")
    if not (folder / "splits.csv").is_file():
        raise BreathmarkError("this is not the folder of the corpora: it has no splits.csv", source=str(folder))
    if (jobs is not None and jobs < 1) or not 0 <= seed < 2**32:
        raise BreathmarkError("jobs must be 1 or more, and the seed a whole number from 0")
    if "henel" in chosen:
        require("train", "the table henel", "torch")
    store = Cache(Path(os.path.expanduser(cache)) if cache else usual_folder(), seed)
    experiments = Experiments(folder, store, jobs)
    rows: dict[str, Iterable[Size | Figure]] = {
        "1": experiments.table_1(),
        "2": experiments.table_2(),
        "3": experiments.table_3(),
        "4": experiments.table_4(),
        "henel": henel(folder, store, recipe, jobs, progress),
    }
    return Reproduction(
        [
            row
            for name in chosen
            for row in tqdm(rows[name], f"table {name}", unit=" rows", disable=not progress, leave=False)
        ]
    )
