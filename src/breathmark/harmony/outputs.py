"""What the second network tells of each onset."""

from breathmark.music.labels import CADENCE_TYPES

TYPES = tuple(CADENCE_TYPES)
# Chords by their notes above the root. "64" is the dominant with a cadential six-four, and "+6" an augmented sixth.
QUALITIES = {
    "M": (0, 4, 7),
    "m": (0, 3, 7),
    "o": (0, 3, 6),
    "+": (0, 4, 8),
    "Mm7": (0, 4, 7, 10),
    "mm7": (0, 3, 7, 10),
    "MM7": (0, 4, 7, 11),
    "%7": (0, 3, 6, 10),
    "o7": (0, 3, 6, 9),
    "64": (0, 5, 8, 9),
    "+6": (0, 4, 6, 7, 10),
}
# How many answers each question has. Keys and roots are counted from the tonic that the first one heard.
HEADS = {
    "cadence": 2,
    "type": len(TYPES),  # if there is one
    "arrival": 2,
    "start": 2,
    "key": 24,
    "root": 12,
    "quality": len(QUALITIES),
    "inversion": 4,
    "change": 2,
    "bars_to_cadence": 6,
}
