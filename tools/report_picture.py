"""Retake docs/images/report.png. It needs the dev extra, with chromium and chromedriver on the PATH.

python tools/report_picture.py
"""

import sys
import tempfile
from pathlib import Path

import breathmark

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))
WIDTH = 1000


def main():
    from reporting.browser import Browser
    from reporting.tab import Tab

    with tempfile.TemporaryDirectory() as folder, Browser("chromium", Path(folder)) as browser:
        page = breathmark.report(ROOT / "examples" / "greensleeves.krn", Path(folder) / "report.html").path
        tab = Tab(browser).open(page, size=(WIDTH, 2000))
        tab.resize(WIDTH, round(tab.boxes("#score")[0]["bottom"]) + 60, scale=1.25)
        tab.click(f'[data-boundary="{tab.boundaries[len(tab.boundaries) // 2]}"] .face')
        tab.screenshot(ROOT / "docs" / "images" / "report.png")


if __name__ == "__main__":
    main()
