"""Sizes past which input is refused. Each is well above anything real."""

from breathmark.errors import BreathmarkError, ReadError

MEGABYTE = 1024 * 1024
TEXT_BYTES = 32 * MEGABYTE  # JSON Lines are streamed, so there it bounds one line
XML_BYTES = 128 * MEGABYTE
MIDI_BYTES = 3_000_000  # too few for more than NOTES
UNPACKED_BYTES = 128 * MEGABYTE
MODEL_BYTES = 1024 * MEGABYTE  # a model or an index, unpacked
NESTING = 100
XML_NESTING = 256  # where libxml2 stops
NOTES = 500_000  # in one piece
ONSETS = 100_000  # in one piece, for its cadences and keys
VOICES = 500  # in one piece
VERSES = 200
QUARTERS = 10_000_000  # the length of a melody
TEMPO = 10_000  # quarters a minute
TICKS_PER_QUARTER = 10**11  # with QUARTERS, keeps every time within 64 bits
METER_NUMBER = 1024


def check(count: float, limit: int, what: str, place: str | None = None) -> None:
    """Refuse input that holds more than ``limit`` of ``what``."""
    if count > limit:
        raise ReadError(f"over the limit of {limit:,} {what}", place)


def check_divisions(count: int) -> None:
    """Refuse times that need a grid finer than any real tuplet does."""
    check(count, TICKS_PER_QUARTER, "divisions of a quarter note")


def check_tempo(tempo: float | None) -> None:
    if tempo is not None and not 0 < tempo < TEMPO:
        raise BreathmarkError("the tempo must be a number of quarter notes a minute, such as 90")
