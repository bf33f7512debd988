"""The code that runs inside a worker process: the tasks of one page, in order."""

from __future__ import annotations

import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import NamedTuple

from condmean._runtime.runner import Output, run_cell
from condmean.book.execution.call_tracing import trace_implementations
from condmean.book.execution.dependencies import Dependency, DependencyRecorder

PRELOAD_MODULE = "condmean.book.execution.preload"
REPORT_SOURCE = "condmean"  # marks the payload in which a Jupyter kernel reports on a task


class Task(NamedTuple):
    """The code of a cell, or the expression of an ``{eval}`` role."""

    code: str
    inline: bool = False  # it is an {eval} expression
    raises: bool = False  # it is tagged raises-exception

    @property
    def statements(self) -> str:
        """The code to run. An expression is printed."""
        return f"print(({self.code}), end='')" if self.inline else self.code


class Job(NamedTuple):
    """Everything that determines a page's outputs, apart from the library and the files read."""

    tasks: list[Task]
    figure_formats: Sequence[str]
    working_directory: str | None  # that of a Jupyter kernel; None for a worker, in an empty one
    watched_directory: str | None = None  # where to look for the files that each task writes


class TaskResult(NamedTuple):
    """The outputs of one task, and the files that it accessed."""

    outputs: list[Output]
    dependencies: list[Dependency]
    implementations: dict[str, list[str]]  # see call_tracing.py
    written_paths: Sequence[str] = ()  # under the job's watched_directory


def run_job(job: Job, temporary_directory: str, connection: Connection) -> None:
    """Run the tasks in one namespace, and send each :class:`TaskResult` to ``connection``."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    importlib.import_module(PRELOAD_MODULE)  # already imported under forkserver
    gc.freeze()  # traversing the libraries' objects would copy their shared memory pages
    gc.set_threshold(100_000)
    recorder = _prepare_environment(job, temporary_directory)

    namespace: dict[str, object] = {"__name__": "__main__"}
    for task in job.tasks:
        with trace_implementations() as implementations:
            if task.inline:
                outputs = run_cell(task.statements, namespace, "eval")
            else:
                outputs = run_cell(task.statements, namespace, "cell", job.figure_formats)
        connection.send(TaskResult(outputs, recorder.take_dependencies(), implementations))


def _prepare_environment(job: Job, temporary_directory: str) -> DependencyRecorder:
    """Enter the temporary directory, and start recording the files that the page reads."""
    matplotlib_settings = os.path.abspath(sys.modules["matplotlib"].matplotlib_fname())
    os.chdir(temporary_directory)
    sys.path.insert(0, os.getcwd())  # as in Jupyter, a module that a cell writes can be imported
    # Bytecode is validated by size and whole seconds, so it can hide a quick edit to a module.
    sys.dont_write_bytecode = True

    recorder = DependencyRecorder(temporary_directory)
    recorder.record("content", matplotlib_settings)
    for task in job.tasks:
        recorder.record_quoted_paths(task.code)
    recorder.install()
    return recorder


def _exit_with_parent() -> None:
    """Exit when the build does, so that a killed build leaves no endless loop running."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
