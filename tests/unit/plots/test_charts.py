from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import condmean as cm
from condmean import examples, plots


def test_lines_accepts_integers_on_a_shared_logarithmic_axis():
    top, bottom = plots.panels(2, stacked=True, sharex=True)
    plots.lines({"first": [3, 2, 1]}, x=[1, 10, 100], logx=True, ax=top)
    plots.lines({"second": [1, 2, 3]}, x=[1, 10, 100], logx=True, ax=bottom)
    assert {1, 10, 100} <= set(bottom.get_xticks())
    assert [top.get_xscale(), bottom.get_xscale()] == ["log", "log"]
    assert list(bottom.lines[0].get_xdata()) == [1, 10, 100]


def test_exact_numbers_are_drawn_at_their_values():
    ax = plots.lines({"": {1: Fraction(1, 4), 3: sp.sqrt(2)}}, levels={"": sp.Rational(1, 2)})
    assert ax.lines[0].get_xydata() == pytest.approx(np.array([[1, 0.25], [3, 2**0.5]]))
    assert ax.lines[1].get_ydata()[0] == 0.5


def test_bars_are_matched_by_state_and_labelled_as_typed():
    ax = plots.bars({"a": {"$x$": 1, (1, 2): 2}, "b": {(1, 2): 3, "$x$": 4}})
    drawn = [(round(bar.get_center()[0]), bar.get_height()) for bar in ax.patches]
    assert drawn == [(0, 1), (1, 2), (1, 3), (0, 4)]
    assert [label.get_text() for label in ax.get_xticklabels()] == [r"\$x\$", "(1, 2)"]


def test_a_negative_state_has_a_minus_sign_and_a_word_keeps_its_hyphen():
    ax = plots.bars({"": {-2: 0.5, "a-b": 0.5}})
    assert [label.get_text() for label in ax.get_xticklabels()] == ["\N{MINUS SIGN}2", "a-b"]


def test_samples_beyond_the_bins_still_count():
    ax = plots.histogram([0.5, 0.5, 1.5, 9], bins=[0, 1, 2])
    assert ax.patches[0].get_data().values.tolist() == [0.5, 0.25]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.lines({"a": [1, 2]}, x=[1]), "2 values, but x has 1"),
        (lambda: plots.lines({"a": [sp.Symbol("p")]}), "only numbers"),
        (lambda: plots.lines([1, 2]), "under its name"),
        (lambda: plots.bars(cm.stationary(examples.weather())), "under its name"),
        (lambda: plots.bars({"": range(10**4)}), "1,000 states"),
        (lambda: plots.histogram(np.ma.masked_equal([1, 2], 1)), "finite"),
        (lambda: plots.lines({"a": [1, 2]}, levels=0.5), "levels under their names"),
        (lambda: plots.bars({"a": [1]}, errors=0.1), "errors under their names"),
        (lambda: plots.histogram([1, np.inf]), "finite"),
    ],
)
def test_invalid_input_is_refused(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
