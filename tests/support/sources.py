"""The whole book's pages, each parsed once in a process."""

from functools import cache
from pathlib import Path

from condmean.book.pages import list_pages, read_notebook

ROOT = Path(__file__).parents[2]
PAGES = list_pages(ROOT)


@cache
def read_code_cells(page):
    """Return a page's code cells, without its wrong variants. The caller must not change them."""
    if page.path is None:
        return []
    return [cell for cell in read_notebook(page.path).cells if cell.cell_type == "code"]


def list_pages_with_cells():
    return [page for page in PAGES if read_code_cells(page)]
