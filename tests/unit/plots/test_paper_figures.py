import pytest

from condmean import plots


def test_the_repeat_is_drawn_in_the_intervals_of_the_block():
    ax = plots.first_repeat([0.1, 0.7, 0.3, 0.2, 0.6, 0.4], 2)
    cells = [(round(bar.get_center()[0]), bar.get_y()) for bar in ax.patches]
    assert cells == list(enumerate([0, 0.5, 0.25] * 2))


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.sampled([0, 1], [0, 2]), "from 0 to 1"),
        (lambda: plots.spikes([0, 1]), "result of cm.skip"),
        (lambda: plots.first_repeat([0, 1, 0], 2), "n cannot be 2"),
    ],
)
def test_invalid_input_is_refused(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
