"""Simulating paths, reading times and estimates off them, and enumerating them."""

import math
from bisect import bisect
from collections import Counter, defaultdict
from functools import partial
from itertools import pairwise, product

import numpy as np
import pandas as pd
from scipy import sparse

import condmean as cm
from cases import matrices, peers, reasons
from cases.case import Case, Input, create_size_input

STEP_COUNTS = (10, 10**5, 10**6)


def simulate_by_bisection(P, step_count, path_count=None):
    if sparse.issparse(P):
        return simulate_sparse_by_bisection(P, step_count)
    cdfs = P.cumsum(axis=1).tolist()
    path = []
    for uniforms in np.random.default_rng().random((path_count or 1, step_count)).tolist():
        path.append(0)
        for u in uniforms:
            path.append(bisect(cdfs[path[-1]], u))
    return np.array(path)


def simulate_sparse_by_bisection(P, step_count):
    rows = P.tolil()
    cdfs = [np.cumsum(row).tolist() for row in rows.data]
    successors = rows.rows.tolist()
    path = [0]
    for u in np.random.default_rng().random(step_count).tolist():
        path.append(successors[path[-1]][bisect(cdfs[path[-1]], u)])
    return np.array(path)


def create_simulation_case(description, create_matrix, state_count, path_length=None, **options):
    """Return a case whose size is the number of steps, in one path or in many."""

    def create_arguments(step_count):
        P = create_matrix(state_count, np.random.default_rng(0))
        if path_length is None:
            return P, step_count, None
        return P, path_length, step_count // path_length

    def simulate(arguments):
        P, step_count, path_count = arguments
        return cm.simulate(cm.MarkovChain(P), step_count, 0, path_count)

    def simulate_by_quantecon(arguments):
        P, step_count, path_count = arguments
        return peers.create_quantecon_chain(P).simulate(step_count + 1, 0, path_count)

    return Case(
        "simulate",
        Input(f"steps on {state_count:,} states, {description}", create_arguments, STEP_COUNTS),
        simulate,
        lambda arguments: simulate_by_bisection(*arguments),
        baseline_target=1,
        peers={"quantecon": simulate_by_quantecon},
        reason_without_numba=reasons.SAME_LOOP,
        **options,
    )


def create_built_chains(step_count):
    return step_count, cm.MarkovChain(THREE_STATES), {}


def simulate_built_quantecon_chain(arguments):
    step_count, _, cache = arguments
    if not cache:
        cache["chain"] = peers.create_quantecon_chain(THREE_STATES)
    return cache["chain"].simulate(step_count + 1, 0)


def couple_by_bisection(step_count):
    first = simulate_by_bisection(THREE_STATES, step_count)
    second = simulate_by_bisection(THREE_STATES, step_count)
    return first, np.where(np.logical_or.accumulate(first == second), first, second)


THREE_STATES = matrices.create_dense(3, np.random.default_rng(0))
THREE_STATE_CHAIN = cm.MarkovChain(THREE_STATES)
create_slowly_mixing = partial(matrices.create_lazy, stay_probability=0.999)
create_lazy = partial(matrices.create_lazy, stay_probability=0.8)

CASES = [
    create_simulation_case("dense", matrices.create_dense, 3),
    create_simulation_case("dense", matrices.create_dense, 50),
    create_simulation_case("dense", matrices.create_dense, 300),
    create_simulation_case("dense", matrices.create_dense, 1000, reason=reasons.LARGE_TABLE),
    create_simulation_case("slowly mixing", create_slowly_mixing, 3, reason=reasons.RANDOM_NUMBERS),
    create_simulation_case("slowly mixing", create_slowly_mixing, 1000, reason=reasons.LARGE_TABLE),
    create_simulation_case("staying 4 times in 5", create_lazy, 20, reason=reasons.RANDOM_NUMBERS),
    create_simulation_case("staying 4 times in 5", create_lazy, 1000, reason=reasons.LARGE_TABLE),
    create_simulation_case(
        "10 loosely coupled blocks", matrices.create_blocks, 1000, reason=reasons.LARGE_TABLE
    ),
    create_simulation_case("a cycle", matrices.create_periodic, 3, reason=reasons.RANDOM_NUMBERS),
    create_simulation_case("sparse random graph", matrices.create_random_graph, 1000),
    create_simulation_case("sparse line", matrices.create_line, 10**4),
    create_simulation_case("paths of 10 steps", matrices.create_dense, 3, path_length=10),
    Case(
        "simulate",
        Input("steps on 3 states, chain already built", create_built_chains, (10, 100, 1000)),
        lambda arguments: cm.simulate(arguments[1], arguments[0], 0),
        lambda arguments: simulate_by_bisection(THREE_STATES, arguments[0]),
        baseline_target=1,
        peers={"quantecon": simulate_built_quantecon_chain},
        peer_target=1,
    ),
    Case(
        "couple Coupling",
        create_size_input("steps", 10, 10**4, 10**5),
        lambda step_count: cm.couple(THREE_STATE_CHAIN, step_count, 0, 1),
        couple_by_bisection,
    ),
]

# Observed paths.


