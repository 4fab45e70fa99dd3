"""Records of the MTCFeatures package, restated as our own."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate
from typing import Any

from breathmark.errors import NotAScoreError, ReadError
from breathmark.formats.jsonl.fields import NULL, TIMES, column, required, time_writer, times
from breathmark.music.meter import is_meter, parse_meter
from breathmark.music.pitch import MODE_FIFTHS, key_fifths
from breathmark.music.score import QUARTER

_quarters = time_writer(QUARTER)


@lru_cache(maxsize=4096)
def _bar_position(meter: str | None, beat: str | None, fraction: str | None) -> str | None:
    if meter is None or beat is None or not is_meter(meter):
        return None
    beats = sum(times([beat, fraction or "0"], "beat_str")) - QUARTER
    return _quarters(beats * parse_meter(meter).beat)


def _keys(features: Mapping[str, Any], count: int) -> list[dict[str, Any]]:
    pairs = list(zip(*(column(features, name, count, str, NULL) or () for name in ("tonic", "mode"))))
    keys = []
    for note, (tonic, mode) in enumerate(pairs):
        if (note == 0 or pairs[note - 1] != (tonic, mode)) and tonic and tonic[0].upper() in "ABCDEFG":
            name = tonic[0].upper() + tonic[1:].replace("-", "b")
            known = mode in MODE_FIFTHS
            fifths = key_fifths(name, mode) if known else None
            keys.append({"note": note, "fifths": fifths, "tonic": name, "mode": mode if known else None})
    return keys


def as_own_record(record: Mapping[str, Any]) -> dict[str, Any]:
    features = record["features"]
    if not isinstance(features, dict) or "midipitch" not in features:
        raise NotAScoreError("the record is not a melody: its features have no midipitch")
    pitch = required(features, "midipitch", None, int)
    count = len(pitch)
    if not count:
        raise ReadError("the melody has no notes")
    name = "duration_frac" if "duration_frac" in features else "duration"
    durations = required(features, name, count, *TIMES)
    lengths = times(durations, name)
    rests = times(column(features, "restduration_frac", count, *TIMES, NULL) or [0] * count, "restduration_frac")
    name = "IOI_frac" if "IOI_frac" in features else "IOI"
    gaps = times(column(features, name, count, *TIMES, NULL) or [None] * count, name)
    steps = [gap or length + (rest or 0) for gap, length, rest in zip(gaps, lengths, rests)]

    nothing = (None,) * count
    meters, beats, fractions = (
        column(features, name, count, str, NULL) or nothing
        for name in ("timesignature", "beat_str", "beat_fraction_str")
    )
    if record.get("freemeter"):
        meters = nothing
    names = column(features, "pitch", count, str)
    ends = column(features, "phrase_end", count, bool, NULL) or ()
    lyrics = column(features, "lyrics", count, str, bool, NULL)
    return {
        "id": record.get("id"),
        "pitch": pitch,
        "onset": [_quarters(time) for time in accumulate(steps[:-1], initial=0)],
        "duration": durations,
        "final_rest": _quarters(steps[-1] - lengths[-1]),
        "meter": [meter if meter and is_meter(meter) else None for meter in meters],
        "bar_position": list(map(_bar_position, meters, beats, fractions)),
        "spelling": names and [name.replace("-", "b") for name in names],
        "keys": _keys(features, count),
        "syllables": lyrics and [text.strip("-") if isinstance(text, str) else None for text in lyrics],
        "word_end": lyrics and [isinstance(text, str) and not text.endswith("-") for text in lyrics],
        "phrase_ends": [note for note, ends_here in enumerate(ends) if ends_here],
        "phrases_from": record.get("phrases_from"),
        "model": record.get("model"),
    }
