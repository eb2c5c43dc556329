"""The browser that the report's tests share."""

import shutil

import pytest

from tests.conftest import run_sasake
from tests.survey.test_topics import save_results

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_EVENT_KINDS = ("request", "console", "pageerror", "dialog")
DESKTOP = {"width": 1400, "height": 900}


@pytest.fixture(scope="module", name="browser")
def launch_browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="module", name="shared_page")
def create_shared_page(browser):
    return browser.new_page()


@pytest.fixture
def open_report(browser, shared_page, tmp_path):
    """Also checks that the page raised no error and requested no other URL."""
    events, pages = [], []
    report = tmp_path / "report.html"

    def record_event(event):
        events.append(getattr(event, "url", event))

    def open_page(results, *, command=("topics",), viewport=DESKTOP, **options):
        path = save_results(tmp_path / "in.jsonl", results)
        assert run_sasake(*command, path, "-o", report)[0] == 0
        pages.append(page := browser.new_page(**options) if options else shared_page)
        page.set_viewport_size(viewport)
        page.set_default_timeout(20_000)
        for kind in _EVENT_KINDS:
            page.on(kind, record_event)
        page.goto(report.as_uri())
        return page

    yield open_page
    for page in pages:
        for kind in _EVENT_KINDS:
            page.remove_listener(kind, record_event)
    assert set(events) == {report.as_uri()}
