"""Mark right and wrong answers to every exercise of the book that has a marking cell."""

import ast
import builtins
import contextlib
import functools
import io
from fractions import Fraction
from typing import NamedTuple
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from condmean import practice
from condmean.practice._homework import Grader, evaluate_answer
from tests.support.sources import PAGES, read_code_cells

# An exercise with many right answers lists here the variants of its solution that are right too.
ALSO_RIGHT = {
    # These examples stay valid with the states renamed, or with other probabilities.
    "classes-ex-half": {"states reversed", "perturbed"},
    "periods-ex-three": {"states reversed", "perturbed"},
    "skipping-ex-refused": {"reversed", "states reversed", "perturbed"},
    # Only the first stopping times, or the first records, are prescribed.
    "estimator-ex-design": {"padded"},
    "remarks-ex-subsequence": {"padded"},
    # Reversed or lengthened, these series are further examples.
    "step-1-ex-word": {"reversed"},
    "step-2-ex-sharp": {"padded", "perturbed", "reversed"},
    "step-3-ex-direction": {"padded", "reversed"},
    "step-5-ex-apart": {"padded", "reversed"},
    # Each of these asks for an inequality, which a small change preserves.
    "forecasting-lab-ex-units": {"perturbed", "doubled"},
    "step-6-failure-ex-edge": {"perturbed", "doubled"},
    # A time that preserves the distribution still does so one step later.
    "step-1-ex-other": {"perturbed"},
}

MALFORMED_ANSWERS = [None, "0,667", "no idea", float("nan"), object(), [[]], [None], {"key": "x"}]
INTERNAL_ERROR_PHRASES = ["object is not", "operand", "attribute", "unpack", "unhashable", "index"]


class Exercise(NamedTuple):
    label: str
    earlier_cells: list
    cells: list  # from the marking cell to the next one


class SolutionFound(BaseException):
    """Stops a solution cell at its call of ``verify``."""


def get_tags(cell):
    return cell.metadata.get("tags", [])


def find_exercises():
    exercises = {}
    for cells in map(read_code_cells, PAGES):
        starts = [index for index, cell in enumerate(cells) if "marking" in get_tags(cell)]
        for start, end in zip(starts, [*starts[1:], len(cells)], strict=False):
            label = cells[start].metadata["id"].removesuffix("-marking")
            exercises[label] = Exercise(label, cells[:start], cells[start:end])
    return exercises


EXERCISES = find_exercises()
for_every_exercise = pytest.mark.parametrize("label", EXERCISES)


def run_cell(cell, namespace):
    with contextlib.redirect_stdout(io.StringIO()):
        exec(cell.source, namespace)


@functools.cache
def run_marking_cell(label):
    namespace = {}
    run_cell(EXERCISES[label].cells[0], namespace)
    return namespace


def run_until_verify(cells, namespace):
    def stop_at_solution(question, solution):
        raise SolutionFound(question, solution)

    with mock.patch.object(practice.Question, "verify", stop_at_solution):
        try:
            for cell in cells:
                run_cell(cell, namespace)
        except SolutionFound as found:
            return found.args
    pytest.fail("the solution must pass its answer to verify or show_solution")


def import_page_modules(exercise):
    namespace = {}
    for statement in ast.parse(exercise.earlier_cells[0].source).body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            exec(ast.unparse(statement), namespace)
    return namespace


@functools.cache
def find_solution(label):
    """Return the question and the book's solution. Earlier cells run only if they are needed."""
    exercise = EXERCISES[label]
    namespace = import_page_modules(exercise) | run_marking_cell(label)
    with contextlib.suppress(NameError):
        return run_until_verify(exercise.cells[1:], namespace)
    for cell in exercise.earlier_cells:
        if not {"figure", "raises-exception"} & set(get_tags(cell)):
            run_cell(cell, namespace)
            with contextlib.suppress(NameError):
                return run_until_verify(exercise.cells[1:], namespace)
    pytest.fail("the solution uses a name that the page does not define")


