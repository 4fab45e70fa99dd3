"""Cadences and keys: what `breathmark evaluate --cadences` does not tell.

python benchmarks/cadences.py keys|naming|evidence|chorales|less|formats|speed [SPLIT]
python benchmarks/cadences.py unseen COLLECTION...
"""

import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import breathmark
from breathmark.evaluation.analyses import read_labels, related_key
from breathmark.evaluation.cadences import CadenceEvaluation, compare
from breathmark.evaluation.scoring import hits, pooled
from breathmark.evaluation.splits import read_splits
from breathmark.formats.midi.rendering import meter_events, midi_file, note_events
from breathmark.harmony import harmonies_of, harmony_of
from breathmark.harmony.model import Model
from breathmark.harmony.naming import KeyNames
from breathmark.harmony.slices import Slices
from breathmark.harmony.texture import Reading, run_starts
from breathmark.music.pitch import pitch_class
from breathmark.music.score import QUARTER, TIE, Note, Part, Score, Timeline, Voice
from breathmark.music.voices import top_line
from breathmark.training.corpora import records, scores
from breathmark.training.harmony.targets import from_fermatas
from timing import BREATHMARK, corpora, music21_parsing, timed


def labelled(wanted, step=1):
    labels = list(filter(wanted, read_labels(corpora() / "classical-labels.jsonl").values()))[::step]
    return list(zip(breathmark.read([corpora() / "classical" / f"{each.id}.mscx" for each in labels], jobs=1), labels))


def scored(pairs, model=None):
    analyses = harmonies_of([score for score, _ in pairs], model=model)
    return [compare(analysis, labels) for analysis, (_, labels) in zip(analyses, pairs)]


def unseen(*names):
    """One teacher that learns without these collections, scored on them, but for their test split."""
    from breathmark.training.harmony.fitting import KEYS, TEACHER, fit_cadences, fit_keys
    from breathmark.training.loop import Run
    from breathmark.training.shipped.harmony import examples, fitted_on_dev

    learned = examples(corpora(), lambda labels: labels.corpus not in names)
    weights = fit_cadences(learned, fit_keys(learned, KEYS, Run()), replace(TEACHER, epochs=8), Run())
    pairs = labelled(lambda labels: labels.corpus in names and labels.split != "test")
    outcomes = scored(pairs, Model(weights, fitted_on_dev(weights, corpora())))
    print(CadenceEvaluation.of(outcomes))
    for name in names:
        own = [outcome.counts["any"] for outcome, (_, labels) in zip(outcomes, pairs) if labels.corpus == name]
        print(f"{name}: {pooled(own).f1:.3f}")


def keys(split="test"):
    """Beside music21's key of each bar, smoothed over its window of four to either side, on every fourth piece."""
    from music21 import analysis, note, stream

    right = Counter()
    for score, labels in labelled(lambda labels: labels.split == split, 4):
        slices, part = Slices(Reading(score).texture), stream.Part()
        for number, notes in enumerate(np.split(np.arange(len(slices.of_note)), slices.lowest[slices.bars[1:]])):
            bar, own = stream.Measure(number=number), slices.notes[notes]
            for pitch, length in zip(own.pitch.tolist(), (own.end - own.onset).tolist()):
                bar.coreInsert(0, note.Note(pitch, quarterLength=length / QUARTER))
            bar.coreElementsChanged()
            part.append(bar)
        by_bar = [
            key.tonic.pitchClass + 12 * (key.mode == "minor") for key in analysis.floatingKey.KeyAnalyzer(part).run()
        ]
        theirs = np.repeat(by_bar, np.diff(slices.bars, append=len(slices)))
        truth = labels.keys[labels.chord_at(slices.time)]
        ours = harmony_of(score).curves.key
        right.update(pieces=1, onsets=len(truth), breathmark=sum(ours == truth), music21=sum(theirs == truth))
    print(f"{right['pieces']} pieces", *(f"{n} {right[n] / right['onsets']:.3f}" for n in ("breathmark", "music21")))


