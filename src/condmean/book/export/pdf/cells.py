"""Code cells in print: what is left out, and where a page may break."""

from __future__ import annotations

import re

from docutils import nodes

from condmean.book.export.pdf.latex_nodes import (
    TEXT_MODE_MARKER,
    create_anchors,
    create_environment,
    create_latex,
    find_nodes,
    replace_node,
)
from condmean.book.extension import sphinx_compat
from condmean.book.extension.cells import FOLDED_TAGS

FIGURE_SCALE_PERCENT = 72  # makes a figure's labels a little smaller than the text
CODE_COLUMN_COUNT = 88  # the characters of code that fit on a line
MAX_UNBROKEN_CODE_LINE_COUNT = 6  # longer code may continue on the next page
MAX_UNBROKEN_OUTPUT_LINE_COUNT = 10
MAX_UNBROKEN_CELL_LINE_COUNT = 8  # of code and printed output together
OMITTED_TAGS = frozenset({"marking", "answer", "homework-imports"})
CONTROL_COMMENT_PATTERN = re.compile(r" *# *@param\b.*")
# These use the objects of a marking cell, which is not printed.
DRILL_CALL_PATTERN = re.compile(r"\.(draw_problem|show_statement|show_solution)\(")
VERIFICATION_PATTERN = re.compile(
    r"^(?:#.*\n)*\w+_question\.verify\((?P<answer>.*(?:\n[ )].*)*)\n?", re.MULTILINE
)
# Text with a digit or a slash, such as "3/20". The lookahead rejects a closing quote.
QUOTED_FORMULA_PATTERN = re.compile(r'"(?=[\w(-])([^"]*[\d/][^"]*)"')
DRILL_INSTRUCTION_PATTERN = re.compile(r"\s*Change\s+the\s+drill\s+number[^.]*\.")


def convert_cell(cell: nodes.container) -> None:
    """Omit the machinery of marking, folded code, controls and links to the source."""
    tags = sphinx_compat.get_cell_metadata(cell).get("tags", [])
    code_node = sphinx_compat.find_cell_input(cell)
    code = code_node.astext().strip() if code_node else ""
    if OMITTED_TAGS.intersection(tags):
        replace_node(cell, [])
        return
    if verification := VERIFICATION_PATTERN.fullmatch(code):
        answer = _format_answer(verification["answer"].removesuffix(")"))
        replace_node(cell, [nodes.paragraph("", "Answer: ", nodes.literal("", answer))])
        return
    if DRILL_CALL_PATTERN.search(code) and (prose := _extract_prose(cell)):
        replace_node(cell, prose)
        return

    if any(call.end() == len(code) for call in VERIFICATION_PATTERN.finditer(code)):
        for outputs in find_nodes(cell, nodes.container, "cell_output"):
            del outputs[-1:]  # the verdict
    if code_node and (FOLDED_TAGS.intersection(tags) or DRILL_CALL_PATTERN.search(code)):
        replace_node(code_node, [])
    for line in find_nodes(cell, nodes.paragraph, "cm-calls"):
        replace_node(line, [])
    for line in find_nodes(cell, nodes.paragraph, "cm-checks"):
        replace_node(line, create_environment("cmsmallprint", line, line.children, []))
    listings = find_nodes(cell, nodes.literal_block)
    if sum(_count_lines(listing.astext()) for listing in listings) <= MAX_UNBROKEN_CELL_LINE_COUNT:
        for listing in listings[1:]:
            replace_node(listing, [create_latex(r"\nobreak"), listing])
    for listing in listings:
        _convert_listing(listing)
    if "figure" in tags:
        for image in find_nodes(cell, nodes.image):
            image["scale"] = FIGURE_SCALE_PERCENT
    cell.insert(0, create_anchors(cell))
    cell += create_latex(r"\cmcellend")


def remove_drill_instruction(exercise: nodes.Element) -> None:
    """Remove the sentence that tells the reader to change the drill number."""
    for paragraph in find_nodes(exercise, nodes.paragraph):
        text = ""  # the plain text that ends the paragraph; each source line is a node
        children = list(paragraph.children)
        while children and isinstance(children[-1], nodes.Text):
            text = children.pop().astext() + text
        paragraph[:] = [*children, nodes.Text(DRILL_INSTRUCTION_PATTERN.sub("", text))]


def _format_answer(source: str) -> str:
    """Put the argument of ``verify`` on one line, without the quotes around its formulas."""
    return QUOTED_FORMULA_PATTERN.sub(r"\1", " ".join(source.split()))


def _extract_prose(cell: nodes.container) -> list[nodes.Node]:
    """Return a drill's problem or solution as paragraphs, unless the cell shows anything else."""
    paragraphs: list[nodes.Node] = []
    for outputs in find_nodes(cell, nodes.container, "cell_output"):
        for output in outputs.children:
            latex = output.astext().strip()
            if not latex.startswith(TEXT_MODE_MARKER):
                return []
            # Sphinx has already started the paragraph, so a leading \par would leave it empty.
            text = latex.removeprefix(TEXT_MODE_MARKER).lstrip().removeprefix(r"\par ")
            paragraphs.append(nodes.paragraph("", "", create_latex(text)))
    return paragraphs


def _convert_listing(listing: nodes.literal_block) -> None:
    """Set printed output without a background, and forbid a page break in a short listing."""
    is_output = "output" in listing["classes"]
    text = listing.astext()
    if not is_output:
        text = CONTROL_COMMENT_PATTERN.sub("", text)
        text = VERIFICATION_PATTERN.sub("", text.rstrip()).rstrip()
    content: list[nodes.Node] = [nodes.literal_block(text, text, **listing.attributes)]
    max_line_count = MAX_UNBROKEN_OUTPUT_LINE_COUNT if is_output else MAX_UNBROKEN_CODE_LINE_COUNT
    if _count_lines(text) <= max_line_count:
        content = _wrap_nodes("cmwhole", content)
    if is_output:
        content = _wrap_nodes("cmprinted", content)
    replace_node(listing, content)


def _count_lines(text: str) -> int:
    """Return the number of lines that ``text`` takes once it is wrapped."""
    return sum(1 + len(line) // CODE_COLUMN_COUNT for line in text.splitlines())


def _wrap_nodes(environment: str, content: list[nodes.Node]) -> list[nodes.Node]:
    """Put ``content`` in a LaTeX environment."""
    opening = create_latex(rf"\begin{{{environment}}}")
    return [opening, *content, create_latex(rf"\end{{{environment}}}")]
