"""Generate the page of each assignment and the marking page, and withhold what is not released."""

from __future__ import annotations

import yaml

from condmean.book.editions.course import Course
from condmean.book.editions.edition import Edition
from condmean.book.editions.exercises import find_exercises, remove_segments
from condmean.book.editions.homework import MARKING_PAGE, Homework, list_homework_pages
from condmean.book.editions.homework_notebook import HomeworkNotebook, format_json_element
from condmean.book.editions.solution_markers import remove_marked_solutions
from condmean.book.editions.solution_removal import format_page
from condmean.book.pages import Page, normalize_newlines, parse_notebook

MARKING_TEXT = """# Marking

Choose all the files that were handed in for an assignment. They are marked in this browser, and are
sent nowhere. This page is not in the students' edition.

:::{container} live-marking
The website marks the files here.
:::

"""


def add_homework(files: dict[str, bytes], edition: Edition, course: Course) -> None:
    """Add a course's assignments to its staged ``files``, which are given by relative path."""
    assignments = course.homework
    if not assignments:
        return
    files |= _create_pages(assignments, edition.included_pages, course.title, edition.is_student)
    files["index.md"] += _format_table(assignments, edition.included_pages).encode()
    toc = yaml.safe_load(files["_toc.yml"])
    entries = [{"file": page.name} for page in list_homework_pages(assignments, edition.is_student)]
    parts = [{"caption": "Homework", "numbered": 1, "chapters": entries[: len(assignments)]}]
    if not edition.is_student:
        parts.append({"caption": "For the instructor", "chapters": entries[-1:]})
    toc["parts"][-1:-1] = parts  # before the reference pages
    files["_toc.yml"] = yaml.safe_dump(toc).encode()
    if edition.is_student:
        for page in edition.included_pages:
            if page.path:
                name = page.name + page.path.suffix
                files[name] = withhold_set_exercises(assignments, page, files[name])


def _create_pages(
    assignments: list[Homework], included_pages: list[Page], course_title: str, is_student: bool
) -> dict[str, bytes]:
    """Return the sources of the generated pages among ``included_pages``, by relative path."""
    files = {}
    descriptions = []
    for homework in assignments:
        notebook = HomeworkNotebook(homework, course_title, is_student)
        descriptions.append(notebook.description)
        if homework.page in included_pages:
            files[f"{homework.page.name}.ipynb"] = notebook.encode()
    if MARKING_PAGE in included_pages:
        text = MARKING_TEXT + format_json_element("live-assignments", descriptions)
        files[f"{MARKING_PAGE.name}.md"] = text.encode()
    return files


def withhold_set_exercises(assignments: list[Homework], page: Page, content: bytes) -> bytes:
    """Return a chapter without the hints and solutions that its exercises' assignments withhold."""
    problems = [
        (homework, problem)
        for homework in assignments
        for problem in homework.problems
        if problem.page == page and not homework.releases_solutions
    ]
    if not problems or page.path is None:
        return content
    text = normalize_newlines(content.decode("utf-8-sig"))
    notebook = parse_notebook(text, page.path)
    remove_marked_solutions(notebook, page.path)  # such a marker names no exercise
    exercises = find_exercises(notebook)
    for homework, problem in problems:
        segments = exercises[problem.exercise_index].segments
        remove_segments(segments, "solution")
        if not homework.releases_hints:
            remove_segments(segments, "hint")
    return format_page(notebook, text, page.path).encode()


def _format_table(assignments: list[Homework], included_pages: list[Page]) -> str:
    """Return the section that lists the assignments on a course's first page."""
    rows = ["", "## Homework", "", "| Assignment | Due | Points |", "|---|---|---|"]
    for homework in assignments:
        name = homework.page.name
        title = f"[](/{name})" if homework.page in included_pages else homework.title
        entries = [title, homework.due, f"{homework.total_points:g}"]
        rows.append(f"| {' | '.join(entry.replace('|', r'\|') for entry in entries)} |")
    return "\n".join(rows) + "\n"
