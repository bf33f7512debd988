"""The algorithms for large inputs agree with the textbook code, and with the definitions."""

import importlib
import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
import sympy
from scipy import sparse

import condmean as cm
from condmean.markov import arrays, metropolis, visits
from condmean.markov._algorithms.products import compute_power_by_squaring

fit_module = importlib.import_module("condmean.markov.fit")


@pytest.fixture(params=range(8))
def rng(request):
    return np.random.default_rng(request.param)


def create_chain(rng, size):
    """Return a random exact chain, which is often reducible."""
    weights = rng.integers(1, 9, (size, size)) * (rng.random((size, size)) < 0.6)
    weights[np.arange(size), rng.integers(size, size=size)] += 1
    return cm.MarkovChain(weights, normalize=True)


def test_repeated_squaring_equals_stepwise_multiplication(rng):
    chain = create_chain(rng, 3)
    for n in range(1, 11):
        expected = np.asarray(cm.power(chain, n))
        assert np.array_equal(compute_power_by_squaring(np.asarray(chain), n), expected)
        floats = compute_power_by_squaring(np.asarray(chain, float), n)
        np.testing.assert_allclose(floats, expected.astype(float), rtol=1e-13)


@pytest.mark.parametrize("n", [0, 2, 5])
def test_symbolic_power_equals_exact_power_after_substitution(n):
    a = sympy.Symbol("a")
    chain = cm.MarkovChain([[1, 0, 0], [a, 0, 1 - a], [0, a / 2, 1 - a / 2]])
    for value in (0, Fraction(2, 7), 1):
        assert cm.power(chain, n).subs(a, value) == cm.power(chain.subs(a, value), n)


def test_distribution_agrees_across_algorithms(rng, monkeypatch):
    monkeypatch.setattr(arrays, "MIN_SCIPY_ENTRIES", 0)
    chain = create_chain(rng, 4)
    paths = cm.path_law(chain, 3, start=0)
    marginal = {y: mass for y, mass in cm.distribution(chain, {0: 1}, 3).items() if mass}
    assert marginal == cm.law_of(paths, lambda X: X[3])

    stepwise = cm.distribution(chain, {0: 1}, 0)
    for _ in range(5):
        stepwise = cm.distribution(chain, stepwise, 20)
    assert cm.distribution(chain, {0: 1}, 100) == stepwise

    expected = np.asarray(cm.distribution(chain, {0: 1}, 15), float)
    for matrix in (np.asarray(chain, float), sparse.csr_array(np.asarray(chain, float))):
        result = cm.distribution(cm.MarkovChain(matrix), {0: 1}, 15)
        np.testing.assert_allclose(result, expected, rtol=1e-13)


@pytest.mark.filterwarnings("ignore:no move")
def test_vectorized_metropolis_equals_the_exact_loop(rng, monkeypatch):
    monkeypatch.setattr(metropolis, "MAX_LOOP_ENTRIES", 0)
    proposal = create_chain(rng, 7)
    weights = np.append(rng.integers(0, 4, 6), 11)
    expected = np.asarray(cm.metropolis_hastings(weights, proposal))
    flow = weights[:, np.newaxis] * expected
    assert np.array_equal(flow, flow.T)
    for matrix in (np.asarray(proposal, float), sparse.csr_array(np.asarray(proposal, float))):
        chain = cm.metropolis_hastings(weights, cm.MarkovChain(matrix))
        np.testing.assert_allclose(chain, expected.astype(float), rtol=1e-13, atol=1e-16)


@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize("max_loop_observations", [0, math.inf])
def test_counts_match_the_definition(rng, monkeypatch, order, max_loop_observations):
    monkeypatch.setattr(fit_module, "MAX_LOOP_OBSERVATIONS", max_loop_observations)
    alphabets = [np.int8([-128, 0, 127]), np.array([-3, -1, 0]), [0.5, 2, np.nan], [0, 2**62]]
    for alphabet in alphabets:
        runs = rng.choice(alphabet, (3, 100))
        expected = Counter()
        for run in runs.tolist():
            for time in range(len(run) - order):
                window = tuple(run[time : time + order + 1])
                if not any(map(math.isnan, window)):
                    expected[window if order == 1 else (window[:-1], window[1:])] += 1
        for data in (runs, runs.tolist()):
            counts = cm.transition_counts(data, order=order)
            assert {pair: count for pair, count in counts.items() if count} == expected


