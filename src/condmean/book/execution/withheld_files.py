"""Run an instructor's page without the cells that read a file which a solution wrote."""

from __future__ import annotations

import copy
import os
from collections.abc import Collection, Sequence

from nbformat import NotebookNode

from condmean.book.execution.dependencies import Dependency
from condmean.book.execution.scheduler import (
    EVAL_ROLE_PATTERN,
    NEEDS_SOLUTION_TAG,
    ExecutionResult,
    execute_notebook,
    list_text_fields,
)
from condmean.book.pages import add_tags, iterate_cells


def execute_without_files(
    notebook: NotebookNode,
    formats: Sequence[str],
    working_directory: str,
    withheld_paths: Collection[str],
) -> ExecutionResult:
    """Execute ``notebook``, and again without its readers of ``withheld_paths``, until it has none.

    The cells after a skipped one may fail, since they lack the names that it would bind.
    """
    while True:
        result = execute_notebook(copy.deepcopy(notebook), formats, working_directory)
        if not withheld_paths:
            return result
        has_reader = False
        for cell, line in iterate_cells(notebook):
            if _reads_any_file(cell, result.cell_dependencies.get(line, []), withheld_paths):
                _skip_cell(cell)
                has_reader = True
            elif has_reader and cell.source.strip():
                add_tags(cell, NEEDS_SOLUTION_TAG)
        if not has_reader:
            return result


def _reads_any_file(
    cell: NotebookNode, dependencies: list[Dependency], paths: Collection[str]
) -> bool:
    """Return whether a cell opened one of ``paths``, or may have made other code open it."""
    for access, path, _ in dependencies:
        if access == "untracked":  # another program's reads are not observed
            if any(os.path.basename(withheld_path) in cell.source for withheld_path in paths):
                return True
        elif access in ("content", "mention") and os.path.realpath(path) in paths:
            return True
    return False


def _skip_cell(cell: NotebookNode) -> None:
    """Keep a cell's code and its ``{eval}`` roles from running in the build."""
    if cell.cell_type == "code":
        add_tags(cell, "skip-execution", "raises-exception")  # until a student solves it
    for mapping, key in list_text_fields(cell):
        mapping[key] = EVAL_ROLE_PATTERN.sub("…", mapping[key])
