"""Marking phrases in ABC. ``!breath!`` is written before a phrase's last note, and printed after it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from breathmark.formats.abc.book import MUSIC
from breathmark.formats.abc.escapes import plain_text
from breathmark.formats.abc.lyrics import as_typed
from breathmark.formats.abc.reader import Tune, tunes_of
from breathmark.formats.abc.tokens import DECORATION_NAME, TOKEN
from breathmark.formats.breaths import BreathPlan
from breathmark.formats.labels import Text
from breathmark.formats.marks import Marks, PieceMarks
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import Edit, decode
from breathmark.music.melody import Place
from breathmark.music.provenance import renewed, subject_of
from breathmark.music.score import BREATH_SIGN

_Span = tuple[int, int]  # of the file's text

_ESCAPED_SIGN = f"\\u{ord(BREATH_SIGN):x}"
_SIGN = re.compile(f"{BREATH_SIGN}|{re.escape(_ESCAPED_SIGN)}")
_NAME = re.compile(DECORATION_NAME)
_LABEL = re.compile(r'"[_^]([^"]*)"')
_RESERVED = {ord(character): f"\\u{ord(character):04x}" for character in '"%&\\'}
_DECORATIONS = re.compile(r"(?:![a-z]+!|\+[a-z]+\+|[~.H-Wh-w])+\Z")
_LONGEST_DECORATIONS = 60
# By the standard, to make ! the line break is also to put decorations between plus signs.
_DIALECT = re.compile(r"(?:(?<![^\r\n])[ \t]*(?:I:|%%)|\[I:) *(?:decoration +([!+])|linebreak +[^\r\n%\]]*!)")


class _Marker:
    """The edits to one file."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.decoded = decode(source.data, options.encoding)
        self.line_starts = self.decoded.line_starts()
        self.line_end = self.decoded.line_end
        self.tunes = list(tunes_of(self.decoded))
        self.dialects = [(match.start(), match[1] or "+") for match in _DIALECT.finditer(self.decoded.text)]

    def offset(self, line: int, index: int) -> int:
        return self.line_starts[line - 1] + index

    def edits(self, tune: Tune, marks: PieceMarks) -> Iterator[Edit]:
        tune.read()
        syllables = self._syllables(tune)
        plan = BreathPlan(marks, lambda head: syllables[head])
        marks = plan.marks
        outdated, on_labels = marks.relabelled(self._texts(tune, marks))
        yield from (Edit(start, end, "") for start, end in outdated)
        yield from self._labels(tune, marks)
        yield from self._breaths(tune, plan.commas, plan.earlier)
        yield from self._ticks(plan)
        older = {subject_of(text): line for line, text in tune.text.comments.items()}
        for subject, note in (plan.notes() | on_labels).items():
            yield self._note(tune, note, older.pop(subject, None))
        yield from (self._note(tune, "", line) for subject, line in older.items() if subject)

    def _delimiter(self, tune: Tune, at: int) -> str:
        """What encloses a decoration here, as the tune says, or else the file's header."""
        for start, end in (
            (self.offset(tune.text.first_line, 0), at),
            (0, self.offset(self.tunes[0].text.first_line, 0)),
        ):
            index = bisect_left(self.dialects, (end, ""))
            if index and self.dialects[index - 1][0] >= start:
                return self.dialects[index - 1][1]
        return "!"

    def _before_chord(self, tune: Tune, head: Place) -> int:
        line, column = tune.music.chord_starts.get(head, head)
        return self.offset(line, column - 1)

    def _breaths(self, tune: Tune, wanted: set[Place], earlier: set[Place]) -> Iterator[Edit]:
        music = tune.music
        kept = {span for head in wanted for span in music.breaths.get(head, ())}
        for line, start, end in {span for head in earlier for span in music.breaths.get(head, ())} - kept:
            yield Edit(self.offset(line, start), self.offset(line, end), "")
        # Other programs would pair an old line break with our mark, unless a space parts them.
        after_line_break: set[int] = set()
        for line, _, end in music.line_breaks:
            if name := _NAME.match(self.decoded.text, self.offset(line, end)):
                after_line_break.update(range(name.start(), name.end() + 1))
        for at in {self._before_chord(tune, head) for head in wanted - music.breaths.keys()}:
            delimiter = self._delimiter(tune, at)
            yield Edit(at, at, " " * (delimiter == "!" and at in after_line_break) + f"{delimiter}breath{delimiter}")

    def _syllables(self, tune: Tune) -> dict[Place, list[tuple[str, _Span]]]:
        syllables = defaultdict(list)
        for line, text, slots in tune.words:
            end = self.decoded.text.index(":", self.offset(line, 0))
            for heads, syllable, typed in as_typed(text, slots):
                if (start := self.decoded.text.find(typed, end)) >= 0:
                    end = start + len(typed)
                    for head in heads:
                        syllables[head.place].append((syllable, (start, end)))
        return syllables

    def _ticks(self, plan: BreathPlan[_Span]) -> Iterator[Edit]:
        sign = BREATH_SIGN if self.decoded.encoding.startswith("utf") else _ESCAPED_SIGN
        yield from (Edit(end, end, sign) for _, end in plan.new_ticks)
        for span in plan.old_ticks:
            yield from (Edit(*match.span(), "") for match in _SIGN.finditer(self.decoded.text, *span))

    def _texts(self, tune: Tune, marks: PieceMarks) -> Iterator[tuple[_Span, Text]]:
        """The annotations that may be labels, by their start and end, each at the head that follows it."""
        heads = sorted(marks.heads)
        for number, name, text in tune.text.lines:
            for token in TOKEN.finditer(text) if name == MUSIC and '"' in text else ():
                start, end = token.span("annotation")
                following = bisect_left(heads, (number, end))
                if (words := _LABEL.fullmatch(token["annotation"] or "")) and following < len(heads):
                    span = self.offset(number, start), self.offset(number, end)
                    yield span, marks.text_at(heads[following], plain_text(words[1]))

    def _labels(self, tune: Tune, marks: PieceMarks) -> Iterator[Edit]:
        for label in marks.new_labels:
            at = self._before_chord(tune, label.place)
            # An annotation goes before its note's decorations.
            if decorations := _DECORATIONS.search(self.decoded.text, max(at - _LONGEST_DECORATIONS, 0), at):
                at = decorations.start()
            yield Edit(at, at, f'"{"_" if label.below else "^"}{label.text.translate(_RESERVED)}"')

    def _note(self, tune: Tune, note: str, older_line: int | None) -> Edit:
        """A comment in the tune's header, or in the place of an older one on the same subject."""
        if older_line:
            older = tune.text.comments[older_line]
            start = self.decoded.text.index(older, self.offset(older_line, 0))
            return Edit(start, start + len(older), renewed(older, note).rstrip())
        at = self.offset(tune.text.key_line or tune.text.first_line, 0)
        return Edit(at, at, f"% {note}{self.line_end}")


def mark(source: Source, marks: Marks, options: ReadOptions) -> bytes:
    marker = _Marker(source, options)
    return marker.decoded.splice(edit for piece in marks for edit in marker.edits(marker.tunes[piece], marks[piece]))
