"""The browser's Python session: run a page's cells, report their effects, and undo them."""

from __future__ import annotations

import ast
import importlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from types import FunctionType, ModuleType
from typing import Literal

import numpy as np

from condmean._runtime.magics import remove_ignored_magics
from condmean._runtime.names import CellNames, find_names
from condmean._runtime.runner import Namespace, Output, run_cell
from condmean._runtime.state import PAGE_MODULE_NAME, Snapshot, find_reachable

MAX_STREAMED_LENGTH = 20_000  # characters of a running cell's output that reach the page


@dataclass
class Request:
    """One cell to run, in the state that the first ``depth`` requests left."""

    depth: int
    name: str  # in tracebacks
    code: str
    original: str  # the book's code for the cell
    # "effects" runs a figure cell without drawing, and only if it changes one of `live_names`.
    # "skip" runs nothing, and only reports what the cell would change.
    mode: Literal["run", "effects", "skip"] = "run"
    live_names: list[str] = field(default_factory=list)  # the names that later cells read
    hides_names: bool = False  # empty the namespace first, until this request is rolled back
    # No edit influences the cell, so the costly search for what it changes waits for an error.
    is_book_result: bool = False


@dataclass
class Result:
    """What a request produced."""

    outputs: list[Output]
    # The names whose values may differ from the book's if the cell's code or inputs do.
    # None stands for every name.
    changed_names: list[str] | None
    omitted_names: list[str]  # the names that lack their true values because of `mode`
    # How to return to the state before the cell: by `depth`, from depth 0, or in a new process.
    undo: Literal["rollback", "replay", "restart"]
    is_finished: bool = False  # every statement ran, except perhaps a final expression


class Kernel:
    """A namespace with a stack of snapshots, so that a rerun cell sees no later cell's changes.

    Parameters
    ----------
    plot_module_name
        The module whose functions do nothing in the mode "effects".
    on_print
        Called with the standard output of a cell while it runs.
    """

    def __init__(self, plot_module_name: str, on_print: Callable[[str], object]) -> None:
        self._plot_module_name = plot_module_name
        self._on_print = on_print
        self._streamed_length = 0
        self._namespace: Namespace = {"__name__": PAGE_MODULE_NAME}
        self._snapshots: list[Snapshot] = []

    def analyze_json(self, sources: str) -> str:
        """Return the global names of each cell in the JSON list ``sources``, as JSON."""
        return json.dumps([find_names(source).to_json() for source in json.loads(sources)])

    def run_json(self, request: str) -> str:
        """Call ``run`` with a request in JSON, and return the result in JSON."""
        return json.dumps(vars(self.run(Request(**json.loads(request)))))

    def run(self, request: Request) -> Result:
        """Roll back to ``request.depth``, and run the request's cell."""
        while len(self._snapshots) > request.depth:
            self._snapshots.pop().restore()

        bindings = dict(self._namespace)
        if request.hides_names:
            self._namespace.clear()
            self._namespace["__name__"] = PAGE_MODULE_NAME

        names = find_names(request.code)
        book_names = find_names(request.original)
        # The book's code counts too: an edit that deletes `rng.random()` changes `rng`.
        inputs = (names.reads | book_names.reads) & self._namespace.keys()
        reachable = find_reachable([self._namespace[name] for name in inputs], self._namespace)
        snapshot = Snapshot(self._namespace, reachable.objects.values())
        snapshot.bindings = bindings
        self._snapshots.append(snapshot)

        bound_names = names.binds | book_names.binds
        changed_names = set(bound_names)
        if not request.is_book_result:
            changed_names |= self._find_dependents(bound_names, set(reachable.objects))
        is_opaque = names.is_opaque or book_names.is_opaque
        is_needed = is_opaque or not changed_names.isdisjoint(request.live_names)
        if request.mode == "skip" or (request.mode == "effects" and not is_needed):
            snapshot.discard_unchanged_arrays()
            skipped_names = sorted(changed_names)
            return Result([], None if is_opaque else skipped_names, skipped_names, "rollback")

        if request.mode == "effects":
            outputs = self._run_without_drawing(request, snapshot)
        else:
            outputs = self._run_cell(request)
        if request.is_book_result and _has_error(outputs):
            changed_names |= self._find_dependents(bound_names, set(reachable.objects))
        is_finished = not _has_error(outputs) or _is_error_in_final_expression(request, outputs)
        if is_finished:
            changed_names -= {name for name, _ in names.imports & book_names.imports}

        result = Result(outputs, sorted(changed_names), self._list_placeholders(), "rollback")
        result.is_finished = is_finished
        if names.is_opaque or not snapshot.is_restorable():
            result.undo = "replay"
        if self._configures_library(names):
            result.undo = "restart"
        if (
            is_opaque
            or result.undo == "restart"
            or self._configures_library(book_names)
            or snapshot.has_global_random_state_changed()
        ):
            result.changed_names = None
        snapshot.discard_unchanged_arrays()
        return result

    def _find_dependents(self, names: set[str], object_ids: set[int]) -> set[str]:
        """Return the variables that reach one of the objects, or a function that uses a name."""
        dependents = set()
        for name, value in self._namespace.items():
            if name != "__builtins__":
                reachable = find_reachable([value], self._namespace)
                if reachable.names & names or reachable.objects.keys() & object_ids:
                    dependents.add(name)
        return dependents

    def _configures_library(self, names: CellNames) -> bool:
        """Return whether a cell changes a setting or an attribute of a module or a class."""
        values = [self._namespace.get(name) for name in names.configures]
        return any(isinstance(value, ModuleType | type | FunctionType) for value in values)

    def _list_placeholders(self) -> list[str]:
        """Return the variables that hold a placeholder in place of a figure's axes."""
        return [name for name, value in self._namespace.items() if _holds_placeholder(value)]

    def _run_cell(self, request: Request) -> list[Output]:
        """Run the request's code, and stream the beginning of what it prints."""
        self._streamed_length = 0
        return run_cell(request.code, self._namespace, request.name, on_print=self._stream_text)

    def _stream_text(self, text: str) -> None:
        """Pass ``text`` to ``on_print`` until the cell has exceeded ``MAX_STREAMED_LENGTH``."""
        if self._streamed_length <= MAX_STREAMED_LENGTH:
            self._on_print(text[: MAX_STREAMED_LENGTH + 1])
            self._streamed_length += len(text)

    def _run_without_drawing(self, request: Request, snapshot: Snapshot) -> list[Output]:
        """Run a figure cell without matplotlib, unless that could leave a different state."""
        with _replace_functions(importlib.import_module(self._plot_module_name)):
            outputs = self._run_cell(request)
        needs_axes = not set(self._list_placeholders()).isdisjoint(request.live_names)
        if not _has_error(outputs) and not needs_axes:
            return []
        snapshot.restore()
        return self._run_cell(request)


