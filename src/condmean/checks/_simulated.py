"""Checks by simulation: compare a sample mean with the value that theory predicts."""

from __future__ import annotations

import math
import reprlib
import warnings
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.exceptions import ComplexWarning

from condmean._core.arithmetic import number
from condmean._core.comparison import (
    ALLOWED_SIGNS,
    ShapeError,
    align_entries,
    decide_all,
    get_labelled_entries,
    validate_relation,
)
from condmean._core.display import Report, Table
from condmean._core.typing import FloatArray
from condmean.checks._intervals import (
    MIN_SAMPLE_COUNT,
    STANDARD_ERRORS,
    Interval,
    Samples,
    compute_interval,
    estimate_tail,
    has_heavy_tail,
)
from condmean.checks._verdict import (
    create_entry_table,
    describe_relation,
    report_outcome,
    validate_claim,
)

ROUNDING_TOLERANCE = 1e-12

_HEAVY_TAIL = "A few samples dominate, so the variance may be infinite: check a bounded quantity."
_NO_SPREAD = "The samples show too little of the distribution: draw more of them, or give se."
_RARE_VALUES = "Large values too rare to appear may explain the difference: draw more, or give se."
_WIDE_MARGIN = "The margin is too wide to test the claim: draw more samples, or give a smaller se."
_WITHIN_MARGIN = "The difference is within the margin, so the samples do not show it."


class Column(NamedTuple):
    """The samples of one quantity, with the parameters of the check that apply to it."""

    label: Hashable
    samples: Samples
    expected: float
    standard_error: float | None
    slack: float


class Finding(NamedTuple):
    """What one column shows. ``reason`` says why an outcome is undecided."""

    outcome: bool | None
    margin: float
    reason: str = ""
    is_informative: bool = True


def simulated(
    claim: str,
    samples: object,
    expected: object,
    relation: str = "=",
    *,
    se: object = None,
    slack: object = 0,
) -> Report:
    """Compare the mean of independent samples with its expected value.

    The margin is five standard errors, widened where events are rare. For samples of zeros and
    ones it is Chernoff's bound, and a true equality is called false in fewer than 1 run in
    100,000. For other samples that rate is approximate, and a difference that an extrapolation of
    their tail could explain is undecided. No test can allow for a rare, huge value of which the
    samples show no sign: give ``se`` then. A simulation is evidence, not proof.

    Parameters
    ----------
    claim : str
        What is checked. It may hold ``$TeX$``.
    samples : array_like or dict
        The samples. For several means, give one column or one dictionary entry to each.
    expected : number or table of numbers
        The mean that theory predicts. Labelled tables are aligned with ``samples`` by label.
    relation : str, default "="
        ``"="``, ``"<="`` and ``">="`` pass if they hold to within the margin. ``"!="``, ``"<"``
        and ``">"`` pass if they hold by more than the margin.
    se : number or table of numbers, optional
        The standard error of the mean, if it is known. Fewer than 30 samples need it.
    slack : number or table of numbers, default 0
        A proved bound on any bias, such as that from unfinished runs. It is added to the margin.

    Returns
    -------
    Report
        A table of each mean, its expected value and the margin.

    Raises
    ------
    CheckFailed
        If the samples refute the claim. The error is a ``CheckUndecided`` if they have a heavy
        tail, or if the margin is too wide to test the claim.
    ValueError
        If a sample is NaN or infinite, or there are too few samples.

    Examples
    --------
    >>> cm.checks.simulated("a fair coin", [0, 1] * 5_000, Fraction(1, 2))
    Simulated check: a fair coin
    simulated  0.5
    theory     0.5
    margin     0.025
    10,000 samples. The margin is 5 standard errors, or more for rare values.
    """
    validate_claim(claim)
    validate_relation(relation, tuple(ALLOWED_SIGNS))
    columns = _parse_columns(samples, expected, se, slack)

    findings = [_test_column(column, relation) for column in columns]
    outcomes = [finding.outcome for finding in findings]
    reasons = [finding.reason for finding in findings if finding.outcome is None]
    outcome = decide_all(outcomes)
    if relation == "!=" and True in outcomes:  # one mean that differs is enough
        outcome = True
    if outcome and not any(finding.is_informative for finding in findings):
        outcome = None
        reasons = [_WIDE_MARGIN]

    reference = "theory" if relation in ("=", "!=") else "bound"
    notes = reasons[:1] if outcome is None else []
    if relation != "=":
        opening = "Here" if outcome else "The claim is that"
        notes.append(f"{opening} {describe_relation('simulated', relation, reference)}.")
    notes.append(_describe_margin(columns))
    table = _tabulate_columns(columns, findings, reference)
    return report_outcome("simulated", claim, outcome, table, " ".join(notes))


