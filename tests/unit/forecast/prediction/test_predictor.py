"""predict_series: causality, equivariance, accuracy, input and output."""

import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import condmean as cm


def create_series(kind, length, seed=0):
    rng = np.random.default_rng(seed)
    noise = rng.standard_normal(length)
    times = np.arange(length)
    return {
        "gaussian": noise,
        "bits": (noise > 0.5).astype(float),
        "counts": rng.poisson(3, length).astype(float),
        "random walk": noise.cumsum(),
        "cauchy": rng.standard_cauchy(length),
        "constant start": np.where(times < 37, 4.0, noise),
        "constant end": np.where(times < 37, noise, 4.0),
        "periodic": times % 7.0,
        "line": 3.0 * times,
        "late outlier": np.where(times == length - 20, 1e9, noise),
    }[kind]


KINDS = ["gaussian", "bits", "counts", "random walk", "cauchy", "constant start", "constant end"]
KINDS += ["periodic", "line", "late outlier"]


def predict(series):
    return cm.predict_series(series).predictions


@pytest.mark.parametrize(("kind", "length"), [("constant start", 110), ("counts", 40)])
def test_every_prefix_gives_the_same_bits(kind, length):
    series = create_series(kind, length)
    expected = predict(series)
    for stop in range(1, length):
        np.testing.assert_array_equal(predict(series[:stop]), expected[:stop])


@pytest.mark.parametrize("stop", [128, 129, 511, 513, 1100])
def test_later_values_change_no_prediction(stop):
    series = create_series("random walk", 1200)
    altered = np.append(series[:stop], 1e6 - 50 * series[stop:])
    np.testing.assert_array_equal(predict(altered)[:stop], predict(series)[:stop])


@pytest.mark.parametrize("kind", KINDS)
def test_predictions_are_equivariant_under_affine_maps(kind):
    series = create_series(kind, 300)
    expected = predict(series)
    for scale, offset in [(-0.1, 7.3), (1e-280, 0), (1e280, 0)]:
        actual = (predict(scale * series + offset) - offset) / scale
        np.testing.assert_allclose(actual, expected, atol=1e-6 * series.std())


def test_huge_offset_costs_only_the_rounding_of_the_result():
    series = create_series("counts", 300)
    np.testing.assert_allclose(predict(series + 1e12) - 1e12, predict(series), atol=1e-3)


def test_values_near_the_largest_float_give_finite_predictions():
    predictions = predict([1.7e308, -1.7e308] * 40)
    assert np.isfinite(predictions).all()
    assert predictions[-1] > 1.6e308


def test_constant_series_predicts_itself():
    assert predict([2.5]).tolist() == [2.5]
    run = cm.predict_series([7] * 50)
    assert run.predictions.tolist() == [7] * 50
    assert list(run.weights.values()) == [1]


def test_predictions_of_bits_are_probabilities():
    predictions = predict(create_series("bits", 500) > 0)
    assert predictions.min() >= -1e-15
    assert predictions.max() <= 1 + 1e-15


def test_nonlinear_conditional_mean_is_learnt():
    series = [0.0, 0.0]
    for noise in np.random.default_rng(0).uniform(-1, 1, 3000):
        series.append(2 * np.sin(series[-2]) + noise)
    run = cm.predict_series(series)
    errors = run.predictions[1:] - 2 * np.sin(series[:-1])
    assert np.mean(errors[1500:] ** 2) < 0.03  # a linear forecast gives about 0.5
    assert not next(iter(run.weights)).startswith("autoregression")


@pytest.mark.parametrize("seed", range(3))
def test_new_experts_do_not_disturb_a_trend(seed):
    series = 0.5 * np.arange(400) + create_series("gaussian", 400, seed)
    errors = predict(series)[:-1] - 0.5 * np.arange(1, 400)
    assert np.mean(errors[200:] ** 2) < 0.1


@pytest.mark.parametrize(
    ("positions", "value"), [([150], -9999), ([150], 1e9), ([5], -9999), ([40, 90, 150], -9999)]
)
def test_isolated_outliers_do_not_spoil_later_predictions(positions, value):
    series = cm.autoregression(0.8).sample(300, rng=0)
    means = 0.8 * series
    series[positions] = value
    errors = predict(series) - means
    assert np.mean(errors[155:] ** 2) < 0.03  # the variance of the means is 0.64


def test_recurring_spikes_and_a_shift_of_level_are_learnt():
    noise = create_series("gaussian", 300)
    times = np.arange(300)
    for means in [100.0 * (times % 12 == 11), 1000.0 * (times >= 150)]:
        errors = predict(means + noise)[:-1] - means[1:]
        assert np.mean(errors[200:] ** 2) < 10  # the variance of the means is over 700


@pytest.mark.parametrize("stop", [21, 32, 33, 34, 63, 64, 65, 66])
def test_outliers_are_skipped_and_put_back_without_looking_ahead(stop):
    series = create_series("gaussian", 70)
    series[[20, 32, 33]] = 1e3
    series[[63, 64]] = -1e6
    np.testing.assert_array_equal(predict(series[:stop]), predict(series)[:stop])


def test_weights_are_a_distribution_at_every_reported_time():
    run = cm.predict_series(create_series("constant start", 300))
    assert run.weight_times[-1] == 299
    assert list(run.weights.values()) == sorted(run.weights.values(), reverse=True)
    assert sum(run.weights.values()) == pytest.approx(1)
    np.testing.assert_allclose(sum(run.family_weights.values()), 1)
    assert next(iter(run.weights)) in repr(run)


def test_pandas_index_is_kept():
    index = pd.period_range("2020-01", periods=30, freq="M")
    series = pd.Series(create_series("gaussian", 30), index)
    run = pickle.loads(pickle.dumps(cm.predict_series(series)))
    assert run.predictions.index.equals(index)
    assert run.predictions.tolist() == predict(series.tolist()).tolist()
    assert run.next_value == run.predictions.iloc[-1]


def test_fractions_are_accepted_and_the_input_is_not_aliased():
    assert predict([Fraction(1, 2), "1/4", 1]).tolist() == predict([0.5, 0.25, 1]).tolist()
    series = create_series("gaussian", 10)
    assert not np.shares_memory(cm.predict_series(series).values, series)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, None, pd.NA, "x", 1e101])
def test_bad_value_is_refused_with_its_index(value):
    with pytest.raises(ValueError, match="position 2"):
        cm.predict_series([0.0, 1.0, value, 1.0])


def test_missing_value_is_refused_with_its_pandas_label():
    with pytest.raises(ValueError, match=r"position 1 \(index 2025\)"):
        cm.predict_series(pd.Series([0.5, np.nan, 1.0], [2024, 2025, 2026]))


def test_memory_does_not_hold_every_forecast_of_every_expert():
    series = create_series("gaussian", 60_000)
    tracemalloc.start()
    predict(series)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 30e6  # one array of 70 experts by 60,000 times takes 34e6
