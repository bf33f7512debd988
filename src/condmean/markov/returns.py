"""Return times and numbers of visits.

The return time ``T_y = min{n ≥ 1: X_n = y}`` does not count time 0.
"""

from __future__ import annotations

import math
from contextlib import suppress

import numpy as np

from condmean._core.arithmetic import create_full_array, simplify_result
from condmean._core.dispatch import dispatch_on_chain
from condmean._core.typing import BoolArray, NumberArray, State
from condmean.markov._algorithms import floats
from condmean.markov._algorithms.graph import find_reachable
from condmean.markov.absorption import compute_absorption_probabilities, validate_pairwise_size
from condmean.markov.arrays import (
    MAX_DENSE_STATES,
    Matrix,
    Vector,
    list_graph_conditions,
    multiply_right,
)
from condmean.markov.chain import MarkovChain, validate_chain, validate_step_count
from condmean.markov.classes import (
    decompose,
    find_closed_classes,
    find_states_reaching,
    is_irreducible,
    restrict_to_class,
)
from condmean.markov.exits import exit_probability, exit_time, solve_first_step_equations
from condmean.markov.stationary import solve_balance_equations, sum_stationary_distributions

# Up to this many states there is one first-step analysis for each target. The book's checks then
# compare routes that are independent.
MAX_SMALL_STATES = 30
MAX_PER_TARGET_STATES = {"float": 500, "exact": 100, "symbolic": 20}
MAX_PAIRWISE_STATES = {"float": MAX_DENSE_STATES, "exact": 1_000, "symbolic": 100}


@dispatch_on_chain
def return_probability(chain: MarkovChain) -> Matrix:
    """Return the probabilities ``ρ[x, y] = P_x(T_y < ∞)`` of ever visiting y from x.

    A state y is recurrent if ``ρ[y, y] = 1``, and transient otherwise.

    Parameters
    ----------
    chain
        A ``MarkovChain`` or a ``CountableChain``.

    Returns
    -------
    Matrix
        ρ for all pairs of states. For a countable chain, the probability of returning to 0.

    Raises
    ------
    ValueError
        If there are more than 10,000 states in floats, 1,000 exact or 100 symbolic.

    Examples
    --------
    >>> cm.return_probability(cm.examples.leak())[0, 0]
    Fraction(1, 2)

    See :prf:ref:`durrett-def-return-time`.
    """
    p = validate_chain(chain)
    validate_pairwise_size(chain, MAX_PAIRWISE_STATES[p.kind])
    if len(p) > MAX_SMALL_STATES:
        with suppress(floats.FloatOverflowError):  # the visits can overflow, but ρ cannot
            return Matrix(
                p.labels, _compute_return_probabilities_from_visits(chain), list_graph_conditions(p)
            )

    rho = create_full_array((len(p), len(p)), 0, p.kind)
    for index, y in enumerate(p.states):
        h = exit_probability(chain, [y]).array  # h(z) = P_z(V_y < ∞), which counts time 0
        rho[:, index] = multiply_right(p, h)  # the first step: ρ[x, y] = Σ_z p(x, z) h(z)
    return Matrix(
        p.labels, np.minimum(rho, 1) if p.kind == "float" else rho, list_graph_conditions(p)
    )


def _compute_return_probabilities_from_visits(chain: MarkovChain) -> NumberArray:
    """Return ρ from two linear systems, instead of one for each state."""
    size = len(chain)
    if is_irreducible(chain):
        return create_full_array((size, size), 1, chain.kind)
    rho = create_full_array((size, size), 0, chain.kind)

    # Lemma 1.6: a chain that enters a recurrent class visits all its states.
    h = compute_absorption_probabilities(chain)
    for c, members in enumerate(find_closed_classes(chain)):
        rho[:, members] = h[:, [c]]

    # Lemma 1.11: E_x N(y) = ρ[x, y] / (1 - ρ[y, y]), and so 1 + E_y N(y) = 1 / (1 - ρ[y, y]).
    transient = np.flatnonzero(~decompose(chain).is_recurrent)
    block = np.ix_(transient, transient)
    visits = solve_first_step_equations(chain.p, transient, chain.p.array[block])
    rho[block] = simplify_result(visits / (1 + visits.diagonal()))
    return np.minimum(rho, 1) if chain.kind == "float" else rho


