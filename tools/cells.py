"""Run a page's cells in a forked process, without Sphinx and without rendering figures."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.pool import ThreadPool

from condmean._runtime.runner import run_cell
from condmean.book.execution.processes import WARM_UP_MODULE
from condmean.book.execution.worker import PRELOAD_MODULE
from condmean.book.pages import Page, read_notebook

type Namespace = dict[str, object]


@dataclass(frozen=True)
class Cell:
    """The source of a code cell, and its tags."""

    source: str
    tags: list[str]


@dataclass(frozen=True)
class Failure:
    """The class name and the message of a cell's error."""

    error_name: str
    message: str


def preload_libraries() -> None:
    """Import what cells use, so that each forked process starts with it."""
    os.environ["MPLBACKEND"] = "agg"
    import_module(PRELOAD_MODULE)
    import_module(WARM_UP_MODULE)
    gc.freeze()  # as in the build's workers
    gc.set_threshold(100_000)


def read_cells(page: Page) -> list[Cell]:
    """Return a page's code cells."""
    cells = [cell for cell in read_notebook(page.path).cells if cell.cell_type == "code"]
    return [Cell(cell.source, cell.metadata.get("tags", [])) for cell in cells]


def execute_cell(cell: Cell, namespace: Namespace) -> Failure | None:
    """Run a cell, and return what would make it fail the build, if anything."""
    outputs = run_cell(cell.source, namespace, formats=())
    errors = [output for output in outputs if output["output_type"] == "error"]
    if "raises-exception" in cell.tags:
        return None if errors else Failure("MissingError", "the cell did not raise")
    if errors:
        return Failure(errors[0]["ename"], errors[0]["evalue"])
    for output in outputs:
        if output.get("name") == "stderr":
            return Failure("Warning", output["text"])
    return None


def call_in_fork[Job, Result](function: Callable[[Job], Result], job: Job) -> Result | None:
    """Return ``function(job)``, computed in a copy of this process, or None if that dies."""

    def send_result(connection: Connection) -> None:
        connection.send(function(job))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=send_result, args=(sender,))
    process.start()
    multiprocessing.connection.wait([receiver, process.sentinel])
    result = receiver.recv() if receiver.poll() else None
    process.join()
    return result


def map_in_forks[Job, Result](
    function: Callable[[Job], Result], jobs: Iterable[Job]
) -> Iterator[Result | None]:
    """Apply ``call_in_fork`` to the jobs in order, with one process for each core."""
    with ThreadPool(os.process_cpu_count()) as pool:
        yield from pool.imap(lambda job: call_in_fork(function, job), jobs)