def map_entries(function, value):
    if isinstance(value, list):
        return [map_entries(function, entry) for entry in value]
    return function(value)


def parse_solution(question, solution):
    parsed = question.form.parse(solution)
    return map_entries(lambda x: Fraction(x) if isinstance(x, Fraction) else x, parsed)


def list_sequence_spellings(entries):
    as_text = map_entries(str, entries)
    spellings = [entries, tuple(entries), np.array(entries, dtype=object), as_text, str(as_text)]
    spellings.append(str(as_text).replace("'", ""))
    if not any(isinstance(entry, str) for entry in entries):
        floats = map_entries(float, entries)
        spellings += [floats, np.array(floats), sp.Matrix(entries)]
    return spellings


def list_spellings(form, solution, value):
    """Return the ordinary ways to type a right answer."""
    match form:
        case practice.Number() | practice.Integer():
            return [
                value,
                float(value),
                f" {value} ",
                sp.sympify(value),
                np.float64(value),
                [value],
            ]
        case practice.Vector():
            by_label = dict(reversed(list(zip(form.states, value, strict=True))))
            spellings = [by_label, pd.Series(by_label), ", ".join(map(str, value))]
            return [*spellings, sp.Matrix([value]), *list_sequence_spellings(value)]
        case practice.Matrix():
            states = list(form.states or range(len(value)))
            frame = pd.DataFrame(value, index=states, columns=states).iloc[::-1, ::-1]
            text = "; ".join(" ".join(map(str, row)) for row in value)
            return [frame, frame.to_dict("index"), text, *list_sequence_spellings(value)]
        case practice.List():
            return [pd.Series(value), " ".join(map(str, value)), *list_sequence_spellings(value)]
        case practice.Word():
            return [value.lower(), list(value), " ".join(value), np.array(list(value))]
        case practice.Set():
            return [list(value), tuple(value), frozenset(value), np.array(list(value)), str(value)]
        case practice.Partition():
            lists = [list(part) for part in reversed(value)]
            return [value, lists, set(map(frozenset, value)), str(lists)]
        case practice.JointDistribution():
            floats = {tuple(map(float, key)): float(mass) for key, mass in value.items()}
            return [value, floats, list(value.items()), pd.Series(floats), str(floats)]
        case practice.Formula():
            plain = value.xreplace({symbol: sp.Symbol(symbol.name) for symbol in form.symbols})
            return [value, plain, str(value).replace("**", "^"), sp.Lambda(form.symbols, value)]
        case practice.Function() if not callable(solution):
            formula = practice.Formula(sp.Symbol(form.variable)).parse(solution)
            return [formula, value, lambda x: float(value(x))]
        case practice.Function():
            return [value, lambda x: float(value(x))]
    pytest.fail(f"add the spellings of {type(form).__name__} to this test")


