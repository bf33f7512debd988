"""Forecast every value of a series by an exponentially weighted mixture of experts."""

from __future__ import annotations

import numpy as np

from condmean.forecast._series import SeriesLike
from condmean.forecast.prediction._history import History, parse_floats
from condmean.forecast.prediction.pool import ExpertPool
from condmean.forecast.prediction.result import Prediction, create_prediction
from condmean.forecast.prediction.weights import ExponentialWeights, FastMixture


def predict_series(series: SeriesLike) -> Prediction:
    """Forecast each next value from the values so far. There is nothing to choose or to scale.

    Each expert makes a forecast, and suffers the squared error as its loss. The prediction is
    the mean of the forecasts, with weights proportional to ``prior × exp(-η × total loss)``.
    The experts are averages over partitions of the last few values, and regressions on them.
    They ignore up to three isolated outliers, such as -9999 for a missing value.

    For every bounded stationary series, the mean squared distance of the predictions from the
    conditional means tends to 0 almost surely. This is :prf:ref:`experts-consistency`. It gives no
    rate, and says nothing of a series that is unbounded or has a trend.

    Parameters
    ----------
    series : sequence of numbers
        The values X_0, X_1, ... in order of time: a list, an array or a pandas column.

    Returns
    -------
    Prediction
        Its ``predictions[t]`` forecasts X_{t+1} from X_0 .. X_t, so the last entry forecasts the
        future. Its ``weights`` say which experts made that last forecast.

    Raises
    ------
    ValueError
        If a value is missing, is not a finite number, or is over 10^100 times as far from the
        first value as the first change is. The message gives its index.

    Examples
    --------
    >>> run = cm.predict_series([10, 20, 30] * 40)
    >>> run.predictions[-3:].round().tolist()
    [20.0, 30.0, 10.0]
    """
    X, pandas_index = parse_floats(series)
    history = History(X)  # the series in standard units, divided into blocks of time
    pool = ExpertPool(history)
    fast_mixture = FastMixture()
    exponential_weights = ExponentialWeights()

    predictions = np.zeros(len(history.values))
    weights_by_time = {}
    for block in history.blocks:
        # Experts: a row of forecasts for each, with a column for each time t of the block.
        # The first is a fast mixture of the whole pool. The partitions are those of the theorem.
        pool_forecasts = pool.forecast_and_update(
            block, fast_mixture.noise_variance, fast_mixture.total_losses
        )
        fast_forecasts = fast_mixture.forecast_and_update(
            pool_forecasts, history.get_outcomes(block), pool.parameter_counts, block
        )
        forecasts = np.vstack([fast_forecasts, pool_forecasts[pool.partition_rows]])

        # Losses: the squared errors. They count the outliers, which the experts do not learn from.
        outcomes = history.observed_values[block.start + 1 : block.stop + 1]
        losses = (forecasts - outcomes) ** 2

        # Exponential weights: those at time t depend only on the losses before time t.
        weights = exponential_weights.compute_weights(losses)

        # Mixture: the weighted mean of the forecasts.
        predictions[block] = np.einsum("jt,jt->t", weights, forecasts)
        exponential_weights.record_mixture_losses((predictions[block] - outcomes) ** 2)

        # For the report, the fast mixture's weight is passed on to the experts that it mixes.
        time = min(block.stop, history.length) - 1
        column = time - block.start
        pool_weights = weights[0, column] * fast_mixture.get_weights(column)
        pool_weights[pool.partition_rows] += weights[1:, column]
        weights_by_time[time] = dict(zip(pool.parameter_counts, pool_weights.tolist(), strict=True))

    return create_prediction(X, pandas_index, history, predictions, weights_by_time)
