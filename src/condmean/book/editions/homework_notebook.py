"""Copy the exercises of an assignment into one page, and describe how it is marked."""

from __future__ import annotations

import copy
import json
import re

import nbformat
from docutils.nodes import make_id
from nbformat import NotebookNode

from condmean._runtime.names import find_names, select_required_cells
from condmean.book.editions.exercises import Exercise, Segment, remove_segments
from condmean.book.editions.homework import (
    DRILL_NUMBER_PATTERN,
    Homework,
    Problem,
    format_exercise_number,
    read_exercises,
)
from condmean.book.editions.markup import get_option, parse_blocks
from condmean.book.editions.solution_removal import is_solution_block
from condmean.book.execution.scheduler import EVAL_ROLE_PATTERN
from condmean.book.pages import HIDING_TAGS, add_tags, get_tags

# The code of such a cell is in no edition, or does not run to its end.
UNCOPIED_TAGS = {*HIDING_TAGS, "skip-execution", "raises-exception"}
DRILL_INVITATION_PATTERN = re.compile(r"\s*Change\s+the\s+drill\s+number[^.]*\.")
MACRO_PATTERN = re.compile(r"(?s)(\$\$?)\s*\\((re)?newcommand|DeclareMathOperator|def)\b.*?\1")
OPTIONS_PATTERN = re.compile(r"\A(?:---\n.*?\n---\n|(?::[\w-]+:[^\n]*\n)*)", re.DOTALL)
# What precedes a label where it is defined or cited.
LABEL_PREFIX = r"\$\$\s*\(|^:(?:label|name|of): *|^\(|\}`|<|\(#"
IMPORTS = "from fractions import Fraction\n\nimport numpy as np\n\nimport condmean as cm"
HAND_IN_TEXT = """::::{only} html
:::{container} live-hand-in
To hand in this notebook, fill in the next cell, save the notebook, and submit its `.ipynb` file.
:::
::::
"""


