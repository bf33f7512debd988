"""The figures of the estimator and of the six steps of the paper's proof."""

import pytest

import condmean as cm
from condmean import examples, plots


def sample_halves(**options):
    return cm.skip(examples.halves(), 2, rng=1, **options)


def test_wheel_shades_only_the_phases_that_the_time_reaches():
    def find_first_one(X):
        return next(time for time in range(3) if X[time] == 1)

    ax = plots.wheel([0, 0, 1], find_first_one)
    fills = [line.get_markerfacecolor() for line in ax.lines if line.get_marker() == "o"]
    assert [fill != "none" for fill in fills] == [False, False, True]


def test_nested_cells_are_labelled_with_their_ends():
    ax = plots.nested_cells(examples.ruler(4), rows=3)
    assert [text.get_text() for text in ax.texts] == ["1/2", "1", "3/4", "1", "7/8", "1"]


def test_spikes_stand_at_the_failures():
    run = cm.skip(examples.counterexample(), 1000, given="H", rng=1)
    failures = run.states.nonzero()[0].tolist()
    (markers,) = [line for line in plots.spikes(run).lines if line.get_marker() == "o"]
    assert failures
    assert markers.get_xdata().tolist() == failures


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.squeeze([0.5], [(0, 1)]), "result of cm.skip"),
        (lambda: plots.squeeze(sample_halves(paths=3), [[(0, 1)] * 2] * 3), "got 3 runs"),
        (lambda: plots.squeeze(sample_halves(), [(0, 1)]), "each of the 2 estimates"),
        (lambda: plots.spikes(sample_halves(paths=3)), "got 3 runs"),
        (lambda: plots.nested_cells(examples.ruler(4), rows=-1), "rows must be"),
        (lambda: plots.first_repeat([0, 1, 0, 0, 1, 0], 1.5), "n must be"),
        (lambda: plots.tower([[0, 1]], length=0), "length must be"),
    ],
)
def test_invalid_arguments_are_refused(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
