"""Select the pages to build, and drop the omitted ones from the contents."""

from __future__ import annotations

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from condmean.book.extension import sphinx_compat
from condmean.book.pages import Page, list_pages, strip_page_suffix


def list_numbered_pages(source_directory: Path, config: Config) -> list[Page]:
    """List the pages, with the numbers that the edition has passed in ``condmean_chapters``.

    An edition's sources lack its omitted pages, whose front matter affects the numbering.
    """
    return [
        page._replace(number=config.condmean_chapters.get(page.name, page.number))
        for page in list_pages(source_directory)
    ]


def select_pages(app: Sphinx, config: Config) -> None:
    """Read only the pages of ``_toc.yml``, and drop the omitted ones from the contents."""
    pages = list_numbered_pages(Path(app.srcdir), config)
    paths = {page.name: page.path for page in pages if page.path}
    config.condmean_chapters = {page.name: page.number for page in pages}
    config.include_patterns = [name + path.suffix for name, path in paths.items()]
    if not config.condmean_omitted:
        return
    root = sphinx_compat.get_contents_root(config)
    for part in root.subtrees:
        part.items = [item for item in part.items if strip_page_suffix(str(item)) in paths]
    root.subtrees = [part for part in root.subtrees if part.items]
