"""The TOML of a course file: the keys of each kind of table, and the types of their values."""

from __future__ import annotations

import datetime
import difflib
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypedDict, get_origin, get_type_hints

from condmean.book.pages import BookError, read_text

type Table = Mapping[str, object]  # before validation

LIST_KEYS = ("chapters", "solutions", "own_chapters")  # a single value stands for a list of one
TABLE_LIST_KEYS = ("week", "page", "homework")
TYPE_DESCRIPTIONS: dict[object, str] = {
    list: "a list in square brackets",
    bool: "true or false",
    int: "an integer",
    int | float: "a number",
}
# What TOML makes of the first two characters of \beta, \frac, \rho and \theta in double quotes.
ESCAPED_COMMAND_PATTERN = re.compile(r"[\b\f\x1b]|\r(?!\n)|\$[^$\t\n]*\t[a-z][^$\n]*\$")
BACKSLASH_REMEDY = "Put text that has a backslash in single quotes"


class CourseTable(TypedDict, total=False):
    """The top level of a course file."""

    title: str
    instructor: str
    contact: str
    term: str
    dates: str | datetime.date
    description: str
    paper_size: str
    chapters: list[object]
    solutions: list[object]
    own_chapters: list[object]
    page: list[object]
    week: list[object]
    homework: list[object]


class WeekTable(TypedDict, total=False):
    """A ``[[week]]`` table."""

    topic: str
    date: str | datetime.date
    chapters: list[object]


class PageTable(TypedDict, total=False):
    """A ``[[page]]`` table."""

    file: str
    after: str | int
    numbered: bool
    number: str


class HomeworkTable(TypedDict, total=False):
    """A ``[[homework]]`` table."""

    title: str
    name: str
    due: datetime.date | str
    instructions: str
    release: str
    exercises: list[object]


class ProblemTable(TypedDict, total=False):
    """An entry of an assignment's ``exercises``."""

    exercise: str
    points: int | float
    written_points: int | float
    drill_number: int


def read_toml(path: Path) -> Table:
    """Parse a TOML file, or raise with the invalid line and a remedy."""
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = text.split("\n")[error.lineno - 1]
        remedy = 'Use straight quotes, as in solutions = ["chains", 2] or chapters = "1-6"'
        if "\\" in line:
            remedy = f"{BACKSLASH_REMEDY}: '$\\pi$'"
        elif "\N{NO-BREAK SPACE}" in line:
            remedy = "Replace its no-break spaces by ordinary ones"
        message = f"{path}:{error.lineno}: invalid TOML in {line!r}: {error.msg}. {remedy}"
        raise BookError(message) from error


def validate_table[Settings](
    table: Table, schema: Callable[..., Settings], context: str, errors: list[str]
) -> Settings:
    """Return the entries of ``table`` that match ``schema``, and add the others to ``errors``.

    ``schema`` is one of this module's classes, and ``context`` is text such as " in week 2".
    """
    types = {
        key: list if get_origin(value_type) is list else value_type
        for key, value_type in get_type_hints(schema).items()
    }
    valid_entries = {}
    for key, value in table.items():
        if key in LIST_KEYS and type(value) in (str, int):
            value = [value]
        if key not in types and key in CourseTable.__optional_keys__:
            errors.append(f"{key} is{context}. Move it above the first [[table]]")
        elif key not in types:
            errors.append(f"{key!r}{context} is not a setting. {suggest_choice(key, [*types])}")
        elif not isinstance(value, types[key]):
            expected = TYPE_DESCRIPTIONS.get(types[key], "text in quotes")
            if key in TABLE_LIST_KEYS:
                expected = f"tables that each start with [[{key}]]"
            errors.append(f"{key}{context} must be {expected}, got {value!r}")
        elif isinstance(value, str) and ESCAPED_COMMAND_PATTERN.search(value):
            errors.append(
                f"{key}{context} has a control character, got {value!r}. {BACKSLASH_REMEDY}"
            )
        else:
            valid_entries[key] = value
    return schema(**valid_entries)


def suggest_choice(value: str, choices: list[str]) -> str:
    """Return a sentence with the closest choice, or with all of them if none is close."""
    matches = difflib.get_close_matches(value.lower(), choices, n=1)
    return f"Did you mean {matches[0]!r}?" if matches else f"Choose from: {', '.join(choices)}"
