"""Fixtures for the system's Chromium. Import them into a conftest.py."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright


# Not for the session: Playwright keeps an event loop running, which other tests must not meet.
@pytest.fixture(scope="module")
def tab():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs `chromium` on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program).new_page()
        tab.on("pageerror", lambda error: tab.errors.append(error.stack))
        tab.on("request", lambda request: tab.asked.append(request.url))
        yield tab


@pytest.fixture
def page(tab):
    """A blank page that fails the test on a script error. `page.asked` lists what it requested."""
    tab.errors, tab.asked = [], []
    tab.goto("about:blank")
    tab.set_viewport_size({"width": 1280, "height": 800})
    yield tab
    assert not tab.errors
