"""Cyclic reduction agrees with the textbook's elimination, on bands of any size and width."""

import math

import numpy as np
import pytest

import condmean as cm
from condmean.markov._algorithms import banded, floats, gth


def create_band_matrix(rng, size, bandwidth):
    P = np.triu(np.tril(10.0 ** rng.uniform(-3, 0, (size, size)), bandwidth), -bandwidth)
    return P / P.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("size", [2, 3, 4, 7, 16, 17, 18, 61])
@pytest.mark.parametrize("bandwidth", [1, 2, 5])
def test_both_substitutions_equal_products_with_the_fundamental_matrix(size, bandwidth):
    rng = np.random.default_rng([size, bandwidth])
    P = create_band_matrix(rng, size, bandwidth)
    inside = np.delete(np.arange(size), rng.integers(size, size=1 + size // 10))
    exit_probabilities = np.delete(P[inside], inside, axis=1).sum(axis=1)
    N = gth.compute_fundamental_matrix(P[np.ix_(inside, inside)], exit_probabilities)
    b = rng.random((len(inside), 2))

    shuffle = rng.permutation(size)
    p = cm.MarkovChain(P[np.ix_(shuffle, shuffle)]).p.csr
    levels = banded.factorize(p, np.argsort(shuffle)[inside])
    np.testing.assert_allclose(banded.solve_first_step(levels, b), N @ b, rtol=1e-12)
    transposed = banded.transpose_levels(levels)
    np.testing.assert_allclose(banded.solve_first_step(transposed, b), N.T @ b, rtol=1e-12)


@pytest.mark.parametrize("ball_count", [300, 3000])
def test_a_line_with_one_mode_needs_no_other_method(ball_count, monkeypatch):
    """With 3,000 balls, both tails of the binomial distribution underflow."""
    monkeypatch.delattr(floats.sparse, "factorize")
    rows = {}
    for x in range(ball_count + 1):
        row = {x - 1: x / ball_count, x + 1: 1 - x / ball_count}
        rows[x] = {y: probability for y, probability in row.items() if probability > 0}
    expected = [math.comb(ball_count, x) / 2**ball_count for x in rows]
    pi = cm.stationary(cm.MarkovChain(rows))
    np.testing.assert_allclose(pi, expected, rtol=1e-12, atol=1e-300)


def test_a_line_with_one_long_step_is_no_band():
    P = create_band_matrix(np.random.default_rng(0), 100, 1)
    P[0, 30] = 1
    p = cm.MarkovChain(P, normalize=True).p.csr
    assert banded.factorize(p, np.arange(99)) is None


def test_a_renewal_chain_is_a_band_apart_from_its_start(monkeypatch):
    size = 4000
    rows = {x: {0: 0.25, x + 1: 0.75} for x in range(size - 1)} | {size - 1: {0: 1.0}}
    chain = cm.MarkovChain(rows)
    monkeypatch.delattr(floats.dissection, "dissect")
    np.testing.assert_allclose(cm.exit_time(chain, [5])[0], 4 * (0.75**-5 - 1), rtol=1e-12)
    monkeypatch.delattr(floats.sparse, "factorize")
    expected = 0.25 * 0.75 ** np.arange(size)
    np.testing.assert_allclose(cm.stationary(chain), expected, rtol=1e-12, atol=1e-300)
