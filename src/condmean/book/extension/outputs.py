"""Give MyST-NB pages that are already executed. Sphinx reads one while the next ones run."""

from __future__ import annotations

import json
from functools import cache
from itertools import chain
from multiprocessing.pool import AsyncResult, ThreadPool
from pathlib import Path

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from condmean.book.execution.dependencies import Dependency, create_dependency, find_changes
from condmean.book.execution.scheduler import ExecutionResult, create_page_pool, execute_notebook
from condmean.book.execution.withheld_files import execute_without_files
from condmean.book.pages import BookError, get_tags, read_notebook

logger = logging.getLogger(__name__)

DEPENDENCIES_KEY = "file_dependencies"  # in env.metadata[page_name]
PAGE_EXECUTED_EVENT = "condmean-page-executed"  # its handlers get the page's name and result
UNREADABLE_PAGE = {
    "cells": [{"cell_type": "markdown", "metadata": {}, "source": "# Unreadable page"}],
    "metadata": {},
    "nbformat": 4,
    "nbformat_minor": 4,
}

_pending_pages: dict[str, AsyncResult[ExecutionResult]] = {}
_open_pools: list[ThreadPool] = []


def configure_notebook_reader(app: Sphinx, config: Config) -> None:
    """Make MyST-NB parse every page as the JSON from :func:`inject_cell_outputs`."""
    config.nb_execution_mode = "off"
    config.nb_custom_formats = {".md": "myst_nb.core.read.standard_nb_read"}
    config.html_copy_source = False  # a page's source has its hidden cells and stored outputs


def find_stale_pages(
    app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], removed: set[str]
) -> list[str]:
    """Return the pages that read a file which has since changed. Sphinx compares only dates."""
    if app.config.condmean_reuse_doctrees:
        return []
    names = env.found_docs - added - changed
    inputs = {name: env.metadata[name].get(DEPENDENCIES_KEY, []) for name in names}
    changes = find_changes(chain.from_iterable(inputs.values()))
    return [name for name in names if not changes.isdisjoint(inputs[name])]


def start_page_execution(app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
    """Start executing, in the background, every page that Sphinx is about to read."""
    pool = create_page_pool()
    _open_pools.append(pool)
    for name in names:
        _pending_pages[name] = pool.apply_async(_execute_page, [app, name])
    pool.close()


def _execute_page(app: Sphinx, name: str) -> ExecutionResult:
    """Read and execute one page. An instructor's page runs in the directory of its file."""
    path = Path(app.env.doc2path(name))
    source_dependencies = [create_dependency("content", path)]
    notebook = read_notebook(path)
    for cell in notebook.cells:
        if path.suffix == ".md" and "load" in cell.metadata:
            loaded_path = path.parent / cell.metadata.load
            source_dependencies.append(create_dependency("content", loaded_path))
    language = notebook.metadata.get("kernelspec", {}).get("language") or "python"
    if language.lower() != "python" and any(cell.cell_type == "code" for cell in notebook.cells):
        raise BookError(f"{path} is a notebook in {language}, but only Python can be run")
    formats = app.config.condmean_figure_formats
    if original_path := app.config.condmean_original_paths.get(name):
        working_directory = str(Path(original_path).parent.resolve())
        withheld_paths = app.config.condmean_solution_files
        result = execute_without_files(notebook, formats, working_directory, withheld_paths)
    else:
        result = execute_notebook(notebook, formats)
    result.dependencies.extend(source_dependencies)
    return result


def inject_cell_outputs(app: Sphinx, name: str, source: list[str]) -> None:
    """Replace a page's text by its executed notebook, and report its errors."""
    metadata = app.env.metadata[name]
    try:
        result = _pending_pages.pop(name).get()
    except BookError as error:
        metadata["stopped"] = True
        logger.error("%s", error)
        source[0] = json.dumps(UNREADABLE_PAGE)
        return
    metadata[DEPENDENCIES_KEY] = list(map(_intern_dependency, result.dependencies))
    for line, message in result.errors:
        metadata["stopped"] = True
        logger.error("%s", message, location=(name, line))
    if result.seconds:
        logger.info("ran %s in %.1f s", name, result.seconds)
    result.notebook.metadata["language_info"] = {"name": "python"}
    app.emit(PAGE_EXECUTED_EVENT, name, result)
    _erase_hidden_content(result.notebook)
    source[0] = json.dumps(result.notebook)


@cache
def _intern_dependency(dependency: Dependency) -> Dependency:
    """Return one object for equal dependencies. Pages share most, and each is pickled once."""
    return dependency


def _erase_hidden_content(notebook: NotebookNode) -> None:
    """Erase what no reader may see, so that no later stage can publish it."""
    notebook.metadata.pop("widgets", None)  # stored output, which MyST-NB would embed
    for cell in notebook.cells:
        if "remove-cell" in get_tags(cell):
            cell.source = ""
            cell.metadata = {"tags": ["remove-cell"]}
            cell.pop("attachments", None)
            if cell.cell_type == "code":
                cell.outputs = []


def record_included_files(app: Sphinx, doctree: nodes.document) -> None:
    """Make the page depend on the content of its images and included files."""
    for relative_path in app.env.dependencies[app.env.docname]:
        record_dependency(app.env, Path(app.srcdir, relative_path))


def record_dependency(env: BuildEnvironment, path: Path) -> None:
    """Make the page that is being read depend on the content of ``path``, or on its absence."""
    dependencies = env.metadata[env.docname].setdefault(DEPENDENCIES_KEY, [])
    dependencies.append(create_dependency("content", path.resolve()))


def stop_page_execution(app: Sphinx, error: Exception | None) -> None:
    """Discard the pages that have not started."""
    while _open_pools:
        _open_pools.pop().terminate()
