"""The keys of a staff as they sound. Before version 4.1, a transposing instrument has only its written signatures."""

from breathmark.formats.musescore import values
from breathmark.formats.signatures import Transposition, sounding_key
from breathmark.formats.xmltree import Element, fault
from breathmark.music.melody import Key
from breathmark.music.score import Time


class Keys:
    def __init__(self, part: Element, *, concert: bool) -> None:
        self.changes: list[tuple[Time, Key]] = []
        self._concert = concert
        self._fifths, self._mode = 0, ""
        self._signed_at: Time = 0
        self._sounding = False  # whether the last signature is at concert pitch whatever the score shows
        self._transposition = Transposition()
        self.change_instrument(part, 0)

    def sign(self, signature: Element, time: Time) -> None:
        self._sounding = signature.find("concertKey") is not None
        self._fifths = values.whole(signature, "concertKey" if self._sounding else "accidental")
        self._mode, self._signed_at = signature.findtext("mode", ""), time
        self._restate()

    def change_instrument(self, holder: Element, time: Time) -> None:
        """The new instrument's signature, if it needs one, stands just before the change."""
        try:
            steps, semitones = (values.whole(holder, f"Instrument/transpose{n}") for n in ("Diatonic", "Chromatic"))
        except ValueError:
            raise fault(holder, "the instrument's transposition is not a whole number") from None
        self._transposition = Transposition.of(steps, semitones)
        if time == self._signed_at:
            self._restate()

    def _restate(self) -> None:
        while self.changes and self.changes[-1][0] >= self._signed_at:
            self.changes.pop()
        by = Transposition() if self._concert or self._sounding else self._transposition
        self.changes.append((self._signed_at, sounding_key(self._fifths, self._mode, by)))
