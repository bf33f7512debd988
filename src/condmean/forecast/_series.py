"""Parse a series by position and by exact value, without copying a large array."""

from __future__ import annotations

import contextlib
import math
import numbers
import reprlib
from collections.abc import Hashable, Iterable, Mapping, Set, Sized
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from condmean._core.arithmetic import number
from condmean._core.typing import FloatArray, IndexArray, NumberLike
from condmean.markov.labels import consume_iterator

if TYPE_CHECKING:
    import pandas as pd

type SeriesLike = Iterable[NumberLike] | Series
"""A series as a caller may give it: a list, an array, a pandas column or an iterator."""

type ExactNumber = int | float | Fraction
"""A finite number that has ``as_integer_ratio``. A float stands for its exact value."""

MAX_EXACT_FLOAT_INTEGER = 2**53
_CHUNK_SIZE = 2**15
_INTEGER_TYPES = {int, bool, np.bool_, np.int8, np.int16, np.int32, np.int64}
_FLOAT_TYPES = {float, np.float32, np.float64}


@dataclass(frozen=True, eq=False)
class Series:
    """A validated series. Two entries of ``data`` are equal exactly when the values are.

    ``data`` holds the values themselves, unless a machine number would round one. Then it holds
    indices into ``fractions``, the list of distinct values.
    """

    data: np.ndarray
    fractions: list[Fraction] | None = None
    max_magnitude: float = 0  # an upper bound on |value|, where data holds floats
    pandas_index: pd.Index | None = None

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, time: int) -> Fraction:
        return Fraction(self.decode(self.data[time : time + 1])[0])

    def decode(self, entries: np.ndarray) -> list[ExactNumber]:
        """Return the exact values that these entries of ``data`` stand for."""
        if self.fractions is None:
            return list(entries.tolist())
        return [self.fractions[index] for index in entries.tolist()]

    def to_list(self) -> list[ExactNumber]:
        """Return every value as a Python number."""
        return self.decode(self.data)

    def take_floats(self, times: IndexArray) -> FloatArray:
        """Return the values at these times, rounded to floats."""
        if self.fractions is None:
            return self.data[times].astype(float, copy=False)
        return np.asarray(convert_to_floats(self.fractions)[self.data[times]])


def parse_series(series: SeriesLike, name: str = "series") -> Series:
    """Validate the parameter ``name``, and store it in the smallest type that keeps it exact."""
    if isinstance(series, Series):
        return series
    pandas_index = getattr(series, "index", None) if hasattr(series, "iloc") else None
    values = _convert_to_sequence(series, name)
    array = _convert_to_numeric_array(values)
    if array is None:
        ratios = [value.as_integer_ratio() for value in convert_to_fractions(values, name)]
        codes, distinct_ratios = factorize(ratios)  # a pair of integers hashes faster
        fractions = [Fraction(*ratio) for ratio in distinct_ratios]
        return Series(codes, fractions, pandas_index=pandas_index)
    narrow_array = _narrow_to_bytes(array)
    if narrow_array is not None:
        return Series(narrow_array, pandas_index=pandas_index)
    max_magnitude = max(-float(array.min()), float(array.max()))
    if not math.isfinite(max_magnitude):
        position = int(np.argmin(np.isfinite(array)))
        label = "" if pandas_index is None else f" (index {pandas_index[position]})"
        raise _create_value_error(array[position].item(), f"{name} at position {position}{label}")
    return Series(array, max_magnitude=max_magnitude, pandas_index=pandas_index)


def convert_to_fractions(series: object, name: str = "series") -> list[Fraction]:
    """Return every value of the parameter ``name`` as a fraction."""
    values = _convert_to_sequence(series, name)
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        values = values.tolist()
    fractions = []
    for position, value in enumerate(values):
        if type(value) is Fraction:
            fractions.append(value)
        elif type(value) is int or (type(value) is float and math.isfinite(value)):
            fractions.append(Fraction(value))
        else:
            fractions.append(convert_to_fraction(value, f"{name} at position {position}"))
    return fractions


