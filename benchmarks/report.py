"""The report's speed and size, beside segment's, for 1,000 melodies from all the corpora and formats.

With --check, every engraved melody is also read back and compared with its notes, which takes about as long again.
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import breathmark
from breathmark.formats import format_of
from timing import BREATHMARK, corpora, timed

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
# How many melodies to draw from each folder.
SAMPLE = {
    **{"essen": 170, "mtc": 190, "kolberg": 120, "esac": 80, "chorales": 60, "hymns": 40, "gttm": 40},
    **{"makam": 30, "pop909": 30, "wjazzd": 30, "patterns/fugues": 10},
    **{"formats/nottingham": 80, "formats/open-hymnal": 30, "formats/openscore-lieder": 20},
    **{"formats/mei-samples": 30, "formats/musicxml-test-suite": 40},
}


def draw_sample(folder, seed):
    """Whole files where a file is one melody; from a file of many, single melodies as JSON Lines."""
    from breathmark.formats.jsonl import json_line

    chance = random.Random(seed)
    for name, wanted in SAMPLE.items():
        files = sorted(path for path in (corpora() / name).rglob("*") if format_of(path.name))
        target = folder / Path(name).name
        target.mkdir(parents=True)
        if files[0].suffix == ".jsonl":
            lines = chance.sample(files[0].read_bytes().splitlines(keepends=True), wanted)
            (target / files[0].name).write_bytes(b"".join(lines))
            continue
        for number, path in enumerate(chance.sample(files, len(files))):
            melodies = breathmark.notes(path, jobs=1, on_problem=lambda _: None)
            if len(melodies) == 1:
                shutil.copy(path, target / f"{number}-{path.name}")
            elif melodies:
                melodies = chance.sample(melodies, min(len(melodies), wanted, 10))
                records = "".join(json_line(breathmark.to_record(melody)) for melody in melodies)
                (target / f"{number}.jsonl").write_text(records, encoding="utf-8")
            wanted -= len(melodies)
            if not wanted:
                break


def opening(page):
    """Seconds until the page is loaded and drawn, in a Chromium that is already running."""
    from reporting.browser import Browser
    from reporting.tab import Tab

    with tempfile.TemporaryDirectory() as folder, Browser("chromium", Path(folder)) as browser:
        tab = Tab(browser).open(page)
        return tab.open(page).run("performance.now()") / 1000


def check(page_path):
    import verovio

    from breathmark.reporting.engraving.mei import to_mei
    from reporting.sightreading import pitches_seen, read_page, times_heard
    from reporting.tunes import notated

    outcomes, toolkit = Counter(), verovio.toolkit()
    for packet in read_page(page_path)[1]:
        melody, strip = breathmark.from_record(packet["record"]), packet["line"]
        if strip["roll"]:
            outcomes[f"a piano roll, as {strip['roll']}"] += 1
            continue
        right = pitches_seen(strip) == list(melody.pitch)
        right &= times_heard(to_mei(notated(melody)), toolkit) == list(zip(melody.onset, melody.duration))
        outcomes["engraved with the right pitches and times" if right else f"WRONG: {melody.source} {melody.id}"] += 1
    for outcome, count in outcomes.most_common():
        print(f"{count:6} {outcome}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="read every melody back")
    parser.add_argument("--seed", type=int, default=0, help="for the sample")
    parser.add_argument("--open", action="store_true", help="also time the opening of the page in Chromium")
    parser.add_argument("--keep", type=Path, help="a new folder for the sample and the pages")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (args.keep or Path(temporary)).absolute()
        sample, many = folder / "sample", folder / "many.html"
        draw_sample(sample, args.seed)
        page = timed([*BREATHMARK, "report", sample, "-o", many, "--jobs", "1"]).cpu_seconds
        phrases = timed([*BREATHMARK, "segment", sample, "--json", "--jobs", "1"]).cpu_seconds
        print(f"CPU time: report {page:.1f} s, segment {phrases:.1f} s, {page / phrases:.1f} times the time")
        print(f"The page has {many.stat().st_size / 1e6:.1f} MB")
        if args.open:
            print(f"It opens in {opening(many):.2f} s")
        if args.check:
            check(many)


if __name__ == "__main__":
    main()