def naming(split="dev"):
    """Cadences that get the analyst's key, and passages whose tonic is spelt as in the score if that is hidden."""
    total = Counter()
    for score, labels in labelled(lambda labels: labels.split == split):
        harmony, texture = harmony_of(score), Reading(score).texture
        curves = harmony.curves
        for cadence, index in zip(harmony.cadences, curves.listed):
            distances = abs(labels.cadences - curves.ticks[index])
            if len(distances) and distances.min() <= QUARTER and not harmony.single_line:
                chord = labels.chord_at(labels.cadences[distances.argmin()])
                local, applied = int(labels.keys[chord]), labels.numerals[chord].partition("/")[2]
                theirs = related_key(applied, local) if applied else local
                tonic, mode = cadence.key.split()
                ours = pitch_class(tonic) + 12 * (mode == "minor")
                total.update(cadences=1, right=int(ours == theirs), local_key_right=int(curves.key[index] == theirs))
        notes = texture.notes
        slices = Slices(texture._replace(notes=replace(notes, fifths=notes.fifths * np.nan)))
        names, firsts = KeyNames(slices, curves.key), run_starts(curves.key)
        for first, rows in zip(firsts, np.split(np.arange(len(notes.pitch)), slices.lowest[firsts[1:]])):
            key = curves.key[first]
            for fifths, _ in Counter(notes.fifths[rows][notes.pitch[rows] % 12 == key % 12]).most_common(1):
                total.update(passages=1, spelt_alike=int(names.signature(first, key) == fifths - 3 * (key >= 12)))
    print(dict(total))


def evidence(split="test"):
    """Perfect authentic cadences whose explanation ends on I or i, with the tonic on top."""
    songs = [score for score, _ in scores(corpora(), "lieder", records(corpora(), "lieder", split))]
    movements = [score for score, _ in labelled(lambda labels: labels.split == split)]
    for name, pieces in ("movements", movements), ("songs", songs):
        heard = [each for each in harmonies_of(pieces, explain=True) if not each.single_line]
        perfect = [cadence.approach for each in heard for cadence in each.cadences if cadence.type == "PAC"]
        shown = sum(steps[-1].chord in ("I", "i") and steps[-1].degree == "1" for steps in perfect)
        after = sum(len(steps) > 1 and steps[-2].chord in ("V", "V7") for steps in perfect)
        print(f"{name}: {shown} of {len(perfect)}; {after} follow a dominant in root position")


def chorales(split="test"):
    """The soprano's fermatas, which the model does not see."""
    rows = [row for row in read_splits(corpora() / "splits.csv").rows if (row.corpus, row.split) == ("chorales", split)]
    total, types = Counter(), Counter()
    for score in breathmark.read([corpora() / "chorales" / f"{row.id}.krn" for row in rows], jobs=1):
        found, fermatas = harmony_of(score).cadences, from_fermatas(score.id, Reading(score).texture).labels.cadences
        times = np.array([round(cadence.onset * QUARTER) for cadence in found], int)
        total.update(hits=hits(times, fermatas).sum(), found=len(found), fermatas=len(fermatas))
        types.update(cadence.type for cadence in found)
    print(f"{len(rows)} chorales: a cadence at {total['hits'] / total['fermatas']:.3f} of {total['fermatas']} fermatas")
    print(f"a fermata at {total['hits'] / total['found']:.3f} of {total['found']} cadences: {dict(types)}")


def _bare(score):
    """As a MIDI file of one track would hold it."""
    timeline = Timeline(score.timeline.barlines, score.timeline.meters, end=score.timeline.end)
    notes = [Note(note.onset, note.duration, note.pitch, None, (), note.marks & TIE) for note in score.notes]
    return Score([Part(voices=[Voice(notes)], timeline=timeline)])


def _tune(score):
    line = top_line(score.parts[0].voices[0].notes)
    ends = [*(note.onset for note in line[1:]), line[-1].onset + line[-1].duration]
    notes = [Note(n.onset, min(n.duration, end - n.onset), n.pitch, None, (), n.marks) for n, end in zip(line, ends)]
    return Score([Part(voices=[Voice(notes)], timeline=score.timeline)])


