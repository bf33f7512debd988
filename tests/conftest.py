"""The shared fixtures, which are in `support/`, and the order in which the tests run."""

import pytest

from tests.support.browser import browser, launch_browser, page
from tests.support.live_page import live_page, open_live_tab
from tests.support.programs import require_program
from tests.support.site import serve_directory, site_directory, site_url
from tests.support.small_book import create_book

__all__ = [
    "browser",
    "create_book",
    "launch_browser",
    "live_page",
    "open_live_tab",
    "page",
    "require_program",
    "serve_directory",
    "site_directory",
    "site_url",
]

# These share a slow start of Python in the browser, or have a single long test.
FIRST_MODULE_NAMES = ("test_live_book.py", "test_live_hosts.py")
# These have long tests, or slow fixtures that two workers would both set up.
LAST_DIRECTORY_NAMES = ("browser", "full_book", "integration")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Order the tests so that no worker waits for the whole book, or finishes long after another.

    Each worker gets an equal slice of the list, and later takes tests from the end of another's.
    So the first builds the book while the last runs the other slow tests, and short tests remain.
    """

    def get_rank(item):
        if "site_directory" in item.fixturenames:
            return 0 if item.path.name in FIRST_MODULE_NAMES else 1
        return 3 if item.path.parent.name in LAST_DIRECTORY_NAMES else 2

    items.sort(key=get_rank)
