"""Rearrange the site's pages for print, in the environments of ``condmean.sty``.

Every number is written out as the site shows it. LaTeX counts only the pages.
"""

from __future__ import annotations

import re
from statistics import fmean

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders.latex.nodes import thebibliography
from sphinx.config import Config
from sphinx.util import texescape
from sphinx_exercise.nodes import is_exercise_node, solution_node

from condmean.book.export.pdf.cells import convert_cell, remove_drill_instruction
from condmean.book.export.pdf.index import IndexBuilder
from condmean.book.export.pdf.latex_nodes import (
    TEXT_MODE_MARKER,
    append_to_previous_paragraph,
    create_anchors,
    create_environment,
    create_latex,
    find_nodes,
    get_box_body,
    get_box_title,
    replace_node,
)
from condmean.book.export.pdf.page_references import (
    Target,
    add_page_numbers,
    iterate_targets,
    unlink_missing_targets,
)
from condmean.book.export.pdf.result_list import create_result_list
from condmean.book.extension import sphinx_compat
from condmean.book.extension.claim_index import ChapterNumber, ClaimIndex
from condmean.book.pages import strip_page_suffix

SCREEN_ONLY_CLASS = "screen-only"
MAX_UNBROKEN_ROW_COUNT = 8
MAX_UNBROKEN_TABLE_LENGTH = 1500  # characters
BOX_ENVIRONMENTS = {  # by class; the first match applies
    "proof-body": "cmproof",
    "proof-step": "cmproof",
    "proof": "cmstatement",
    "goals": "cmoverview",
    "summary": "cmoverview",
}


def apply_print_layout(app: Sphinx, doctree: nodes.document, root_page: str) -> None:
    """Transform the doctree of the whole book, if the builder writes LaTeX."""
    if app.builder.format != "latex":
        return
    pages = _detach_pages(doctree, root_page)
    book = nodes.section("", nodes.title("", "The book"))  # Sphinx consumes the first title
    doctree += book
    pages = _append_pages(book, pages, app.config)
    for bibliography in find_nodes(doctree, thebibliography):  # Sphinx put it on the first page
        replace_node(bibliography, [])
        book += bibliography
    for container in find_nodes(doctree, nodes.Element, SCREEN_ONLY_CLASS):
        replace_node(container, [])
    for cell in sphinx_compat.find_cell_nodes(doctree):
        convert_cell(cell)
    for page in pages:
        _number_figures(page, sphinx_compat.get_element_numbers(app.env, page["docname"]))
        _convert_exercises(page)
        add_page_numbers(page)

    page_names = {page["docname"] for page in pages}
    claims = ClaimIndex.from_environment(app.env).claims.values()
    printed_claims = [claim for claim in claims if claim.page in page_names]
    book += create_result_list(printed_claims)
    book += IndexBuilder(pages).create_index(printed_claims)
    _convert_elements(doctree)


def _append_pages(
    book: nodes.section, pages: list[addnodes.start_of_file], config: Config
) -> list[addnodes.start_of_file]:
    """Append and return the pages that are printed, each with its number and any part's title."""
    parts = sphinx_compat.get_contents_root(config).subtrees
    part_captions = {strip_page_suffix(str(part.items[0])): part.caption for part in parts}
    printed_pages = []
    missing_targets: set[Target] = set()
    pending_caption = None  # waits for the first printed page of its part
    for page in pages:
        name = page["docname"]
        pending_caption = part_captions.get(name, pending_caption)
        if name in config.condmean_pdf_omitted:
            missing_targets.update(dict(iterate_targets(page)))
            continue
        if pending_caption:
            book += create_latex(rf"\cmpart{{{texescape.escape(pending_caption, 'xelatex')}}}")
            pending_caption = None
        book += [create_latex(rf"\cmnumber{{{config.condmean_chapters.get(name) or ''}}}"), page]
        printed_pages.append(page)
    for page in printed_pages:
        _convert_number_references(page, config.condmean_chapters)
    unlink_missing_targets(printed_pages, missing_targets)
    return printed_pages


