"""Split a page into segments, and assign each to the exercise that it belongs to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from nbformat import NotebookNode

from condmean.book.editions.markup import Block, get_option, parse_blocks, parse_heading_lines
from condmean.book.editions.solution_markers import CODE_STUB, clear_cell
from condmean.book.editions.solution_removal import (
    TITLED_DIRECTIVES,
    blank_lines,
    is_solution_block,
)
from condmean.book.pages import get_tags, normalize_newlines

type Role = Literal["question", "hint", "solution", "other"]

EXERCISE_KINDS = ("exercise", "exercise-start")
HINT_TITLE_PATTERN = re.compile(r"(?i)\W*(show )?hints?( [\d.]+)?\W*")


@dataclass(eq=False)
class Segment:
    """A code cell, or some lines of a Markdown cell: one directive, one heading or plain text."""

    cell: NotebookNode
    lines: range
    block: Block | None = None
    is_heading: bool = False
    role: Role = "other"

    @property
    def kind(self) -> str:
        """The name of the directive, or "" for anything else."""
        return self.block.kind if self.block else ""

    @property
    def is_code(self) -> bool:
        """Whether this is a code cell."""
        return bool(self.cell.cell_type == "code")

    @property
    def is_answer(self) -> bool:
        """Whether this is a code cell that the student fills in."""
        return self.is_code and ("answer" in get_tags(self.cell) or CODE_STUB[0] in self.text)

    @property
    def text(self) -> str:
        """The source of the segment."""
        return "\n".join(self.cell.source.split("\n")[self.lines.start : self.lines.stop])


@dataclass
class Exercise:
    """An exercise directive, with what follows it up to the next exercise or heading."""

    label: str  # "" if it has none
    position: int | None  # counted from 1 among the page's numbered exercises
    directive: Block
    earlier_segments: list[Segment]  # the rest of the page above it
    segments: list[Segment] = field(default_factory=list)
    # The answer cells' sources, with the code between nbgrader's markers.
    solved_cells: list[str] = field(default_factory=list)

    def select(self, role: Role) -> list[Segment]:
        """Return the segments of the question, of the hints or of the solution."""
        return [segment for segment in self.segments if segment.role == role]


def find_exercises(notebook: NotebookNode) -> list[Exercise]:
    """Return the exercises of a page, in order. Their segments refer to the notebook's cells."""
    exercises: list[Exercise] = []
    segments = split_page(notebook)
    numbered_count = 0
    current = None
    solved = None  # the exercise of the solution that was opened last
    for index, segment in enumerate(segments):
        if segment.block and segment.kind in EXERCISE_KINDS:
            is_numbered = not re.search(r"(?m)^:?nonumber:", segment.block.content)
            numbered_count += 1 if is_numbered else 0
            position = numbered_count if is_numbered else None
            current = Exercise(segment.block.label, position, segment.block, segments[:index])
            exercises.append(current)
        elif segment.is_heading and segment.role == "other":
            current = None

        if segment.block and segment.kind in ("solution", "solution-start"):
            label = segment.block.title.strip()
            solved = next((item for item in exercises if item.label == label), None)
        is_gated = segment.role == "solution" and not (segment.block and _is_box(segment.block))
        owner = solved if is_gated else current
        if owner is not None:
            owner.segments.append(segment)
    for exercise in exercises:
        _extend_question(exercise)
    return exercises


def split_page(notebook: NotebookNode) -> list[Segment]:
    """Return all the segments of a page, with the roles that their directives give them."""
    segments = [segment for cell in notebook.cells for segment in _split_cell(cell)]
    gated_role: Role = "other"
    for segment in segments:
        if segment.kind in ("exercise-start", "solution-start"):
            gated_role = "question" if segment.kind == "exercise-start" else "solution"
        segment.role = gated_role
        if segment.block and gated_role != "solution":
            segment.role = _get_role(segment.block) or gated_role
        if segment.kind in ("exercise-end", "solution-end"):
            gated_role = "other"
    return segments


def is_hint_block(block: Block) -> bool:
    """Return whether a directive is a hint by its name, class or title."""
    if block.kind == "hint" or "hint" in get_option(block.content, "class").split():
        return True
    return block.kind in TITLED_DIRECTIVES and bool(HINT_TITLE_PATTERN.fullmatch(block.title))


def remove_segments(segments: list[Segment], role: Role) -> None:
    """Blank, in their cells, the segments with ``role``, and such directives inside the others."""
    for segment in segments:
        if segment.is_code:
            if segment.role == role:
                clear_cell(segment.cell)
            continue
        if segment.role == role:
            line_ranges = [segment.lines]
        else:
            blocks = parse_blocks(segment.cell.source)
            nested = [block for block in blocks if block.lines.start in segment.lines]
            line_ranges = [block.lines for block in nested if _get_role(block) == role]
        lines = segment.cell.source.split("\n")
        for indices in line_ranges:
            blank_lines(lines, indices)
        segment.cell.source = "\n".join(lines)


def _get_role(block: Block) -> Role | None:
    """Return the role of a directive that is a whole question, hint or solution."""
    if block.kind == "exercise":
        return "question"
    if is_solution_block(block):
        return "solution"
    return "hint" if is_hint_block(block) else None


def _is_box(block: Block) -> bool:
    """Return whether a directive is a solution that names no exercise."""
    return not block.kind.startswith("solution") and is_solution_block(block)


def _extend_question(exercise: Exercise) -> None:
    """Add to the question whatever lies between it and its last answer cell."""
    segments = exercise.segments
    indices = [
        index for index, item in enumerate(segments) if item.is_answer and item.role == "other"
    ]
    for segment in segments[: max(indices, default=0) + 1]:
        if segment.role == "other":
            segment.role = "question"


def _split_cell(cell: NotebookNode) -> Iterator[Segment]:
    """Yield the segments of one cell."""
    if cell.cell_type == "markdown":
        cell.source = normalize_newlines(cell.source)
    line_count = cell.source.count("\n") + 1
    parts = []
    if cell.cell_type == "markdown":
        for block in parse_blocks(cell.source):
            if block.parent is None and block.kind not in ("equation", "target"):
                parts.append(Segment(cell, block.lines, block))
        parts += [
            Segment(cell, lines, is_heading=True) for lines in parse_heading_lines(cell.source)
        ]
    start = 0
    for part in sorted(parts, key=lambda part: part.lines.start):
        yield Segment(cell, range(start, part.lines.start))
        yield part
        start = part.lines.stop
    yield Segment(cell, range(start, line_count))
