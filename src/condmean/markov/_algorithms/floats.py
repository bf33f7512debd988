"""Choose the method for a float chain from its size and shape, and guard against underflow.

Elimination without cancellation can lose accuracy only by underflow or overflow. Every result is
tested for that. One that fails is computed again, in the end in decimals, whose exponents have no
practical limit.
"""

from __future__ import annotations

import decimal
from typing import TYPE_CHECKING

import numpy as np

from condmean._core.typing import FloatArray, IndexArray, NumberArray
from condmean.markov._algorithms import banded, dense, dissection, sparse
from condmean.markov._algorithms.csr import CSRMatrix

if TYPE_CHECKING:
    from condmean.markov._algorithms.ordering import Subgraph
    from condmean.markov._algorithms.storage import StoredMatrix

MAX_DENSIFIED_STATES = 3_000  # a sparse matrix up to this size is eliminated as a dense one
MAX_ROW_BY_ROW_STATES = 500  # on a shorter band, cyclic reduction spends its time on calls
MAX_SAFE_TIME = 1e15  # underflow loses 1e-323 a step, so less than 1e-308 in this many steps
MIN_ITERATED_ENTRY = 1e-200  # the bounds of ``iteration`` do not allow for underflow

_DECIMAL_CONTEXT = decimal.Context(prec=25, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)


class FloatOverflowError(ValueError):
    """A mean is finite, but as a float it would be ``inf``."""

    def __init__(self, *_: object) -> None:  # unpickling passes the message again
        super().__init__("a mean is finite but too large for a float; use exact numbers")


@np.errstate(all="ignore")
def solve_first_step(p: StoredMatrix, inside: IndexArray, b: FloatArray) -> FloatArray:
    """Return the matrix x with ``x = b + Q x``, where Q is ``p`` on the states ``inside``."""
    # The solution for one more column, of ones, is the mean time inside, which bounds underflow.
    columns = np.ones((len(b), b.shape[1] + 1))
    columns[:, :-1] = b
    is_banded = _is_banded(p)
    has_many_columns = b.shape[1] > max(16, len(p) / 10)
    order = None
    if has_many_columns or (not is_banded and _fits_dense(p)):
        solution = _solve_dense(p.array, inside, columns)
    elif is_banded:
        order = np.arange(len(inside))
        solution = _solve_sparse(p.csr, inside, order, columns)
    else:
        from condmean.markov._algorithms import iteration, ordering

        graph = ordering.Subgraph(p.csr, inside)
        if b.shape[1] == 1 and _suits_iteration(graph):
            x = iteration.solve_first_step(graph.Q, graph.exit_probabilities, b[:, 0])
            if x is not None:
                return x[:, None]
        fronts = None if graph.is_thin else dissection.dissect(graph.links)
        if fronts is not None:
            exits = graph.exit_probabilities
            solution = dissection.solve_first_step(graph.links, fronts, exits, columns)
            if _is_solution_accurate(solution):
                return solution[:, :-1]
        order = graph.compute_fill_reducing_order()
        solution = _solve_sparse(p.csr, inside, order, columns)
    if _is_solution_accurate(solution):
        return solution[:, :-1]
    if order is None:
        order = sparse.order_states(p.csr, inside)
    return _solve_in_decimals(p.csr, inside, order, b)


@np.errstate(all="ignore")
def solve_balance(p: StoredMatrix) -> FloatArray:
    """Return the stationary distribution of the irreducible matrix ``p``."""
    states = np.arange(len(p))
    if _is_banded(p):
        return _balance_sparse(p.csr, states)
    if _fits_dense(p):
        measure, self_visits = dense.solve_balance(p.array)
        if _is_measure_accurate(measure, self_visits):
            return _normalize_measure(measure)
        return _balance_sparse(p.csr, sparse.order_states(p.csr, states))

    from condmean.markov._algorithms import iteration, ordering

    graph = ordering.Subgraph(p.csr, states)
    distribution = None
    if _suits_iteration(graph):
        distribution = iteration.solve_balance(graph.Q)
    if distribution is None and not graph.is_thin:
        distribution = _balance_by_dissection(graph, 0)
        if distribution is None:
            distribution = _balance_by_dissection(graph, iteration.guess_mode(graph.Q))
    if distribution is None:
        distribution = _balance_sparse(p.csr, graph.compute_fill_reducing_order())
    return distribution


