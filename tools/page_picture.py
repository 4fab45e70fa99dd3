"""Retake docs/images/open.png. It needs the dev extra, with chromium and chromedriver on the PATH.

python tools/page_picture.py
"""

import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))
WIDTH = 1150


def main():
    from reporting.browser import Browser
    from reporting.serving import Served
    from reporting.tab import Tab

    with (
        tempfile.TemporaryDirectory() as name,
        Browser("chromium", Path(name)) as browser,
        Served(Path(name), ROOT / "examples" / "abide.abc") as app,
    ):
        tab = Tab(browser).open(app.address, size=(WIDTH, 2000))
        tab.enter("#length", "s")
        tab.click("#overview summary")
        tab.click('[data-cadence="1"]')
        tab.run("$('aside .if-served').remove()")  # it names a folder of this machine
        tab.resize(WIDTH, round(tab.boxes(".line")[1]["bottom"]), scale=1.25)
        tab.screenshot(ROOT / "docs" / "images" / "open.png")


if __name__ == "__main__":
    main()
