"""Files of format 1, which hold a default model of one level, in today's terms."""

import numpy as np

from breathmark.networks.storage import Stored

_NOTE_FIELDS = """
style interval next_interval above_last above_median degree gap gap_change rest rested_length texture usual_value
weights position beats share_of_bar twelfth half_bar free_eighth bar_of_three progress bars_left bar_of_eight bars
sign section_age section_left syllable word_class next_word_class typography rhyme_earlier rhyme_later
"""
_REPEAT_FIELDS = "ending_earlier ending_later starting_earlier starting_later opening closing"


def from_format_1(stored: Stored) -> Stored:
    """The same model, with a sieve that keeps every note and one level."""
    repeats = [f"{aspect}_{name}" for aspect in ("pitch", "contour", "rhythm") for name in _REPEAT_FIELDS.split()]
    header = stored.header | {"features": [*_NOTE_FIELDS.split(), *repeats], "sieve": [1, 0], "reach": 40}
    arrays = dict(stored.arrays)
    for name in "sieve", "steps":
        arrays[f"{name}.weight"] = np.zeros((1, arrays["embedding"].shape[1]), np.float16)
        arrays[f"{name}.bias"] = np.zeros(1, np.float16)
    return Stored(stored.kind, header, arrays)
