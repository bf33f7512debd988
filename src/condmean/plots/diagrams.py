"""Transition diagrams.

Lengths are in points, and positions are complex numbers. Text is drawn as outlines, so that a
diagram is scaled as a whole and its labels never come to overlap.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from condmean._core.typing import State
from condmean.markov.chain import MarkovChain, validate_chain
from condmean.plots._annotations import format_entry, format_legend_label
from condmean.plots._layout import Points, compute_layout, compute_pairwise_distances
from condmean.plots._routing import Capsule, Edge, position_label, route_edges
from condmean.plots.style import (
    BLUE,
    GREY,
    INK,
    POINTS_PER_INCH,
    WIDTH_INCHES,
    Setting,
    canvas,
    get_colour,
    get_root_figure,
    get_size_in_points,
    legend,
    literal,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

type Arrows[Label] = Mapping[tuple[Label, Label], object]
type Groups = Iterable[Collection[State]] | Mapping[str, Collection[State]]
type Positions[Label] = Mapping[Label, tuple[float, float]]

_MAX_STATE_COUNT = 40
_MAX_ARROW_COUNT = 160
_WIDTH_POINTS = POINTS_PER_INCH * WIDTH_INCHES
_ARROWHEAD = np.array([0, -8 + 3j, -6.3, -8 - 3j])


class _Text:
    """The outline of a piece of text, with its size as ``width + 1j * height``."""

    def __init__(self, text: str, font_size: float) -> None:
        from matplotlib.textpath import TextPath

        self.outline = TextPath((0, 0), text if text.strip() else f"'{text}'", size=font_size)
        # The box of the control points is far faster to find than the exact extents.
        is_vertex = np.asarray(self.outline.codes) != self.outline.CLOSEPOLY
        vertices = np.asarray(self.outline.vertices)[is_vertex]
        self.size = complex(*np.ptp(vertices, axis=0))
        self.centre = complex(*vertices.min(axis=0)) + self.size / 2

    def draw(self, ax: Axes, centre: complex, name: str) -> None:
        """Draw the text around ``centre``."""
        from matplotlib.patches import PathPatch
        from matplotlib.transforms import Affine2D

        offset = centre - self.centre
        outline = self.outline.transformed(Affine2D().translate(offset.real, offset.imag))
        label = f"_{name}"  # the underscore keeps it out of legends
        ax.add_artist(PathPatch(outline, color=INK, linewidth=0, snap=False, label=label))


def diagram[Label: State](
    chain: MarkovChain | Arrows[Label],
    positions: Positions[Label] | None = None,
    *,
    groups: Groups | None = None,
    labels: bool = True,
    ax: Axes | None = None,
    **settings: Setting,
) -> Axes:
    """Draw the transition diagram of a chain.

    Parameters
    ----------
    chain
        A chain of at most 40 states and 160 transitions. To sketch an infinite chain, give its
        arrows as ``{(x, y): label}``. A label may hold TeX, and the state ``...`` is drawn as dots.
    positions
        A point ``(x, y)`` for each state, on any scale. By default the layout is automatic.
    groups
        Sets of states, such as ``cm.recurrent_classes(chain)``, that each get a colour. The other
        states are grey. A dictionary of groups also gets a legend.
    labels
        Whether to write the transition probabilities on the arrows.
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
        If the chain is too large, or ``positions`` or ``groups`` does not match its states.

    Examples
    --------
    >>> from condmean import plots
    >>> ax = plots.diagram(cm.MarkovChain([["1/2", "1/2"], ["1/3", "2/3"]], states=["dry", "wet"]))
    >>> ax = plots.diagram({(0, 1): "$p$", (1, 0): "$q$", (1, ...): "$p$", (..., 1): "$q$"})
    """
    states, edge_labels = _parse_edges(chain)
    colours = _assign_colours(states, groups)
    points = _compute_positions(states, edge_labels, positions)
    is_new_figure = ax is None
    with canvas(ax, **settings) as ax:
        names = [_Text("⋯" if state is ... else literal(state), 15) for state in states]
        texts = {edge: _Text(text, 13.5) for edge, text in edge_labels.items() if labels and text}
        nodes = _create_nodes(points, names, texts.values())
        for state, node, name in zip(states, nodes, names, strict=True):
            if state is not ...:
                _draw_node(ax, node, colours[state])
            name.draw(ax, node.centre, str(state))

        curves = route_edges(nodes, edge_labels)
        for curve in curves.values():
            _draw_arrow(ax, curve)

        boundaries = [node.compute_boundary() for node in nodes]
        occupied = np.concatenate([*curves.values(), *boundaries])
        for edge, text in texts.items():
            shape = position_label(curves[edge], text.size, occupied, nodes)
            text.draw(ax, shape.centre, edge_labels[edge])
            occupied = np.concatenate([occupied, shape.compute_boundary(), [shape.centre]])

        heading_count = [isinstance(groups, Mapping), "title" in settings].count(True)
        _fit_view(ax, occupied, is_new_figure, heading_count)
        if isinstance(groups, Mapping):
            _draw_group_legend(ax, groups)
    return ax


def _parse_edges[Label: State](
    chain: MarkovChain | Arrows[Label],
) -> tuple[list[State], dict[Edge, str]]:
    """Return the states, and the label of each edge."""
    arrows: dict[tuple[State, State], object]
    if isinstance(chain, Mapping):
        states: list[State] = []
        for pair in chain:
            if not isinstance(pair, tuple) or len(pair) != 2:
                raise ValueError("chain must be a MarkovChain, or arrows as {(x, y): label}")
            states.extend(pair)
        states = list(dict.fromkeys(states))
        arrows = dict(chain.items())
    else:
        states = list(validate_chain(chain).states)
        pairs = product(states, repeat=2) if len(states) <= _MAX_STATE_COUNT else ()
        arrows = {(x, y): chain[x, y] for x, y in pairs if chain[x, y] != 0}
    if len(states) > _MAX_STATE_COUNT or not 0 < len(arrows) <= _MAX_ARROW_COUNT:
        raise ValueError(
            f"chain must have 1 to {_MAX_STATE_COUNT} states and at most {_MAX_ARROW_COUNT} "
            f"transitions; for this chain of {len(states):,} states use plots.heatmap"
        )
    edge_labels = {}
    for (x, y), entry in arrows.items():
        edge_labels[states.index(x), states.index(y)] = format_entry(entry)
    return states, edge_labels


def _assign_colours(states: list[State], groups: Groups | None) -> dict[State, str]:
    """Return the colour of each state."""
    if groups is None:
        return dict.fromkeys(states, BLUE)
    colours = dict.fromkeys(states, GREY)
    members = groups.values() if isinstance(groups, Mapping) else groups
    for index, group in enumerate(members if np.iterable(members) else [members]):
        if not np.iterable(group):
            raise ValueError("groups must be a list of lists of states, such as [[0, 1], [2]]")
        for state in group:
            if state not in colours:
                raise ValueError(f"{state!r} is in a group but is not a state")
            colours[state] = get_colour(index)
    return colours


def _compute_positions[Label: State](
    states: list[State], edges: Iterable[Edge], positions: Positions[Label] | None
) -> Points:
    """Return a point for each state, scaled so that the nearest two are 1 apart."""
    if positions is None:
        adjacency = np.zeros((len(states), len(states)), dtype=bool)
        for tail, head in edges:
            adjacency[tail, head] = tail != head
        points = compute_layout(adjacency | adjacency.T)
    else:
        coordinates: dict[State, tuple[float, float]] = dict(positions.items())
        for state in states:
            if state not in coordinates:
                raise ValueError(f"state {state!r} has no position in positions")
        points = np.array([complex(*coordinates[state]) for state in states])
    nearest_distance = float(min(compute_pairwise_distances(points), default=1))
    if nearest_distance == 0:
        raise ValueError("two states have the same position in positions")
    return points / nearest_distance


def _create_nodes(points: Points, names: list[_Text], texts: Iterable[_Text]) -> list[Capsule]:
    """Spread the states as far as the page allows, but never too close for the labels."""
    layout_width = np.ptp(points.real)
    layout_height = np.ptp(points.imag)
    radius = 15 if layout_width < 7.5 else 12
    half_lengths = [max(name.size.real / 2 + 6 - radius, 0) for name in names]
    node_width = 2 * (max(half_lengths) + radius)
    label_width = max((text.size.real for text in texts), default=0)

    fitting_spacing = (_WIDTH_POINTS - node_width - 50) / max(layout_width, 1.2 * layout_height, 1)
    min_spacing = node_width + max(label_width - 2, 18)
    max_spacing = node_width + 92
    spacing = max(min(fitting_spacing, max_spacing), min_spacing)
    return [
        Capsule(spacing * point, half_length, radius)
        for point, half_length in zip(points, half_lengths, strict=True)
    ]


def _get_fill_colour(colour: str) -> tuple[str, float]:
    """Return a colour with its opacity. Grey is almost transparent, so that groups stand out."""
    return colour, 0.04 if colour == GREY else 0.18


def _draw_node(ax: Axes, node: Capsule, colour: str) -> None:
    """Draw the shape of a state."""
    boundary = node.compute_boundary()
    fill = _get_fill_colour(colour)
    ax.fill(boundary.real, boundary.imag, facecolor=fill, edgecolor=colour, linewidth=1.3)


def _draw_arrow(ax: Axes, curve: Points) -> None:
    """Draw a curve with an arrowhead at its end."""
    tip = curve[-1]
    last_shaft_index = np.flatnonzero(abs(curve - tip) > 5.5)[-1]
    shaft = curve[: last_shaft_index + 1]
    ax.plot(shaft.real, shaft.imag, color=GREY, linewidth=1.1, snap=False)
    direction = np.exp(1j * np.angle(tip - shaft[-1]))
    head = tip + direction * _ARROWHEAD
    ax.fill(head.real, head.imag, color=GREY, linewidth=0)


def _draw_group_legend(ax: Axes, names: Iterable[str]) -> None:
    """Show each group's colour beside its name."""
    for index, name in enumerate(names):
        colour = get_colour(index)
        ax.plot(
            [],
            "o",
            markersize=10,
            markerfacecolor=_get_fill_colour(colour),
            markeredgecolor=colour,
            markeredgewidth=1.3,
            label=format_legend_label(name),
        )
    legend(ax)


def _fit_view(ax: Axes, occupied: Points, is_new_figure: bool, heading_count: int) -> None:
    """Fit a new figure to the diagram. In given axes, scale the diagram down but never up."""
    lower_left = np.array([occupied.real.min(), occupied.imag.min()]) - 4
    upper_right = np.array([occupied.real.max(), occupied.imag.max()]) + 4
    centre = (lower_left + upper_right) / 2
    size = upper_right - lower_left
    if is_new_figure:
        scale = min(1, _WIDTH_POINTS / size[0])
        width, height = scale * size / POINTS_PER_INCH + 0.1
        if heading_count > 0:
            width = WIDTH_INCHES
            height += 0.32 * heading_count
        get_root_figure(ax).set_size_inches(width, height)
    else:
        size = np.maximum(size, get_size_in_points(ax))
    left, bottom = centre - size / 2
    right, top = centre + size / 2
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
