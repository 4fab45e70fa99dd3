"""From a score to the lines through it: its parts, voices and verses, and which of them is the melody."""

from dataclasses import replace

from breathmark import limits
from breathmark.display import counted
from breathmark.errors import ReadError
from breathmark.lines.assembly import assemble
from breathmark.lines.credit import shown_for, with_notes_placed, written_voices
from breathmark.lines.evidence import accompanied
from breathmark.lines.markers import with_markers
from breathmark.lines.parts import choose_lines
from breathmark.lines.wandering import gathered, wanders
from breathmark.music.melody import Labels, Melody
from breathmark.music.provenance import apply_notes
from breathmark.music.score import Score


def with_labels(melody: Melody, labels: Labels) -> Melody:
    """Take a melody's fermatas or breath marks as its phrases, which hides them from models."""
    if labels == "phrases":
        return melody
    ends = melody.fermatas if labels == "fermatas" else melody.breaths
    melody = replace(melody, fermatas=()) if labels == "fermatas" else replace(melody, breaths=())
    if ends:
        return melody.with_phrases(ends, "file")
    return melody.unphrased()


def melodies_of(
    score: Score, part: str | None = None, verse: int | None = None, most_notes: int = limits.NOTES
) -> list[Melody]:
    """The chosen voices of a score, with the words of one verse. Music without words is the same in every verse."""
    if verse and 0 < score.verses < verse:
        raise ReadError(f"there is no verse {verse} (the score has {counted(score.verses, 'verse')})")
    score = with_notes_placed(score) if score.comments else score
    identity = {"id": score.id or "melody", "source": score.source, "piece": score.piece, "title": score.title}
    melodies = []
    for line in choose_lines(score, part):
        notes = with_markers(line.notes, (score.phrase_starts or {}).get(line.number, ()))
        melody = assemble(notes, line.timeline, verse, most_notes, **line.identity, **identity)
        if wanders(melody, score):
            melody = gathered(melody, written_voices(score))
        elif score.comments:
            melody = apply_notes(melody, score.comments, shown_for(line, score))
        melodies.append(melody)
    return accompanied(melodies, score)
