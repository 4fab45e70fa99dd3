"""Finding the motifs of a piece, within its voices and across them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from heapq import heapify, heappop, heappush
from itertools import islice
from operator import ne

from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter
from breathmark.patterns.compare.imitation import Imitation, aligned_imitation, exact_imitation
from breathmark.patterns.compare.passage import Line, Passage
from breathmark.patterns.limits import past_limit
from breathmark.patterns.motifs import fugue
from breathmark.patterns.motifs.occurrences import Motif, Occurrence, PieceMotifs
from breathmark.patterns.motifs.repeats import repeats
from breathmark.patterns.motifs.texture import INVERTED, PLAIN, Hit, Texture, apart

MOST_NOTES = 50_000
MOTIFS = 10
_MOSTLY_HEARD = 0.1  # a piece may hide this share of its notes in a few chords
_FEWEST_BITS = 5  # a motif must save this much to be worth naming


def _imitation(texture: Texture, model: Passage, hit: Hit) -> Imitation:
    found = texture.passage(hit)
    if exact := exact_imitation(model, found):
        return exact
    pairs = [(before, after - hit.first) for before, after in hit.pairs]
    steps, sign = model.steps[:: -1 if hit.way.backwards else 1], -1 if hit.way.inverted else 1
    ((shift, _),) = Counter(found.steps[after] - sign * steps[before] for before, after in pairs).most_common(1)
    reading = hit.way._replace(shift=shift)
    return aligned_imitation(model, found, reading, pairs, 1 - max(hit.errors, 0.5) / len(model))


def _occurrence(texture: Texture, model: Passage, hit: Hit, role: str | None) -> Occurrence:
    melody = texture.lines[hit.line].melody
    onset = texture.time(hit.line, hit.first)
    meter, position = melody.meter[hit.first], melody.position_ticks[hit.first]
    beat = None
    if meter and position is not None:
        beat = 1 + Fraction(position, melody.ticks_per_quarter) / parse_meter(meter).beat
    change, similarity, _ = _imitation(texture, model, hit)
    ticks = melody.onset_ticks[hit.last] + melody.duration_ticks[hit.last] - melody.onset_ticks[hit.first]
    length = Fraction(ticks, melody.ticks_per_quarter)
    place = hit.line, hit.first, hit.last, melody.bar[hit.first], beat
    return Occurrence(texture.numbers[hit.line], onset, length, change, similarity, role, *place)


def _motif(texture: Texture, model: Passage, hits: Sequence[tuple[Hit, str | None]], role: str | None = None) -> Motif:
    occurrences = sorted((_occurrence(texture, model, *hit) for hit in hits), key=lambda o: (o.onset, o.voice))
    if role == "subject":
        closes = Fraction(-1)
        for index, entry in enumerate(occurrences):
            occurrences[index] = entry._replace(stretto=entry.onset < closes)
            closes = max(closes, texture.time(entry.line, max(entry.last - 1, entry.first)))
    names = model.line.melody.note_names
    own = texture.lines.index(model.line), model.notes[0]
    statement = next((index for index, found in enumerate(occurrences) if (found.line, found.first) == own), 0)
    return Motif(role, tuple(names[note] for note in model.notes), occurrences, statement)


def _fugal_motifs(texture: Texture, subject: Passage) -> Iterator[Motif]:
    entries = fugue.entries_of(texture, subject)
    yield _motif(texture, subject, entries, "subject")
    if companion := fugue.find_countersubject(texture, [hit for hit, _ in entries]):
        taken = {(hit.line, note) for hit, _ in entries for note in range(hit.first + 1, hit.last)}
        hits = apart(texture.hits([companion], [PLAIN, INVERTED], 1))
        free = [hit for hit in hits if (hit.line, (hit.first + hit.last) // 2) not in taken]
        if len(free) > 2:
            yield _motif(texture, companion, [(hit, "countersubject") for hit in free], "countersubject")


def _free_motifs(texture: Texture, known: Sequence[Motif]) -> Iterator[Motif]:
    """Again and again, the repeated passage that explains most of what the earlier motifs leave."""
    covered: list[set[int]] = [set() for _ in texture.lines]

    def cover(motif: Motif) -> Motif:
        for found in motif.occurrences:
            covered[found.line].update(range(found.first, found.last + 1))
        return motif

    for motif in known:
        cover(motif)
    queue = [(-repeat.worth(covered), repeat.places, repeat) for repeat in repeats(texture)]
    heapify(queue)
    while queue and -queue[0][0] >= _FEWEST_BITS:
        before, places, repeat = heappop(queue)
        if (worth := repeat.worth(covered)) < -before:
            heappush(queue, (-worth, places, repeat))
            continue
        line, first, _ = places[0]
        hits = apart(texture.hits([texture.lines[line].passage(first, first + repeat.notes - 1)]))
        hits = [hit for hit in hits if not covered[hit.line].issuperset(range(hit.first, hit.last + 1))]
        if len(hits) > 1:
            # Kinds are named from the earliest occurrence, so the rest are sought again if that one is turned.
            opening = min(hits, key=lambda hit: (hit.errors > 0.01, texture.time(hit.line, hit.first)))
            model = texture.passage(opening)
            if opening.way != PLAIN or opening.errors > 0.01:
                hits = apart(texture.hits([model]))
        if len(hits) > 1:
            yield cover(_motif(texture, model, [(hit, None) for hit in hits]))


def find_motifs(
    voices: Sequence[Melody], *, subject: Melody | None = None, top: int = MOTIFS, hidden: float = 0
) -> PieceMotifs:
    """The ``top`` motifs of a piece whose voices are given from the top down. In a fugue the first is the subject.

    ``hidden`` is the share of the piece's notes that lay under chords and are in none of the voices.
    """
    if error := past_limit(voices[0], sum(map(len, voices)), MOST_NOTES, "notes in a piece for finding motifs"):
        raise error
    texture = Texture(voices)
    result = PieceMotifs(voices, texture.numbers, [])
    if hidden >= _MOSTLY_HEARD:
        result.voices_separated = False
        result.remarks.append(
            f"the file's voices are not separated: {hidden:.0%} of its notes lie under others in the same part, "
            "and only the top notes were searched"
        )
    elif any(
        "." in (voice.part_number or "") and new
        for voice, new in zip(voices[1:], map(ne, texture.numbers, texture.numbers[1:]))
    ):
        result.remarks.append("voices share a staff; a motif that moves between its voices or staves may be missed")
    if subject is None:
        theme = fugue.find_subject(texture)
    elif (theme := fugue.locate(texture, Line(subject).passage(0, len(subject) - 1))) is None:
        result.remarks.append("the given subject does not occur in this piece")
    if theme:
        result.motifs = list(_fugal_motifs(texture, theme))[:top]
    result.motifs += islice(_free_motifs(texture, list(result.motifs)), top - len(result.motifs))
    return result
