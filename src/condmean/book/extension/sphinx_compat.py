"""Every access to a private or undocumented part of Sphinx and its extensions.

``tests/unit/book/test_sphinx_compat.py`` tests each function, so an upgrade fails there first.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import cast

from docutils import nodes
from jinja2 import Environment
from myst_nb.core.render import strip_latex_delimiters
from myst_parser.sphinx_ext.mathjax import html_visit_displaymath
from nbformat import NotebookNode
from sphinx.application import ENV_PICKLE_FILENAME, Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.config import Config
from sphinx.domains.std import StandardDomain
from sphinx.environment import BuildEnvironment
from sphinx.ext.mathjax import html_visit_math
from sphinx.jinja2glue import BuiltinTemplateLoader
from sphinx_external_toc.api import Document


def get_warning_count(app: Sphinx) -> int:
    """Return the number of warnings that the build has logged."""
    return app._warncount


def fail_after_all_warnings(app: Sphinx) -> None:
    """Report every warning and then fail, as ``sphinx-build -W --keep-going`` does."""
    app.keep_going = True
    app.warningiserror = False


def disable_thebe(app: Sphinx) -> None:
    """Remove the hooks and style sheet of sphinx-thebe, which Jupyter Book always loads."""
    for listeners in app.events.listeners.values():
        for listener in list(listeners):
            if listener.handler.__module__ == "sphinx_thebe":
                app.disconnect(listener.id)
    css_files = app.registry.css_files
    css_files[:] = [(name, options) for name, options in css_files if "thebe" not in name]


def add_tex_renderer(app: Sphinx, name: str) -> None:
    """Register a math renderer that writes TeX as Sphinx does for MathJax, and adds no script."""
    app.add_html_math_renderer(name, (html_visit_math, None), (html_visit_displaymath, None))


def disable_search_index(app: Sphinx) -> None:
    """Make the HTML builder write neither its search index nor its search page."""
    cast(StandaloneHTMLBuilder, app.builder).search = False


def get_template_environment(app: Sphinx) -> Environment:
    """Return the Jinja environment that renders the HTML builder's pages."""
    return cast(BuiltinTemplateLoader, app.builder.templates).environment


def get_html_settings_hash(app: Sphinx) -> str:
    """Return the hash of the settings whose change makes Sphinx write every page again."""
    return cast(StandaloneHTMLBuilder, app.builder).build_info.config_hash


def discard_environment(app: Sphinx) -> None:
    """Delete the previous build's pickled environment, so that every page is read again."""
    Path(app.doctreedir, ENV_PICKLE_FILENAME).unlink(missing_ok=True)


def add_download(env: BuildEnvironment, target: str) -> str:
    """Publish a file of the page that is being read, and return its path in the site."""
    relative_path, _ = env.relfn2path(target, env.docname)
    env.note_dependency(relative_path)
    return f"_downloads/{env.dlfiles.add_file(env.docname, relative_path)}"


def get_asset_sources(env: BuildEnvironment) -> dict[str, Path]:
    """Return the file of each image and download, by its path in the site."""
    sources = {}
    for directory, files in {"_images": env.images, "_downloads": env.dlfiles}.items():
        for source, (_, name) in files.items():
            sources[f"{directory}/{name}"] = Path(env.srcdir, source)
    return sources


def get_page_title(env: BuildEnvironment, page: str) -> str:
    """Return the text of a page's first heading."""
    return env.titles[page].astext()


def get_standard_targets(env: BuildEnvironment) -> dict[str, tuple[str, ...]]:
    """Return the page, anchor and any title of each label and glossary term, by lowercase name."""
    domain = cast(StandardDomain, env.get_domain("std"))
    targets: dict[str, tuple[str, ...]] = {}
    for (object_type, name), location in domain.objects.items():
        if object_type == "term":
            targets[name.lower()] = location
    targets.update(domain.anonlabels)
    targets.update(domain.labels)
    return targets


def get_element_numbers(env: BuildEnvironment, page: str) -> dict[str, str]:
    """Return the numbers, such as "3.1", of a page's figures, tables and exercises, by id."""
    numbers = {}
    for numbers_by_id in env.toc_fignumbers.get(page, {}).values():
        for element_id, parts in numbers_by_id.items():
            numbers[element_id] = ".".join(map(str, parts))
    return numbers


def list_numbered_elements(env: BuildEnvironment, doctree: nodes.document) -> dict[str, list[str]]:
    """Return the ids of a page's exercises and captioned figures, tables and listings, by kind."""
    domain = cast(StandardDomain, env.get_domain("std"))
    ids_by_kind: dict[str, list[str]] = {}
    for node in doctree.findall(nodes.Element):
        if node["ids"] and domain.get_numfig_title(node):
            kind = cast(str, domain.get_enumerable_node_type(node))
            ids_by_kind.setdefault(kind, []).append(node["ids"][0])
    return ids_by_kind


def set_element_numbers(
    env: BuildEnvironment,
    page: str,
    ids_by_kind: dict[str, list[str]],
    chapter_number: int | str | None,
) -> None:
    """Count each kind of element from 1, after the number of the chapter if it has one."""
    prefix = (cast(int, chapter_number),) if chapter_number else ()
    env.toc_fignumbers[page] = {}
    for kind, element_ids in ids_by_kind.items():
        positions = enumerate(element_ids, start=1)
        numbers = {element_id: (*prefix, position) for position, element_id in positions}
        env.toc_fignumbers[page][kind] = numbers


