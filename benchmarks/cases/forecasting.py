"""The estimators, the processes that they run on, and the objects of the paper's proof."""

import math
import tempfile
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
from scipy import signal

import condmean as cm
from cases import reasons
from cases.case import NO_INPUT, Case, Input, create_size_input
from cases.paths import THREE_STATE_CHAIN, THREE_STATES, simulate_by_bisection

RNG = np.random.default_rng(0)


def find_stopping_times(series):
    """Apply equation (1) to a series of small integers, by a loop over bytes.find."""
    text = np.asarray(series).astype(np.uint8, copy=False).tobytes()
    times = [0]
    while True:
        shift = text.find(text[: times[-1] + 1], 1)
        if shift < 0:
            return times
        times.append(times[-1] + shift)


def compute_suffix_estimates(series):
    """Run the default suffix estimator on a small alphabet, by a loop over bytes.find."""
    codes = np.unique(series, return_inverse=True)[1] if series.dtype.kind == "f" else series
    text = codes.astype(np.uint8, copy=False).tobytes()
    times = [0]
    while True:
        length = min(max(1, len(times).bit_length() - 1), times[-1] + 1)
        start = times[-1] + 1 - length
        next_start = text.find(text[start : start + length], start + 1)
        if next_start < 0:
            break
        times.append(next_start + length - 1)
    terms = series[np.array(times[:-1], int) + 1]
    return times, terms.cumsum() / np.arange(1, len(times))


def create_symbols(length, alphabet_size=2):
    return np.random.default_rng(0).integers(alphabet_size, size=length, dtype=np.uint8)


def create_series_input(description, create_series):
    return Input(description, create_series, (30, 10**6, 10**7))


TOSSES = create_series_input("coin tosses", create_symbols)
SHORTER_TOSSES = TOSSES.resize(30, 10**5, 10**6)
SERIES_INPUTS = [
    TOSSES.resize(30, 10**7, 10**8),
    TOSSES.convert("coin tosses as floats", lambda tosses: tosses.astype(float)),
    TOSSES.convert("coin tosses in pandas", lambda tosses: pd.Series(tosses, dtype=int)),
    SHORTER_TOSSES.convert("coin tosses in a list", np.ndarray.tolist),
    create_series_input("rare ones", lambda length: create_symbols(length, 20) == 0),
    create_series_input("26 symbols", partial(create_symbols, alphabet_size=26)),
    create_series_input("Thue–Morse", lambda length: np.bitwise_count(np.arange(length)) % 2),
]
SUFFIX_TOSSES = TOSSES.resize(1000, 10**5, 10**6)
CONSTANT = Input("constant", lambda length: np.full(length, 0.1), (30, 10**5, 10**6))
FRACTIONS = Input(
    "fractions",
    lambda length: [Fraction(int(k), 4) for k in create_symbols(length, 3)],
    (10, 3000, 30_000),
)
UNIFORMS = Input(
    "floats", lambda length: np.random.default_rng(0).random(length), (10, 1000, 10**4)
)

CASES = [
    *(
        Case(
            "estimate Estimate",
            series,
            cm.estimate,
            find_stopping_times,
            reason=reasons.NGRAM_FILTER,
        )
        for series in SERIES_INPUTS
    ),
    Case("estimate", CONSTANT, cm.estimate),
    Case("stopping_times", TOSSES, cm.stopping_times, find_stopping_times),
    Case(
        "backward_times",
        TOSSES,
        cm.backward_times,
        lambda series: find_stopping_times(series[::-1]),
    ),
    Case("suffix_estimate", SUFFIX_TOSSES, cm.suffix_estimate, compute_suffix_estimates),
    Case(
        "suffix_estimate",
        SUFFIX_TOSSES.convert("0.1 and 0.7", lambda tosses: np.array([0.1, 0.7])[tosses]),
        cm.suffix_estimate,
        compute_suffix_estimates,
    ),
    Case("suffix_estimate", UNIFORMS.resize(100, 10**4, 10**5), cm.suffix_estimate),
    Case(
        "cell Cell",
        create_size_input("level", 3, 1000, 10**4),
        partial(cm.cell, 0.3),
        lambda level: Fraction(math.floor(Fraction(0.3) * 2**level), 2**level),
    ),
    Case(
        "quantize",
        UNIFORMS,
        partial(cm.quantize, level=5),
        lambda series: [Fraction(math.floor(x * 32), 32) for x in series.tolist()],
    ),
    Case(
        "distance",
        FRACTIONS.resize(5, 100, 1000),
        lambda past: cm.distance(past, [0] * len(past)),
        lambda past: sum(x / (1 + x) / 2 ** (lag + 1) for lag, x in enumerate(reversed(past))),
    ),
]