class HomeworkNotebook:
    """The page of an assignment. ``description`` is what the marking page needs to know of it."""

    def __init__(self, homework: Homework, course_title: str, is_student: bool) -> None:
        self._name = homework.page.basename
        self._includes_hints = homework.releases_hints or not is_student
        self._includes_solutions = homework.releases_solutions or not is_student
        self._cells: list[NotebookNode] = []
        self._cell_ids: set[str] = set()

        due = f"Due: {homework.due.rstrip('.')}. " if homework.due else ""
        total = _format_points(homework.total_points)
        self._add_text(f"# {homework.title}\n\n{due}Total: {total}.\n\n{homework.instructions}")
        if any(problem.points for problem in homework.problems):
            self._add_code(IMPORTS, {"tags": ["homework-imports"]}, "imports")
        setup_cells = list(self._cells)
        problems = []
        for position, problem in enumerate(homework.problems, 1):
            description, question_cells = self._add_problem(problem)
            problems.append(description | {"number": f"{homework.page.number}.{position}"})
            setup_cells += question_cells

        identity = {"course": course_title, "name": self._name, "title": homework.title}
        self._add_text(HAND_IN_TEXT + format_json_element("live-assignment", identity))
        cells = [_describe_cell(cell) for cell in setup_cells if _runs_in_browser(cell)]
        self.description = identity | {"cells": cells, "problems": problems}

    def encode(self) -> bytes:
        """Return the page as an .ipynb file."""
        for index, cell in enumerate(self._cells):
            cell.id = f"cell-{index}"  # not random, so that equal settings give equal bytes
        return json.dumps(nbformat.v4.new_notebook(cells=self._cells)).encode()

    def _add_problem(self, problem: Problem) -> tuple[dict[str, object], list[NotebookNode]]:
        """Append a problem. Return its description, and its cells outside hints and solutions."""
        assert problem.page.path is not None
        exercise = read_exercises(problem.page.path)[problem.exercise_index]
        stem = make_id(exercise.label or f"{problem.page.basename}-{problem.exercise_index + 1}")
        label = make_id(f"hw-{self._name}-{stem}")
        if not self._includes_solutions:
            remove_segments(exercise.segments, "solution")
        if not self._includes_hints:
            remove_segments(exercise.segments, "hint")
        question = exercise.select("question")
        hints = exercise.select("hint")

        first_index = len(self._cells)
        context = _select_context(exercise.earlier_segments, question + hints)
        self._add_hidden_cells(context, stem)
        self._add_text(_find_macro_definitions(exercise.earlier_segments))
        self._add_text(_format_question(problem, exercise, label), question[0])
        for segment in question[1:]:
            self._add_question_segment(segment, problem, stem)
        question_cells = self._cells[first_index:]
        for segment in hints:
            self._add_segment(segment, f"{stem}-hint")
        if self._includes_solutions and (exercise.select("solution") or exercise.solved_cells):
            self._add_solution(exercise, label, context + question)
        _prefix_labels(self._cells[first_index:], f"hw-{self._name}-")

        answer_ids = [cell.metadata.id for cell in question_cells if "answer" in get_tags(cell)]
        description: dict[str, object] = {
            "label": label,
            "title": exercise.directive.title,
            "points": problem.points,
            "writtenPoints": problem.written_points,
            "answerIds": answer_ids,
            "textId": f"{label}-text" if problem.written_points or not answer_ids else None,
        }
        return description, question_cells

    def _add_question_segment(self, segment: Segment, problem: Problem, stem: str) -> None:
        """Append part of a question. A drill gets one number, which the student cannot change."""
        if segment.is_code and DRILL_NUMBER_PATTERN.search(segment.text):
            drill_number = 1 if problem.drill_number is None else problem.drill_number
            code = DRILL_NUMBER_PATTERN.sub(f"drill_number = {drill_number}", segment.text)
            segment.cell.source = code  # the solution may need the cell again
            self._add_hidden_cells([segment], stem)
            self._add_code(code, {"tags": ["remove-input"]}, f"{stem}-statement")
        elif segment.is_answer:
            add_tags(segment.cell, "answer")
            self._add_segment(segment, f"{stem}-answer")
        elif segment.kind != "exercise-end":
            self._add_segment(segment, f"{stem}-cell")

    def _add_solution(self, exercise: Exercise, label: str, copied: list[Segment]) -> None:
        """Append a solution, after those cells of its chapter that are not among ``copied``."""
        solution = exercise.select("solution")
        self._add_text(f":::{{solution-start}} {label}\n:class: dropdown\n:::")
        earlier_segments = exercise.earlier_segments + exercise.select("question")
        rebound_names: set[str] = set()
        for segment in _select_context(earlier_segments, solution):
            bound_names = find_names(segment.text).binds
            if segment not in copied or bound_names & rebound_names:
                self._add_hidden_cells([segment], "solution")
                rebound_names |= bound_names
        for segment in solution:
            if segment.block and is_solution_block(segment.block):
                self._add_text(_get_body(segment), segment)
            elif segment.kind not in ("solution-start", "solution-end"):
                self._add_segment(segment, "solution")
        for code in exercise.solved_cells:
            self._add_text(f"~~~~~~python\n{code}\n~~~~~~")
        self._add_text(":::{solution-end}\n:::")

    def _add_hidden_cells(self, segments: list[Segment], stem: str) -> None:
        """Append code that runs, but that the student neither sees nor edits."""
        for segment in segments:
            self._add_code(segment.text, {"tags": ["marking", "remove-output"]}, f"{stem}-setup")

    def _add_segment(self, segment: Segment, default_id: str) -> None:
        """Append a copy of a segment. The copy of a cell is paired with no claim."""
        if segment.is_code:
            metadata = copy.deepcopy(segment.cell.metadata)
            metadata.pop("checks", None)
            self._add_code(segment.text, metadata, metadata.get("id") or default_id)
        elif segment.cell.cell_type == "markdown" and "remove-cell" not in get_tags(segment.cell):
            self._add_text(segment.text, segment)

    def _add_text(self, text: str, origin: Segment | None = None) -> None:
        """Append a Markdown cell, with the pasted images of ``origin`` that it shows."""
        if not text.strip():
            return
        cell = nbformat.v4.new_markdown_cell(text)
        for name, image in (origin.cell.get("attachments", {}) if origin else {}).items():
            if f"attachment:{name}" in text:
                cell.setdefault("attachments", {})[name] = image
        self._cells.append(cell)

    def _add_code(self, code: str, metadata: dict[str, object], stem: str) -> None:
        """Append a code cell, whose id is ``stem`` with a number after it if that is taken."""
        cell_id = stem[-60:]
        occurrence = 1
        while cell_id in self._cell_ids:
            occurrence += 1
            cell_id = f"{stem[-60:]}-{occurrence}"
        self._cell_ids.add(cell_id)
        self._cells.append(nbformat.v4.new_code_cell(code, metadata=metadata | {"id": cell_id}))