@dispatch_on_chain
def mean_return_time(chain: MarkovChain) -> Vector:
    """Return the mean return time ``E_y T_y`` of each state y.

    In a chain of at most 30 states it is found by conditioning on the first step. In a larger
    one it is found as ``1 / π(y)``.

    Parameters
    ----------
    chain
        A ``MarkovChain`` or a ``CountableChain``.

    Returns
    -------
    Vector
        The means, with ``math.inf`` at transient states. For a countable chain, ``E_0 T_0``.

    Raises
    ------
    ValueError
        If a finite mean is too large for a float.

    Examples
    --------
    >>> cm.mean_return_time(cm.examples.weather())["dry"]
    Fraction(7, 4)

    See :prf:ref:`durrett-thm-1-21`.
    """
    p = validate_chain(chain)
    times = create_full_array(len(p), 0, p.kind)
    is_recurrent = decompose(chain).is_recurrent
    times[~is_recurrent] = math.inf
    if len(p) <= MAX_SMALL_STATES:
        for members in find_closed_classes(chain):
            times[members] = _compute_class_return_times(restrict_to_class(p, members))
    else:
        pi = sum_stationary_distributions(chain)
        times[is_recurrent] = _invert_probabilities(pi[is_recurrent])
    return Vector(p.labels, simplify_result(times), list_graph_conditions(p))


def _compute_class_return_times(p: Matrix) -> NumberArray:
    """Return ``E_y T_y`` for each state y of an irreducible matrix."""
    P = p.array
    ones = create_full_array(len(p), 1, p.kind)
    times = ones.copy()  # the first step
    try:
        for y in range(len(p)):
            others = np.delete(np.arange(len(p)), y)
            g = solve_first_step_equations(p, others, ones[others])  # g(z) = E_z V_y
            times[y] += P[y, others] @ g  # the steps after the first
    except floats.FloatOverflowError:  # g can overflow where E_y T_y does not
        return _invert_probabilities(solve_balance_equations(p))
    return times


def _invert_probabilities(pi: NumberArray) -> NumberArray:
    """Return ``E_y T_y = 1 / π(y)``, by Theorem 1.21."""
    if pi.dtype == float and pi.min() < 1e-308:
        raise floats.FloatOverflowError
    return np.asarray(1 / pi)


def compute_mean_first_passage_times(chain: MarkovChain) -> Matrix:
    """Return the mean first passage times ``m[x, y] = E_x T_y``.

    ``T_y`` does not count time 0, so ``m[y, y]`` is the mean return time of y, and not 0.

    Parameters
    ----------
    chain
        A finite chain.

    Returns
    -------
    Matrix
        The means, with ``math.inf`` where the chain may never get from x to y.

    Raises
    ------
    ValueError
        If a finite mean is too large for a float, or there are too many states: 10,000 for an
        irreducible float chain, 500 for another float chain, 100 exact or 20 symbolic.

    Examples
    --------
    >>> m = cm.compute_mean_first_passage_times(cm.examples.weather())
    >>> m["dry", "wet"], m["dry", "dry"]
    (Fraction(4, 1), Fraction(7, 4))

    See :prf:ref:`absorption-passage`.
    """
    p = validate_pairwise_size(chain)
    if p.kind == "float" and len(p) > MAX_SMALL_STATES and is_irreducible(chain):
        passage_times = floats.compute_passage_times(p.array)
        if passage_times is not None:
            return Matrix(p.labels, passage_times)

    validate_pairwise_size(chain, MAX_PER_TARGET_STATES[p.kind])
    m = create_full_array((len(p), len(p)), 0, p.kind)
    for index, y in enumerate(p.states):
        m[:, index] = exit_time(chain, [y]).array  # from x ≠ y, T_y is the hitting time V_y
    np.fill_diagonal(m, mean_return_time(chain).array)
    return Matrix(p.labels, m, list_graph_conditions(p))


def survival(chain: MarkovChain, y: State, n: int) -> Vector:
    """Return the probability ``P_x(T_y > n)`` of avoiding y at the times 1, ..., n.

    Parameters
    ----------
    chain
        A finite chain.
    y
        The state to avoid.
    n
        The number of steps.

    Returns
    -------
    Vector
        The probability for each initial state x.

    Raises
    ------
    ValueError
        If y is not a state, or n is not a nonnegative integer within the limit on steps.

    Examples
    --------
    >>> cm.survival(cm.examples.weather(), "wet", 2)["dry"]
    Fraction(9, 16)

    See :prf:ref:`durrett-lem-1-3`.
    """
    p = validate_chain(chain)
    target = p.labels.get_index(y)
    n = validate_step_count(p, n)
    if p.kind == "float" and _is_squaring_faster(p, n):
        Q = p.array.copy()
        Q[:, target] = 0  # no step into y
        return Vector(p.labels, np.linalg.matrix_power(Q, n).sum(axis=1))

    # The first step: P_x(T_y > k + 1) is the sum over z ≠ y of p(x, z) P_z(T_y > k).
    probabilities = create_full_array(len(p), 1, p.kind)
    for _ in range(n):
        probabilities[target] *= 0
        probabilities = multiply_right(p, probabilities)
    return Vector(p.labels, probabilities)