class _Placeholder:
    """A replacement for a plotting function and for its result, which does nothing."""

    def __getattr__(self, name: str) -> _Placeholder:
        if name.startswith("__"):  # numpy and pickle probe for protocols
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: object, **options: object) -> _Placeholder:
        for argument in [*arguments, *options.values()]:
            if isinstance(argument, np.random.Generator | FunctionType | Iterator):
                raise TypeError(f"the real function may consume or call {argument!r}")
        return self


def _holds_placeholder(value: object) -> bool:
    """Return whether ``value`` is a placeholder, or a list of them as ``panels`` returns."""
    if isinstance(value, list) and value:
        value = value[0]
    return isinstance(value, _Placeholder)


@contextmanager
def _replace_functions(plot_module: ModuleType) -> Iterator[None]:
    """Replace the functions of ``plot_module`` by placeholders, temporarily."""
    attributes = vars(plot_module)
    originals = {name: value for name, value in attributes.items() if callable(value)}
    placeholder = _Placeholder()
    attributes.update(dict.fromkeys(originals, placeholder))
    attributes["panels"] = lambda n, **options: [placeholder] * n
    attributes["canvas"] = lambda *arguments, **options: nullcontext(placeholder)
    try:
        yield
    finally:
        attributes.update(originals)


def _is_error_in_final_expression(request: Request, outputs: list[Output]) -> bool:
    """Return whether the cell's last statement is an expression, and raised its error."""
    first_frame = outputs[-1]["traceback"][0]
    if not first_frame.startswith(f"{request.name}, line "):  # such as a syntax error
        return False
    statement = ast.parse(remove_ignored_magics(request.code)).body[-1]
    line_numbers = range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
    prefixes = tuple(f"{request.name}, line {number}:" for number in line_numbers)
    return isinstance(statement, ast.Expr) and first_frame.startswith(prefixes)


def _has_error(outputs: list[Output]) -> bool:
    """Return whether ``outputs`` include an exception."""
    return any(output["output_type"] == "error" for output in outputs)