# Prediction. `prediction.py` compares its accuracy and speed with those of other libraries.


def write_csv_file(row_count):
    """Return a temporary file, which is deleted when it is no longer referenced."""
    file = tempfile.NamedTemporaryFile("w", suffix=".csv")  # noqa: SIM115
    file.write("day,value\n")
    for day, value in enumerate(RNG.normal(size=row_count)):
        file.write(f"{day},{value:.4f}\n")
    file.flush()
    return file


CASES += [
    Case("predict_series Prediction", UNIFORMS.resize(10, 300, 3000), cm.predict_series),
    Case(
        "read_csv_column",
        Input("rows", write_csv_file, (10, 1000, 10**4)),
        lambda file: cm.read_csv_column(file.name, "value"),
        lambda file: np.loadtxt(file.name, delimiter=",", skiprows=1, usecols=1),
        reason=(
            "To find the header, totals, ragged rows and dates, every row is split by the csv "
            "module, which alone takes over twice as long as loadtxt takes for one clean column."
        ),
    ),
]

# Processes.


def filter_hidden_states(series):
    distribution = np.array([0.5, 0.5])
    means = []
    for y in series.tolist():
        weights = distribution * LIKELIHOODS[y]
        distribution = weights @ HIDDEN_MATRIX / weights.sum()
        means.append(distribution @ LIKELIHOODS[1])
    return means


def compute_hidden_markov_means(series):
    emissions = [dict(enumerate(column)) for column in LIKELIHOODS.T]
    process = cm.build_hidden_markov_process(cm.MarkovChain(HIDDEN_MATRIX), emissions)
    return process.compute_conditional_means(series)


def draw_uniforms(rng, path_count, length):
    return rng.random((path_count, length))


HIDDEN_MATRIX = np.array([[0.95, 0.05], [0.05, 0.95]])
LIKELIHOODS = np.array([[0.75, 0.25], [0.25, 0.75]])
LENGTH = create_size_input("values sampled", 10, 10**5, 10**6)
ALPHABET = Input(
    "distinct values, and as many sampled",
    lambda size: (RNG.random(size), RNG.dirichlet(np.ones(size))),
    (2, 10**4, 10**5),
)
STOPPING_TIME_COUNT = create_size_input("stopping times", 10, 10**5, 10**6)
COINS = [cm.iid([0, 1], [0.25, 0.75]), cm.iid([0, 1], [0.75, 0.25])]

CASES += [
    Case("Process", LENGTH, lambda length: cm.Process(draw_uniforms).sample(length), RNG.random),
    Case(
        "iid",
        LENGTH,
        lambda length: cm.iid([0, 1], [0.25, 0.75]).sample(length),
        lambda length: RNG.choice([0.0, 1.0], length, p=[0.25, 0.75]),
    ),
    Case(
        "iid",
        ALPHABET,
        lambda pair: cm.iid(*pair).sample(len(pair[0])),
        lambda pair: RNG.choice(pair[0], len(pair[0]), p=pair[1]),
    ),
    Case(
        "mixture",
        LENGTH,
        lambda length: cm.mixture(COINS).sample(length),
        lambda length: RNG.choice([0.0, 1.0], length, p=RNG.permutation([0.25, 0.75])),
    ),
    Case(
        "autoregression",
        LENGTH,
        lambda length: cm.autoregression(0.6).sample(length),
        lambda length: signal.lfilter([0.8], [1, -0.6], RNG.normal(size=length)),
    ),
    Case(
        "rotation",
        LENGTH,
        lambda length: cm.rotation().sample(length),
        lambda length: (RNG.random() + 0.618 * np.arange(length)) % 1,
    ),
    Case(
        "chain_process",
        LENGTH.resize(10, 10**4, 10**5),
        lambda length: cm.chain_process(THREE_STATE_CHAIN).sample(length),
        partial(simulate_by_bisection, THREE_STATES),
        reason=reasons.PROCESS_SETUP,
    ),
    Case(
        "build_hidden_markov_process HiddenMarkovProcess",
        TOSSES.resize(10, 1000, 10**4),
        compute_hidden_markov_means,
        filter_hidden_states,
        reason=reasons.PROCESS_SETUP,
    ),
    Case(
        "build_adversary Adversary",
        create_size_input("depth", 1, 3, 5),
        lambda depth: cm.build_adversary(min, depth, rng=1),
        expected_growth=16,
    ),
    Case(
        "skip Skip Kernel examples.halves",
        STOPPING_TIME_COUNT,
        lambda count: cm.skip(cm.examples.halves(), count),
    ),
    Case(
        "skip examples.counterexample",
        STOPPING_TIME_COUNT,
        lambda count: cm.skip(cm.examples.counterexample(), count, given="H"),
    ),
    Case(
        "skip",
        STOPPING_TIME_COUNT.convert("stopping times of a chain", int),
        lambda count: cm.skip(cm.chain_process(THREE_STATE_CHAIN), count),
    ),
]