@pytest.mark.parametrize("dtype", [np.int8, np.uint64, np.float32, bool, str])
def test_array_search_equals_the_loop(rng, monkeypatch, dtype):
    monkeypatch.setattr(visits, "MAX_LOOP_LENGTH", 0)
    array = rng.integers(0, 12, 30).astype(dtype)
    path = array.tolist()
    candidates = [1, True, 2.0, 2.5, "3", "10", -1, 257, 2**70, 1e300, None, (1, 2), Fraction(4)]
    for y in candidates:
        assert cm.visit_times(array, y) == cm.visit_times(path, y)
        assert cm.return_time(array, y, 2) == cm.return_time(path, y, 2)
    for targets in ([], candidates, range(3, 20), (5, 6), "7"):
        assert cm.hitting_time(array, targets) == cm.hitting_time(path, targets)


def test_log_likelihood_is_the_logarithm_of_the_path_probability(rng):
    chain = create_chain(rng, 3)
    for path, probability in cm.path_law(chain, 3, start=0).items():
        assert cm.compute_log_likelihood(chain, path) == pytest.approx(math.log(probability))


def test_fit_maximizes_the_log_likelihood(rng):
    path = cm.simulate(create_chain(rng, 4), 150, start=0, rng=rng)
    fitted = cm.fit(path, states=range(4), unknown="uniform")
    maximum = cm.compute_log_likelihood(fitted, path)
    for _ in range(5):
        weights = np.asarray(fitted, float) * rng.uniform(0.9, 1.1, (4, 4))
        perturbed = cm.MarkovChain(weights, normalize=True)
        assert cm.compute_log_likelihood(perturbed, path) <= maximum


def test_standard_errors_match_the_spread_of_repeated_fits(set_jit_enabled):
    set_jit_enabled(False)
    paths = cm.simulate(cm.examples.two_state(0.1, 0.4), 1000, start=0, paths=400, rng=0)
    estimates = [np.asarray(cm.fit(path, exact=False)) for path in paths]
    errors = [np.asarray(cm.compute_standard_errors(path)) for path in paths]
    relative_error = 1 / math.sqrt(2 * len(paths))  # of a sample standard deviation
    np.testing.assert_allclose(np.mean(errors, 0), np.std(estimates, 0), rtol=5 * relative_error)


@pytest.mark.parametrize("is_float", [False, True])
def test_products_along_a_long_path_equal_those_of_its_steps(rng, is_float):
    chain = create_chain(rng, 5)
    rows = {x: {y: chain[x, y] for y in chain.states if chain[x, y]} for x in chain.states}
    path = cm.simulate(chain, 3 * arrays.MAX_LOOKED_UP_STEPS, start=0, rng=rng).tolist()
    for stored in (chain, cm.MarkovChain(rows)):
        stored = stored.to_float() if is_float else stored
        expected = math.prod(stored[x, y] for x, y in pairwise(path))
        assert cm.path_probability(stored, path) == expected > 0
        assert cm.cycle_weight(stored, [*path, 0]) == expected * stored[path[-1], 0]


def test_many_classes_together_equal_one_class_at_a_time(rng):
    sizes = [*rng.integers(1, 5, 30), 13]
    blocks = [10.0 ** rng.integers(-3, 1, (size, size)) for size in sizes]
    blocks.append([[1, 1e-200, 0], [1e-200, 1, 1e-200], [0, 1e-200, 1]])
    order = rng.permutation(sum(sizes) + 3)
    weights = sparse.block_diag([sparse.csr_array(block) for block in blocks], "csr")
    chain = cm.MarkovChain(weights[order][:, order], normalize=True)
    expected = np.sum(cm.stationary_distributions(chain), axis=0)
    np.testing.assert_allclose(cm.mean_return_time(chain), 1 / expected, rtol=1e-13)
