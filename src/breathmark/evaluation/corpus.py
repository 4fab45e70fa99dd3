"""Labelled melodies, with the style, group and split that a ``splits.csv`` gives them."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from breathmark.analysis.batch import Batch
from breathmark.display import counted
from breathmark.errors import BreathmarkError, printable
from breathmark.evaluation.splits import SPLITS, Row, read_splits, split_named
from breathmark.lines import with_labels
from breathmark.music.melody import Melody

__all__ = ["Labelled", "Row", "group_of", "load_labelled"]

_EXAMPLES = 3


class Labelled(NamedTuple):
    melody: Melody
    row: Row


def _listed(
    splits: str, wanted: Collection[str], melodies: list[Melody]
) -> list[Labelled | Row | str | BreathmarkError]:
    """Each wanted melody with its row. Of the others only the row comes back, or the id if there is none."""
    table = read_splits(splits)
    found: list[Labelled | Row | str | BreathmarkError] = []
    for melody in melodies:
        rows = table.rows_for(melody)
        if len(rows) > 1:
            cause = "the table of splits has this id twice, and no folder names its corpus"
            found.append(BreathmarkError(cause, melody.id, melody.source))
        elif rows and (not wanted or rows[0].split in wanted):
            by_fermatas = rows[0].style == "chorale" and melody.fermatas
            found.append(Labelled(with_labels(melody, "fermatas") if by_fermatas else melody, rows[0]))
        else:
            found.append(rows[0] if rows else melody.id)
    return found


def _one_copy_each(items: Sequence[Labelled]) -> list[Labelled]:
    """Where another folder holds a copy of a corpus, the one in the corpus's own folder counts."""
    copies = Counter(item.row for item in items)
    at_home = {row for melody, row in items if copies[row] > 1 and row.is_home_of(melody)}
    return [item for item in items if item.row not in at_home or item.row.is_home_of(item.melody)]


def _some(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return printable(", ".join(distinct[:_EXAMPLES]) + ", ..." * (len(distinct) > _EXAMPLES))


def _by_table(batch: Batch, splits: str, wanted: Collection[str]) -> list[Labelled]:
    """The listed melodies of the wanted splits. All that is left out for another reason is counted aloud."""
    table = read_splits(splits)
    found = list(batch.map(partial(_listed, splits, wanted)))
    items = [each for each in found if isinstance(each, Labelled)]
    unwanted = [each for each in found if isinstance(each, Row)]
    seen = {*unwanted, *(item.row for item in items)}
    corpora = {row.corpus for row in seen}
    unlisted = [each for each in found if isinstance(each, str)]
    strange = [repr(row.split) for row in unwanted if row.split not in SPLITS]
    missing = [r.id for r in table.rows if r.corpus in corpora and r.split in (wanted or [r.split]) and r not in seen]
    for names, cause in ((unlisted, "not in the table"), (strange, "in a split that is not train, dev, test or spare")):
        if names:
            batch.warn(f"{splits}: left out {counted(len(names), 'melody', 'melodies')} {cause} ({_some(names)})")
    if missing:
        batch.warn(f"{splits}: found no melody for {counted(len(missing), 'id')} ({_some(missing)})")
    return _one_copy_each(items)


def _objection(melody: Melody, trust_models: bool) -> BreathmarkError | None:
    if melody.phrase_ends is None:
        hint = " (to use its fermatas, give --labels fermatas)" if melody.fermatas else ""
        return BreathmarkError(f"the melody has no phrase marks{hint}", melody.id, melody.source)
    if melody.phrases_from == "model" and not trust_models:
        cause = "its phrases are a model's guess; to use them all the same, give --trust-model-phrases"
        return BreathmarkError(cause, melody.id, melody.source)
    return None


def load_labelled(
    batch: Batch,
    splits: str | os.PathLike[str] | None = None,
    wanted: Collection[str] = (),
    *,
    trust_models: bool = False,
) -> list[Labelled]:
    """The batch's labelled melodies; with ``splits``, only those that it lists, in the ``wanted`` splits.

    Each unlabelled one is a problem of the batch. If no melody is usable, that is an error.
    """
    if splits is None:
        if wanted:
            raise BreathmarkError("--split needs --splits, the table that assigns melodies to splits")
        # Voices and copies of one piece stay together.
        items = [Labelled(m, Row(id=m.id, group=f"{m.source}/{m.piece}/{m.id}")) for m in batch.map()]
    else:
        items = _by_table(batch, os.path.expanduser(splits), list(map(split_named, wanted)))
    batch.finish()
    objections = [_objection(item.melody, trust_models) for item in items]
    if all(objections):
        if objections:
            raise objections[0]  # type: ignore[misc]
        if batch.problems:
            raise batch.problems[-1]
        among = f" in {' or '.join(wanted)} of {splits}" if wanted else ""
        raise BreathmarkError(f"there are no melodies{among} to use")
    for objection in filter(None, objections):
        batch.report(objection)
    return [item for item, objection in zip(items, objections) if not objection]


def group_of(item: Labelled) -> str:
    return item.row.group or f"{item.row.corpus}/{item.row.id}"
