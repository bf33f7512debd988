"""Test one property of an answer."""

from __future__ import annotations

import math
import traceback
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from numbers import Real
from typing import NamedTuple, cast

from condmean._core.arithmetic import is_expression
from condmean._core.comparison import (
    ShapeError,
    convert_scalar,
    convert_to_truth,
    decide_all,
    decide_relation,
    flatten_entries,
    get_labelled_entries,
    get_listed_entries,
)
from condmean._core.symbolic import UndecidedError
from condmean.practice._numbers import convert_floats_in
from condmean.practice._parsing import BlankAnswerError, FormError

type Property = Callable[..., object]

FLOAT_TOLERANCE = 1e-9  # relative, for a property that computes in floats
ZERO_TOLERANCE = 1e-14  # absolute, where one side is exactly 0


@dataclass(frozen=True, repr=False)
class Equals:
    """The property of being equal to a value, which the feedback never shows.

    Use it where the natural test is to compute the answer by another route.

    Parameters
    ----------
    expected : number, expression, set or table
        The value, computed by the marking code.
    index : int, optional
        For an answer that is a list, the index of the entry to compare, so that each part of a
        problem gets its own feedback. By default the whole answer is compared.

    Examples
    --------
    >>> is_right = cm.practice.Equals(Fraction(2, 3) ** 4)
    >>> question = cm.practice.Question({"it is the probability of four successes": is_right})
    >>> question.answer("1/2")
    Not yet
    no  it is the probability of four successes
    """

    expected: object
    index: int | None = None

    def __call__(self, answer: object) -> tuple[object, object]:
        value = answer if self.index is None else cast("Sequence[object]", answer)[self.index]
        # Inside a list, a single value is not compared with each entry of a table.
        return [value], [self.expected]


class Result(NamedTuple):
    """Whether an answer has a property, with the two sides of an equation or an error."""

    outcome: bool | None
    sides: tuple[object, object] | None = None
    error: str | None = None


def evaluate_property(test: Property, answer: object, tolerance: float) -> Result:
    """Test a property. ``tolerance`` is relative, and is 0 for an answer that is exact."""
    try:
        returned = test(answer)
        if not isinstance(returned, tuple) or len(returned) != 2:
            return Result(_decide_condition(returned))
        left, right = returned
        return Result(decide_equal(left, right, tolerance), (left, right))
    except NotImplementedError as error:
        if _get_origin(error).startswith("sympy."):
            return Result(None)
        raise BlankAnswerError from None  # the body of the reader's function
    except (BlankAnswerError, FormError):
        raise
    except UndecidedError:
        return Result(None)
    except Exception as error:  # an unforeseen answer gets feedback, not a traceback
        is_library_error = isinstance(error, ValueError) and _get_origin(error).startswith(
            "condmean."
        )
        return Result(False, error=str(error) if is_library_error else "")


def decide_equal(left: object, right: object, tolerance: float) -> bool | None:
    """Return whether two values are equal, to within a relative tolerance in each entry."""
    try:
        lefts, rights = flatten_entries(left, right)
    except ShapeError:
        return False
    return decide_all(list(map(_decide_entry, lefts, rights, repeat(tolerance))))


def compute_residuals(left: object, right: object) -> list[float]:
    """Return ``left - right`` in each entry, or NaN where that is not a number."""
    try:
        lefts, rights = flatten_entries(left, right)
    except ShapeError:
        return [math.nan]
    return [_convert_to_float(x) - _convert_to_float(y) for x, y in zip(lefts, rights, strict=True)]


def _decide_entry(left: object, right: object, tolerance: float) -> bool | None:
    """Return whether two single values are equal."""
    left = convert_scalar(left)
    right = convert_scalar(right)
    if isinstance(left, float) or isinstance(right, float):
        return _are_close(left, right, max(tolerance, FLOAT_TOLERANCE))
    if tolerance and _are_close(left, right, tolerance):
        return True
    left = convert_floats_in(left) if is_expression(left) else left
    right = convert_floats_in(right) if is_expression(right) else right
    return decide_relation(left, "=", right)


def _are_close(left: object, right: object, tolerance: float) -> bool:
    """Return whether two numbers agree to within a relative tolerance."""
    left_value = _convert_to_float(left)
    right_value = _convert_to_float(right)
    absolute_tolerance = ZERO_TOLERANCE if left == 0 or right == 0 else 0
    return math.isclose(left_value, right_value, rel_tol=tolerance, abs_tol=absolute_tolerance)


def _convert_to_float(value: object) -> float:
    """Return a number as a float. Return NaN for other values, and for those beyond the range."""
    value = convert_scalar(value)
    if not (isinstance(value, Real) or (is_expression(value) and value.is_number)):
        return math.nan
    try:
        rounded = float(value)
    except (OverflowError, TypeError):
        return math.nan
    return math.nan if rounded == 0 and value != 0 else rounded


def _decide_condition(condition: object) -> bool | None:
    """Return whether a condition holds. A collection of conditions must hold in every entry."""
    labelled = get_labelled_entries(condition)
    entries = get_listed_entries(condition) if labelled is None else list(labelled.values())
    if entries is None and isinstance(condition, Iterator | Collection):
        entries = [] if isinstance(condition, str) else list(condition)
    if entries is not None:
        return bool(entries) and decide_all([_decide_condition(entry) for entry in entries])
    if is_expression(condition) and condition.free_symbols:
        return None
    if getattr(condition, "is_Boolean", False) or getattr(condition, "is_Relational", False):
        return convert_to_truth(condition)
    if isinstance(condition, float) and math.isnan(condition):
        return False
    return bool(condition)


def _get_origin(error: Exception) -> str:
    """Return the name of the module in which ``error`` was raised."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return str(frames[-1].f_globals.get("__name__", ""))
