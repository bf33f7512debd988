"""Figures of the estimator: one search, the growth of its stopping times, and what it reads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from condmean._core.typing import Number
from condmean._core.validation import validate_integer
from condmean.forecast.processes.skip import Skip
from condmean.forecast.quantization import quantize
from condmean.forecast.stopping_times import stopping_times
from condmean.plots._annotations import use_integer_ticks
from condmean.plots._data import Values, convert_to_floats
from condmean.plots.style import BLUE, FAINT, GREY, INK, ORANGE, Setting, canvas, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_GRID_LINE_COUNT = 64


def first_repeat(series: Sequence[Number], n: int, *, ax: Axes | None = None) -> Axes:
    """Draw the estimator's search number ``n``: the observed block and its first recurrence.

    Parameters
    ----------
    series
        The observed values.
    n
        The number of the search, which is also the level of the quantiser.
    ax
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes
        The axes that were drawn on. Their label describes the figure in words.

    Raises
    ------
    ValueError
        If the series ends before search ``n`` does.

    Examples
    --------
    >>> from condmean import plots
    >>> plots.first_repeat([0.1, 0.7, 0.3, 0.2, 0.6, 0.4], 2).get_label()
    'In intervals of width 1/4, the block from time 0 to 2 first recurs from time 3 to 5.'
    """
    n = validate_integer(n, "n", minimum=1)
    times = stopping_times(series)
    if n >= len(times):
        raise ValueError(f"series completes {len(times) - 1} searches, so n cannot be {n}")
    values = convert_to_floats(series)
    block_times = np.arange(times[n - 1] + 1)
    left_ends = convert_to_floats(interval.left for interval in quantize(series, n))[block_times]
    end = times[n]
    shift = end - times[n - 1]
    width = 2.0**-n
    bottom = np.floor(values.min())
    top = np.floor(values.max()) + 1

    with canvas(ax, height=3.4, xlabel="time", xlim=(-0.8, len(values) - 0.2)) as ax:
        if (top - bottom) / width <= _MAX_GRID_LINE_COUNT:
            grid = np.arange(bottom, top + width, width)
            ax.hlines(grid, -1, len(values), FAINT, linewidth=0.7, zorder=0)
        for offset, colour, name in [(0, BLUE, "the block"), (shift, ORANGE, "its recurrence")]:
            style: dict[str, Setting] = {"facecolor": (colour, 0.3), "edgecolor": colour}
            ax.bar(block_times + offset, width, 1, left_ends, label=name, linewidth=0.8, **style)
        ax.plot(values, color=GREY, alpha=0.4, linewidth=0.6)
        ax.plot(values[: end + 1], "o", color=INK, markersize=3.5)
        unread_times = np.arange(end + 1, len(values))
        ax.plot(unread_times, values[unread_times], "o", c=GREY, markersize=3.5, fillstyle="none")
        margin = (top - bottom) / 50
        ax.set_ylim(bottom - margin, top + margin)
        ax.set_yticks(np.linspace(bottom, top, 3))
        use_integer_ticks(ax, max_interval_count=9)
        legend(ax)
        ax.set_title(
            rf"Intervals of width $1/{2**n}$:  $t_{{{n}}} = {shift}$,  $\lambda_{{{n}}} = {end}$"
        )
    ax.set_label(
        f"In intervals of width 1/{2**n}, the block from time 0 to {block_times[-1]} "
        f"first recurs from time {shift} to {end}."
    )
    return ax


def tower(
    runs: Sequence[Sequence[int]], length: int, *, ax: Axes | None = None, **settings: Setting
) -> Axes:
    """Draw the stopping times of several direct simulations, on a logarithmic scale.

    A dotted line leads from the last time that a run reached towards the one that it did not.

    Parameters
    ----------
    runs
        The stopping times of each run, starting with 0.
    length
        The number of values in each run.
    ax
        The axes to draw on. By default a new figure is created.
    **settings
        Passed to :func:`~condmean.plots.canvas`, such as ``title``, ``xlabel`` and ``ylim``.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.tower([[0, 2, 5], [0, 1, 9, 700]], length=1000)
    """
    length = validate_integer(length, "length", minimum=1)
    top = 4 * length
    defaults = {"xlabel": "$n$", "ylabel": r"$\lambda_n$", "yscale": "log", "ylim": (0.7, top)}
    with canvas(ax, **defaults | settings) as ax:
        for times in runs:
            n = len(times) - 1
            ax.plot(range(1, n + 1), times[1:], "o-", color=BLUE, alpha=0.55, linewidth=1)
            if n > 0:
                ax.plot([n, n + 1], [times[n], top], ":", color=BLUE, alpha=0.4, linewidth=1)
        ax.axhline(length, color=ORANGE, linewidth=1.2, label="end of the data")
        use_integer_ticks(ax)
        legend(ax)
    return ax


def sampled(
    series: Values, times: Sequence[int], *, ax: Axes | None = None, **settings: Setting
) -> Axes:
    """Draw a series in grey, and highlight its values at the stopping times and one step later.

    Parameters
    ----------
    series
        The observed values.
    times
        The stopping times.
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
        If a time is not an index of the series.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.sampled([0, 1, 0, 0, 1, 0, 1], [0, 2, 5])
    """
    values = convert_to_floats(series)
    indices = np.asarray(times)
    if indices.dtype.kind not in "iu" or np.any(indices < 0) or np.any(indices >= len(values)):
        raise ValueError(f"times must be integers from 0 to {len(values) - 1}")
    next_indices = indices[indices + 1 < len(values)] + 1
    settings.setdefault("xlabel", "time")
    with canvas(ax, **settings) as ax:
        ax.plot(values, color=GREY, alpha=0.65, linewidth=0.9)
        ax.plot(indices, values[indices], "o", color=BLUE, markersize=8, label=r"$X_{\lambda_j}$")
        ax.plot(
            next_indices,
            values[next_indices],
            "D",
            color=ORANGE,
            markeredgecolor=INK,
            markeredgewidth=0.4,
            label=r"$X_{\lambda_j+1}$",
        )
        legend(ax)
    return ax


def validate_single_run(run: Skip) -> None:
    """Require a result of ``skip`` that holds one run."""
    if not isinstance(run, Skip):
        raise ValueError(f"run must be the result of cm.skip, got a {type(run).__name__}")
    if run.targets.ndim > 1:
        raise ValueError(
            f"run must be a single run, got {len(run.targets)} runs: call cm.skip without paths"
        )
