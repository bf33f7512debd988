"""The examples, the checks and the practice questions."""

import math
from fractions import Fraction
from functools import partial

import numpy as np
import sympy

import condmean as cm
from cases.case import NO_INPUT, Case, Input, create_size_input
from condmean import checks, examples, practice

HALF = Fraction(1, 2)
STATE_COUNT = create_size_input("states", 4, 1000, 10**4)
DENSE_STATE_COUNT = create_size_input("states", 4, 32, 100)


def validate_rows(rows):
    assert all(sum(row.values()) == 1 for row in rows.values())
    return rows


def create_walk_rows(size):
    return validate_rows({x: {x - 1: HALF, x + 1: HALF} for x in range(size)})


def create_ehrenfest_rows(n):
    return validate_rows({x: {x - 1: Fraction(x, n), x + 1: Fraction(n - x, n)} for x in range(n)})


def create_binomial_rows(n):
    rows = {}
    for x in range(n + 1):
        p = Fraction(x, n)
        rows[x] = {y: math.comb(n, y) * p**y * (1 - p) ** (n - y) for y in range(n + 1)}
    return validate_rows(rows)


def create_ring_edges(size):
    return [(x, (x + 1) % size) for x in range(size)]


CASES = [
    Case("examples.gambler", STATE_COUNT, examples.gambler, create_walk_rows),
    Case(
        "examples.walk", STATE_COUNT, lambda size: examples.walk(HALF, size // 2), create_walk_rows
    ),
    Case(
        "examples.reflecting_walk",
        STATE_COUNT,
        partial(examples.reflecting_walk, HALF),
        create_walk_rows,
        reason="It truncates the countable chain, whose probabilities are sympy expressions.",
    ),
    Case(
        "examples.cycle",
        STATE_COUNT,
        examples.cycle,
        lambda size: validate_rows({x: {(x + 1) % size: Fraction(1)} for x in range(size)}),
    ),
    Case("examples.ehrenfest", STATE_COUNT, examples.ehrenfest, create_ehrenfest_rows),
    Case(
        "examples.wright_fisher",
        DENSE_STATE_COUNT.resize(4, 16, 50),
        examples.wright_fisher,
        create_binomial_rows,
    ),
    Case(
        "examples.inventory",
        STATE_COUNT.resize(4, 100, 1000),
        lambda size: examples.inventory(1, size, ["1/2", "1/3", "1/6"]),
    ),
    Case(
        "examples.graph_walk",
        STATE_COUNT.resize(4, 300, 3000).convert("edges", create_ring_edges),
        examples.graph_walk,
    ),
    Case(
        "examples.pagerank",
        DENSE_STATE_COUNT.convert("pages", create_ring_edges),
        examples.pagerank,
    ),
    Case("examples.ruler", create_size_input("n", 2, 8, 11), examples.ruler),
    Case("examples.two_state", NO_INPUT, lambda _: examples.two_state("1/2", "1/4")),
]
FIXED_EXAMPLES = [
    examples.flip,
    examples.leak,
    examples.weather,
    examples.seven_states,
    examples.repair,
    examples.three_state_chains,
    examples.seattle,
    examples.seattle_rainfall,
    examples.sunspots,
]
for function in FIXED_EXAMPLES:
    CASES.append(
        Case(f"examples.{function.__name__}", NO_INPUT, lambda _, create=function: create())
    )

# Checks and tables.


def compute_z_score(samples):
    return (samples.mean() - 0.5) / (samples.std(ddof=1) / math.sqrt(len(samples)))


def run_failing_check(_):
    try:
        checks.exact("a false claim", left=1, right=2)
    except (checks.CheckFailed, checks.CheckUndecided) as error:
        return str(error)


def create_table(size):
    return {x: Fraction(1, x + 1) for x in range(size)}


TABLE = Input("entries", create_table, (3, 1000, 10**4))
SAMPLES = Input(
    "samples", lambda size: np.random.default_rng(0).random(size), (10**4, 10**5, 10**6)
)

CASES += [
    Case("number", NO_INPUT, lambda _: cm.number("1/3"), lambda _: Fraction("1/3")),
    Case("show", TABLE.resize(3, 100, 1000), lambda table: repr(cm.show(table))),
    Case(
        "checks.exact",
        TABLE,
        lambda table: checks.exact("a claim", left=table, right=dict(table)),
        lambda table: all(table[x] == value for x, value in dict(table).items()),
    ),
    Case(
        "checks.exhaustive",
        STATE_COUNT.resize(4, 5000, 50_000).convert("cases", range),
        lambda cases: checks.exhaustive(
            "a claim", cases, left=Fraction, right=lambda n: Fraction(2 * n, 2)
        ),
        lambda cases: all(Fraction(n) == Fraction(2 * n, 2) for n in cases),
        reason="Testing the types of each case and keeping its values costs about a microsecond.",
    ),
    Case(
        "checks.simulated",
        SAMPLES,
        lambda samples: checks.simulated("a claim", samples, 0.5),
        compute_z_score,
    ),
    Case(
        "checks.simulated",
        SAMPLES.convert("zeros and ones", lambda samples: samples < 0.5),
        lambda samples: checks.simulated("a claim", samples, 0.5),
        compute_z_score,
    ),
    Case("checks.CheckFailed checks.CheckUndecided", NO_INPUT, run_failing_check),
]

# Answers are typed by hand, so the largest have a few hundred entries.


def create_problem(rng):
    n = int(rng.integers(2, 10))
    question = practice.Question({"it is the square": practice.Equals(n * n)})
    return practice.Problem(f"Find ${n}^2$.", question)


def mark_list(size):
    question = practice.Question(
        {"it is sorted": practice.Equals(list(range(size)))}, practice.List()
    )
    return question.answer(list(range(size)))


def join_integers(size):
    return ", ".join(map(str, range(size)))


ENTRY_COUNT = create_size_input("entries", 2, 10, 100)
SYMBOL = sympy.Symbol("n")

CASES += [
    Case("practice.Question practice.Equals practice.Feedback", ENTRY_COUNT, mark_list),
    Case(
        "practice.Drill practice.Problem",
        NO_INPUT,
        lambda _: practice.Drill(create_problem).draw_problem(1),
    ),
    Case("practice.Number practice.Form", NO_INPUT, lambda _: practice.Number().parse("(2/3)^4")),
    Case("practice.Integer", NO_INPUT, lambda _: practice.Integer().parse("17")),
    Case("practice.Formula", NO_INPUT, lambda _: practice.Formula(SYMBOL).parse("0.5 n^2")),
    Case("practice.Function", NO_INPUT, lambda _: practice.Function("m").parse("(5/12)^m")(2)),
    Case("practice.List", ENTRY_COUNT, lambda size: practice.List().parse(join_integers(size))),
    Case(
        "practice.Set",
        ENTRY_COUNT.resize(2, 100, 1000),
        lambda size: practice.Set(range(size)).parse(join_integers(size)),
    ),
    Case(
        "practice.Vector",
        ENTRY_COUNT.resize(2, 100, 1000),
        lambda size: practice.Vector(range(size)).parse(join_integers(size)),
    ),
    Case(
        "practice.Partition",
        ENTRY_COUNT.resize(2, 100, 1000),
        lambda size: practice.Partition(range(size)).parse([[x] for x in range(size)]),
    ),
    Case(
        "practice.Matrix",
        create_size_input("states", 2, 6, 19),
        lambda size: practice.Matrix(range(size)).parse("; ".join([join_integers(size)] * size)),
    ),
    Case("practice.Word", ENTRY_COUNT, lambda size: practice.Word("HT", size).parse("H" * size)),
    Case(
        "practice.JointDistribution",
        ENTRY_COUNT,
        lambda size: practice.JointDistribution(2).parse(
            {(x, x): Fraction(1, size) for x in range(size)}
        ),
    ),
    Case("practice.format_latex", ENTRY_COUNT, lambda size: practice.format_latex([HALF] * size)),
]