def list_wrong_answers(form, value):
    """Return perturbed, padded, permuted and trivial answers, by name."""
    match form:
        case practice.Number():
            variants = {"perturbed": value + Fraction(1, 50), "doubled": 2 * value}
            return variants | {"padded": [value, value], "zero": 0, "one": 1}
        case practice.Integer():
            variants = {"above": value + 1, "below": value - 1, "fractional": value + 0.5}
            return variants | {"padded": [value, value], "zero": 0, "one": 1}
        case practice.Vector():
            return {
                "perturbed": [value[0] + Fraction(1, 50), *value[1:]],
                "doubled": [2 * entry for entry in value],
                "padded": [*value, 0],
                "shortened": value[:-1],
                "rotated": [*value[1:], value[0]],
                "labels rotated": pd.Series([*value[1:], value[0]], index=list(form.states)),
                "zero": [0] * len(value),
                "uniform": [Fraction(1, len(value))] * len(value),
            }
        case practice.Matrix():
            size = len(value)
            moved = [entry / 2 for entry in value[0]]
            moved[-1] += Fraction(1, 2)
            return {
                "perturbed": [moved, *value[1:]],
                "doubled": map_entries(lambda entry: 2 * entry, value),
                "padded": [[*row, 0] for row in value],
                "shortened": value[:-1],
                "reversed": value[::-1],
                "states reversed": [row[::-1] for row in value[::-1]],
                "identity": np.eye(size, dtype=int).tolist(),
                "uniform": [[Fraction(1, size)] * size] * size,
            }
        case practice.List():
            other = 1 if value[1] == 0 else 0
            return {
                "perturbed": [value[0], other, *value[2:]],
                "padded": [*value, value[0]],
                "shortened": value[:2],
                "reversed": value[::-1],
                "constant": [value[0]] * len(value),
                "empty": [],
            }
        case practice.Word():
            return {"padded": value + value[0], "shortened": value[1:], "sorted": sorted(value)}
        case practice.Set():
            others = [state for state in form.states if state not in value]
            variants = {"padded": [*value, *others[:1]], "shortened": list(value)[1:]}
            return variants | {"complement": others, "empty": [], "everything": list(form.states)}
        case practice.Partition():
            variants = {"padded": [*value, []], "repeated": [*value, value[0]], "empty": []}
            return variants | {"shortened": value[1:], "merged": [set().union(*value)]}
        case practice.JointDistribution():
            first = next(iter(value))
            return {
                "perturbed": value | {first: value[first] + Fraction(1, 50)},
                "padded": {(*outcome, 0): mass for outcome, mass in value.items()},
                "constant": {first: 1},
                "empty": {},
            }
        case practice.Formula():
            return {"perturbed": value + 1, "doubled": 2 * value, "zero": 0, "one": 1}
        case practice.Function():
            return {
                "perturbed": lambda x: value(x) + 1,
                "doubled": lambda x: 2 * value(x),
                "padded": lambda x: [value(x), 0],
                "zero": lambda x: 0,
                "one": 1,
            }
    pytest.fail(f"add the wrong answers of {type(form).__name__} to this test")


def test_every_answer_cell_has_a_marking_cell_with_a_name_of_its_own():
    assert len(EXERCISES) >= 63
    for cells in map(read_code_cells, PAGES):
        answer_ids = [cell.metadata["id"] for cell in cells if "answer" in get_tags(cell)]
        labels = [answer_id.removesuffix("-answer") for answer_id in answer_ids]
        assert set(labels) <= set(EXERCISES)
        names = [list(run_marking_cell(label))[-1] for label in labels]
        assert len(set(names)) == len(names)


@for_every_exercise
def test_marking_cell_is_self_contained(label):
    """It runs in an empty namespace, here and in every other test, and binds only two names."""
    _, function_name, variable_name = run_marking_cell(label)
    assert function_name in ("create_question", "create_drill")
    assert variable_name.endswith(("_question", "_drill"))
    tree = ast.parse(EXERCISES[label].cells[0].source)
    assert not any(isinstance(node, ast.Lambda | ast.Global) for node in ast.walk(tree))


@for_every_exercise
def test_unedited_answer_cell_waits(label):
    namespace = dict(run_marking_cell(label))
    for cell in EXERCISES[label].cells[1:]:
        if "answer" in get_tags(cell):
            *statements, call = ast.parse(cell.source).body
            exec(ast.unparse(statements), namespace)
            assert eval(ast.unparse(call), namespace).verdict == "waiting"
            return
        run_cell(cell, namespace)
    pytest.fail("the marking cell has no answer cell")


@for_every_exercise
def test_every_spelling_of_the_solution_is_right(label):
    question, solution = find_solution(label)
    value = parse_solution(question, solution)
    for spelling in [solution, *list_spellings(question.form, solution, value)]:
        feedback = question.answer(spelling)
        assert feedback.verdict == "right", f"{spelling!r}\n{feedback!r}"


