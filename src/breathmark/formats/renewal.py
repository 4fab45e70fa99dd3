"""What becomes of a copy's labels of one kind when it is marked again."""

from collections.abc import Collection, Mapping, Sequence

from breathmark.formats.labels import Caption, Text
from breathmark.music.melody import Author
from breathmark.music.provenance import NotedLabels
from breathmark.music.score import Time


class Renewal:
    """A user's text gives way only to a new label in its place, or to a record's list for its staff.

    Texts are known by their indices. ``authors`` has those that are labels of this kind, and ``new`` the text that
    each new label would be. What stands on a ``resting`` staff stays, whoever wrote it.
    """

    def __init__(
        self,
        kind: str,
        texts: Sequence[Text],
        authors: Mapping[int, Author],
        new: Mapping[Caption, Text],
        resting: Collection[str],
    ) -> None:
        self.kind, self.texts, self.new = kind, texts, new
        self.users = {index for index, author in authors.items() if author == "user"}
        self.typed = self._typed()
        self.stamps = {label: (texts[self.typed[label]] if label in self.typed else new[label]).stamp for label in new}
        self.left = self._not_overruled(self.users - {*self.typed.values()})
        stamps = {*self.stamps.values()}
        self.left |= {n for n in authors if str(texts[n].part) in resting and texts[n].stamp not in stamps}
        self.outdated = {index for index in authors.keys() - self.left - {*self.typed.values()} if texts[index].quoted}

    def _place(self, text: Text) -> tuple[Time, int]:
        return text.time, text.part if self.kind == "letters" else 0

    def _typed(self) -> dict[Caption, int]:
        """A text that says in the user's own way what a new label would, stands in for that."""
        own = {(self._place(text), text.inner): n for n in self.users if not (text := self.texts[n]).kind}
        wanted = ((label, (self._place(text), label.words)) for label, text in self.new.items())
        return {label: own.pop(key) for label, key in wanted if key in own}

    def _not_overruled(self, indices: set[int]) -> set[int]:
        heeding = {self._place(text): label.corrected.anew for label, text in self.new.items() if label.corrected}
        whole_staves = {staff for (_, staff), anew in heeding.items() if anew}
        places = {index: self._place(self.texts[index]) for index in indices}
        return {index for index, place in places.items() if place not in heeding and place[1] not in whole_staves}

    def _not_ours(self) -> set[int]:
        """Once a label is deleted, a text beside it could pass for what the user has typed in its place."""
        taken = {stamp[:2] for stamp in self.stamps.values()}
        doubtful = {
            index
            for index, text in enumerate(self.texts)
            if text.kind == self.kind or (not text.quoted and (text.time, text.part) in taken)
        }
        return (doubtful | self.users) - self.outdated - self.left - {*self.typed.values()}

    def note(self, earlier_lines: Collection[str], end: Time) -> NotedLabels:
        texts, stamps = self.texts, self.stamps
        corrected = {label: label.corrected for label in self.new if label.corrected}
        users = [stamps[label] for label, own in corrected.items() if own.by == "user"]
        users += (texts[index].stamp for index in self.left & self.users)
        return NotedLabels(
            sorted({*(label.line for label in self.new if label.line), *(earlier_lines if self.left else ())}),
            [*stamps.values(), *(texts[index].stamp for index in self.left)],
            [texts[index].stamp for index in self._not_ours()],
            end,
            users if corrected or users else None,
            {stamps[label]: own.depths for label, own in corrected.items()},
        )
