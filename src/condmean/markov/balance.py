"""Detailed balance, time reversal and Kolmogorov's cycle condition."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from condmean._core.arithmetic import create_full_array, promote_arrays, simplify_result
from condmean._core.typing import (
    BoolArray,
    IndexArray,
    Number,
    NumberArray,
    State,
)
from condmean.markov._algorithms.graph import SearchForest, find_first_members, search_breadth_first
from condmean.markov._identities import find_mismatch
from condmean.markov._parsing import VectorLike, parse_weights
from condmean.markov.arrays import Matrix, get_entries, list_step_probabilities
from condmean.markov.chain import MarkovChain, create_unchecked_chain, validate_chain
from condmean.markov.classes import decompose, transient_states, transpose_graph
from condmean.markov.labels import convert_to_list, format_states
from condmean.markov.stationary import sum_stationary_distributions

MIN_FLOAT = 1e-300  # a product below this may have lost digits by underflow


def flow(chain: MarkovChain, weights: VectorLike) -> Matrix:
    """Return the probability flow ``weights[x] * p(x, y)`` from each x to each y.

    The weights are in detailed balance if and only if this matrix is symmetric.

    Parameters
    ----------
    chain
        A finite chain.
    weights
        A nonnegative number for each state: a list, a dictionary or a vector.

    Returns
    -------
    Matrix
        The mass that one step carries from x to y.

    Raises
    ------
    ValueError
        If a weight is negative, or the weights do not match the states.

    Examples
    --------
    >>> cm.flow(cm.examples.weather(), ["4/7", "3/7"])["dry", "wet"]
    Fraction(1, 7)

    See :prf:ref:`durrett-def-detailed-balance`.
    """
    p = validate_chain(chain)
    mass = parse_weights(p.labels, weights, "weights", p.kind)
    if p.is_dense and p.kind == "float" and mass.dtype == float:
        return Matrix(p.labels, mass[:, None] * p.array)
    mass, probabilities = promote_arrays(mass, p.csr.data)
    x = p.csr.row_indices
    y = p.csr.indices
    return Matrix.from_entries(p.labels, x, y, mass[x] * probabilities)


def is_reversible(chain: MarkovChain) -> bool:
    """Return whether every stationary distribution is in detailed balance.

    Detailed balance means ``π(x) p(x, y) = π(y) p(y, x)`` for all x and y. It must hold on each
    recurrent class. Transient states have no stationary mass, so they do not matter.

    Parameters
    ----------
    chain
        A finite chain. Floats must agree to a relative 1e-11.

    Returns
    -------
    bool
        With symbols, whether it holds for all values that give a chain.

    Raises
    ------
    UndecidedError
        If a symbolic equation can be neither proved nor refuted.

    Examples
    --------
    >>> cm.is_reversible(cm.examples.ehrenfest(3)), cm.is_reversible(cm.examples.cycle(3))
    (True, False)

    See :prf:ref:`durrett-def-detailed-balance`.
    """
    p = validate_chain(chain)
    is_recurrent = decompose(chain).is_recurrent
    if p.kind == "symbolic":  # Theorem 1.16 decides the same with far shorter expressions
        return _find_violating_cycle(chain, is_recurrent) is None
    pi = sum_stationary_distributions(chain)
    if p.kind == "float" and _has_tiny_flow(p, pi, is_recurrent):
        return _find_violating_cycle(chain, is_recurrent) is None  # the flows could underflow

    if p.is_dense and p.kind == "float":
        forward_flow = pi[:, None] * p.array
        backward_flow = forward_flow.T
    else:
        x = p.csr.row_indices
        y = p.csr.indices
        forward_flow = pi[x] * p.csr.data  # π(x) p(x, y) for each edge (x, y)
        backward_flow = pi[y] * get_entries(p, y, x)  # π(y) p(y, x)
    return find_mismatch(p, forward_flow, backward_flow) is None


def reverse(chain: MarkovChain) -> MarkovChain:
    """Return the time reversal: the chain with ``p̂(x, y) = π(y) p(y, x) / π(x)``.

    It describes the stationary chain run backwards in time.

    Parameters
    ----------
    chain
        A finite chain without transient states.

    Returns
    -------
    MarkovChain
        The reversed chain, which equals ``chain`` if and only if that is reversible.

    Raises
    ------
    ValueError
        If a state is transient, or a stationary flow is too small for a float.

    Examples
    --------
    >>> cm.reverse(cm.examples.cycle(3))[1, 0]
    Fraction(1, 1)

    See :prf:ref:`durrett-thm-1-15`.
    """
    p = validate_chain(chain)
    transient = transient_states(chain)
    if transient:
        raise ValueError(
            "reversal needs π(x) > 0 for every x, "
            f"but the states {format_states(transient)} are transient"
        )
    pi = sum_stationary_distributions(chain)
    if p.kind == "float" and _has_tiny_flow(p, pi, np.ones(len(p), bool)):
        if is_reversible(chain):
            return chain
        raise ValueError("some π(x)p(x, y) is too small for a float; use exact numbers")

    if p.is_dense and p.kind == "float":
        flows = pi[:, None] * p.array
        return create_unchecked_chain(Matrix(p.labels, np.divide(flows.T, pi[:, None], order="C")))
    edges = transpose_graph(chain)  # its entry (x, y) is p(y, x)
    probabilities = simplify_result(pi[edges.indices] * edges.data / pi[edges.row_indices])
    return create_unchecked_chain(Matrix.from_csr(p.labels, edges._replace(data=probabilities)))


def cycle_weight(chain: MarkovChain, cycle: Sequence[State]) -> Number:
    """Return the product of the transition probabilities along a closed path.

    Parameters
    ----------
    chain
        A finite chain.
    cycle
        The states ``x_0, x_1, ..., x_n``, with ``n ≥ 1`` and ``x_n = x_0``.

    Returns
    -------
    number
        ``p(x_0, x_1) p(x_1, x_2) ... p(x_{n-1}, x_n)``.

    Raises
    ------
    ValueError
        If the path is not closed, or holds something that is not a state.

    Examples
    --------
    >>> cm.cycle_weight(cm.examples.weather(), ["dry", "wet", "dry"])
    Fraction(1, 12)

    See :prf:ref:`durrett-def-cycle-condition`.
    """
    p = validate_chain(chain)
    path = convert_to_list(cycle, "cycle")
    if len(path) < 2 or path[0] != path[-1]:
        raise ValueError(
            f"a cycle takes a step and ends where it began, but {format_states(path)} does not"
        )
    weight: Number = math.prod(list_step_probabilities(p, path))
    return simplify_result(weight)


def violating_cycle(chain: MarkovChain) -> tuple[State, ...] | None:
    """Return a closed path whose weight changes when it is reversed, if there is one.

    An irreducible chain is reversible if and only if it has no such path.

    Parameters
    ----------
    chain
        A finite chain. Floats must agree to a relative 1e-11.

    Returns
    -------
    tuple or None
        The states of the path, the first of them repeated at the end. None means that
        Kolmogorov's cycle condition holds.

    Raises
    ------
    UndecidedError
        If a symbolic equation can be neither proved nor refuted.

    Examples
    --------
    >>> cm.violating_cycle(cm.examples.cycle(3))
    (0, 1, 2, 0)

    See :prf:ref:`durrett-thm-1-16`.
    """
    p = validate_chain(chain)
    cycle = _find_violating_cycle(chain, np.ones(len(p), bool))
    return None if cycle is None else p.labels.take(np.array(cycle))


def _find_violating_cycle(chain: MarkovChain, is_included: BoolArray) -> list[int] | None:
    """Follow the proof of Theorem 1.16 on the classes that ``is_included`` marks."""
    p = chain.p
    class_index = decompose(chain).class_index
    sources = p.csr.row_indices
    on_a_cycle = is_included[sources] & (class_index[sources] == class_index[p.csr.indices])
    graph = p.csr.select_entries(on_a_cycle)
    x = graph.row_indices
    y = graph.indices
    forward = graph.data
    backward = get_entries(p, y, x)

    # A one-way edge, and any path back from y to x, form a cycle whose reverse has weight 0.
    one_way_edges = np.flatnonzero(backward == 0)
    if len(one_way_edges) > 0:
        edge = one_way_edges[0]
        return [x[edge], *search_breadth_first(graph, y[[edge]]).trace_path(x[edge])]

    # Define weights that are in detailed balance along a spanning tree, and test the other edges.
    forest = search_breadth_first(graph, find_first_members(class_index))
    forward_flow, backward_flow = _compute_tree_flows(p, forest, x, y, forward, backward)
    other_edges = np.flatnonzero((x < y) & (forest.parent[y] != x) & (forest.parent[x] != y))
    mismatch = find_mismatch(p, forward_flow[other_edges], backward_flow[other_edges])
    if mismatch is None:
        return None

    # The edge that fails closes a cycle with the two branches of the tree that lead to it.
    path_to_x = forest.trace_path(x[other_edges[mismatch]])
    path_to_y = forest.trace_path(y[other_edges[mismatch]])
    fork = len(set(path_to_x) & set(path_to_y)) - 1
    return path_to_x[fork:] + path_to_y[fork:][::-1]


def _compute_tree_flows(
    p: Matrix,
    forest: SearchForest,
    x: IndexArray,
    y: IndexArray,
    forward: NumberArray,
    backward: NumberArray,
) -> tuple[NumberArray, NumberArray]:
    """Return, up to a factor for each edge, its two flows under weights that balance the forest."""
    # Floats are held as mantissa * 2**exponent, so that a long product cannot overflow.
    forward, forward_exponents = _split_exponent(forward)
    backward, backward_exponents = _split_exponent(backward)
    edge_exponents = forward_exponents - backward_exponents
    tree_edges = np.flatnonzero((forest.parent[y] == x) & (x != y))
    weights = create_full_array(len(p), 1, p.kind)
    exponents = np.zeros(len(p), np.int64)
    for edge in tree_edges[np.argsort(forest.compute_depths()[y[tree_edges]])]:
        weight = weights[x[edge]] * forward[edge] / backward[edge]  # w(y) = w(x) p(x, y) / p(y, x)
        if p.kind == "float":
            weight, carry = math.frexp(weight)
            exponents[y[edge]] = exponents[x[edge]] + edge_exponents[edge] + carry
        weights[y[edge]] = weight

    forward_flow = weights[x] * forward
    if p.kind == "float":
        forward_flow *= 2.0 ** np.clip(exponents[x] + edge_exponents - exponents[y], -9, 9)
    return forward_flow, weights[y] * backward


def _split_exponent(values: NumberArray) -> tuple[NumberArray, np.ndarray]:
    """Return floats as mantissas and powers of 2, and other numbers with the exponent 0."""
    if values.dtype == float:
        return np.frexp(values)
    return values, np.zeros(len(values), np.int64)


def _has_tiny_flow(p: Matrix, pi: NumberArray, is_recurrent: BoolArray) -> bool:
    """Return whether ``π(x) p(x, y)`` may underflow for some possible step from a recurrent x."""
    entries = p.array if p.is_dense else p.csr.data
    least_entry = entries.min() or entries[entries > 0].min()
    if pi[is_recurrent].min() * least_entry >= MIN_FLOAT:  # a quick lower bound
        return False
    x = p.csr.row_indices
    flows = pi[x] * p.csr.data
    return bool(flows[is_recurrent[x]].min() < MIN_FLOAT)
