"""How long `breathmark open` keeps a user waiting, in Chromium. Each figure is the median of several fresh starts."""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from timing import BREATHMARK, corpora, timed

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from reporting.browser import Browser
from reporting.serving import Served
from reporting.tab import Tab

PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def seconds(tab, action, until):
    start = time.perf_counter()
    action()
    tab.wait(until)
    tab.run(PAINTED)
    return time.perf_counter() - start


def sonata(tab, folder):
    path = corpora() / "classical" / "mozart_piano_sonatas-K333-1.mscx"
    with Served(folder) as app:
        tab.open(app.address)
        time.sleep(1)  # nobody drops a file sooner
        dropped = seconds(tab, lambda: tab.drop(path), "!!$('.line')")
        return dropped, *(seconds(tab, lambda c=c: tab.enter(*c), "1") for c in (("#length", "longer"), ("#part", "2")))


def songs(tab, folder):
    """Those of the report's own row in speed.py, on one core."""
    files = sorted((corpora() / "mtc").glob("*.krn"))[::17][:1000]
    start = time.perf_counter()
    with Served(folder, *files) as app:
        tab.open(app.address)
        listed = time.perf_counter() - start
        opened = seconds(tab, lambda: tab.run("$('#rows a').click()"), "!!$('#score .line')")
    return listed, opened, timed([*BREATHMARK, "segment", *files, "--json", "--jobs", "1"]).cpu_seconds


def main():
    with tempfile.TemporaryDirectory() as name, Browser("chromium", Path(name)) as browser:
        tab = Tab(browser)
        dropped, length, part = map(median, zip(*(sonata(tab, Path(name)) for _ in range(5))))
        print(f"K. 333: dropped to readable {dropped:.2f} s; another length {length:.2f} s; another part {part:.2f} s")
        listed, opened, phrases = map(median, zip(*(songs(tab, Path(name)) for _ in range(3))))
        print(f"1,000 songs: listed in {listed:.1f} s, {listed / phrases:.1f} times segment's {phrases:.2f} s")
        print(f"One of them opens in {opened:.2f} s")


if __name__ == "__main__":
    main()
