import pytest

from reporting.browser import chromium, launch


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs Playwright: pip install playwright")
    if not chromium():
        pytest.skip("needs chromium on PATH")
    with api.sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser):
    """Open a report. The test fails if the page logs an error, opens a dialog or asks for anything but itself."""
    context = browser.new_context(viewport={"width": 1200, "height": 900})
    context.set_default_timeout(20_000)
    page = context.new_page()
    faults, opened = [], set()
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.type), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(("blob:", *opened)) or faults.append(request.url))

    def open_report(path, fragment=""):
        opened.add(path.as_uri())
        page.goto(path.as_uri() + fragment)
        page.wait_for_selector("main:not([hidden])")
        return page

    yield open_report
    context.close()
    assert faults == []
