"""Real tunes, and other settings of them that are made by arithmetic."""

from itertools import accumulate

import breathmark
from support import ROOT

BOOK, SETTINGS = ROOT / "examples" / "tunes.abc", ROOT / "examples" / "settings.abc"
KESH, JOY = breathmark.notes(BOOK, jobs=1)
GREENSLEEVES, TWINKLE, HYMN = (
    breathmark.notes(ROOT / "examples" / name)[0] for name in ("greensleeves.krn", "twinkle.krn", "hymn.abc")
)


def setting(melody, id, notes=None, up=0, slower=1, moved=(), **fields):
    """These notes one after another, without signs or words. Those that are ``moved`` go up a third."""
    notes = range(len(melody)) if notes is None else notes
    onsets = (*melody.onset, melody.onset[-1] + melody.duration[-1])
    lengths = [slower * (onsets[note + 1] - onsets[note]) for note in notes]
    record = {
        "id": id,
        "pitch": [melody.pitch[note] + up + 3 * (note in moved) for note in notes],
        "onset": list(accumulate(lengths[:-1], initial=0)),
        "duration": lengths,
    }
    if slower == 1:
        record |= {name: [getattr(melody, name)[note] for note in notes] for name in ("meter", "bar_position", "bar")}
    return breathmark.from_record(record | fields)
