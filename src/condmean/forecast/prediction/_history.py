"""A series in units that do not depend on the caller's, and its division into blocks of time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from condmean._core.typing import FloatArray
from condmean.forecast._series import SeriesLike, parse_series
from condmean.forecast.prediction._outliers import find_outliers

if TYPE_CHECKING:
    import pandas as pd

MAX_LAG_COUNT = 56
MAX_BLOCK_LENGTH = 4096
MAX_STANDARD_VALUE = 1e100  # sums of squares must not overflow

TIE_BREAKING_OFFSET = 2**0.5 / 1000
"""An irrational shift for thresholds, so that rounding cannot move a count across one."""


class History:
    """The standardised series Z, which starts 0, 1.

    A constant start is dropped, up to its last value. That value is the origin, and the first
    change is the unit, with its sign. So ``a X + b`` has the same Z as X, for every ``a ≠ 0``.
    Z is padded to the end of its last block. No forecast reads the padding, but every prefix is
    then computed with arrays of the same shapes, and so with the same rounding.

    The experts learn from ``values``, in which an isolated outlier is replaced by the value before
    it. ``observed_values`` is Z itself.
    """

    def __init__(self, values: FloatArray) -> None:
        changes = np.flatnonzero(values != values[0])
        first_change = int(changes[0]) if len(changes) else len(values)
        self.start = first_change - 1
        self.length = len(values) - self.start

        # Values near the largest float are halved, so that their differences cannot overflow.
        first_values = values[self.start : first_change + 1]
        self._prescale = 0.5 if np.abs(first_values).max() > 1e200 else 1.0
        self._origin = self._prescale * first_values[0]
        self._unit = self._prescale * first_values[-1] - self._origin or 1.0
        with np.errstate(over="ignore"):
            Z = (self._prescale * values[self.start :] - self._origin) / self._unit
        _validate_magnitude(Z, values, self.start)

        self.blocks = list(split_into_blocks(1, self.length))
        padding = self.blocks[-1].stop + 1 - self.length if self.blocks else 0
        self._padded = np.pad(Z, (MAX_LAG_COUNT, padding), mode="edge")
        self.values = self._padded[MAX_LAG_COUNT:]
        self._lags = sliding_window_view(self._padded[1:], len(self.values))[::-1]

        self.observed_values = self.values.copy()
        self._acceptance_times = find_outliers(Z)
        for t in self._acceptance_times:
            self.values[t] = self.values[t - 1]
        self._update_range()

    def restore_accepted_outliers(self, time: int) -> None:
        """Put back the outliers that the values up to ``time`` have shown not to be isolated."""
        for t, acceptance_time in list(self._acceptance_times.items()):
            if acceptance_time <= time:
                del self._acceptance_times[t]
                self.values[t] = self.observed_values[t]
                self._update_range()

    def get_lags(self, block: slice) -> FloatArray:
        """Return a view whose row j holds Z_{t-j}, for the times t of the block."""
        return self._lags[:, block]

    def get_values_with_past(self, block: slice, past_count: int) -> FloatArray:
        """Return the values of the block, preceded by ``past_count`` earlier ones."""
        return self._padded[MAX_LAG_COUNT + block.start - past_count : MAX_LAG_COUNT + block.stop]

    def get_outcomes(self, block: slice) -> FloatArray:
        """Return Z_{t+1}, for the times t of the block."""
        return self.values[block.start + 1 : block.stop + 1]

    def compute_bounds(self, block: slice) -> tuple[FloatArray, FloatArray]:
        """Return the range up to each time t, extended at each end by its growth since t / 2.

        So a forecast may follow a trend, but a forecast of bits is a probability.
        """
        earlier_times = (np.arange(block.start, block.stop) + 1) // 2
        lower = 2 * self.minima[block] - self.minima[earlier_times]
        upper = 2 * self.maxima[block] - self.maxima[earlier_times]
        return lower, upper

    def restore_units(self, standardised: FloatArray) -> FloatArray:
        """Convert values of Z to the units of the original series."""
        with np.errstate(over="ignore"):
            restored: FloatArray = (self._origin + self._unit * standardised) / self._prescale
        return np.nan_to_num(restored)  # an overflow becomes the largest float

    def _update_range(self) -> None:
        """Compute the minimum and the maximum of ``values`` up to each time."""
        self.minima = np.minimum.accumulate(self.values)
        self.maxima = np.maximum.accumulate(self.values)


def parse_floats(series: SeriesLike) -> tuple[FloatArray, pd.Index | None]:
    """Return a validated copy of the series as floats, and its pandas index if it has one."""
    parsed = parse_series(series)
    return parsed.take_floats(np.arange(len(parsed))), parsed.pandas_index


def split_into_blocks(start: int, stop: int) -> Iterator[slice]:
    """Yield consecutive blocks of time until ``stop`` is covered. Each power of 2 starts one."""
    while start < stop:
        power_of_two = 2 ** (start.bit_length() - 1)
        blocks_per_doubling = 4 if 16 <= start < 512 else 2  # where an early refit gains most
        length = min(max(1, power_of_two // blocks_per_doubling), MAX_BLOCK_LENGTH)
        yield slice(start, start + length)
        start += length


def split_into_chunks(start: int, stop: int) -> Iterator[slice]:
    """Yield the times from ``start`` to ``stop - 1``, in slices of bounded length."""
    for chunk_start in range(start, stop, MAX_BLOCK_LENGTH):
        yield slice(chunk_start, min(chunk_start + MAX_BLOCK_LENGTH, stop))


def _validate_magnitude(standardised: FloatArray, values: FloatArray, start: int) -> None:
    """Refuse a series whose changes differ too much in size for their squares to be floats."""
    is_too_large = np.abs(standardised) > MAX_STANDARD_VALUE
    if is_too_large.any():
        position = start + int(is_too_large.argmax())
        raise ValueError(
            f"series at position {position} is {values[position]:g}, which is over "
            f"{MAX_STANDARD_VALUE:g} times as far from the first value as the first change, at "
            f"position {start + 1}: round the series, or take logarithms"
        )
