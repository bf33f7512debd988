"""Line charts, bar charts and histograms of floats, fractions or sympy numbers.

Names of series, titles and axis labels may hold TeX between dollar signs. The labels of states are
always shown as typed.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from condmean._core.typing import FloatArray, Number, State
from condmean.plots._annotations import (
    draw_horizontal_mark,
    draw_vertical_mark,
    format_legend_label,
    label_ticks,
    use_integer_ticks,
)
from condmean.plots._data import (
    MAX_STATE_COUNT,
    Values,
    are_integers,
    convert_to_dict,
    convert_to_floats,
    validate_named,
    validate_series,
)
from condmean.plots.style import GREY, INK, Setting, canvas, get_colour, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "osD^v"
_MAX_MARKER_COUNT = 32  # a longer curve is drawn without markers
_MAX_INTEGER_RANGE = 80  # integers within such a range get one bar each in a histogram


def lines[Name](
    series: Mapping[Name, Values],
    x: Values | None = None,
    *,
    levels: Mapping[str, Number] | None = None,
    logx: bool = False,
    logy: bool = False,
    ax: Axes | None = None,
    **settings: Setting,
) -> Axes:
    """Draw a curve for each named series.

    Parameters
    ----------
    series
        For each name, a list of values, a dictionary ``{x: y}``, or a list of lists, which gives
        thin curves in one colour. The name ``""`` is left out of the legend.
    x
        The horizontal coordinates, by default 0, 1, 2, ...
    levels
        The heights of dashed horizontal lines, under their labels.
    logx, logy
        Whether the horizontal or the vertical axis is logarithmic.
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
        If a series is not numeric, or its length is not that of ``x``.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.lines({"$1/n$": [1, 1 / 2, 1 / 3]}, x=[1, 2, 3], levels={"limit": 0})
    """
    validate_series(series)
    shared_x = None if x is None else convert_to_floats(x)
    with canvas(ax, **settings) as ax:
        for index, (name, values) in enumerate(series.items()):
            xs, ys = _get_coordinates(name, values, shared_x)
            curves = ax.plot(xs, ys.T, color=get_colour(index), **_get_line_style(index, ys))
            curves[0].set_label(format_legend_label(name))
            if are_integers(xs):
                use_integer_ticks(ax, max_interval_count=6)
        if logx:
            ax.set_xscale("log")
        if logy:
            ax.set_yscale("log")
        for label, level in validate_named(levels, "levels").items():
            draw_horizontal_mark(ax, float(level), label)
        legend(ax)
    return ax


def bars(
    series: Mapping[str, Values],
    *,
    errors: Mapping[str, Values] | None = None,
    logy: bool = False,
    ax: Axes | None = None,
    **settings: Setting,
) -> Axes:
    """Draw the named series as bars, side by side and matched by state.

    Parameters
    ----------
    series
        For each name, a vector, a dictionary or a list. A missing state has no bar.
    errors
        For some of the names, the half-lengths of error bars, in the same form.
    logy
        Whether the vertical axis is logarithmic.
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
        If there are no states or over 1,000, or ``errors`` has a name that ``series`` lacks.

    Examples
    --------
    >>> from condmean import plots
    >>> series = {"exact": {"dry": 0.4, "wet": 0.6}, "simulated": {"dry": 0.42, "wet": 0.58}}
    >>> ax = plots.bars(series, errors={"simulated": [0.03, 0.03]}, ylabel="probability")
    """
    validate_series(series)
    errors = validate_named(errors, "errors")
    for name in errors:
        if name not in series:
            raise ValueError(f"errors has the name {name!r}, but series has not")
    tables = {name: convert_to_dict(values) for name, values in series.items()}
    state_indices = _index_states(tables)

    group_width = 0.76 if len(state_indices) > 4 else 0.56
    bar_width = group_width / len(tables)
    with canvas(ax, **settings) as ax:
        for index, (name, table) in enumerate(tables.items()):
            offset = (index + 0.5) * bar_width - group_width / 2
            positions = [state_indices[state] + offset for state in table]
            heights = convert_to_floats(table.values())
            style = _get_fill_style(index, name)
            ax.bar(positions, heights, 0.9 * bar_width, log=logy, **style)
            if name in errors:
                half_lengths = _align_errors(errors[name], list(table))
                ax.errorbar(positions, heights, half_lengths, fmt="none", color=INK, capsize=2.5)
        label_ticks(ax.xaxis, list(state_indices))
        ax.tick_params(axis="x", length=0)
        ax.set_xlim(-0.6, len(state_indices) - 0.4)
        ax.grid(axis="y")
        legend(ax)
    return ax


def histogram(
    samples: Values | Mapping[str, Values],
    bins: int | Sequence[float] | None = None,
    *,
    exact: Values | None = None,
    marks: Mapping[str, Number] | None = None,
    ax: Axes | None = None,
    **settings: Setting,
) -> Axes:
    """Draw the empirical distribution of samples, scaled to have area 1.

    Parameters
    ----------
    samples
        The samples, or a dictionary of named samples.
    bins
        The number of bins, or their edges. By default, integers that span at most 80 get a bar
        each. Samples outside the bins still count towards the total.
    exact
        A distribution ``{value: probability}`` to draw on top.
    marks
        The positions of dashed vertical lines, under their labels.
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
        If there is no sample, or one is not finite.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.histogram([1, 1, 2, 3], exact={1: 0.5, 2: 0.25, 3: 0.125}, marks={"mean": 2})
    """
    default_name = "" if exact is None else "simulated"
    named_samples = samples if isinstance(samples, Mapping) else {default_name: samples}
    groups = {name: convert_to_floats(values) for name, values in named_samples.items()}
    pooled = np.concatenate(list(groups.values()))
    if pooled.size == 0 or not np.isfinite(pooled).all():
        raise ValueError("samples must hold at least one value, and every value must be finite")
    edges = _choose_bin_edges(pooled, bins)

    with canvas(ax, **settings) as ax:
        for index, (name, values) in enumerate(groups.items()):
            counts, _ = np.histogram(values, edges)
            densities = counts / len(values) / np.diff(edges)
            ax.stairs(densities, edges, fill=True, **_get_fill_style(index, name))
        if exact is not None:
            xs, ys = _get_coordinates("exact", convert_to_dict(exact), None)
            ax.plot(xs, ys, "o", color=get_colour(len(groups)), label="exact")
        if are_integers(pooled):
            use_integer_ticks(ax)
        for name, position in validate_named(marks, "marks").items():
            draw_vertical_mark(ax, float(position), name, GREY)
        ax.margins(y=0.2 if marks else 0.05)
        legend(ax)
    return ax


def _get_coordinates(
    name: object, values: Values, shared_x: FloatArray | None
) -> tuple[FloatArray, FloatArray]:
    """Return the horizontal and vertical coordinates of one series."""
    if hasattr(values, "items"):
        table = convert_to_dict(values)
        return convert_to_floats(table.keys()), convert_to_floats(table.values())
    ys = convert_to_floats(values)
    point_count = ys.shape[-1]
    if shared_x is None:
        return np.arange(point_count, dtype=float), ys
    if len(shared_x) != point_count:
        raise ValueError(f"series {name!r} has {point_count} values, but x has {len(shared_x)}")
    return shared_x, ys


def _get_line_style(index: int, ys: FloatArray) -> dict[str, Setting]:
    """Return markers for a short curve, and thin translucent lines for a family of curves."""
    if ys.ndim > 1:
        return {"linewidth": 1.1, "alpha": np.clip(2.4 / np.sqrt(len(ys)), 0.25, 0.8)}
    if len(ys) <= _MAX_MARKER_COUNT:
        return {"marker": _MARKERS[index % len(_MARKERS)]}
    return {}


def _get_fill_style(index: int, name: str) -> dict[str, Setting]:
    """Return the colours and the legend label of a series of bars."""
    colour = get_colour(index)
    label = format_legend_label(name)
    return {"facecolor": (colour, 0.45), "edgecolor": colour, "linewidth": 1, "label": label}


def _index_states(tables: Mapping[str, Mapping[State, object]]) -> dict[State, int]:
    """Number the states of all the series, in order of first appearance."""
    state_indices: dict[State, int] = {}
    for table in tables.values():
        for state in table:
            state_indices.setdefault(state, len(state_indices))
    if not 0 < len(state_indices) <= MAX_STATE_COUNT:
        raise ValueError(
            f"series must have 1 to {MAX_STATE_COUNT:,} states, got {len(state_indices):,}; "
            "use plots.lines for more"
        )
    return state_indices


def _align_errors(errors: Values, states: list[State]) -> FloatArray:
    """Return the errors in the order of the states."""
    if not hasattr(errors, "items"):
        return convert_to_floats(errors)
    table = convert_to_dict(errors)
    for state in states:
        if state not in table:
            raise ValueError(f"errors has no entry for the state {state!r}")
    return convert_to_floats(table[state] for state in states)


def _choose_bin_edges(samples: FloatArray, bins: int | Sequence[float] | None) -> FloatArray:
    """Return the edges of a histogram's bins."""
    if bins is None and are_integers(samples) and np.ptp(samples) <= _MAX_INTEGER_RANGE:
        return np.arange(samples.min() - 0.5, samples.max() + 1, dtype=float)
    return np.histogram_bin_edges(samples, 30 if bins is None else bins)
