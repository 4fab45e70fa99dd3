"""Marking phrases in ABC. ``!breath!`` is written before a phrase's last note, and printed after it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from breathmark.formats.abc.reader import Tune, tunes_of
from breathmark.formats.abc.tokens import DECORATION_NAME
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import Edit, decode
from breathmark.lines.assembly import assemble
from breathmark.lines.parts import choose_lines
from breathmark.music.melody import Melody, Place
from breathmark.music.provenance import apply_notes, noted_part, write_note

_MARK = "!breath!"
_NAME = re.compile(DECORATION_NAME)


def _added_marks(melody: Melody, written: Melody) -> list[tuple[Place, Place]]:
    """The first and last head of each note that ends a phrase without a breath mark of the user's."""
    places = written.place or ()
    return [(places[note][:2], places[note][2:]) for note in set(melody.phrase_ends or ()) - set(melody.breaths)]


class _Marker:
    """The edits to one file."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.decoded = decode(source.data, options.encoding)
        self.line_starts = self.decoded.line_starts()
        self.line_end = self.decoded.line_end

    def offset(self, line: int, index: int) -> int:
        return self.line_starts[line - 1] + index

    def edits(self, tune: Tune, melodies: list[Melody]) -> Iterator[Edit]:
        piece = tune.read()
        marked = {melody.part_number: melody for melody in melodies}
        noted = {noted_part(text): line for line, text in tune.text.comments.items()}
        wanted: set[Place] = set()
        stale: set[Place] = set()
        for line in choose_lines(piece, "all"):
            if line.number not in marked and line.number not in noted:
                continue
            # Options such as --labels breaths hide the user's marks, so the file itself is asked for them.
            written = apply_notes(assemble(line.notes, line.timeline, part_number=line.number), piece.comments)
            # A voice that is not marked now keeps its marks, even on a chord that it shares with one that is.
            melody = replace(marked.get(line.number, written), breaths=written.breaths)
            wanted.update(last for _, last in _added_marks(melody, written))
            if line.number in marked:
                stale.update(chain.from_iterable(_added_marks(written, written)))
                yield self._note(tune, melody, noted.get(line.number))
        yield from self._marks(tune, wanted, stale)

    def _marks(self, tune: Tune, wanted: set[Place], stale: set[Place]) -> Iterator[Edit]:
        music = tune.music
        kept = {span for head in wanted for span in music.breaths.get(head, ())}
        for line, start, end in {span for head in stale for span in music.breaths.get(head, ())} - kept:
            yield Edit(self.offset(line, start), self.offset(line, end), "")
        # Other programs would pair an old line break with our mark, unless a space parts them.
        after_line_break: set[int] = set()
        for line, _, end in music.line_breaks:
            if name := _NAME.match(self.decoded.text, self.offset(line, end)):
                after_line_break.update(range(name.start(), name.end() + 1))
        for line, column in {music.chord_starts.get(head, head) for head in wanted - music.breaths.keys()}:
            at = self.offset(line, column - 1)
            yield Edit(at, at, " " * (at in after_line_break) + _MARK)

    def _note(self, tune: Tune, melody: Melody, older_line: int | None) -> Edit:
        """A comment in the tune's header, or in the place of an older one for the same part."""
        comment = f"% {write_note(melody, as_breaths=True)}"
        if older_line:
            older = tune.text.comments[older_line]
            start = self.decoded.text.index(older, self.offset(older_line, 0))
            return Edit(start, start + len(older), comment)
        at = self.offset(tune.text.key_line or tune.text.first_line, 0)
        return Edit(at, at, comment + self.line_end)


def mark(source: Source, melodies: Sequence[Melody], options: ReadOptions) -> bytes:
    marker = _Marker(source, options)
    of_piece = defaultdict(list)
    for melody in melodies:
        of_piece[melody.piece].append(melody)
    edits: list[Edit] = []
    for index, tune in enumerate(tunes_of(marker.decoded, options)):
        if index in of_piece:
            edits += marker.edits(tune, of_piece[index])
    return marker.decoded.splice(edits)