def format_json_element(css_class: str, value: object) -> str:
    """Return the Markdown of an element from which the page's scripts read ``value``."""
    text = json.dumps(value).replace("<", "\\u003c").replace("`", "\\u0060")
    element = f'<script type="application/json" class="{css_class}">{text}</script>'
    return f"\n```{{raw}} html\n{element}\n```\n"


def _format_points(points: float) -> str:
    """Return text such as "1 point" or "2.5 points"."""
    return "1 point" if points == 1 else f"{points:g} points"


def _format_question(problem: Problem, exercise: Exercise, label: str) -> str:
    """Return the exercise's directive under a new label, with its points and its origin."""
    body = DRILL_INVITATION_PATTERN.sub("", _get_body(exercise.segments[0]))
    note = _format_points(problem.points + problem.written_points)
    if problem.points and problem.written_points:
        note += f", of which {problem.written_points:g} for the written part"
    if number := format_exercise_number(problem.page, exercise):
        origin = f"Exercise {number}"
        note += f"; {{ref}}`{origin} <{exercise.label}>`" if exercise.label else f"; {origin}"
    fence = ":" * max([3, *(len(run) + 1 for run in re.findall(":{3,}", body))])
    lines = [f"{fence}{{exercise}} {exercise.directive.title}", f":label: {label}"]
    if problem.written_points:
        lines.append(":class: written")
    return "\n".join([*lines, "", f"*({note})*", "", body, fence])


def _find_macro_definitions(segments: list[Segment]) -> str:
    """Return the formulas that define TeX macros in the plain text of ``segments``."""
    texts = [item.text for item in segments if item.role == "other" and not item.is_code]
    return "\n\n".join(match[0] for text in texts for match in MACRO_PATTERN.finditer(text))


def _get_body(segment: Segment) -> str:
    """Return the content of a directive, without its fences and its options."""
    lines = segment.text.split("\n")[1:-1]
    return OPTIONS_PATTERN.sub("", "\n".join(lines) + "\n").strip("\n")


def _select_context(earlier_segments: list[Segment], segments: list[Segment]) -> list[Segment]:
    """Return the code cells among ``earlier_segments`` that ``segments`` need."""
    candidates = []
    for segment in earlier_segments:
        is_copyable = segment.is_code and not get_tags(segment.cell) & UNCOPIED_TAGS
        if is_copyable and segment.role != "solution" and not segment.is_answer:
            candidates.append(segment)
    required_names: set[str] = set()
    assigned_names: set[str] = set()
    for segment in segments:
        expressions = [f"({role[2]})" for role in EVAL_ROLE_PATTERN.finditer(segment.text)]
        for code in [segment.text] if segment.is_code else expressions:
            required_names |= find_names(code).reads - assigned_names
            assigned_names |= find_names(code).assigns
    indices = select_required_cells([segment.text for segment in candidates], required_names)
    return [candidates[index] for index in indices]


def _prefix_labels(cells: list[NotebookNode], prefix: str) -> None:
    """Rename the labels that ``cells`` define, since their chapter defines them too."""
    labels = set()
    for cell in cells:
        if figure := cell.metadata.get("mystnb", {}).get("figure"):
            labels.add(figure.get("name", ""))
            figure["name"] = prefix + figure.get("name", cell.metadata.id)
        if cell.cell_type == "markdown":
            for block in parse_blocks(cell.source):
                labels |= {block.label, get_option(block.content, "name")}
    for label in labels:
        if not label or label.startswith(prefix):
            continue
        pattern = re.compile(rf"(?m)({LABEL_PREFIX})(?={re.escape(label)}([)`>]| *$))")
        for cell in cells:
            if cell.cell_type == "markdown":
                cell.source = pattern.sub(rf"\g<1>{prefix}", cell.source)


def _runs_in_browser(cell: NotebookNode) -> bool:
    """Return whether ``cell`` is code that the page has."""
    return cell.cell_type == "code" and not get_tags(cell) & HIDING_TAGS


def _describe_cell(cell: NotebookNode) -> dict[str, object]:
    """Return what the marking page needs to know of a code cell."""
    tags = get_tags(cell)
    role = next((tag for tag in ("marking", "answer") if tag in tags), "given")
    return {"id": cell.metadata.id, "code": cell.source, "role": role}
