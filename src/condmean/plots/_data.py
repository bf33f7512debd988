"""Validate and convert the data that the figures are given."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping

import numpy as np

from condmean._core.typing import FloatArray, State

type Values = Iterable[object]
"""Numbers of any kind, in a list, an array, a dictionary, a Vector or a pandas Series."""

MAX_STATE_COUNT = 1_000  # in a bar chart or a heat map


def convert_to_floats(values: object) -> FloatArray:
    """Return numbers of any kind as a float array. A masked entry becomes NaN."""
    try:
        if isinstance(values, np.ma.MaskedArray):
            return np.ma.filled(values.astype(float), np.nan)
        if isinstance(values, Iterable) and not hasattr(values, "__array__"):
            values = list(values)
        return np.array(values, dtype=float, ndmin=1)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"only numbers can be drawn: {error}") from error


def convert_to_dict(values: Values) -> dict[State, object]:
    """Return labelled values by label, and a sequence by index."""
    if hasattr(values, "items"):
        return dict(values.items())
    return dict(enumerate(values))


def validate_series(series: object) -> None:
    """Require a nonempty dictionary of collections."""
    if not isinstance(series, Mapping) or not series or not all(map(np.iterable, series.values())):
        raise ValueError('series must give each series under its name, as in {"exact": values}')


def validate_named[Value](values: Mapping[str, Value] | None, name: str) -> Mapping[str, Value]:
    """Return the optional dictionary parameter ``name``, or an empty dictionary."""
    if not isinstance(values, Mapping | None):
        raise ValueError(
            f'give the {name} under their names, as in {name}={{"name": ...}}, '
            f"got {reprlib.repr(values)}"
        )
    return values or {}


def are_integers(values: FloatArray) -> bool:
    """Return whether every value is an integer."""
    return bool(np.all(values % 1 == 0))
