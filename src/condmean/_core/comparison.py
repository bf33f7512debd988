"""Decide a relation between two exact values, with three outcomes: true, false and undecided.

These types can be compared, and any other is refused with a ``TypeError``:

- a **number**: an integer, a truth value, a fraction, infinity, a sympy expression, or text
  such as ``"1/3"``. A finite float is refused, because it has been rounded;
- a **word**: any other text, such as ``"dry"`` or ``"0110"``;
- a **set**;
- a **table** of comparable values: a sequence, an array, or anything with labels, such as a
  dictionary, a vector, a matrix, a chain, or a pandas series or data frame;
- a **library object** that defines equality, against another of its type.
"""

from __future__ import annotations

import math
import operator
import re
import reprlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from decimal import Decimal
from fractions import Fraction
from itertools import chain, product, repeat
from numbers import Rational, Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from condmean._core.arithmetic import convert_to_expression, is_expression, number
from condmean._core.symbolic import UndecidedError, decide_sign

if TYPE_CHECKING:
    import polars as pl
    import sympy

    from condmean._core.typing import Number

ALLOWED_SIGNS = {"=": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
"""For each relation between numbers, the signs of ``left - right`` for which it holds."""

RELATIONS = (*ALLOWED_SIGNS, "=>")

_RATIONAL_TYPES = {int, bool, Fraction}  # Python's own operators compare these exactly
_SCALAR_TYPES = {*_RATIONAL_TYPES, str, np.bool_, np.int32, np.int64}  # the commonest non-tables
_OPERATORS: dict[str, Callable[..., bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class ShapeError(ValueError):
    """The entries of two tables cannot be paired."""


class Alignment(NamedTuple):
    """The labels or indices of two tables, and the value that each table holds at each."""

    keys: Sequence[Hashable]
    left: list[object]
    right: list[object]


def validate_relation(relation: object, allowed: Sequence[str] = RELATIONS) -> None:
    """Raise unless ``relation`` is one of ``allowed``."""
    if not isinstance(relation, str) or relation not in allowed:
        choices = ", ".join(map(repr, allowed))
        raise ValueError(f"relation must be one of {choices}, got {reprlib.repr(relation)}")


def decide_relation(left: object, relation: str, right: object) -> bool | None:
    """Return whether the relation holds, or None if that is undecided.

    It must hold in every entry of a table, and for all values of the symbols. ``"!="`` is the
    negation of ``"="``: some entry differs, for some values of the symbols.
    """
    compare = _OPERATORS.get(relation)
    if compare and type(left) in _RATIONAL_TYPES and type(right) in _RATIONAL_TYPES:
        return compare(left, right)  # the commonest case of an exhaustive check
    if type(left) in _SCALAR_TYPES and type(right) in _SCALAR_TYPES and relation != "!=":
        return _decide_entry(left, relation, right)
    if relation == "!=":
        _validate_dimensions(left, right)
        is_equal = decide_relation(left, "=", right)
        return None if is_equal is None else not is_equal
    try:
        lefts, rights = flatten_entries(left, right)
    except ShapeError:
        return False
    if not lefts and relation in ("<", ">"):
        return False
    if compare and _get_types(lefts, rights) <= _RATIONAL_TYPES:
        return all(map(compare, lefts, rights))
    return decide_all(list(map(_decide_entry, lefts, repeat(relation), rights)))


def decide_all(outcomes: Sequence[bool | None]) -> bool | None:
    """Return the conjunction of ``outcomes``: false if one is, else undecided if one is."""
    if False in outcomes:
        return False
    if None in outcomes:
        return None
    return True


def convert_to_truth(value: object) -> bool | None:
    """Return a condition as a bool, or None if it is a sympy condition that is still open."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Rational) and value in (0, 1):
        return bool(value)
    if getattr(value, "is_Boolean", False) or getattr(value, "is_Relational", False):
        return None if getattr(value, "free_symbols", None) else bool(value)
    raise TypeError(
        f"a condition must be True or False, got {reprlib.repr(value)}: "
        "use a comparison, all() or any()"
    )


def get_labelled_entries(table: object) -> dict[Hashable, object] | None:
    """Return the entries of a table by label, or None if it has no labels.

    The label of an entry of a matrix or a data frame is the pair (row, column).
    """
    if isinstance(table, Mapping):
        return dict(table)
    if is_library_object(table) and hasattr(getattr(table, "p", None), "items"):
        table = getattr(table, "p", None)  # a finite chain is its transition matrix
    if hasattr(table, "get_columns"):
        return _get_polars_entries(table.get_columns())
    if not hasattr(table, "items"):
        return None
    pairs = list(table.items())
    if hasattr(table, "columns") and hasattr(table, "index"):
        names = [name for name, _ in pairs]
        _validate_unique(names)
        _validate_unique(list(table.index))
        rows = zip(*(column.array for _, column in pairs), strict=True)
        return dict(zip(product(table.index, names), chain.from_iterable(rows), strict=True))
    _validate_unique([label for label, _ in pairs])
    return dict(pairs)


def get_listed_entries(table: object) -> list[object] | None:
    """Return the entries of a sequence, or the rows of an array. Return None for other values."""
    if hasattr(table, "tolist"):
        table = table.tolist()
    elif hasattr(table, "to_list"):  # a polars series
        table = table.to_list()
    elif hasattr(table, "iter_rows"):  # a polars frame
        table = list(table.iter_rows())
    if isinstance(table, Sequence) and not isinstance(table, str | bytes):
        return list(table)
    return None


def is_library_object(value: object) -> bool:
    """Return whether the type of ``value`` is defined in this library."""
    return type(value).__module__.startswith("condmean.")


def align_entries(left: object, right: object) -> Alignment | None:
    """Pair the entries of two tables, or return None if neither value is a table.

    Labelled tables are aligned by label, and a missing label counts as 0, as in a distribution.
    A sequence is aligned in order. A single value is paired with every entry.
    """
    if isinstance(left, AbstractSet) or isinstance(right, AbstractSet):
        return None
    left_table = _get_table(left)
    right_table = _get_table(right)
    if isinstance(left_table, dict) and isinstance(right_table, dict):
        return _align_labels(left_table, right_table)
    if isinstance(left_table, dict) and isinstance(right_table, list):
        return _align_with_list(left, left_table, right_table)
    if isinstance(left_table, list) and isinstance(right_table, dict):
        swapped = _align_with_list(right, right_table, left_table)
        return Alignment(swapped.keys, swapped.right, swapped.left)
    if isinstance(left_table, list) and isinstance(right_table, list):
        _validate_lengths(len(left_table), len(right_table))
        return Alignment(range(len(left_table)), left_table, right_table)
    if left_table is not None:
        keys, values = _split_entries(left_table)
        return Alignment(keys, values, [right] * len(keys))
    if right_table is not None:
        keys, values = _split_entries(right_table)
        return Alignment(keys, [left] * len(keys), values)
    return None


def flatten_entries(left: object, right: object) -> tuple[list[object], list[object]]:
    """Return the single values of two tables in matching order, however deeply they are nested."""
    alignment = align_entries(left, right)
    if alignment is None:
        return [left], [right]
    if _get_types(alignment.left, alignment.right) <= _SCALAR_TYPES:
        return alignment.left, alignment.right
    has_two_tables = _is_table(left) and _is_table(right)
    lefts = []
    rights = []
    for key, left_entry, right_entry in zip(*alignment, strict=True):
        has_set = isinstance(left_entry, AbstractSet) or isinstance(right_entry, AbstractSet)
        if has_two_tables and not has_set and _is_table(left_entry) != _is_table(right_entry):
            raise ShapeError(f"entry {key!r} is a table on one side only")
        left_values, right_values = flatten_entries(left_entry, right_entry)
        lefts += left_values
        rights += right_values
    return lefts, rights


def convert_scalar(value: object) -> object:
    """Return a numpy scalar as a Python one, and text such as ``"1/3"`` as its number."""
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if type(value) in _RATIONAL_TYPES:
        return value
    if isinstance(value, str) and re.fullmatch(r"0\d+", value):
        return value  # a word of digits, such as "0110"
    if isinstance(value, str | Decimal):
        try:
            return number(value)
        except ValueError:
            return value
    return value


def _get_types(lefts: list[object], rights: list[object]) -> set[type]:
    """Return the types of the values on both sides."""
    return {*map(type, lefts), *map(type, rights)}


def _get_polars_entries(columns: list[pl.Series]) -> dict[Hashable, object] | None:
    """Return a polars frame by label. It has no index, so its rows follow its columns' order."""
    if all(column.name == f"column_{index}" for index, column in enumerate(columns)):
        return None  # the default names are no labels
    names = [column.name for column in columns]
    if len(columns[0]) == 1:
        return {column.name: column[0] for column in columns}
    if len(columns[0]) != len(columns):
        return {column.name: column.to_list() for column in columns}
    return {(x, column.name): column[row] for row, x in enumerate(names) for column in columns}


def _validate_dimensions(left: object, right: object) -> None:
    """Refuse a list and a list of rows, which would differ in shape whatever their entries."""
    left_rows = get_listed_entries(left)
    right_rows = get_listed_entries(right)
    if not left_rows or not right_rows:
        return
    for rows, entries in [(left_rows, right_rows), (right_rows, left_rows)]:
        if all(map(_is_table, rows)) and not any(map(_is_table, entries)):
            raise TypeError(
                f"{reprlib.repr(rows)} has rows but {reprlib.repr(entries)} has none: "
                "give both the same number of dimensions"
            )


def _get_table(value: object) -> dict[Hashable, object] | list[object] | None:
    """Return the entries of a table, by label if it has labels."""
    if type(value) in _SCALAR_TYPES:
        return None
    labelled = get_labelled_entries(value)
    return get_listed_entries(value) if labelled is None else labelled


def _is_table(value: object) -> bool:
    """Return whether ``value`` has entries."""
    return isinstance(value, list | tuple | dict) or _get_table(value) is not None


def _split_entries(
    table: dict[Hashable, object] | list[object],
) -> tuple[Sequence[Hashable], list[object]]:
    """Return the keys and values of a table that is compared with a single value."""
    if not table:
        raise ShapeError("an empty table has no entry to compare with a single value")
    if isinstance(table, dict):
        return list(table), list(table.values())
    return range(len(table)), table


def _align_labels(left: dict[Hashable, object], right: dict[Hashable, object]) -> Alignment:
    """Pair two labelled tables. A matrix may be paired with a dictionary of its rows."""
    if list(left) == list(right):
        return Alignment(list(left), list(left.values()), list(right.values()))
    if _is_matrix(left) and not _is_matrix(right):
        right = _flatten_rows(right)
    elif _is_matrix(right) and not _is_matrix(left):
        left = _flatten_rows(left)
    keys = list(left | right)
    return Alignment(keys, [left.get(key, 0) for key in keys], [right.get(key, 0) for key in keys])


def _align_with_list(
    table: object, labelled: dict[Hashable, object], listed: list[object]
) -> Alignment:
    """Pair a labelled table with a list of its values, or a matrix with a list of its rows."""
    keys = list(labelled)
    if not is_library_object(table) and set(keys) == set(range(len(keys))):
        keys = list(range(len(keys)))  # these labels are the indices of the list
    has_matrix_entries = _is_matrix(labelled) and not any(map(_is_table, labelled.values()))
    rows = [get_listed_entries(row) for row in listed] if has_matrix_entries else []
    if has_matrix_entries and None not in rows:
        row_labels = {key[0] for key in keys if isinstance(key, tuple)}
        _validate_lengths(len(row_labels), len(rows))
        listed = []
        for row in rows:
            _validate_lengths(len(keys) // len(rows), len(row or []))
            listed.extend(row or [])
    _validate_lengths(len(keys), len(listed))
    return Alignment(keys, [labelled[key] for key in keys], listed)


def _is_matrix(table: dict[Hashable, object]) -> bool:
    """Return whether every label of the table is a pair."""
    return bool(table) and all(isinstance(key, tuple) and len(key) == 2 for key in table)


def _flatten_rows(table: dict[Hashable, object]) -> dict[Hashable, object]:
    """Return a dictionary of labelled rows by (row, column), and any other table unchanged."""
    flat: dict[Hashable, object] = {}
    for row_label, row in table.items():
        entries = get_labelled_entries(row)
        if entries is None:
            return table
        for column_label, value in entries.items():
            flat[row_label, column_label] = value
    return flat


def _validate_lengths(left_count: int, right_count: int) -> None:
    """Raise unless two tables have the same number of entries."""
    if left_count != right_count:
        raise ShapeError(f"one table has {left_count} entries and the other has {right_count}")


def _validate_unique(labels: list[Hashable]) -> None:
    """Raise if a label is repeated, as pandas allows."""
    if len(set(labels)) != len(labels):
        raise ValueError(f"labels must be unique to be aligned, got {reprlib.repr(labels)}")


def _decide_entry(left: object, relation: str, right: object) -> bool | None:
    """Decide a relation between two values that are not tables."""
    if relation == "=>":
        premise = convert_to_truth(left)
        conclusion = convert_to_truth(right)
        if premise is False or conclusion is True:
            return True
        return False if premise and conclusion is False else None
    if relation == "=" and type(left) is str and type(right) is str and left == right:
        return True  # whether it is a word or a number
    left = convert_scalar(left)
    right = convert_scalar(right)
    if type(left) in _RATIONAL_TYPES and type(right) in _RATIONAL_TYPES:
        return _OPERATORS[relation](left, right)
    if isinstance(left, AbstractSet) or isinstance(right, AbstractSet):
        return _decide_sets(_convert_to_set(left), relation, _convert_to_set(right))
    are_words = isinstance(left, str) and isinstance(right, str)
    if relation == "=" and (are_words or _have_library_equality(left, right)):
        try:
            return bool(left == right)
        except UndecidedError:
            return None
    if isinstance(left, str) != isinstance(right, str):
        raise TypeError(
            f"{reprlib.repr(left)} cannot be compared with {reprlib.repr(right)}: "
            "only one of them is a word"
        )
    return _decide_numbers(_convert_to_exact(left), relation, _convert_to_exact(right))


def _have_library_equality(left: object, right: object) -> bool:
    """Return whether two values have one type of this library, which defines ``==``."""
    defines_equality = type(left).__eq__ is not object.__eq__
    return type(left) is type(right) and is_library_object(left) and defines_equality


def _convert_to_exact(value: object) -> Number:
    """Return ``value`` as an exact number or as infinity, and refuse anything else."""
    if is_expression(value):
        value = value.doit()  # evaluate sums, integrals and limits
    if isinstance(value, Rational):
        return number(value)
    if getattr(value, "is_Boolean", False) and not getattr(value, "free_symbols", None):
        return Fraction(bool(value))
    if isinstance(value, float) or getattr(value, "is_Number", False):
        for infinity in (math.inf, -math.inf):
            if value == infinity:
                return infinity
    _refuse_rounded(value)
    if is_expression(value) and not _is_undefined(value):
        return value
    raise TypeError(
        f"{reprlib.repr(value)} cannot be compared in this way. Use exact numbers, sympy "
        'expressions, sets or tables of them, or two words with "=" or "!="'
    )


def _is_undefined(expression: sympy.Expr) -> bool:
    """Return whether ``expression`` holds the result of 0/0 or 1/0."""
    import sympy

    return bool(expression.has(sympy.nan, sympy.zoo))


def _refuse_rounded(value: object) -> None:
    """Raise if ``value`` is a finite float or NaN, or holds one."""
    if isinstance(value, tuple | frozenset):
        for part in value:
            _refuse_rounded(part)
        return
    if is_expression(value):
        is_rounded = any(atom.is_Float for atom in value.atoms())
    else:
        is_float = isinstance(value, Real) and not isinstance(value, Rational)
        is_rounded = is_float and value not in (math.inf, -math.inf)
    if is_rounded:
        raise TypeError(
            f"{value!r} cannot be compared exactly, because a float has been rounded: "
            'write 1/3 as Fraction(1, 3) or "1/3"'
        )


def _decide_numbers(left: Number, relation: str, right: Number) -> bool | None:
    """Decide a relation by the sign of ``left - right``."""
    signs = ALLOWED_SIGNS[relation]
    if left == right:
        return 0 in signs
    if not is_expression(left) and not is_expression(right):
        return (1 if left > right else -1) in signs
    if isinstance(left, float) or isinstance(right, float):  # one side is infinite
        if not _is_finite(right if isinstance(left, float) else left):
            return None
        return (1 if left == math.inf or right == -math.inf else -1) in signs
    return decide_sign(convert_to_expression(left) - convert_to_expression(right), signs)


def _is_finite(expression: sympy.Expr) -> bool:
    """Return whether ``expression`` is known to be finite. A series may diverge."""
    import sympy

    if expression.has(sympy.Sum, sympy.Integral, sympy.Product, sympy.oo, -sympy.oo):
        return False
    return bool(expression.is_finite or expression.is_rational_function())


def _convert_to_set(value: object) -> set[Hashable]:
    """Return a set, or a sequence of distinct elements, as a set."""
    if isinstance(value, AbstractSet):
        elements = list(value)
    else:
        listed = None if get_labelled_entries(value) is not None else get_listed_entries(value)
        if listed is None or len(set(listed)) != len(listed):
            raise TypeError(
                "a set can be compared only with a set or a list of distinct elements, "
                f"got {reprlib.repr(value)}"
            )
        elements = listed
    if set(map(type, elements)) <= _RATIONAL_TYPES:
        return set(elements)
    for element in elements:
        _refuse_rounded(element)
    return {_normalize_element(element) for element in elements}


def _normalize_element(element: Hashable) -> Hashable:
    """Return an element of a set in a form in which equal rational numbers have equal hashes."""
    if isinstance(element, tuple):
        return tuple(map(_normalize_element, element))
    scalar = convert_scalar(element)
    return number(scalar) if isinstance(scalar, Rational) else scalar


def _decide_sets(left: set[Hashable], relation: str, right: set[Hashable]) -> bool | None:
    """Decide equality or inclusion. Expressions that look different may still be equal."""
    holds = _OPERATORS[relation](left, right)
    if left == right or (holds and relation in ("<=", ">=")):
        return holds
    if any(map(_holds_expression, left | right)):
        return None
    return holds


def _holds_expression(element: object) -> bool:
    """Return whether an element of a set is a sympy expression, or holds one."""
    if isinstance(element, tuple | frozenset):
        return any(map(_holds_expression, element))
    return is_expression(element)
