"""The weights and the experts agree with the definitions that the theorems use."""

import math

import numpy as np
import pytest

from condmean.forecast.prediction._history import History
from condmean.forecast.prediction._outliers import find_outliers
from condmean.forecast.prediction.models import create_autoregression
from condmean.forecast.prediction.partition_experts import PSEUDOCOUNT, Grid, PartitionExperts
from condmean.forecast.prediction.pool import ExpertPool
from condmean.forecast.prediction.regression_experts import RegressionExperts
from condmean.forecast.prediction.weights import ExponentialWeights, create_prior


def mix_by_definition(forecasts, outcomes, join_times):
    """Equation (S14a), one time at a time. Until it joins, an expert copies the mixture."""
    prior = create_prior(len(forecasts))
    totals = np.zeros(len(forecasts))
    largest_error = 1.0
    mixture = []
    for time, outcome in enumerate(outcomes):
        has_joined = join_times <= time
        weights = has_joined * prior * np.exp(-totals / (2 * largest_error**2))
        mixture.append(weights @ forecasts[:, time] / weights.sum())
        errors = np.where(has_joined, forecasts[:, time], mixture[-1]) - outcome
        totals += errors**2
        largest_error = max(largest_error, np.abs(errors).max())
    return np.array(mixture), totals, largest_error


@pytest.mark.parametrize("seed", range(5))
def test_weights_match_the_definition_and_its_regret_bound(seed):
    rng = np.random.default_rng(seed)
    outcomes = rng.standard_t(4, 600)
    forecasts = outcomes + np.array([[3], [2], [1], [0.1]]) * rng.standard_normal((4, 600))
    join_times = np.array([0, 0, 100, 200])
    mixer = ExponentialWeights()
    actual = []
    for start in range(0, 600, 50):
        block = slice(start, start + 50)
        joined_forecasts = forecasts[join_times <= start, block]
        weights = mixer.compute_weights((joined_forecasts - outcomes[block]) ** 2)
        actual.extend(np.sum(weights * joined_forecasts, axis=0))
        mixer.record_mixture_losses((actual[start:] - outcomes[block]) ** 2)

    expected, totals, largest_error = mix_by_definition(forecasts, outcomes, join_times)
    np.testing.assert_allclose(actual, expected)
    bounds = totals + largest_error**2 * (1 - 2 * np.log(create_prior(4)))
    assert np.sum((actual - outcomes) ** 2) <= bounds.min()


def test_prior_adds_up_to_one():
    assert create_prior(10**5).sum() == pytest.approx(1, abs=1e-6)


def test_partition_experts_average_the_successors_of_earlier_blocks():
    history = History(np.random.default_rng(0).random(100))
    Z = history.values
    grid = Grid.from_range(2, Z.min(), Z.max())
    intervals = grid.quantize(Z)
    experts = PartitionExperts(history, 64, grid, 3)
    experts.forecast_and_update(slice(64, 80), 1.0)
    actual = experts.forecast_and_update(slice(80, 96), 1.0)

    def get_context(time, length):
        return [intervals[max(0, time - lag)] for lag in range(length)]

    for time in range(80, 96):
        expected = Z[:81].mean()
        for length in (1, 2, 3):
            context = get_context(time, length)
            successors = [Z[s + 1] for s in range(80) if get_context(s, length) == context]
            expected = np.mean(successors + [expected] * PSEUDOCOUNT)
            assert actual[length - 1, time - 80] == pytest.approx(expected)


def test_nested_regressions_match_separate_least_squares_fits():
    history = History(np.random.default_rng(0).standard_normal(100).cumsum())
    Z = history.values
    experts = RegressionExperts(history, 64, create_autoregression([0, 1, 3]), 0.3, 2.0)
    actual = experts.forecast_and_update(slice(64, 80), 0.0)
    times = np.arange(2, 80)
    design = np.column_stack([np.ones(78), Z[times], Z[times - 1], Z[times - 2]])
    for row, order in enumerate([0, 1, 3]):
        coefficients = np.linalg.lstsq(design[:62, : order + 1], Z[3:65])[0]
        np.testing.assert_allclose(actual[row], design[62:, : order + 1] @ coefficients, atol=1e-5)


def test_partition_experts_never_leave_and_all_forecasts_are_bounded():
    history = History(np.random.default_rng(0).standard_cauchy(8200))
    pool = ExpertPool(history)
    partition_names = []
    for block in history.blocks:
        forecasts = pool.forecast_and_update(block, 1.0, dict(pool.parameter_counts))
        names = [list(pool.parameter_counts)[row] for row in pool.partition_rows]
        assert names[: len(partition_names)] == partition_names
        partition_names = names
        ranges = history.maxima[block] - history.minima[block]
        assert (forecasts <= history.maxima[block] + ranges).all()
        assert (forecasts >= history.minima[block] - ranges).all()
    assert {"partition: last 10, level 1", "partition: last 2, level 5"} <= set(names)
    families = {name.partition(":")[0] for name in pool.parameter_counts}
    assert "surface" not in families  # it had the most parameters, which stood for its loss


@pytest.mark.parametrize(
    ("positions", "expected"),
    [
        ([30, 40, 50], {30: math.inf, 40: math.inf, 50: math.inf}),
        ([30, 40, 50, 60, 70], {30: 60, 40: 60, 50: 60}),
        ([30, 31, 70], {30: 31}),
    ],
)
def test_outliers_are_accepted_once_they_recur(positions, expected):
    Z = np.arange(100) % 2.0
    Z[positions] = 50
    assert find_outliers(Z) == expected

    history = History(Z)
    history.restore_accepted_outliers(64)
    skipped = np.flatnonzero(history.values[:100] != Z)
    assert skipped.tolist() == [t for t in expected if expected[t] > 64]


def test_grid_is_kept_until_the_range_overhangs_it_by_a_width():
    grid = Grid.from_range(2, 0, 8)
    assert grid.covers(-1.9, 9.9)
    assert not grid.covers(-2.1, 8)
    assert not grid.covers(0, 10.1)
