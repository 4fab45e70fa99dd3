"""The tables of the DCML corpora, as ms3 reads them: a row for each label, by bar and by quarters.

Their standard has cadences, keys and the edges of phrases. The other kinds, and whose each label is, are in columns
of ours. We name no chords, so a change of key has the chord ``@none``.
"""

import csv
import io
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from breathmark.errors import ReadError
from breathmark.exchange.frame import QUALIFIERS, Fields, Frame, check, checked, qualifiers
from breathmark.music.labels import Label, cadence_in, cadence_text, key_in
from breathmark.music.numerals import key_of_numeral, numeral_of_key
from breathmark.music.score import QUARTER, ticks
from breathmark.output import inert

_COLUMNS = (
    *("mc", "mn", "quarterbeats", "quarterbeats_all_endings", "duration_qb", "mc_onset", "mn_onset", "timesig"),
    *(
        "staff",
        "voice",
        "volta",
        "label",
        "globalkey",
        "localkey",
        "cadence",
        "phraseend",
        "kind",
        "text",
        "end_qb",
        *QUALIFIERS,
        "check",
    ),
)


class _Places:
    """``quarterbeats`` counts only the last of several endings."""

    def __init__(self, frame: Frame) -> None:
        self.bars, self.starts = frame.bars, [bar[0] for bar in frame.bars]
        signs = [
            sign
            for sign in frame.score.timeline.signs
            if sign[1] in ("ending", "ending_end", "repeat_end", "repeat_start")
        ]
        self.voltas = [(time, min(passes, default=1) if kind == "ending" else None) for time, kind, passes in signs]
        endings = [(time, min(passes, default=1)) for time, kind, passes in signs if kind == "ending"]
        self.skipped = [(one[0], other[0]) for one, other in pairwise(endings) if other[1] > one[1]]

    def of(self, onset: Fraction) -> Fields:
        time = ticks(onset)
        index = max(bisect_right(self.starts, time) - 1, 0)
        start, _, number, meter, lead = self.bars[index]
        earlier = sum(stop - first for first, stop in self.skipped if stop <= time)
        inside = any(first <= time < stop for first, stop in self.skipped)
        return {
            "mc": index + 1,
            "mn": number if number and number.isdecimal() else index + 1,
            "quarterbeats": None if inside else Fraction(time - earlier, QUARTER),
            "quarterbeats_all_endings": onset,
            "mc_onset": Fraction(time - start, 4 * QUARTER),
            "mn_onset": Fraction(time - start + lead, 4 * QUARTER),
            "timesig": meter,
            "volta": next((volta for at, volta in reversed(self.voltas) if at <= time), None),
        }


def _rows(labels: Sequence[Label], frame: Frame) -> Iterator[tuple[Fraction, Label, Fields]]:
    keys = [label for label in labels if label.kind == "key"]
    home = keys[0].text if keys else "C major"
    for label in labels:
        local = next((key.text for key in reversed(keys) if key.onset <= label.onset), home)
        key, kind = (label.kind == "cadence" and cadence_in(label.text)) or (None, None)
        numeral = numeral_of_key(key or local, home)
        own: Fields = {"globalkey": cadence_text(home, "").partition(":")[0], "localkey": numeral}
        if label.kind == "phrase":
            yield label.onset, label, own | {"label": "{", "phraseend": "{"}
            last, _ = frame.note_at(label.end - Fraction(1, QUARTER), label.part)
            yield last, label._replace(onset=last), own | {"label": "}", "phraseend": "}"}
        elif label.kind == "cadence":
            yield label.onset, label, own | {"label": f"|{kind}", "cadence": kind}
        elif label.kind == "key":
            yield label.onset, label, own | {"label": f"{own['globalkey'] if label is keys[0] else numeral}.@none"}
        else:
            yield label.onset, label, own | {"text": inert(label.text), "end_qb": label.end}


def _said(row: Fields, onset: Fraction) -> list[str | float]:
    words = (row.get(name) or "" for name in ("localkey", "cadence", "phraseend", "text"))
    return [*words, float(onset), float(Fraction(row.get("end_qb") or 0))]


