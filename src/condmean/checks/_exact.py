"""Checks in exact arithmetic: on one case, or on every case of a list."""

from __future__ import annotations

import inspect
import reprlib
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, repeat
from numbers import Real

import numpy as np

from condmean._core.comparison import (
    RELATIONS,
    ShapeError,
    align_entries,
    convert_scalar,
    convert_to_truth,
    decide_relation,
    flatten_entries,
    validate_relation,
)
from condmean._core.display import Report, Table, format_value, round_inequality_sides
from condmean.checks._verdict import (
    MAX_SHOWN_ENTRIES,
    create_entry_table,
    describe_relation,
    report_outcome,
    validate_claim,
)

MAX_CASE_COUNT = 10**6
MAX_CASE_LABEL_LENGTH = 24


type Result = tuple[int, object, object]
"""The index of a case, and the values of the two routes in it."""


def exact(claim: str, relation: str = "=", /, **routes: object) -> Report:
    """Compare two exact values, or two tables entry by entry.

    Tables with labels are aligned by label, and a missing label counts as 0. A relation must
    hold in every entry, and for all values of the symbols. ``"!="`` is the negation of ``"="``.

    Parameters
    ----------
    claim : str
        What is checked. It may hold ``$TeX$``.
    relation : str, default "="
        One of ``"="``, ``"!="``, ``"<"``, ``"<="``, ``">"``, ``">="`` and, between two
        conditions, ``"=>"``. Between sets, ``"<="`` is inclusion.
    **routes
        The two values, each under a keyword that says how it was computed. A value is an
        integer, a fraction, a sympy expression, text, a set, or a table of these.

    Returns
    -------
    Report
        A table of the two values.

    Raises
    ------
    CheckFailed
        If the claim is false. If sympy cannot decide it, the error is a ``CheckUndecided``.
    TypeError
        If a value holds a float, or has a type that cannot be compared.

    Examples
    --------
    >>> cm.checks.exact("two heads", counted=Fraction(1, 4), multiplied=Fraction(1, 2) ** 2)
    Exact check: two heads
    counted     1/4
    multiplied  1/4
    """
    validate_claim(claim)
    validate_relation(relation)
    names = _get_route_names(routes)
    left, right = routes.values()

    outcome = decide_relation(left, relation, right)

    table, note = _tabulate_values(names, left, relation, right, outcome)
    return report_outcome("exact", claim, outcome, table, note)


def exhaustive(
    claim: str, cases: Iterable[object], relation: str = "=", /, **routes: Callable[..., object]
) -> Report:
    """Compare two functions on every case, as ``exact`` compares two values.

    Parameters
    ----------
    claim : str
        What is checked, and on which cases. It may hold ``$TeX$``.
    cases : iterable
        From 1 to 1,000,000 cases. A function of several arguments receives the case unpacked.
    relation : str, default "="
        As for ``exact``. With ``"=>"``, the second function is called only where the first
        returns True.
    **routes : callable
        The two functions, each under a keyword that says what it computes.

    Returns
    -------
    Report
        The number of cases, with the values in three of them.

    Raises
    ------
    CheckFailed
        At the first case in which the claim is false. If a case is undecided, or no case gives
        anything to compare, the error is a ``CheckUndecided``.
    TypeError
        If a function returns a value that cannot be compared, such as a float or None.

    Examples
    --------
    >>> cm.checks.exhaustive("n² is odd just when n is, for n < 100", range(100),
    ...                      square=lambda n: n * n % 2 == 1, number=lambda n: n % 2 == 1)
    Exhaustive check: n² is odd just when n is, for n < 100
    square  true in 50 cases
    number  true in 50 cases
    In each of 100 cases, the two agree.
    """
    validate_claim(claim)
    validate_relation(relation)
    names = _get_route_names(routes)
    compute_left, compute_right = map(_adapt_route, routes, routes.values())
    case_list = _validate_cases(cases)

    results: list[Result] = []
    for index, case in enumerate(case_list):
        try:
            left = compute_left(case)
            if relation == "=>" and convert_to_truth(left) is False:
                continue  # the conclusion may be undefined where the premise is false
            right = compute_right(case)
        except Exception as error:
            error.add_note(f"The case is {_describe_case(case)}")
            raise
        try:
            outcome = decide_relation(left, relation, right)
        except TypeError as error:
            raise TypeError(f"{error}. The case is {_describe_case(case)}") from None
        if not outcome:
            table, note = _tabulate_values(names, left, relation, right, outcome)
            note = f"{note} The case is {_describe_case(case)}".strip()
            return report_outcome("exhaustive", claim, outcome, table, note)
        results.append((index, left, right))

    if all(_is_empty(left, right) for _, left, right in results):
        reason = "Every case gives two empty tables" if results else "The premise holds in no case"
        return report_outcome(
            "exhaustive", claim, None, Table([]), f"{reason}: nothing was checked."
        )
    summary = (
        "the two agree" if relation == "=" else describe_relation(names[0], relation, names[1])
    )
    note = f"In each of {len(case_list):,} cases, {summary}."
    table = _tabulate_cases(names, relation, case_list, results)
    return report_outcome("exhaustive", claim, True, table, note)


