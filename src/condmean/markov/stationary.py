"""Stationary distributions: the solutions of ``πp = π`` whose entries sum to 1."""

from __future__ import annotations

import numpy as np

from condmean._core.arithmetic import create_full_array, simplify_result
from condmean._core.dispatch import dispatch_on_chain
from condmean._core.typing import IndexArray, NumberArray
from condmean.markov._algorithms import gth, solvers
from condmean.markov._identities import find_mismatch
from condmean.markov.arrays import Matrix, Vector, list_graph_conditions, multiply_left
from condmean.markov.chain import MarkovChain, validate_chain
from condmean.markov.classes import find_closed_classes, restrict_to_class
from condmean.markov.labels import format_states

MAX_LOOPED_CLASSES = 20  # of more closed classes, the small ones are solved together
MAX_ENTRIES = 10**8  # in all the stationary distributions together


@dispatch_on_chain
def stationary(chain: MarkovChain) -> Vector:
    """Return the stationary distribution of a chain that has exactly one.

    A distribution π is stationary (or invariant) if ``πp = π``. A finite chain has exactly one if
    and only if it has exactly one recurrent class.

    Parameters
    ----------
    chain
        A ``MarkovChain``, or a positive recurrent ``CountableChain``.

    Returns
    -------
    Vector
        The probability ``π(x)`` of each state. For a countable chain it is a formula.

    Raises
    ------
    ValueError
        If there are several recurrent classes: use :func:`stationary_distributions`.

    Examples
    --------
    >>> cm.stationary(cm.examples.weather())["dry"]
    Fraction(4, 7)

    See :prf:ref:`durrett-def-stationary` and :prf:ref:`durrett-thm-1-24`.
    """
    p = validate_chain(chain)
    members = find_only_closed_class(chain)
    pi = create_full_array(len(p), 0, p.kind)  # Lemma 1.25: π is 0 on the transient states
    pi[members] = solve_balance_equations(restrict_to_class(p, members))  # πp = π and Σπ = 1
    return Vector(p.labels, pi, list_graph_conditions(p))


def solve_balance_equations(p: Matrix) -> NumberArray:
    """Return the π with ``πp = π`` and ``Σπ = 1``, for an irreducible matrix.

    Give the last state x the mass 1. The equations of the other states then read
    ``μ = from_x + μ Q``, so ``μ = from_x N`` with ``N = (I - Q)⁻¹``. The equation of x follows from
    the others, and π is μ divided by its total. Theorem 1.24 gives μ a meaning: the mean numbers of
    visits during one excursion from x.
    """
    one = create_full_array(1, 1, p.kind)
    if len(p) == 1:
        return one
    if not solvers.is_small_problem(p, unknown_count=len(p) - 1):
        return solvers.solve_balance(p)

    P = p.array
    Q = P[:-1, :-1]  # the steps among the other states
    from_x = P[-1, :-1]
    to_x = P[:-1, -1]
    N = gth.compute_fundamental_matrix(Q, to_x)  # N[z, y]: visits to y from z, before x
    mu = np.append(from_x @ N, one)  # the first step leads to some z; x is visited once
    pi: NumberArray = simplify_result(mu / mu.sum())
    return pi


def stationary_distributions(chain: MarkovChain) -> list[Vector]:
    """Return one stationary distribution for each recurrent class.

    Each is positive on its class and 0 elsewhere. Every stationary distribution of the chain is a
    mixture of these.

    Parameters
    ----------
    chain
        A finite chain.

    Returns
    -------
    list of Vector
        The distributions, in the order of :func:`recurrent_classes`.

    Raises
    ------
    ValueError
        If they would have more than 10^8 entries in all.

    Examples
    --------
    >>> [pi[0] for pi in cm.stationary_distributions(cm.examples.gambler(3, "1/2"))]
    [Fraction(1, 1), Fraction(0, 1)]

    See :prf:ref:`durrett-lem-1-25`.
    """
    p = validate_chain(chain)
    closed_classes = find_closed_classes(chain)
    if len(closed_classes) * len(p) > MAX_ENTRIES:
        raise ValueError(
            f"{len(closed_classes):,} distributions on {len(p):,} states exceed the limit of "
            f"{MAX_ENTRIES:,} entries; make a chain of the class that you need"
        )
    distributions = []
    for members in closed_classes:
        pi = create_full_array(len(p), 0, p.kind)
        pi[members] = solve_balance_equations(restrict_to_class(p, members))
        distributions.append(Vector(p.labels, pi, list_graph_conditions(p)))
    return distributions


def is_doubly_stochastic(chain: MarkovChain) -> bool:
    """Return whether the columns of the transition matrix sum to 1, as its rows do.

    That holds if and only if the uniform distribution is stationary.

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
        If a symbolic sum can be neither proved nor refuted to be 1.

    Examples
    --------
    >>> cm.is_doubly_stochastic(cm.examples.cycle(3))
    True

    See :prf:ref:`durrett-thm-1-14`.
    """
    p = validate_chain(chain)
    ones = create_full_array(len(p), 1, p.kind)
    column_sums = multiply_left(p, ones)
    return find_mismatch(p, column_sums, ones) is None


def sum_stationary_distributions(chain: MarkovChain) -> NumberArray:
    """Return the stationary measure that has total mass 1 on each recurrent class."""
    p = validate_chain(chain)
    measure = create_full_array(len(p), 0, p.kind)
    closed_classes = find_closed_classes(chain)
    if p.kind == "float" and len(closed_classes) > MAX_LOOPED_CLASSES:
        closed_classes = solvers.solve_small_classes(p.csr, closed_classes, measure)
    for members in closed_classes:
        measure[members] = solve_balance_equations(restrict_to_class(p, members))
    return measure


def find_only_closed_class(chain: MarkovChain) -> IndexArray:
    """Return the indices in the recurrent class, and refuse a chain that has several."""
    closed_classes = find_closed_classes(chain)
    if len(closed_classes) == 1:
        return closed_classes[0]
    descriptions = [format_states(chain.p.labels.take(members)) for members in closed_classes[:6]]
    if len(closed_classes) > 6:
        descriptions.append("...")
    raise ValueError(
        f"the stationary distribution is not unique: the chain has {len(closed_classes)} recurrent "
        f"classes, {', '.join(descriptions)}; stationary_distributions gives one for each"
    )
