"""Choosing the line: which part and voice of a piece is the melody."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from breathmark import limits
from breathmark.errors import ReadError, printable
from breathmark.lines.borrowing import with_borrowed_words
from breathmark.lines.guess import notated_tune, played_melody
from breathmark.lines.line import MELODY, Line
from breathmark.lines.staves import voices_of
from breathmark.lines.voice_names import CHOIR, MIDDLE_PITCHES, choir_voices
from breathmark.music.score import Part, Score, Voice

_Tune = Callable[[Line | None], Line]  # finds the melody, given any line that is named as holding it
_CODES = "S1V1", "S1V2", "S2V1", "S2V2"
_TUNE_OF = f"{MELODY} of "
_NUMBERING = re.compile(r"(?:(?:track|channel|part)\W*[0-9]+\W*)+", re.IGNORECASE)  # a name that only counts


def _lines_of(part: Part, part_number: int, voices: list[Voice]) -> list[Line]:
    singers = choir_voices(part.name) if len(voices) > 1 else ()
    lines = []
    for index, voice in enumerate(voices, 1):
        number = str(part_number) if index == 1 else f"{part_number}.{index}"
        name = part.name and (part.name if index == 1 else f"{part.name}, voice {index}")
        if len(singers) == 2 and index <= 2:
            name = singers[index - 1]
        lines.append(Line(number, voice.name or name or number, voice.notes, part.timeline, voice.wordless))
    return lines


def _unnamed_choir(lines: list[Line]) -> Sequence[Line]:
    """Soprano to bass, where the layout shows them: two staves of two voices, or a song in just four lines."""
    if any(choir_voices(line.name) for line in lines):
        return []
    shared = [index for index, line in enumerate(lines) if line.number.endswith(".2")]
    if len(shared) == 2 == len({line.staff for line in lines}):
        return [line for index in shared for line in lines[index - 1 : index + 1]]
    return lines if len(lines) == len(CHOIR) and not shared and any(line.sung for line in lines) else []


def _coded_choir(lines: list[Line]) -> dict[str, str]:
    """By number, the singers of voices that are named only by staff and voice, if their ranges leave no doubt."""
    if len(lines) != len(CHOIR) or tuple(line.name.upper() for line in lines) != _CODES:
        return {}
    middles = [sum(note.pitch for note in line.notes) / (len(line.notes) or 1) for line in lines]
    fitting = all(low <= middle <= high for middle, (low, high) in zip(middles, MIDDLE_PITCHES))
    descending = middles == sorted(middles, reverse=True)
    return {line.number: singer for line, singer in zip(_unnamed_choir(lines), CHOIR) if fitting and descending}


def _typed(name: str) -> str:
    return printable(name).strip().casefold()


def _numbered(line: Line) -> str:
    return f"{line.number} ({line.name})"


def _matching(lines: list[Line], wanted: str) -> list[Line]:
    name = _typed(wanted)
    if name == "all":
        return lines
    if name == "singers" and (singers := _singers(lines)):
        return singers
    singer = choir_voices(name)
    return (
        [line for line in lines if line.number == name.removesuffix(".1")]
        or [line for line in lines if _typed(line.name) == name]
        or [line for line in lines if name.removeprefix("part ") in (line.number, _typed(_numbered(line)))]
        or [line for line in lines if singer and choir_voices(line.name) == singer]
        # A number that matches no part must not match the 2 of "Violin 2".
        or [line for line in lines if name.strip("0123456789., ") and name in _typed(line.name)]
        or [line for line, voice in zip(_unnamed_choir(lines), CHOIR) if (voice,) == singer]
    )[:1]


def _singers(lines: list[Line]) -> list[Line]:
    """Every voice that has words, or sings those of another: it shares their staff, or is a voice of a choir."""
    staves = {line.staff for line in lines if line.sung}
    choir = {line.number for line in _unnamed_choir(lines)} | {line.number for line in lines if choir_voices(line.name)}
    in_choir = any(line.sung and line.number in choir for line in lines)
    return [line for line in lines if line.staff in staves or (in_choir and line.number in choir)]


def _called(tune: _Tune, lines: list[Line], name: str) -> list[Line]:
    if _typed(name) == MELODY:
        return [tune(next((line for line in lines if _typed(line.name) == MELODY), None))]
    if (found := _matching(lines, name)) or not _typed(name).startswith(_TUNE_OF):
        return found
    return [tune(line) for line in _matching(lines, _typed(name).removeprefix(_TUNE_OF))[:1]]


def _shown_name(tune: _Tune, lines: list[Line], line: Line) -> str:
    """A name that chooses the line. Its number leads where its own name chooses, or suggests, another."""
    if line.within:
        return _TUNE_OF + _shown_name(tune, lines, *_matching(lines, line.within))
    if line.name == line.number:
        return line.name
    misleads = _NUMBERING.fullmatch(line.name) and set(re.findall("[0-9]+", line.name)) != {line.number}
    chooses = [other.number for other in _called(tune, lines, line.name)] == [line.number]
    return line.name if chooses and not misleads else _numbered(line)


def _named(tune: _Tune, lines: list[Line], wanted: str) -> list[Line]:
    """The lines of a list such as ``1,3``, each once. A name may hold commas, so the longest that fits is taken."""
    chosen: dict[str, Line] = {}
    words = wanted.split(",")
    while words:
        for count in range(len(words), 0, -1):
            if found := _called(tune, lines, ",".join(words[:count])):
                break
        else:
            shown = ((line, _shown_name(tune, lines, line)) for line in lines)
            known = "; ".join(f"{line.number} " * (name == line.name != line.number) + name for line, name in shown)
            cause = "no part has words" if words[0] == "singers" else f"there is no part {words[0].strip()!r}"
            raise ReadError(f"{cause} (the parts are: {known})")
        chosen |= {line.number: line for line in found}
        del words[:count]
    return list(chosen.values())


def _melody_line(lines: list[Line]) -> Line:
    """The top voice of the top staff with words. They may hang from the alto, but a few stray notes are no tune."""
    if len(lines) == 1:
        return lines[0]
    sung = next((line for line in lines if line.sung), lines[0])
    staff = [line for line in lines if line.staff == sung.staff]
    syllables = {note.onset for line in staff for note in line.notes if note.lyrics}
    return next(
        (line for line in staff if 2 * len(syllables & {note.onset for note in line.notes}) >= len(syllables)), sung
    )


def _written_tune(score: Score, lines: list[Line], named: Line | None) -> Line:
    """The melody wherever it lies. A part that is ``named`` as the melody is taken at its word."""
    named = named or next((line for line in lines if MELODY in line.name.casefold().split()), None)
    line = named or _melody_line(lines)
    alone = len(lines) == 1 and len({note.onset for note in line.notes}) == len(line.notes)
    return line if named or line.sung or alone else notated_tune(score, line)


def _staff_lines(score: Score, number: int) -> list[Line]:
    part = score.parts[number - 1]
    return _lines_of(part, number, voices_of(part, number, score.comments) if score.voiced else part.voices[:1])


def lines_in(score: Score) -> list[Line]:
    """All that ``--part`` can choose by number."""
    lines = [line for number in range(1, len(score.parts) + 1) for line in _staff_lines(score, number)]
    singers = _coded_choir(lines)
    return [line._replace(name=singers.get(line.number, line.name)) for line in lines]


def choose_lines(score: Score, wanted: str | None) -> list[Line]:
    """The lines that ``--part`` asks for; by default the top one with lyrics, else the top one.

    Where no voices are written, the order of the parts says nothing, and the melody is guessed.
    """
    voiced, settled, lines = score.voiced, False, []
    for number, part in enumerate(score.parts, 1):
        limits.check(len(part.voices), limits.VOICES, "voices in a piece")
        if settled:  # the staves under the melody can only lend it words, so their chords need not be parted
            lines += _lines_of(part, number, [voice for voice in part.voices if voice.notes])
            continue
        staff = _staff_lines(score, number)
        settled = voiced and wanted is None and number < len(score.parts) and any(line.sung for line in staff)
        lines += staff
    if not lines:
        raise ReadError("the score has no notes")
    limits.check(len(lines), limits.VOICES, "voices in a piece")
    tune = partial(_written_tune if voiced else played_melody, score, lines)
    if wanted is not None:
        chosen = _named(tune, lines, wanted)
    else:
        chosen = [_melody_line(lines) if voiced else played_melody(score, lines, asked=False)]
    sung = [line for line in lines if line.sung] if len(lines) > 1 or chosen[0].number == MELODY else []
    if any(line is not other for line in chosen for other in sung):
        verses = score.verses
        chosen = [with_borrowed_words(line, sung, verses) for line in chosen]
    singers = _coded_choir(lines)
    return [line._replace(name=singers.get(line.number) or _shown_name(tune, lines, line)) for line in chosen]