def _get_route_names(routes: Iterable[str]) -> list[str]:
    """Return the two keywords, with spaces for underscores."""
    names = [keyword.replace("_", " ").strip() for keyword in routes]
    if len(names) != 2:
        raise TypeError(
            f"a check needs two named routes, as in by_hand=..., library=..., got {len(names)}"
        )
    return names


def _adapt_route(keyword: str, route: Callable[..., object]) -> Callable[..., object]:
    """Return a function of one case, which is unpacked if ``route`` takes several arguments."""
    if not callable(route):
        raise TypeError(f"{keyword} must be a function of a case, got {reprlib.repr(route)}")
    if not inspect.isfunction(route):
        return route
    parameters = inspect.signature(route).parameters.values()
    required = [parameter for parameter in parameters if parameter.default is parameter.empty]
    if len(required) <= 1:
        return route
    return lambda case: route(*case)


def _validate_cases(cases: Iterable[object]) -> list[object]:
    """Return the cases as a list, without exhausting an endless iterator."""
    if isinstance(cases, str) and cases in RELATIONS:
        raise TypeError(f"cases must come before the relation, got {cases!r} as the cases")
    if not isinstance(cases, Iterable):
        raise TypeError(f"cases must be a list or another iterable, got {reprlib.repr(cases)}")
    case_list = list(islice(cases, MAX_CASE_COUNT + 1))
    if not 1 <= len(case_list) <= MAX_CASE_COUNT:
        count = "more" if case_list else "none"
        raise ValueError(f"cases must hold from 1 to {MAX_CASE_COUNT:,} cases, got {count}")
    return case_list


def _is_empty(left: object, right: object) -> bool:
    """Return whether two values are tables with no entry to compare."""
    try:
        return flatten_entries(left, right) == ([], [])
    except ShapeError:
        return False


def _tabulate_values(
    names: Sequence[str], left: object, relation: str, right: object, outcome: bool | None
) -> tuple[Table, str]:
    """Return a table of two values, entry by entry if they have entries, and its note."""
    notes = []
    if relation != "=":
        opening = "Here" if outcome else "The claim is that"
        notes.append(f"{opening} {describe_relation(names[0], relation, names[1])}.")
    if outcome is None:
        notes.append("It could be neither proved nor refuted: give the symbols values.")
    try:
        alignment = align_entries(left, right)
        if not outcome:
            flatten_entries(left, right)
    except ShapeError as error:
        alignment = None
        notes.append(f"The shapes differ: {error}.")
    if alignment is None or not alignment.keys:
        sides = _format_sides(left, relation, right)
        rows = list(zip(names, sides, strict=True))
        return Table(rows, marked_rows=(0, 1)), " ".join(notes)
    keys, lefts, rights = alignment
    if len(keys) > MAX_SHOWN_ENTRIES:
        notes.append(f"All {len(keys):,} entries were compared.")
    outcomes = [outcome] * len(keys)
    if not outcome:
        outcomes = list(map(decide_relation, lefts, repeat(relation), rights))

    def create_row(index: int) -> list[object]:
        return [keys[index], *_format_sides(lefts[index], relation, rights[index])]

    return create_entry_table(create_row, outcomes, ["", *names]), " ".join(notes)


def _tabulate_cases(
    names: Sequence[str], relation: str, cases: Sequence[object], results: list[Result]
) -> Table:
    """Return how often two conditions are true, or else the values in three of the cases."""
    lefts = [left for _, left, _ in results]
    rights = [right for _, _, right in results]
    if set(map(type, lefts + rights)) <= {bool, np.bool_}:
        left_row = [names[0], _format_true_count(lefts.count(True))]
        right_row = [names[1], _format_true_count(rights.count(True))]
        if relation == "=>":
            right_row[1] = f"true in {rights.count(True):,} of those"
        return Table([left_row, right_row])
    rows = []
    for position in sorted({len(results) * sevenths // 7 for sevenths in (1, 3, 6)}):
        case_index, left, right = results[position]
        label = _label_case(cases[case_index], case_index)
        rows.append([label, *_format_sides(left, relation, right)])
    return Table(rows, ["for example", *names])


def _format_true_count(case_count: int) -> str:
    """Return the text that says in how many cases a condition is true."""
    unit = "case" if case_count == 1 else "cases"
    return f"true in {case_count:,} {unit}"


def _label_case(case: object, index: int) -> object:
    """Return the case itself if it is short and plain, and otherwise its number."""
    parts = case if isinstance(case, tuple) else (case,)
    is_plain = all(isinstance(part, Real | str | tuple) for part in parts)
    if is_plain and len(format_value(case).plain) <= MAX_CASE_LABEL_LENGTH:
        return case
    return f"case {index + 1:,}"


def _describe_case(case: object) -> str:
    """Return a counterexample as text, on lines of its own if it needs several."""
    text = repr(case)
    return f"\n{text}" if "\n" in text else f"{text}."


def _format_sides(left: object, relation: str, right: object) -> list[object]:
    """Return two values as the reader sees them."""
    left = convert_scalar(left)
    right = convert_scalar(right)
    if relation in ("=", "!="):
        return [left, right]
    return round_inequality_sides(left, right)
