"""Parse the parts of an answer: numbers, formulas, lists and labels, as values or as text."""

from __future__ import annotations

import ast
import math
import re
import reprlib
import unicodedata
from collections.abc import Hashable, Iterator, Mapping, Sequence, ValuesView
from collections.abc import Set as AbstractSet
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from numbers import Real
from tokenize import TokenError
from typing import TYPE_CHECKING

import numpy as np

from condmean._core.arithmetic import is_expression, number
from condmean._core.comparison import get_labelled_entries, get_listed_entries
from condmean.practice._numbers import convert_decimal, convert_float, convert_floats_in

if TYPE_CHECKING:
    import sympy

MAX_ENTRY_COUNT = 1_000

_OPERATORS = str.maketrans({"−": "-", "–": "-", "⁄": "/", "∕": "/", "×": "*", "·": "*", "÷": "/"})
_SYMPY_NAMES = ("sqrt", "exp", "log", "floor", "ceiling", "binomial", "factorial", "pi", "E")
_SYMPY_ALIASES = {
    "ln": "log",
    "ceil": "ceiling",
    "e": "E",
    "abs": "Abs",
    "min": "Min",
    "max": "Max",
}


class FormError(ValueError):
    """An answer does not have the expected form. The message is written for the reader."""


class BlankAnswerError(Exception):
    """The dots ``...`` still stand where a part of the answer should be."""


def describe_value(value: object) -> str:
    """Return a short description of a value, for a message to the reader."""
    if callable(value) and not is_expression(value):
        return "a function"
    if isinstance(value, Fraction):
        return str(value)
    return " ".join(reprlib.repr(value).split())


def parse_number(value: object) -> Fraction | sympy.Expr:
    """Return one finite number exactly. An irrational number is a sympy expression."""
    if value is ...:
        raise BlankAnswerError
    if isinstance(value, np.float32 | np.float16):
        value = float(str(value))
    listed = get_listed_entries(value)
    if listed is not None and len(listed) == 1:
        return parse_number(listed[0])
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, str | Decimal):
        return _parse_number_text(str(value))
    if isinstance(value, Fraction):
        return value
    try:
        parsed = number(value)
    except ValueError:
        raise FormError(f"{describe_value(value)} is not a finite number") from None
    if isinstance(parsed, float):
        return convert_float(parsed)
    if isinstance(parsed, Fraction):
        return parsed
    if parsed.free_symbols:
        raise FormError(f"{parsed} holds a symbol")
    simplified = convert_floats_in(parsed).simplify()
    return number(simplified) if simplified.is_Rational else simplified


def _parse_number_text(text: str) -> Fraction | sympy.Expr:
    """Parse text such as ``"3/7"``, ``"0.25"``, ``"25%"`` or ``"sqrt(2) - 1"``."""
    text = _normalize_text(text)
    if re.fullmatch(r"[+-]?\d*\.\d+([eE][+-]?\d{1,3})?", text):
        return convert_decimal(Decimal(text))
    if re.fullmatch(r"\d+(\.\d+)? ?%", text):
        return convert_decimal(Decimal(text.rstrip("% ")).scaleb(-2))
    try:
        return number(text)
    except ValueError:
        return parse_number(parse_formula(text, []))


def _normalize_text(text: str) -> str:
    """Return pasted text with ASCII operators and no space around it."""
    text = re.sub(r"[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", r"^(\g<0>)", text)
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = unicodedata.normalize("NFKC", text).translate(_OPERATORS).strip()
    if text in ("", "..."):
        raise BlankAnswerError
    return text


def parse_formula(value: object, symbols: Sequence[sympy.Symbol]) -> sympy.Expr:
    """Return an exact expression in ``symbols``. The reader's own symbols are matched by name."""
    import sympy

    if isinstance(value, str):
        value = _parse_formula_text(_normalize_text(value), symbols)
    if not is_expression(value):
        return sympy.sympify(parse_number(value), strict=True)
    by_name = {symbol.name: symbol for symbol in symbols}
    replacements = {}
    for symbol in value.free_symbols:
        if symbol.name not in by_name:
            raise FormError(f"it holds the unknown symbol {symbol.name}")
        replacements[symbol] = by_name[symbol.name]
    if value.has(sympy.nan, sympy.zoo):
        raise FormError("it divides by zero")
    return convert_floats_in(value.xreplace(replacements))


def _parse_formula_text(text: str, symbols: Sequence[sympy.Symbol]) -> sympy.Expr:
    """Parse a formula that holds only arithmetic, ``symbols`` and the usual functions."""
    import sympy
    from sympy.parsing import sympy_parser

    names = {name: getattr(sympy, name) for name in (*_SYMPY_NAMES, *_SYMPY_ALIASES.values())}
    names |= {alias: names[name] for alias, name in _SYMPY_ALIASES.items()}
    names["log2"] = lambda argument: sympy.log(argument, 2)
    names |= {symbol.name: symbol for symbol in symbols}
    if re.fullmatch(r"[\d\s.,+-]*,[\d\s.,]*", text):
        raise FormError(f"{text!r} holds a comma, and a decimal is written with a point, as 0.25")
    if re.search(r"\d\s+\d", text):
        raise FormError(f"{text!r} has a space between two numbers")
    text = re.sub(r"\|([^|]+)\|", r"abs(\1)", text)
    message = f"{describe_value(text)} cannot be read as a {'formula' if symbols else 'number'}"
    words = re.findall(r"[^\W\d]\w*", re.sub(r"\d[eE][+-]?\d", "0", text))
    if not re.fullmatch(r"[\w\s.,+\-*/^()!]+", text) or not set(words) <= set(names):
        raise FormError(message)
    transformations = (
        *sympy_parser.standard_transformations,
        sympy_parser.convert_xor,
        sympy_parser.implicit_multiplication,
    )
    try:
        expression = sympy_parser.parse_expr(text, names, transformations)
    except (SyntaxError, TokenError, TypeError, ValueError, AttributeError, IndexError):
        raise FormError(message) from None
    if not is_expression(expression):
        raise FormError(message)
    return expression


