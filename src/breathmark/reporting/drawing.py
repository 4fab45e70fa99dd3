"""Every melody gets a strip: on a staff if it can, and as a piano roll otherwise."""

from collections.abc import Sequence
from importlib.util import find_spec

from lxml import etree

from breathmark.errors import BreathmarkError
from breathmark.music.melody import Melody
from breathmark.music.score import Score
from breathmark.reporting.engraver import engrave
from breathmark.reporting.mei import to_mei
from breathmark.reporting.notation import Notation, notate
from breathmark.reporting.rhythm import UnwritableError
from breathmark.reporting.roll import roll_strip
from breathmark.reporting.staff import staff_strip
from breathmark.reporting.strip import Strip

_FAILED = "the engraver failed on it"


def _engraved(notation: Notation, drawing: bytes | None) -> Strip:
    try:
        return staff_strip(notation, drawing) if drawing else roll_strip(notation.melody, _FAILED)
    except (LookupError, ValueError, etree.XMLSyntaxError):
        return roll_strip(notation.melody, _FAILED)


def draw(melodies: Sequence[Melody], scores: Sequence[Score]) -> list[Strip]:
    if find_spec("verovio") is None:
        raise BreathmarkError("engraving needs Verovio: pip install verovio")
    strips: dict[int, Strip] = {}
    notations: dict[int, Notation] = {}
    documents = []
    for index, (melody, score) in enumerate(zip(melodies, scores, strict=True)):
        try:
            notation = notate(melody, score)
            documents.append(to_mei(notation))
            notations[index] = notation
        except UnwritableError as error:
            strips[index] = roll_strip(melody, str(error))
    for (index, notation), drawing in zip(notations.items(), engrave(documents)):
        strips[index] = _engraved(notation, drawing)
    return [strips[index] for index in range(len(melodies))]
