"""Building finite chains, classifying their states, and solving their equations."""

from fractions import Fraction
from functools import partial
from itertools import pairwise, product

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import spsolve

import condmean as cm
from cases import matrices, peers, reasons
from cases.case import Case, create_size_input
from cases.matrices import ABSORBING, ACYCLIC, DENSE, EXACT, LINE, PERIODIC, REVERSIBLE

CUBIC_GROWTH = 32  # of n³ operations on n² entries

# The obvious code.


def validate_matrix(rows):
    P = np.array(rows, float)
    assert P.min() >= 0
    assert np.allclose(P.sum(axis=1), 1)
    return P


def validate_fractions(rows):
    P = [[Fraction(entry) for entry in row] for row in rows]
    assert all(min(row) >= 0 and sum(row) == 1 for row in P)
    return P


def convert_rows_to_sparse(rows):
    indices = {x: index for index, x in enumerate(rows)}
    sources = [indices[x] for x, row in rows.items() for _ in row]
    targets = [indices[y] for row in rows.values() for y in row]
    entries = [entry for row in rows.values() for entry in row.values()]
    return sparse.csr_array((entries, (sources, targets)))


def solve_stationary_by_gth(data):
    A = data.P.copy()
    for k in range(len(A) - 1):
        A[k + 1 :, k] /= A[k, k + 1 :].sum()
        A[k + 1 :, k + 1 :] += np.outer(A[k + 1 :, k], A[k, k + 1 :])
    measure = np.ones(len(A))
    for k in reversed(range(len(A) - 1)):
        measure[k] = measure[k + 1 :] @ A[k + 1 :, k]
    return measure / measure.sum()


def solve_on_interior(P, boundary_size, b):
    """Solve x = b + Q x by LU, where Q is P without its first states."""
    Q = P[boundary_size:, boundary_size:]
    if sparse.issparse(Q):
        return spsolve(sparse.identity(Q.shape[0], format="csr") - Q, b)
    return np.linalg.solve(np.eye(len(Q)) - Q, b)


def solve_excursion_measure(data):
    from_first = (np.eye(1, data.size) @ data.P)[0, 1:]
    return np.append(1, solve_on_interior(data.P.T, 1, from_first))


def solve_stationary(data):
    measure = solve_excursion_measure(data)
    return measure / measure.sum()


def solve_exit_time(data):
    return solve_on_interior(data.P, 1, np.ones(data.size - 1))


def solve_exit_probability(data):
    return solve_on_interior(data.P, 2, data.P[2:, 0])


def invert_transient_block(data):
    return np.linalg.inv(np.eye(data.size - 2) - data.P[2:, 2:])


def compute_limit_matrix(data):
    limit = np.zeros_like(data.P)
    limit[:2, :2] = np.eye(2)
    limit[2:, :2] = solve_on_interior(data.P, 2, data.P[2:, :2])
    return limit


def compute_passage_times(data):
    pi = solve_stationary(data)
    Z = np.linalg.inv(np.eye(data.size) - data.P + pi)
    return (np.eye(data.size) + Z.diagonal() - Z) / pi


def compute_flows(data):
    return solve_stationary(data)[:, None] * data.P


def is_reversible(data):
    flows = compute_flows(data)
    return np.allclose(flows, flows.T)


def reverse_chain(data):
    flows = compute_flows(data)
    return flows.T / flows.sum(axis=1, keepdims=True)


def apply_metropolis_rule(data):
    weights = np.arange(1.0, data.size + 1)
    P = np.minimum(data.P, data.P.T * weights / weights[:, None])
    return P + np.diag(1 - P.sum(axis=1))


def evolve_distribution(data, step_count):
    q = data.uniform
    transposed = data.P.T
    for _ in range(step_count):
        q = transposed @ q
    return q


def compute_survival(data, step_count):
    probabilities = np.ones(data.size)
    for _ in range(step_count):
        probabilities[0] = 0
        probabilities = data.P @ probabilities
    return probabilities


def compute_worst_distance(P_n, pi):
    return abs(P_n - pi).sum(axis=1).max() / 2


