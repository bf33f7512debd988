"""Compute probabilities by enumeration, from a dictionary ``{outcome: probability}``."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Container, Hashable, Mapping, Sequence
from fractions import Fraction
from typing import cast

import numpy as np

from condmean._core.arithmetic import find_nonzero, is_zero, number, simplify_result
from condmean._core.typing import BoolArray, Number, NumberLike, State
from condmean._core.validation import validate_integer
from condmean.markov._parsing import VectorLike, parse_distribution, parse_start
from condmean.markov.arrays import Matrix, Vector
from condmean.markov.chain import MarkovChain, get_transition_rows, validate_chain
from condmean.markov.labels import Labels

type Distribution[Outcome] = Mapping[Outcome, NumberLike] | Vector
type Event[Outcome] = Callable[[Outcome], object] | Container[Outcome]

MAX_LENGTH = 1_000  # steps in a path
MAX_PATHS = 1_000_000  # of up to SHORT_PATH_LENGTH steps, and proportionally fewer longer ones
SHORT_PATH_LENGTH = 25


def path_law(
    chain: MarkovChain, n: int, start: State = None, initial: VectorLike | None = None
) -> dict[tuple[State, ...], Number]:
    """Return every possible path (X_0, ..., X_n) with its probability.

    By :prf:ref:`durrett-def-markov-chain`, the path (x_0, ..., x_n) has the probability
    ``q(x_0) p(x_0, x_1) ⋯ p(x_{n-1}, x_n)``, where q is the initial distribution.

    Parameters
    ----------
    chain : MarkovChain
        The chain.
    n : int
        The number of steps, at least 0.
    start : state, optional
        The state X_0. Give either ``start`` or ``initial``.
    initial : dict, Vector, pandas.Series or sequence, optional
        The distribution of X_0.

    Returns
    -------
    dict
        ``{path: probability}``, where each path is a tuple of n + 1 states.

    Raises
    ------
    ValueError
        If there are too many paths to list.

    Examples
    --------
    >>> cm.path_law(cm.examples.leak(), 1, start=0)
    {(0, 0): Fraction(1, 2), (0, 1): Fraction(1, 2)}
    """
    matrix = validate_chain(chain)
    n = validate_integer(n, "the number of steps", maximum=MAX_LENGTH)
    q = parse_start(matrix.labels, start, initial, matrix.kind)
    is_possible = find_nonzero(q)
    _validate_path_count(matrix, is_possible, n)
    p = get_transition_rows(chain)

    paths: dict[tuple[State, ...], Number] = {}
    for x, q_x in zip(matrix.labels.take(is_possible), q[is_possible].tolist(), strict=True):
        paths[(x,)] = q_x
    for _ in range(n):
        longer_paths = {}
        for path, path_probability in paths.items():
            for y, transition_probability in p[path[-1]].items():
                longer_paths[(*path, y)] = path_probability * transition_probability
        paths = longer_paths
    return paths


def law_of[Outcome, Value](
    law: Distribution[Outcome], f: Callable[[Outcome], Value], given: Event[Outcome] | None = None
) -> dict[Value, Number]:
    """Return the distribution of a random variable, optionally conditional on an event.

    ``P(f = v | B)`` is the total probability of the outcomes in B at which f equals v, divided
    by ``P(B)``. See :ref:`ch-chains`.

    Parameters
    ----------
    law : dict, Vector or pandas.Series
        The probability of each outcome, as from :func:`path_law`.
    f : callable
        The random variable: a function of the outcome, with hashable values.
    given : callable or set, optional
        The event B, as a true-or-false function of the outcome or as a set of outcomes.

    Returns
    -------
    dict
        ``{value: probability}`` for the values of positive probability.

    Raises
    ------
    ValueError
        If ``law`` is not a distribution, or ``given`` has probability 0.

    Examples
    --------
    >>> paths = cm.path_law(cm.examples.leak(), 2, start=0)
    >>> cm.law_of(paths, lambda path: path[2])
    {0: Fraction(1, 4), 1: Fraction(3, 4)}
    """
    P = _parse_outcome_distribution(law)
    _validate_function(f, "f")
    if given is None:
        return {value: simplify_result(mass) for value, mass in _sum_by_value(P, f).items()}

    is_in_B = _parse_event(given, P, "given")
    P_on_B = {outcome: mass for outcome, mass in P.items() if is_in_B(outcome)}
    joint = _sum_by_value(P_on_B, f)  # P(f = v and B)
    P_B = sum(joint.values())
    if is_zero(P_B):
        raise ValueError("given has probability 0, so the conditional probability is undefined")
    return {value: simplify_result(mass / P_B) for value, mass in joint.items()}


def expectation[Outcome](
    law: Distribution[Outcome],
    f: Callable[[Outcome], NumberLike],
    given: Event[Outcome] | None = None,
) -> Number:
    """Return the expected value of a random variable, optionally conditional on an event.

    ``E(f | B)`` is the sum of ``v P(f = v | B)`` over the values v of f. See :ref:`ch-chains`.

    Parameters
    ----------
    law : dict, Vector or pandas.Series
        The probability of each outcome, as from :func:`path_law`.
    f : callable
        The random variable: a function of the outcome, whose values are numbers or ``math.inf``.
    given : callable or set, optional
        The event B, as a true-or-false function of the outcome or as a set of outcomes.

    Returns
    -------
    number
        The expected value, in the common arithmetic of ``law`` and of f.

    Raises
    ------
    ValueError
        If a value of f is not a number, or ``given`` has probability 0.

    Examples
    --------
    >>> cm.expectation(cm.path_law(cm.examples.leak(), 2, start=0), sum)
    Fraction(5, 4)
    """
    return _compute_mean(law_of(law, f, given))


def probability[Outcome](
    law: Distribution[Outcome], event: Event[Outcome], given: Event[Outcome] | None = None
) -> Number:
    """Return the probability of an event, optionally conditional on another event.

    ``P(A | B)`` is the expected value, given B, of the indicator of A. See :ref:`ch-chains`.

    Parameters
    ----------
    law : dict, Vector or pandas.Series
        The probability of each outcome, as from :func:`path_law`.
    event : callable or set
        The event A, as a true-or-false function of the outcome or as a set of outcomes.
    given : callable or set, optional
        The event B, in either form.

    Returns
    -------
    number
        The probability, in the arithmetic of ``law``.

    Raises
    ------
    ValueError
        If ``law`` is not a distribution, or ``given`` has probability 0.

    Examples
    --------
    >>> paths = cm.path_law(cm.examples.weather(), 2, start="dry")
    >>> cm.probability(paths, lambda X: X[2] == "wet", given=lambda X: X[1] == "wet")
    Fraction(2, 3)
    """
    is_in_A = _parse_event(event, law.keys() if hasattr(law, "keys") else (), "event")

    def indicator(outcome: Outcome) -> int:
        return 1 if is_in_A(outcome) else 0

    return expectation(law, indicator, given)


def conditional_mean[Outcome](
    law: Distribution[Outcome],
    f: Callable[[Outcome], NumberLike],
    given: Callable[[Outcome], Hashable],
) -> dict[Outcome, Number]:
    """Return the conditional expectation of one random variable given another, at each outcome.

    At an outcome where ``given`` has the value w, ``E(f | given)`` is the mean of f over the
    event ``{given = w}``. See :ref:`ch-martingales`.

    Parameters
    ----------
    law : dict, Vector or pandas.Series
        The probability of each outcome, as from :func:`path_law`.
    f : callable
        A function of the outcome, whose values are numbers.
    given : callable
        A function of the outcome, whose values are hashable.

    Returns
    -------
    dict
        ``{outcome: E(f | given)}`` for the outcomes of positive probability.

    Raises
    ------
    ValueError
        If ``law`` is not a distribution, or a value of f is not a number.

    Examples
    --------
    >>> cm.conditional_mean({1: "1/4", 2: "1/2", 3: "1/4"}, lambda x: x * x, lambda x: x % 2)
    {1: Fraction(5, 1), 2: Fraction(4, 1), 3: Fraction(5, 1)}
    """
    P = _parse_outcome_distribution(law)
    _validate_function(f, "f")
    _validate_function(given, "given")
    W = {outcome: given(outcome) for outcome in P}
    P_W = _sum_by_value(P, W.get)  # P(given = w)

    conditional_distributions: dict[Hashable, dict[Outcome, Number]] = {w: {} for w in P_W}
    for outcome, w in W.items():
        conditional_distributions[w][outcome] = P[outcome] / P_W[w]
    means = {}
    for w, conditional_distribution in conditional_distributions.items():
        means[w] = _compute_mean(_sum_by_value(conditional_distribution, f))
    return {outcome: means[w] for outcome, w in W.items()}


def _sum_by_value[Outcome, Value](
    law: Mapping[Outcome, Number], f: Callable[[Outcome], Value]
) -> dict[Value, Number]:
    """Return the total probability of each value of f."""
    totals: dict[Value, Number] = {}
    for outcome, mass in law.items():
        value = f(outcome)
        try:
            totals[value] = totals.get(value, 0) + mass
        except TypeError as error:
            raise ValueError(f"a value of f must be hashable, as a tuple is: {error}") from None
    return totals


def _compute_mean(law: Mapping[NumberLike, Number]) -> Number:
    """Return the mean of a distribution ``{value: probability}``."""
    if math.inf in law and -math.inf not in law:
        return math.inf
    mean: Number = Fraction(0)
    for value, mass in law.items():
        mean += mass * number(value)
    return simplify_result(mean)


def _validate_path_count(p: Matrix, is_possible_start: BoolArray, n: int) -> None:
    """Count the paths of n steps, and refuse before listing too many."""
    max_path_count = MAX_PATHS * SHORT_PATH_LENGTH // max(n, SHORT_PATH_LENGTH)
    sources = p.csr.row_indices
    path_counts = is_possible_start.astype(float)  # by the state in which the paths end
    for _ in range(n):
        path_counts = np.bincount(p.csr.indices, path_counts[sources], len(p))
        if path_counts.sum() > max_path_count:
            raise ValueError(
                f"the number of paths of {n} steps exceeds the limit of {max_path_count:,}; "
                "take fewer steps, or use distribution or simulate"
            )


def _parse_outcome_distribution[Outcome](law: Distribution[Outcome]) -> dict[Outcome, Number]:
    """Return the outcomes of positive probability, with their probabilities."""
    if not hasattr(law, "keys"):
        type_name = type(law).__name__
        raise ValueError(f"law must be a dictionary {{outcome: probability}}, got a {type_name}")
    outcomes = Labels(tuple(law)) if isinstance(law, Mapping) else Labels.parse(law.keys())
    masses = parse_distribution(outcomes, law, "law").tolist()
    pairs = zip(cast(Sequence[Outcome], outcomes.sequence), masses, strict=True)
    return {outcome: mass for outcome, mass in pairs if mass != 0}


def _validate_function(function: object, name: str) -> None:
    """Refuse a random variable that is not callable."""
    if not callable(function):
        raise ValueError(f"{name} must be a function of the outcome, got {function!r}")


def _parse_event[Outcome](
    event: Event[Outcome], outcomes: Collection[object], name: str
) -> Callable[[Outcome], object]:
    """Return an event as a true-or-false function of the outcome."""
    if callable(event):
        return event
    is_labelled_array = hasattr(event, "keys") and not isinstance(event, Mapping)
    if isinstance(event, str) or is_labelled_array or not isinstance(event, Container):
        raise ValueError(
            f"{name} must be a function of the outcome or a set of outcomes, got {event!r}"
        )
    if isinstance(event, range) or not isinstance(event, Collection):
        return event.__contains__
    try:
        members = set(event)
    except TypeError:
        raise ValueError(f"the outcomes in {name} must be hashable; a path is a tuple") from None
    is_one_outcome = isinstance(event, list | tuple) and tuple(event) in outcomes
    if is_one_outcome and members.isdisjoint(outcomes):
        raise ValueError(f"{event!r} is one outcome; as an event, write {{{tuple(event)!r}}}")
    return members.__contains__
