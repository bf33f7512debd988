"""Write the copy of the sources that Sphinx reads, without omitted pages or withheld solutions."""

from __future__ import annotations

import html
from contextlib import suppress
from pathlib import Path
from typing import NotRequired, TypedDict

import yaml

from condmean.book.editions.course import START_POSITION, Course
from condmean.book.editions.edition import Edition
from condmean.book.editions.homework_pages import add_homework
from condmean.book.editions.solution_removal import remove_solutions
from condmean.book.editions.syllabus import (
    OPENING_PAGE_NAME,
    convert_to_plain_text,
    format_front_page,
)
from condmean.book.editions.written_files import find_solution_files
from condmean.book.pages import BookError, read_files, strip_page_suffix

SOURCE_ENTRIES = ("_config.yml", "_toc.yml", "references.bib", "chapters", "_static")
PREVIEW_ROOT_PAGE = b"# Contents\n\n```{tableofcontents}\n```\n"


class Part(TypedDict):
    """A part of ``_toc.yml``."""

    caption: NotRequired[str]
    numbered: NotRequired[int]
    chapters: list[dict[str, str]]


def stage_sources(edition: Edition, staging_directory: Path) -> None:
    """Make the directory hold the edition's sources. Unchanged files keep their dates."""
    files = _read_shared_files(edition) | _read_pages(edition)
    root_page = edition.pages[0]
    if edition.course:
        files |= _create_course_files(edition, edition.course)
        add_homework(files, edition, edition.course)
    elif root_page not in edition.included_pages:
        files[f"{root_page.name}.md"] = PREVIEW_ROOT_PAGE

    staged_files = read_files(staging_directory)
    for name in staged_files.keys() - files.keys():
        (staging_directory / name).unlink()
    for name, content in files.items():
        if staged_files.get(name) != content:
            (staging_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (staging_directory / name).write_bytes(content)


def list_solution_files(edition: Edition, staging_directory: Path) -> list[str]:
    """Return the files that an instructor's code writes, if the staged sources lack that code."""
    if edition.course is None or not edition.is_student:
        return []
    paths = set()
    for page in edition.course.own_chapters:
        if page.path and page in edition.included_pages:
            staged_path = staging_directory / (page.name + page.path.suffix)
            with suppress(BookError):  # Sphinx reports an unreadable page
                paths |= find_solution_files(page.path, staged_path, edition.course.path)
    return sorted(paths)


def _read_shared_files(edition: Edition) -> dict[str, bytes]:
    """Return the source files that are not pages, by relative path."""
    page_paths = {page.path for page in edition.pages}
    files = {}
    for name in SOURCE_ENTRIES:
        entry = edition.source_directory / name
        for path in [entry, *entry.rglob("*")]:
            if path.is_file() and path not in page_paths:
                files[path.relative_to(edition.source_directory).as_posix()] = path.read_bytes()
    return files


def _read_pages(edition: Edition) -> dict[str, bytes]:
    """Return the included pages without their withheld solutions, by relative path."""
    files = {}
    errors: list[str] = []
    for page in edition.included_pages:
        if page.path is None:
            continue  # Sphinx reports the missing file
        try:
            if edition.scope and (filtered_text := edition.scope.filter_page(page)):
                files[page.name + page.path.suffix] = filtered_text.encode()
            elif edition.withholds_solutions(page):
                files[page.name + page.path.suffix] = remove_solutions(page.path).encode()
            else:
                files[page.name + page.path.suffix] = page.path.read_bytes()
        except BookError as error:
            errors += error.args
    if errors:
        raise BookError(*errors)
    return files


def _create_course_files(edition: Edition, course: Course) -> dict[str, bytes]:
    """Return a course's settings, table of contents and front page, by relative path."""
    config = yaml.safe_load((edition.source_directory / "_config.yml").read_bytes())
    config["title"] = course.title
    byline = [course.details.instructor, course.details.term]
    if any(byline):
        config["author"] = " · ".join(convert_to_plain_text(text) for text in byline if text)
    config["sphinx"]["config"]["latex_elements"] = {"papersize": f"{course.paper_size}paper"}
    theme_options = config["sphinx"]["config"]["html_theme_options"]
    theme_options["logo"] = {"text": html.escape(course.title)}  # the theme does not escape it

    toc = yaml.safe_load((edition.source_directory / "_toc.yml").read_bytes())
    parts = toc["parts"]
    _insert_own_pages(parts, course)
    toc["root"] = "index"

    released_chapters = [page for page in course.chapters if not edition.withholds_solutions(page)]
    front_page = format_front_page(course, edition.pages, edition.included_pages, released_chapters)
    return {
        "_config.yml": yaml.safe_dump(config).encode(),
        "_toc.yml": yaml.safe_dump(toc).encode(),
        "index.md": front_page.encode(),
    }


def _insert_own_pages(parts: list[Part], course: Course) -> None:
    """Add the book's opening and the instructor's pages to the parts of the contents."""
    further_pages = [page for page in course.own_chapters if page.name not in course.predecessors]
    if further_pages:
        last_index = max(index for index, part in enumerate(parts) if part.get("numbered"))
        entries = [{"file": page.name} for page in further_pages]
        own_part = Part(caption="Further chapters", numbered=1, chapters=entries)
        parts.insert(last_index + 1, own_part)
    parts.insert(0, {"chapters": [{"file": OPENING_PAGE_NAME}]})
    for name, predecessor in course.predecessors.items():
        if predecessor == START_POSITION:
            parts[0]["chapters"].insert(0, {"file": name})
        for part in parts:
            names = [strip_page_suffix(entry["file"]) for entry in part["chapters"]]
            if predecessor in names:
                part["chapters"].insert(names.index(predecessor) + 1, {"file": name})
