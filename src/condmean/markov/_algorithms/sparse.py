"""GTH elimination that stores and visits only nonzero entries, one row at a time.

A line of n states takes O(n) operations here, where ``dense`` takes O(n³): 1,000 states are solved
about 150 times as fast. The loops run on floats, fractions, decimals and rational functions alike.
"""

from __future__ import annotations

import heapq
import math
from typing import NamedTuple

import numpy as np

from condmean._core.jit import LazyJit
from condmean._core.typing import IndexArray, NumberArray
from condmean.markov._algorithms.csr import CSRMatrix

MAX_NARROW_BANDWIDTH = 32  # a band up to this width is eliminated from one end to the other
MAX_FILL = 5 * 10**7  # entries that an elimination may create
MAX_FLOAT_OPERATIONS = 3 * 10**9
MAX_OBJECT_OPERATIONS = 5 * 10**7
_TRIAL_OPERATIONS = 3 * 10**6  # the fill is unknown beforehand, so more than this is compiled


class Factors(NamedTuple):
    """The rows after elimination. States are numbered in the order of their elimination.

    Row i has its steps to earlier states in ``starts[i]:middles[i]`` of ``columns`` and
    ``entries``, and those to later states in ``middles[i]:starts[i + 1]``. The column
    ``len(pivots)`` is the exit.
    """

    starts: IndexArray
    middles: IndexArray
    columns: IndexArray
    entries: NumberArray
    pivots: NumberArray


def solve_first_step(p: CSRMatrix, order: IndexArray, b: NumberArray) -> NumberArray:
    """Return x with ``x = b + Q x``, where Q is ``p`` on the states ``order``, in that order."""
    factors = factorize(p, order)
    substitute = _substitute_factors.py_func
    if b.dtype == float:
        substitute = _substitute_factors.select_implementation(
            8 * len(factors.entries) * b.shape[1]
        )
    x = b.T.copy()
    for column in x:
        substitute(factors, column)
    return x.T


def solve_balance(factors: Factors) -> NumberArray:
    """Return the stationary distribution of a factorized irreducible matrix."""
    measure = factors.pivots * 0
    measure[-1] += 1
    if measure.dtype == float:
        back_substitute = _back_substitute.select_implementation(12 * len(factors.entries))
        exponents = back_substitute(factors, measure, True)
        mantissas, shifts = np.frexp(measure)
        exponents += shifts
        relative_exponents = np.maximum(exponents - exponents.max(), -2000)
        measure = np.ldexp(mantissas, relative_exponents.astype(np.intc))
    else:
        _back_substitute.py_func(factors, measure, False)
    distribution: NumberArray = measure / measure.sum()
    return distribution


def factorize(p: CSRMatrix, order: IndexArray) -> Factors:
    """Eliminate the states ``order``, in that order. All other states count as the exit."""
    if p.data.dtype == float:
        operation_limit = MAX_FLOAT_OPERATIONS
        eliminate = _eliminate_rows.select_implementation(15 * len(p.data))
        factors = eliminate(p, order, _TRIAL_OPERATIONS)
        if factors is None:
            eliminate = _eliminate_rows.select_implementation(operation_limit)
            factors = eliminate(p, order, operation_limit)
    else:
        operation_limit = MAX_OBJECT_OPERATIONS
        factors = _eliminate_rows.py_func(p, order, operation_limit)
    if factors is None:
        raise ValueError(
            f"solving for these {len(order):,} states takes more than the limit of "
            f"{operation_limit:,} operations or {MAX_FILL:,} entries, because they are widely "
            "connected; merge states, or simulate"
        )
    return factors


def order_states(p: CSRMatrix, states: IndexArray) -> IndexArray:
    """Return a permutation of ``states`` with little fill: along a band, or else hubs last."""
    if compute_bandwidth(p) <= MAX_NARROW_BANDWIDTH:
        return np.arange(len(states))
    out_degrees = np.diff(p.indptr)
    in_degrees = np.bincount(p.indices, minlength=p.row_count)
    return np.argsort(out_degrees[states] * in_degrees[states], kind="stable")


