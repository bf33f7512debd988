"""Read the ``[[homework]]`` tables of a course file."""

from __future__ import annotations

import datetime
import difflib
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from condmean.book.editions.exercises import Exercise, find_exercises
from condmean.book.editions.solution_markers import remove_marked_solutions
from condmean.book.editions.tables import HomeworkTable, ProblemTable, Table, validate_table
from condmean.book.pages import BookError, Page, read_notebook

HOMEWORK_DIRECTORY = "homework"  # in the site
MARKING_PAGE = Page(f"{HOMEWORK_DIRECTORY}/marking", None, None)
NUMBER_MAXIMA = {"points": 1000, "written_points": 1000, "drill_number": 10**9}
MAX_NAME_LENGTH = 40
RELEASE_LEVELS = ("nothing", "hints", "solutions")
DRILL_NUMBER_PATTERN = re.compile(r"(?m)^drill_number = \d+.*")


class Problem(NamedTuple):
    """An exercise as it is set in an assignment."""

    page: Page
    exercise_index: int  # among all the exercises of that page
    points: float  # for its answer cells
    written_points: float  # for its text box
    drill_number: int | None


@dataclass(frozen=True)
class Homework:
    """The validated settings of an assignment."""

    page: Page  # numbered H1, H2, ... It has no file.
    title: str
    due: str
    instructions: str
    releases_hints: bool
    releases_solutions: bool
    problems: list[Problem]

    @property
    def total_points(self) -> float:
        """The points of all its problems."""
        return sum(problem.points + problem.written_points for problem in self.problems)


def list_homework_pages(assignments: list[Homework], is_student: bool) -> list[Page]:
    """Return the assignments' pages and, in an instructor's edition, the marking page."""
    pages = [homework.page for homework in assignments]
    return [*pages, MARKING_PAGE] if pages and not is_student else pages


def find_original_paths(assignments: list[Homework], own_pages: list[Page]) -> dict[str, str]:
    """Return, by page name, the first of an instructor's files from which an assignment copies.

    Such an assignment is built as that file is, and finds its images and data beside it.
    """
    paths: dict[str, str] = {}
    for homework in assignments:
        for problem in homework.problems:
            if problem.page in own_pages:
                paths.setdefault(homework.page.name, str(problem.page.path))
    return paths


def read_exercises(path: Path) -> list[Exercise]:
    """Return a page's exercises, with stubs in place of any solutions marked as in nbgrader."""
    notebook = read_notebook(path)
    original_sources = {id(cell): cell.source for cell in notebook.cells}
    remove_marked_solutions(notebook, path)
    exercises = find_exercises(notebook)
    for exercise in exercises:
        for segment in exercise.select("question"):
            original_source = original_sources[id(segment.cell)]
            if segment.is_answer and segment.text != original_source:
                exercise.solved_cells.append(original_source)
    return exercises


def format_exercise_number(page: Page, exercise: Exercise) -> str:
    """Return a number such as "5.1", or "" if the page or the exercise is not numbered."""
    return f"{page.number}.{exercise.position}" if page.number and exercise.position else ""


