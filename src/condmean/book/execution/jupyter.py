"""Run an instructor's page in a Jupyter kernel, through nbclient."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from subprocess import DEVNULL
from typing import NotRequired, TypedDict, override

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from condmean._runtime.runner import Output
from condmean.book.execution import processes
from condmean.book.execution.dependencies import Dependency
from condmean.book.execution.directory_monitor import DirectoryMonitor
from condmean.book.execution.processes import WORKER_ENVIRONMENT, WorkerError
from condmean.book.execution.worker import REPORT_SOURCE, Job, TaskResult

KERNEL_HOOKS_MODULE = "condmean.book.execution.kernel_hooks"
KERNEL_ENVIRONMENT = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "SOURCE_DATE_EPOCH": "0",  # matplotlib then writes the same bytes in every build
    "PYTHONDONTWRITEBYTECODE": "1",  # bytecode can hide a quick edit to a module
}


class Report(TypedDict, total=False):
    """What ``kernel_hooks`` adds to the payload of a reply."""

    source: str
    dependencies: list[list[str]]
    implementations: dict[str, list[str]]
    error_outputs: list[Output]


class Reply(TypedDict):
    """The content of the kernel's reply to a cell, with the files that the cell wrote."""

    status: str
    evalue: NotRequired[str]
    payload: NotRequired[list[Report]]
    written_paths: list[str]


class _CurrentPython(KernelSpecManager):
    """Selects the build's own Python, whichever kernel a notebook was saved with."""

    @override
    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        # With -P, a file such as random.py beside the page cannot break the kernel's start.
        command = [sys.executable, "-P", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        return KernelSpec(argv=command, language="python")


def run_in_kernel(job: Job) -> tuple[list[TaskResult], WorkerError | None]:
    """Return the results of the tasks that finished, and the error that stopped the next one."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        arguments = f"get_ipython(), {list(job.figure_formats)!r}, {directory!r}"
        setup_code = f"__import__({KERNEL_HOOKS_MODULE!r}, fromlist=['_']).install({arguments})"
        cells = [new_code_cell(setup_code)]
        for task in job.tasks:  # nbclient skips an empty cell
            cells.append(new_code_cell(task.statements if task.statements.strip() else "pass"))
        replies, error = _execute_cells(cells, job, directory)
    if not replies or replies[0]["status"] != "ok":
        cause = replies[0]["evalue"] if replies else error
        return [], WorkerError(f"the Jupyter kernel did not start: {cause}")
    return list(_create_results(job, cells[1:], replies[1:])), error


def _execute_cells(
    cells: list[NotebookNode], job: Job, temporary_directory: str
) -> tuple[list[Reply], WorkerError | None]:
    """Fill in the outputs of ``cells``, and return the content of each reply of the kernel."""
    replies: list[Reply] = []
    monitor = DirectoryMonitor(job.watched_directory) if job.watched_directory else None

    def record_reply(execute_reply: dict[str, Reply], **_: object) -> None:
        reply = execute_reply["content"]
        reply["written_paths"] = monitor.take_written_paths() if monitor else []
        replies.append(reply)

    manager = AsyncKernelManager(kernel_spec_manager=_CurrentPython())
    manager.connection_file = str(Path(temporary_directory, "kernel.json"))
    if sys.platform != "win32":
        manager.transport = "ipc"  # kernels that start together cannot then race for a port
    client = NotebookClient(
        new_notebook(cells=cells),
        km=manager,
        allow_errors=True,
        coalesce_streams=True,
        record_timing=False,
        shutdown_kernel="immediate",
        timeout=processes.CELL_TIMEOUT_SECONDS,
        startup_timeout=processes.CELL_TIMEOUT_SECONDS,
        on_cell_executed=record_reply,
    )
    environment = os.environ | WORKER_ENVIRONMENT | KERNEL_ENVIRONMENT
    environment["IPYTHONDIR"] = temporary_directory  # no start-up script of the user's runs
    # As in an activated environment, !python and !pip are those of the kernel.
    environment["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    try:
        client.execute(
            cwd=job.working_directory,
            env=environment,
            stdout=DEVNULL,
            stderr=DEVNULL,
            cleanup_kc=True,
        )
    except CellTimeoutError:
        return replies, processes.create_timeout_error()
    except DeadKernelError, RuntimeError:
        return replies[: len(cells) - 1], WorkerError(f"Python crashed. {processes.CRASH_REMEDY}")
    return replies, None


def _create_results(
    job: Job, cells: list[NotebookNode], replies: list[Reply]
) -> Iterator[TaskResult]:
    """Combine each cell's outputs with the report that ``kernel_hooks`` added to its reply."""
    for cell, reply in zip(cells, replies, strict=False):
        reports = [item for item in reply.get("payload", []) if item["source"] == REPORT_SOURCE]
        # IPython runs no hook for a cell that it cannot transform, so nothing was accessed.
        report = reports[-1] if reports else Report()
        outputs: list[Output] = cell.outputs
        if report.get("error_outputs"):
            outputs = [output for output in outputs if output["output_type"] != "error"]
            outputs += report["error_outputs"]
        for output in outputs:
            if output.get("name") == "stderr":  # a warning names the file that raised it
                output["text"] = _shorten_paths(output["text"], str(job.working_directory))
        dependencies = list(map(Dependency._make, report.get("dependencies", [])))
        implementations = report.get("implementations", {})
        yield TaskResult(outputs, dependencies, implementations, reply["written_paths"])


def _shorten_paths(text: str, working_directory: str) -> str:
    """Remove the directories of the instructor's computer from the paths in ``text``."""
    for directory in sorted([working_directory, *sys.path], key=len, reverse=True):
        if os.path.isabs(directory) and os.path.dirname(directory) != directory:
            text = text.replace(directory + os.sep, "")
    return text