def _test_column(column: Column, relation: str) -> Finding:
    """Compare the confidence interval for one mean with its expected value."""
    mean = column.samples.mean
    interval = compute_interval(column.samples, column.standard_error)
    allowance = column.slack + ROUNDING_TOLERANCE * abs(column.expected)
    interval = Interval(interval.lower - allowance, interval.upper + allowance)
    margin = interval.upper - mean if column.expected >= mean else mean - interval.lower
    signs = ALLOWED_SIGNS[relation]

    if column.standard_error is None and has_heavy_tail(column.samples):
        return Finding(None, margin, _HEAVY_TAIL)
    if not interval.lower <= column.expected <= interval.upper:
        if _lacks_spread(column):
            return Finding(None, margin, _NO_SPREAD)
        sign = 1 if mean > column.expected else -1
        holds_either_way = {0, sign} <= signs  # whether or not the difference is real
        if not holds_either_way and _may_lack_rare_values(column, margin, sign in signs):
            return Finding(None, margin, _RARE_VALUES)
        return Finding(sign in signs, margin)
    if 0 not in signs:
        return Finding(None, margin, _WITHIN_MARGIN)
    if _is_margin_vacuous(column, interval, signs):
        return Finding(None, margin, _WIDE_MARGIN)
    return Finding(True, margin, is_informative=_is_margin_informative(column, margin))


def _lacks_spread(column: Column) -> bool:
    """Return whether the samples are all equal, so that their standard error of 0 is no guide."""
    if column.standard_error is not None or column.samples.minimum < column.samples.maximum:
        return False
    return not (column.samples.is_indicator and 0 <= column.expected <= 1)


def _may_lack_rare_values(column: Column, margin: float, claim_holds: bool) -> bool:
    """Return whether values too rare to be among the samples may explain the difference.

    A refutation must survive the extrapolation of any tail, and a pass that of a long one.
    """
    if column.standard_error is not None or column.samples.is_indicator:
        return False
    difference = column.expected - column.samples.mean
    tail = estimate_tail(column.samples, 1 if difference > 0 else -1)
    return (tail.is_long or not claim_holds) and abs(difference) <= margin + tail.allowance


def _is_margin_vacuous(column: Column, interval: Interval, signs: set[int]) -> bool:
    """Return whether the claim would pass only because the margin reaches beyond the samples."""
    smallest = column.samples.minimum
    largest = column.samples.maximum
    if len(column.samples) < MIN_SAMPLE_COUNT or smallest == largest:
        return False
    if interval.lower <= smallest and largest <= interval.upper:
        return True
    if column.expected + column.slack <= smallest:
        return 1 not in signs
    if column.expected - column.slack >= largest:
        return -1 not in signs
    return False


def _is_margin_informative(column: Column, margin: float) -> bool:
    """Return whether the margin is small, relative to the expected value or to the spread."""
    samples = column.samples
    spread = min(3 * samples.standard_deviation, (samples.maximum - samples.minimum) / 2)
    if samples.is_indicator and 0 < column.expected < 1:
        spread = min(3 * math.sqrt(column.expected * (1 - column.expected)), 1 / 2)
    if len(samples) < MIN_SAMPLE_COUNT and column.expected == 0:
        return True  # there is no scale by which to judge the margin
    if samples.minimum == samples.maximum == column.expected == 0:
        return margin < 1 / 2  # an event that should never occur, and never did
    return margin < max(abs(column.expected), spread)


def _parse_columns(samples: object, expected: object, se: object, slack: object) -> list[Column]:
    """Validate the parameters of ``simulated``, and split them by column."""
    if hasattr(samples, "get_columns") and get_labelled_entries(samples) is not None:
        samples = {column.name: column for column in samples.get_columns()}  # a polars frame
    arrays = _parse_samples(samples)
    is_labelled = _has_labelled_columns(samples)
    labels = list(arrays)
    sample_count = min(len(array) for array in arrays.values())
    if se is None and sample_count < MIN_SAMPLE_COUNT:
        raise ValueError(
            f"{sample_count} samples are too few to estimate a standard error: "
            f"draw at least {MIN_SAMPLE_COUNT}, or give se"
        )
    targets = _align_parameter("expected", expected, labels, is_labelled)
    errors = {} if se is None else _align_parameter("se", se, labels, is_labelled)
    slacks = _align_parameter("slack", slack, labels, is_labelled)
    for name, values in [("se", errors), ("slack", slacks)]:
        if any(value < 0 for value in values.values()):
            raise ValueError(f"{name} must be at least 0, got {min(values.values())}")
    if not is_labelled and (alignment := align_entries(labels, expected)):
        labels = list(alignment.keys)  # those of expected, if it has any
    columns = []
    for label, (key, array) in zip(labels, arrays.items(), strict=True):
        column_samples = Samples(np.ascontiguousarray(array))
        columns.append(Column(label, column_samples, targets[key], errors.get(key), slacks[key]))
    return columns


