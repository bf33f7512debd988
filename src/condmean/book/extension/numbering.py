"""Give chapters, figures and exercises numbers that do not change when other pages are omitted."""

from __future__ import annotations

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from condmean.book.extension import sphinx_compat

ELEMENTS_KEY = "numbered_elements"  # in env.metadata[page]


def record_numbered_elements(app: Sphinx, doctree: nodes.document) -> None:
    """Store the ids of the page's figures, tables and exercises, in reading order."""
    elements = sphinx_compat.list_numbered_elements(app.env, doctree)
    app.env.metadata[app.env.docname][ELEMENTS_KEY] = elements


def prepare_numbering(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Undo the previous build's :func:`assign_numbers`. This outdates no page."""
    sphinx_compat.restore_section_numbers(env)
    app.config.numfig = False  # or Sphinx would load every page's doctree to number its figures
    return []


def assign_numbers(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Replace Sphinx's consecutive chapter numbers with the book's. This outdates no page."""
    app.config.numfig = True
    sphinx_compat.save_section_numbers(env)
    for page in env.found_docs:
        chapter_number = app.config.condmean_chapters[page]
        elements = env.metadata[page][ELEMENTS_KEY]
        sphinx_compat.set_element_numbers(env, page, elements, chapter_number)
        if chapter_number:
            sphinx_compat.set_chapter_number(env, page, chapter_number)
        else:
            sphinx_compat.remove_chapter_number(env, page)
    return []
