"""Turn a built page into a notebook, so that its numbers, references and values are the site's."""

from __future__ import annotations

import json
import re

import nbformat
from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode

from condmean.book.export.notebooks.markdown import (
    CELL_MARKER_PATTERN,
    PageConverter,
    collapse_blank_lines,
)
from condmean.book.extension.macros import DEFINITIONS

OMITTED_SELECTOR = "a.headerlink, script, style, div.cell img, svg, .toctree-wrapper"
LISTING_PATTERN = re.compile(r'<div class="highlight"><pre>.*?</pre>', re.DOTALL)
SPAN_TAG_PATTERN = re.compile(r"</?span\b[^>]*>")
KERNEL_SPECIFICATION = {"name": "python3", "display_name": "Python 3", "language": "python"}
# JupyterLab shows the first line of a collapsed cell, and Colab shows its @title.
MARKING_TITLE = "# @title Marking code: run this cell before the next"
ANSWER_PLACEHOLDER = "**Your answer**\n\n*Double-click here to write it.*"
STUDENT_PLACEHOLDER = "Name:\n\nStudent ID:"  # as static/app/homework/submission.js reads it


def convert_to_notebook(
    body: str, page: str, setup_text: str, text_ids: dict[str, str]
) -> NotebookNode:
    """Return the notebook of a page's HTML.

    Parameters
    ----------
    body
        The HTML, with the cells' ids.
    page
        The page's name. Links to other pages start with ``../``, as the notebook lies one
        directory deep in the site.
    setup_text
        Markdown to put below the title.
    text_ids
        For the label of each exercise that is answered in words, the id of that answer's cell.
    """
    soup = BeautifulSoup(_remove_highlighting(body), "html.parser")
    metadata = {"kernelspec": KERNEL_SPECIFICATION, "language_info": {"name": "python"}}
    marked_cells: list[NotebookNode] = []
    if assignment := soup.select_one("script.live-assignment"):
        metadata["homework"] = json.loads(assignment.text)
        cell = nbformat.v4.new_markdown_cell(STUDENT_PLACEHOLDER, metadata={"id": "student"})
        assignment.insert_after(_create_marker(cell, marked_cells))
    for tag in soup.select(OMITTED_SELECTOR):
        tag.extract()
    for element in soup.select("div.cell"):
        _replace_cell_element(element, marked_cells)
    for label, text_id in text_ids.items():
        if exercise := soup.find("div", id=label):
            cell = nbformat.v4.new_markdown_cell(ANSWER_PLACEHOLDER, metadata={"id": text_id})
            exercise.insert_after(_create_marker(cell, marked_cells))

    converter = PageConverter(page)
    title = converter.convert_soup(soup.select("h1")[0].extract()).strip()
    # The prose has its macros expanded. The definitions are for the outputs of cells.
    cells = [nbformat.v4.new_markdown_cell(f"{title}\n\n{setup_text} ${DEFINITIONS}$")]
    for index, part in enumerate(CELL_MARKER_PATTERN.split(converter.convert_soup(soup))):
        if index % 2:
            cells.append(marked_cells[int(part)])
        elif part.strip():
            cells.append(nbformat.v4.new_markdown_cell(collapse_blank_lines(part)))

    code_ids = {cell.metadata.id for cell in cells if cell.cell_type == "code"}
    for index, cell in enumerate(cells):  # not random, so that an unchanged page gives equal bytes
        cell.id = cell.metadata.id if cell.cell_type == "code" else f"text-{index}"
        while cell.cell_type != "code" and cell.id in code_ids:
            cell.id += "-"
    notebook: NotebookNode = nbformat.v4.new_notebook(cells=cells, metadata=metadata)
    return notebook


def _remove_highlighting(body: str) -> str:
    """Drop the tags around the tokens of code, which are most of the tags of a page."""
    return LISTING_PATTERN.sub(lambda listing: SPAN_TAG_PATTERN.sub("", listing[0]), body)


def _replace_cell_element(element: Tag, marked_cells: list[NotebookNode]) -> None:
    """Replace a cell in the HTML by a marker and its figure's caption."""
    figures = element.select("figure")
    for figure in figures:
        for picture in figure.find_all(lambda tag: tag.name != "figcaption", recursive=False):
            picture.extract()
    code_element = element.select_one(".cell_input pre")
    if code_element is None:  # the tag remove-input
        element.replace_with("", *element.select(".cm-prose"), *figures)  # a drill's statement
        return

    code = code_element.text.removesuffix("\n")
    if element.find_parent(class_="solution"):
        # As a cell, it would show its first line when collapsed, and its output under Run All.
        listing = Tag(name="pre")
        listing.string = code
        element.replace_with(listing, *figures)
    else:
        cell = _create_code_cell(element, code)
        element.replace_with(_create_marker(cell, marked_cells), *figures)


def _create_code_cell(element: Tag, code: str) -> NotebookNode:
    """Return the notebook cell of ``element``, with its id and tags."""
    cell: NotebookNode = nbformat.v4.new_code_cell(code, metadata={"id": element["data-cell-id"]})
    classes = element.get_attribute_list("class")
    tags = [name.removeprefix("tag_") for name in classes if name.startswith("tag_")]
    if tags:
        cell.metadata.tags = tags
    if "marking" in tags:
        cell.source = f"{MARKING_TITLE}\n{code}"
        cell.metadata.jupyter = {"source_hidden": True}
        cell.metadata.cellView = "form"
    return cell


def _create_marker(cell: NotebookNode, marked_cells: list[NotebookNode]) -> Tag:
    """Append ``cell`` to ``marked_cells``, and return the element that stands for it."""
    marker = Tag(name="p")
    marker.string = f"\0{len(marked_cells)}\0"
    marked_cells.append(cell)
    return marker
