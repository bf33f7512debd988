"""Read a course file: an instructor's selection of chapters and solutions, in TOML."""

from __future__ import annotations

import datetime
import inspect
import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from condmean.book.editions.homework import Homework, HomeworkParser
from condmean.book.editions.tables import (
    CourseTable,
    PageTable,
    Table,
    WeekTable,
    read_toml,
    suggest_choice,
    validate_table,
)
from condmean.book.pages import PAGE_SUFFIXES, BookError, Page, find_pages

BUILTIN_COURSES = {
    path.stem: path for path in sorted(Path(__file__).with_name("courses").glob("*.toml"))
}
# Other programs' settings have keys such as "description" too, but none of these.
DISTINCTIVE_KEYS = {"chapters", "solutions", "own_chapters", "week", "homework", "instructor"}
PAPER_SIZES = ("a4", "letter")
OWN_CHAPTER_DIRECTORY = "chapters/own"  # in the site
START_POSITION = "start"  # the value of `after` for a page that precedes every chapter
RANGE_PATTERN = re.compile(r"(?i)\s*(S?)(\d{1,4})\s*[-–—]\s*\1(\d{1,4})\s*")
CUSTOM_NUMBER_PATTERN = re.compile(r"[A-Z]{1,3}[0-9]{0,3}|[0-9]{1,3}[A-Za-z]")


class Week(NamedTuple):
    """One row of a course's plan."""

    topic: str
    chapters: list[Page]
    date: str = ""


class CourseDetails(NamedTuple):
    """The Markdown of a course's front page. A missing setting is empty."""

    instructor: str = ""
    contact: str = ""
    term: str = ""
    dates: str = ""
    description: str = ""


@dataclass(frozen=True)
class Course:
    """The validated settings of a course.

    A build starts afresh when the ``repr`` changes, so it omits what affects only the front page.
    """

    title: str
    chapters: list[Page]  # in reading order, with the instructor's own pages
    solutions: list[Page]  # the chapters whose solutions are released
    weeks: list[Week] = field(repr=False)
    path: Path = field(kw_only=True)
    details: CourseDetails = field(kw_only=True, repr=False)
    paper_size: str = field(kw_only=True)
    homework: list[Homework] = field(kw_only=True)
    # For each own page that has a position, the name of the page before it, or START_POSITION.
    predecessors: dict[str, str] = field(kw_only=True)

    @property
    def own_chapters(self) -> list[Page]:
        """The pages that the instructor wrote, numbered or not."""
        return [page for page in self.chapters if is_own_page(page.name)]


def is_own_page(name: str) -> bool:
    """Return whether the page ``name`` is an instructor's file."""
    return name.startswith(f"{OWN_CHAPTER_DIRECTORY}/")


def read_course(name: str, pages: list[Page]) -> Course:
    """Read the course in the file ``name``, or else the built-in course of that name."""
    path = Path(name) if Path(name).is_file() else BUILTIN_COURSES.get(name)
    if path is None:
        choices = ", ".join(BUILTIN_COURSES)
        raise BookError(f"--course must be a file or a built-in course ({choices}), got {name!r}")
    return _CourseParser(path.absolute(), pages).parse(read_toml(path))


def find_course_files(directory: Path) -> list[Path]:
    """Return the files in ``directory`` that look like course settings, even invalid ones."""
    course_paths = []
    for path in sorted(directory.glob("*.toml", case_sensitive=False)):
        text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
        top_level_text, *tables = re.split(r"(?m)^\s*\[+(?=[\w.]+\]+\s*(?:#.*)?$)", text)
        keys = set(re.findall(r"""(?m)^\s*["']?([\w-]+)["']?\s*=""", top_level_text))
        keys.update(table.partition("]")[0] for table in tables)
        has_only_course_keys = "title" in keys and keys <= CourseTable.__optional_keys__
        has_course_keys = has_only_course_keys or bool(keys & DISTINCTIVE_KEYS)
        if has_course_keys or path.name.lower() == "course.toml":
            course_paths.append(path)
    return course_paths


