"""Searches of the transition graph, in which each nonzero entry of a matrix is an edge.

Each search is written out in Python, for small graphs and for the browser. A large graph goes to
the same search in scipy, which gives the same result.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from condmean._core.typing import BoolArray, IndexArray
from condmean.markov._algorithms.csr import CSRMatrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Python searches about this many edges in the time that it takes to call scipy, and to import it.
SCIPY_CALL_EDGES = 500
SCIPY_IMPORT_EDGES = 100_000


class SearchForest(NamedTuple):
    """The result of a breadth-first search."""

    order: IndexArray  # the states that were reached, in the order of discovery
    parent: IndexArray  # for each state; a root is its own parent, and -1 means not reached

    def trace_path(self, state: int) -> list[int]:
        """Return the states on the path from the root of its tree to ``state``."""
        path = [state]
        while self.parent[path[-1]] != path[-1]:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def compute_depths(self) -> IndexArray:
        """Return each state's distance from the root of its tree, or 0 if it was not reached."""
        # The order lists the roots, then the children of each state in turn. So if a level ends
        # with order[i], the next level ends with the last child of order[:i + 1].
        parents = self.parent[self.order]
        root_count = int(np.count_nonzero(parents == self.order))
        child_counts = np.bincount(parents[root_count:], minlength=len(self.parent))
        next_level_stop = (root_count + np.cumsum(child_counts[self.order])).data
        is_level_start = np.zeros(len(self.order), bool)
        level_stop = root_count
        while level_stop < len(self.order):
            is_level_start[level_stop] = True
            level_stop = next_level_stop[level_stop - 1]
        depths = np.zeros(len(self.parent), np.intp)
        depths[self.order] = np.cumsum(is_level_start)
        return depths


def search_breadth_first(graph: CSRMatrix, roots: IndexArray) -> SearchForest:
    """Grow a tree of shortest paths from each of the distinct ``roots``, all at the same pace."""
    if _should_use_scipy(graph):
        return _search_breadth_first_in_scipy(graph, roots)
    indptr = graph.indptr.data  # a memoryview is faster to index than its array
    indices = graph.indices.data
    order = roots.tolist()  # also the queue
    parent = [-1] * graph.row_count
    for root in order:
        parent[root] = root
    for x in order:
        if len(order) == len(parent):
            break
        for y in indices[indptr[x] : indptr[x + 1]]:
            if parent[y] < 0:
                parent[y] = x
                order.append(y)
    return SearchForest(np.array(order, np.intp), np.array(parent, np.intp))


def find_reachable(
    graph: CSRMatrix, origins: IndexArray, blocked: BoolArray | None = None
) -> BoolArray:
    """Return the mask of ``origins`` and of all that they reach without entering ``blocked``."""
    if blocked is not None:
        graph = graph.select_entries(~blocked[graph.indices])
    return search_breadth_first(graph, origins).parent >= 0


def find_reachable_dense(
    has_edge: BoolArray, origins: IndexArray, blocked: BoolArray | None = None
) -> BoolArray:
    """Return ``find_reachable`` of an adjacency matrix, one whole level of the search at a time.

    If states have edges to most others, this takes less time than listing the edges.
    """
    is_reached = np.zeros(len(has_edge), bool)
    is_allowed = ~is_reached if blocked is None else ~blocked
    frontier = origins
    while len(frontier) > 0:
        is_reached[frontier] = True
        is_successor = has_edge[frontier].any(axis=0)
        (frontier,) = np.nonzero(is_successor & is_allowed & ~is_reached)
    return is_reached


def find_strong_components(graph: CSRMatrix) -> IndexArray:
    """Return each state's strongly connected component, numbered in order of first states."""
    if _should_use_scipy(graph):
        from scipy.sparse.csgraph import connected_components

        pattern = _create_scipy_pattern(graph.indptr, graph.indices)
        _, labels = connected_components(pattern, connection="strong")
    else:
        labels = _search_tarjan(graph)
    if not labels.any():
        return np.zeros(len(labels), np.intp)
    first_states = find_first_members(labels)
    numbers = np.argsort(np.argsort(first_states))
    component: IndexArray = numbers[labels]
    return component


def find_first_members(labels: IndexArray) -> IndexArray:
    """Return the least index at which each of the labels 0, 1, ..., ``labels.max()`` stands."""
    first_members = np.full(labels.max() + 1, len(labels))
    np.minimum.at(first_members, labels, np.arange(len(labels)))
    return first_members


def _search_tarjan(graph: CSRMatrix) -> IndexArray:
    """Label the components 0, 1, 2, ... as Tarjan's depth-first search completes them.

    A state stays on ``stack`` until its component is complete. ``lowlink[x]`` is the least stack
    index that x is known to reach: -1 before x is visited, and ``size`` after it is popped.
    """
    size = graph.row_count
    indptr = graph.indptr.data
    indices = graph.indices.data
    labels = [0] * size
    lowlink = [-1] * size
    stack: list[int] = []
    path: list[tuple[int, Iterator[int]]] = []  # the recursion: states, with their unread edges

    def visit_state(x: int) -> None:
        lowlink[x] = len(stack)
        stack.append(x)
        path.append((x, iter(indices[indptr[x] : indptr[x + 1]])))

    component_count = 0
    for root in range(size):
        if lowlink[root] < 0:
            visit_state(root)
        while path:
            x, successors = path[-1]
            for y in successors:
                if lowlink[y] < 0:
                    visit_state(y)
                    break
                lowlink[x] = min(lowlink[x], lowlink[y])
            else:  # every successor of x has been visited
                path.pop()
                if stack[lowlink[x]] == x:  # x reaches nothing below itself: pop its component
                    while lowlink[x] < size:
                        member = stack.pop()
                        labels[member] = component_count
                        lowlink[member] = size
                    component_count += 1
                else:
                    parent, _ = path[-1]
                    lowlink[parent] = min(lowlink[parent], lowlink[x])
    return np.array(labels, np.intp)


def _should_use_scipy(graph: CSRMatrix) -> bool:
    """Return whether scipy is installed, and would save time on this graph."""
    if "scipy.sparse.csgraph" in sys.modules:
        return len(graph.indices) > SCIPY_CALL_EDGES
    return len(graph.indices) > SCIPY_IMPORT_EDGES and find_spec("scipy") is not None


def _search_breadth_first_in_scipy(graph: CSRMatrix, roots: IndexArray) -> SearchForest:
    """Search from one added state that has an edge to each root, because scipy takes one start."""
    from scipy.sparse.csgraph import breadth_first_order

    indices = np.concatenate([graph.indices, roots], dtype=np.int32)
    indptr = np.concatenate([graph.indptr, [len(indices)]], dtype=np.int32)
    order, predecessors = breadth_first_order(
        _create_scipy_pattern(indptr, indices), graph.row_count
    )
    parent = np.maximum(predecessors[:-1], -1, dtype=np.intp)
    parent[roots] = roots
    return SearchForest(order[1:].astype(np.intp), parent)


def _create_scipy_pattern(indptr: np.ndarray, indices: np.ndarray) -> csr_array:
    """Return a matrix of ones with these edges, and with the 32-bit indices that scipy searches."""
    from scipy.sparse import csr_array

    ones = np.broadcast_to(1.0, len(indices))
    size = len(indptr) - 1
    arrays = (ones, indices.astype(np.int32, copy=False), indptr.astype(np.int32, copy=False))
    return csr_array(arrays, (size, size))
