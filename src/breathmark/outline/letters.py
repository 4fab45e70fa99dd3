"""Letters for the parts of an outline, by their names and by how much music they share."""

from collections.abc import Hashable, Sequence

import numpy as np

from breathmark.music.letters import lettered
from breathmark.networks.recurrence import Array
from breathmark.outline.piece import Piece
from breathmark.outline.plan import Part

SAME_LETTER = 0.65  # pairs of POP909's sections get F1 0.93 on `train` and `dev`, and 0.85 with 0.5
_SAME_VERSION = 0.95
_KIN = {"recapitulation": "exposition", "variation": "theme"}
_ONE_LETTER = {
    *_KIN.values(),
    "verse",
    "refrain",
    "minuet",
    "first group",
    "second group",
    "transition",
    "closing group",
}
_ALONE = "introduction", "development", "coda"


def shared(piece: Piece, parts: Sequence[Part]) -> Array:
    """By move, part and part: how well the bars of the first are found in the second. The parts are in order."""
    edges = np.array([(part.first, part.stop) for part in parts]).ravel()
    inner = np.array([(part.first, part.stop - (part.stop - part.first > 1)) for part in parts]).ravel()
    best = np.maximum.reduceat(piece.music.by_move(2), inner, axis=2)[..., ::2].clip(0)
    # A part's last bar is paired with the next part's first, so it is left out; so are bars in which the tune rests.
    weight = piece.sung + 0.01
    weight[edges[1::2] - 1] *= 0.01
    totals = np.add.reduceat(best * weight[:, None], edges, axis=1)[:, ::2]
    return totals / np.add.reduceat(weight, edges)[::2, None]


def with_letters(piece: Piece, parts: Sequence[Part]) -> list[Part]:
    """A part that has a letter already keeps the family of others that have that one."""
    found = shared(piece, parts) if parts[1:] else np.ones((1, 1, 1))
    back = found.transpose(0, 2, 1)
    alike = (np.maximum(found, back).max(axis=0) + np.minimum(found, back).max(axis=0)) / 2
    families: list[Hashable] = []
    versions: list[int] = []
    for index, part in enumerate(parts):
        name = _KIN.get(part.name or "", part.name)
        free = [one for one in range(index) if parts[one].name == part.name and not parts[one].letter]
        model = max(free, key=alike[index].__getitem__, default=index)
        if part.letter or name in _ONE_LETTER:
            families.append(part.letter or name)
        else:
            families.append(
                families[model] if model < index and alike[index, model] > SAME_LETTER and name not in _ALONE else index
            )
        same = np.minimum(found[0, index, :index], found[0, :index, index]) > _SAME_VERSION
        versions.append(next((versions[one] for one in np.flatnonzero(same)), index))
    return [part._replace(letter=letter) for part, letter in zip(parts, lettered(zip(families, versions)))]
