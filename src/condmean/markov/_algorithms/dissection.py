"""Nested dissection: the elimination of a large sparse float chain that resembles a grid.

A small set of states, the separator, cuts the graph into pieces, which are cut in their turn.
Each piece is eliminated before its separator. That connects only the states on the border of the
piece, so all the work is in small dense matrices, the fronts, which ``dense`` eliminates.

Reference: A. George, Nested dissection of a regular finite element mesh, SIAM Journal on
Numerical Analysis 10 (1973), 345-363.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from condmean._core.jit import LazyJit
from condmean._core.typing import BoolArray, FloatArray, IndexArray
from condmean.markov._algorithms import dense
from condmean.markov._algorithms.counting import sort_by_key
from condmean.markov._algorithms.csr import CSRMatrix
from condmean.markov._algorithms.graph import (
    find_first_members,
    find_strong_components,
    search_breadth_first,
)
from condmean.markov._algorithms.sparse import MAX_FILL

MAX_UNCUT_STATES = dense.MAX_UNBLOCKED_STATES
MAX_FRONT_STATES = 5_000


class Front(NamedTuple):
    """A separator or an uncut piece, with the border of its piece."""

    states: IndexArray  # those that it eliminates, then the border
    pivot_count: int  # how many it eliminates
    parent: int  # the index of the front whose separator cut this piece off, or -1


def dissect(links: CSRMatrix, kept_state: int | None = None) -> list[Front] | None:
    """Return the fronts, each before those inside it, or None if they would be too large.

    ``links`` has a symmetric pattern, and its entry (x, y) is ``Q[x, y] + 1j * Q[y, x]``.
    ``kept_state`` lies on borders only, so it is never eliminated.
    """
    size = np.int64(links.row_count)  # the sort keys below exceed 32 bits
    sources = links.row_indices
    degrees = np.diff(links.indptr)
    graph = links._replace(data=np.ones(len(sources), bool))  # without values, it is copied faster
    removed = np.zeros(size, bool)
    if kept_state is not None:
        removed[kept_state] = True
    enclosing_front = np.full(size, -1)
    fronts: list[Front] = []
    fill = 0
    while not removed.all():  # cut all the remaining pieces at once
        from_remaining = ~removed.repeat(degrees)
        to_removed = removed[links.indices]
        piece, pivots = _cut_pieces(graph.select_entries(from_remaining & ~to_removed), removed)
        pivot_counts = np.bincount(piece[pivots])
        parents = np.empty_like(pivot_counts)
        parents[piece[pivots]] = enclosing_front[pivots]

        # Sort by piece, then pivots before border, then state.
        crossing = np.flatnonzero(from_remaining & to_removed)
        border_keys = (2 * piece[sources[crossing]] + 1) * size + links.indices[crossing]
        pivot_keys = 2 * piece[pivots] * size + pivots
        keys = np.sort(np.concatenate([pivot_keys, border_keys]))
        distinct_keys = keys[np.diff(keys, prepend=-1) > 0]  # np.unique takes ten times as long
        groups, states = np.divmod(distinct_keys, size)
        front_sizes = np.bincount(groups // 2)
        fill += int(pivot_counts @ front_sizes)
        if front_sizes.max() > MAX_FRONT_STATES or fill > MAX_FILL:
            return None

        enclosing_front = len(fronts) + piece
        front_states = np.split(states, np.cumsum(front_sizes)[:-1])
        fronts.extend(map(Front, front_states, pivot_counts.tolist(), parents.tolist()))
        removed[pivots] = True
    return fronts


def _cut_pieces(graph: CSRMatrix, removed: BoolArray) -> tuple[IndexArray, IndexArray]:
    """Return the piece of each remaining state, and the states of all separators and small pieces.

    A separator consists of the states at the median distance from a far end of its piece.
    ``graph`` has no edge from or to a state that is ``removed``.
    """
    component = find_strong_components(graph)  # each removed state is one too
    first_states = find_first_members(component)
    is_piece = ~removed[first_states]
    piece = (np.cumsum(is_piece) - 1)[component]
    sizes = np.bincount(component)[is_piece]
    starts = np.cumsum(sizes) - sizes

    order = search_breadth_first(graph, first_states[is_piece]).order
    far_ends = order[sort_by_key(piece[order])[starts + sizes - 1]]

    forest = search_breadth_first(graph, far_ends)
    order = forest.order[sort_by_key(piece[forest.order])]  # by piece, and then by distance
    distances = forest.compute_depths()[order]
    is_separator = distances == np.repeat(distances[starts + sizes // 2], sizes)
    is_uncut = np.repeat(sizes <= MAX_UNCUT_STATES, sizes)
    return piece, order[is_separator | is_uncut]


def solve_first_step(
    links: CSRMatrix, fronts: list[Front], exit_probabilities: FloatArray, b: FloatArray
) -> FloatArray:
    """Return the matrix x with ``x = b + Q x``. It is 0 at a kept state."""
    eliminations = _eliminate_fronts(links, fronts, np.column_stack([exit_probabilities, b]))
    outflows = [outflow for _, _, outflow in eliminations]
    x = np.zeros(b.shape)
    for front, outflow in zip(fronts, reversed(outflows), strict=True):
        pivots = front.states[: front.pivot_count]
        border = front.states[front.pivot_count :]
        from_border = outflow[:, : len(border)].dot(x.take(border, axis=0))
        x[pivots] = from_border + outflow[:, len(border) + 1 :]
    return x


def solve_balance(links: CSRMatrix, fronts: list[Front]) -> tuple[FloatArray, FloatArray]:
    """Return the results of ``dense.solve_balance``, with the measure 1 at the kept state."""
    size = links.row_count
    visits = []
    for inflow, N, _ in _eliminate_fronts(links, fronts, np.zeros((size, 1))):
        visits.append((inflow @ N, N.diagonal().copy()))
    measure = np.ones(size)
    self_visits = np.ones(size)
    for front, (visits_from_border, diagonal) in zip(fronts, reversed(visits), strict=True):
        pivots = front.states[: front.pivot_count]
        border = front.states[front.pivot_count :]
        measure[pivots] = measure[border].dot(visits_from_border)
        self_visits[pivots] = diagonal
    return measure, self_visits


def _eliminate_fronts(
    links: CSRMatrix, fronts: list[Front], extra_columns: FloatArray
) -> Iterator[tuple[FloatArray, FloatArray, FloatArray]]:
    """Yield, last front first, the steps into its pivots, their N, and N times the steps out.

    The first of ``extra_columns`` is the exit, and the others are right-hand sides.
    """
    assemble_front = _assemble_front.select_implementation(4 * len(links.data))
    add_update = _add_update.select_implementation(2 * len(links.data))
    local_index = np.zeros(links.row_count, np.intp)
    extra_offsets = np.arange(extra_columns.shape[1])
    updates: defaultdict[int, list[tuple[IndexArray, FloatArray]]] = defaultdict(list)
    for index in reversed(range(len(fronts))):
        states, count, parent = fronts[index]
        matrix = assemble_front(*links, extra_columns, states, count, local_index)
        for border, update in updates.pop(index, []):  # the paths through the fronts inside it
            targets = np.concatenate([local_index[border], extra_offsets + len(states)])
            add_update(matrix, targets, update)
        exit_probabilities = matrix[:count, count : len(states) + 1].sum(axis=1)
        N = dense.compute_fundamental_matrix(matrix[:count, :count], exit_probabilities)
        inflow = matrix[count:, :count]
        outflow = N @ matrix[:count, count:]
        update = inflow @ outflow  # the paths from the border through the pivots
        update += matrix[count:, count:]
        updates[parent].append((states[count:], update))
        yield inflow, N, outflow


@LazyJit
def _assemble_front(
    indptr: IndexArray,
    indices: IndexArray,
    data: np.ndarray,
    extra_columns: FloatArray,
    states: IndexArray,
    pivot_count: int,
    local_index: IndexArray,
) -> FloatArray:
    """Return a front's matrix of single steps from and to its pivots, and set ``local_index``."""
    size = len(states)
    matrix = np.zeros((size, size + extra_columns.shape[1]))
    for i in range(size):
        local_index[states[i]] = i
    for i in range(pivot_count):
        x = states[i]
        for column in range(extra_columns.shape[1]):
            matrix[i, size + column] = extra_columns[x, column]
        for entry in range(indptr[x], indptr[x + 1]):
            j = local_index[indices[entry]]
            if j < size and states[j] == indices[entry]:  # otherwise it is already eliminated
                matrix[i, j] = data[entry].real
                matrix[j, i] = data[entry].imag
    return matrix


def _add_update_by_indexing(matrix: FloatArray, targets: np.ndarray, update: FloatArray) -> None:
    """Add ``update`` to the columns ``targets`` of ``matrix``, in the first of the same rows."""
    matrix[targets[: len(update), None], targets] += update


def _add_update_in_loops(matrix: FloatArray, targets: np.ndarray, update: FloatArray) -> None:
    """Do the additions of ``_add_update_by_indexing`` one at a time."""
    columns = targets.astype(np.uintp)  # an unsigned index needs no test for a negative value
    for i in range(len(update)):
        row = matrix[columns[i]]
        for j in range(len(columns)):
            row[columns[j]] += update[i, j]


# The loops are several times as fast as the indexing if they are compiled, and far slower if not.
_add_update = LazyJit(_add_update_in_loops, interpreted=_add_update_by_indexing)
