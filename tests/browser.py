"""A page in headless Chromium, which fails its test on any console error or any request to the outside."""

import os
import re
import shutil

import pytest

_NAMES = ("chromium", "chromium-browser", "google-chrome")
# A pattern, as Playwright would send every request to Python to ask a function about it.
_OUTSIDE = re.compile(r"^(?!(file|data|blob|about):|\w+://127\.0\.0\.1[:/])")
_QUIET = (
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
)


def launch(playwright):
    """The browser that FIELDCRAFT_BROWSER names, or else one on the PATH, or else None."""
    names = [os.environ["FIELDCRAFT_BROWSER"]] if "FIELDCRAFT_BROWSER" in os.environ else _NAMES
    path = next(filter(None, map(shutil.which, names)), None)
    return path and playwright.chromium.launch(executable_path=path, args=_QUIET)


@pytest.fixture(scope="module")  # Playwright runs an event loop, which other modules' tests must not meet
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if not (chromium := launch(playwright)):
            reason = "there is no Chromium on the PATH; install one, or name it in FIELDCRAFT_BROWSER"
            (pytest.fail if os.environ.get("FIELDCRAFT_NEEDS_BROWSER") else pytest.skip)(reason)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """Console errors that contain one of `page.expected_errors` are let pass."""
    from playwright.sync_api import expect

    context = browser.new_context(viewport={"width": 1440, "height": 900})
    page, errors, outside_requests = context.new_page(), [], []
    page.expected_errors = []
    page.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    context.on("console", lambda message: message.type == "error" and errors.append(message.text))
    context.on("weberror", lambda failure: errors.append(str(failure.error.stack)))
    context.route(_OUTSIDE, lambda route: (outside_requests.append(route.request.url), route.abort()))
    yield page
    context.close()
    assert outside_requests == []
    assert [error for error in errors if not any(text in error for text in page.expected_errors)] == []