def parse_collection(value: object) -> object:
    """Return text such as ``"[1/2, 1/2]"`` or ``"1 2; 3 4"`` as nested lists or a dictionary.

    The entries stay text. A value that is not text is returned unchanged.
    """
    if value is ...:
        raise BlankAnswerError
    if not isinstance(value, str):
        return value
    text = _normalize_text(value).replace("^", "**")
    if re.search(r"(?<![\d./])0,\d\d", text):
        raise FormError(f"{value!r} seems to have a decimal comma: write a point, as in 0.25")
    lines = [line for line in re.split(r"[;\n]", text) if line.strip("[]() ")]
    if len(lines) > 1 and not re.search(r",\s*\n", text):
        return [parse_collection(line.strip("[] ")) for line in lines]
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError):
        tree = None
    if isinstance(tree, ast.List | ast.Tuple | ast.Set | ast.Dict):
        return _convert_syntax_tree(tree, text.encode().splitlines(keepends=True))
    separator = "," if "," in text else None
    return [entry.strip() for entry in text.strip("[]{}()").split(separator)]


def _convert_syntax_tree(node: ast.expr, lines: list[bytes]) -> object:
    """Return the brackets of parsed text as collections, and all else as its source text."""
    if isinstance(node, ast.Dict):
        keys = [_convert_syntax_tree(key, lines) for key in node.keys if key is not None]
        keys = [tuple(key) if isinstance(key, list) else key for key in keys]
        values = [_convert_syntax_tree(value, lines) for value in node.values]
        if len(set(map(str, keys))) != len(values):
            raise FormError("a key of the dictionary is repeated")
        return dict(zip(keys, values, strict=True))
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return [_convert_syntax_tree(element, lines) for element in node.elts]
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    # ast.get_source_segment would split the whole text again for each entry.
    segment = lines[node.lineno - 1 : node.end_lineno]
    segment[-1] = segment[-1][: node.end_col_offset]
    segment[0] = segment[0][node.col_offset :]
    return b"".join(segment).decode()


def parse_list(value: object, *, is_ordered: bool = True) -> list[object]:
    """Return the entries of a list, tuple, array, series or text, or of a dictionary by index."""
    value = parse_collection(value)
    if isinstance(value, AbstractSet) and is_ordered:
        raise FormError("a set has no order, so use square brackets")
    if isinstance(value, Iterator | AbstractSet | ValuesView):
        value = list(islice(value, MAX_ENTRY_COUNT + 1))
    entries = get_listed_entries(value)
    labelled = get_labelled_entries(value) if hasattr(value, "items") else None
    if hasattr(value, "columns") and hasattr(value, "to_numpy"):
        entries = value.to_numpy().tolist()
    elif labelled is not None and (is_ordered or entries is None):
        entries = parse_by_label(labelled, range(len(labelled)), default=None)
    if entries is None:
        raise FormError(f"{describe_value(value)} is not a list")
    if len(entries) > MAX_ENTRY_COUNT:
        raise FormError(f"it has more than {MAX_ENTRY_COUNT:,} entries")
    if any(entry is ... for entry in entries):
        raise BlankAnswerError
    return entries


def parse_flat_list(value: object) -> list[object]:
    """Like ``parse_list``, but also accept a matrix of one row or one column."""
    entries = parse_list(value)
    rows = [get_listed_entries(entry) for entry in entries]
    if len(rows) == 1 and rows[0] is not None:
        return parse_list(rows[0])
    if rows and all(row is not None and len(row) == 1 for row in rows):
        return [row[0] for row in rows if row]
    return entries


class LabelParser:
    """Finds the label that a value names: ``"1"`` names 1, and ``" Dry"`` names ``"dry"``."""

    def __init__(self, labels: Sequence[Hashable]) -> None:
        self._labels = labels
        self._label_by_value: dict[object, Hashable] = {}
        self._label_by_text: dict[str, Hashable] = {}
        for label in labels:
            self._label_by_value.setdefault(label, label)
            self._label_by_text.setdefault(str(label).casefold(), label)
            self._label_by_text.setdefault(f"{label}.0", label)

    def parse(self, value: object) -> Hashable:
        """Return the label that equals ``value``, or else the one that is written like it."""
        if value is ...:
            raise BlankAnswerError
        if isinstance(value, np.generic):
            value = value.item()
        with suppress(TypeError):  # a value such as a list has no hash
            if value in self._label_by_value:
                return self._label_by_value[value]
        text = str(value).strip().casefold()
        if text in self._label_by_text:
            return self._label_by_text[text]
        choices = ", ".join(map(str, self._labels))
        raise FormError(f"{describe_value(value)} is not one of {choices}")


def parse_by_label(
    entries: Mapping[Hashable, object], labels: Sequence[Hashable], default: object
) -> list[object]:
    """Return the values of ``entries`` in the order of ``labels``."""
    label_parser = LabelParser(labels)
    by_label = {}
    for key, entry in entries.items():
        label = label_parser.parse(key)
        if label in by_label:
            raise FormError(f"it has two entries for {label}")
        by_label[label] = entry
    return [by_label.get(label, default) for label in labels]


def is_infinity(value: object) -> bool:
    """Return whether ``value`` is the +∞ of Python, numpy or sympy."""
    return (isinstance(value, Real) or is_expression(value)) and bool(value == math.inf)
