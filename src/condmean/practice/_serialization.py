"""Convert an answer to JSON data and back. Unlike a pickle, the data cannot hold code."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence, ValuesView
from collections.abc import Set as AbstractSet
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from condmean.markov.arrays import Matrix, Vector
from condmean.markov.chain import MarkovChain
from condmean.markov.labels import Labels
from condmean.practice._parsing import MAX_ENTRY_COUNT

if TYPE_CHECKING:
    import sympy

type Encoded = bool | float | str | list[Encoded] | None
"""JSON data: a constant, or a list that starts with the name of a type."""

SYMPY_PACKAGES = (
    "sympy.core.",
    "sympy.functions.",
    "sympy.concrete.",
    "sympy.logic.",
    "sympy.sets.",
)


class UnsupportedTypeError(Exception):
    """A value has no encoding, as an instance of a student's own class has none."""


def is_sympy_object(value: object) -> bool:
    """Return whether the class of ``value`` derives from one of sympy's."""
    return any(str(base.__module__).startswith("sympy.") for base in type(value).__mro__)


def encode_value(value: object) -> Encoded:
    """Return a number, text, expression, array, chain or collection as JSON data.

    >>> encode_value([0.5, Fraction(1, 3)])
    ['list', 0.5, ['fraction', ['int', '0x1'], ['int', '0x3']]]
    """
    if is_sympy_object(value):
        return _encode_sympy(value)
    if isinstance(value, np.float32 | np.float16):
        return float(str(value))  # the digits that were typed, as in parse_number
    match value:
        case np.generic():
            return encode_value(value.item())
        case None | bool() | float() | str():
            return value
        case int():
            return ["int", hex(value)]  # Python limits the length of a decimal integer
        case Fraction():
            return ["fraction", encode_value(value.numerator), encode_value(value.denominator)]
        case Decimal():
            return ["decimal", str(value)]
        case np.ndarray():
            entries = [encode_value(entry) for entry in value.flat]
            return ["array", encode_value(value.shape), bool(value.dtype == object), *entries]
        case MarkovChain():
            return ["chain", encode_value(value.p)]
        case Vector() | Matrix():
            kind = "vector" if isinstance(value, Vector) else "matrix"
            return [kind, encode_value(value.states), encode_value(value.array)]
        case Mapping():
            return ["dict", *map(encode_value, value.items())]
        case tuple():
            return ["tuple", *map(encode_value, value)]
        case AbstractSet():
            return [
                "frozenset" if isinstance(value, frozenset) else "set",
                *map(encode_value, value),
            ]
        case Sequence() | ValuesView():
            return ["list", *map(encode_value, value)]
        case Iterator():
            return ["list", *map(encode_value, islice(value, MAX_ENTRY_COUNT + 1))]
        case _ if value is ...:
            return ["ellipsis"]
    raise UnsupportedTypeError(f"a value of type {type(value).__name__}")


def decode_value(data: object) -> object:
    """Invert ``encode_value``. ``data`` is untrusted: any exception means that it is invalid."""
    if not isinstance(data, list):
        return data
    kind, *encoded_parts = data
    parts = [decode_value(part) for part in encoded_parts]
    match kind, parts:
        case "int", [str(digits)]:
            return int(digits, 16)
        case "fraction", [int(numerator), int(denominator)]:
            return Fraction(numerator, denominator)
        case "decimal", [str(text)]:
            return Decimal(text)
        case "array", [tuple(shape), has_objects, *entries]:
            return np.array(entries, dtype=object if has_objects else None).reshape(shape)
        case "chain", [Matrix() as p]:
            return MarkovChain(p)
        case "vector" | "matrix", [tuple(states), np.ndarray() as array]:
            return (Vector if kind == "vector" else Matrix)(Labels(states), array)
        case "sympy", [str(name), *arguments]:
            return _decode_sympy(name, arguments)
        case "ellipsis", []:
            return ...
    collections = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset, "dict": dict}
    return collections[kind](parts)


def _encode_sympy(value: object) -> Encoded:
    """Return an expression as a tree of class names, or a sympy matrix as its rows."""
    import sympy

    if isinstance(value, sympy.MatrixBase):
        return ["sympy", "Matrix", *map(encode_value, [*value.shape, *value])]
    if not isinstance(value, sympy.Basic):
        raise UnsupportedTypeError(f"a value of type {type(value).__name__}")
    if value.is_Symbol:
        return ["sympy", "Symbol", value.name, encode_value(value.assumptions0)]
    if value.is_Rational:
        return ["sympy", "Rational", encode_value(value.p), encode_value(value.q)]
    if value.is_Float:
        return ["sympy", "Float", float(value)]
    name = f"{type(value).__module__}:{type(value).__name__}"
    return ["sympy", name, *map(encode_value, value.args)]


def _decode_sympy(name: str, arguments: list[object]) -> sympy.Basic:
    """Rebuild one node. No text reaches a constructor that would evaluate it as Python."""
    import sympy

    match name, arguments:
        case "Symbol", [str(symbol_name), dict(assumptions)] if symbol_name.isidentifier():
            return sympy.Symbol(symbol_name, **{key: bool(assumptions[key]) for key in assumptions})
        case "Rational", [int(numerator), int(denominator)]:
            return sympy.Rational(numerator, denominator)
        case "Float", [float(value)]:
            return sympy.Float(value)
        case "Matrix", [int(row_count), int(column_count), *entries] if _are_expressions(entries):
            return sympy.Matrix(row_count, column_count, entries)
    module_name, _, class_name = name.partition(":")
    if not module_name.startswith(SYMPY_PACKAGES):
        raise UnsupportedTypeError(f"the expression {name}")
    node_class = getattr(sys.modules[module_name], class_name)
    if not issubclass(node_class, sympy.Basic) or not _are_expressions(arguments):
        raise UnsupportedTypeError(f"the expression {name}")
    return node_class(*arguments)


def _are_expressions(values: list[object]) -> bool:
    """Return whether every value is a sympy object."""
    import sympy

    return all(isinstance(value, sympy.Basic) for value in values)
