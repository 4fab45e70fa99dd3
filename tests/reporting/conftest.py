import pytest

import breathmark
from reporting.browser import Browser, missing, without_times
from reporting.tab import Tab
from reporting.tunes import LINES
from support import TWINKLE


@pytest.fixture(scope="package", params=["chromium", "firefox"])
def first_tab(request, tmp_path_factory):
    pytest.importorskip("websockets", reason="needs websockets to drive a browser: pip install websockets")
    if needed := missing(request.param):
        pytest.skip(f"needs {needed} on the PATH")
    folder = tmp_path_factory.mktemp(request.param)
    with Browser(request.param, folder, without_times(folder)) as browser:
        yield Tab(browser)


@pytest.fixture
def tab(first_tab):
    """The test fails if a page logs an error, asks an unexpected question, or loads anything but itself."""
    browser = first_tab.browser
    browser.faults, browser.requests, browser.questions, browser.answer = [], [], [], False
    yield first_tab
    # A page stores its table's state as it is left, which must not reach the next test.
    forget = "Storage.prototype.setItem = () => {}, localStorage.clear(), sessionStorage.clear()"
    first_tab.run(f"location.protocol === 'file:' && ({forget})")
    outside = [
        url
        for url in browser.requests
        if not url.startswith(("data:", "blob:", "about:", *browser.allowed)) and ".html" not in url
    ]
    assert (browser.faults, browser.questions, outside) == ([], [], [])


@pytest.fixture(scope="session")
def twinkle(tmp_path_factory):
    """With a phrase for each line of the verse, whatever the model thinks."""
    path = tmp_path_factory.mktemp("page") / "twinkle.html"
    breathmark.report(breathmark.notes(TWINKLE)[0].with_phrases(LINES, "file"), path, model=["default", "always"])
    return path
