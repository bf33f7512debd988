"""The presentation of code cells: folded code, the label of an illustration, and the footer."""

from __future__ import annotations

import re

from docutils import nodes
from sphinx.application import Sphinx

from condmean.book.extension import sphinx_compat
from condmean.book.extension.claim_index import Cell
from condmean.book.extension.references import create_reference_list
from condmean.book.extension.source_links import create_source_links

FOLDED_TAGS = frozenset({"figure", "harness"})
CONTROL_PATTERN = re.compile(r"^\w.*=.*#\s*@param", re.MULTILINE)
MAX_RESERVED_CONTROL_COUNT = 4
CONSTANT_PATTERN = re.compile(r"\.[A-Z_]+$")  # such as plots.BLUE, which has no source to show
ROLE_VERBS = {
    "check": "Checks",
    "demonstration": "Demonstrates",
    "illustration": "Illustrates",
    "probe": "Probes",
}
# The text of a check's badge, in the HTML and in the LaTeX of its output.
BADGE_TEXT_PATTERN = re.compile(
    r'(?<=class="cm-badge">)\w+ check(?=<)|(?<=\\textbf\{)\w+ check(?=\.\})'
)


def decorate_cells(app: Sphinx, doctree: nodes.document) -> None:
    """Add to each cell of a page its anchor, and what its tags and options call for."""
    cells = app.env.metadata[app.env.docname]["cells"]
    for node, cell in zip(sphinx_compat.find_cell_nodes(doctree), cells, strict=True):
        node["ids"].append(cell.anchor)
        if "marking" in cell.tags:  # the style sheet hides it; live cells need its code
            node["classes"].append("no-search")
            continue
        _mark_control_count(node)
        if FOLDED_TAGS.intersection(cell.tags):
            _fold_code(node)
        if "illustration" in cell.tags:
            _label_illustration(node, cell)
        _append_footer(node, cell)


def _mark_control_count(node: nodes.container) -> None:
    """Add the class by which the style sheet reserves space for a cell's controls."""
    code_node = sphinx_compat.find_cell_input(node)
    control_count = len(CONTROL_PATTERN.findall(code_node.astext())) if code_node else 0
    if control_count:
        node["classes"].append(f"cm-controls-{min(control_count, MAX_RESERVED_CONTROL_COUNT)}")


def _fold_code(node: nodes.container) -> None:
    """Wrap a cell's code in a disclosure element."""
    code_node = sphinx_compat.find_cell_input(node)
    if code_node is None:
        return
    sphinx_compat.cancel_cell_hiding(node)
    start_tag = nodes.raw(
        "", '<details class="cm-fold"><summary>Show code</summary>', format="html"
    )
    end_tag = nodes.raw("", "</details>", format="html")
    node.replace(code_node, [start_tag, code_node, end_tag])


def _label_illustration(node: nodes.container, cell: Cell) -> None:
    """Replace the text of a check's badge, or add a badge to a cell that has none."""
    for output_node in node.findall(nodes.container):
        if "cell_output" not in output_node["classes"]:
            continue
        if cell.check_kind is None:
            badge = nodes.strong("", "Illustration", classes=["cm-badge"])
            label = nodes.paragraph("", "", badge, classes=["cm-illustration-label"])
            node.insert(node.index(output_node), label)
            return
        for text in list(output_node.findall(nodes.Text)):
            relabelled = BADGE_TEXT_PATTERN.sub("Illustration", text, count=1)
            text.parent.replace(text, nodes.Text(relabelled))


def _append_footer(node: nodes.container, cell: Cell) -> None:
    """Link a cell to the claims that it is paired with, and to the source that it calls."""
    footer = nodes.container(classes=["cm-cell-links"])
    if cell.labels:
        node["classes"].append("cm-checked")
        references = create_reference_list(cell.labels)
        footer += nodes.paragraph(
            "", f"{ROLE_VERBS[cell.role]} ", *references, classes=["cm-checks"]
        )
    names = [name for name in cell.library_names if not CONSTANT_PATTERN.search(name)]
    if names:
        links = create_source_links(names, cell.implementations)
        footer += nodes.paragraph("", "Source: ", *links, classes=["cm-calls"])
    if footer.children:
        node += footer
