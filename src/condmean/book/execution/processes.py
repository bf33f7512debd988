"""Start a worker process for a page, collect its results, and report its death."""

from __future__ import annotations

import multiprocessing
import os
import tempfile
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING

from condmean.book.execution.worker import PRELOAD_MODULE, Job, TaskResult, run_job

if TYPE_CHECKING:
    from multiprocessing.context import ForkServerContext, SpawnContext

CELL_TIMEOUT_SECONDS = 600
EXIT_TIMEOUT_SECONDS = 5
WARM_UP_MODULE = "condmean.book.execution.warm_up"
CRASH_REMEDY = "Look for a call that exits the process or exhausts its memory"
WORKER_ENVIRONMENT = {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}


class WorkerError(Exception):
    """A worker died or timed out, so the rest of its page was not run."""


def start_worker_context() -> ForkServerContext | SpawnContext:
    """Return the context that starts workers. A fork server preloads in the background.

    Python defaults to spawn on Windows, and on macOS, where a fork after importing pyplot is
    unsafe. The build has threads, so it never forks itself.
    """
    os.environ.update(WORKER_ENVIRONMENT)
    default_method = multiprocessing.get_all_start_methods()[0]
    if (multiprocessing.get_start_method(allow_none=True) or default_method) == "spawn":
        return multiprocessing.get_context("spawn")
    from multiprocessing import forkserver  # not usable on Windows

    forkserver.set_forkserver_preload(
        ["__main__", PRELOAD_MODULE, WARM_UP_MODULE, run_job.__module__]
    )
    forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")


def run_in_worker(job: Job) -> tuple[list[TaskResult], WorkerError | None]:
    """Return the results of the tasks that finished, and the error that stopped the next one."""
    context = start_worker_context()
    receiver, sender = context.Pipe(duplex=False)
    results: list[TaskResult] = []
    with receiver, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        process = context.Process(target=run_job, args=(job, directory, sender), daemon=True)
        with sender:
            process.start()
        try:
            for _ in job.tasks:
                results.append(_receive_result(receiver, process))
        except WorkerError as error:
            return results, error
        finally:
            process.kill()  # a thread that a cell started could keep it alive
            process.join()
    return results, None


def _receive_result(receiver: Connection, process: BaseProcess) -> TaskResult:
    """Wait for the next result, or raise :class:`WorkerError`."""
    try:
        if not wait([receiver, process.sentinel], CELL_TIMEOUT_SECONDS):
            raise create_timeout_error()
        if receiver.poll():
            result: TaskResult = receiver.recv()
            return result
    except EOFError, OSError:  # Windows raises BrokenPipeError for a closed pipe
        pass
    process.join(EXIT_TIMEOUT_SECONDS)
    raise WorkerError(f"Python crashed with exit code {process.exitcode}. {CRASH_REMEDY}")


def create_timeout_error() -> WorkerError:
    """Return the error for a cell that has run for ``CELL_TIMEOUT_SECONDS``."""
    return WorkerError(
        f"the code did not finish in {CELL_TIMEOUT_SECONDS} seconds. "
        "Look for an endless loop, or reduce the size of the computation"
    )
