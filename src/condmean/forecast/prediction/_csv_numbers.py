"""Parse numbers as spreadsheets format them, with a decimal point or a decimal comma."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from condmean._core.typing import FloatArray

_CURRENCY_PATTERN = re.compile(r"[$€£¥₹]\s*|\s*[$€£¥₹]")
_UNFORMATTED_PATTERNS = {".": re.compile(r"[-+0-9eE.]*"), ",": re.compile(r"[-+0-9eE,]*")}
_SHORT_DECIMAL_PATTERN = re.compile(r"-?\d{1,20}(?:[.,]\d*)?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE_PATTERN = re.compile(
    rf"\d{{1,4}}[-/.:]\d{{1,2}}(?:[-/.:T ].*)?|(?:\d{{1,4}}[- ])?{_MONTH}[- ]\d[\d, ]*"
    r"|\d{4}[- ]?[QMW]\d\d?|Q\d[- ]\d{4}",
    re.IGNORECASE,
)
_BOOLEANS = {"true": 1.0, "false": 0.0}
_MISSING_MARKERS = {"na", "n/a", "nan", "null", "none", "-", "--", "–", ".", "..", "?", "inf"}


def _compile_number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    """Return the pattern of an unsigned number with these separators."""
    separator = rf"[{grouping}\s'’]"
    grouped = rf"[1-9]\d{{0,2}}(?:{separator}\d{{2,3}})*{separator}\d{{3}}"
    return re.compile(
        rf"(?=[{decimal}]?\d)(?P<integer>\d*|{grouped})(?:[{decimal}](?P<fraction>\d*))?"
        r"(?P<exponent>[eE][-+]?\d+)?\s*(?P<percent>%?)"
    )


_NUMBER_PATTERNS = {".": _compile_number_pattern(".", ","), ",": _compile_number_pattern(",", ".")}


def parse_number(text: str, decimal: str) -> float | None:
    """Return the finite number that a field shows, or None if it shows none."""
    if text.casefold() in _BOOLEANS:
        return _BOOLEANS[text.casefold()]
    text = _CURRENCY_PATTERN.sub("", text).replace("\N{MINUS SIGN}", "-").removeprefix("'")
    sign = "-" if text.startswith(("-", "(")) else ""
    if text.startswith("(") and text.endswith(")"):  # an accountant's negative number
        text = text[1:-1]
    elif text.startswith(("-", "+")):
        text = text[1:]
    match = _NUMBER_PATTERNS[decimal].fullmatch(text.strip())
    if match is None:
        return None
    integer_part = re.sub(r"\D", "", match["integer"])
    value = float(f"{sign}{integer_part}.{match['fraction'] or 0}{match['exponent'] or ''}")
    if not math.isfinite(value):
        return None
    return value / 100 if match["percent"] else value


def is_number(text: str) -> bool:
    """Return whether a field is a number with either decimal separator."""
    if _SHORT_DECIMAL_PATTERN.fullmatch(text):  # the usual case needs no parsing
        return True
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def is_number_or_date(text: str) -> bool:
    """Return whether a field looks like data and not a heading, as a bound such as <0.1 does."""
    return _DATE_PATTERN.fullmatch(text) is not None or is_number(text.lstrip("<>≤≥=~≈ "))


def is_missing_marker(text: str) -> bool:
    """Return whether a field is a usual sign of a missing value, such as NA or #DIV/0!."""
    return text.casefold() in _MISSING_MARKERS or re.fullmatch(r"#[A-Z/0]+[!?]?", text) is not None


def parse_column(
    fields: list[str], line_numbers: Sequence[int], decimal: str | None, delimiter: str
) -> FloatArray:
    """Return the numbers of a column, with the one decimal separator that suits all its fields."""
    readings = {}
    failure_index = 0
    for separator in [decimal] if decimal else [".", ","]:
        values = _parse_leading_numbers(fields, separator)
        if len(values) < len(fields):
            failure_index = max(failure_index, len(values))
        elif delimiter == "," and "," not in "".join(fields):
            return values  # where commas separate the fields, 1.234 has a decimal point
        else:
            readings[separator] = values
    if not readings:
        raise _create_field_error(fields[failure_index], line_numbers[failure_index])
    if len(readings) == 1:
        return next(iter(readings.values()))

    for index in np.flatnonzero(readings["."] != readings[","]).tolist():
        if delimiter != "," or "," in fields[index]:
            raise ValueError(
                f"line {line_numbers[index]} has {fields[index]!r}, which may mean "
                f'{readings["."][index]:g} or {readings[","][index]:g}: pass decimal="." or '
                'decimal=","'
            )
    return readings["."]


def _parse_leading_numbers(fields: list[str], decimal: str) -> FloatArray:
    """Return ``parse_number`` of each field, up to the first that is not a number."""
    if _UNFORMATTED_PATTERNS[decimal].fullmatch("".join(fields)):  # float reads these far faster
        texts = fields if decimal == "." else [field.replace(",", ".") for field in fields]
        with suppress(ValueError):
            array = np.fromiter(map(float, texts), float, len(texts))
            if np.isfinite(array).all():
                return array
    values = []
    for field in fields:
        value = parse_number(field, decimal)
        if value is None:
            break
        values.append(value)
    return np.array(values, float)


def _create_field_error(field: str, line_number: int) -> ValueError:
    """Return the error for a field that the column's format cannot read."""
    if not field or is_missing_marker(field):
        problem = f"a missing value ({field or 'empty'}): fill it in, or cut the series there"
    elif is_number(field):
        problem = f"{field!r}, whose decimal separator is not the column's: use one throughout"
    else:
        problem = (
            f"{field[:40]!r}, which is not a finite number: correct it, or pick another column"
        )
    return ValueError(f"line {line_number} has {problem}")