def _is_squaring_faster(p: Matrix, n: int) -> bool:
    """Return whether about log₂ n matrix products take less time than n matrix-vector products."""
    entry_count = len(p) ** 2 if p.is_dense else len(p.csr.data)
    step_cost = 100_000 + 8 * entry_count  # in the multiplications of a matrix product
    return n > 20 and len(p) <= 3_000 and len(p) ** 3 * n.bit_length() < n * step_cost


def expected_visits(chain: MarkovChain) -> Matrix:
    """Return the mean numbers ``E_x N(y)`` of visits to y from x, at the times 1, 2, ...

    ``E_x N(y)`` is the sum of ``pⁿ(x, y)`` over ``n ≥ 1``.

    Parameters
    ----------
    chain
        A finite chain.

    Returns
    -------
    Matrix
        The means, with ``math.inf`` where y is recurrent and x leads to y.

    Raises
    ------
    ValueError
        If there are more than 10,000 states, or a finite mean is too large for a float.

    Examples
    --------
    >>> visits = cm.expected_visits(cm.examples.leak())
    >>> visits[0, 0], visits[0, 1]
    (Fraction(1, 1), inf)

    See :prf:ref:`durrett-lem-1-12`.
    """
    p = validate_pairwise_size(chain)
    visits = create_full_array((len(p), len(p)), 0, p.kind)

    # Lemma 1.12: among transient states the visits are V = Q + Q² + ..., so V = Q + Q V.
    transient = np.flatnonzero(~decompose(chain).is_recurrent)
    if len(transient) > 0:
        block = np.ix_(transient, transient)
        visits[block] = solve_first_step_equations(p, transient, p.array[block])

    # A recurrent state that is reached at all is visited infinitely often.
    for members in find_closed_classes(chain):
        in_class = np.zeros(len(p), bool)
        in_class[members] = True
        origins = np.flatnonzero(find_states_reaching(chain, in_class))
        visits[np.ix_(origins, members)] = math.inf
    return Matrix(p.labels, visits, list_graph_conditions(p))


def excursion_measure(chain: MarkovChain, x: State) -> Vector:
    """Return the mean numbers ``μ_x(y)`` of visits to y at the times 0, ..., ``T_x - 1``, from x.

    If x is recurrent, this is the stationary measure with ``μ_x(x) = 1``.

    Parameters
    ----------
    chain
        A finite chain.
    x
        The state at which the excursion starts and ends.

    Returns
    -------
    Vector
        ``μ_x(y)`` for each y. From a transient x it is ``math.inf`` at each recurrent y that x
        leads to.

    Raises
    ------
    ValueError
        If x is not a state, or a finite mean is too large for a float.

    Examples
    --------
    >>> cm.excursion_measure(cm.examples.weather(), "dry")["wet"]
    Fraction(3, 4)

    See :prf:ref:`durrett-thm-1-24`.
    """
    p = validate_chain(chain)
    start = p.labels.get_index(x)
    decomposition = decompose(chain)
    is_reachable = find_reachable(p.csr, np.array([start], np.intp))
    in_other_class = decomposition.class_index != decomposition.class_index[start]
    is_infinite = is_reachable & in_other_class & decomposition.is_recurrent
    finite = np.flatnonzero(is_reachable & ~is_infinite)

    # Restart at x when the chain enters another recurrent class. That changes no finite count,
    # and makes x recurrent. By Theorem 1.24, μ_x is then the multiple of π that is 1 at x.
    restarted_p = _redirect_steps(p, is_infinite, start) if is_infinite.any() else p
    class_p = restrict_to_class(restarted_p, finite)
    index_of_x = int(np.searchsorted(finite, start))
    pi = solve_balance_equations(class_p)
    mu = create_full_array(len(p), 0, p.kind)
    if p.kind == "float" and pi.min() < 1e-300 and pi[index_of_x] < 1e-8:
        mu[finite] = floats.solve_balance_relative_to(class_p.csr, index_of_x)  # π has underflowed
    else:
        mu[finite] = simplify_result(pi / pi[index_of_x])
    mu[is_infinite] = math.inf
    return Vector(p.labels, mu, list_graph_conditions(p))


def _redirect_steps(p: Matrix, is_redirected: BoolArray, new_target: int) -> Matrix:
    """Return the matrix in which each step into a marked state leads to ``new_target`` instead."""
    targets = np.where(is_redirected[p.csr.indices], new_target, p.csr.indices)
    return Matrix.from_entries(p.labels, p.csr.row_indices, targets, p.csr.data)