def less(split="dev"):
    """With less of each score to go on."""
    pairs = labelled(lambda labels: labels.split == split)
    for name, change in (("whole", lambda score: score), ("notes and bars", _bare), ("top line", _tune)):
        result = CadenceEvaluation.of(scored([(change(score), labels) for score, labels in pairs]))
        figures = (f"{measure} {result.scores[measure].f1:.3f}" for measure in ("any", "typed", "key"))
        print(f"{name}:", *figures, f"calibration error {result.calibration_error:.3f}")


def _as_midi(score):
    """A track for each staff, with every written bar once. Returns the file, and the silence added before an upbeat."""
    notes = Reading(score).texture.notes
    lead = int(notes.position[0] - notes.onset[0]) % int(notes.bar[0])
    tick = lambda times: (np.asarray(times, float) + lead) * 960 // QUARTER  # noqa: E731
    meters = [event for at, meter in score.timeline.meters for event in meter_events(int(tick(at)) if at else 0, meter)]
    staves = [notes[notes.staff == staff] for staff in np.unique(notes.staff)]
    tracks = [
        note_events(np.column_stack([tick(own.onset), tick(own.end), own.pitch]).astype(int).tolist(), channel)
        for channel, own in enumerate(staves[:9])
    ]
    return midi_file([meters, *tracks], 960), lead


def formats(_=None):
    """How far the typed cadences of a song's other files agree with those of its MuseScore file, as F1."""
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    counts = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for file in sorted((corpora() / "musescore").glob("*.mscz"))[::5]:
            [score] = breathmark.read(file)
            data, lead = _as_midi(score)
            Path(folder, "song.mid").write_bytes(data)
            toolkit = verovio.toolkit()
            toolkit.setOptions({"breaks": "none", "expandNever": True})
            toolkit.loadFile(str(file.with_suffix(".mxl")))
            Path(folder, "song.mei").write_text(toolkit.getMEI(), encoding="utf-8")
            own = {(cadence.onset * QUARTER, cadence.type) for cadence in harmony_of(score).cadences}
            others = (file.with_suffix(".mxl"), 0), (Path(folder, "song.mei"), 0), (Path(folder, "song.mid"), lead)
            for other, shift in others:
                found = {(each.onset * QUARTER - shift, each.type) for each in breathmark.cadences(other).cadences}
                counts[other.suffix].update(
                    both=2 * len(own & found), all=len(own) + len(found), same=own == found, songs=1
                )
    for suffix, count in counts.items():
        print(f"{suffix}: {count['both'] / count['all']:.3f}; the same in {count['same']} of {count['songs']} songs")


def _cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def speed(_=None):
    """CPU seconds on one core, for every hundredth song with piano."""
    from music21 import converter

    files = sorted((corpora() / "lieder").rglob("*.mxl"))[::100]
    breathmark.cadences(files[0])
    scores = breathmark.read(files, jobs=1)
    ours = _cpu_seconds(lambda: breathmark.cadences(files, jobs=1))
    theirs = _cpu_seconds(lambda: [converter.parse(file, forceSource=True, storePickle=False) for file in files])
    print(f"{len(files)} songs in Python: {ours:.2f} s; music21 parsing {theirs:.2f} s; {theirs / ours:.1f} times")
    print(f"analysis alone: {1000 * _cpu_seconds(lambda: harmonies_of(scores)) / len(files):.1f} ms a song")
    for chosen in (files[:1], files):
        ours, theirs = timed([*BREATHMARK, "cadences", "-j1", *chosen]), timed(music21_parsing(*chosen))
        ratio = theirs.cpu_seconds / ours.cpu_seconds
        print(f"{len(chosen)} as a command: {ours.cpu_seconds:.2f} s; {theirs.cpu_seconds:.2f} s; {ratio:.1f} times")
    notes, length = scores[0].notes, scores[0].timeline.end
    for copies in (10, 100):
        long = [Note(n.onset + copy * length, n.duration, n.pitch, None, ()) for copy in range(copies) for n in notes]
        score = Score([Part(voices=[Voice(long)], timeline=Timeline(meters=scores[0].timeline.meters))])
        print(f"one piece of {len(long):,} notes: {_cpu_seconds(lambda score=score: harmony_of(score)):.2f} s")


if __name__ == "__main__":
    {job.__name__: job for job in (keys, naming, evidence, chorales, less, formats, speed, unseen)}[sys.argv[1]](
        *sys.argv[2:]
    )
