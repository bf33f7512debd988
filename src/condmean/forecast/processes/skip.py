"""Exact sampling at the stopping times, without the path between them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from condmean._core.display import (
    Table,
    TableRenderable,
    abbreviate_items,
    format_prose,
    format_text,
)
from condmean._core.equality import ComparedByFields
from condmean._core.typing import FloatArray, Seed
from condmean._core.validation import create_generator, validate_bool, validate_integer
from condmean.forecast._running_means import compute_running_means
from condmean.forecast.processes.base import Kernel, Process, validate_path_count
from condmean.forecast.quantization import FINEST_FLOAT_LEVEL, round_down_to_level

if TYPE_CHECKING:
    import pandas as pd

MAX_SKIP_SIZE = 3 * 10**7  # stopping times in all the runs of one call
MAX_SEQUENTIAL_COUNT = 32  # later stopping times are sampled all at once, given the limit
_CHUNK_SIZE = 2**14  # states that stay in the processor's cache


def skip(
    process: Process,
    n: int,
    quantize: bool = True,
    rng: Seed = None,
    *,
    paths: int | None = None,
    given: str | None = None,
) -> Skip:
    """Sample X at λ_j and at λ_j + 1, for j = 0 .. n, with their exact joint distribution.

    The estimator reads only these values, and :prf:ref:`skipping-law` samples them by three rules.

    1. Simulate the path up to λ_1, and on for as long as it stays in one interval of level j.
       Search j then takes a single step.
    2. After that, X at λ_j has the distribution ν, conditioned on the interval of level j that
       contains X at λ_{j-1}.
    3. X at λ_j + 1 is an ordinary step from X at λ_j.

    The times λ_j themselves are not sampled.

    Parameters
    ----------
    process : Process
        A Markov process whose :class:`Kernel` declares ν.
    n : int
        The number of estimates. One call samples at most 3 × 10^7 stopping times.
    quantize : bool
        If False, sample the estimator that waits for exact repeats.
    rng : int or numpy.random.Generator, optional
        The source of randomness.
    paths : int, optional
        The number of independent runs.
    given : str, optional
        ``"H"`` conditions the counterexample on the event of :prf:ref:`mw-def-event-h`.

    Returns
    -------
    Skip

    Raises
    ------
    ValueError
        If the kernel does not factorise (:prf:ref:`skipping-property`), or there is no such event.

    Examples
    --------
    >>> run = cm.skip(cm.examples.counterexample(), 10**5, given="H", rng=1)
    >>> round(float(run.means[-1]), 1), sorted(set(run.targets.tolist()))
    (0.5, [0.0, 0.5])
    """
    kernel = _get_kernel(process, quantize, given)
    n = validate_integer(n, "n", minimum=1)
    run_count = validate_path_count(paths, n + 1, MAX_SKIP_SIZE)
    rng = create_generator(rng)
    if given is not None or not quantize:
        runs = _start_with_known_limit(kernel, given, run_count, rng)
        return _complete_runs(kernel, runs, n, quantize, rng, is_single=paths is None)

    # Each array has one state for each run. `current` is X at λ_j, and `following` X at λ_j + 1.
    start = kernel.start(run_count, rng)
    following = _sample_step(kernel, start, rng)
    pairs = [(start, following)]
    path_range = _ValueRange(kernel.values(start), kernel.values(start))
    path_range = path_range.include_values(kernel.values(following))

    # Rule 1: simulate up to λ_1. The state just before it fixes ν for the rest of the run.
    before, current = _simulate_first_search(kernel, start, following, rng)
    following = _sample_step(kernel, current, rng)
    pairs.append((current, following))

    j = 2
    while True:
        levels = np.full(run_count, j)
        path_range = path_range.include_values(kernel.values(following))
        takes_one_step = path_range.is_in_one_interval(j)  # the event S_j of rule 1
        # The limit can be drawn only once S_j has failed, so the loop may have to pass n.
        # If S_j still holds beyond the finest level, the run has shown only one value.
        must_simulate = takes_one_step.any() and j <= kernel.finest_level
        if j > min(n, MAX_SEQUENTIAL_COUNT) and not must_simulate:
            break
        resampled = kernel.within(before, current, levels, rng)  # rule 2
        current = np.where(takes_one_step, following, resampled)
        following = _sample_step(kernel, current, rng)  # rule 3
        if j <= n:
            pairs.append((current, following))
        j += 1

    # The intervals of rule 2 shrink to a point, the limit. It too is drawn from ν, given the
    # interval of level j that contains `current`.
    limit = kernel.within(before, current, levels, rng)
    runs = _PartialRuns(pairs, before, limit)
    return _complete_runs(kernel, runs, n, quantize, rng, is_single=paths is None)


def _sample_step(kernel: Kernel, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Sample one ordinary step from each state."""
    return kernel.walk(states.ravel(), 1, rng).reshape(states.shape)


