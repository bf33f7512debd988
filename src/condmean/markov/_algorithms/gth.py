"""Gaussian elimination without cancellation, by the rule of Grassmann, Taksar and Heyman (GTH).

Every linear problem of a chain involves ``N = I + Q + Q² + ... = (I - Q)⁻¹``, where ``Q`` holds
the transition probabilities within a set of states that the chain eventually leaves. Ordinary
elimination divides by ``1 - Q[k, k]``, which has no correct digit in floats when ``Q[k, k]`` is
close to 1. GTH divides by the sum of the rest of row ``k`` instead. That is the same number, but
no digit cancels, so even the smallest entry of the result has a small relative error.

This code runs on fractions, sympy expressions and floats alike.

Reference: W. K. Grassmann, M. I. Taksar and D. P. Heyman, Regenerative analysis and steady state
distributions for Markov chains, Operations Research 33 (1985), 1107-1116.
"""

from __future__ import annotations

import numpy as np

from condmean._core.typing import NumberArray


def compute_fundamental_matrix(Q: NumberArray, exit_probabilities: NumberArray) -> NumberArray:
    """Return ``N = (I - Q)⁻¹``: ``N[x, y]`` is the mean number of visits to y from x, with time 0.

    ``exit_probabilities[x]`` is the probability of leaving the set in one step from x.
    """
    size = len(Q)
    paths = np.column_stack([Q, exit_probabilities])
    eliminate_states(paths)  # its first columns become Q + Q² + Q³ + ...
    N: NumberArray = np.eye(size, dtype=paths.dtype) + paths[:, :size]
    return N


def eliminate_states(paths: NumberArray) -> None:
    """Replace the probability of each single step by the total over paths of any length.

    Before round k, ``paths[x, y]`` is the total probability of the paths from x to y whose
    intermediate states all come before k. Round k adds the paths that go through k. Such a path
    gets from x to k, returns to k any number of times, and goes on from k to y. The returns
    contribute the geometric series ``1 / (1 - paths[k, k])``, which is ``1 / pivot``.

    With a third axis, ``paths`` holds many chains, which are all eliminated at once.
    """
    for k in range(len(paths)):
        # The GTH rule: a chain that does not return to k gets to a later state, or exits.
        # cumsum adds from left to right on every machine, and sum need not.
        pivot = paths[k, k + 1 :].cumsum(axis=0)[-1]
        paths[k, k] = 1 - pivot  # so that the row sums to 1; this is never a divisor
        into_k = paths[:, k : k + 1]
        out_of_k = paths[k : k + 1, :] / pivot
        paths += into_k * out_of_k  # a column times a row
