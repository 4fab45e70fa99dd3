"""The tune of a whole texture, such as a pianist's two hands, found note by note."""

from typing import NamedTuple

import numpy as np

from breathmark.lines.texture import Texture
from breathmark.music.arrays import Floats, Integers, distinct
from breathmark.music.heads import Heads
from breathmark.networks.shipped import shipped_network
from breathmark.networks.tagger import softmax

_AT_ONCE = 8000  # notes, which bounds the piano rolls
_BELIEVED = 0.4  # F1 is highest at about half of itself


class Found(NamedTuple):
    rows: Integers  # the tune's notes, in order
    expected_f1: float


def _chosen_notes(texture: Texture, chance: Floats) -> Found:
    """The likeliest note of each chord, where it is likely enough; or, failing any, every chord's."""
    best = np.lexsort((-chance, texture.moment))[texture.tops]
    best = best[chance[best] > _BELIEVED] if chance.max() > _BELIEVED else best
    return Found(texture.rows[best], float(2 * chance[best].sum() / (len(best) + chance.sum())))


def find_tune(notes: Heads) -> Found:
    """Among sounding notes."""
    onsets = np.sort(notes.onset)
    cuts = [part[0] for part in np.array_split(onsets, -(-len(onsets) // _AT_ONCE))]
    stretch = np.searchsorted(cuts, notes.onset, "right")
    found = []
    for rows in (np.flatnonzero(stretch == each) for each in distinct(stretch)):
        texture = Texture(notes.take(rows))
        outputs = shipped_network("tune")(texture.features(), texture.plan())
        chosen, expected = _chosen_notes(texture, softmax(outputs)[:, 1])
        found.append(Found(rows[chosen], expected))
    return Found(np.concatenate([each.rows for each in found]), float(np.mean([each.expected_f1 for each in found])))
