"""The tune of a whole texture, such as a pianist's two hands, found note by note."""

import numpy as np

from breathmark.lines.texture import Texture
from breathmark.music.arrays import Integers, stretches_of_time
from breathmark.music.heads import Heads
from breathmark.networks.shipped import shipped_network
from breathmark.networks.tagger import softmax

_AT_ONCE = 8000  # notes, which bounds the piano rolls
_BELIEVED = 0.4  # F1 is highest at about half of itself


def _chosen_notes(texture: Texture) -> tuple[Integers, float]:
    """The likeliest note of each chord, where it is likely enough; or, failing any, every chord's."""
    chance = softmax(shipped_network("tune")(texture.features(), texture.plan()))[:, 1]
    best = np.lexsort((-chance, texture.moment))[texture.tops]
    best = best[chance[best] > _BELIEVED] if chance.max() > _BELIEVED else best
    return texture.rows[best], float(2 * chance[best].sum() / (len(best) + chance.sum()))


def find_tune(notes: Heads) -> tuple[Integers, float]:
    """The rows of the tune among sounding notes, in order, and the F1 that the network expects of them."""
    stretches = stretches_of_time(notes.onset, np.sort(notes.onset), _AT_ONCE)
    chosen, expected = zip(*(_chosen_notes(Texture(notes.take(rows))) for rows in stretches))
    return np.concatenate([rows[own] for rows, own in zip(stretches, chosen)]), float(np.mean(expected))
