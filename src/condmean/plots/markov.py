"""The figures of Part I: paths, convergence to equilibrium, and couplings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, SupportsFloat

import numpy as np

from condmean._core.typing import State
from condmean.markov.chain import MarkovChain, power
from condmean.markov.labels import parse_path
from condmean.markov.limits import total_variation
from condmean.markov.simulate import Coupling
from condmean.markov.stationary import stationary
from condmean.plots._annotations import (
    draw_vertical_mark,
    format_legend_label,
    label_ticks,
    use_integer_ticks,
)
from condmean.plots._data import Values, are_integers, convert_to_floats, validate_named
from condmean.plots.charts import bars
from condmean.plots.style import (
    GREY,
    ORANGE,
    Setting,
    canvas,
    get_colour,
    get_size_in_points,
    legend,
    panels,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_MARKER_COUNT = 80  # a longer path is drawn without markers
_MARK_LABEL_HEIGHT = 28  # points


def path(
    runs: Iterable[State] | Mapping[str, Iterable[State]],
    states: Sequence[State] | None = None,
    *,
    marks: Mapping[str, float | Values] | None = None,
    start: int = 0,
    ax: Axes | None = None,
    **settings: Setting,
) -> Axes:
    """Draw the path of a chain against time.

    Parameters
    ----------
    runs
        One path, or a dictionary of named paths.
    states
        The states from the bottom row up. Without it, a number is drawn at its own height.
    marks
        A time or a list of times under each label, for dashed vertical lines.
    start
        The time of the first value.
    ax
        The axes to draw on. By default a new figure is created.
    **settings
        Passed to :func:`~condmean.plots.canvas`, such as ``title``, ``xlabel`` and ``ylim``.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Raises
    ------
    ValueError
        If the path is empty, or visits a state that is not in ``states``.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.path(["dry", "wet", "wet", "dry"], marks={"$T_y$": 3})
    """
    named_runs = runs if isinstance(runs, Mapping) else {"": runs}
    paths = {name: list(parse_path(run, "runs")) for name, run in named_runs.items()}
    visited = _find_visited_states(paths.values())
    if states is None and not all(isinstance(state, SupportsFloat) for state in visited):
        states = visited
    heights = _assign_heights(visited, states)

    legend_height = 0.3 if len(paths) > 1 else 0
    settings.setdefault("height", min(1.4 + 0.3 * len(heights), 3.0) + legend_height)
    settings.setdefault("xlabel", "time")
    with canvas(ax, **settings) as ax:
        for index, (name, run) in enumerate(paths.items()):
            # Each of a few paths is thinner than the one before, so all show where they coincide.
            scale = 1 + 0.7 * (len(paths) - 1 - index) if len(paths) <= 3 else 1
            ax.plot(
                start + np.arange(len(run)),
                [heights[state] for state in run],
                marker="o" if len(run) <= _MAX_MARKER_COUNT else "",
                markersize=4.5 * scale,
                linewidth=1.1 * scale,
                color=get_colour(index),
                label=format_legend_label(name),
            )
        use_integer_ticks(ax)
        if states is not None:
            label_ticks(ax.yaxis, states)
            ax.set_ylim(-0.4, len(states) - 0.6)
        elif are_integers(convert_to_floats(visited)):
            ax.locator_params(axis="y", integer=True, nbins=6)
        ax.grid(axis="y")
        _mark_times(ax, validate_named(marks, "marks"), ORANGE if len(paths) == 1 else GREY)
        legend(ax)
    return ax


def settling(
    chains: Mapping[str, MarkovChain],
    start: State,
    n: int,
    *,
    ax: Sequence[Axes] | None = None,
) -> Axes:
    """Draw the distribution of each chain at time ``n``, beside its stationary distribution.

    Parameters
    ----------
    chains
        The chains, under their names.
    start
        The initial state.
    n
        The number of steps.
    ax
        A panel for each chain. By default a new figure is created.

    Returns
    -------
    Axes
        The first panel. Its label describes the figure in words.

    Examples
    --------
    >>> from condmean import plots
    >>> plots.settling({"flip": cm.examples.flip()}, 0, 3).get_label()
    'The distribution at time 3. Its distance from the stationary distribution: flip 0.500.'
    """
    if not isinstance(chains, Mapping) or not chains:
        raise ValueError('chains must give each chain under its name, as in {"weather": chain}')
    axes = panels(len(chains), sharey=True) if ax is None else ax
    distances = []
    for panel, (name, chain) in zip(axes, chains.items(), strict=True):
        distribution = power(chain, n).row(start)
        pi = stationary(chain)
        bars({"": distribution}, ax=panel, ylim=(0, 1.02), xlabel="state $y$")
        with canvas(panel, title=name):
            panel.grid(visible=False)  # its lines would cross the legend
            panel.containers[0].set_label(f"$p^{{{n}}}(x,y)$")
            panel.plot(convert_to_floats(pi), "D", color=ORANGE, label=r"$\pi(y)$")
            if panel is axes[-1]:
                panel.legend(loc="upper center", borderaxespad=0)
        distances.append(f"{name} {float(total_variation(distribution, pi)):.3f}")
    axes[0].set_label(
        f"The distribution at time {n}. "
        f"Its distance from the stationary distribution: {', '.join(distances)}."
    )
    return axes[0]


def coupling(pair: Coupling, states: Sequence[State], n: int, *, ax: Axes | None = None) -> Axes:
    """Draw the two paths of a coupling up to time ``n``, and mark their meeting time.

    Parameters
    ----------
    pair
        One pair of paths from :func:`~condmean.couple`.
    states
        The states from the bottom row up.
    n
        The last time to draw.
    ax
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes
        The axes that were drawn on. Their label describes the figure in words.

    Raises
    ------
    ValueError
        If the paths end before time ``n``.

    Examples
    --------
    >>> from condmean import plots
    >>> plots.coupling(cm.couple(cm.examples.flip(), 5, 0, 1), [0, 1], 3).get_label()
    'At time 3 the paths are at 1 and 0, and have not met.'
    """
    last_time = len(pair.first) - 1
    if not 0 <= n <= last_time:
        raise ValueError(f"n must be from 0 to {last_time}, the last time of the paths, got {n}")
    have_met = pair.meeting_time <= n
    ax = path(
        {"$X_n$": pair.first[: n + 1], "$Y_n$": pair.second[: n + 1]},
        states,
        marks={"met": pair.meeting_time} if have_met else None,
        ax=ax,
        xlim=(-0.02 * last_time, 1.02 * last_time),
        ylim=(-0.4, len(states)),
    )
    outcome = f"met at time {pair.meeting_time:.0f}" if have_met else "have not met"
    ax.set_label(
        f"At time {n} the paths are at {pair.first[n]} and {pair.second[n]}, and {outcome}."
    )
    return ax


def _find_visited_states(paths: Iterable[list[State]]) -> list[State]:
    """Return the states that the paths visit, in order of first visit."""
    visited: dict[State, None] = {}
    for run in paths:
        visited |= dict.fromkeys(run)
    if not visited:
        raise ValueError("runs is empty: give a path of at least one state")
    return list(visited)


def _assign_heights(visited: list[State], states: Sequence[State] | None) -> dict[State, float]:
    """Return the height of each state: its index in ``states``, or else its own value."""
    if states is None:
        return dict(zip(visited, convert_to_floats(visited), strict=True))
    heights = {state: float(index) for index, state in enumerate(states)}
    for state in visited:
        if state not in heights:
            raise ValueError(f"the path visits {state!r}, which is not in states")
    return heights


def _mark_times(ax: Axes, marks: Mapping[str, float | Values], colour: str) -> None:
    """Draw a dashed line at each time, and extend the axes upwards for the labels."""
    for name, times in marks.items():
        for index, time in enumerate(convert_to_floats(times)):
            draw_vertical_mark(ax, time, name if index == 0 else "", colour)
    if marks:
        bottom, top = ax.get_ylim()
        _, height = get_size_in_points(ax)
        ax.set_ylim(bottom, top + (top - bottom) * _MARK_LABEL_HEIGHT / height)
