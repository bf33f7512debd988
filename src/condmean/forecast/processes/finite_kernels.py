"""The kernels of a finite Markov chain and of independent values. A state is an index."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from condmean._core.arithmetic import compare_entries, promote_arrays
from condmean._core.typing import FloatArray, IndexArray, NumberArray, State
from condmean.forecast.processes.base import Kernel
from condmean.forecast.quantization import round_down_to_level
from condmean.markov._algorithms.counting import group_indices
from condmean.markov._algorithms.sampling import sample_by_inversion
from condmean.markov.chain import MarkovChain
from condmean.markov.labels import Labels
from condmean.markov.simulate import simulate


class FiniteKernel(Kernel):
    """A kernel on finitely many states, each with a value and a label."""

    countable = True

    def __init__(self, labels: Labels, pi: NumberArray, state_values: np.ndarray) -> None:
        self.state_labels = labels
        self.pi = pi
        self.float_pi = pi.astype(float)
        self.state_values = state_values

    @cached_property
    def finest_level(self) -> int:  # type: ignore[override]
        """A level whose width is below every gap between two values."""
        gaps = np.diff(self._sorted_values)
        return 1 - math.floor(math.log2(gaps[gaps > 0].min(initial=1)))

    @cached_property
    def _value_order(self) -> IndexArray:
        """The states, sorted by value."""
        return np.argsort(self.state_values, kind="stable")

    @cached_property
    def _sorted_values(self) -> FloatArray:
        """The values of the states, in ascending order."""
        return self.state_values[self._value_order].astype(float)

    @abstractmethod
    def _get_landing_weights(self) -> tuple[IndexArray, FloatArray]:
        """Return each state's row number, and rows proportional to ν on each level-1 interval."""

    def start(self, size: int, rng: np.random.Generator) -> IndexArray:
        return sample_by_inversion(self.float_pi, rng.random(size))

    def within(
        self, before: np.ndarray, anchors: np.ndarray, levels: np.ndarray, rng: np.random.Generator
    ) -> IndexArray:
        before, anchors, levels = np.broadcast_arrays(before, anchors, levels)
        states = anchors.flatten()
        for positions, interval_states, probabilities in self._group_by_interval(
            before, anchors, levels
        ):
            choices = sample_by_inversion(probabilities, rng.random(len(positions)))
            states[positions] = interval_states[choices]
        return states.reshape(anchors.shape)

    def e_within(self, before: np.ndarray, anchors: np.ndarray, levels: np.ndarray) -> FloatArray:
        before, anchors, levels = np.broadcast_arrays(before, anchors, levels)
        means = self.e(anchors.ravel())
        for positions, interval_states, probabilities in self._group_by_interval(
            before, anchors, levels
        ):
            means[positions] = probabilities @ self.e(interval_states)
        return means.reshape(anchors.shape)

    def values(self, states: np.ndarray) -> np.ndarray:
        return self.state_values.take(states)

    def labels(self, states: np.ndarray) -> np.ndarray:
        return self.state_labels.array.take(states)

    def state(self, label: State) -> int:
        return self.state_labels.get_index(label)

    def _group_by_interval(
        self, before: np.ndarray, anchors: np.ndarray, levels: np.ndarray
    ) -> Iterator[tuple[IndexArray, IndexArray, FloatArray]]:
        """For each interval of several states, yield its anchors' positions, its states and ν."""
        row_numbers, weights = self._get_landing_weights()
        is_coarse = levels < self.finest_level
        positions = np.flatnonzero(is_coarse)
        coarse_levels = levels[is_coarse]
        anchor_values = self.values(anchors[is_coarse])
        rows = row_numbers[before[is_coarse]]

        # The states of an interval are a slice of the states sorted by value.
        lefts = round_down_to_level(anchor_values, coarse_levels)
        starts = self._sorted_values.searchsorted(lefts)
        stops = self._sorted_values.searchsorted(lefts + 0.5**coarse_levels)
        shared = np.flatnonzero(stops - starts > 1)
        base = np.int64(len(self.pi) + 1)
        keys = (rows[shared] * base + starts[shared]) * base + stops[shared]
        for group in group_indices(keys):
            members = shared[group]
            first = members[0]
            interval_states = self._value_order[starts[first] : stops[first]]
            interval_weights = weights[rows[first], interval_states]
            yield positions[members], interval_states, interval_weights / interval_weights.sum()


