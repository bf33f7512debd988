"""The pool of experts, which is refitted and grows whenever the time doubles."""

from __future__ import annotations

import math
from typing import Protocol

import numpy as np

from condmean._core.typing import FloatArray
from condmean.forecast.prediction._history import MAX_LAG_COUNT, History
from condmean.forecast.prediction.models import create_models
from condmean.forecast.prediction.partition_experts import Grid, PartitionExperts
from condmean.forecast.prediction.regression_experts import (
    MAX_REFIT_LENGTH,
    Model,
    RegressionExperts,
)

_SELECTION_TIME = 8192  # from then on, for speed, only the best regression models are kept


class ExpertGroup(Protocol):
    """Experts that share their calculations."""

    names: list[str]
    parameter_counts: list[int]

    def forecast_and_update(self, block: slice, noise_variance: float) -> FloatArray:
        """Return a row of forecasts for each expert, and then learn the block's outcomes.

        The forecast at time t must not depend on any value after time t.
        """


class SmoothingExperts:
    """Exponentially weighted means of the last values. The rate 1 gives the last value itself."""

    def __init__(self, history: History) -> None:
        self._history = history
        rates = np.array([1, 0.5, 0.2])
        self.names = [f"smoothing: rate {rate:g}" for rate in rates]
        self.parameter_counts = [1] * len(rates)
        weights = (1 - rates[:, None]) ** np.arange(MAX_LAG_COUNT // 2)
        self._weights: FloatArray = weights / weights.sum(axis=1, keepdims=True)

    def forecast_and_update(self, block: slice, noise_variance: float) -> FloatArray:
        """Return a row of forecasts for each expert. There is nothing to learn."""
        lags = self._history.get_lags(block)[: self._weights.shape[1]]
        return self._weights @ np.ascontiguousarray(lags)


class ExpertPool:
    """The present experts. No partition expert ever leaves, as the theorem requires.

    ``parameter_counts`` has an entry for each expert's name, in the order of the rows of forecasts.
    ``partition_rows`` lists the rows of the partition experts, in order of joining.
    """

    def __init__(self, history: History) -> None:
        self.parameter_counts: dict[str, int] = {}
        self.partition_rows: list[int] = []
        self._history = history
        self._partition_names: list[str] = []
        self._grids: dict[int, Grid] = {}
        self._groups: list[ExpertGroup] = []

    def forecast_and_update(
        self, block: slice, noise_variance: float, total_losses: dict[str, float]
    ) -> FloatArray:
        """Return each expert's forecasts of Z_{t+1} for the times t of the next block."""
        if block.start.bit_count() == 1:  # a power of 2
            self._refit_experts(block.start, total_losses)
        lower, upper = self._history.compute_bounds(block)
        rows = []
        for group in self._groups:
            forecasts = group.forecast_and_update(block, noise_variance)
            if not isinstance(group, PartitionExperts):  # whose means are within the bounds
                np.maximum(forecasts, lower, out=forecasts)
                np.minimum(forecasts, upper, out=forecasts)
            rows.append(forecasts)
        return np.concatenate(rows)

    def _refit_experts(self, time: int, total_losses: dict[str, float]) -> None:
        """Choose the experts for the next doubling, and fit them to the values up to ``time``."""
        self._history.restore_accepted_outliers(time)
        partition_groups = self._create_partition_experts(time)
        regression_groups = self._create_regression_experts(time, total_losses)
        self._groups = [SmoothingExperts(self._history), *partition_groups, *regression_groups]
        self.parameter_counts = {}
        for group in self._groups:
            self.parameter_counts.update(zip(group.names, group.parameter_counts, strict=True))

        for group in partition_groups:
            new_names = [name for name in group.names if name not in self._partition_names]
            self._partition_names.extend(new_names)
        names = list(self.parameter_counts)
        self.partition_rows = [names.index(name) for name in self._partition_names]

    def _create_partition_experts(self, time: int) -> list[ExpertGroup]:
        """Return the experts (k, l) with ``max(k, 2) l ≤ 3 √log2(time)``. Each joins in the end."""
        context_bits = max(2, math.isqrt(9 * (time.bit_length() - 1)))
        minimum = self._history.minima[time]
        maximum = self._history.maxima[time]
        groups: list[ExpertGroup] = []
        for level in range(1, context_bits // 2 + 1):
            # For a bounded series a grid is replaced only finitely often, as the theorem requires.
            grid = self._grids.get(level)
            if grid is None or not grid.covers(minimum, maximum):
                grid = Grid.from_range(level, minimum, maximum)
                self._grids[level] = grid
            groups.append(PartitionExperts(self._history, time, grid, context_bits // level))
        return groups

    def _create_regression_experts(
        self, time: int, total_losses: dict[str, float]
    ) -> list[ExpertGroup]:
        """Return the regressions, on features that are standardised by the values so far."""
        sample = self._history.values[max(0, time - MAX_REFIT_LENGTH) : time + 1]
        centre = float(sample.mean())
        value_range = self._history.maxima[time] - self._history.minima[time]
        scale = max(float(sample.std()), 1e-9 * value_range)  # the sample may be constant
        models = create_models(time, (sample - centre) / scale)
        if time >= _SELECTION_TIME:
            models = _select_models(models, total_losses)
        return [RegressionExperts(self._history, time, model, centre, scale) for model in models]


def _select_models(models: list[Model], total_losses: dict[str, float]) -> list[Model]:
    """Return the two best models, and those of differences, which are cheap and track a shift."""

    def get_least_loss(model: Model) -> float:
        return min(total_losses.get(name, math.inf) for name in model.names)

    best_models = sorted(models, key=get_least_loss)[:2]
    return [model for model in models if model in best_models or model.predicts_change]