class _CourseParser:
    """Converts the tables of a course file, and collects every error before it raises."""

    def __init__(self, path: Path, pages: list[Page]) -> None:
        self.path = path
        self.available_chapters = [page for page in pages if page.number]
        self.positioned_names: set[str] = set()
        self.errors: list[str] = []

    def parse(self, table: Table) -> Course:
        """Return the course that a file's top-level table describes."""
        settings = validate_table(table, CourseTable, "", self.errors)
        title = " ".join(settings.get("title", "").split())
        if not title:
            self.errors.append('title is required, as in title = "Markov chains"')
        own_chapters = self._add_own_pages(settings)
        weeks = self._parse_weeks(settings.get("week", []))
        planned_chapters = [page for week in weeks for page in week.chapters]

        selected = planned_chapters or self.available_chapters
        if "chapters" in settings:
            selected = self._parse_chapters(settings["chapters"], "chapters")
        chapters = [page for page in self.available_chapters if page in selected + own_chapters]
        if settings.get("chapters") == [] and not own_chapters:
            self.errors.append("chapters is empty. List some, or remove it to include all")

        solutions = self._parse_chapters(settings.get("solutions", []), "solutions")
        if "all" in [str(entry).strip().lower() for entry in settings.get("solutions", [])]:
            solutions = chapters
        self._validate_included(planned_chapters, chapters, "a week")
        self._validate_included(solutions, chapters, "solutions")
        homework_parser = HomeworkParser(chapters, self.errors)
        homework = homework_parser.parse(settings.get("homework", []))
        solutions = solutions + [item.page for item in homework if item.releases_solutions]
        paper_size = settings.get("paper_size", "a4").strip().lower()
        if paper_size not in PAPER_SIZES:
            self.errors.append(f'paper_size must be "a4" or "letter", got {paper_size!r}')
        if self.errors:
            raise BookError(*(f"{self.path}: {message}" for message in self.errors))
        details = CourseDetails(
            instructor=_format_value(settings.get("instructor", "")),
            contact=_format_value(settings.get("contact", "")),
            term=_format_value(settings.get("term", "")),
            dates=_format_value(settings.get("dates", "")),
            description=_format_value(settings.get("description", "")),
        )
        return Course(
            title,
            chapters,
            solutions,
            weeks,
            path=self.path,
            details=details,
            paper_size=paper_size,
            homework=homework,
            predecessors=self._get_predecessors(),
        )

    def _parse_weeks(self, tables: list[object]) -> list[Week]:
        """Convert the ``[[week]]`` tables."""
        weeks = []
        for number, table in enumerate(tables, 1):
            if not isinstance(table, dict):
                self.errors.append(f"week {number} must be a table that starts with [[week]]")
                continue
            settings = validate_table(table, WeekTable, f" in week {number}", self.errors)
            topic = " ".join(settings.get("topic", "").split())
            chapters = self._parse_chapters(settings.get("chapters", []), f"week {number}")
            weeks.append(Week(topic, chapters, _format_value(settings.get("date", ""))))
        return weeks

    def _parse_chapters(self, entries: list[object], setting: str) -> list[Page]:
        """Return the chapters given by numbers, names, ranges such as "1-6", or "all"."""
        chapters = []
        for entry in self._split_entries(entries):
            query = str(entry)
            matches = find_pages(self.available_chapters, query) or self._expand_range(query)
            if not matches:
                remedy = suggest_choice(query, [page.basename for page in self.available_chapters])
                if query[:1].isdigit():
                    remedy = f"Give a number or a range from 1 to {self._get_last_number()}"
                self.errors.append(f"{setting} lists {entry!r}, which is not a chapter. {remedy}")
            chapters += matches
        return list(dict.fromkeys(chapters))

    def _split_entries(self, entries: list[object]) -> list[object]:
        """Split each entry such as "1-3, 5" at its commas, unless it is the name of a page."""
        parts: list[object] = []
        for entry in entries:
            if isinstance(entry, str) and not find_pages(self.available_chapters, entry):
                parts += [part.strip() for part in entry.split(",")]
            else:
                parts.append(entry)
        return parts

    def _expand_range(self, entry: str) -> list[Page]:
        """Return the chapters of "all" or of a valid range, and otherwise none."""
        if entry.lower() == "all":
            return self.available_chapters
        match = RANGE_PATTERN.fullmatch(entry)
        if match is None:
            return []
        series = match[1].upper()
        numbers = [f"{series}{number}" for number in range(int(match[2]), int(match[3]) + 1)]
        chapters = [page for page in self.available_chapters if str(page.number) in numbers]
        return chapters if len(chapters) == len(numbers) else []

    def _get_last_number(self) -> int:
        """Return the highest chapter number. Supplementary chapters do not count."""
        numbers = [page.number for page in self.available_chapters if isinstance(page.number, int)]
        return max(numbers, default=0)

    def _add_own_pages(self, settings: CourseTable) -> list[Page]:
        """Make the files of ``own_chapters`` and of the ``[[page]]`` tables available."""
        own_pages = []
        for entry in settings.get("own_chapters", []):
            own_pages += self._add_own_page({"file": str(entry), "numbered": True}, "own_chapters")
        for number, table in enumerate(settings.get("page", []), 1):
            if not isinstance(table, dict) or "file" not in table:
                self.errors.append(
                    f'page {number} must be a [[page]] table with file = "lab.ipynb"'
                )
                continue
            page_settings = validate_table(table, PageTable, f" in page {number}", self.errors)
            if "file" in page_settings:
                own_pages += self._add_own_page(page_settings, f"page {number}")
        return own_pages

    def _add_own_page(self, table: PageTable, setting: str) -> list[Page]:
        """Number one file and insert it in the reading order. Return it, unless it is invalid."""
        path = self.path.parent / table["file"].strip().replace("\\", "/")
        if problem := self._find_own_chapter_problem(path):
            self.errors.append(f"{setting} lists {table['file']!r}, {problem}")
            return []
        page = Page(f"{OWN_CHAPTER_DIRECTORY}/{path.stem}", path, self._get_number(table, setting))
        index = len(self.available_chapters)
        if "after" in table:
            index = self._find_position(str(table["after"]), setting)
            self.positioned_names.add(page.name)
        self.available_chapters.insert(index, page)
        return [page]

    def _get_number(self, table: PageTable, setting: str) -> int | str | None:
        """Return a page's ``number``, or else the next free one if it is ``numbered``."""
        if "number" not in table:
            return self._get_last_number() + 1 if table.get("numbered") else None
        number = table["number"]
        if not table.get("numbered", True):
            self.errors.append(f"{setting} has a number and numbered = false. Remove one")
        elif not CUSTOM_NUMBER_PATTERN.fullmatch(number):
            self.errors.append(f'number in {setting} must be like "L1" or "3b", got {number!r}')
        elif find_pages(self.available_chapters, number):
            self.errors.append(f"number in {setting} is {number!r}, which another chapter has")
        return number

    def _find_position(self, after: str, setting: str) -> int:
        """Return the index after the page ``after`` and the own pages that already follow it."""
        pages = self.available_chapters
        index = 0
        if matches := find_pages(pages, after):
            index = pages.index(matches[0]) + 1
        elif after.strip().lower() != START_POSITION:
            self.errors.append(
                f'after in {setting} must be "{START_POSITION}", a chapter or an earlier page, '
                f"got {after!r}"
            )
        if matches and is_own_page(matches[0].name):
            return index
        while index < len(pages) and pages[index].name in self.positioned_names:
            index += 1
        return index

    def _get_predecessors(self) -> dict[str, str]:
        """Return the name of the page before each positioned page, in reading order."""
        names = [START_POSITION, *(page.name for page in self.available_chapters)]
        return {name: before for before, name in pairwise(names) if name in self.positioned_names}

    def _find_own_chapter_problem(self, path: Path) -> str | None:
        """Return why the file cannot be a chapter, or None if it can."""
        if path.suffix not in PAGE_SUFFIXES:
            return "which is not a .md or .ipynb file"
        if not path.is_file():
            return f"but there is no file {path}. Give its path from the course file"
        if character := re.search(r"[^\w .,'()+-]", path.stem):
            return f"whose name becomes part of a URL. Rename it without {character[0]!r}"
        if any(page.basename.lower() == path.stem.lower() for page in self.available_chapters):
            return "but a chapter already has that name. Rename the file"
        return None

    def _validate_included(self, pages: list[Page], chapters: list[Page], setting: str) -> None:
        """Report each of ``pages`` that is not one of the course's ``chapters``."""
        for page in pages:
            if page not in chapters:
                self.errors.append(
                    f"{setting} lists {page.basename!r} (chapter {page.number}), which is not "
                    "among the course's chapters. Add it to chapters"
                )


def _format_value(value: str | datetime.date) -> str:
    """Return a setting as text. A date of TOML is written as in "11 January 2027"."""
    if isinstance(value, datetime.date):
        return f"{value.day} {value:%B %Y}"
    return inspect.cleandoc(value)
