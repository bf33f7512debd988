"""Wait until a file that a build read has changed."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from pathlib import Path

import watchfiles

from condmean.book.cache import LIBRARY_DIRECTORY
from condmean.book.editions.edition import Edition
from condmean.book.editions.staging import SOURCE_ENTRIES
from condmean.book.execution.dependencies import (
    INSTALLATION_PREFIXES,
    Dependency,
    create_dependency,
    find_changes,
    is_up_to_date,
)

RECHECK_INTERVAL_MS = 1000  # some file systems, such as a network's, send no notification
DEBOUNCE_MS = 50  # an editor saves a file in several steps


def list_source_inputs(edition: Edition) -> list[Dependency]:
    """Return the present state of an edition's pages, settings and shared files."""
    paths = {page.path for page in edition.pages if page.path}
    for name in SOURCE_ENTRIES:
        entry = edition.source_directory / name
        paths.update([entry, *entry.rglob("[!.]*")])
    if edition.course:
        paths.add(edition.course.path)
    return [create_dependency("content", path) for path in sorted(paths)]


def list_code_inputs() -> list[Dependency]:
    """Return the present state of the package's code, which only a new process can reload."""
    paths = LIBRARY_DIRECTORY.rglob("*")
    return [
        create_dependency("status", path)
        for path in paths
        if path.suffix in (".py", ".js", ".mjs", ".css", ".sty", ".html")
    ]


def select_watched_inputs(inputs: Iterable[Dependency], build_root: Path) -> list[Dependency]:
    """Drop the inputs that no author edits: installed packages and the build's own copies."""
    ignored_prefixes = (*INSTALLATION_PREFIXES, str(build_root))
    return [
        item
        for item in dict.fromkeys(inputs)
        if item.access != "untracked" and not item.path.startswith(ignored_prefixes)
    ]


def wait_for_change(inputs: list[Dependency]) -> set[Dependency]:
    """Return the inputs that have changed, as soon as there is one."""
    logging.getLogger("watchfiles").setLevel(logging.WARNING)  # it logs every notification
    directories = {Path(item.path).parent for item in inputs}
    events = watchfiles.watch(
        *filter(Path.is_dir, directories),
        recursive=False,
        step=DEBOUNCE_MS,
        rust_timeout=RECHECK_INTERVAL_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    while is_up_to_date(inputs):
        try:
            next(events)
        except FileNotFoundError:  # a directory was removed before the watch began
            break
    return find_changes(inputs)
