"""The scores that the models learn from and are measured on, and their melodies."""

import csv
import json
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from breathmark.display import counted
from breathmark.errors import BreathmarkError, opening
from breathmark.evaluation.lines import Tune
from breathmark.formats import format_of, midi, read_scores
from breathmark.formats.midi.rendering import meter_events, midi_file, note_events
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines import melodies_of
from breathmark.music.heads import heads_of, score_times
from breathmark.music.melody import Melody
from breathmark.music.score import QUARTER, Score, Voice

_ID = re.compile(r'"id":\s*"([^"]*)"')
RESOLUTION = 480
SECONDS_A_QUARTER = 0.5  # in a MIDI file that states no tempo
# The collections of `classical` for a keyboard alone.
KEYBOARD = (
    *("bach_en", "bartok", "beethoven", "chopin", "couperin_clav", "cpe_bach", "debussy", "grieg", "handel"),
    *("jc_bach", "liszt", "medtner", "mozart", "rachmaninoff", "scarlatti", "schumann"),
)


def score_of(name: str, data: bytes) -> Score | None:
    """A MIDI file keeps the bars that it states."""
    source = Source(name, format_of(name) or "", data)
    if source.format == "midi":
        return next(midi.parse(source, ReadOptions(), doubt=False))
    score = next(read_scores(source, ReadOptions()))
    return score if isinstance(score, Score) else None


@cache
def _table(corpora: Path, corpus: str) -> list[dict[str, Any]]:
    if (labels := corpora / f"{corpus}-labels.jsonl").exists():
        return list(map(json.loads, labels.read_bytes().splitlines()))
    own = corpora / f"{corpus}-splits.csv"
    rows = _rows(own if own.exists() else corpora / "splits.csv")
    return [row for row in rows if row.get("corpus", corpus) == corpus]


def _rows(path: Path) -> list[dict[str, Any]]:
    with opening(path):
        return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def records(corpora: Path, corpus: str, split: str) -> list[dict[str, Any]]:
    """The one table of splits: a corpus's rows in one split, less those whose music another corpus holds out."""
    spare = {row["id"] for row in _rows(corpora / "spare.csv") if row["corpus"] == corpus}
    rows = _table(corpora, corpus)
    if not rows or not (corpora / corpus).is_dir():
        raise BreathmarkError(f"the corpus {corpus} or its table of splits is missing", source=str(corpora))
    return [row for row in rows if row["split"] == split and row["id"] not in spare]


def files(corpora: Path, corpus: str, ids: Collection[str]) -> list[Path]:
    """Those that hold these pieces, and perhaps others."""
    paths = sorted((corpora / corpus).rglob("*"))
    return [path for path in paths if (kind := format_of(path.name)) == "jsonl" or (kind and path.stem in ids)]


def check_whole(corpora: Path, names: Collection[str]) -> None:
    """A corpus that lacks some of its pieces would give a worse model, and nobody would know."""
    for corpus in sorted(names):
        if corpus == "syntax":
            with opening(corpora / "syntax.jsonl"):
                (corpora / "syntax.jsonl").stat()
            continue
        lacking = {row["id"] for split in ("train", "dev", "test") for row in records(corpora, corpus, split)}
        for path in files(corpora, corpus, lacking):
            lacking -= (
                {match[1] for match in _ID.finditer(path.read_text("utf-8"))}
                if path.suffix == ".jsonl"
                else {path.stem}
            )
        if lacking:
            cause = f"it lacks {counted(len(lacking), 'piece')} of its table of splits, such as {min(lacking)}"
            raise BreathmarkError(cause, source=str(corpora / corpus))


def scores(corpora: Path, corpus: str, rows: Sequence[dict[str, Any]]) -> Iterator[tuple[Score, dict[str, Any]]]:
    paths = {path.stem: path for path in files(corpora, corpus, {row["id"] for row in rows})}
    for row in rows:
        if (path := paths.get(row["id"])) and (score := score_of(str(path), path.read_bytes())):
            yield score, row


def written_melody(score: Score) -> Melody:
    """The sung line, or else the top voice of the top staff. It stands in for the tune, which nobody has labelled."""
    return melodies_of(score, None if score.verses else "1")[0]


def tune_of(melody: Melody) -> Tune:
    """A notated melody is timed as `as_midi` plays it."""
    seconds = melody.seconds or score_times(melody)[:-1] * (SECONDS_A_QUARTER / QUARTER)
    return Tune(np.array(seconds), np.array(melody.pitch))


def tracks_by_staff(score: Score) -> list[list[Voice]]:
    return [voices for part in score.parts if (voices := [voice for voice in part.voices if voice.notes])]


def as_midi(tracks: Sequence[Sequence[Voice]], meter: str | None = None) -> bytes:
    """A track for each of these groups of voices, with no names, at one velocity."""
    events = [meter_events(0, meter)]
    for voices in tracks:
        notes = heads_of(voices).sounding()[0]
        on, off = ((times * RESOLUTION // QUARTER).tolist() for times in (notes.onset, notes.end))
        events.append(note_events(zip(on, off, notes.pitch.clip(0, 127).tolist())))
    return midi_file(events, RESOLUTION)
