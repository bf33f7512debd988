"""A series is read by position and by exact value, or is refused with the position of the fault."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import condmean as cm
from condmean.forecast._series import parse_series

BITS = [0, 1, 0, 0, 1, 0, 1]


@pytest.mark.parametrize(
    "series",
    [
        pd.Series(BITS, index=pd.date_range("2020-01-01", periods=7)),
        pd.Series(BITS, index=[3, 1, 6, 0, 2, 5, 4], dtype="Int64"),
        pd.DataFrame({"rain": BITS}),
        *(np.array(BITS, dtype) for dtype in [bool, "f2", "f4", ">f8", np.longdouble, "u8", "O"]),
        np.ma.array(BITS),
        [np.bool_(x) for x in BITS],
        [f" {x}.0" for x in BITS],
        [Decimal(x) for x in BITS],
        bytes(BITS),
    ],
)
def test_every_input_type_gives_the_same_estimates(series):
    run = cm.estimate(series)
    assert run.times.tolist() == [0, 2, 5]
    assert run.means.tolist() == [1, 0.5]


def test_integers_above_2_to_the_53_stay_distinct():
    x = 2**53
    for series in ([x, x + 1, x], np.array([x, x + 1, x]), [x, x + 1, float(x)]):
        assert cm.stopping_times(series) == [0, 2]


def test_float32_is_read_by_exact_value():
    series = np.array([0.1, 0.7] * 80, np.float32)
    assert cm.estimate(series, exact=True).means == cm.estimate(series.tolist(), exact=True).means


def test_tiny_values_separate_at_their_own_level():
    assert len(cm.stopping_times([0, Fraction(1, 2**2049), *[0] * 3000])) == 2049
    assert len(cm.stopping_times([0, 5e-324, *[0] * 3000])) == 1074


@pytest.mark.parametrize(
    ("series", "message"),
    [
        ([0, 1, math.nan], "position 2"),
        (np.array([0, -np.inf, 1]), "position 1"),
        (np.array([0.5, np.nan, 1]), "position 1"),
        ([0, None], "position 1"),
        (np.ma.array([0, 1, 0], mask=[0, 0, 1]), "position 2 is masked"),
        (list(np.ma.array([0, 1, 0], mask=[0, 0, 1])), "position 2"),
        (pd.Series([0, pd.NA], dtype="Int64"), "position 1"),
        (["dry", "wet"], "position 0"),
        ([1j], "position 0"),
        ([0, Decimal("1e999999999")], "position 1"),
        ([[0, 1], [1]], "position 0"),
        (np.array(["2020-01-01"], "M8[ns]"), "position 0"),
        (np.zeros((3, 2)), "one dimension"),
        ([], "empty"),
        ("0110", "not str"),
        ({0, 1}, "not set"),
        (7, "not int"),
    ],
)
def test_invalid_series_is_refused(series, message):
    for function in (cm.estimate, cm.backward_times, cm.suffix_estimate, cm.limit_past):
        with pytest.raises(ValueError, match=message):
            function(series)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([np.True_, np.False_], [1, 0]),
        ([np.float32(0.5), 2**30 + 1], [0.5, 2**30 + 1]),
        ([0.5, 2**53 + 1], [0.5, 2**53 + 1]),
        ([1e300, 0.1], [1e300, 0.1]),
        ([np.int8(-3), True, 2**70], [-3, 1, 2**70]),
    ],
)
def test_mixed_number_types_keep_their_exact_values(values, expected):
    assert parse_series(values).to_list() == expected
    assert parse_series(np.array(values, object)).to_list() == expected