def save_section_numbers(env: BuildEnvironment) -> None:
    """Keep a copy of the section numbers that Sphinx assigned, before they are replaced."""
    section_numbers = deepcopy(env.toc_secnumbers)
    for numbers_by_anchor in section_numbers.values():
        for anchor, parts in numbers_by_anchor.items():
            if parts:  # sphinx-external-toc makes them lists, which never equal Sphinx's tuples
                numbers_by_anchor[anchor] = tuple(parts)
    vars(env)["condmean_section_numbers"] = section_numbers


def restore_section_numbers(env: BuildEnvironment) -> None:
    """Undo the replacement of Sphinx's numbers, or it would rewrite each page that differs."""
    env.toc_secnumbers = vars(env).pop("condmean_section_numbers", env.toc_secnumbers)
    for page in env.titles.keys() - env.toc_secnumbers.keys():  # in a part that is not numbered
        env.titles[page].attributes.pop("secnumber", None)


def set_chapter_number(env: BuildEnvironment, page: str, chapter_number: int | str) -> None:
    """Change a page's number in its title and in the contents."""
    number = cast(int, chapter_number)  # Sphinx only ever converts it to a string
    section_numbers = env.toc_secnumbers.setdefault(page, {"": (number,)})
    for anchor, parts in section_numbers.items():
        if parts:
            section_numbers[anchor] = (number, *parts[1:])
    env.titles[page]["secnumber"] = [number]
    for reference in env.tocs[page].findall(nodes.reference):
        reference["secnumber"] = list(section_numbers.get(reference["anchorname"]) or ())


def remove_chapter_number(env: BuildEnvironment, page: str) -> None:
    """Leave a page unnumbered, even in a numbered part."""
    env.toc_secnumbers.pop(page, None)
    env.titles[page].attributes.pop("secnumber", None)
    for reference in env.tocs[page].findall(nodes.reference):
        reference["secnumber"] = []


def trim_exercise_registry(env: BuildEnvironment, page: str) -> None:
    """Keep only the titles of a page's exercises and solutions in sphinx-exercise's registry.

    It reads nothing else of them. A whole node refers to its page's doctree, which Sphinx would
    then pickle with the environment.
    """
    for entry in vars(env).get("sphinx_exercise_registry", {}).values():
        if entry["docname"] == page:
            node = entry["node"]
            title = node[0].deepcopy()
            for descendant in title.findall():
                descendant.document = None
            entry["node"] = type(node)("", title, **node.attributes)


def get_contents_root(config: Config) -> Document:
    """Return sphinx-external-toc's mutable root of ``_toc.yml``, whose subtrees are the parts."""
    return cast(Document, config.external_site_map.root)


def find_cell_nodes(root: nodes.Node) -> list[nodes.container]:
    """Return MyST-NB's code cells under ``root``."""
    return [node for node in root.findall(nodes.container) if node.get("nb_element") == "cell_code"]


def get_cell_metadata(cell_node: nodes.container) -> NotebookNode:
    """Return the notebook metadata of a code cell, which holds its tags and options."""
    return cast(NotebookNode, cell_node["cell_metadata"])


def get_cell_index(cell_node: nodes.container) -> int:
    """Return the index of a code cell among all the cells of its notebook."""
    return int(cell_node["cell_index"])


def describe_exercise(node: nodes.Element) -> tuple[str, str] | None:
    """Return the label and the title of sphinx-exercise's exercise, or None for another node."""
    if node.tagname not in ("exercise_node", "exercise_enumerable_node"):
        return None
    title = ""
    for subtitle in node[0].findall(nodes.subtitle):
        for child in subtitle.children:
            title += rf"\({child.astext()}\)" if isinstance(child, nodes.math) else child.astext()
    return node["label"], f"({title})" if title else ""


def find_cell_input(cell_node: nodes.container) -> nodes.container | None:
    """Return the node with a cell's code, unless the tag ``remove-input`` removed it."""
    for node in cell_node.findall(nodes.container):
        if node.get("nb_element") == "cell_code_source":
            return node
    return None


def cancel_cell_hiding(cell_node: nodes.container) -> None:
    """Make MyST-NB ignore the tags ``hide-input``, ``hide-output`` and ``hide-cell`` of a cell."""
    cell_node.attributes.pop("hide_mode", None)


def find_exercise_bodies(root: nodes.Node) -> list[nodes.section]:
    """Return the sections in which sphinx-exercise wraps each exercise's and solution's body."""
    shared_ids = (["exercise-content"], ["solution-content"])
    return [section for section in root.findall(nodes.section) if section["ids"] in shared_ids]


def strip_math_delimiters(latex: str) -> str:
    """Return a LaTeX output without its enclosing math delimiters, as MyST-NB renders it."""
    return str(strip_latex_delimiters(latex))


@contextmanager
def hide_existing_objects() -> Iterator[None]:
    """Hide every existing object from the garbage collector's list, while Sphinx is created.

    sphinx-external-toc calls ``isinstance`` on that whole list, which raises on a dead weak proxy.
    """
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
