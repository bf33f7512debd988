"""The possible return times of a state, its period, and the cyclic classes of a chain."""

from __future__ import annotations

import numpy as np

from condmean._core.typing import IndexArray, State
from condmean._core.validation import validate_integer
from condmean.markov._algorithms.counting import group_indices
from condmean.markov._algorithms.graph import find_first_members, search_breadth_first
from condmean.markov.chain import MAX_STEPS, MarkovChain, cache_per_chain, validate_chain
from condmean.markov.classes import decompose, find_successors, is_irreducible
from condmean.markov.states import States


def return_set(chain: MarkovChain, x: State, up_to: int) -> list[int]:
    """Return the first members of ``I_x = {n ≥ 1: pⁿ(x, x) > 0}``, the possible return times.

    Parameters
    ----------
    chain
        A finite chain.
    x
        A state.
    up_to
        The last time to test.

    Returns
    -------
    list of int
        The members of ``I_x`` that are at most ``up_to``, in increasing order.

    Raises
    ------
    ValueError
        If x is not a state, or ``up_to`` is not an integer from 0 to 10^7.

    Examples
    --------
    >>> cm.return_set(cm.examples.cycle(3), 0, 10)
    [3, 6, 9]

    See :prf:ref:`durrett-def-period`.
    """
    p = validate_chain(chain)
    start = p.labels.get_index(x)
    up_to = validate_integer(up_to, "up_to", maximum=MAX_STEPS)
    is_possible = np.arange(len(p)) == start  # where X_n can be
    times = []
    for n in range(1, up_to + 1):
        is_possible = find_successors(p, is_possible)
        if is_possible[start]:
            times.append(n)
    return times


def period(chain: MarkovChain, x: State) -> int:
    """Return the period of x: the greatest common divisor of its possible return times.

    Parameters
    ----------
    chain
        A finite chain.
    x
        A state.

    Returns
    -------
    int
        The period, which all states of a communicating class share.

    Raises
    ------
    ValueError
        If x is not a state, or if the chain can never return to it.

    Examples
    --------
    >>> cm.period(cm.examples.ehrenfest(4), 0)
    2

    See :prf:ref:`durrett-def-period` and :prf:ref:`durrett-lem-1-17`.
    """
    p = validate_chain(chain)
    index = p.labels.get_index(x)
    if p[x, x] != 0:  # Lemma 1.18
        return 1
    class_index = decompose(chain).class_index[index]
    d = int(compute_class_periods(chain)[class_index])  # Lemma 1.17: a class shares its period
    if d == 0:
        raise ValueError(f"state {x!r} has no period, since the chain can never return to it")
    return d


@cache_per_chain
def compute_class_periods(chain: MarkovChain) -> IndexArray:
    """Return the period of each class, or 0 if its only state cannot be revisited.

    Let depth(x) be the distance to x from the first state of its class. An edge from x to y gives
    a path of length depth(x) + 1 to y, so the period divides the gap depth(x) + 1 - depth(y). The
    gaps along a cycle add up to its length, so the period is the gcd of the gaps.
    """
    class_index, is_closed = decompose(chain)
    graph = chain.p.csr
    x = graph.row_indices
    y = graph.indices
    if len(is_closed) == 1 and np.any(x == y):  # Lemma 1.18
        return np.ones(1, np.intp)
    if len(is_closed) > 1:  # no edge between classes lies on a cycle
        within_class = class_index[x] == class_index[y]
        x = x[within_class]
        y = y[within_class]
        graph = graph.select_entries(within_class)

    depth = search_breadth_first(graph, find_first_members(class_index)).compute_depths()
    gaps = depth[x] + 1 - depth[y]
    if len(is_closed) == 1:
        distinct_gaps = np.flatnonzero(np.bincount(gaps))
        return np.gcd.reduce(distinct_gaps, keepdims=True)
    periods = np.zeros(len(is_closed), np.intp)
    np.gcd.at(periods, class_index[x], gaps)
    return periods


def find_cyclic_classes(chain: MarkovChain) -> list[States]:
    """Return the sets of states that an irreducible chain of period d visits in turn.

    Every step from set k leads to set k + 1, and from set d - 1 back to set 0.

    Parameters
    ----------
    chain
        An irreducible finite chain.

    Returns
    -------
    list of States
        The d cyclic classes. The first holds the chain's first state.

    Raises
    ------
    ValueError
        If the chain is not irreducible.

    Examples
    --------
    >>> cm.find_cyclic_classes(cm.examples.ehrenfest(4))
    [(0, 2, 4), (1, 3)]

    See :prf:ref:`limits-cyclic`.
    """
    if not is_irreducible(chain):
        raise ValueError(
            f"chain must be irreducible, but has {len(decompose(chain).is_closed):,} "
            "communicating classes; make a chain of one of recurrent_classes(chain)"
        )
    d = compute_class_periods(chain)[0]
    # All paths from the first state to x have the same length modulo d.
    distance = search_breadth_first(chain.p.csr, np.zeros(1, np.intp)).compute_depths()
    return [States(chain.p.labels, members) for members in group_indices(distance % d)]
