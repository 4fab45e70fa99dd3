"""LBDM and Tenney-Polansky against AMADS, from the same files, as whole processes on one core.

    python benchmarks/amads.py [PYTHON]

PYTHON is an interpreter that has amads installed, if this one has not. AMADS has none of our other models.
It reads kern with music21, whose cache is turned off, and MIDI with mido, which is its fastest way in.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import mido

import breathmark
from timing import BREATHMARK, corpora, side_by_side

PEER = """
import contextlib, io, json, sys
if sys.argv[2].endswith(".krn"):
    import functools, music21
    music21.converter.parse = functools.partial(music21.converter.parse, forceSource=True, storePickle=False)
from amads.io.readscore import read_score
from amads.melody.boundary import boundary
from amads.melody.segment_gestalt import segment_gestalt
for path in sys.argv[2:]:
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            score = read_score(path).merge_tied_notes()
        onsets = [note.onset for note in score.get_sorted_notes()]
        if sys.argv[1] == "lbdm":
            result = [note.get("boundary_strength") for note in boundary(score).get_sorted_notes()]
        else:
            result = [onsets.index(onset) - 1 for onset in segment_gestalt(score)[0][1:]] + [len(onsets) - 1]
    except Exception:
        result = None
    print(json.dumps(result))
"""


def lines(command):
    output = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def as_midi(melody, folder):
    """AMADS refuses a file with chords, so the MIDI files are made from the kern ones."""
    track, clock = mido.MidiTrack(), 0
    for pitch, onset, duration in zip(melody.pitch, melody.onset, melody.duration):
        start, stop = round(480 * onset), round(480 * (onset + duration))
        track.append(mido.Message("note_on", note=pitch, time=start - clock))
        track.append(mido.Message("note_off", note=pitch, time=stop - start))
        clock = stop
    mido.MidiFile(ticks_per_beat=480, tracks=[track]).save(path := folder / f"{melody.id}.mid")
    return path


def main(interpreter, folder):
    def commands(model, paths):
        ours = [*BREATHMARK, "segment", "--json", "--jobs", 1, "--model", model, *paths]
        return ours, [interpreter, "-P", "-c", PEER, model, *paths]

    songs = sorted((corpora() / "essen").glob("deut*.krn"))
    kern = songs[::50]
    midi = [as_midi(melody, folder) for melody in breathmark.notes(songs[::5], jobs=1)]
    for model in ("lbdm", "tenney"):
        for label, paths in (("kern", kern[:1]), ("kern", kern), ("MIDI", midi[:1]), ("MIDI", midi)):
            ours, theirs = side_by_side(commands(model, paths), repeats=9 if len(paths) == 1 else 1)
            times = f"ours {ours:.3f}, AMADS {theirs:.3f} CPU seconds: {theirs / ours:.2f} times as fast"
            print(f"{model:7}{len(paths):4} {label}: {times}", flush=True)
    # Segments are not compared: AMADS 1.4 takes the mean pitch of every clang to be 0.
    ours, theirs = commands("tenney", kern)
    pairs = [(a["phrase_ends"], b) for a, b in zip(lines([*ours, "--set", "level=1"]), lines(theirs)) if b]
    print(f"tenney: the same clangs in {sum(a == b for a, b in pairs)} of the {len(pairs)} that AMADS segments")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1] if len(sys.argv) > 1 else sys.executable, Path(temporary))
