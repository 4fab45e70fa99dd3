"""How much of a score lies under the top notes of its voices, and so is in none of its melodies."""

from breathmark.errors import ReadError
from breathmark.formats import format_module
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.score import Score


def _written(piece: Score) -> tuple[int, int]:
    """The notes of all voices, and their different onsets. A voice drawn out of chords holds their lower notes."""
    heads = {(number, n.onset, n.pitch) for number, p in enumerate(piece.parts) for v in p.voices for n in v.notes}
    return len(heads), sum(len({note.onset for note in voice.notes}) for part in piece.parts for voice in part.voices)


def hidden_shares(source: Source, options: ReadOptions) -> dict[int, float]:
    """For each piece of a source, by its number, the share of its notes that chords hide."""
    if source.format in ("jsonl", "esac"):
        return {}
    shares = {}
    try:
        for number, piece in enumerate(format_module(source.format).parse(source, options)):
            if isinstance(piece, Score):
                written, heard = _written(piece)
                shares[number] = max(1 - heard / max(written, 1), 0)
    except ReadError:
        return {}
    return shares
