"""A piano roll, for a melody that has no staff notation."""

from itertools import pairwise
from statistics import median

from breathmark.music.melody import Melody
from breathmark.music.pitch import spelling_in
from breathmark.reporting.engraving.lyrics import SIZE, add_verse, text_width
from breathmark.reporting.engraving.staves import melody_staff
from breathmark.reporting.engraving.strip import AT_BARLINE, SPACE, WITHIN_BAR, Head, Ink, Mark, Slice, Strip
from breathmark.reporting.engraving.tidying import written_times

_USUAL_STEP = 480  # from a note of the median length to the next
_LEAST_STEP, _LONGEST_NOTE, _LONGEST_REST = 110, 3400, 1400
_TALLEST = 2400
_THICKNESS = 110


def roll_strip(melody: Melody, cause: str) -> Strip:
    """Time runs evenly, but for very long notes and rests, and notes too short for their words."""
    low, high = min(melody.pitch), max(melody.pitch)
    # At least one labelled line, C or G, lies on each side of the notes.
    guides = [pitch for pitch in range(low - 6, high + 7) if pitch % 12 in (0, 7)]
    low, high = min(low, guides[0]), max(high, guides[-1])
    semitone = min(60, _TALLEST // (high - low + 1))
    guides = [pitch for pitch in guides if semitone >= 45 or pitch % 12 == 0]
    rules = [(high - pitch) * semitone for pitch in guides]
    labels = "".join(
        f'<text x="0" y="{y - 30}" font-size="230">{spelling_in(pitch)}</text>' for pitch, y in zip(guides, rules)
    )
    end = float(melody.start) + melody.end_tick / melody.ticks_per_quarter
    strip = Strip([], [Head(3 * SPACE, labels)], rules, (high - low) * semitone + SPACE, end, roll=cause)

    onsets = melody.onset_ticks
    steps = [*(after - onset for onset, after in pairwise(onsets)), melody.duration_ticks[-1]]
    scale = _USUAL_STEP / median(steps)
    x = 0
    for note, (pitch, duration, step) in enumerate(zip(melody.pitch, melody.duration_ticks, steps)):
        length = round(min(max(duration * scale, _LEAST_STEP), _LONGEST_NOTE))
        rest = round(min((step - duration) * scale, _LONGEST_REST))
        syllable = melody.syllables[note] if melody.syllables else None
        advance = max(length + rest, text_width(syllable) + SIZE // 2 if syllable else 0)
        y = (high - pitch) * semitone - _THICKNESS // 2
        mark = Mark(x, f'<rect y="{y}" width="{length - 25}" height="{_THICKNESS}" rx="35"/>', note)
        cost = AT_BARLINE if note and melody.bar[note] != melody.bar[note - 1] else WITHIN_BAR
        strip.slices.append(Slice(melody.time_in_score(note), x, x + advance, -SPACE * 3 // 2, cost, 0, [mark]))
        strip.inks[note] = Ink(note, note, x, x + length - 25, x)
        x += advance
    for verse in melody_staff(melody, False, (), written_times(melody)).verses.values():
        add_verse(strip, verse, [strip.inks[sung.ink].left for sung in verse], strip.bottom + SIZE, 1, 0, False)
    return strip
