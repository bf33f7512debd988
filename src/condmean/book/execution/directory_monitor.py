"""Find the files that change under a directory, whichever code or program writes them."""

from __future__ import annotations

import os

from condmean.book.execution.dependencies import Dependency, create_dependency

SKIPPED_DIRECTORY_NAMES = {"__pycache__", "_build", "node_modules", "site-packages"}


class DirectoryMonitor:
    """Compares the dates and sizes of the files, except in hidden and generated directories."""

    def __init__(self, directory: str) -> None:
        self._directory = directory
        self._statuses = self._list_statuses()

    def take_written_paths(self) -> list[str]:
        """Return the files that were created or modified since the previous call."""
        previous_statuses = self._statuses
        self._statuses = self._list_statuses()
        return sorted(os.path.realpath(item.path) for item in self._statuses - previous_statuses)

    def _list_statuses(self) -> set[Dependency]:
        """Return the present state of each file."""
        statuses = set()
        for parent, directory_names, file_names in os.walk(self._directory):
            names = set(directory_names) - SKIPPED_DIRECTORY_NAMES
            directory_names[:] = [name for name in names if not name.startswith(".")]
            for name in file_names:
                statuses.add(create_dependency("status", os.path.join(parent, name)))
        return statuses