def write(labels: Sequence[Label], frame: Frame) -> str:
    text, places = io.StringIO(), _Places(frame)
    writer = csv.DictWriter(text, _COLUMNS, delimiter="\t", lineterminator="\n")
    writer.writeheader()
    for onset, label, own in sorted(_rows(labels, frame), key=lambda row: (row[0], row[1].kind != "key")):
        length = {"duration_qb": round(float(label.end - label.onset), 6), "staff": 1, "voice": 1, "kind": label.kind}
        row = places.of(onset) | length | {n: inert(v) for n, v in qualifiers(label).items()} | own
        writer.writerow(row | {"check": check(*_said(row, onset))})
    return text.getvalue()


def _onset(row: Mapping[str, str], frame: Frame) -> Fraction:
    if written := row.get("quarterbeats_all_endings"):
        return Fraction(written)
    if row.get("mc") and row.get("mc_onset"):
        return Fraction(frame.bars[int(row["mc"]) - 1][0], QUARTER) + 4 * Fraction(row["mc_onset"])
    return Fraction(row["quarterbeats"])


def _text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and inert(cell[1:]) == cell else cell


def _rows_in(text: str) -> list[tuple[int, dict[str, str]]]:
    """Those that are not blank, with their lines' numbers."""
    table = enumerate(csv.reader(text.splitlines(), delimiter="\t"), 1)
    (_, head), *rows = [(number, cells) for number, cells in table if "".join(cells).strip()] or [(0, [])]
    names = [name.strip().lower() for name in head]
    if rows and not {*names} & {"cadence", "phraseend", "localkey"}:
        raise ReadError("the table has none of the columns cadence, phraseend and localkey")
    return [(number, dict(zip(names, cells))) for number, cells in rows]


def _qualifiers(row: Mapping[str, str], onset: Fraction) -> Fields:
    """pandas writes a column of whole numbers that has gaps as ``1.0``."""
    own: Fields = {name: _text(row[name]).removesuffix(".0") for name in QUALIFIERS if row.get(name)}
    own |= {name: int(own[name]) for name in ("depth", "verse") if name in own} | {"onset": onset}
    return checked(own, row.get("check"), *_said(dict(row), onset))


def read(text: str, frame: Frame) -> Iterator[Fields]:
    """An analyst's closing brace stands at the cadence, which may not be the last note, so the opening ones count."""
    rows = _rows_in(text)
    by_starts = any("{" in row.get("phraseend", "") and not row.get("kind") for _, row in rows)
    opened, current = dict[str | None, Fraction](), None
    for number, row in rows:
        try:
            own = _qualifiers(row, onset := _onset(row, frame))
        except (ValueError, LookupError, ArithmeticError):
            raise ReadError("the row needs a time within the piece, such as 23/2", f"line {number}") from None
        kind, edge = row.get("kind"), row.get("phraseend") or ""
        if not (home := key_in(row.get("globalkey", ""))) and row.get("globalkey"):
            raise ReadError("a globalkey is named as in 'Bb' or 'f#'", f"line {number}")
        key = home and row.get("localkey") and key_of_numeral(row["localkey"], home)
        if key and (kind == "key" or (not kind and key != current)):
            yield own | {"kind": "key", "text": (current := key)}
        if cadence := (row.get("cadence") or "").partition(".")[0]:
            yield own | {"kind": "cadence", "text": cadence_text(key, cadence) if key else cadence}
        if edge == "{" and by_starts:
            yield own | {"kind": "phrase"}
        elif edge == "{":
            opened[own.get("part")] = onset
        elif edge == "}{" or (edge and not by_starts):
            end = max(frame.note_at(onset, own.get("part"))[1], onset)
            yield own | {"kind": "phrase", "onset": opened.pop(own.get("part"), onset), "end": end}
        if kind in ("breath", "letter", "form"):
            yield own | {"kind": kind, "text": _text(row.get("text") or ""), "end": row.get("end_qb") or None}