class _ValueRange(NamedTuple):
    """The lowest and highest value that each run has shown."""

    lowest: np.ndarray
    highest: np.ndarray

    def include_values(self, values: np.ndarray) -> _ValueRange:
        """Return the range with one more value in each run."""
        return _ValueRange(np.minimum(self.lowest, values), np.maximum(self.highest, values))

    def is_in_one_interval(self, level: int) -> np.ndarray:
        """Return, for each run, whether all its values lie in one interval of this level."""
        lowest_intervals = round_down_to_level(self.lowest, level)
        return np.equal(lowest_intervals, round_down_to_level(self.highest, level))


def _simulate_first_search(
    kernel: Kernel, start: np.ndarray, second: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Continue each path X_0, X_1 up to λ_1, and return its states at λ_1 - 1 and λ_1."""
    start_intervals = round_down_to_level(kernel.values(start), 1)
    before = start.copy()
    current = second.copy()
    waiting = np.flatnonzero(round_down_to_level(kernel.values(second), 1) != start_intervals)
    step_count = 1
    while len(waiting) > 0:
        if len(waiting) * step_count > MAX_SKIP_SIZE:
            raise ValueError(
                f"after {step_count:,} steps, {len(waiting):,} runs have not reached λ_1, because "
                "the process changes interval too seldom: ask for fewer paths"
            )
        states = kernel.sample_paths(current[waiting], step_count, rng)
        is_back = round_down_to_level(kernel.values(states), 1) == start_intervals[waiting, None]
        has_returned = is_back.any(axis=1)
        times = np.where(has_returned, is_back.argmax(axis=1), step_count)
        rows = np.arange(len(waiting))
        before[waiting] = states[rows, times - 1]
        current[waiting] = states[rows, times]
        waiting = waiting[~has_returned]
        step_count *= 2
    return before, current


class _PartialRuns(NamedTuple):
    """The states at λ_j and λ_j + 1 for the first few j, the state that fixes ν, and the limit."""

    pairs: list[tuple[np.ndarray, np.ndarray]]
    before: np.ndarray
    limit: np.ndarray


def _start_with_known_limit(
    kernel: Kernel, given: str | None, run_count: int, rng: np.random.Generator
) -> _PartialRuns:
    """Start runs that are conditioned on an event or, with none, that wait for exact repeats."""
    if given is None:  # an exact repeat always ends on the value X_0
        start = kernel.start(run_count, rng)
        return _PartialRuns([], before=start, limit=start)
    start, second, limit = (np.full(run_count, state) for state in kernel.event(given))
    return _PartialRuns([(start, second)], before=second, limit=limit)


def _sample_given_limit(
    kernel: Kernel, runs: _PartialRuns, n: int, quantize: bool, rng: np.random.Generator
) -> tuple[np.ndarray, FloatArray]:
    """Return the state at λ_j and the value after it, with a row for each j from 0 to n.

    Given the limit, the remaining states are independent, and the one at λ_j has the distribution
    ν conditioned on the limit's interval of level j + 1: see :prf:ref:`skipping-limit`.
    """
    states = np.empty((n + 1, len(runs.limit)), runs.limit.dtype)
    following_values = np.empty(states.shape)
    for j, (current, following) in enumerate(runs.pairs):
        states[j] = current
        following_values[j] = kernel.values(following)
    for rows, j_column in _split_rows(len(runs.pairs), states.shape):
        if quantize:
            states[rows] = kernel.within(runs.before, runs.limit, j_column + 1, rng)
        else:
            states[rows] = runs.limit
        following_values[rows] = kernel.values(_sample_step(kernel, states[rows], rng))
    return states, following_values


def _complete_runs(
    kernel: Kernel,
    runs: _PartialRuns,
    n: int,
    quantize: bool,
    rng: np.random.Generator,
    is_single: bool,
) -> Skip:
    """Sample the remaining stopping times, and compute the estimates and the conditional means."""
    states, following = _sample_given_limit(kernel, runs, n, quantize, rng)

    terms = following[:-1].copy()
    targets = kernel.e(states[1:]).astype(float, copy=False)
    quantized_targets = targets.copy()
    if quantize:
        coarse_terms = terms[:FINEST_FLOAT_LEVEL]  # a float cannot show any finer rounding
        for rows, j_column in _split_rows(0, coarse_terms.shape):
            coarse_terms[rows] = round_down_to_level(coarse_terms[rows], j_column)
        for rows, j_column in _split_rows(0, targets.shape):
            quantized_targets[rows] = kernel.e_within(runs.before, states[1:][rows], j_column + 1)

    selected_runs = 0 if is_single else slice(None)
    return Skip(
        states=kernel.labels(states).T[selected_runs],
        current=kernel.values(states).astype(float).T[selected_runs],
        following=following.T[selected_runs],
        means=compute_running_means(terms.T)[selected_runs],  # equation (2)
        targets=targets.T[selected_runs],
        quantized_targets=quantized_targets.T[selected_runs],
        limit=kernel.values(runs.limit)[selected_runs],
        limit_mean=kernel.e(runs.limit)[selected_runs],
    )


def _split_rows(first_row: int, shape: tuple[int, ...]) -> list[tuple[slice, np.ndarray]]:
    """Split the rows from ``first_row`` on into chunks: a slice, and a column of row numbers."""
    row_count, column_count = shape
    chunk_height = max(1, _CHUNK_SIZE // column_count)
    row_numbers = np.arange(row_count)[:, None]
    chunks = []
    for start in range(first_row, row_count, chunk_height):
        rows = slice(start, start + chunk_height)
        chunks.append((rows, row_numbers[rows]))
    return chunks


def _get_kernel(process: Process, quantize: bool, given: str | None) -> Kernel:
    """Return the kernel of a process that can be sampled with these options."""
    quantize = validate_bool(quantize, "quantize")
    if not isinstance(process, Process):
        raise ValueError(
            f"process must be a Process, got a {type(process).__name__}: "
            "for a chain, use chain_process"
        )
    if process.kernel is None:
        raise ValueError(
            f"{process.name} does not declare the distribution of a value within its interval, so "
            "skip cannot sample it: simulate it directly, with estimate(process.sample(length))"
        )
    if not quantize and not process.kernel.countable:
        raise ValueError(f"no value of {process.name} repeats exactly, so it needs quantize=True")
    if not quantize and given is not None:
        raise ValueError(
            f"given={given!r} is an event of the quantised stopping times: use quantize=True"
        )
    return process.kernel


@dataclass(frozen=True, repr=False, eq=False)
class Skip(ComparedByFields, TableRenderable):
    """What the estimator reads at λ_0 .. λ_n, its estimates, and the conditional means.

    If :func:`skip` was given ``paths``, every field has one row for each run.
    See :prf:ref:`skipping-targets`.

    Parameters
    ----------
    states : numpy.ndarray
        The state at λ_j, for j = 0 .. n.
    current, following : numpy.ndarray
        X at λ_j and at λ_j + 1, for j = 0 .. n.
    means : numpy.ndarray
        The estimates m_1 .. m_n.
    targets, quantized_targets : numpy.ndarray
        The conditional mean of the value after λ_k, given the exact prefix and given the quantised
        prefix, for k = 1 .. n.
    limit : number
        The last value of the limit past.
    limit_mean : number
        The conditional mean e at the limit past.

    Examples
    --------
    >>> run = cm.skip(cm.examples.halves(), 3, paths=2)
    >>> run.current.shape, run.means.shape, run.limit.shape
    ((2, 4), (2, 3), (2,))
    """

    states: np.ndarray
    current: FloatArray
    following: FloatArray
    means: FloatArray
    targets: FloatArray
    quantized_targets: FloatArray
    limit: float | np.ndarray
    limit_mean: float | FloatArray

    def to_pandas(self) -> pd.DataFrame:
        """Return a row for each stopping time λ_1 .. λ_n of each run.

        Returns
        -------
        pandas.DataFrame
            The index is n or, for several runs, the pair (run, n).

        Examples
        --------
        >>> list(cm.skip(cm.examples.halves(), 3).to_pandas().columns)
        ['state', 'current', 'following', 'estimate', 'target', 'quantized_target']
        """
        import pandas as pd

        index = pd.RangeIndex(1, self.means.shape[-1] + 1, name="n")
        if self.means.ndim == 2:
            index = pd.MultiIndex.from_product([range(len(self.means)), index], names=["run", "n"])
        columns = {
            "state": self.states[..., 1:],
            "current": self.current[..., 1:],
            "following": self.following[..., 1:],
            "estimate": self.means,
            "target": self.targets,
            "quantized_target": self.quantized_targets,
        }
        return pd.DataFrame({name: array.ravel() for name, array in columns.items()}, index)

    def to_table(self) -> Table:
        arrays = [self.current[..., 1:], self.means, self.quantized_targets, self.targets]
        columns = [np.atleast_2d(array)[0] for array in arrays]  # the first run
        rows: list[list[object]] = []
        for n in abbreviate_items(range(1, len(columns[0]) + 1), 8):
            if n is ...:
                rows.append([...] * 5)
            else:
                rows.append([n, *(float(f"{column[n - 1]:.4g}") for column in columns)])
        note = "Exact sampling at the stopping times, not direct simulation."
        if self.means.ndim == 2:
            note += f" The first of {len(self.means):,} runs."
        header = [format_prose("$n$"), "value", "estimate", "quantised mean", "exact mean"]
        return Table(rows, header, note=format_text(note))