def find_mixing_time(data):
    pi = solve_stationary(data)
    squares = [data.P]
    while compute_worst_distance(squares[-1], pi) > 0.25:
        squares.append(squares[-1] @ squares[-1])
    P_n = np.eye(data.size)
    n = 0
    for k in reversed(range(len(squares) - 1)):
        candidate = P_n @ squares[k]
        if compute_worst_distance(candidate, pi) > 0.25:
            P_n = candidate
            n += 2**k
    return n + 1


def find_components(data):
    return csgraph.connected_components(sparse.csr_array(data.P), connection="strong")


def group_components(data):
    _, component = find_components(data)
    return np.split(np.argsort(component), np.cumsum(np.bincount(component))[:-1])


def find_transient_states(data):
    _, component = find_components(data)
    sources, targets = data.P.nonzero()
    is_leaving = component[sources] != component[targets]
    return np.flatnonzero(np.isin(component, component[sources[is_leaving]]))


def search_from_first_state(data):
    return csgraph.breadth_first_order(sparse.csr_array(data.P), 0, return_predecessors=False)


def find_return_set(data):
    q = np.eye(1, data.size)[0]
    times = []
    for n in range(1, 21):
        q = q @ data.P
        if q[0] > 0:
            times.append(n)
    return times


def compute_spectral_gap(data):
    return 1 - np.sort(abs(np.linalg.eigvals(data.P)))[-2]


def create_ring_rows(size):
    return {x: {x: 0.5, (x + 1) % size: 0.5} for x in range(size)}


def create_block_rows(length):
    blocks = product((0, 1), repeat=length)
    return {block: {(*block[1:], y): 0.5 for y in (0, 1)} for block in blocks}


# Inputs in the forms that users have.


def name_states(size):
    return [f"state {index}" for index in range(size)]


def convert_to_frame(data):
    return pd.DataFrame(data.P, name_states(data.size), name_states(data.size))


def create_named_rows(size):
    names = name_states(size)
    return {x: {x: 0.5, y: 0.5} for x, y in pairwise([*names, names[0]])}


def create_distribution_pair(size):
    return np.random.default_rng(0).dirichlet(np.ones(size), 2)


def convert_to_vectors(pair):
    chain = cm.MarkovChain(sparse.identity(pair.shape[1]))
    return [cm.distribution(chain, q, 0) for q in pair]


STATE_COUNT = create_size_input("states of a ring", 5, 1000, 10**4)
DISTRIBUTIONS = create_size_input("", 5, 10**4, 10**5).convert("arrays", create_distribution_pair)
SMALLER_DENSE = DENSE.resize(5, 100, 316)
FLOAT_COIN = cm.MarkovChain([[0.5, 0.5], [0.5, 0.5]])