def _has_labelled_columns(samples: object) -> bool:
    """Return whether ``samples`` is a dictionary or a data frame. A series is one column."""
    return hasattr(samples, "items") and getattr(samples, "ndim", 2) > 1


def _parse_samples(samples: object) -> dict[Hashable, FloatArray]:
    """Return the samples of each quantity, by label or by the index of its column."""
    columns: dict[Hashable, FloatArray] = {}
    if hasattr(samples, "items") and _has_labelled_columns(samples):
        for label, column in samples.items():
            if label in columns:
                raise ValueError(f"samples must have unique labels, got {label!r} twice")
            columns[label] = np.atleast_1d(_convert_to_floats(column))
    else:
        array = np.atleast_1d(_convert_to_floats(samples))
        columns = dict(enumerate(np.atleast_2d(array.T)))
    if not columns or any(column.ndim != 1 or not column.size for column in columns.values()):
        raise ValueError(
            "give the samples as a list of numbers, or as one column for each of several means; "
            f"got {reprlib.repr(samples)}"
        )
    return columns


def _convert_to_floats(samples: object) -> FloatArray:
    """Return samples as an array of finite floats."""
    if isinstance(samples, Iterator):
        samples = list(samples)
    try:
        with warnings.catch_warnings(action="error", category=ComplexWarning):
            array = np.asarray(samples, dtype=float)
    except (TypeError, ValueError, ComplexWarning):
        raise ValueError(
            f"samples must be real numbers, in rows of equal length, got {reprlib.repr(samples)}"
        ) from None
    if np.ma.is_masked(samples) or not np.isfinite(array).all():
        raise ValueError(
            "samples holds NaN, infinity or a masked value: count the unfinished runs, "
            "and bound their effect with slack"
        )
    return array


def _align_parameter(
    name: str, value: object, labels: list[Hashable], is_labelled: bool
) -> dict[Hashable, float]:
    """Return the value of the parameter ``name`` for each column."""
    indices = range(len(labels))
    columns = dict(zip(labels, indices, strict=True)) if is_labelled else list(indices)
    try:
        alignment = align_entries(columns, value)
    except ShapeError as error:
        raise ValueError(
            f"{name} must have one entry for each column of samples: {error}"
        ) from None
    if alignment is None or len(alignment.keys) != len(labels):
        raise ValueError(
            f"{name} must be a number, or a table with the labels of samples, "
            f"{reprlib.repr(labels)}; got {reprlib.repr(value)}"
        )
    values = {}
    for key, index, entry in zip(*alignment, strict=True):
        label = key if is_labelled else index
        try:
            values[label] = float(number(entry))
        except (TypeError, ValueError):
            raise ValueError(f"{name} must be finite numbers, got {entry!r}") from None
    return values


def _describe_margin(columns: list[Column]) -> str:
    """Return the sentences that say how the margin was computed."""
    sample_count = min(len(column.samples) for column in columns)
    size = f"{sample_count:,} samples. " if sample_count > 1 else ""
    bias = ", plus a bound on the bias" if any(column.slack for column in columns) else ""
    return f"{size}The margin is {STANDARD_ERRORS} standard errors, or more for rare values{bias}."


def _tabulate_columns(columns: list[Column], findings: list[Finding], reference: str) -> Table:
    """Return a table of each mean, its expected value and the margin."""
    header = ["", "simulated", reference, "margin"]
    rows = []
    for column, finding in zip(columns, findings, strict=True):
        mean = float(f"{column.samples.mean:.4g}")
        expected = float(f"{column.expected:.4g}")
        margin = float(f"{finding.margin:.2g}")
        rows.append([column.label, mean, expected, margin])
    if len(rows) == 1:
        return Table(list(zip(header[1:], rows[0][1:], strict=True)), marked_rows=(0, 1))
    return create_entry_table(rows.__getitem__, [finding.outcome for finding in findings], header)
