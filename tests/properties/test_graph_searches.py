"""Each search of a graph matches its definition, and is the same in Python and in scipy."""

import numpy as np
import pytest

from condmean.markov._algorithms import graph as searches
from condmean.markov._algorithms.csr import CSRMatrix


@pytest.fixture(params=range(12))
def has_edge(request):
    rng = np.random.default_rng(request.param)
    size = rng.integers(1, 60)
    return rng.random((size, size)) < rng.choice([0.7, 1.5, 4]) / size


def create_graph(has_edge):
    rows, columns = np.nonzero(has_edge)
    return CSRMatrix.from_entries(len(has_edge), rows, columns, np.ones(len(rows)))


def compute_distances(has_edge):
    """Floyd and Warshall's shortest paths."""
    distances = np.where(has_edge, 1, np.inf)
    np.fill_diagonal(distances, 0)
    for k in range(len(distances)):
        distances = np.minimum(distances, distances[:, [k]] + distances[[k]])
    return distances


def run_both_searches(monkeypatch, search, *arguments):
    results = []
    for use_scipy in (False, True):
        monkeypatch.setattr(searches, "_should_use_scipy", lambda _, choice=use_scipy: choice)
        results.append(search(*arguments))
    np.testing.assert_equal(*results)
    return results[0]


def test_strong_components_are_the_classes_of_mutual_reachability(has_edge, monkeypatch):
    graph = create_graph(has_edge)
    components = run_both_searches(monkeypatch, searches.find_strong_components, graph)
    is_reachable = compute_distances(has_edge) < np.inf
    first_states = (is_reachable & is_reachable.T).argmax(axis=1)
    assert components.tolist() == np.unique(first_states, return_inverse=True)[1].tolist()


@pytest.mark.parametrize("root_count", [0, 1, 4])
def test_depths_are_the_distances_from_the_nearest_root(has_edge, root_count, monkeypatch):
    roots = np.random.default_rng(0).permutation(len(has_edge))[:root_count]
    graph = create_graph(has_edge)
    forest = run_both_searches(monkeypatch, searches.search_breadth_first, graph, roots)
    distances = compute_distances(has_edge)[roots].min(axis=0, initial=np.inf)
    assert sorted(forest.order) == np.flatnonzero(distances < np.inf).tolist()
    assert np.array_equal(forest.compute_depths(), np.where(distances < np.inf, distances, 0))
    for state in forest.order:
        path = forest.trace_path(state)
        assert len(path) == distances[state] + 1
        assert path[0] in roots
        assert has_edge[path[:-1], path[1:]].all()


def test_no_path_enters_a_blocked_state(has_edge, monkeypatch):
    blocked = np.arange(len(has_edge)) % 4 == 3
    origins = np.array([0])
    expected = compute_distances(has_edge & ~blocked)[0] < np.inf
    graph = create_graph(has_edge)
    reached = run_both_searches(monkeypatch, searches.find_reachable, graph, origins, blocked)
    assert np.array_equal(reached, expected)
    assert np.array_equal(searches.find_reachable_dense(has_edge, origins, blocked), expected)
