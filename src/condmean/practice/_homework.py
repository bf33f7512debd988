"""Mark a submitted answer cell, in two interpreters. The marking page calls this module.

``evaluate_answer`` runs a student's code in a disposable interpreter, and returns only the value
that the code passes to ``Question.answer``. A ``Grader``, in an interpreter that never runs a
student's code, marks that value. A function is transferred as the results that it gave.
"""

from __future__ import annotations

import ast
import builtins
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypedDict

from condmean._runtime.names import find_names, select_required_cells
from condmean._runtime.runner import Namespace, run_cell
from condmean._runtime.state import PAGE_MODULE_NAME, Snapshot, find_reachable
from condmean.practice._feedback import Feedback
from condmean.practice._question import Question
from condmean.practice._serialization import (
    Encoded,
    UnsupportedTypeError,
    decode_value,
    encode_value,
    is_sympy_object,
)

MAX_DETAIL_LENGTH = 2_000  # characters
# An expression made of these nodes can name no variable and call no function.
LITERAL_NODES = (
    *(ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict),
    *(ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Load),
)


class Task(TypedDict):
    """One answer cell of one submission."""

    setup: list[str]  # the assignment's cells that precede it
    template: str  # the assignment's code for the cell
    earlier: list[str]  # the cells that precede it, as the student has edited or added them
    code: str


class Mark(TypedDict):
    """A verdict of ``Feedback``, or "error" if the code raised, and its explanation."""

    verdict: str
    detail: str


class _Call(NamedTuple):
    """A call of ``Question.answer``."""

    question: Question
    arguments: list[object]


def evaluate_answer(task: Task) -> str:
    """Run a student's code, and return its answer or its error as JSON."""
    namespace = _run_setup(task["earlier"], task["code"], task["setup"])
    with _capture_calls() as calls:
        if error := _find_error(task["code"], namespace):
            return json.dumps({"error": error})
    if not calls:
        return json.dumps({"error": "the cell does not call answer(...)"})
    arguments = calls[-1].arguments
    try:
        if len(arguments) == 1 and (function := _get_function(arguments[0])):
            return json.dumps({"calls": _record_calls(task, function)})
        return json.dumps({"arguments": encode_value(arguments)})
    except UnsupportedTypeError as error:
        return json.dumps({"unsupported": str(error)})


class Grader:
    """Marks answers against the assignment's own questions."""

    def __init__(self) -> None:
        self._questions: dict[tuple[str, ...], tuple[Question, Snapshot]] = {}

    def prepare(self, task: Task) -> bool:
        """Run the assignment's cells, and return whether the unedited cell answers a question."""
        if _get_key(task) not in self._questions:
            question, namespace = _create_question(task)
            if question is None:
                return False
            # A property may draw random numbers, which must not depend on earlier submissions.
            state = find_reachable([question], namespace).objects.values()
            self._questions[_get_key(task)] = (question, Snapshot(namespace, state))
        return True

    def mark_literal(self, task: Task) -> Mark | None:
        """Mark an answer that consists of constants and arithmetic. Return None for any other."""
        arguments = _find_literal_arguments(task)
        if arguments is None:
            return None
        try:
            values = [
                eval(compile(ast.Expression(node), "answer", "eval"), {}) for node in arguments
            ]
            return self._mark_values(task, values)
        except Exception as error:  # such as 1 / 0
            return _create_mark("error", f"{type(error).__name__}: {error}")

    def mark_evaluated(self, task: Task, result: str) -> Mark:
        """Mark a result of ``evaluate_answer``, which the student's code may have forged."""
        try:
            match json.loads(result):
                case {"arguments": ["list", *arguments]}:
                    return self._mark_values(task, list(map(decode_value, arguments)))
                case {"calls": calls}:
                    return self._mark_values(task, [_create_replay(calls)])
                case {"error": str(message)}:
                    return _create_mark("error", message)
                case {"unsupported": str(description)}:
                    raise UnsupportedTypeError(description)
        except UnsupportedTypeError as error:
            return _create_mark("undecided", f"The answer cannot be marked, as it holds {error}.")
        except _ReplayError:
            return _create_mark(
                "undecided", "The function's recorded calls are not the expected ones."
            )
        except Exception as error:  # the data can be anything
            return _create_mark("error", f"the answer cannot be read: {type(error).__name__}")
        return _create_mark("error", "the code returned no answer")

    def _mark_values(self, task: Task, arguments: list[object]) -> Mark:
        """Pass ``arguments`` to the assignment's question, and undo what that changes."""
        question, snapshot = self._questions[_get_key(task)]
        try:
            feedback = question.answer(*arguments)
        finally:
            snapshot.restore()
        return _create_mark(feedback.verdict, repr(feedback))


def create_dispatcher() -> Callable[[str, str], str]:
    """Return a function that calls a method by name, with its arguments and its result as JSON."""
    grader = Grader()
    methods: dict[str, Callable[..., object]] = {
        "evaluateAnswer": evaluate_answer,
        "prepare": grader.prepare,
        "markLiteral": grader.mark_literal,
        "markEvaluated": grader.mark_evaluated,
    }

    def call_method(name: str, arguments: str) -> str:
        return json.dumps(methods[name](*json.loads(arguments)))

    return call_method


