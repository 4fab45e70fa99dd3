"""The speed of form, motifs and search, as whole processes: python benchmarks/patterns_speed.py [--scaling] [INDEX]

The index is made in a temporary folder, unless one is named. --scaling runs only form on made-up long melodies.
"""

import sys
import tempfile
from pathlib import Path

from breathmark.patterns.limits import MOST_NOTES
from timing import BREATHMARK, corpora, music21_parsing, python, timed

COLLECTIONS = ("essen", "mtc", "kolberg", "chorales", "makam", "pop909", "gttm", "wjazzd", "hymns")


def show(name, command, repeats=1, check=True):
    run = timed(command, repeats, check)
    print(f"{name:58}{run.seconds:6.2f} s {run.cpu_seconds:6.2f} s CPU {run.megabytes:5.0f} MB", flush=True)
    return run


def scaling(folder):
    for notes in (2_000, 7_000, 400_000):
        path = folder / "equal.abc"
        path.write_text("X:1\nM:4/4\nL:1/4\nK:C\n" + "CCCC|\n" * (notes // 4))
        refused = notes > MOST_NOTES
        show(
            f"form --json, {notes:,} equal notes{', refused' * refused}",
            [*BREATHMARK, "form", "--json", path],
            check=not refused,
        )


def main(index):
    essen, song = corpora() / "essen", corpora() / "mtc" / "NLB072587_01.krn"
    fugues = corpora() / "patterns" / "fugues"
    longest = max(fugues.glob("*.krn"), key=lambda path: path.stat().st_size)
    for name, path, repeats in (("one song", song, 2), ("essen", essen, 1)):
        segment = show(f"segment --json, {name}", [*BREATHMARK, "segment", "--json", path], repeats)
        form = show(f"form --json, {name}", [*BREATHMARK, "form", "--json", path], repeats)
        print(f"  form takes {form.seconds / segment.seconds:.2f} times as long as segment")
    show("breathmark.form, one song", python("import sys, breathmark; breathmark.form(sys.argv[1])", song))
    show(f"motifs, the longest fugue ({longest.stem})", [*BREATHMARK, "motifs", longest], 2)
    show("breathmark.motifs, the same", python("import sys, breathmark; breathmark.motifs(sys.argv[1])", longest))
    show("music21, only parsing the same", music21_parsing(longest), 2)
    show("motifs --across, 370 chorales", [*BREATHMARK, "motifs", "--across", corpora() / "chorales"])
    search = [*BREATHMARK, "search", "--index", index]
    show(
        "search, making or checking the index of all collections",
        [*search, song, *(corpora() / c for c in COLLECTIONS)],
    )
    show("search with the index, a tune", [*search, song], 2)
    show("search with the index, typed notes", [*search, "CC GG AA G2 FF EE DD C2"], 2)
    code = "import sys, breathmark; breathmark.search(sys.argv[1], index=sys.argv[2])"
    show("breathmark.search with the index, a tune", python(code, song, index))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scaling(Path(folder))
        if "--scaling" not in sys.argv:
            main(sys.argv[1] if len(sys.argv) > 1 else Path(folder) / "all.index")
