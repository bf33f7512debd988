"""Chromium, with tabs that can reach only loopback."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSER_TIMEOUT_MS = 180_000  # only a hang takes this long
# Playwright's request interception would also block other hosts, but it disables Chromium's caches.
LOOPBACK_ONLY_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]
LOCAL_URL_PREFIXES = ("http://127.0.0.1:", "file:", "blob:", "data:")
# Most pages and Python workers are closed before V8's optimising compilers repay their CPU time.
UNOPTIMISED_V8_FLAGS = [
    "--no-maglev",
    "--max-optimized-bytecode-size=0",
    "--no-wasm-tier-up",
    "--no-wasm-dynamic-tiering",
]


@pytest.fixture(scope="session")
def launch_browser(require_program):
    """Return a function that starts Chromium, which can reach only 127.0.0.1."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    executable = require_program(*names)  # the first starts a page fastest
    expect.set_options(timeout=BROWSER_TIMEOUT_MS)

    def launch(*arguments):
        options = {"executable_path": executable, "timeout": BROWSER_TIMEOUT_MS}
        return playwright.chromium.launch(args=[*LOOPBACK_ONLY_FLAGS, *arguments], **options)

    with sync_playwright() as playwright:
        yield launch


@pytest.fixture(scope="session")
def browser(launch_browser):
    return launch_browser(f"--js-flags={' '.join(UNOPTIMISED_V8_FLAGS)}")


@contextmanager
def open_tab(browser, **options):
    """Open a tab in a new profile."""

    def record_outside_request(request):
        if not request.url.startswith(LOCAL_URL_PREFIXES):
            tab.errors.append(f"outside request: {request.url}")

    def record_missing_file(response):
        if response.status >= 400:
            tab.errors.append(f"missing: {response.url}")

    wait_script = Path(__file__).with_name("settled.js").read_text()
    with browser.new_context(reduced_motion="reduce", **options) as context:  # no smooth scrolling
        context.set_default_timeout(BROWSER_TIMEOUT_MS)
        context.add_init_script(wait_script.replace("BROWSER_TIMEOUT_MS", str(BROWSER_TIMEOUT_MS)))
        context.on("requestfailed", record_outside_request)
        tab = context.new_page()
        tab.errors = []
        tab.on("pageerror", lambda error: tab.errors.append(f"script error: {error}"))
        tab.on("response", record_missing_file)
        yield tab


def open_page(tab, url, viewport=None):
    """Load `url`, at the size `viewport` if that is given, and wait until the page is stable."""
    if viewport is not None:
        tab.set_viewport_size(viewport)
    tab.goto(url)
    tab.evaluate("settled()")


@pytest.fixture
def page(browser):
    """A tab whose `errors` lists script errors, missing files and blocked outside requests.

    After a visit, and before a click or a measurement, wait with `page.evaluate("settled()")`.
    """
    with open_tab(browser) as tab:
        yield tab