class _ReplayError(BaseException):
    """The marking code made a call that was not recorded. A property cannot catch it."""


def _create_question(task: Task) -> tuple[Question | None, Namespace]:
    """Return the question that the unedited cell answers, if it runs here, and its namespace."""
    if ".answer(" not in task["template"]:
        return None, {}
    namespace = _run_setup(task["setup"], task["template"], task["setup"])
    with _capture_calls() as calls:
        run_cell(task["template"], namespace, formats=())
    return (calls[-1].question if calls else None), namespace


def _get_key(task: Task) -> tuple[str, ...]:
    """Return the code that determines the task's question."""
    return (*task["setup"], task["template"])


def _create_mark(verdict: str, detail: str) -> Mark:
    """Return a mark whose ``detail`` has a bounded length."""
    return {"verdict": verdict, "detail": detail[:MAX_DETAIL_LENGTH]}


def _run_setup(cells: list[str], code: str, assignment_cells: list[str]) -> Namespace:
    """Run the ``cells`` that ``code`` needs, and any of ``assignment_cells`` after the first."""
    required_indices = select_required_cells(cells, find_names(code).reads)
    first_index = min(required_indices, default=len(cells))
    namespace: Namespace = {"__name__": PAGE_MODULE_NAME}
    with _capture_calls():
        for index in range(first_index, len(cells)):
            if index in required_indices or cells[index] in assignment_cells:
                run_cell(cells[index], namespace, formats=())  # an unfinished answer may raise
    return namespace


def _find_error(code: str, namespace: Namespace) -> str | None:
    """Run a cell, and return the traceback of its exception, if it raises one."""
    for output in run_cell(code, namespace, formats=()):
        if output["output_type"] == "error":
            return "\n".join(output["traceback"])
    return None


@contextmanager
def _capture_calls() -> Iterator[list[_Call]]:
    """Make ``Question.answer`` record its arguments, and mark nothing."""
    calls: list[_Call] = []

    def record_call(self: Question, attempt: object = ..., *more: object) -> Feedback:
        calls.append(_Call(self, [attempt, *more]))
        return Feedback("waiting")

    original = Question.answer
    Question.answer = record_call  # type: ignore[method-assign]
    try:
        yield calls
    finally:
        Question.answer = original  # type: ignore[method-assign]


def _find_literal_arguments(task: Task) -> list[ast.expr] | None:
    """Return the arguments of the cell's final ``answer(...)``, if nothing else has to run."""
    try:
        *statements, last_statement = ast.parse(task["code"]).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    template_statements = ast.parse(task["template"]).body[:-1]
    if statements and list(map(ast.dump, statements)) != list(map(ast.dump, template_statements)):
        return None
    match last_statement:
        case ast.Expr(ast.Call(ast.Attribute(attr="answer"), arguments, [])):
            nodes = [node for argument in arguments for node in ast.walk(argument)]
            if all(isinstance(node, LITERAL_NODES) for node in nodes):
                return arguments
    return None


def _get_function(value: object) -> Callable[..., object] | None:
    """Return ``value`` if it is a function. A sympy symbol is callable, but is none."""
    return value if callable(value) and not is_sympy_object(value) else None


def _describe_arguments(arguments: tuple[object, ...]) -> str:
    """Return text that is equal for equal arguments in two interpreters."""
    return re.sub(r" at 0x\w+", "", repr(arguments))[:200]


def _record_calls(task: Task, function: Callable[..., object]) -> list[list[Encoded]]:
    """Mark ``function``, and return the arguments and the outcome of each call that this makes."""
    calls: list[list[Encoded]] = []
    unsupported_errors = []

    def call_function(*arguments: object) -> object:
        description = _describe_arguments(arguments)
        try:
            encoded = encode_value(function(*arguments))
        except UnsupportedTypeError as error:
            unsupported_errors.append(error)
            raise
        except Exception as error:
            names = [base.__name__ for base in type(error).__mro__ if base.__module__ == "builtins"]
            calls.append([description, "raise", names[0]])
            raise
        calls.append([description, "return", encoded])
        return decode_value(encoded)

    question, _ = _create_question(task)  # not the student's copy, which may have been edited
    assert question is not None, "Grader.prepare has found it"
    question.answer(call_function)
    if unsupported_errors:
        raise unsupported_errors[0]
    return calls


def _create_replay(calls: list[list[Encoded]]) -> Callable[..., object]:
    """Return a function that repeats the recorded ``calls``."""
    remaining_calls = iter(calls)

    def replay_call(*arguments: object) -> object:
        description, outcome, data = next(remaining_calls, (None, None, None))
        if description != _describe_arguments(arguments):
            raise _ReplayError
        if outcome == "return":
            return decode_value(data)
        error_class = getattr(builtins, str(data), None)
        is_exception = isinstance(error_class, type) and issubclass(error_class, Exception)
        raise error_class if error_class and is_exception else RuntimeError

    return replay_call
