"""LaTeX's labels for the nodes of a doctree, and the page numbers that follow references."""

from __future__ import annotations

from collections.abc import Iterator

from docutils import nodes
from sphinx import addnodes
from sphinx.util import texescape

from condmean.book.export.pdf.latex_nodes import create_latex, find_nodes, replace_node
from condmean.book.extension.traversal import iterate_ancestors

type Target = tuple[str, str]  # a page's name, and an id in that page or ":doc" for its start

PAGE_START_ID = ":doc"


def format_label(target: Target) -> str:
    """Return the label that Sphinx's LaTeX writer gives to a target."""
    label = ":".join(target).translate(texescape.tex_replace_map)
    ascii_label = label.encode("ascii", "backslashreplace").decode().replace("\\", "_")
    return rf"\detokenize{{{ascii_label}}}"


def get_target(reference: nodes.reference, page_name: str) -> Target | None:
    """Return the target of a reference in the page ``page_name``, or None for an external link."""
    if "refid" in reference:
        return page_name, reference["refid"]
    uri = reference.get("refuri", "")
    if not uri.startswith(("%", "#")):
        return None
    target_page, _, target_id = uri.removeprefix("%").partition("#")
    return target_page or page_name, target_id or PAGE_START_ID


def iterate_targets(page: addnodes.start_of_file) -> Iterator[tuple[Target, nodes.Element]]:
    """Yield each target of a page with its node, in reading order."""
    yield (page["docname"], PAGE_START_ID), page
    for node in page.findall(nodes.Element):
        for node_id in node["ids"]:
            yield (page["docname"], node_id), node


def unlink_missing_targets(pages: list[addnodes.start_of_file], missing: set[Target]) -> None:
    """Replace each reference to one of the ``missing`` targets by its text."""
    for page in pages:
        for reference in find_nodes(page, nodes.reference):
            if get_target(reference, page["docname"]) in missing:
                replace_node(reference, list(reference.children))


def add_page_numbers(page: addnodes.start_of_file) -> None:
    """Give the page of each reference whose target is in another section, once in a paragraph.

    The rule does not depend on where TeX breaks the pages, so TeX's passes converge.
    """
    local_nodes = dict(iterate_targets(page))
    numbered: set[tuple[nodes.Element, Target]] = set()
    for reference in find_nodes(page, nodes.reference):
        target = get_target(reference, page["docname"])
        if target is None or not _takes_page_number(reference):
            continue
        if target in local_nodes and _find_section(local_nodes[target]) is _find_section(reference):
            continue
        if (reference.parent, target) not in numbered:
            numbered.add((reference.parent, target))
            page_number = create_latex(rf"\cmpage{{{format_label(target)}}}")
            reference.parent.insert(reference.parent.index(reference) + 1, page_number)


def _find_section(node: nodes.Element) -> nodes.Element | None:
    """Return the innermost section with a heading that contains ``node``, or is ``node``."""
    for ancestor in iterate_ancestors(node):
        if isinstance(ancestor, nodes.section) and isinstance(ancestor.next_node(), nodes.title):
            return ancestor
    return None


def _takes_page_number(reference: nodes.reference) -> bool:
    """Return False for a glossary term, and in a heading, a signature or a list of names."""
    if find_nodes(reference, nodes.inline, "std-term"):
        return False
    for ancestor in iterate_ancestors(reference):
        if isinstance(ancestor, nodes.title) and isinstance(ancestor.parent, nodes.section):
            return False
        if isinstance(ancestor, addnodes.desc_signature):
            return False
        if {"cm-map-rests-on", "cm-map-used-by"}.intersection(ancestor["classes"]):
            return False
    return True
