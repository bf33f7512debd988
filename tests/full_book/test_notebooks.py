"""The real book's notebooks read without Sphinx, and run in Jupyter from an empty directory."""

import re
from functools import cache
from urllib.request import urlopen
from zipfile import ZipFile

import nbformat
import pytest
from bs4 import BeautifulSoup
from jupyter_client import KernelManager
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbclient import NotebookClient

from condmean.book.export.live.wheel import build_wheel
from condmean.book.export.notebooks.convert import MARKING_TITLE
from condmean.book.export.notebooks.files import export_notebooks, get_notebook_name
from condmean.book.extension.macros import DEFINITIONS, MACROS
from tests.support.sources import PAGES, list_pages_with_cells, read_code_cells

TIMEOUT_SECONDS = 180
# The kernel outlives the notebook. From the second one on, figures are not drawn an extra time
# before they are shown, and the collector does not traverse the libraries' objects.
FINAL_CODE = """
import gc, sys, condmean
print(condmean.__file__)
if pyplot := sys.modules.get("matplotlib.pyplot"):
    pyplot.uninstall_repl_displayhook()
gc.freeze()
gc.set_threshold(100_000)
"""


def list_code(notebook):
    return [cell.source.strip() for cell in notebook.cells if cell.cell_type == "code"]


@cache
def read_prose(path):
    cells = nbformat.read(path, as_version=4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def render_prose(path):
    """Return a notebook's prose as a plain Markdown parser with dollar signs reads it."""
    parser = MarkdownIt().enable("table").use(dollarmath_plugin)
    html = parser.render(read_prose(path).replace(f"${DEFINITIONS}$", ""))
    return BeautifulSoup(html, "html.parser")


@pytest.fixture(scope="module")
def notebook_directory(site_directory, tmp_path_factory):
    directory = tmp_path_factory.mktemp("notebooks")
    export_notebooks(site_directory, PAGES, directory)
    return directory


@pytest.fixture(
    params=list_pages_with_cells(),
    ids=lambda page: page.name,
)
def chapter(request, notebook_directory):
    """A page of the real book, and the path of its notebook."""
    page = request.param
    return page, notebook_directory / get_notebook_name(page.name, page.number)


@pytest.fixture(scope="module")
def kernel_manager(tmp_path_factory):
    """One kernel for all notebooks, in an empty directory, with the wheel first on its path."""
    directory = tmp_path_factory.mktemp("k")  # short, as a socket's path must be
    wheel = build_wheel()
    (directory / wheel.file_name).write_bytes(wheel.content)
    ZipFile(directory / wheel.file_name).extractall(directory / "from-wheel")
    # Socket files, since a port that Jupyter has found free may be taken before the kernel starts.
    manager = KernelManager(transport="ipc", ip=str(directory / "s"))
    manager.client_class = "jupyter_client.asynchronous.AsyncKernelClient"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(directory / "from-wheel"))
        patch.setenv("IPYTHONDIR", str(directory))
        patch.delenv("MPLBACKEND", raising=False)
        manager.start_kernel(cwd=str(tmp_path_factory.mktemp("empty")))
    yield manager
    manager.shutdown_kernel(now=True)


def test_every_notebook_has_the_pages_code_and_plain_prose(chapter):
    page, path = chapter
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    prose = render_prose(path)
    cells = [code.removeprefix(f"{MARKING_TITLE}\n") for code in list_code(notebook)]
    listings = [code.text.strip() for code in prose.select("details pre")]
    expected = [cell.source.strip() for cell in read_code_cells(page)]
    assert cells == [code for code in expected if code in cells]
    assert [code for code in expected if code not in cells + listings] == []
    assert [code for code in cells if ".verify(" in code] == []

    for link in prose.select("a[href*='#']:not([href^=http])"):
        name, anchor = link["href"].split("#")
        assert not anchor or f'id="{anchor}"' in read_prose(path.with_name(name or path.name))
    formulas = [formula.extract().text for formula in prose.select(".math")]
    assert not set(re.findall(r"\\([A-Za-z]+)", " ".join(formulas))) & set(MACROS)
    for code in prose.select("code"):
        code.extract()
    assert re.findall(r"\$|\\|:::|\*\*|\{(?:eval|eq|numref|prf|cite).*|\0", prose.text) == []


def test_every_notebook_runs_on_the_wheel(chapter, kernel_manager):
    notebook = nbformat.read(chapter[1], as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
    notebook.cells.append(nbformat.v4.new_code_cell(FINAL_CODE))
    timeouts = {
        "timeout": TIMEOUT_SECONDS,
        "startup_timeout": TIMEOUT_SECONDS,
        "iopub_timeout": TIMEOUT_SECONDS,
    }
    client = NotebookClient(notebook, km=kernel_manager, **timeouts)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()
    assert "from-wheel" in notebook.cells[-1].outputs[0].text
    assert all(cell.outputs for cell in notebook.cells if "figure" in cell.metadata.get("tags", []))


def test_downloaded_notebook_links_back_to_the_site(site_url, live_page):
    live = live_page.open(f"{site_url}chapters/markov/stationary.html")
    with live.tab.expect_download() as pending:
        live.tab.get_by_role("link", name="Download notebook").click()
    assert pending.value.suggested_filename == "05-stationary.ipynb"
    path = pending.value.path()
    assert "](../" not in read_prose(path)
    [wheel_url] = re.findall(r"`%pip install (\S+)`", read_prose(path))
    assert wheel_url.startswith(site_url)
    with urlopen(wheel_url) as response:
        assert response.read() == build_wheel().content
