"""The subject of an imitative piece, its answer and its countersubject.

The leeways and weights below were set by hand on six fugues of the Well-Tempered Clavier, against the entries that
Giraud, Groult, Leguy and Levé (2015) mark: the tuning half of ``benchmarks/patterns_accuracy.py fugues``. The rule for
an answer in stretto comes from a fugue of the other half. Rerun that benchmark after changing any of them.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import inf, log2

from breathmark.music.key import tonic_of
from breathmark.music.meter import beat_strength
from breathmark.patterns.compare.passage import Line, Passage
from breathmark.patterns.compare.table import DOUBLE
from breathmark.patterns.motifs.texture import INVERTED, PLAIN, WAYS, Hit, Texture, allowed_errors, apart

SHORTEST_SUBJECT, LONGEST_SUBJECT = 5, 100
# An entry's first note is often shortened, and a tonal answer changes an interval or two.
_ENTRY_LEEWAY, _ANSWER_LEEWAY = 0.5, 1.0
_ERRORS_IN_ANY_ENTRY = 1.15  # however short the subject, its close may change
_USUAL_LEAST, _LONGEST_OVERLAPPED = 8, 12  # notes of a subject
_FIFTH = 4  # steps
_LEADERS_TRIED = 2  # the first voice may only accompany
# What speaks for one end of a subject, in doublings of the number of its entries.
_CLOSING_NOTES = {0: 0.15, 3: 0.15, 4: 0.15, 7: 0.1}  # by semitones above the tonic
_STRONGER_BEAT, _REST_AFTER, _TWICE_AS_LONG, _NOTE_PAST_ANSWER = 0.08, 0.05, 0.6, -0.03
_NEARLY_WHOLE = 0.8  # of the notes before the answer; a shorter subject is only a head
_COMPANY_KEPT = 0.6  # a countersubject's note is in this share of the entries that have the countersubject


def _brings_a_voice(texture: Texture, hit: Hit, after: Fraction) -> bool:
    """Whether a later voice comes in with this entry. In a keyboard score it need not be the line that has it."""
    onset = texture.time(hit.line, hit.first)
    return onset > after and any(after < start and abs(onset - start) <= 1 for start in texture.starts)


def _answer(texture: Texture, subject: Passage) -> Passage | None:
    """The entry with which the next voice begins, if it has all of the subject's notes."""
    start = texture.time(texture.lines.index(subject.line), subject.notes[0])
    hits = [
        hit for hit in apart(texture.hits([subject], [PLAIN], _ANSWER_LEEWAY)) if _brings_a_voice(texture, hit, start)
    ]
    first = min(hits, key=lambda hit: texture.time(hit.line, hit.first), default=None)
    whole = first and first.last - first.first + 1 == len(first.pairs) >= len(subject) - 1 and not first.pairs[0][0]
    return texture.passage(first) if first and whole else None


def _is_tonal(subject: Passage, answer: Passage) -> bool:
    return answer.intervals[: len(subject) - 2] != subject.intervals[:-1]


def _finality(subject: Passage, tonic: int) -> float:
    """How much a passage sounds like a whole subject: it ends on a strong beat, on the tonic chord, and rests."""
    melody, last = subject.line.melody, subject.notes[-1]
    meter, position = melody.meter[last], melody.position_ticks[last]
    strength = 1 if meter is None or position is None else beat_strength(meter, Fraction(position, subject.quarter))
    rests = subject.values[-1] > subject.durations[-1] or subject.values[-1] > subject.values[-2]
    closing = _CLOSING_NOTES.get((subject.pitch[-1] - tonic) % 12, 0)
    return _STRONGER_BEAT * max(log2(strength), -3) + closing + _REST_AFTER * rests


