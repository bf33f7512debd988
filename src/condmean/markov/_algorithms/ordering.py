"""The shape of a large sparse float chain, and orders of elimination that create little fill."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee
from scipy.sparse.linalg import spilu

from condmean._core.typing import IndexArray
from condmean.markov._algorithms.csr import CSRMatrix
from condmean.markov._algorithms.sparse import MAX_NARROW_BANDWIDTH

MAX_BANDED_BANDWIDTH = 128
MAX_HUB_COUNT = 8
MAX_TREE_CYCLES = 100


class Subgraph:
    """The steps between the distinct states of a subset.

    Attributes
    ----------
    Q
        The transition probabilities within the subset, without the diagonal.
    exit_probabilities
        For each state, the probability of leaving the subset in one step.
    links
        The matrix ``Q + 1j * Q.T``, which holds each step beside its reverse.
    bandwidth
        The length of the longest step in the reverse Cuthill-McKee order, apart from hubs.
    """

    def __init__(self, p: CSRMatrix, states: IndexArray) -> None:
        rows = p.to_scipy()[states]
        is_outside = np.ones(p.row_count)
        is_outside[states] = 0
        self.exit_probabilities = rows @ is_outside
        Q = rows[:, states]
        self.Q: csr_array = Q - diags_array(Q.diagonal())

        links = self.Q + 1j * self.Q.T
        indptr = links.indptr.astype(np.intp)
        self.links = CSRMatrix(indptr, links.indices.astype(np.intp), links.data)
        self._band_order, self.bandwidth = _order_as_band(self.links)
        self._move_hubs_last()

    def _move_hubs_last(self) -> None:
        """Order the states as a narrow band and then its hubs, if the graph has that form.

        A hub has more neighbours than a narrow band allows, as the start of a renewal chain has.
        """
        is_hub = np.diff(self.links.indptr) > 2 * MAX_NARROW_BANDWIDTH
        if not 0 < np.count_nonzero(is_hub) <= MAX_HUB_COUNT:
            return
        touches_hub = is_hub[self.links.row_indices] | is_hub[self.links.indices]
        order, bandwidth = _order_as_band(self.links.select_entries(~touches_hub))
        if bandwidth <= MAX_NARROW_BANDWIDTH:
            self._band_order = np.concatenate([order[~is_hub[order]], np.flatnonzero(is_hub)])
            self.bandwidth = bandwidth

    @cached_property
    def is_thin(self) -> bool:
        """Whether the graph is a narrow band or nearly a tree, so that fill stays small."""
        if self.bandwidth <= MAX_NARROW_BANDWIDTH:
            return True
        excess_edge_count = len(self.links.data) // 2 - self.links.row_count
        if excess_edge_count >= MAX_TREE_CYCLES:
            return False
        component_count, _ = connected_components(self.Q, directed=False)
        return bool(excess_edge_count + component_count < MAX_TREE_CYCLES)

    def is_widely_connected(self) -> bool:
        """Return whether the band is much wider than that of a plane grid of the same size."""
        return self.bandwidth**2 > 16 * self.links.row_count

    def compute_fill_reducing_order(self) -> IndexArray:
        """Return an order of elimination: along the band, or else by least degree."""
        if self.bandwidth <= MAX_BANDED_BANDWIDTH or self.is_thin:
            return self._band_order
        # scipy exposes SuperLU's orders only through a factorization, so request a trivial one.
        pattern = (self.Q + self.Q.T).astype(bool).astype(float)
        dominant = diags_array(2 * pattern.sum(axis=1) + 1) - pattern
        method = "COLAMD" if self.is_widely_connected() else "MMD_AT_PLUS_A"
        factorization = spilu(dominant.tocsc(), drop_tol=1, fill_factor=1, permc_spec=method)
        return np.argsort(factorization.perm_c)


def _order_as_band(links: CSRMatrix) -> tuple[IndexArray, int]:
    """Return the reverse Cuthill-McKee order of a symmetric graph, and the longest step in it."""
    order = reverse_cuthill_mckee(links.to_scipy(), symmetric_mode=True).astype(np.intp)
    rank = np.empty(len(order), np.intp)
    rank[order] = np.arange(len(order))
    step_lengths = rank[links.indices] - rank[links.row_indices]
    return order, int(step_lengths.max(initial=0))
