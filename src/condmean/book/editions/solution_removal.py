"""Remove the solutions from a page's source, keeping the numbers of its lines and cells."""

from __future__ import annotations

import copy
import json
import re
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from condmean.book.editions.markup import Block, get_option, parse_blocks
from condmean.book.editions.solution_markers import clear_cell, remove_marked_solutions
from condmean.book.pages import (
    FRONT_MATTER_PATTERN,
    BookError,
    cache_by_content,
    iterate_cells,
    normalize_newlines,
    parse_notebook,
    read_text,
)

TITLED_DIRECTIVES = ("admonition", "dropdown", "toggle", "tab-item")
SOLUTION_TITLE_PATTERN = re.compile(r"(?i)\W*((show|model) )?solutions?( to .*| [\d.]+)?\W*")


@cache_by_content
def remove_solutions(path: Path) -> str:
    """Return the text of the page at ``path`` without its solutions and stored outputs."""
    if path.suffix == ".ipynb":
        return _remove_from_ipynb(path)
    return _remove_from_markdown(path)


def format_page(notebook: NotebookNode, original_text: str, path: Path) -> str:
    """Return the text of a modified page, in the format of the file at ``path``."""
    if path.suffix == ".ipynb":
        return _format_as_json(notebook)
    return _format_as_myst(notebook, original_text)


class _DirectiveRemover:
    """Blanks solution directives in consecutive texts. A gated solution may span several."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_inside_solution = False

    def remove_from(self, text: str) -> str:
        """Return ``text`` with each line of a solution replaced by an empty line."""
        lines = text.split("\n")
        start = 0
        for block in parse_blocks(text):
            if block.kind == "solution-start" and not self.is_inside_solution:
                start = block.lines.start
                self.is_inside_solution = True
            elif block.kind == "solution-end":
                if not self.is_inside_solution:
                    raise self._create_error("a solution-end with no solution-start")
                blank_lines(lines, range(start, block.lines.stop))
                self.is_inside_solution = False
            elif is_solution_block(block):
                blank_lines(lines, block.lines)
        if self.is_inside_solution:
            blank_lines(lines, range(start, len(lines)))
        return "\n".join(lines)

    def validate_closed(self) -> None:
        """Raise if the page ended inside a solution."""
        if self.is_inside_solution:
            raise self._create_error("a solution-start with no solution-end")

    def _create_error(self, problem: str) -> BookError:
        """Return the error for an unpaired directive."""
        return BookError(f"{self.path} has {problem}. Add the missing directive")


def is_solution_block(block: Block) -> bool:
    """Return whether a directive is a solution by its name, class or title."""
    if block.kind == "solution" or "solution" in get_option(block.content, "class").split():
        return True
    return block.kind in TITLED_DIRECTIVES and bool(SOLUTION_TITLE_PATTERN.fullmatch(block.title))


def blank_lines(lines: list[str], indices: range) -> None:
    """Replace the lines at ``indices`` by empty lines."""
    lines[indices.start : indices.stop] = [""] * len(indices)


def _remove_from_ipynb(path: Path) -> str:
    """Return the JSON of a notebook without solutions."""
    notebook = parse_notebook(read_text(path), path)
    remover = _DirectiveRemover(path)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = remover.remove_from(normalize_newlines(cell.source))
        elif remover.is_inside_solution:
            clear_cell(cell)
    remover.validate_closed()
    remove_marked_solutions(notebook, path)
    return _format_as_json(notebook)


def _format_as_json(notebook: NotebookNode) -> str:
    """Write a notebook as JSON, without stored outputs and unused attachments."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
        for name in list(cell.get("attachments", {})):
            if f"attachment:{name}" not in unquote(cell.source):
                del cell.attachments[name]
    return json.dumps(notebook)


def _remove_from_markdown(path: Path) -> str:
    """Return the MyST text of a page without solutions."""
    remover = _DirectiveRemover(path)
    text = remover.remove_from(read_text(path))
    remover.validate_closed()
    notebook = parse_notebook(text, path)
    original_cells = copy.deepcopy(notebook.cells)
    remove_marked_solutions(notebook, path)
    if notebook.cells == original_cells:
        return text
    return _format_as_myst(notebook, text)


def _format_as_myst(notebook: NotebookNode, original_text: str) -> str:
    """Write a notebook as MyST text, padding each cell to the line at which it started."""
    front_matter = FRONT_MATTER_PATTERN.match(original_text)
    lines = front_matter[0].split("\n") if front_matter else []
    is_after_markdown = False
    for cell, start_line in iterate_cells(notebook):
        if cell.source.strip():
            opening, closing = _format_delimiters(cell, is_after_markdown)
            lines += [""] * (start_line - 1 - len(opening) - len(lines))
            lines += [*opening, *cell.source.split("\n"), *closing]
            is_after_markdown = cell.cell_type == "markdown"
    return "\n".join(lines) + "\n"


def _format_delimiters(cell: NotebookNode, is_after_markdown: bool) -> tuple[list[str], list[str]]:
    """Return the MyST lines before and after a cell's source. JSON is valid as YAML."""
    if cell.cell_type == "markdown":
        needs_break = is_after_markdown or cell.metadata or cell.source.lstrip().startswith("---")
        return [f"+++ {json.dumps(cell.metadata)}"] if needs_break else [], []
    longest_run = max(map(len, re.findall("`+", cell.source)), default=0)
    fence = "`" * max(3, longest_run + 1)
    opening = [fence + ("{code-cell} python" if cell.cell_type == "code" else "{raw-cell}")]
    for name, value in cell.metadata.items():
        if name != "load":  # the file's code is already in cell.source
            opening.append(f":{name}: {json.dumps(value, ensure_ascii=False, default=str)}")
    return opening, [fence]
