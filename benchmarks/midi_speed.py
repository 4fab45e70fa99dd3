"""MIDI files to phrases, beside pretty_midi and symusic only loading them: whole processes, in CPU time on one core."""

from timing import BREATHMARK, corpora, python, timed

LOADERS = {"pretty_midi": "PrettyMIDI", "symusic": "Score"}

if __name__ == "__main__":
    band, piano = (sorted((corpora() / name).glob("*.mid")) for name in ("band", "pop-piano"))
    for name, paths in {"band": band, "one band": band[:1], "pop-piano, every tenth": piano[::10]}.items():
        ours = timed([*BREATHMARK, "segment", "--jobs", "1", *paths], 2).cpu_seconds
        print(f"{name} ({len(paths)}): to phrases {ours:.2f} s", end="")
        for module, loader in LOADERS.items():
            code = f"import sys, {module}\nfor path in sys.argv[1:]: {module}.{loader}(path)"
            theirs = timed(python(code, *paths)).cpu_seconds
            print(f"; {module} {theirs:.2f} s ({theirs / ours:.2g} times ours)", end="")
        print(flush=True)
