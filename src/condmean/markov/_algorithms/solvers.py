"""The entry to the solvers for problems that are too large for the plain code of ``gth``.

``floats`` chooses among ``dense``, ``banded``, ``sparse``, ``dissection`` and ``iteration``.
``exact`` chooses between FLINT and ``sparse``. Each choice depends on the input, and never on
earlier calls.
"""

from __future__ import annotations

import numpy as np

from condmean._core.typing import FloatArray, IndexArray, NumberArray
from condmean.markov._algorithms import exact, floats, gth
from condmean.markov._algorithms.csr import CSRMatrix
from condmean.markov._algorithms.storage import StoredMatrix

MAX_SMALL_STATES = 12
MAX_SMALL_UNKNOWNS = {"float": 12, "exact": 5, "symbolic": 2}
MIN_SMALL_ENTRY = 1e-12  # products and quotients of 24 such entries stay within the floats


def is_small_problem(p: StoredMatrix, unknown_count: int) -> bool:
    """Return whether ``gth`` is fast on this problem, and cannot underflow or overflow."""
    if len(p) > MAX_SMALL_STATES or unknown_count > MAX_SMALL_UNKNOWNS[p.kind]:
        return False
    if p.kind != "float":
        return True
    entries = p.array
    return bool(entries[entries > 0].min() >= MIN_SMALL_ENTRY)


def solve_first_step(p: StoredMatrix, inside: IndexArray, b: NumberArray) -> NumberArray:
    """Return the vector or matrix x with ``x = b + Q x``, where Q is ``p`` on ``inside``."""
    solve = floats.solve_first_step if p.kind == "float" else exact.solve_first_step
    columns = b.reshape(len(b), -1)
    return np.reshape(solve(p, inside, columns), b.shape)


def solve_balance(p: StoredMatrix) -> NumberArray:
    """Return the stationary distribution of the irreducible matrix ``p``."""
    return floats.solve_balance(p) if p.kind == "float" else exact.solve_balance(p)


def solve_small_classes(
    p: CSRMatrix, closed_classes: list[IndexArray], measure: FloatArray
) -> list[IndexArray]:
    """Write the stationary distribution of each small class into ``measure``. Return the others.

    The classes of one size are stacked along a third axis, and eliminated together.
    """
    sizes = np.array([len(members) for members in closed_classes])
    is_solved = np.zeros(len(sizes), bool)
    for size in np.unique(sizes[sizes <= MAX_SMALL_STATES]):
        selected = np.flatnonzero(sizes == size)
        members = np.array([closed_classes[index] for index in selected]).T
        x, y = np.broadcast_arrays(members[:, None], members[None, :])
        P = p.get_entries(x.ravel(), y.ravel()).reshape(x.shape)
        is_safe = np.all((P == 0) | (P >= MIN_SMALL_ENTRY), axis=(0, 1))
        P = P[..., is_safe]

        paths = P[:-1].copy()  # the last state is the exit
        gth.eliminate_states(paths)
        mu = P[-1] + np.einsum(
            "zc,zyc->yc", P[-1, :-1], paths
        )  # the visits in an excursion from it
        mu[-1] = 1
        measure[members[:, is_safe]] = mu / mu.sum(axis=0)
        is_solved[selected[is_safe]] = True
    return [closed_classes[index] for index in np.flatnonzero(~is_solved)]