def _convert_elements(doctree: nodes.document) -> None:
    """Convert the elements whose printed form does not depend on their page."""
    for section in find_nodes(doctree, nodes.section):
        if any(section_id.startswith("module-condmean") for section_id in section["ids"]):
            section.parent.insert(section.parent.index(section), create_latex(r"\cmkeepmodule"))
    for entry in find_nodes(doctree, addnodes.desc_content):
        for rubric in find_nodes(entry, nodes.rubric):  # such as "Examples"
            heading = [create_latex(r"\cmrubric{"), *rubric.children, create_latex("}")]
            replace_node(rubric, [nodes.inline("", "", *heading)])
    for index in find_nodes(doctree, nodes.definition_list, "cm-library-index"):
        _simplify_library_index(index)
    for glossary in find_nodes(doctree, nodes.definition_list, "glossary"):
        _join_synonyms(glossary)
    for block in find_nodes(doctree, nodes.math_block):
        _convert_math_block(block)
    _convert_boxes(doctree)
    for table in find_nodes(doctree, nodes.table):
        _size_table(table)
    for map_entry in find_nodes(doctree, nodes.container, "cm-map-entry"):
        _convert_map_entry(map_entry)


def _detach_pages(doctree: nodes.document, root_page: str) -> list[addnodes.start_of_file]:
    """Empty the doctree, whose pages are nested in the root page, and return a flat list."""
    pages = find_nodes(doctree, addnodes.start_of_file)
    for page in pages:
        replace_node(page, [])
    root = addnodes.start_of_file("", *doctree.children, docname=root_page)
    doctree.clear()
    return [root, *pages]


def _number_figures(page: nodes.Element, numbers: dict[str, str]) -> None:
    """Set the number that LaTeX prints for each figure."""
    for figure in find_nodes(page, nodes.figure):
        number = numbers.get(figure["ids"][0], "") if figure["ids"] else ""
        replace_node(figure, [create_latex(rf"\gdef\thefigure{{{number}}}"), figure])


def _convert_number_references(
    page: nodes.Element, chapter_numbers: dict[str, ChapterNumber]
) -> None:
    """Turn each ``numref`` into a plain link, so that LaTeX does not renumber it."""
    for reference in find_nodes(page, addnodes.number_reference):
        text = reference.astext()
        if text.endswith(" "):  # Sphinx leaves a chapter's number to LaTeX
            target_page = reference.get("refuri", page["docname"]).lstrip("%").partition("#")[0]
            text += str(chapter_numbers[target_page])
        text = text.replace(" ", "\N{NO-BREAK SPACE}")
        replace_node(reference, [nodes.reference("", text, **reference.attributes)])


def _convert_exercises(page: nodes.Element) -> None:
    """Convert a page's exercises, and move their hints and solutions to its end."""
    appendices: dict[str, list[nodes.Node]] = {"Hints": [], "Solutions": []}
    exercise_name = ""
    for box in find_nodes(page, nodes.Element):
        if is_exercise_node(box):
            exercise_name = box[0].astext().partition(" (")[0]
            remove_drill_instruction(box)
            title = get_box_title(box)
            for difficulty in ("easy", "medium", "hard"):
                if difficulty in box["classes"]:
                    title.append(create_latex(rf"\cmgrade{{{difficulty}}}"))
            replace_node(box, create_environment("cmexercise", box, title, get_box_body(box)))
        elif exercise_name and isinstance(box, nodes.hint | solution_node):
            heading = "Hints" if isinstance(box, nodes.hint) else "Solutions"
            title = [nodes.Text(exercise_name)]
            appendices[heading] += create_environment("cmexercise", box, title, get_box_body(box))
            replace_node(box, [])
    for heading, content in appendices.items():
        if content:
            page += [create_latex(rf"\cmafterword{{{heading}}}"), *content]


def _simplify_library_index(index: nodes.definition_list) -> None:
    """Set each module of the library's index as one paragraph, without its summary."""
    entries: list[nodes.Node] = []
    for item in find_nodes(index, nodes.definition_list_item):
        title = nodes.strong("", "", *item.children[0].children)
        names = nodes.inline("", "", *find_nodes(item, nodes.paragraph)[-1].children)
        entries += create_environment("cmentry", item, [title], [names])
    replace_node(index, entries)