def compute_bandwidth(p: CSRMatrix) -> int:
    """Return the greatest ``|x - y|`` over the nonzero entries. No row of ``p`` may be empty."""
    rows = np.arange(p.row_count)
    first_columns = p.indices[p.indptr[:-1]]
    last_columns = p.indices[p.indptr[1:] - 1]
    return int(max(np.max(rows - first_columns), np.max(last_columns - rows)))


@LazyJit
def _eliminate_rows(p: CSRMatrix, order: IndexArray, operation_limit: int) -> Factors | None:
    """Return the factors, or None if they take more than ``operation_limit`` multiplications."""
    size = len(order)
    zero = p.data[0] * 0
    rank = np.full(len(p.indptr) - 1, size)
    rank[order] = np.arange(size)
    starts = np.zeros(size + 1, np.intp)
    middles = np.zeros(size, np.intp)
    pivots = np.full(size, zero)
    columns = []
    entries = []
    row = np.full(size + 1, zero)  # the current row in dense form
    used_by = np.full(size + 1, -1)  # the last row that had an entry in each column
    operation_count = 0

    for i in range(size):
        used_by[i] = i
        row[i] = zero
        heap = [i]  # the columns of this row that are still to be handled, least first
        for entry in range(p.indptr[order[i]], p.indptr[order[i] + 1]):
            j = rank[p.indices[entry]]
            if used_by[j] != i:
                used_by[j] = i
                row[j] = zero
                heapq.heappush(heap, j)
            row[j] += p.data[entry]

        # A step to an eliminated state k continues as row k does.
        while heap[0] < i:
            k = heapq.heappop(heap)
            columns.append(k)
            entries.append(row[k])
            multiplier = row[k] / pivots[k]
            for entry in range(middles[k], starts[k + 1]):
                j = columns[entry]
                if used_by[j] != i:
                    used_by[j] = i
                    row[j] = zero
                    heapq.heappush(heap, j)
                row[j] += multiplier * entries[entry]
            operation_count += int(starts[k + 1] - middles[k])

        # The GTH rule: the pivot is the sum of the steps to later states and to the exit.
        middles[i] = len(columns)
        for j in heap:
            if j > i:
                columns.append(j)
                entries.append(row[j])
                pivots[i] += row[j]
        starts[i + 1] = len(columns)
        if operation_count > operation_limit or len(columns) > MAX_FILL:
            return None
    return Factors(starts, middles, np.array(columns), np.array(entries), pivots)


@LazyJit
def _substitute_factors(factors: Factors, x: NumberArray) -> None:
    """Overwrite the vector b, which ``x`` holds, with the solution of ``x = b + Q x``."""
    starts, middles, columns, entries, pivots = factors
    size = len(pivots)
    for i in range(size):
        for entry in range(starts[i], middles[i]):
            k = columns[entry]
            x[i] += entries[entry] * (x[k] / pivots[k])
    for i in range(size - 1, -1, -1):
        for entry in range(middles[i], starts[i + 1]):
            if columns[entry] < size:
                x[i] += entries[entry] * x[columns[entry]]
        x[i] /= pivots[i]


@LazyJit
def _back_substitute(factors: Factors, measure: NumberArray, rescale: bool) -> IndexArray:
    """Given ``measure = (0, ..., 0, 1)``, balance the inflow and outflow of each earlier state.

    The result is ``measure * 2**exponents`` for the exponents returned. With ``rescale``, they
    absorb the growth of the floats, which therefore cannot overflow. Otherwise they are 0.
    """
    starts, middles, columns, entries, pivots = factors
    size = len(pivots)
    exponents = np.zeros(size, np.intp)
    for i in range(size - 1, -1, -1):
        if i < size - 1:
            measure[i] /= pivots[i]
        if rescale and not 1e-9 < measure[i] < 1e9:
            measure[i], shift = math.frexp(measure[i])
            exponents[i] += shift
        for entry in range(starts[i], middles[i]):
            k = columns[entry]
            inflow = measure[i] * entries[entry]
            if exponents[k] != exponents[i]:  # give both terms the greater exponent
                common = max(exponents[k], exponents[i]) if measure[k] else exponents[i]
                measure[k] = math.ldexp(measure[k], int(exponents[k] - common))
                inflow = math.ldexp(inflow, int(exponents[i] - common))
                exponents[k] = common
            measure[k] += inflow
    return exponents
