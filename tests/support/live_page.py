"""A tab with live cells, and the actions of a reader on them."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.browser import open_page, open_tab


class LivePage:
    """A tab with live cells, which are addressed by their ids."""

    def __init__(self, tab):
        self.tab = tab

    def open(self, url):
        open_page(self.tab, url)
        return self

    def reload(self):
        self.tab.reload()
        self.tab.evaluate("settled()")

    def replace_page(self, url, is_hidden=False):
        """Show `url` with no stored work, keeping the Python that the tab has started.

        With `is_hidden`, the article is not displayed, which saves the time of its layout.
        """
        self.tab.evaluate(Path(__file__).with_name("replace_page.js").read_text(), [url, is_hidden])
        self.tab.errors.clear()
        return self

    def get_cell(self, cell_id):
        return self.tab.locator(f'[data-cell-id="{cell_id}"]')

    def get_code(self, cell_id):
        return self.get_cell(cell_id).locator(".cell_input pre").text_content().rstrip("\n")

    def get_output(self, cell_id):
        return self.get_cell(cell_id).locator(".cell_output").inner_text().strip()

    def get_state(self, cell_id):
        return self.get_cell(cell_id).get_attribute("data-state")

    def get_status(self, cell_id):
        return self.get_cell(cell_id).locator(".live-status")

    def list_stale_ids(self):
        cells = self.tab.locator("div.cell[data-stale]")
        return cells.evaluate_all("cells => cells.map(cell => cell.dataset.cellId)")

    def edit(self, cell_id, code):
        cell = self.get_cell(cell_id)
        cell.evaluate("""cell => {
            for (const fold of cell.querySelectorAll("details")) fold.open = true;
            cell.scrollIntoView({ block: "center" });
        }""")
        cell.locator(".live-editor").get_by_role("textbox").focus()
        self.tab.keyboard.press("ControlOrMeta+a")
        self.tab.keyboard.insert_text(code)

    def press(self, cell_id, name):
        self.get_cell(cell_id).get_by_role("button", name=name, exact=True).click()

    def press_in_toolbar(self, name):
        self.tab.locator(".live-page").get_by_role("button", name=name, exact=True).first.click()

    def wait_until_idle(self):
        self.tab.wait_for_function("!document.querySelector('.live-page[data-busy]')", polling=25)

    def run(self, cell_id, code=None):
        """Run a cell and all that depends on it, and return the cell's state."""
        if code is not None:
            self.edit(cell_id, code)
        self.press(cell_id, "Run")
        self.wait_until_idle()
        return self.get_state(cell_id)


@pytest.fixture
def live_page(page):
    return LivePage(page)


@pytest.fixture(scope="session")
def open_live_tab(browser):
    """Return a context manager for a `LivePage` in a new browser profile with given options."""

    @contextmanager
    def open_tab_at(url, **options):
        with open_tab(browser, **options) as tab:
            yield LivePage(tab).open(url)

    return open_tab_at