def convert_to_fraction(value: object, name: str) -> Fraction:
    """Return the exact value of the parameter ``name``, which must be a finite real number."""
    if type(value) is Fraction:
        return value
    try:
        if isinstance(value, numbers.Integral | np.bool_) and not isinstance(value, np.timedelta64):
            return Fraction(int(value))
        parsed = value
        if isinstance(value, Decimal) or not hasattr(value, "as_integer_ratio"):
            parsed = number(value)  # reads text, and refuses a huge exponent
        if hasattr(parsed, "as_integer_ratio"):
            return Fraction(*parsed.as_integer_ratio())
    except (TypeError, ValueError, OverflowError):
        pass
    raise _create_value_error(value, name)


def convert_to_floats(values: list[Fraction]) -> FloatArray:
    """Round fractions to floats, refusing any that would overflow."""
    try:
        return np.array(values, float)
    except OverflowError:
        raise ValueError("a value is too large for a float (above 1e308): rescale it") from None


def factorize[T: Hashable](items: Iterable[T]) -> tuple[np.ndarray, list[T]]:
    """Return the index of each item among the distinct items, and those distinct items."""
    indices: dict[T, int] = {}
    codes = [indices.setdefault(item, len(indices)) for item in items]
    return np.array(codes, np.min_scalar_type(len(indices))), list(indices)


def _create_value_error(value: object, name: str) -> ValueError:
    """Return the error for a value that is not a finite real number."""
    return ValueError(
        f"{name} must be a finite number (an integer, a float or a fraction), got "
        f"{reprlib.repr(value)}. No value is dropped: fill in a missing value, cut the series "
        "there, or encode labels as numbers"
    )


def _convert_to_sequence(series: object, name: str) -> list[object] | np.ndarray:
    """Return a nonempty list or one-dimensional array, in order of time."""
    values: list[object] | np.ndarray
    if isinstance(series, list | tuple):
        values = list(series)
    elif isinstance(series, bytes | bytearray):
        values = np.frombuffer(series, np.uint8)
    elif hasattr(series, "__array__"):
        values = _convert_to_vector(series, name)
    elif isinstance(series, Iterable) and not isinstance(series, str | Mapping | Set):
        values = list(series) if isinstance(series, Sized) else consume_iterator(series, name)
    else:
        raise ValueError(
            f"{name} must be a list or an array of numbers, as in [0, 1, 0], "
            f"not {type(series).__name__}"
        )
    if len(values) == 0:
        raise ValueError(f"{name} is empty: give at least one value")
    return values


def _convert_to_vector(series: ArrayLike, name: str) -> np.ndarray:
    """Return a one-dimensional array with no masked entry. A data frame may have one column."""
    values = np.asarray(series)
    if hasattr(series, "columns") and values.shape[1:] == (1,):
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"{name} must have one dimension, got shape {values.shape}: pick a column")
    mask = getattr(series, "mask", None) if isinstance(series, np.ndarray) else None
    if mask is not None and mask.any():
        raise ValueError(f"{name} at position {mask.argmax()} is masked: fill it in")
    return values


def _convert_to_numeric_array(values: list[object] | np.ndarray) -> np.ndarray | None:
    """Return the values as machine numbers, or None if that could round one of them."""
    if isinstance(values, np.ndarray):
        if values.dtype == object:
            return _convert_to_numeric_array(values.tolist())
        return values if values.dtype.kind in "biuf" and values.itemsize <= 8 else None
    with contextlib.suppress(TypeError, ValueError):  # unless all are integers from 0 to 255
        return np.frombuffer(bytes(values), np.uint8)  # type: ignore[arg-type]
    types = set(map(type, values))
    if not types <= _INTEGER_TYPES | _FLOAT_TYPES:
        return None
    array = np.array(values)
    if array.dtype.kind in "bi" or types <= _FLOAT_TYPES:
        return array
    if array.dtype.kind == "f" and np.abs(array).max() < MAX_EXACT_FLOAT_INTEGER:
        return array
    return None


def _narrow_to_bytes(values: np.ndarray) -> np.ndarray | None:
    """Return the same values in one byte each, which is the fastest to search, if they fit."""
    if values.dtype == bool:
        return values.view(np.uint8)
    if values.itemsize == 1:
        return values
    narrow_values = np.empty(len(values), np.int8)
    for start in range(0, len(values), _CHUNK_SIZE):
        chunk = slice(start, start + _CHUNK_SIZE)
        with np.errstate(invalid="ignore"):
            narrow_values[chunk] = values[chunk]
        if (narrow_values[chunk] != values[chunk]).any():
            return None
    return narrow_values
