"""Write each page's notebook into the site, and export the notebooks to a reader's directory."""

from __future__ import annotations

import re
from pathlib import Path
from urllib.parse import quote

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

from condmean.book.export.live.assets import LIVE_DIRECTORY
from condmean.book.export.live.page_data import get_page_data
from condmean.book.export.live.wheel import build_wheel
from condmean.book.export.notebooks.attachments import create_data_cell, embed_images
from condmean.book.export.notebooks.convert import convert_to_notebook
from condmean.book.extension import sphinx_compat
from condmean.book.extension.theme import PageContext
from condmean.book.managed_directory import ManagedDirectory
from condmean.book.pages import Page

NOTEBOOK_DIRECTORY = "_notebooks"
NOTEBOOKS_MANIFEST_NAME = ".condmean-notebooks.json"
SETUP_TEMPLATE = (
    "This notebook needs the library `condmean`. Where it is missing, as on Colab, run "
    "`%pip install {url}` first. If that address is out of reach, upload "
    "[the library's wheel]({url}) and install it by its file name. The address changes "
    "with the library, and a fresh download of this notebook has the current one."
)
LINK_PATTERN = re.compile(r"(?<!\\)\[((?:\\.|[^\\\[\]])*)\]\(\.\./([^)#]*)(#[^)]*)?\)")


def get_notebook_name(page: str, number: int | str | None) -> str:
    """Return a name such as ``01-chains.ipynb``, which sorts in the chapters' order."""
    prefix = number if isinstance(number, str) else f"{number or 0:02}"
    return f"{prefix}-{page.rpartition('/')[2]}.ipynb"


def write_page_notebook(
    app: Sphinx, page: str, template: str, context: PageContext, doctree: nodes.document | None
) -> None:
    """Write the notebook of a page that has cells, and put its URL in ``context``."""
    if page not in app.config.condmean_chapters:  # such as a page of source code
        return
    name = get_notebook_name(page, app.config.condmean_chapters[page])
    path = Path(app.outdir, NOTEBOOK_DIRECTORY, name)
    path.unlink(missing_ok=True)
    data = get_page_data(app.env, page)
    if data is None or not (data.nodes or data.is_homework_page):
        return
    text_ids = {item.label: item.text_id for item in data.exercises if item.text_id}
    setup_text = SETUP_TEMPLATE.format(url=_get_wheel_url())
    path.parent.mkdir(exist_ok=True)
    body = context["body"]
    if page in app.config.condmean_original_paths:
        body = embed_images(body, Path(page).parent, sphinx_compat.get_asset_sources(app.env))
    notebook = convert_to_notebook(body, page, setup_text, text_ids)
    if data.files and data.files.source_paths:
        notebook.cells.insert(1, create_data_cell(data.files))
    nbformat.write(notebook, path)
    context["notebook"] = context["pathto"](f"{NOTEBOOK_DIRECTORY}/{name}", resource=True)


def export_notebooks(site_directory: Path, pages: list[Page], output_directory: Path) -> list[Path]:
    """Copy a site's notebooks and the wheel, and return the reader's files that were kept."""
    names_by_url = {}
    for page in pages:
        name = get_notebook_name(page.name, page.number)
        if (site_directory / NOTEBOOK_DIRECTORY / name).exists():
            names_by_url[f"{page.name}.html"] = name

    wheel = build_wheel()
    files = {wheel.file_name: wheel.content}
    for name in names_by_url.values():
        notebook = nbformat.read(site_directory / NOTEBOOK_DIRECTORY / name, as_version=4)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                text = cell.source.replace(_get_wheel_url(), f"./{wheel.file_name}")
                cell.source = _link_to_notebooks(text, names_by_url)
        files[name] = nbformat.writes(notebook).encode() + b"\n"

    directory = ManagedDirectory(output_directory, NOTEBOOKS_MANIFEST_NAME)
    conflicts = directory.find_conflicts(files)
    directory.update(files, conflicts)
    return list(conflicts.values())


def _get_wheel_url() -> str:
    """Return the wheel's URL relative to a notebook in the site."""
    return f"../{LIVE_DIRECTORY}/{quote(build_wheel().file_name)}"


def _link_to_notebooks(text: str, names_by_url: dict[str, str]) -> str:
    """Point links at sibling notebooks. A link to any other page of the site becomes text."""

    def convert_link(match: re.Match[str]) -> str:
        label, url, anchor = match.groups("")
        return f"[{label}]({names_by_url[url]}{anchor})" if url in names_by_url else label

    return LINK_PATTERN.sub(convert_link, text)
