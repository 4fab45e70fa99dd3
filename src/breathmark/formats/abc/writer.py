"""Marking phrases in ABC. ``!breath!`` is written before a phrase's last note, and printed after it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from breathmark.formats import melodies_of
from breathmark.formats.abc.reader import Tune, tunes_of
from breathmark.formats.abc.tokens import DECORATION_NAME
from breathmark.formats.provenance import noted_part, write_note
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import Edit, decode
from breathmark.melody import Melody, Place

_MARK = "!breath!"
_NAME = re.compile(DECORATION_NAME)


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
        wanted: set[Place] = set()
        stale: set[Place] = set()
        for melody in melodies:
            # Options such as --labels breaths hide the user's marks, so the file itself is asked for them.
            [written] = melodies_of(piece, melody.part_number, melody.id, melody.source)
            places = written.place or ()
            ends = set(melody.phrase_ends or ()) - set(written.breaths)
            ours = set(written.phrase_ends or ()) - set(written.breaths)
            wanted.update(places[note][2:] for note in ends)
            stale.update(head for note in ours for head in (places[note][:2], places[note][2:]))
            yield self._note(tune, replace(melody, breaths=written.breaths))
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

    def _note(self, tune: Tune, melody: Melody) -> Edit:
        """A comment in the tune's header, or in the place of an older one for the same part."""
        comment = f"% {write_note(melody, as_breaths=True)}"
        for line, text in tune.text.comments.items():
            if noted_part(text) == melody.part_number:
                start = self.decoded.text.index(text, self.offset(line, 0))
                return Edit(start, start + len(text), comment)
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