def _subject_of(texture: Texture, leader: Line) -> Passage | None:
    """It ends near the next voice's entry, where most entries still keep to it and it sounds finished."""
    melody = leader.melody
    second = min((start for start in texture.starts if start > melody.start), default=melody.start)
    alone = melody.note_before(int((second - melody.start) * melody.ticks_per_quarter)) + 1
    if alone < 2 or len(melody) < SHORTEST_SUBJECT:
        return None
    alone = min(max(alone, SHORTEST_SUBJECT), LONGEST_SUBJECT)
    sizes = range(max(alone // 2, SHORTEST_SUBJECT), min(max(alone + 5, _LONGEST_OVERLAPPED), len(melody)) + 1)
    candidates = [leader.passage(0, size - 1) for size in sizes]
    found: list[list[Hit]] = [[] for _ in candidates]
    for hit in texture.hits(candidates, [PLAIN, INVERTED], _ANSWER_LEEWAY):
        found[hit.model].append(hit)
    # An accompanied tune that one other part echoes is a song rather than a fugue.
    fewest_voices = 2 if sum(start <= melody.start for start in texture.starts) == 1 else 3
    support, agreed = {}, {}
    for subject, hits in zip(candidates, map(apart, found)):
        exposition = [hit.errors for hit in hits if _brings_a_voice(texture, hit, melody.start)]
        voices = len({texture.numbers[hit.line] for hit in hits})
        if voices >= fewest_voices and any(errors < _most_in_answer(subject) for errors in exposition):
            support[subject] = sum(1 / (1 + hit.errors / 2) for hit in hits)
            agreed[len(subject)] = sum(errors < _ENTRY_LEEWAY for errors in exposition)
    # An answer this early may come in stretto, and the subject then lasts while the exposition's entries agree.
    kept = 0
    if agreed and alone < _USUAL_LEAST:
        kept = max(agreed, key=lambda size: (size <= _LONGEST_OVERLAPPED, agreed[size], size))
    # The head alone recurs in episodes as well, which says nothing of where the subject ends.
    shortest = max(_NEARLY_WHOLE * alone, kept)
    entries = max((count for subject, count in support.items() if len(subject) >= shortest), default=inf)
    tonic = tonic_of(melody)

    def merit(subject: Passage) -> float:
        overlap = max(len(subject) - alone - 1, 0)
        length = (
            _TWICE_AS_LONG * log2(min(len(subject), max(alone + 1, kept, _USUAL_LEAST))) + _NOTE_PAST_ANSWER * overlap
        )
        return log2(min(support[subject], entries)) + length + _finality(subject, tonic)

    return max(support, key=merit, default=None)


def _most_in_answer(subject: Passage) -> float:
    return allowed_errors(len(subject)) + _ENTRY_LEEWAY + 0.1


def find_subject(texture: Texture) -> Passage | None:
    """The opening of one of the first voices, if a voice that enters later takes it up."""
    leaders = sorted(texture.lines, key=lambda line: line.melody.start)[:_LEADERS_TRIED]
    return next(filter(None, (_subject_of(texture, leader) for leader in leaders)), None)


def locate(texture: Texture, wanted: Passage) -> Passage | None:
    """The first of the closest statements of a subject that the user gives, in whatever note values."""
    ways = [PLAIN._replace(stretch=DOUBLE * doublings) for doublings in range(-3, 4)]
    hits = apart(texture.hits([wanted], ways, _ANSWER_LEEWAY))
    best = min(hits, key=lambda hit: (round(hit.errors, 1), texture.time(hit.line, hit.first)), default=None)
    return best and texture.passage(best)


def _role(texture: Texture, hit: Hit, subject: Passage, answer: Passage | None) -> str:
    """An answer has the tonal answer's changed intervals, or else the subject's own on the dominant."""
    if hit.way.inverted or hit.way.backwards:
        return "subject"
    steps = texture.lines[hit.line].steps
    pairs = [(before, after) for before, after in hit.pairs if before < len(subject) - 1]
    ((level, _),) = Counter((steps[after] - subject.steps[before]) % 7 for before, after in pairs).most_common(1)
    if answer and _is_tonal(subject, answer):
        usual, changed = subject.intervals, answer.intervals
        heard = [(before - 1, steps[after] - steps[after - 1]) for before, after in pairs if before and after]
        lean = sum(abs(size - usual[index]) - abs(size - changed[index]) for index, size in heard)
        if lean > 0 or (lean == 0 and level == _FIFTH):
            return "tonal answer"
    elif answer and level and level == (answer.steps[0] - subject.steps[0]) % 7:
        return "real answer"
    return "real answer" if level == _FIFTH else "subject"


def entries_of(texture: Texture, subject: Passage) -> list[tuple[Hit, str]]:
    """Each entry with its role."""
    answer = _answer(texture, subject)
    models = [subject, answer] if answer and _is_tonal(subject, answer) else [subject]
    leeway = max(_ENTRY_LEEWAY, _ERRORS_IN_ANY_ENTRY - allowed_errors(len(subject)))
    hits = texture.hits(models, [PLAIN], leeway)
    hits += texture.hits(models, [way for way in WAYS if way.devices and not way.backwards], _ENTRY_LEEWAY)
    hits += texture.hits(models, [way for way in WAYS if way.backwards])
    return [(hit, _role(texture, hit, subject, answer)) for hit in apart(hits)]


def _accompaniment(texture: Texture, entry: Hit, line: int) -> Iterator[tuple[int, tuple[Fraction, int]]]:
    """A voice's notes during an entry, each with its time from the entry's last note and its next interval."""
    melody, steps = texture.lines[line].melody, texture.lines[line].steps
    start, close = texture.time(entry.line, entry.first), texture.time(entry.line, entry.last)
    first, stop = (
        bisect_left(melody.onset_ticks, (time - melody.start) * melody.ticks_per_quarter) for time in (start, close)
    )
    for note in range(first, min(stop, len(melody) - 1)):
        yield note, (texture.time(line, note) - close, steps[note + 1] - steps[note])


def find_countersubject(texture: Texture, entries: Sequence[Hit]) -> Passage | None:
    """What the first voice sings against the answer, as far as it also goes with later entries."""
    plain = sorted((hit for hit in entries if hit.way == PLAIN), key=lambda hit: texture.time(hit.line, hit.first))
    if len(plain) < 4:
        return None
    first, answer, *later = plain
    figures = {figure: note for note, figure in _accompaniment(texture, answer, first.line) if note >= first.last}
    support: Counter[int] = Counter()
    companions = 0
    for entry in later:
        others = (line for line in range(len(texture.lines)) if line != entry.line)
        shared = ([figures[f] for _, f in _accompaniment(texture, entry, line) if f in figures] for line in others)
        closest = max(shared, key=len, default=[])
        if 2 * len(closest) >= len(figures):
            support.update(closest)
            companions += 1
    kept = [note for note in figures.values() if support[note] >= max(_COMPANY_KEPT * companions, 2, len(later) / 5)]
    if len(kept) < SHORTEST_SUBJECT:
        return None
    return texture.lines[first.line].passage(kept[0], kept[-1] + 1)
