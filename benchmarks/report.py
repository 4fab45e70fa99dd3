"""The report's speed and size, for one song and for 1,000 melodies from all the corpora and formats.

With --check, every engraved melody is also read back and compared with its notes, which takes about as long again.
"""

import argparse
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import breathmark
from breathmark.formats import format_of
from timing import BREATHMARK, corpora, python, timed

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
SONG = ROOT / "examples" / "greensleeves.krn"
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


def opening(page_path, selector):
    """Seconds until the page is loaded and drawn, and the browser's CPU time, in a browser that is already running."""
    from playwright.sync_api import sync_playwright

    from reporting.browser import launch

    with sync_playwright() as playwright:
        browser = launch(playwright)
        page = browser.new_page()
        page.wait_for_timeout(2000)
        session = browser.new_browser_cdp_session()

        def cpu_seconds():
            return sum(process["cpuTime"] for process in session.send("SystemInfo.getProcessInfo")["processInfo"])

        cpu_start, start = cpu_seconds(), time.perf_counter()
        page.goto(page_path.as_uri())
        page.wait_for_selector(selector)
        return f"{time.perf_counter() - start:.2f} s ({cpu_seconds() - cpu_start:.2f} s of CPU)"


def check(page_path):
    import verovio

    from breathmark.reporting.mei import to_mei
    from breathmark.reporting.notation import notate
    from reporting.sightreading import pitches_seen, read_page, times_heard

    outcomes, toolkit = Counter(), verovio.toolkit()
    for packet in read_page(page_path)[1]:
        melody, strip = breathmark.from_record(packet["record"]), packet["strip"]
        if strip["roll"]:
            outcomes[f"a piano roll, as {strip['roll']}"] += 1
            continue
        right = pitches_seen(strip) == list(melody.pitch)
        right &= times_heard(to_mei(notate(melody)), toolkit) == list(zip(melody.onset, melody.duration))
        outcomes["engraved with the right pitches and times" if right else f"WRONG: {melody.source} {melody.id}"] += 1
    for outcome, count in outcomes.most_common():
        print(f"{count:6} {outcome}")


def show(name, run, page=None, selector=None):
    size = f", {page.stat().st_size / 1e6:.2f} MB, opens in {opening(page, selector)}" if page else ""
    print(f"{name}: {run.seconds:.2f} s ({run.cpu_seconds:.2f} s of CPU){size}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="read every melody back")
    parser.add_argument("--seed", type=int, default=0, help="for the sample")
    parser.add_argument("--jobs", default="1", help="processes to use (default: 1)")
    parser.add_argument("--keep", type=Path, help="a new folder for the sample and the pages")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (args.keep or Path(temporary)).absolute()
        song, many = folder / "song.html", folder / "many.html"
        show("one song, command line", timed([*BREATHMARK, "report", SONG, "-o", song], 3), song, ".line")
        show(
            "one song, Python", timed(python("import sys, breathmark; breathmark.report(*sys.argv[1:])", SONG, song), 3)
        )
        engraving = "import sys, verovio; t = verovio.toolkit(); t.loadFile(sys.argv[1]); t.renderToSVG(1)"
        show("one song, Verovio alone, without phrases", timed(python(engraving, SONG), 3))

        draw_sample(folder / "sample", args.seed)
        run = timed([*BREATHMARK, "report", folder / "sample", "-o", many, "--jobs", args.jobs])
        from reporting.sightreading import read_page

        rows = read_page(many)[0]
        show(f"{len(rows):,} melodies, {sum(row['ends'][-1] + 1 for row in rows):,} notes", run, many, "#rows tr")
        if args.check:
            check(many)


if __name__ == "__main__":
    main()
