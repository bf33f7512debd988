from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.patches import PathPatch

import condmean as cm
from condmean import examples, plots
from condmean.plots._layout import compute_layout, compute_pairwise_distances

a, b = sp.symbols("a b")
CHAINS = {
    "one state": cm.MarkovChain([[1]]),
    "weather": examples.weather(),
    "symbols": examples.two_state(a, b),
    "complete": cm.MarkovChain([["1/4"] * 4] * 4),
    "cycle": examples.cycle(12),
    "line": examples.gambler(10),
    "long line": examples.reflecting_walk("1/3", 15),
    "seven": examples.seven_states(),
    "counterexample": examples.counterexample_chain(top=5),
}


def find_texts(ax):
    return [patch for patch in ax.patches if isinstance(patch, PathPatch)]


@pytest.mark.parametrize("chain", CHAINS.values(), ids=CHAINS)
def test_every_arrow_has_a_label_that_touches_nothing(chain):
    ax = plots.diagram(chain)
    arrows = sum(chain[pair] != 0 for pair in product(chain.states, repeat=2))
    boxes = [text.get_path().get_extents() for text in find_texts(ax)]
    assert (len(ax.lines), len(boxes)) == (arrows, arrows + len(chain.states))
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert not any(box.count_contains(line.get_xydata()) for box in boxes for line in ax.lines)


def test_an_arrow_runs_from_its_row_to_its_column():
    ax = plots.diagram({("from", "to"): Fraction(1, 3)}, {"from": (1, 0), "to": (0, 0)})
    x = {text.get_label(): text.get_path().vertices[0, 0] for text in find_texts(ax)}
    start, end = ax.lines[0].get_xdata()[[0, -1]]
    assert x["_from"] > start > x["_1/3"] > end > x["_to"]


def test_a_group_name_with_a_leading_underscore_is_in_the_legend():
    ax = plots.diagram(examples.flip(), groups={"_first": [0], "second": [1]})
    assert [text.get_text().strip() for text in ax.get_legend().texts] == ["_first", "second"]


def test_labels_that_look_like_markup_are_drawn_as_typed():
    from matplotlib.textpath import TextPath

    states = ["$x_1$", "<b>", "50%", (1, 2), "дождь", r"$\frac{$"]
    ax = plots.diagram(cm.MarkovChain(np.eye(6, dtype=int), states=states), labels=False)
    for state, text in zip(states, find_texts(ax), strict=True):
        with plots.canvas(ax):
            glyphs = [TextPath((0, 0), letter) for letter in str(state) if letter != " "]
        assert len(text.get_path()) == sum(map(len, glyphs))


@settings(max_examples=15)
@given(st.integers(2, 12), st.floats(0, 0.6), st.integers(0, 99))
def test_no_two_states_coincide(n, density, seed):
    adjacency = np.triu(np.random.default_rng(seed).random((n, n)) < density, 1)
    distances = compute_pairwise_distances(compute_layout(adjacency | adjacency.T))
    assert distances.min() > distances.max() / 25


@pytest.mark.parametrize(
    ("chain", "options", "message"),
    [
        (examples.cycle(41), {}, "41 states"),
        ({0: {0: 1}}, {}, "MarkovChain"),
        (examples.flip(), {"groups": [0, 1]}, "list of lists"),
        (examples.flip(), {"positions": {0: (0, 0)}}, "state 1 has no position"),
        (examples.flip(), {"positions": {0: (0, 0), 1: (0, 0)}}, "same position"),
        (examples.flip(), {"groups": [[7]]}, "7 is in a group"),
    ],
)
def test_a_diagram_that_cannot_be_drawn_is_refused(chain, options, message):
    with pytest.raises(ValueError, match=message):
        plots.diagram(chain, **options)
