import numpy as np
import pytest

import condmean as cm
from condmean import examples, plots


def test_a_path_follows_the_order_of_the_states():
    ax = plots.path(["b", "a", "b"], ["a", "b"], start=-1)
    assert ax.lines[0].get_xydata().tolist() == [[-1, 1], [0, 0], [1, 1]]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.path(np.eye(2)), "several runs"),
        (lambda: plots.path([]), "empty"),
        (lambda: plots.path([0, 1], marks=[1]), "marks under their names"),
        (lambda: plots.settling(examples.flip(), 0, 3), "under its name"),
        (lambda: plots.path([0, 5], [0, 1]), "visits 5"),
        (
            lambda: plots.coupling(cm.couple(examples.flip(), 2, 0, 1), [0, 1], 3),
            "0 to 2,.* got 3",
        ),
    ],
)
def test_invalid_input_is_refused(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