def _join_synonyms(glossary: nodes.definition_list) -> None:
    """Set the terms of each glossary entry on one line, with only the first in bold."""
    for item in find_nodes(glossary, nodes.definition_list_item):
        term, *synonyms = find_nodes(item, nodes.term)
        for synonym in synonyms:
            term += [create_anchors(synonym), create_latex(r"{\normalfont\ \textperiodcentered\ ")]
            term += [*synonym.children, create_latex("}")]
            replace_node(synonym, [])


def _convert_math_block(block: nodes.math_block) -> None:
    """Convert a cell's LaTeX output, or run a displayed formula into the text around it."""
    latex = block.astext().strip()
    if latex.startswith(TEXT_MODE_MARKER):
        replace_node(block, [create_latex(_format_output(latex.removeprefix(TEXT_MODE_MARKER)))])
        return
    if block.get("nowrap"):
        return
    tag = rf"\tag{{{block['number']}}}" if block.get("label") else ""
    latex = re.sub(r"\n\s*\n", "\n", latex)  # a blank line is an error in a formula
    display = create_latex(f"\\begin{{equation*}}{latex}\n{tag}\\end{{equation*}}\n")
    paragraph = append_to_previous_paragraph(block, [create_anchors(block), display])
    following = paragraph.next_node(descend=False, siblings=True)
    if isinstance(following, nodes.paragraph) and not following["classes"]:
        append_to_previous_paragraph(following, following.children)


def _format_output(latex: str) -> str:
    """Return a cell's LaTeX output in its frame, with tables that fit the line."""
    latex = latex.replace("{tabular}", "{cmtabular}")
    if r"\hline" not in latex:  # a list of names and values, or of sentences
        latex = latex.replace("{cmtabular}{lc}", "{cmtabular}{ll}")
    if r"\frac" in latex:  # or the rows would touch
        latex = r"\def\arraystretch{1.7}" + latex
    return rf"\begin{{cmresult}}{latex}\end{{cmresult}}"


def _convert_boxes(doctree: nodes.document) -> None:
    """Convert statements, proofs, goals and summaries."""
    for square in find_nodes(doctree, nodes.paragraph, "cm-qed"):
        paragraph = append_to_previous_paragraph(square, [create_latex(r"\cmqed{}")])
        # If the proof ends with a display, the square must not move to the next page alone.
        paragraph.insert(0, create_latex(r"\postdisplaypenalty=10000 "))
    for css_class, environment in BOX_ENVIRONMENTS.items():
        for box in find_nodes(doctree, nodes.admonition, css_class):
            content = create_environment(environment, box, get_box_title(box), get_box_body(box))
            replace_node(box, content)


def _size_table(table: nodes.table) -> None:
    """Give longer entries wider columns, and let a long table run over pages."""
    lengths = []
    for row in find_nodes(table, nodes.row):
        lengths.append([_measure_length(entry) for entry in row.children])
    table["classes"].append("colwidths-given")
    total_length = sum(map(sum, lengths))
    if len(lengths) > MAX_UNBROKEN_ROW_COUNT or total_length > MAX_UNBROKEN_TABLE_LENGTH:
        table["classes"].append("longtable")
    for paragraph in find_nodes(table, nodes.paragraph):
        paragraph.insert(0, create_latex(r"\cmragged "))
    columns = zip(*lengths, strict=False)
    for column_spec, column in zip(find_nodes(table, nodes.colspec), columns, strict=False):
        # Relative widths: the longest entry, unless it is an outlier or a whole paragraph.
        column_spec["colwidth"] = 11 + round(min(max(column), 2 * fmean(column), 70))


def _measure_length(entry: nodes.Node) -> int:
    """Estimate the number of characters that a table's entry prints."""
    length = 0
    for text in entry.findall(nodes.Text):
        is_page_number = isinstance(text.parent, nodes.raw) and text.startswith(r"\cmpage")
        length += len(" (p. 100)") if is_page_number else len(text)
    return length


def _convert_map_entry(entry: nodes.container) -> None:
    """Set an entry of the map of the proofs as one paragraph, without its list of cells."""
    for cell_list in find_nodes(entry, nodes.bullet_list):
        replace_node(cell_list, [])
    heading, *lines = find_nodes(entry, nodes.paragraph)
    body = nodes.inline()
    for line in lines:
        body += [*line.children, nodes.Text(" ")]
    replace_node(entry, create_environment("cmentry", entry, heading.children, [body]))
