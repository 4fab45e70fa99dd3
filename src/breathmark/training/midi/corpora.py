"""The scores that the models learn from and are measured on, and their melodies."""

import csv
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from breathmark.evaluation.lines import Tune
from breathmark.formats import format_of, midi, read_scores
from breathmark.formats.midi.rendering import meter_events, midi_file, note_events
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines import melodies_of
from breathmark.music.heads import heads_of, score_times
from breathmark.music.melody import Melody
from breathmark.music.score import QUARTER, Score, Voice

RESOLUTION = 480
SECONDS_A_QUARTER = 0.5  # in a MIDI file that states no tempo
# The collections of `classical` for a keyboard alone.
KEYBOARD = (
    *("bach_en", "bartok", "beethoven", "chopin", "couperin_clav", "cpe_bach", "debussy", "grieg", "handel"),
    *("jc_bach", "liszt", "medtner", "mozart", "rachmaninoff", "scarlatti", "schumann"),
)
TERMS = {
    "band": "Tiny Karaoke (CC BY-NC-SA by its compiler; model-labelled) and Jiang and Dannenberg's training set "
    "(no terms stated); the songs are in copyright",
    "pop-piano": "POP909 (Wang et al. 2020; MIT), with bars from Dai, Zhang and Dannenberg 2020 (MIT); "
    "the songs are in copyright",
    "classical": "the DCML corpora (Hentschel, Rammos, Neuwirth, Rohrmeier and their annotators; CC BY-NC-SA 4.0)",
    "lieder": "OpenScore Lieder (CC0)",
    "chorales": "Bach's chorales, edited by Craig Sapp (CC BY-NC-SA 4.0)",
    "essen": "the Essen Folksong Collection (Schaffrath, ed. Huron; CCARH licence, academic use)",
    "mtc": "the Meertens Tune Collections (CC BY-NC-SA 3.0)",
}


def card(purpose: str, *corpora: str) -> list[str]:
    """What a model's file says of itself."""
    return [
        f"{purpose}. It learned from the train split of:",
        *(f"- {TERMS[corpus]}" for corpus in corpora),
        "Terms: non-commercial use only, like the music that it learned from.",
    ]


def score_of(name: str, data: bytes) -> Score | None:
    """A MIDI file keeps the bars that it states."""
    source = Source(name, format_of(name) or "", data)
    if source.format == "midi":
        return next(midi.parse(source, ReadOptions(), doubt=False))
    score = next(read_scores(source, ReadOptions()))
    return score if isinstance(score, Score) else None


def records(corpora: Path, corpus: str, split: str) -> list[dict[str, Any]]:
    """The rows of a corpus's labels, or of its splits, in one split."""
    if (labels := corpora / f"{corpus}-labels.jsonl").exists():
        rows = list(map(json.loads, labels.read_text().splitlines()))
    else:
        own = corpora / f"{corpus}-splits.csv"
        rows = list(csv.DictReader((own if own.exists() else corpora / "splits.csv").read_text().splitlines()))
        rows = [row for row in rows if row.get("corpus", corpus) == corpus]
    return [row for row in rows if row["split"] == split]


def scores(corpora: Path, corpus: str, rows: Sequence[dict[str, Any]]) -> Iterator[tuple[Score, dict[str, Any]]]:
    paths = {path.stem: path for path in (corpora / corpus).rglob("*")}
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


def as_midi(tracks: Sequence[Sequence[Voice]], meter: str | None = None) -> bytes:
    """A track for each of these groups of voices, with no names, at one velocity."""
    events = [meter_events(0, meter)]
    for voices in tracks:
        notes = heads_of(voices).sounding()[0]
        on, off = ((times * RESOLUTION // QUARTER).tolist() for times in (notes.onset, notes.end))
        events.append(note_events(zip(on, off, notes.pitch.clip(0, 127).tolist())))
    return midi_file(events, RESOLUTION)
