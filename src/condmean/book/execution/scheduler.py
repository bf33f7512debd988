"""Turn a notebook into tasks, run them or load their results, and fill in its outputs."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from typing import NamedTuple

from nbformat import NotebookNode, from_dict

from condmean._runtime.runner import Output
from condmean.book.execution.dependencies import Dependency, create_dependency
from condmean.book.execution.failures import describe_failure, find_exception
from condmean.book.execution.output_cache import load_results, save_results
from condmean.book.execution.processes import run_in_worker
from condmean.book.execution.worker import Job, Task, TaskResult
from condmean.book.pages import add_tags, get_tags, iterate_cells
lazy from condmean.book.execution.jupyter import run_in_kernel

CPU_COUNT = os.process_cpu_count() or 1
EVAL_ROLE_PATTERN = re.compile(r"(?<!`` )\{eval\}(`+)(.+?)\1", re.DOTALL)
MARKDOWN_SYNTAX_PATTERN = re.compile(r"[\\`*_$<>\[\]{}|&#~]")
# Replaces {eval}, and holds both the expression and its value, so that the page can recompute it.
EVALUATED_ROLE_NAME = "evaluated"
# A formula, in which MyST reads no role. The other alternatives skip escapes and inline code.
FORMULA_PATTERN = re.compile(
    r"\\.|`[^`\n]+`|(?P<formula>\$\$.+?\$\$|\$(?:[^$\n]|\n(?!\n))+\$)", re.DOTALL
)
# Marks a cell that uses a withheld solution. If it fails, it is shown without output.
NEEDS_SOLUTION_TAG = "needs-solution"


class CellError(NamedTuple):
    """An error in a page's code, at a line as MyST-NB counts them."""

    line: int
    message: str


class ExecutionResult(NamedTuple):
    """A notebook with its outputs and the values of its ``{eval}`` roles filled in."""

    notebook: NotebookNode
    seconds: float  # 0 if nothing had to run
    errors: list[CellError]
    dependencies: list[Dependency]
    cell_dependencies: dict[int, list[Dependency]]  # by the first line of each cell


class _TaskSource(NamedTuple):
    """A task, with the cell that it comes from, that cell's first line, and its own line."""

    task: Task
    cell: NotebookNode
    cell_line: int
    line: int


def create_page_pool() -> ThreadPool:
    """Return a pool with one thread for each CPU, for calls of :func:`execute_notebook`."""
    return ThreadPool(CPU_COUNT)


def execute_notebook(
    notebook: NotebookNode,
    formats: Sequence[str] = ("svg",),
    working_directory: str | None = None,
) -> ExecutionResult:
    """Fill in a notebook from :func:`read_notebook`, with figures in each of the ``formats``.

    With a ``working_directory``, the cells run there in a Jupyter kernel, and may write to
    standard error. Otherwise they run in a worker. Failures are never cached.
    """
    if not any(cell.cell_type == "code" for cell in notebook.cells):
        return ExecutionResult(notebook, 0, [], [], {})
    sources = list(_list_tasks(notebook))
    job = Job([source.task for source in sources], formats, working_directory)
    results = load_results(job)
    seconds = 0.0
    worker_error = None
    is_cached = results is not None
    if results is None:
        start_time = time.perf_counter()
        run_job = run_in_kernel if working_directory else run_in_worker
        results, worker_error = run_job(job)
        _sign_untracked_inputs(results)
        seconds = time.perf_counter() - start_time

    errors = _find_errors(sources, results, allows_stderr=working_directory is not None)
    if worker_error:
        errors.append(CellError(sources[len(results)].line, str(worker_error)))
    if not errors and not is_cached:
        save_results(job, results)
    _fill_outputs(notebook, iter(results))
    cell_dependencies: dict[int, list[Dependency]] = {}
    for source, result in zip(sources, results, strict=False):
        cell_dependencies.setdefault(source.cell_line, []).extend(result.dependencies)
        if result.implementations and not source.task.inline:
            source.cell.metadata["implementations"] = result.implementations
    dependencies = [dependency for result in results for dependency in result.dependencies]
    return ExecutionResult(
        notebook, seconds, errors, list(dict.fromkeys(dependencies)), cell_dependencies
    )


def find_written_files(
    notebook: NotebookNode, working_directory: str, watched_directory: str
) -> dict[int, list[str]]:
    """Run a notebook in a kernel, and return the files that each cell writes, by its first line.

    Only ``watched_directory`` is observed. A cell's exception is not reported.
    """
    sources = list(_list_tasks(notebook))
    job = Job([source.task for source in sources], ["svg"], working_directory, watched_directory)
    results = load_results(job)
    if results is None:
        results, worker_error = run_in_kernel(job)
        _sign_untracked_inputs(results)
        outputs = {path for result in results for path in result.written_paths}
        for result in results:  # or a page with random output would never be up to date
            inputs = [item for item in result.dependencies if item.path not in outputs]
            result.dependencies[:] = inputs
        if worker_error is None:
            save_results(job, results)
    written_paths: dict[int, list[str]] = {}
    for source, result in zip(sources, results, strict=False):
        written_paths.setdefault(source.cell_line, []).extend(result.written_paths)
    return written_paths