@for_every_exercise
def test_perturbed_padded_permuted_and_trivial_answers_fail(label):
    question, solution = find_solution(label)
    value = parse_solution(question, solution)
    accepted = set()
    for name, attempt in list_wrong_answers(question.form, value).items():
        is_solution = type(attempt) in (list, int) and attempt == value
        if not is_solution and question.answer(attempt).verdict == "right":
            accepted.add(name)
    assert accepted <= ALSO_RIGHT.get(label, set())


@for_every_exercise
def test_malformed_answer_is_told_the_expected_form(label):
    question, _ = find_solution(label)
    for attempt in MALFORMED_ANSWERS:
        feedback = question.answer(attempt)
        assert feedback.verdict == "wrong"
        assert question.form.describe() in feedback.note
        assert not any(phrase in repr(feedback) for phrase in INTERNAL_ERROR_PHRASES)


@pytest.mark.parametrize(
    "label", [label for label in EXERCISES if "create_drill" in EXERCISES[label].cells[0].source]
)
def test_drill_solution_follows_the_drill_number(label):
    exercise = EXERCISES[label]
    drill = list(run_marking_cell(label).values())[-1]
    statements = set()
    for drill_number in range(10):
        problem = drill.draw_problem(drill_number)
        assert problem.statement == drill.draw_problem(drill_number).statement
        statements.add(problem.statement)
        namespace = import_page_modules(exercise) | run_marking_cell(label)
        with mock.patch.object(practice.Drill, "draw_problem", return_value=problem):
            question, solution = run_until_verify(exercise.cells[1:], namespace)
        assert question is problem.question
        assert problem.answer(solution).verdict == "right"
    assert len(statements) >= 5


@pytest.mark.parametrize(
    ("label", "attempt", "verdict"),
    [
        ("balance-ex-queue", {0: 8 / 15, 1: 4 / 15, 2: 2 / 15, 3: 1 / 15}, "right"),
        ("balance-ex-queue", [0.53, 0.27, 0.13, 0.07], "close"),
        ("stationary-ex-shop", [0.428571, 0.571429], "close"),
        ("stationary-ex-shop", sp.Matrix([3, 4]) / 7, "right"),
        ("stationary-ex-shop", [0.5, 0.5], "wrong"),
        ("stationary-ex-design", [[0, 0.666, 0.333], [1, 0, 0], [1, 0, 0]], "close"),
        ("step-6-failure-ex-quiet", 0.1975, "close"),
        ("step-6-failure-ex-quiet", 0.5, "wrong"),
        ("skipping-ex-exception", "14.45%", "close"),
        ("exit-times-ex-cube", ["7", "9", "10"], "right"),
        ("exit-times-ex-cube", [7, 9, 10, 99], "wrong"),
        ("stationarity-ex-marginals", {(0, 0, 0): 0.5, (1, 2, 3): 0.5}, "wrong"),
        ("classes-ex-sort", [[2, 5], [4, 6], []], "wrong"),
        ("chains-ex-formula", 3 * (1 - sp.Rational(5, 12) ** sp.Symbol("m")) / 7, "right"),
        ("chains-ex-formula", "0.42857 * (1 - 0.41667^m)", "close"),
        ("recurrence-ex-bent", lambda u: 1 - np.sqrt(1 - 4 * u * (1 - u)), "right"),
        ("recurrence-ex-time-zero", np.inf, "wrong"),
        ("borel-cantelli-ex-runs", lambda n: np.floor(np.log2(n)), "right"),
    ],
)
def test_verdict_of_a_typical_answer(label, attempt, verdict):
    question, _ = find_solution(label)
    assert question.answer(attempt).verdict == verdict


@for_every_exercise
def test_solution_is_right_when_handed_in(label, monkeypatch):
    """An answer is marked from its encoding, and a function from its recorded calls."""
    monkeypatch.setattr(builtins, "handed_in", find_solution(label), raising=False)
    task = {"setup": [], "template": "handed_in[0].answer(...)", "earlier": []}
    task["code"] = "handed_in[0].answer(handed_in[1])"
    grader = Grader()
    assert grader.prepare(task)
    assert grader.mark_evaluated(task, evaluate_answer(task))["verdict"] == "right"