def solve_balance_relative_to(p: CSRMatrix, state: int) -> FloatArray:
    """Return ``π / π[state]`` for an irreducible ``p``, even if π itself underflows."""
    order = sparse.order_states(p, np.arange(p.row_count))
    distribution = np.empty(p.row_count, object)
    distribution[order] = _balance_in_decimals(p, order)
    with decimal.localcontext(_DECIMAL_CONTEXT):
        measure: FloatArray = (distribution / distribution[state]).astype(float)
    if np.isinf(measure).any():
        raise FloatOverflowError
    return measure


@np.errstate(all="ignore")
def compute_passage_times(P: FloatArray) -> FloatArray | None:
    """Return ``E_x T_y`` for all pairs of an irreducible ``P``, or None if underflow may matter."""
    times = dense.compute_hitting_times(P, np.ones(len(P)))
    return_times = 1 + np.einsum("yz,zy->y", P, times)
    np.fill_diagonal(times, return_times)
    return times if times.max() < 1e280 else None  # underflow loses 1e-323 in each step


def _fits_dense(p: StoredMatrix) -> bool:
    """Return whether ``p`` is stored densely or is cheap to store so."""
    return p.is_dense or len(p) <= MAX_DENSIFIED_STATES


def _is_banded(p: StoredMatrix) -> bool:
    """Return whether all steps are so short that sparse elimination in the given order is best."""
    limit = min(sparse.MAX_NARROW_BANDWIDTH, len(p) // 150)
    if limit == 0:
        return False
    if p.is_dense and p.array[0, limit + 1 :].any():  # no need to list the nonzero entries
        return False
    return sparse.compute_bandwidth(p.csr) <= limit


def _suits_iteration(graph: Subgraph) -> bool:
    """Return whether elimination would be expensive, and iteration is safe from underflow."""
    if graph.is_thin or not graph.is_widely_connected():
        return False
    exits = graph.exit_probabilities
    return bool(min(graph.Q.data.min(), exits[exits > 0].min(initial=1)) > MIN_ITERATED_ENTRY)


def _solve_dense(P: FloatArray, inside: IndexArray, b: FloatArray) -> FloatArray:
    """Solve the first-step equations by dense elimination."""
    is_outside = np.ones(len(P))
    is_outside[inside] = 0
    exit_probabilities = (P @ is_outside)[inside]
    return dense.solve_first_step(dense.extract_submatrix(P, inside), exit_probabilities, b)


def _solve_sparse(p: CSRMatrix, inside: IndexArray, order: IndexArray, b: FloatArray) -> FloatArray:
    """Solve the first-step equations by sparse elimination of ``inside[order]``."""
    scaled_p, scales = _scale_rows(p)
    states = inside[order]
    scaled_b = b[order] * scales[states, None]
    levels = None if len(states) <= MAX_ROW_BY_ROW_STATES else banded.factorize(scaled_p, states)
    x = np.empty_like(b)
    if levels is None:
        x[order] = sparse.solve_first_step(scaled_p, states, scaled_b)
    else:
        x[order] = banded.solve_first_step(levels, scaled_b)
    return x


def _scale_rows(p: CSRMatrix) -> tuple[CSRMatrix, FloatArray]:
    """Return ``p`` with each row multiplied by another factor below 1, and those factors.

    Scaling an equation changes only its rounding. With unequal factors the errors of identical
    rows do not all have one sign, which would add up to more than 1e-12 over 100,000 states.
    """
    scales = np.sqrt(np.linspace(0.25, 1, p.row_count))
    return p._replace(data=p.data * scales.repeat(np.diff(p.indptr))), scales


def _is_solution_accurate(solution: FloatArray) -> bool:
    """Return whether underflow was harmless, given the mean times inside as the last column."""
    x = solution[:, :-1]
    times = solution[:, -1:]
    return bool(times.max() < MAX_SAFE_TIME or np.all(x > 1e-300 * times * x.max()))


def _solve_in_decimals(
    p: CSRMatrix, inside: IndexArray, order: IndexArray, b: FloatArray
) -> FloatArray:
    """Solve the first-step equations with no underflow or overflow until the final rounding."""
    x = np.empty_like(b)
    with decimal.localcontext(_DECIMAL_CONTEXT):
        decimal_p = p._replace(data=_convert_to_decimals(p.data))
        x[order] = sparse.solve_first_step(decimal_p, inside[order], _convert_to_decimals(b[order]))
    if np.isinf(x).any():
        raise FloatOverflowError
    return x


def _convert_to_decimals(array: FloatArray) -> NumberArray:
    """Return the exact value of each float as a ``Decimal``."""
    return np.fromiter(map(decimal.Decimal, array.flat), object).reshape(array.shape)


def _is_measure_accurate(measure: FloatArray, self_visits: FloatArray) -> bool:
    """Return whether the flow through every state is far greater than what can underflow."""
    return bool(np.min(measure / self_visits) > 1e-280 * measure.max())


def _normalize_measure(measure: FloatArray) -> FloatArray:
    """Divide a measure by its total, which itself might overflow."""
    scaled: FloatArray = measure / measure.max()
    scaled /= scaled.sum()
    return scaled


def _balance_by_dissection(graph: Subgraph, kept_state: int) -> FloatArray | None:
    """Return the stationary distribution, or None after too much fill or harmful underflow."""
    fronts = dissection.dissect(graph.links, kept_state)
    if fronts is None:
        return None
    measure, self_visits = dissection.solve_balance(graph.links, fronts)
    if _is_measure_accurate(measure, self_visits):
        return _normalize_measure(measure)
    # Underflow is also harmless if the chain soon reaches the kept state from everywhere.
    ones = np.ones((len(measure), 1))
    times = dissection.solve_first_step(graph.links, fronts, graph.exit_probabilities, ones)
    if times.max() * measure.sum() < MAX_SAFE_TIME:
        return _normalize_measure(measure)
    return None


def _balance_band(p: CSRMatrix, order: IndexArray) -> FloatArray | None:
    """Return the stationary distribution, or None if there is no band or underflow may matter."""
    mode_index = banded.guess_mode(p, order)
    mode = order[mode_index]
    others = np.delete(order, mode_index)
    scaled_p, scales = _scale_rows(p)
    levels = banded.factorize(scaled_p, others)
    if levels is None:
        return None

    # The measure is the mean number of visits in an excursion from the mode.
    row = slice(p.indptr[mode], p.indptr[mode + 1])
    from_mode = np.bincount(p.indices[row], p.data[row], p.row_count)[others, None]
    other_scales = scales[others, None]
    visits = banded.solve_first_step(banded.transpose_levels(levels), from_mode) * other_scales
    times = banded.solve_first_step(levels, other_scales)
    if not _is_solution_accurate(np.hstack([visits, times])):
        return None
    measure = np.ones(p.row_count)
    measure[others] = visits[:, 0]
    return _normalize_measure(measure)


def _balance_sparse(p: CSRMatrix, order: IndexArray) -> FloatArray:
    """Return the stationary distribution by sparse elimination, in decimals if floats underflow."""
    distribution = _balance_band(p, order)
    if distribution is not None:
        return distribution
    factors = sparse.factorize(p, order)
    ordered = sparse.solve_balance(factors)
    products_are_normal = factors.entries.min() > 1e-140
    least_flow = np.min(ordered[:-1] * factors.pivots[:-1])
    is_finite = np.isfinite(ordered).all()
    if not (is_finite and (products_are_normal or least_flow > 1e-280)):
        ordered = _balance_in_decimals(p, order)
    distribution = np.empty(len(order))
    distribution[order] = ordered
    return distribution


def _balance_in_decimals(p: CSRMatrix, order: IndexArray) -> NumberArray:
    """Return the stationary distribution of the states ``order`` as decimals."""
    with decimal.localcontext(_DECIMAL_CONTEXT):
        decimal_p = p._replace(data=_convert_to_decimals(p.data))
        return sparse.solve_balance(sparse.factorize(decimal_p, order))
