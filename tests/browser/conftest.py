"""The small book on which live cells are tested, served under a sub-path."""

import shutil

import pytest

from tests.support.live_chapter import CHAPTER, PAGE_PATH


@pytest.fixture(scope="session")
def live_book(create_book, require_program):
    require_program("npm")
    book = create_book({"one": CHAPTER})
    assert book.build(), book.stderr
    return book


@pytest.fixture(scope="session")
def page_url(live_book, serve_directory):
    return serve_directory(live_book.output_directory) + PAGE_PATH


@pytest.fixture(scope="module")
def shared_tab(open_live_tab, page_url):
    with open_live_tab(page_url) as tab:
        yield tab


@pytest.fixture
def live(shared_tab, page_url):
    """The unedited chapter, in a tab whose Python the module's tests share."""
    return shared_tab.replace_page(page_url)


@pytest.fixture
def site_copy(live_book, tmp_path):
    return shutil.copytree(live_book.output_directory, tmp_path / "site")