def _sign_untracked_inputs(results: list[TaskResult]) -> None:
    """Give untracked inputs this process's signature, which a worker does not know."""
    for result in results:
        for index, (access, path, _) in enumerate(result.dependencies):
            if access == "untracked":
                result.dependencies[index] = create_dependency(access, path)


def _find_errors(
    sources: list[_TaskSource], results: list[TaskResult], allows_stderr: bool
) -> list[CellError]:
    """Return every error, except a NameError for a name that a failed task would have bound."""
    errors = []
    failed_identifiers: set[str] = set()
    for source, result in zip(sources, results, strict=False):
        message = describe_failure(source.task, result.outputs, allows_stderr)
        if message is None:
            continue
        exception = find_exception(result.outputs)
        description = exception["evalue"] if exception else ""
        undefined = re.match(r"name '(\w+)' is not defined", description)
        is_consequence = undefined and undefined[1] in failed_identifiers
        if not is_consequence and NEEDS_SOLUTION_TAG not in get_tags(source.cell):
            errors.append(CellError(source.line, message))
        if exception and errors:
            failed_identifiers.update(re.findall(r"\w+", source.task.code))
    return errors


def _is_executable(cell: NotebookNode) -> bool:
    """Return whether the cell is code that the build runs."""
    return cell.cell_type == "code" and "skip-execution" not in get_tags(cell)


def list_text_fields(cell: NotebookNode) -> list[tuple[NotebookNode, str]]:
    """Return each mapping and key at which the cell may hold ``{eval}`` roles."""
    options = cell.metadata.get("mystnb", {})
    fields = [(options.get("figure", {}), "caption"), (options.get("image", {}), "alt")]
    if cell.cell_type == "markdown":
        fields.append((cell, "source"))
    return [(mapping, key) for mapping, key in fields if isinstance(mapping.get(key), str)]


def _list_tasks(notebook: NotebookNode) -> Iterator[_TaskSource]:
    """Yield the notebook's cells and ``{eval}`` expressions in order of execution."""
    for cell, cell_line in iterate_cells(notebook):
        if _is_executable(cell):
            task = Task(cell.source, raises="raises-exception" in get_tags(cell))
            yield _TaskSource(task, cell, cell_line, cell_line)
        for mapping, key in list_text_fields(cell):
            for role in EVAL_ROLE_PATTERN.finditer(mapping[key]):
                line = cell_line
                if key == "source":
                    line += cell.source.count("\n", 0, role.start())
                task = Task(role[2].replace("\n", " "), inline=True)
                yield _TaskSource(task, cell, cell_line, line)


def decode_evaluated_role(content: str) -> tuple[str, str]:
    """Return the expression and the value that an ``{evaluated}`` role holds."""
    expression, text = json.loads(bytes.fromhex(content))
    return expression, text


def _is_in_formula(role: re.Match[str]) -> bool:
    """Return whether an ``{eval}`` role stands between dollar signs."""
    for match in FORMULA_PATTERN.finditer(role.string):
        if match["formula"] and match.start() < role.start() < match.end():
            return True
    return False


def _fill_outputs(notebook: NotebookNode, results: Iterator[TaskResult]) -> None:
    """Assign the results in the order of :func:`_list_tasks`. They end early after a crash."""

    def take_outputs() -> list[Output]:
        result = next(results, None)
        return result.outputs if result else []

    def take_text(role: re.Match[str]) -> str:
        outputs = take_outputs()
        if find_exception(outputs):
            return "…"
        return "".join(output["text"] for output in outputs if output.get("name") == "stdout")

    def take_markdown(role: re.Match[str]) -> str:
        text = take_text(role)
        if _is_in_formula(role):
            return MARKDOWN_SYNTAX_PATTERN.sub(r"\\\g<0>", text)
        content = json.dumps([role[2].replace("\n", " "), text]).encode().hex()
        return f"{{{EVALUATED_ROLE_NAME}}}`{content}`"

    for cell in notebook.cells:
        if cell.cell_type == "code":
            _set_outputs(cell, take_outputs() if _is_executable(cell) else [])
        for mapping, key in list_text_fields(cell):
            take_value = take_text if key == "alt" else take_markdown
            mapping[key] = EVAL_ROLE_PATTERN.sub(take_value, mapping[key])


def _set_outputs(cell: NotebookNode, outputs: list[Output]) -> None:
    """Replace any stored outputs of a code cell."""
    if NEEDS_SOLUTION_TAG in get_tags(cell) and find_exception(outputs):
        outputs = []
        add_tags(cell, "raises-exception")  # until a student solves it
    cell.outputs = from_dict(outputs)
    cell.execution_count = None