# The objects of the proof are exact, and have no obvious numpy code.


def create_pasts(count):
    return [tuple(past) for past in create_symbols(3 * count, 4).reshape(count, 3).tolist()]


CELLS = cm.quantize([1, 0], 1)
PASTS = Input("pasts", create_pasts, (3, 300, 3000))
PERIOD = Input("period", lambda length: [0] * (length - 1) + [1], (3, 10, 100))
ESTIMATE_COUNT = create_size_input("n", 10, 10**5, 10**6)
TOP_STATE = create_size_input("top state", 3, 4, 13)
RECORD = [0, 1, 0, 1, 0, 1, 0, 1, 0]

CASES += [
    Case("recentre Recentred", FRACTIONS, partial(cm.recentre, k=1)),
    Case("record", FRACTIONS, partial(cm.record, j=1)),
    Case("limit_past", FRACTIONS, cm.limit_past),
    Case(
        "limit_past_law",
        create_size_input("lag", 1, 2, 4),
        lambda lag: cm.limit_past_law(cm.examples.weather(), lag, [1, 0]),
        expected_growth=64,
    ),
    Case("neighbourhood", PASTS, partial(cm.neighbourhood, CELLS)),
    Case("oscillation", PASTS, lambda pasts: cm.oscillation(sum, CELLS, [*pasts, (0, 1, 0)])),
    Case("wheel Periodic", PERIOD, cm.wheel, expected_growth=100),  # n paths of n values
    Case(
        "three_terms Terms",
        PERIOD.convert("period", cm.wheel),
        partial(cm.three_terms, j=1),
        expected_growth=100,
    ),
    Case("h Heights", NO_INPUT, lambda _: cm.h(10), lambda _: Fraction(1, 2 ** (2**10 + 1))),
    Case("near_zero_probability", ESTIMATE_COUNT, cm.near_zero_probability),
    Case("failure_probability", ESTIMATE_COUNT, cm.failure_probability),
    Case("expected_failures", ESTIMATE_COUNT, cm.expected_failures),
    Case(
        "restricted_law",
        create_size_input("top state", 6, 100, 1000),
        lambda top: cm.restricted_law(4, top=top),
    ),
    Case(
        "near_repeats",
        TOSSES.resize(10, 1000, 10**4),
        lambda path: cm.near_repeats([0, 1, *path.tolist()], end=2, j=2),
    ),
    Case(
        "matching_chain examples.counterexample_chain",
        TOP_STATE,
        lambda top: cm.matching_chain(cm.examples.counterexample_chain(top), RECORD, j=5),
    ),
    Case(
        "law_at_repeat",
        TOP_STATE,
        lambda top: cm.law_at_repeat(cm.examples.counterexample_chain(top), RECORD, j=5),
    ),
    Case(
        "short_records",
        create_size_input("longest time", 5, 8, 11),
        lambda time: cm.short_records(cm.examples.counterexample_chain(2), 2, time),
    ),
]
