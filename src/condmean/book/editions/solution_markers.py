"""Remove solutions marked as in nbgrader and similar tools: by comments, tags or metadata."""

from __future__ import annotations

import ast
import re
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode

from condmean.book.execution.scheduler import EVAL_ROLE_PATTERN, NEEDS_SOLUTION_TAG
from condmean.book.pages import BookError, add_tags, format_location, get_tags, iterate_cells

CODE_STUB = ["# YOUR CODE HERE", "raise NotImplementedError()"]
TEXT_STUB = ["YOUR ANSWER HERE"]

_EDGE = r"(?P<edge>BEGIN|START|END)"
_REGION = r"(?P<region>SOLUTIONS?|HIDDEN([ _-]*TESTS?)?|MARK(ING)?[ _-]*SCHEME)"
_PUNCTUATION = r"[^\w{}]*"  # no braces, which would match the directive {solution-end}
# nbgrader finds a marker in capitals anywhere in a line. Alone on its line, any case will do.
EMBEDDED_MARKER_PATTERN = re.compile(rf"(?<![A-Z]){_EDGE}[\s_-]*(OF )?{_REGION}(?![A-Z])")
STANDALONE_MARKER_PATTERNS = [
    re.compile(rf"(?i){_PUNCTUATION}{_EDGE}[\s_-]+(OF )?{_REGION}{_PUNCTUATION}"),
    re.compile(rf"(?i){_PUNCTUATION}{_REGION}[\s_-]+{_EDGE}S?( HERE)?{_PUNCTUATION}"),
]
# Otter-Grader's comments on a line of a solution, and on a hidden test.
SOLUTION_COMMENT_PATTERN = re.compile(r"(?m)# ?SOLUTION( NO PROMPT)?[ #\r]*$")
HIDDEN_COMMENT_PATTERN = re.compile(r"(?m)^#+ ?HIDDEN( TESTS?)?[ #\r]*$")
SOLUTION_DETAILS_PATTERN = re.compile(
    r"(?is)<details[^>]*>\s*<summary[^>]*>(<\w+>|\W)*(show )?solution\b.*?</details>"
)
SOLUTION_TAG_PATTERN = re.compile(
    r"(.*-)?(solutions?|soln?)(-.*|\d+)?|hid(e|den)-?tests?|model-answers?|answer-key"
    r"|mark(ing)?-?scheme|(instructor|teacher)s?(-only|-notes?)?"
)
# Tags that contain the word "solution", but do not mark one.
NON_SOLUTION_TAGS = {NEEDS_SOLUTION_TAG, "no-solution", "not-solution"}


class Marker(NamedTuple):
    """One end of a marked region."""

    is_begin: bool
    region: str  # "SOLUTION", "HIDDEN TESTS" or "MARK SCHEME"


def find_markers(line: str) -> list[Marker]:
    """Return the markers in one line of code or text.

    >>> find_markers("    ### BEGIN SOLUTION"), find_markers("We begin solutions with a sketch.")
    ([Marker(is_begin=True, region='SOLUTION')], [])
    """
    matches = list(EMBEDDED_MARKER_PATTERN.finditer(line))
    for pattern in STANDALONE_MARKER_PATTERNS:
        if not matches and (match := pattern.fullmatch(line)):
            matches = [match]
    regions = {"S": "SOLUTION", "H": "HIDDEN TESTS", "M": "MARK SCHEME"}
    return [
        Marker(match["edge"].upper() != "END", regions[match["region"][0].upper()])
        for match in matches
    ]


def clear_cell(cell: NotebookNode) -> None:
    """Turn a cell into an empty Markdown cell, so that later cells keep their numbers."""
    for key in cell.keys() - {"id"}:
        del cell[key]
    cell.update(cell_type="markdown", source="", metadata={})


def remove_marked_solutions(notebook: NotebookNode, path: Path) -> None:
    """Remove marked regions and cells in place, and tag the cells that depend on them."""
    remover = _RegionRemover(path)
    withheld_names: set[str] = set()
    imported_names: set[str] = set()
    for cell, start_line in iterate_cells(notebook):
        is_code = cell.cell_type == "code"
        original_source = cell.source
        _remove_from_cell(cell, remover, start_line)
        if cell.cell_type == "code":
            imported_names |= _find_imported_names(cell.source)

        is_incomplete = is_code and cell.source != original_source
        if is_incomplete or withheld_names & _find_used_names(cell):
            if cell.source:
                add_tags(cell, NEEDS_SOLUTION_TAG)
            if is_code:
                withheld_names |= _find_modified_names(original_source) - imported_names
    remover.validate_closed()


