"""Confidence intervals for a mean, and tests of whether such an interval can be trusted."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from condmean._core.typing import FloatArray

STANDARD_ERRORS = 5
TAIL_EXPONENT = STANDARD_ERRORS**2 / 2  # a normal tail at 5 standard errors is below exp(-12.5)
MIN_SAMPLE_COUNT = 30  # fewer samples say too little about their own spread
MIN_DOMINANT_SHARE = 0.1  # a sample with this share of the variance dominates it
LONG_TAIL_GROWTH_FACTOR = 6  # a normal or an exponential tail gives 2 to 3


class Interval(NamedTuple):
    """The means that the samples do not rule out."""

    lower: float
    upper: float


class Tail(NamedTuple):
    """How much further unseen values may move the mean, and whether the samples point to some."""

    allowance: float
    is_long: bool


@dataclass(frozen=True)
class Samples:
    """The samples of one quantity. Each statistic is computed once, when it is first needed."""

    values: FloatArray

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def mean(self) -> float:
        """The sample mean."""
        return float(self.values.mean())

    @cached_property
    def minimum(self) -> float:
        """The smallest sample."""
        return float(self.values.min())

    @cached_property
    def maximum(self) -> float:
        """The largest sample."""
        return float(self.values.max())

    @cached_property
    def standard_deviation(self) -> float:
        """The root mean square of the deviations from the mean."""
        deviations = self.values - self.mean
        return math.sqrt(deviations @ deviations / len(self))

    @cached_property
    def is_indicator(self) -> bool:
        """Whether every sample is 0 or 1."""
        if not {self.minimum, self.maximum} <= {0, 1}:
            return False
        return bool(np.all((self.values == 0) | (self.values == 1)))


def compute_interval(samples: Samples, standard_error: float | None) -> Interval:
    """Return an interval that contains the true mean in all but about 1 run in 100,000.

    It reaches five standard errors to each side of the sample mean. The normal approximation is
    poor if rare, large values carry the mean, so each side also has the second term of
    Bernstein's inequality: a multiple of the largest deviation, divided by the sample size.
    """
    mean = samples.mean
    if standard_error is None and samples.is_indicator:
        return compute_binomial_interval(mean, len(samples))
    upward_allowance = TAIL_EXPONENT * (samples.maximum - mean) / len(samples)
    downward_allowance = TAIL_EXPONENT * (mean - samples.minimum) / len(samples)
    if standard_error is None:
        # With too few of the large values, the mean and its standard error are both too low.
        margin = STANDARD_ERRORS * samples.standard_deviation / math.sqrt(len(samples) - 1)
        return Interval(mean - margin - downward_allowance, mean + margin + upward_allowance)
    margin = STANDARD_ERRORS * standard_error
    if len(samples) < MIN_SAMPLE_COUNT:
        return Interval(mean - margin, mean + margin)
    # One large value too many raises the mean, and a known standard error does not follow it.
    return Interval(mean - margin - upward_allowance, mean + margin + downward_allowance)


def estimate_tail(samples: Samples, direction: int) -> Tail:
    """Extrapolate the upper tail (``direction`` 1) or the lower tail (-1) beyond the samples.

    Values with a total probability of ``TAIL_EXPONENT / n`` may all be absent from n samples.
    ``compute_interval`` takes them to be no larger than the largest sample. Here they are taken
    to exceed it by the same factor as it exceeds the kth largest.
    """
    k = min(math.isqrt(len(samples)), MIN_SAMPLE_COUNT)
    deviations = direction * (samples.values - samples.mean)
    largest_deviations = np.partition(deviations, -k)[-k:]
    largest = float(largest_deviations.max())
    kth_largest = float(largest_deviations.min())
    if kth_largest <= 0:  # too few samples lie on this side to show its tail
        return Tail(math.inf, is_long=True)
    growth_factor = largest / kth_largest
    allowance = TAIL_EXPONENT * largest * (growth_factor - 1) / len(samples)
    return Tail(allowance, is_long=growth_factor > LONG_TAIL_GROWTH_FACTOR)


def compute_binomial_interval(frequency: float, sample_count: int) -> Interval:
    """Return the probabilities p under which ``frequency`` is not too unlikely.

    By Chernoff's bound, a frequency at least this far to one side of p has probability at most
    ``exp(-n D)``, where D is the relative entropy. This holds for every n and p, however rare
    the event. For large ``n p`` the interval is five standard errors to each side.
    """
    ends = []
    for extreme in (0.0, 1.0):
        accepted = frequency
        rejected = extreme
        for _ in range(60):  # bisection
            p = (accepted + rejected) / 2
            if sample_count * _compute_relative_entropy(frequency, p) <= TAIL_EXPONENT:
                accepted = p
            else:
                rejected = p
        ends.append(accepted)
    return Interval(*ends)


def _compute_relative_entropy(frequency: float, p: float) -> float:
    """Return the relative entropy of a coin with bias ``frequency`` from one with bias ``p``."""
    entropy = 0.0
    for observed, expected in [(frequency, p), (1 - frequency, 1 - p)]:
        if observed > 0:
            entropy += observed * math.log(observed / expected) if expected > 0 else math.inf
    return entropy


def has_heavy_tail(samples: Samples) -> bool:
    """Return whether the samples suggest an infinite variance, so that no interval is valid.

    If ``P(|X| > x)`` falls like ``x^(-α)``, the variance is infinite for α ≤ 2. Hill's estimator
    of 1/α is the mean logarithm of the k largest deviations, relative to the next largest.
    """
    scaled_range = (samples.maximum - samples.minimum) / math.sqrt(len(samples))
    if scaled_range < math.sqrt(MIN_DOMINANT_SHARE) * samples.standard_deviation:
        return False  # the range alone shows that no sample dominates, which saves a sort
    deviations = np.abs(samples.values - np.median(samples.values))
    deviations = np.sort(deviations[deviations > 0])[::-1]
    k = math.isqrt(len(deviations))
    if k < 3:
        return False
    largest_share = 1 / float(np.sum((deviations / deviations[0]) ** 2))
    if largest_share < MIN_DOMINANT_SHARE:
        return False
    hill_estimate = float(np.mean(np.log(deviations[:k] / deviations[k])))
    standard_error = 0.5 / math.sqrt(k)  # at α = 2
    return hill_estimate > 0.5 + 3 * standard_error
