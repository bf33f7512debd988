"""Refuse a command that would replace a site by a preview, or publish withheld solutions.

Each output directory has a record of the kind of edition that was last written there.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from condmean.book.cache import LIBRARY_DIRECTORY, get_cache_directory
from condmean.book.editions.course import find_course_files
from condmean.book.editions.edition import Edition
from condmean.book.editions.staging import PREVIEW_ROOT_PAGE, SOURCE_ENTRIES
from condmean.book.editions.syllabus import OPENING_PAGE_NAME
from condmean.book.export.notebooks.files import NOTEBOOKS_MANIFEST_NAME
from condmean.book.pages import BookError

SITE_MANIFEST_NAME = ".condmean-files.json"
SITE_RECORD_NAME = ".condmean-edition.json"
NOTEBOOKS_RECORD_NAME = ".condmean-notebooks-edition.json"
FULL_EDITION_REMEDY = "To include every solution, add --edition full"


class EditionRecord(NamedTuple):
    """The kind of edition in an output directory."""

    is_restricted: bool  # it is a course or a student edition
    is_preview: bool


def encode_record(edition: Edition) -> bytes:
    """Return the content of the record file for ``edition``."""
    is_restricted = edition.is_student or edition.course is not None
    return json.dumps(EditionRecord(is_restricted, edition.is_preview)._asdict()).encode()


def validate_default_edition(source_directory: Path, output_directory: Path) -> None:
    """Raise if a command without ``--course`` or ``--edition`` may have been meant for a course."""
    search_directories = [Path.cwd(), *_list_project_parents(), source_directory]
    for directory in search_directories:
        for course_path in find_course_files(directory):
            raise BookError(
                f"{course_path} holds a course's settings, but --course was not given. "
                f"To build that course, add --course with that file. {FULL_EDITION_REMEDY}"
            )
    for directory in [output_directory, *output_directory.parents]:
        for record in (_read_site_record(directory), _read_notebooks_record(directory)):
            if record and record.is_restricted:
                raise BookError(
                    f"{directory} holds a course or a student edition, and this command would "
                    "publish every solution there. Add --course FILE or --edition student. "
                    f"{FULL_EDITION_REMEDY}"
                )


def _list_project_parents() -> list[Path]:
    """Return the working directory's parents that have a default site, as a course's root does."""
    parents = Path.cwd().parents
    return [parent for parent in parents if (parent / "_build/site" / SITE_MANIFEST_NAME).exists()]


def validate_output_directory(edition: Edition, output_directory: Path) -> None:
    """Raise if a site in ``output_directory`` would overlap its inputs or harm another site."""
    input_paths = [edition.source_directory / name for name in SOURCE_ENTRIES]
    input_paths += [page.path for page in edition.pages if page.path]
    input_paths += [LIBRARY_DIRECTORY]
    input_paths += [get_cache_directory("builds"), get_cache_directory("outputs")]
    for path in map(Path.resolve, input_paths):
        if path.is_relative_to(output_directory) or output_directory.is_relative_to(path):
            raise BookError(
                f"{output_directory} overlaps {path}, which the build reads, so solutions could "
                "be published by mistake. Choose a separate directory with --output"
            )
    record = _read_site_record(output_directory)
    if edition.is_preview and record and not record.is_preview:
        raise BookError(
            f"{output_directory} holds a site, which this preview would replace. "
            "Omit --output, or choose another directory"
        )


def _read_record(path: Path) -> EditionRecord:
    """Read a record. A damaged one counts as the kind that needs the most protection."""
    try:
        return EditionRecord(**json.loads(path.read_bytes()))
    except ValueError, TypeError:
        return EditionRecord(is_restricted=True, is_preview=False)


def _read_site_record(directory: Path) -> EditionRecord | None:
    """Return the record of the site in ``directory``, or None if it holds no site."""
    if (directory / SITE_RECORD_NAME).is_file():
        return _read_record(directory / SITE_RECORD_NAME)
    if not (directory / SITE_MANIFEST_NAME).is_file() or not (directory / "index.html").is_file():
        return None
    # Version 0.1 wrote no record, but published the sources that it built.
    sources = [path.read_bytes() for path in directory.glob("_sources/**/*.*") if path.is_file()]
    is_course = (directory / f"{OPENING_PAGE_NAME}.html").exists()
    is_course = is_course or any(b"This course is drawn from" in source for source in sources)
    is_student = any(b"{exercise" in source and b"{solution" not in source for source in sources)
    is_restricted = is_course or is_student or not sources
    return EditionRecord(is_restricted, is_preview=PREVIEW_ROOT_PAGE in sources)


def _read_notebooks_record(directory: Path) -> EditionRecord | None:
    """Return the record of the exported notebooks in ``directory``, or None if it has none."""
    if (directory / NOTEBOOKS_RECORD_NAME).is_file():
        return _read_record(directory / NOTEBOOKS_RECORD_NAME)
    if not (directory / NOTEBOOKS_MANIFEST_NAME).is_file():
        return None
    # Version 0.1 wrote no record. Notebook 00 is an unnumbered page, which has no exercises.
    paths = set(directory.glob("[0-9][0-9]-*.ipynb")) - set(directory.glob("00-*"))
    notebooks = [path.read_bytes() for path in paths]
    is_student = any(b"Exercise " in text and b"Solution to" not in text for text in notebooks)
    return EditionRecord(is_student, is_preview=False)