class IndependentKernel(FiniteKernel):
    """Every step has the stationary distribution, so ν(c′, c) is that distribution given c."""

    def walk(self, states: np.ndarray, steps: int, rng: np.random.Generator) -> IndexArray:
        return self.start(steps * len(states), rng).reshape(steps, len(states))

    def draw(self, rng: np.random.Generator, paths: int, length: int) -> np.ndarray:
        return self.values(self.start(paths * length, rng)).reshape(paths, length)

    def e(self, states: np.ndarray) -> FloatArray:
        return np.full(np.shape(states), self._mean)

    def _get_landing_weights(self) -> tuple[IndexArray, FloatArray]:
        return np.broadcast_to(np.intp(0), len(self.pi)), self.float_pi[None, :]

    @cached_property
    def _mean(self) -> float:
        """The mean of a value."""
        return float(self.float_pi @ self.state_values)


class ChainKernel(FiniteKernel):
    """The kernel of a finite chain. Whether it has a ν is checked when ``skip`` first needs one."""

    def __init__(self, chain: MarkovChain, pi: NumberArray, state_values: np.ndarray) -> None:
        super().__init__(chain.p.labels, pi, state_values)
        self.chain = chain
        self.float_p = np.asarray(chain, float)
        self._next_means: FloatArray = self.float_p @ state_values

    def walk(self, states: np.ndarray, steps: int, rng: np.random.Generator) -> IndexArray:
        paths = np.empty((steps, len(states)), np.intp)
        for runs in group_indices(states):
            x = int(states[runs[0]])
            if steps == 1:
                paths[0, runs] = sample_by_inversion(self.float_p[x], rng.random(len(runs)))
            else:
                paths[:, runs] = simulate(self._index_chain, steps, x, len(runs), rng).T[1:]
        return paths

    def e(self, states: np.ndarray) -> FloatArray:
        return self._next_means.take(states)

    def _get_landing_weights(self) -> tuple[IndexArray, FloatArray]:
        return self._landing_weights

    @cached_property
    def _index_chain(self) -> MarkovChain:
        """The chain with the states 0, 1, ..."""
        return MarkovChain(self.float_p)

    @cached_property
    def _landing_weights(self) -> tuple[IndexArray, FloatArray]:
        """For each level-1 interval c′, the sum of its states' rows, which must agree on ν."""
        _, interval_numbers = np.unique(
            round_down_to_level(self.state_values, 1), return_inverse=True
        )
        weights = np.zeros((interval_numbers.max() + 1, len(self.pi)))
        visited = np.flatnonzero(self.pi > 0)
        intervals = [visited[group] for group in group_indices(interval_numbers[visited])]
        for sources in intervals:
            weights[interval_numbers[sources[0]]] = self.float_p[sources].sum(axis=0)
        shared_intervals = [states for states in intervals if len(states) > 1]
        if shared_intervals:
            p, _ = promote_arrays(self.chain.p.array, self.pi)
            for sources in shared_intervals:
                for targets in shared_intervals:
                    self._validate_proportional_rows(p, sources, targets)
        return interval_numbers, weights

    def _validate_proportional_rows(
        self, p: NumberArray, sources: IndexArray, targets: IndexArray
    ) -> None:
        """Check that all the sources divide their probability among the targets in one ratio."""
        block = p[np.ix_(sources, targets)]
        row_sums = block.sum(axis=1)
        column_sums = block.sum(axis=0)
        if not compare_entries(block * column_sums.sum(), np.outer(row_sums, column_sums)).all():
            raise ValueError(
                f"the states {self.labels(sources).tolist()} share an interval of level 1 but "
                f"choose differently among {self.labels(targets).tolist()}, so skip cannot "
                "sample this chain: simulate it directly, with estimate(process.sample(length))"
            )
