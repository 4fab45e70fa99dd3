"""Reading whole pieces: the voices that belong together, and whether the file keeps them apart."""

from collections.abc import Iterator
from typing import NamedTuple

from breathmark.batch import Batch, Unit, read_units
from breathmark.errors import BreathmarkError
from breathmark.formats.chords import hidden_shares
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.melody import Melody


class VoicesRead(NamedTuple):
    voices: list[Melody]
    hidden: float  # the share of the piece's notes that lie under the top of a chord, and were not read


def _read(units: list[Unit], options: ReadOptions) -> list[VoicesRead | BreathmarkError]:
    items: list[VoicesRead | BreathmarkError] = []
    for unit in units:
        hidden = hidden_shares(unit, options) if isinstance(unit, Source) else {}
        for item in read_units([unit], options):
            items.append(VoicesRead([item], hidden.get(item.piece, 0)) if isinstance(item, Melody) else item)
    return items


def _continues(voices: list[Melody], melody: Melody) -> bool:
    """Ids may repeat, so a part that the piece already has starts another piece."""
    same_piece = (melody.source, melody.id) == (voices[0].source, voices[0].id)
    return same_piece and all((melody.part, melody.part_number) != (v.part, v.part_number) for v in voices)


def read_pieces(batch: Batch) -> Iterator[VoicesRead]:
    piece = None
    for read in batch.map_units(_read):
        if piece and _continues(piece.voices, read.voices[0]):
            piece.voices.extend(read.voices)
            continue
        if piece:
            yield piece
        piece = read
    if piece:
        yield piece