def _remove_from_cell(cell: NotebookNode, remover: _RegionRemover, start_line: int) -> None:
    """Remove what one cell withholds. An answer that a student must supply leaves a stub."""
    is_code = cell.cell_type == "code"
    stub = CODE_STUB if is_code else TEXT_STUB
    source = cell.source
    has_solution_region = any(
        Marker(True, "SOLUTION") in find_markers(line) for line in source.split("\n")
    )
    cell.source = remover.remove_from(source, stub, start_line)
    if not is_code:
        cell.source = SOLUTION_DETAILS_PATTERN.sub("", cell.source)

    is_emptied = source.strip() and not cell.source.strip()
    is_hidden_test = is_code and HIDDEN_COMMENT_PATTERN.search(cell.source)
    is_answer_cell = cell.metadata.get("nbgrader", {}).get("solution")
    has_solution_comment = is_code and SOLUTION_COMMENT_PATTERN.search(cell.source)
    if is_emptied or is_hidden_test or _is_solution_cell(cell):
        clear_cell(cell)
    elif has_solution_comment or (is_answer_cell and not has_solution_region):
        cell.source = "\n".join(stub)


def _is_solution_cell(cell: NotebookNode) -> bool:
    """Return whether tags or metadata mark the whole cell as a solution."""
    if any(map(SOLUTION_TAG_PATTERN.fullmatch, get_tags(cell) - NON_SOLUTION_TAGS)):
        return True
    # Jupyter's exercise extensions set these keys, and mark the question's cell as the first.
    for key in ("solution", "solution2"):
        if cell.metadata.get(key) and not cell.metadata.get(f"{key}_first"):
            return True
    return False


class _RegionRemover:
    """Removes marked regions from consecutive cells. A region may span several cells."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.open_regions: list[tuple[str, int]] = []  # each with the line of its marker

    def remove_from(self, source: str, stub: list[str], start_line: int) -> str:
        """Return ``source`` without its marked lines, and with ``stub`` for each solution."""
        kept_lines = []
        for line_number, line in enumerate(source.split("\n"), start_line):
            markers = find_markers(line)
            if not markers and not self.open_regions:
                kept_lines.append(line)
            for marker in markers:
                if marker == Marker(True, "SOLUTION") and not self.open_regions:
                    indentation = line[: len(line) - len(line.lstrip())]
                    kept_lines += [indentation + stub_line for stub_line in stub]
                self._apply_marker(marker, line_number)
        return "\n".join(kept_lines)

    def _apply_marker(self, marker: Marker, line_number: int) -> None:
        """Open or close a region. An unmatched end means that a beginning was misspelt."""
        if marker.is_begin:
            self.open_regions.append((marker.region, line_number))
        elif self.open_regions and self.open_regions[-1][0] == marker.region:
            self.open_regions.pop()
        else:
            raise self._create_error(line_number, f"END {marker.region}", f"BEGIN {marker.region}")

    def validate_closed(self) -> None:
        """Raise if the page ended inside a region."""
        if self.open_regions:
            region, line_number = self.open_regions[-1]
            raise self._create_error(line_number, f"BEGIN {region}", f"END {region}")

    def _create_error(self, line_number: int, marker: str, missing_marker: str) -> BookError:
        """Return the error for an unpaired marker."""
        location = format_location(self.path, line_number)
        return BookError(f"{location}: {marker} has no {missing_marker}. Add that marker")


def _find_used_names(cell: NotebookNode) -> set[str]:
    """Return the identifiers in a cell's code, or in the ``{eval}`` roles of its text."""
    code = cell.source
    if cell.cell_type != "code":
        code = " ".join(role[2] for role in EVAL_ROLE_PATTERN.finditer(cell.source))
    return set(re.findall(r"\w+", code))


def _find_imported_names(code: str) -> set[str]:
    """Return the identifiers in the import statements of ``code``."""
    statements = re.findall(r"(?m)^(?:import|from) .*", code)
    return set(re.findall(r"\w+", " ".join(statements)))


def _find_modified_names(code: str) -> set[str]:
    """Return the names that ``code`` binds or may mutate. If it does not parse, return all."""
    try:
        tree = ast.parse(code)
    except SyntaxError:
        return set(re.findall(r"\w+", code))
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.alias(name=name, asname=alias):
                names.add(alias or name.partition(".")[0])
            case (
                ast.Subscript(value=target, ctx=ast.Store())
                | ast.Attribute(value=target, ctx=ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(value=target)))
            ):
                names.update(re.findall(r"^\w+", ast.unparse(target)))
    return names