class HomeworkParser:
    """Converts the ``[[homework]]`` tables, and appends every error to ``errors``."""

    def __init__(self, chapters: list[Page], errors: list[str]) -> None:
        self.chapters = chapters
        self.errors = errors
        self.contexts: dict[tuple[Page, int], str] = {}  # where each exercise has been set

    def parse(self, tables: list[object]) -> list[Homework]:
        """Return the assignments, numbered in order."""
        assignments: list[Homework] = []
        for number, table in enumerate(tables, 1):
            if not isinstance(table, dict):
                self.errors.append(
                    f"homework {number} must be a table that starts with [[homework]]"
                )
                continue
            homework = self._parse_homework(table, number)
            if homework.page.name in [MARKING_PAGE.name, *(item.page.name for item in assignments)]:
                self.errors.append(
                    f"homework {number} would have the address {homework.page.name}.html, which "
                    f'is taken. Give it another, as in name = "homework-{number}"'
                )
            assignments.append(homework)
        return assignments

    @cached_property
    def exercises(self) -> dict[str, tuple[Page, int, Exercise]]:
        """The course's exercises by number and by label, each with its page and its index there."""
        exercises = {}
        for page in self.chapters:
            try:
                page_exercises = read_exercises(page.path) if page.path else []
            except BookError as error:
                self.errors += error.args
                continue
            for index, exercise in enumerate(page_exercises):
                for key in filter(None, [exercise.label, format_exercise_number(page, exercise)]):
                    exercises[key.lower()] = (page, index, exercise)
        return exercises

    def _parse_homework(self, table: Table, number: int) -> Homework:
        """Convert one table."""
        context = f"homework {number}"
        settings = validate_table(table, HomeworkTable, f" in {context}", self.errors)
        title = " ".join(settings.get("title", "").split()) or f"Homework {number}"
        name = settings.get("name", _create_slug(title) or f"homework-{number}")
        if name != _create_slug(name) or not name:
            self.errors.append(
                f"name in {context} must be 1 to {MAX_NAME_LENGTH} lower-case letters, digits "
                f"and hyphens, got {name!r}"
            )
        release = settings.get("release", "nothing").strip().lower()
        if release not in RELEASE_LEVELS:
            choices = ", ".join(f'"{level}"' for level in RELEASE_LEVELS)
            self.errors.append(f"release in {context} must be one of {choices}, got {release!r}")
        if not table.get("exercises"):
            example = '[{exercise = "5.1", points = 2}]'
            self.errors.append(f"{context} needs exercises, as in exercises = {example}")
        entries = enumerate(settings.get("exercises", []), 1)
        problems = [self._parse_problem(entry, f"entry {n} of {context}") for n, entry in entries]
        return Homework(
            page=Page(f"{HOMEWORK_DIRECTORY}/{name}", None, f"H{number}"),
            title=title,
            due=_format_due_date(settings.get("due", "")),
            instructions=settings.get("instructions", "").strip(),
            releases_hints=release in ("hints", "solutions"),
            releases_solutions=release == "solutions",
            problems=[problem for problem in problems if problem],
        )

    def _parse_problem(self, entry: object, context: str) -> Problem | None:
        """Convert one entry of ``exercises``: a table, or an exercise alone for one point."""
        table = entry if isinstance(entry, dict) else {"exercise": entry}
        settings = validate_table(table, ProblemTable, f" in {context}", self.errors)
        self._validate_numbers(settings, context)
        if "exercise" not in settings:
            if "exercise" not in table:
                self.errors.append(f'{context} names no exercise. Add one, as in exercise = "5.1"')
            return None
        key = settings["exercise"].strip().lower().removeprefix("exercise ")
        if key not in self.exercises:
            remedy = "Give its number or label, and list its chapter in chapters"
            if matches := difflib.get_close_matches(key, self.exercises, n=1, cutoff=0.85):
                remedy = f"Did you mean {matches[0]!r}? If not, list its chapter in chapters"
            self.errors.append(
                f"{context} is {key!r}, which is no exercise of the course. {remedy}"
            )
            return None
        page, index, exercise = self.exercises[key]
        first_context = self.contexts.setdefault((page, index), context)
        if first_context != context:
            self.errors.append(f"{context} is {key!r}, and so is {first_context}. Remove one")

        question = exercise.select("question")
        is_drill = any(DRILL_NUMBER_PATTERN.search(item.text) for item in question if item.is_code)
        if "drill_number" in settings and not is_drill:
            self.errors.append(
                f"{context} has a drill_number, but {key!r} is not a drill. Remove it"
            )
        points = settings.get("points", 0 if "written_points" in settings else 1)
        written_points = settings.get("written_points", 0)
        if not any(segment.is_answer for segment in question):
            written_points += points
            points = 0
        return Problem(page, index, points, written_points, settings.get("drill_number"))

    def _validate_numbers(self, settings: Table, context: str) -> None:
        """Report each number of an entry of ``exercises`` that is out of range."""
        for key, maximum in NUMBER_MAXIMA.items():
            value = settings.get(key, 0)
            is_in_range = isinstance(value, int | float) and 0 <= value <= maximum
            if isinstance(value, bool) or not is_in_range:
                self.errors.append(f"{key} in {context} must be from 0 to {maximum:,}, got {value}")


def _create_slug(text: str) -> str:
    """Return the ASCII letters and digits of ``text`` in lower case, with hyphens between words."""
    ascii_text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", ascii_text.lower())[:MAX_NAME_LENGTH].strip("-")


def _format_due_date(due: datetime.date | str) -> str:
    """Return a date in words, with its time if it has one. Text is returned on one line."""
    if isinstance(due, str):
        return " ".join(due.split())
    text = f"{due:%A} {due.day} {due:%B %Y}"
    return f"{text}, {due:%H:%M %Z}".strip() if isinstance(due, datetime.datetime) else text