def create_path(length, state_count=10):
    """Return a random path whose first and last states are 0."""
    path = np.random.default_rng(0).integers(min(state_count, length // 10 + 1), size=length)
    path[[0, -1]] = 0
    return path


def count_transitions(path):
    size = path.max() + 1
    return np.bincount(path[:-1] * size + path[1:], minlength=size**2).reshape(size, size)


def fit_by_counting(path):
    counts = count_transitions(path)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def compute_standard_errors(path):
    counts = count_transitions(path)
    totals = np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return np.sqrt(counts * (totals - counts) / totals**3.0)


def split_excursions(path):
    states = path.tolist()
    times = np.flatnonzero(path == 0).tolist()
    return [tuple(states[start:end]) for start, end in pairwise(times)]


PATH = Input("array", create_path, (20, 10**5, 10**6))
LONG_ALPHABET_PATH = Input("array of 500 states", partial(create_path, state_count=500), PATH.sizes)
SHORTER_PATH = PATH.resize(20, 10**4, 10**5)
WORDS = SHORTER_PATH.convert("list of strings", lambda path: path.astype(str).tolist())
TEN_STATES = matrices.create_dense(10, np.random.default_rng(0))
TEN_STATE_CHAIN = cm.MarkovChain(TEN_STATES)

CASES += [
    Case(
        "fit",
        PATH,
        cm.fit,
        fit_by_counting,
        peers={"deeptime": peers.fit_by_deeptime},
        reason=reasons.VALIDATION_PASSES,
    ),
    Case(
        "fit",
        LONG_ALPHABET_PATH,
        cm.fit,
        fit_by_counting,
        peers={"deeptime": peers.fit_by_deeptime},
        reason=reasons.VALIDATION_PASSES,
    ),
    Case("fit", WORDS, cm.fit, lambda words: Counter(pairwise(words))),
    Case(
        "fit",
        WORDS.convert("array of strings", np.array),
        cm.fit,
        lambda words: fit_by_counting(np.unique(words, return_inverse=True)[1]),
        reason="The strings are converted to Python objects, as all labels but numbers are.",
    ),
    Case(
        "fit",
        WORDS.convert("pandas strings", pd.Series),
        cm.fit,
        lambda words: fit_by_counting(words.factorize()[0]),
    ),
    Case(
        "transition_counts",
        PATH,
        cm.transition_counts,
        count_transitions,
        peers={"deeptime": peers.count_by_deeptime},
        reason=reasons.VALIDATION_PASSES,
    ),
    Case(
        "compute_standard_errors",
        PATH,
        cm.compute_standard_errors,
        compute_standard_errors,
        reason=reasons.VALIDATION_PASSES,
    ),
    Case(
        "compute_log_likelihood",
        PATH,
        partial(cm.compute_log_likelihood, TEN_STATE_CHAIN),
        lambda path: np.log(TEN_STATES)[path[:-1], path[1:]].sum(),
    ),
    Case(
        "path_probability",
        PATH.resize(5, 20, 200),
        partial(cm.path_probability, TEN_STATE_CHAIN),
        lambda path: TEN_STATES[path[:-1], path[1:]].prod(),
    ),
    Case(
        "visit_times",
        PATH,
        partial(cm.visit_times, y=0),
        lambda path: (np.flatnonzero(path[1:] == 0) + 1).tolist(),
    ),
    Case(
        "visit_times",
        WORDS,
        partial(cm.visit_times, y="0"),
        lambda words: [n for n, x in enumerate(words) if x == "0"],
    ),
    Case(
        "return_time",
        PATH,
        partial(cm.return_time, y=0),
        lambda path: np.flatnonzero(path[1:] == 0)[0] + 1,
    ),
    Case(
        "hitting_time",
        PATH,
        partial(cm.hitting_time, A=[3, 4]),
        lambda path: ((path == 3) | (path == 4)).argmax(),
    ),
    Case("excursions", SHORTER_PATH, partial(cm.excursions, y=0), split_excursions),
]

# Laws on finitely many outcomes.


def enumerate_paths(step_count):
    P = THREE_STATES.tolist()
    paths = product([0], *[range(3)] * step_count)
    return {path: math.prod(P[x][y] for x, y in pairwise(path)) for path in paths}


def compute_law_of_sum(law):
    totals = defaultdict(float)
    for path, mass in law.items():
        totals[sum(path)] += mass
    return totals


def compute_conditional_mean(law):
    totals = defaultdict(float)
    masses = defaultdict(float)
    for path, mass in law.items():
        totals[max(path)] += sum(path) * mass
        masses[max(path)] += mass
    return {path: totals[max(path)] / masses[max(path)] for path in law}


def is_determined_by_prefixes(law):
    stops_by_prefix = defaultdict(set)
    for path in law:
        for n in range(len(path)):
            stops_by_prefix[path[: n + 1]].add(path.index(0) == n)
    return all(len(stops) == 1 for stops in stops_by_prefix.values())


PATH_LENGTH = create_size_input("steps on 3 states", 2, 6, 8)
LAW = PATH_LENGTH.convert("law of paths on 3 states", enumerate_paths)

CASES += [
    Case(
        "path_law", PATH_LENGTH, partial(cm.path_law, THREE_STATE_CHAIN, start=0), enumerate_paths
    ),
    Case(
        "law_of",
        LAW,
        partial(cm.law_of, f=sum),
        compute_law_of_sum,
        reason=reasons.VALIDATION_PASSES,
    ),
    Case(
        "expectation",
        LAW,
        partial(cm.expectation, f=sum),
        lambda law: sum(sum(path) * mass for path, mass in law.items()),
        reason=reasons.VALIDATION_PASSES,
    ),
    Case(
        "probability",
        LAW,
        partial(cm.probability, event=any),
        lambda law: sum(mass for path, mass in law.items() if any(path)),
        reason=reasons.VALIDATION_PASSES,
    ),
    Case(
        "conditional_mean",
        LAW,
        partial(cm.conditional_mean, f=sum, given=max),
        compute_conditional_mean,
    ),
    Case(
        "is_stopping_time",
        LAW,
        partial(cm.is_stopping_time, lambda path: path.index(0)),
        is_determined_by_prefixes,
        reason=reasons.VALIDATION_PASSES,
    ),
]
