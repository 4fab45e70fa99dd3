"""The voices of a piece as lanes, with each entry of its subject."""

from collections.abc import Iterable, Sequence
from typing import Any

from breathmark.music.melody import Melody
from breathmark.patterns.motifs import MOST_NOTES, PieceMotifs, find_motifs
from breathmark.reporting.packing import packed, part_name

_NOTES_ALONE = 3


def piece_of(melody: Melody) -> tuple[str | None, int, str]:
    return melody.source, melody.piece, melody.id


def pieces_of(melodies: Iterable[Melody]) -> list[list[Melody]]:
    """Neighbours that are different parts of one piece, together."""
    pieces: list[list[Melody]] = []
    for melody in melodies:
        voices = pieces[-1] if pieces else []
        if voices and all(piece_of(v) == piece_of(melody) and v.part_number != melody.part_number for v in voices):
            voices.append(melody)
        else:
            pieces.append([melody])
    return pieces


def _opens_alone(voices: Sequence[Melody]) -> bool:
    first, second, *_ = sorted(voices, key=lambda voice: voice.start)
    return len(first) > _NOTES_ALONE and second.start > first.start + first.onset[_NOTES_ALONE - 1]


def _is_fugue(piece: PieceMotifs) -> bool:
    """Whether the first three voices come in with the subject, each in turn. A song may only echo its prelude."""
    if not piece.motifs or piece.motifs[0].role != "subject":
        return False
    starts = sorted(voice.start for voice in piece.voices)[: min(max(piece.numbers) + 1, 3)]
    entries = [entry.onset for entry in piece.motifs[0].occurrences]
    return all(abs(start - onset) <= 1 for start, onset in zip(starts, entries))


def _barlines(voices: Sequence[Melody]) -> list[tuple[float, str]]:
    starts: dict[str, float] = {}
    for voice in voices:
        for bar, onset, position in zip(voice.bar, voice.onset, voice.bar_position):
            if bar is not None and bar not in starts:
                starts[bar] = max(float(voice.start + onset - (position or 0)), 0)
    return sorted((start, bar) for bar, start in starts.items())


def _lane(lines: Sequence[Melody], number: int) -> dict[str, Any]:
    """A voice that divides has several lines."""
    notes = [
        (round(float(line.start + onset), 3), round(float(duration), 3), pitch)
        for line in lines
        for onset, duration, pitch in zip(line.onset, line.duration, line.pitch)
    ]
    named = lines[0].part != lines[0].part_number
    return {"name": part_name(lines[0]) if named else f"Voice {number + 1}", "notes": sorted(notes)}


def packed_lanes(voices: Sequence[Melody], only_fugue: bool = False) -> bytes | None:
    """What the page draws, if the piece has lanes. Times are quarters from the start of the score."""
    if len(voices) < 2 or sum(map(len, voices)) > MOST_NOTES or (only_fugue and not _opens_alone(voices)):
        return None
    piece = find_motifs(voices, top=1)
    is_fugue = _is_fugue(piece)
    if only_fugue and not is_fugue:
        return None
    entries = [
        {
            "voice": entry.voice,
            "start": round(float(entry.onset), 3),
            "end": round(float(entry.onset + entry.length), 3),
            "role": entry.role if is_fugue else "motif",
            "kinds": entry.kinds,
            "stretto": is_fugue and entry.stretto,
        }
        for motif in piece.motifs
        for entry in motif.occurrences
    ]
    lanes = [
        _lane([line for line, own in zip(voices, piece.numbers) if own == number], number)
        for number in range(max(piece.numbers) + 1)
    ]
    data = {"fugue": is_fugue, "tempo": voices[0].tempo, "bars": _barlines(voices), "voices": lanes, "entries": entries}
    return packed(data)
