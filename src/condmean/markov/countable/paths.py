"""The probability that a countable or finite chain follows a given path."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

import sympy as sp

from condmean._core.arithmetic import (
    create_array,
    is_negative,
    number,
    simplify_result,
)
from condmean._core.symbolic import decide_nonnegative, decide_satisfiable, decide_zero
from condmean._core.typing import Number, NumberLike, State
from condmean._core.validation import validate_integer
from condmean.markov._parsing import parse_distribution
from condmean.markov.arrays import Vector, list_step_probabilities
from condmean.markov.chain import MarkovChain, validate_chain
from condmean.markov.countable._parsing import parse_row, parse_state
from condmean.markov.countable.chain import CountableChain
from condmean.markov.countable.formula import MAX_EVALUATED_STATE, Formula
from condmean.markov.labels import convert_to_list, parse_path

CHECKED_TAIL_LENGTH = 4  # the first terms of a tail, whose signs are checked one by one

type InitialDistribution = Formula | Vector | Mapping[State, NumberLike] | Sequence[NumberLike]


def path_probability(
    chain: CountableChain | MarkovChain,
    path: Sequence[State],
    initial: InitialDistribution | None = None,
) -> Number:
    """Return the probability that a chain follows a path.

    By the Markov property (:prf:ref:`durrett-def-markov-chain`), the path ``x₀, ..., xₙ`` has
    probability ``q(x₀) p(x₀, x₁) ⋯ p(xₙ₋₁, xₙ)``, where q is the initial distribution.

    Parameters
    ----------
    chain : CountableChain or MarkovChain
        The chain.
    path : sequence of states
        The states ``x₀, ..., xₙ``. Those of a countable chain may be symbolic.
    initial : Formula, Vector, mapping or sequence, optional
        The initial distribution q. By default the chain starts at ``x₀``.

    Returns
    -------
    number or sympy expression
        The probability, in the arithmetic of the chain and of ``initial``.

    Raises
    ------
    ValueError
        If ``path`` is empty or leaves the state space, ``initial`` is not a distribution, or the
        probability is positive but too small for a float.

    Examples
    --------
    >>> chain = cm.examples.counterexample_chain()
    >>> cm.path_probability(chain, [0, 1, 0], initial=cm.stationary(chain))
    1/7
    >>> cm.path_probability(cm.examples.weather(), ["dry", "wet", "wet"])
    Fraction(1, 6)
    """
    states = parse_path(path)
    if not states:
        raise ValueError("path must contain at least one state")
    first = _get_initial_probability(chain, initial, states[0])
    if isinstance(chain, CountableChain):
        steps = [chain[x, y] for x, y in pairwise(states)]
        return sp.powsimp(sp.Mul(first, *steps), combine="exp")
    return _multiply_probabilities(first, list_step_probabilities(chain.p, states))


def _get_initial_probability(
    chain: CountableChain | MarkovChain, initial: InitialDistribution | None, start: State
) -> Number:
    """Return the probability of the first state, after validating it and ``initial``."""
    if isinstance(chain, CountableChain):
        state = parse_state(start)
        return sp.S.One if initial is None else parse_initial_distribution(chain, initial)[state]
    labels = validate_chain(chain).labels
    start_index = labels.get_index(start)
    if initial is None:
        return 1.0 if chain.kind == "float" else Fraction(1)
    return parse_distribution(labels, initial, "initial")[start_index]


def _multiply_probabilities(first: Number, steps: list[Number]) -> Number:
    """Return the product of all the factors in their common arithmetic, unless it underflows."""
    probability = math.prod(create_array([number(first), number(math.prod(steps))]).tolist())
    is_tiny_float = isinstance(probability, float) and probability < sys.float_info.min
    if is_tiny_float and first != 0 and all(steps):
        raise ValueError(
            f"the probability of a path of {len(steps) + 1:,} states is too small for a float; "
            "use an exact chain, or add the logarithms of chain[x, y]"
        )
    return simplify_result(probability)


def parse_initial_distribution(chain: CountableChain, initial: InitialDistribution) -> Formula:
    """Return ``initial`` as a ``Formula``, unless it is shown not to be a distribution."""
    if not isinstance(initial, Formula):
        return _convert_finite_distribution(initial, chain.index)
    for x in range(len(initial.head) + CHECKED_TAIL_LENGTH):
        if is_negative(initial[x]):
            raise ValueError(f"initial must not be negative, got {initial[x]} at state {x}")
    if initial.tail.free_symbols == {initial.index}:
        k = sp.Dummy("k", integer=True, nonnegative=True)
        if decide_nonnegative(initial.later(len(initial.head) + k)) is False:
            raise ValueError(f"initial must not be negative, got the tail {initial.tail}")
    total = initial.total()
    if decide_zero(total - 1) is False and decide_satisfiable([sp.Eq(total, 1)]) is False:
        raise ValueError(f"initial must sum to 1, got {total}")
    return initial


def _convert_finite_distribution(initial: InitialDistribution, index: sp.Symbol) -> Formula:
    """Return a distribution on finitely many states as a ``Formula`` whose tail is 0."""
    if hasattr(initial, "items"):  # a dict, a Vector or a pandas Series
        entries = dict(initial.items())
    else:
        entries = dict(enumerate(convert_to_list(initial, "initial")))
    states = [
        validate_integer(x, "a state of initial", maximum=MAX_EVALUATED_STATE) for x in entries
    ]
    state_count = max(states, default=0) + 1
    probabilities = parse_row(entries, "initial", state_count, index).listed
    return Formula([probabilities.get(x, 0) for x in range(state_count)], 0, index)
