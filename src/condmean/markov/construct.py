"""Construct chains from a transition rule, or from another chain."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import product
from typing import cast

import numpy as np

from condmean._core.arithmetic import SUM_TOLERANCE, is_zero, number, simplify_result
from condmean._core.typing import Number, NumberLike, State
from condmean._core.validation import validate_integer
from condmean.markov._algorithms.csr import CSRMatrix
from condmean.markov._parsing import parse_distribution, parse_rows
from condmean.markov._stochastic import describe_entry
from condmean.markov.arrays import Matrix, Vector
from condmean.markov.chain import (
    MarkovChain,
    create_unchecked_chain,
    get_transition_rows,
    validate_chain,
)
from condmean.markov.labels import Labels, format_states, parse_path, sort_states
from condmean.markov.paths import MAX_LENGTH

type Rule[Label: State] = Callable[[Label], Mapping[Label, NumberLike]]
type Rows[Label: State] = dict[Label, dict[Label, Number]]

MAX_STATES = 200_000
MAX_TRANSITIONS = 2_000_000


def from_transitions[Label: State](rule: Rule[Label], start: Label | list[Label]) -> MarkovChain:
    """Return the chain on all states that a transition rule can reach from ``start``.

    See :ref:`ch-chains` for chains that are defined by a rule.

    Parameters
    ----------
    rule : callable
        ``rule(x)`` returns the row of the state x as ``{y: probability}``.
    start : state or list of states
        Where the search for reachable states begins.

    Returns
    -------
    MarkovChain
        The states are sorted if they are comparable, and otherwise in the order of discovery.

    Raises
    ------
    ValueError
        If a row is not a distribution, or more than 200,000 states are reachable.

    Examples
    --------
    >>> cm.from_transitions(lambda x: {(x + 1) % 3: "1/2", x: "1/2"}, start=2).states
    (0, 1, 2)
    """
    if not callable(rule):
        raise ValueError(f"rule must be a function from a state to a dictionary, got {rule!r}")
    starts = Labels.parse(start if isinstance(start, list | range) else [start]).states
    rows = _find_reachable_rows(rule, cast(Iterable[Label], starts))
    return MarkovChain(rows, sort_states(rows))


def product_chain(chain: MarkovChain) -> MarkovChain:
    """Return two independent copies of a chain, as one chain on pairs of states.

    The transition from (x₁, x₂) to (y₁, y₂) has probability ``p(x₁, y₁) p(x₂, y₂)``, as in the
    proof of :prf:ref:`durrett-thm-1-19`.

    Parameters
    ----------
    chain : MarkovChain
        The chain to copy.

    Returns
    -------
    MarkovChain
        A chain whose states are the tuples (x₁, x₂).

    Raises
    ------
    ValueError
        If the result exceeds the size limit, or one of its probabilities would round to 0.

    Examples
    --------
    >>> cm.product_chain(cm.examples.weather())[("dry", "wet"), ("wet", "wet")]
    Fraction(1, 6)
    """
    p = validate_chain(chain)
    size = len(p)
    validate_chain_size(size**2, len(p.csr.data) ** 2)

    # Combine every transition of the first copy with every transition of the second.
    # The pair of states with the indices (i, j) has the index i * size + j.
    sources = np.add.outer(p.csr.row_indices * size, p.csr.row_indices).ravel()
    targets = np.add.outer(p.csr.indices * size, p.csr.indices).ravel()
    probabilities = np.multiply.outer(p.csr.data, p.csr.data).ravel()
    if p.kind == "float" and probabilities.min() < np.finfo(float).smallest_normal:
        raise ValueError("a product of two entries is too small for a float; use exact numbers")

    pairs = Labels(tuple(product(p.states, p.states)))
    csr = CSRMatrix.from_entries(len(pairs), sources, targets, simplify_result(probabilities))
    return create_unchecked_chain(Matrix.from_csr(pairs, csr))


def block_chain(chain: MarkovChain, length: int) -> MarkovChain:
    """Return the chain of the last ``length`` states of a chain.

    The block (x₁, ..., x_k) moves to (x₂, ..., x_k, y) with probability ``p(x_k, y)``. This is a
    Markov chain by :prf:ref:`durrett-def-markov-chain`.

    Parameters
    ----------
    chain : MarkovChain
        The underlying chain.
    length : int
        The number k of states in a block, at least 1.

    Returns
    -------
    MarkovChain
        A chain whose states are the blocks of positive probability, as tuples.

    Raises
    ------
    ValueError
        If the result exceeds the size limit.

    Examples
    --------
    >>> cm.block_chain(cm.examples.leak(), 2).states
    ((0, 0), (0, 1), (1, 1))
    """
    p = get_transition_rows(chain)
    length = validate_integer(length, "length", minimum=1, maximum=MAX_LENGTH)

    blocks: list[tuple[State, ...]] = [(x,) for x in p]
    for _ in range(length - 1):
        longer_blocks = []
        for block in blocks:
            for y in p[block[-1]]:
                longer_blocks.append((*block, y))
            validate_chain_size(len(longer_blocks), 0)
        blocks = longer_blocks
    validate_chain_size(0, sum(len(p[block[-1]]) for block in blocks))

    rows: Rows[State] = {}
    for block in blocks:
        rows[block] = {}
        for y, probability in p[block[-1]].items():
            rows[block][(*block[1:], y)] = probability
    return create_unchecked_chain(parse_rows(rows))


def pattern_chain[Label: State](
    source: MarkovChain | Vector | Mapping[Label, NumberLike],
    pattern: Iterable[Hashable],
    key: Callable[[Label], Hashable] | None = None,
) -> MarkovChain:
    """Return the chain that tracks how much of a pattern has just been observed.

    Let k be the length of the longest prefix of the pattern with which the symbols so far end.
    The pattern occurs whenever k is its full length, and occurrences may overlap. The waiting
    time for the pattern is therefore an exit time (:ref:`ch-exit-times`).

    Parameters
    ----------
    source : dict or MarkovChain
        The distribution ``{symbol: probability}`` of independent symbols, or a chain.
    pattern : sequence
        The symbols to wait for.
    key : callable, optional
        The pattern is matched against ``key(x)`` instead of each symbol or state x.

    Returns
    -------
    MarkovChain
        For independent symbols, its states are the values of k. For a chain, they are the pairs
        (k, x), where x is the current state. Start at (0, x) to match from the next symbol on.

    Raises
    ------
    ValueError
        If the pattern is empty, or has a symbol that the source does not.

    Examples
    --------
    >>> coin = {"H": "1/2", "T": "1/2"}
    >>> [cm.exit_time(cm.pattern_chain(coin, word), [2])[0] for word in ("HH", "HT")]
    [Fraction(6, 1), Fraction(4, 1)]
    """
    if key is not None and not callable(key):
        raise ValueError(f"key must be a function of a state, got {key!r}")
    labels = (
        Labels.parse(source.keys()) if hasattr(source, "keys") else validate_chain(source).labels
    )
    symbols = {x: x if key is None else key(cast(Label, x)) for x in labels.states}
    automaton = _build_automaton(parse_path(pattern, "pattern"), symbols.values())

    rows: Rows[State] = {}
    if not isinstance(source, MarkovChain):
        probabilities = parse_distribution(labels, source, "source").tolist()
        for k, next_lengths in enumerate(automaton):
            rows[k] = {}
            for x, probability in zip(labels.states, probabilities, strict=True):
                next_k = next_lengths[symbols[x]]
                rows[k][next_k] = simplify_result(rows[k].get(next_k, 0) + probability)
        return create_unchecked_chain(parse_rows(rows))

    p = get_transition_rows(source)

    def get_row(state: tuple[int, State]) -> dict[tuple[int, State], Number]:
        k, x = state
        return {(automaton[k][symbols[y]], y): probability for y, probability in p[x].items()}

    starts = [(0, x) for x in p] + [(automaton[0][symbols[x]], x) for x in p]
    pair_rows = _find_reachable_rows(get_row, dict.fromkeys(starts))
    pairs = sorted(pair_rows, key=lambda pair: (pair[0], labels.get_index(pair[1])))
    return create_unchecked_chain(parse_rows(pair_rows, pairs))


def validate_chain_size(state_count: int, transition_count: int) -> None:
    """Refuse a chain that is too large to build one entry at a time."""
    if state_count > MAX_STATES or transition_count > MAX_TRANSITIONS:
        raise ValueError(
            f"the chain exceeds the limit of {MAX_STATES:,} states or {MAX_TRANSITIONS:,} "
            "transitions; give an infinite chain a boundary, and a finite one as a sparse matrix"
        )


def _find_reachable_rows[Label: State](rule: Rule[Label], starts: Iterable[Label]) -> Rows[Label]:
    """Return the row of each state that is reachable from ``starts``, in breadth-first order."""
    queue = list(starts)
    rows: Rows[Label] = {x: {} for x in queue}
    transition_count = 0
    for x in queue:
        rows[x] = _parse_row(x, rule(x))
        for y in rows[x]:
            if y not in rows:
                rows[y] = {}
                queue.append(y)
        transition_count += len(rows[x])
        validate_chain_size(len(rows), transition_count)
    return rows


def _parse_row[Label: State](
    x: Label, given_row: Mapping[Label, NumberLike]
) -> dict[Label, Number]:
    """Return the transitions from x that are possible, according to the result of a rule."""
    if not hasattr(given_row, "items"):
        raise ValueError(f"rule must return {{y: probability}}, but at {x!r} it gave {given_row!r}")
    row: dict[Label, Number] = {}
    for y, value in given_row.items():
        try:
            probability = number(value)
        except ValueError as error:
            raise ValueError(f"{describe_entry(x, y)}: {error}") from None
        is_rounding_error = isinstance(probability, float) and -SUM_TOLERANCE <= probability < 0
        if not is_rounding_error and not is_zero(probability):
            row[y] = probability
    return row


def _build_automaton(pattern: list[State], symbols: Iterable[Hashable]) -> list[dict[State, int]]:
    """Return the Knuth–Morris–Pratt automaton: ``[k][a]`` is the match length after k and a."""
    if not pattern:
        raise ValueError("the pattern is empty; give at least one symbol")
    fallback_row = dict.fromkeys(symbols, 0)  # where each symbol leads after a mismatch
    for symbol in pattern:
        if symbol not in fallback_row:
            raise ValueError(
                f"pattern contains {symbol!r}, but the symbols are {format_states(fallback_row)}"
            )
    validate_chain_size(len(pattern), len(pattern) * len(fallback_row))

    automaton = []
    for k, symbol in enumerate(pattern):
        automaton.append(fallback_row | {symbol: k + 1})
        fallback_row = automaton[fallback_row[symbol]]
    automaton.append(fallback_row)
    return automaton
