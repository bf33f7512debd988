"""The Markov chain, and its transition probabilities over several steps."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, cast

from condmean._core.arithmetic import (
    clear_denominators,
    convert_array,
    create_identity,
    is_expression,
    simplify_result,
)
from condmean._core.display import Table, TableRenderable
from condmean._core.typing import Kind, Number, NumberArray, NumberLike, State
from condmean._core.validation import validate_bool, validate_integer
from condmean.markov._algorithms.products import compute_power_by_squaring
from condmean.markov._operands import LabelledOperand
from condmean.markov._parsing import VectorLike, parse_distribution, parse_matrix
from condmean.markov._substitution import Substitutions
from condmean.markov.arrays import MAX_DENSE_STATES, Matrix, Vector, multiply_left
from condmean.markov.labels import Labels

if TYPE_CHECKING:
    import pandas as pd

MAX_POWER_STATES = {"float": MAX_DENSE_STATES, "exact": 500, "symbolic": 100}
MAX_DENOMINATOR_DIGITS = 200_000  # of an exact power
MAX_TOTAL_DIGITS = 10**8  # in all entries of an exact power together
MAX_SYMBOLIC_STEPS = 200
MAX_STEPS = 10**7  # when they are taken one at a time

# Up to these limits, `power` multiplies step by step. Beyond them, repeated squaring is faster.
MAX_STEPWISE_EXPONENT = {"float": 10, "exact": 10, "symbolic": 2}
MAX_STEPWISE_MULTIPLICATIONS = 500
MAX_HASHED_STATES = 30  # the hash of a larger chain depends on its states alone


class MarkovChain(LabelledOperand, TableRenderable):
    """A time-homogeneous Markov chain on finitely many states. It is immutable.

    The chain is given by its transition matrix, ``p(x, y) = P(X_{n+1} = y | X_n = x)``, as in
    :prf:ref:`durrett-def-markov-chain`. ``chain[x, y]`` is that probability.

    The arithmetic follows the entries. Integers, fractions and text such as ``"1/3"`` give exact
    results, floats give floats, and sympy expressions give formulas. An expression counts as
    positive unless it is identically 0.

    Parameters
    ----------
    matrix : array_like, dict or data frame
        Row x holds the probabilities of the transitions from x. It may be nested lists, a numpy,
        sympy or scipy matrix, or ``{x: {y: probability}}``. The rows and columns of a pandas or
        polars data frame are matched by label.
    states : sequence, optional
        Distinct hashable labels, by default 0, 1, 2, ... If the matrix has labels of its own,
        this only sets their order.
    normalize : bool, default False
        Divide each row by its sum. Use this for counts, percentages and rounded entries.

    Attributes
    ----------
    p : Matrix
        The transition matrix.

    Raises
    ------
    ValueError
        If the matrix is not square, an entry is negative, or a row does not sum to 1.

    Examples
    --------
    >>> chain = cm.MarkovChain([["1/2", "1/2"], ["1/3", "2/3"]], states=["dry", "wet"])
    >>> chain.states, chain["wet", "dry"]
    (('dry', 'wet'), Fraction(1, 3))
    >>> chain == cm.MarkovChain([[5, 5], [4, 8]], states=["dry", "wet"], normalize=True)
    True
    """

    p: Matrix
    _cache: dict[object, object]

    def __init__(
        self, matrix: object, states: Iterable[State] | None = None, *, normalize: bool = False
    ) -> None:
        if isinstance(matrix, MarkovChain):
            matrix = matrix.p
        p = parse_matrix(matrix, states, validate_bool(normalize, "normalize"))
        vars(self).update(p=p, _cache={})

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"cannot set {name}: a chain is immutable, so create a new one")

    def __reduce__(self) -> tuple[object, ...]:
        return create_unchecked_chain, (self.p,)

    @property
    def states(self) -> tuple[State, ...]:
        """The labels of the states, in the order given."""
        return self.p.states

    @property
    def kind(self) -> Kind:
        """The arithmetic, which is "exact", "symbolic" or "float"."""
        return self.p.kind

    def to_float(self) -> MarkovChain:
        """Return the same chain in floats, which are faster when it is large.

        Raises
        ------
        ValueError
            If the chain has symbols, or a positive probability would round to 0.

        Examples
        --------
        >>> cm.examples.weather().to_float()["dry", "wet"]
        0.25
        """
        if self.kind == "float":
            return self
        p = self.p.map_entries(lambda entries: convert_array(entries, "float"))
        return create_unchecked_chain(p)

    def to_pandas(self) -> pd.DataFrame:
        """Return the transition matrix as a pandas data frame, labelled by the states.

        Examples
        --------
        >>> cm.examples.weather().to_pandas().loc["dry", "wet"]
        Fraction(1, 4)
        """
        return self.p.to_pandas()

    def subs(self, substitutions: Substitutions, value: NumberLike | None = None) -> MarkovChain:
        """Return the chain in which symbols are replaced by values.

        Parameters
        ----------
        substitutions : dict, sympy.Symbol or str
            ``{symbol: value}``, or one symbol. A symbol may be given by its name.
        value : number, optional
            The value of that one symbol.

        Returns
        -------
        MarkovChain
            Once no symbol remains, it is in floats if a value is a float, and otherwise exact.

        Raises
        ------
        ValueError
            If the matrix is not stochastic at these values.

        Examples
        --------
        >>> import sympy
        >>> a, b = sympy.symbols("a b")
        >>> cm.examples.two_state(a, b).subs({a: "1/4", b: 0})[0, 0]
        Fraction(3, 4)
        """
        return MarkovChain(self.p.subs(substitutions, value))

    def to_table(self) -> Table:
        """Return the table that displays the transition matrix."""
        return self.p.to_table()

    def __getitem__(self, pair: tuple[State, State]) -> Number:
        return self.p[pair]

    def __len__(self) -> int:
        return len(self.p)

    __iter__ = None  # iteration could mean the states or the rows

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MarkovChain):
            return NotImplemented
        return self is other or self.p == other.p

    def __hash__(self) -> int:
        return _compute_hash(self)

    def _get_labelled_array(self) -> tuple[Labels, NumberArray]:
        return self.p.labels, self.p.array


def power(chain: MarkovChain, n: int) -> Matrix:
    """Return the n-step transition probabilities.

    By :prf:ref:`durrett-thm-1-1`, ``P(X_n = y | X_0 = x)`` is the entry (x, y) of the nth power
    of the transition matrix.

    Parameters
    ----------
    chain : MarkovChain
        The chain.
    n : int
        The number of steps, at least 0.

    Returns
    -------
    Matrix
        The matrix ``pⁿ``.

    Raises
    ------
    ValueError
        If the number of states or of steps exceeds the limit for the chain's arithmetic.

    Examples
    --------
    >>> cm.power(cm.examples.weather(), 2)["dry", "wet"]
    Fraction(17, 48)
    """
    p = validate_chain(chain)
    n = validate_step_count(p, n, maximum=10**100, row_count=len(p))
    _validate_power_size(p)
    P = p.array
    if n > MAX_STEPWISE_EXPONENT[p.kind] or n * len(p) ** 3 > MAX_STEPWISE_MULTIPLICATIONS:
        return Matrix(p.labels, simplify_result(compute_power_by_squaring(P, n)))

    P_n = create_identity(len(p), p.kind)
    for _ in range(n):
        P_n = P_n @ P  # Theorem 1.1
    return Matrix(p.labels, simplify_result(P_n))


def distribution(chain: MarkovChain, initial: VectorLike, n: int) -> Vector:
    """Return the distribution of X_n, given the distribution of X_0.

    If X_0 has the distribution q, then X_n has the distribution ``q pⁿ``
    (:prf:ref:`durrett-eq-distribution-evolution`).

    Parameters
    ----------
    chain : MarkovChain
        The chain.
    initial : dict, Vector, pandas.Series or sequence
        The initial distribution, by label or in the order of the states. A state that a
        dictionary omits has probability 0.
    n : int
        The number of steps, at least 0.

    Returns
    -------
    Vector
        ``P(X_n = y)`` for each state y.

    Raises
    ------
    ValueError
        If ``initial`` is not a distribution on the states, or ``n`` exceeds the limit.

    Examples
    --------
    >>> cm.distribution(cm.examples.weather(), {"dry": 1}, 2)["wet"]
    Fraction(17, 48)
    """
    p = validate_chain(chain)
    q = parse_distribution(p.labels, initial, kind=p.kind)
    if q.dtype == float:
        chain = chain.to_float()
        p = chain.p
    if _is_squaring_faster(p, validate_integer(n, "n")):
        return Vector(p.labels, q) @ power(chain, n)

    for _ in range(validate_step_count(p, n)):
        q = multiply_left(p, q)  # the new q(y) is the sum over x of q(x) p(x, y)
    if q.dtype == float:
        q = q / q.sum()  # removes the accumulated rounding error of the total
    return Vector(p.labels, q)


def create_unchecked_chain(p: Matrix) -> MarkovChain:
    """Return the chain of a matrix that is stochastic by construction."""
    chain = MarkovChain.__new__(MarkovChain)
    vars(chain).update(p=p, _cache={})
    return chain


def validate_chain(chain: object) -> Matrix:
    """Return the transition matrix of a finite chain, and refuse anything else."""
    if isinstance(chain, MarkovChain):
        return chain.p
    type_name = type(chain).__name__
    remedy = "truncate(chain, top)" if type_name == "CountableChain" else "MarkovChain(matrix)"
    raise ValueError(f"expected a MarkovChain, got a {type_name}; create one with {remedy}")


def validate_step_count(
    p: Matrix, n: object, maximum: float = MAX_STEPS, row_count: int = 1
) -> int:
    """Return ``n``, if ``row_count`` rows of ``pⁿ`` are of manageable size in p's arithmetic."""
    step_count = validate_integer(n, "the number of steps", maximum=maximum)
    if p.kind == "symbolic":
        maximum = MAX_SYMBOLIC_STEPS
    elif p.kind == "exact" and step_count > 20:
        _, denominator = clear_denominators(p.csr.data)
        if denominator > 1:
            max_digits = min(MAX_DENOMINATOR_DIGITS, MAX_TOTAL_DIGITS / row_count / len(p))
            maximum = max(max_digits // math.log10(denominator), 20)
    if step_count > maximum:
        raise ValueError(
            f"{step_count:,} steps exceed the limit of {int(maximum):,} for this {p.kind} chain; "
            "use floats, as in chain.to_float()"
        )
    return step_count


def cache_per_chain[Result](
    function: Callable[[MarkovChain], Result],
) -> Callable[[MarkovChain], Result]:
    """Decorate a function of a chain so that it is computed once for each chain."""

    @wraps(function)
    def get_cached_result(chain: MarkovChain) -> Result:
        validate_chain(chain)
        if function not in chain._cache:
            chain._cache[function] = function(chain)
        return cast(Result, chain._cache[function])

    return get_cached_result


def get_transition_rows(chain: MarkovChain) -> dict[State, dict[State, Number]]:
    """Return the possible transitions as ``{x: {y: p(x, y)}}``."""
    p = validate_chain(chain)
    transitions = list(zip(p.labels.take(p.csr.indices), p.csr.data.tolist(), strict=True))
    indptr = p.csr.indptr.tolist()
    rows = {}
    for index, x in enumerate(p.states):
        rows[x] = dict(transitions[indptr[index] : indptr[index + 1]])
    return rows


def _validate_power_size(p: Matrix) -> None:
    """Refuse a matrix that has too many states for its powers to be computed."""
    if len(p) > MAX_POWER_STATES[p.kind]:
        raise ValueError(
            f"power has a limit of {MAX_POWER_STATES[p.kind]:,} states in {p.kind} arithmetic, "
            f"got {len(p):,}; distribution(chain, {{x: 1}}, n) gives one row"
        )


def _is_squaring_faster(p: Matrix, step_count: int) -> bool:
    """Return whether computing ``pⁿ`` takes less time than n products with a vector."""
    if len(p) > MAX_POWER_STATES[p.kind]:
        return False
    entry_count = p.stored_entries.size if p.kind == "float" else len(p.csr.data)
    return step_count > 20 + len(p) ** 3 // entry_count


@cache_per_chain
def _compute_hash(chain: MarkovChain) -> int:
    """Hash what equal chains share, whatever their arithmetic and the order of their states."""
    if len(chain) > MAX_HASHED_STATES:
        return hash(frozenset(chain.states))
    transitions = set()
    for x, row in get_transition_rows(chain).items():
        for y, probability in row.items():
            transitions.add((x, y, _round_for_hash(probability)))
    return hash(frozenset(transitions))


def _round_for_hash(probability: Number) -> float | None:
    """Return a rational probability as a float, and None for any other expression."""
    if is_expression(probability):
        simplified = probability.simplify()
        return float(simplified) if simplified.is_Rational else None
    return float(probability)