CASES = [
    Case(
        "MarkovChain",
        DENSE,
        lambda data: cm.MarkovChain(data.P),
        lambda data: validate_matrix(data.P),
    ),
    Case(
        "MarkovChain",
        SMALLER_DENSE.convert("lists of floats", lambda data: data.P.tolist()),
        cm.MarkovChain,
        validate_matrix,
    ),
    Case(
        "MarkovChain",
        DENSE.convert("data frame", convert_to_frame),
        cm.MarkovChain,
        lambda frame: validate_matrix(frame[frame.index]),
        reason="pandas stores a frame by columns, so our copy must transpose it.",
    ),
    Case(
        "MarkovChain",
        EXACT.resize(3, 32, 100).convert("text", lambda data: np.array(data.P, str).tolist()),
        cm.MarkovChain,
        validate_fractions,
    ),
    Case(
        "MarkovChain",
        STATE_COUNT.convert("dictionaries with string labels", create_named_rows),
        cm.MarkovChain,
        convert_rows_to_sparse,
    ),
    Case(
        "MarkovChain",
        LINE,
        lambda data: cm.MarkovChain(data.P),
        lambda data: (data.P.copy(), data.P.data.min(), np.allclose(data.P.sum(axis=1), 1)),
    ),
    Case(
        "from_transitions",
        STATE_COUNT,
        lambda size: cm.from_transitions(lambda x: {x: 0.5, (x + 1) % size: 0.5}, 0),
        lambda size: convert_rows_to_sparse(create_ring_rows(size)),
        reason=reasons.LABEL_LOOKUPS,
    ),
    Case(
        "product_chain",
        LINE.resize(3, 63, 200),
        lambda data: cm.product_chain(data.chain),
        lambda data: (sparse.kron(data.P, data.P, "csr"), list(np.ndindex(data.P.shape))),
    ),
    Case(
        "block_chain",
        create_size_input("length", 2, 10, 13),
        partial(cm.block_chain, FLOAT_COIN),
        lambda length: convert_rows_to_sparse(create_block_rows(length)),
    ),
    Case(
        "pattern_chain",
        create_size_input("length", 2, 300, 3000),
        lambda length: cm.pattern_chain({"H": 0.5, "T": 0.5}, "HT" * (length // 2)),
    ),
    Case(
        "Matrix Vector",
        DENSE.convert("v @ m", lambda data: (data.chain.p.row(0), data.chain.p)),
        lambda pair: pair[0] @ pair[1],
        lambda pair: pair[0].array @ pair[1].array,
    ),
    Case(
        "power",
        SMALLER_DENSE,
        lambda data: cm.power(data.chain, 20),
        lambda data: np.linalg.matrix_power(data.P, 20),
    ),
    Case(
        "power",
        EXACT.resize(3, 5, 16),
        lambda data: cm.power(data.chain, 5),
        lambda data: np.linalg.matrix_power(np.array(data.P), 5),
    ),
    Case(
        "total_variation",
        DISTRIBUTIONS,
        lambda pair: cm.total_variation(*pair),
        lambda pair: abs(pair[0] - pair[1]).sum() / 2,
        reason=reasons.VALIDATION_PASSES,
    ),
    Case(
        "total_variation",
        DISTRIBUTIONS.convert("vectors", convert_to_vectors),
        lambda pair: cm.total_variation(*pair),
        lambda pair: abs(pair[0].array - pair[1].array).sum() / 2,
        reason=reasons.VALIDATION_PASSES,
    ),
    Case(
        "total_variation",
        DISTRIBUTIONS.convert("pandas series", lambda pair: list(map(pd.Series, pair))),
        lambda pair: cm.total_variation(*pair),
        lambda pair: abs(pair[0] - pair[1]).sum() / 2,
        reason=reasons.VALIDATION_PASSES,
    ),
    Case(
        "distance_to_equilibrium",
        SMALLER_DENSE,
        lambda data: cm.distance_to_equilibrium(data.chain, 20),
        lambda data: compute_worst_distance(
            np.linalg.matrix_power(data.P, 20), solve_stationary(data)
        ),
        reason=reasons.DENSE_ELIMINATION,
    ),
    Case(
        "mixing_time",
        matrices.DENSE_LINE.resize(5, 63, 200),
        lambda data: cm.mixing_time(data.chain),
        find_mixing_time,
        reason=reasons.DENSE_ELIMINATION,
    ),
    Case(
        "is_closed", DENSE, lambda data: cm.is_closed(data.chain, [0]), lambda x: x.P[0, 1:].any()
    ),
    Case("return_set", PERIODIC, lambda data: cm.return_set(data.chain, 0, 20), find_return_set),
    Case(
        "find_cyclic_classes",
        PERIODIC,
        lambda data: cm.find_cyclic_classes(data.chain),
        peers={"quantecon": lambda data: peers.create_quantecon_chain(data.P).cyclic_classes},
    ),
    Case(
        "is_doubly_stochastic",
        DENSE,
        lambda data: cm.is_doubly_stochastic(data.chain),
        lambda data: np.allclose(data.P.sum(axis=0), 1),
    ),
    Case(
        "stationary_distributions",
        ABSORBING,
        lambda data: cm.stationary_distributions(cm.MarkovChain(data.P)),
        find_transient_states,
        peers={"quantecon": peers.solve_stationary_by_quantecon},
    ),
    Case(
        "stationary",
        EXACT,
        lambda data: cm.stationary(cm.MarkovChain(data.P)),
        peers={
            "sympy.stats": lambda data: peers.create_sympy_chain(data).stationary_distribution()
        },
        expected_growth=CUBIC_GROWTH,
    ),
    Case(
        "exit_probability",
        matrices.EXACT_ABSORBING,
        lambda data: cm.exit_probability(cm.MarkovChain(data.P), [0], [1]),
        peers={
            "sympy.stats": lambda data: peers.create_sympy_chain(data).absorbing_probabilities()
        },
        expected_growth=CUBIC_GROWTH,
    ),
    Case(
        "exit_probability",
        DENSE,
        lambda data: cm.exit_probability(cm.MarkovChain(data.P), [0], [1]),
        solve_exit_probability,
        peers={"deeptime": peers.solve_exit_probability_by_deeptime},
        peer_target=1,
        reason=reasons.DENSE_ELIMINATION,  # the peer is one LU factorization
    ),
    Case(
        "flow",
        DENSE,
        lambda data: cm.flow(data.chain, data.uniform),
        lambda data: data.uniform[:, None] * data.P,
    ),
    Case(
        "cycle_weight",
        LINE.resize(9, 1000, 10**4),
        lambda data: cm.cycle_weight(data.chain, [0, 1] * data.size + [0]),
        lambda data: data.P[[0, 1] * data.size, [1, 0] * data.size].prod(),
    ),
    Case(
        "metropolis_hastings",
        DENSE,
        lambda data: cm.metropolis_hastings(np.arange(1.0, data.size + 1), data.chain),
        apply_metropolis_rule,
    ),
    Case(
        "compute_relaxation_time",
        REVERSIBLE.resize(5, 63, 200),
        lambda data: cm.compute_relaxation_time(data.chain),
        lambda data: 1 / compute_spectral_gap(data),
    ),
]


def create_case(function, chain_input, baseline, **options):
    """Return the case of a function whose only argument is a chain."""
    return Case(
        function.__name__, chain_input, lambda data: function(data.chain), baseline, **options
    )


MEDIUM_ABSORBING = ABSORBING.resize(5, 200, 632)
CASES += [
    create_case(
        cm.return_probability,
        MEDIUM_ABSORBING,
        invert_transient_block,
        reason=reasons.DENSE_ELIMINATION,
    ),
    create_case(
        cm.return_probability,
        DENSE,
        lambda data: np.full(data.P.shape, data.P.all(), float),
        reason="A small chain takes one first-step analysis for each state, as the book does.",
    ),
    create_case(
        cm.expected_visits,
        MEDIUM_ABSORBING,
        invert_transient_block,
        reason=reasons.DENSE_ELIMINATION,
    ),
    create_case(
        cm.expected_visits,
        ACYCLIC.resize(5, 200, 632),
        lambda data: np.linalg.inv(np.eye(data.size - 1) - data.P[:-1, :-1]),
        reason=reasons.DENSE_ELIMINATION,
    ),
    create_case(
        cm.compute_fundamental_matrix,
        MEDIUM_ABSORBING,
        invert_transient_block,
        reason=reasons.DENSE_ELIMINATION,
    ),
    create_case(
        cm.compute_limit_matrix, ABSORBING, compute_limit_matrix, reason=reasons.DENSE_ELIMINATION
    ),
    create_case(
        cm.compute_mean_first_passage_times,
        DENSE.resize(5, 200, 632),
        compute_passage_times,
        reason=reasons.DENSE_ELIMINATION,
    ),
    create_case(
        cm.mean_return_time,
        DENSE,
        lambda data: 1 / solve_stationary(data),
        reason=reasons.DENSE_ELIMINATION,
    ),
    create_case(
        cm.stationary_measure, DENSE, solve_excursion_measure, reason=reasons.DENSE_ELIMINATION
    ),
    Case(
        "excursion_measure",
        DENSE,
        lambda data: cm.excursion_measure(data.chain, 0),
        solve_excursion_measure,
        reason=reasons.DENSE_ELIMINATION,
    ),
    create_case(cm.is_reversible, REVERSIBLE, is_reversible, reason=reasons.DENSE_ELIMINATION),
    create_case(
        cm.violating_cycle,
        REVERSIBLE,
        is_reversible,
        reason="It builds the spanning tree of Theorem 1.16, which the reference does not.",
    ),
    create_case(cm.reverse, DENSE, reverse_chain, reason=reasons.DENSE_ELIMINATION),
    create_case(
        cm.compute_spectrum,
        DENSE.resize(5, 63, 200),
        lambda data: np.linalg.eigvals(data.P),
        reason=reasons.ERROR_ESTIMATE,
    ),
    create_case(
        cm.compute_spectral_gap,
        DENSE.resize(5, 63, 200),
        compute_spectral_gap,
        reason=reasons.ERROR_ESTIMATE,
    ),
]

for chain_input in (DENSE, LINE):
    CASES += [
        Case(
            "distribution",
            chain_input,
            lambda data: cm.distribution(data.chain, data.uniform, 20),
            partial(evolve_distribution, step_count=20),
        ),
        Case(
            "survival",
            chain_input,
            lambda data: cm.survival(data.chain, 0, 20),
            partial(compute_survival, step_count=20),
        ),
    ]

for chain_input in (ABSORBING, ACYCLIC, LINE):
    CASES += [
        Case(
            "communicating_classes States",
            chain_input,
            lambda data: cm.communicating_classes(data.chain),
            group_components,
        ),
        create_case(cm.transient_states, chain_input, find_transient_states),
    ]
for chain_input in (DENSE, LINE):
    CASES += [
        create_case(cm.is_irreducible, chain_input, find_components),
        Case(
            "leads_to",
            chain_input,
            lambda data: cm.leads_to(data.chain, 0, data.size - 1),
            search_from_first_state,
        ),
    ]


def find_classes_and_period(data):
    chain = cm.MarkovChain(data.P)
    return cm.recurrent_classes(chain), cm.period(chain, 0)


for chain_input in (
    DENSE,
    PERIODIC,
    LINE,
    matrices.GRID,
    matrices.RANDOM_GRAPH,
    matrices.SHUFFLED_RING,
):
    CASES.append(
        Case(
            "recurrent_classes period",
            chain_input,
            find_classes_and_period,
            find_components,
            peers={"quantecon": peers.find_classes_by_quantecon},
            reason=reasons.DEPTH_FIRST_SEARCH,
        )
    )

# On a dense matrix, deeptime takes the time of one LU factorization, so the target is to equal it.
DENSE_PEERS = {
    "deeptime": peers.solve_stationary_by_deeptime,
    "quantecon": peers.solve_stationary_by_quantecon,
}
CASES += [
    Case(
        "stationary",
        DENSE,
        lambda data: cm.stationary(cm.MarkovChain(data.P)),
        solve_stationary,
        peers=DENSE_PEERS,
        peer_target=1,
        reason_without_numba=reasons.DENSE_ELIMINATION,
    ),
    Case(
        "stationary",
        matrices.create_chain_input("dense, few states", matrices.create_dense, (10, 32, 100)),
        lambda data: cm.stationary(cm.MarkovChain(data.P)),
        solve_stationary_by_gth,
        baseline_target=1,
        peers=DENSE_PEERS,
        peer_target=1,
    ),
]
for chain_input in (DENSE, matrices.DENSE_LINE, matrices.DENSE_RANDOM_GRAPH):
    CASES.append(
        Case(
            "exit_time",
            chain_input,
            lambda data: cm.exit_time(cm.MarkovChain(data.P), [0]),
            solve_exit_time,
            peers={"deeptime": peers.solve_exit_time_by_deeptime},
            peer_target=1,
            reason=reasons.DENSE_ELIMINATION,
        )
    )
for chain_input in (LINE, matrices.GRID):
    CASES.append(
        Case(
            "stationary",
            chain_input,
            lambda data: cm.stationary(cm.MarkovChain(data.P)),
            solve_stationary,
            peers={"deeptime": peers.solve_stationary_by_deeptime},
            peer_target=1,
            reason=reasons.SPARSE_ELIMINATION,
            reason_without_numba=reasons.INTERPRETED_LOOP,
        )
    )
for chain_input in (LINE, matrices.SHUFFLED_BAND, matrices.TREE, matrices.STRIP, matrices.GRID):
    CASES.append(
        Case(
            "exit_time",
            chain_input,
            lambda data: cm.exit_time(cm.MarkovChain(data.P), [0]),
            solve_exit_time,
            peers={"deeptime": peers.solve_exit_time_by_deeptime},
            peer_target=10,
            reason=reasons.SPARSE_ELIMINATION,
            reason_without_numba=reasons.INTERPRETED_LOOP,
        )
    )
