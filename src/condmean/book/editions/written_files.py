"""Find the files that a page's code writes. One that a solution writes holds that solution."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable
from pathlib import Path

from nbformat import NotebookNode

from condmean.book.editions.cell_code import find_strings, parse_code
from condmean.book.execution.scheduler import NEEDS_SOLUTION_TAG, find_written_files
from condmean.book.pages import get_tags, iterate_cells, read_notebook

WRITER_PATTERN = re.compile(r"(im)?save\w*|to_\w+|tofile|dump|write_\w+|export\w*")
WRITE_MODE_PATTERN = re.compile(r"[wax][bt+]{0,2}")
IMPLIED_SUFFIXES = ("", ".npy", ".npz")  # np.save and np.savez add one


def find_data_directory(page_path: Path, course_path: Path) -> Path:
    """Return the directory under which a page's data files lie: the course's, or else its own."""
    page_directory = page_path.parent.resolve()
    course_directory = course_path.parent.resolve()
    return course_directory if page_directory.is_relative_to(course_directory) else page_directory


def find_solution_files(page_path: Path, staged_path: Path, course_path: Path) -> set[str]:
    """Return the real paths of the files written by the code that a page's staged copy lacks.

    Code that uses a withheld solution counts too. The whole page is run to observe its writes,
    and the code is also searched, for writes that happen only while a file is missing.
    """
    public_sources = set()
    for cell in read_notebook(staged_path).cells:
        if NEEDS_SOLUTION_TAG not in get_tags(cell):
            public_sources.add(cell.source)
    notebook = read_notebook(page_path)
    withheld_cells = {}
    for cell, line in iterate_cells(notebook):
        if cell.cell_type == "code" and cell.source.strip() and cell.source not in public_sources:
            withheld_cells[line] = cell
    if not withheld_cells:
        return set()

    working_directory = page_path.parent.resolve()
    data_directory = find_data_directory(page_path, course_path)
    written_paths = find_written_files(notebook, str(working_directory), str(data_directory))
    paths = find_named_outputs(withheld_cells.values(), working_directory)
    for line in withheld_cells:
        paths.update(written_paths.get(line, []))
    return paths


def find_named_outputs(cells: Iterable[NotebookNode], working_directory: Path) -> set[str]:
    """Return the real path of each file that a call such as ``np.save`` or ``open`` writes."""
    assigned_strings: dict[str, set[str]] = {}
    names = set()
    for cell in cells:
        if cell.cell_type != "code":
            continue
        for node in ast.walk(parse_code(cell.source)):
            if isinstance(node, ast.Assign) and not isinstance(node.value, ast.Call):
                assigned_strings[ast.unparse(node.targets[0])] = find_strings(node.value)
            elif isinstance(node, ast.Call):
                for target in _list_write_targets(node):
                    names |= find_strings(target) | assigned_strings.get(ast.unparse(target), set())
    paths = [f"{working_directory / name}{suffix}" for name in names for suffix in IMPLIED_SUFFIXES]
    return {os.path.realpath(path) for path in paths if os.path.isfile(path)}


def _list_write_targets(call: ast.Call) -> list[ast.expr]:
    """Return the expressions that may name a file which ``call`` writes, by its name or mode."""
    name = ast.unparse(call.func).rpartition(".")[2]
    receiver = [call.func.value] if isinstance(call.func, ast.Attribute) else []
    first_argument = call.args[:1] or [keyword.value for keyword in call.keywords]
    if name == "open" and any(map(WRITE_MODE_PATTERN.fullmatch, find_strings(call))):
        return receiver + first_argument
    if name in ("write_text", "write_bytes"):
        return receiver
    return first_argument if WRITER_PATTERN.fullmatch(name) else []
