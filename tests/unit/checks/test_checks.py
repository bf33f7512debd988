from fractions import Fraction as F

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy as sp

import condmean as cm
from condmean import checks
from condmean.checks import CheckFailed, CheckUndecided

a, b = sp.symbols("a b", positive=True)
k = sp.Symbol("k", integer=True, positive=True)
FRAME = pd.DataFrame([[1, 2], [3, 4]], index=["x", "y"], columns=["x", "y"])


@pytest.mark.parametrize(
    ("left", "relation", "right"),
    [
        (F(1, 3), "=", "1/3"),
        (F(1, 3), "=", sp.Rational(1, 3)),
        ((a**2 - b**2) / (a + b), "=", a - b),
        (2 ** (a + 1), "=", 2 * 2**a),
        (sp.oo, "=", float("inf")),
        (F(1, 2), "<", float("inf")),
        (a / (a + b), "<", 1),
        ({"x": 1, "y": 0}, "=", {"x": 1}),
        ({"x": 1, "y": 2}, "=", [1, 2]),
        ({(0, 0): 1, (0, 1): 2, (1, 0): 3, (1, 1): 4}, "=", [[1, 2], [3, 4]]),
        (np.array([[1, 2], [3, 4]]), "=", sp.Matrix([[1, 2], [3, 4]])),
        ([1, 2], "<=", 2),
        ([1, 2], "!=", [1, 3]),
        ({1, 2}, "=", [2, 1]),
        ({1}, "<", {1, 2}),
        ([], "=", ()),
        ("1/3", "<", "1/2"),
        ("9", "<", "10"),
        ("1/2", "=", "2/4"),
        ("0110", "!=", "00110"),
        (sp.Min(a, b) + sp.Max(a, b), "=", a + b),
        (sp.Sum(2**-k, (k, 1, sp.oo)), "=", 1),
        (pd.Series({"wet": 3, "dry": 4}), "=", {"dry": 4, "wet": 3}),
        ({1: "b", 0: "a"}, "=", ["a", "b"]),
        (FRAME, "=", FRAME.iloc[::-1, ::-1]),
        (FRAME, "=", [[1, 2], [3, 4]]),
        (FRAME, "=", FRAME.to_dict("index")),
        (cm.examples.weather(), "=", [["3/4", "1/4"], ["1/3", "2/3"]]),
    ],
)
def test_true_exact_checks_show_both_routes(left, relation, right):
    shown = repr(checks.exact("claim", relation, first_route=left, second=right))
    assert shown.startswith("Exact check: claim")
    assert "first route" in shown
    assert "second" in shown


@pytest.mark.parametrize(
    ("left", "relation", "right"),
    [
        (F(1, 3), "=", F(1, 3) + F(1, 10**400)),
        (a, "=", b),
        (a, "<=", b),
        (a, "<", a),
        ({"x": 1, "y": 1}, "=", {"x": 1}),
        ([1, 2], "=", [1, 2, 0]),
        ([[1, 2], [3]], "=", [[1], [2, 3]]),
        ([[1, 2]], "=", [1, 2]),
        ([], "=", 5),
        ([1, 3], "<=", 2),
        ([1, 2], "!=", [1, 2]),
        ("dry", "=", "wet"),
        ("1/2", "<", "1/3"),
        ("10", "<", "9"),
        ("1/2", "!=", "0.5"),
        (sp.Min(a, b) + sp.Max(a, b), "!=", a + b),
        (FRAME, "=", FRAME.T),
        (FRAME, "=", [[1, 2, 3], [4]]),
        (pd.Series({"wet": 4, "dry": 3}), "=", {"dry": 4, "wet": 3}),
        ({1: "a", 0: "b"}, "=", ["a", "b"]),
        ([[1, 1], [2, 2]], "=", [1, 2]),
        ([], "<", []),
        ([True, True], "=>", [True, False]),
        (sp.Sum(1 / k, (k, 1, sp.oo)), "<", float("inf")),
    ],
)
def test_false_exact_checks_raise(left, relation, right):
    with pytest.raises(CheckFailed):
        checks.exact("claim", relation, left=left, right=right)


@pytest.mark.parametrize("rounded", [0.5, np.float32(0.5), [0.5], sp.Float(0.5) * a])
def test_floats_are_never_called_exact(rounded):
    with pytest.raises(TypeError, match="rounded"):
        checks.exact("claim", left=rounded, right=F(1, 2))


def test_failure_shows_the_differing_entry_of_a_long_table():
    wrong = [*range(50), -7, *range(51, 100)]
    with pytest.raises(CheckFailed, match="-7"):
        checks.exact("claim", left=wrong, right=list(range(100)))


def test_exhaustive_counts_its_cases_and_names_a_counterexample():
    pairs = [(m, n) for m in range(4) for n in range(4)]
    report = checks.exhaustive("claim", pairs, f=lambda m, n: m + n, g=sum)
    assert "16 cases" in repr(report)
    with pytest.raises(CheckFailed, match=r"\(0, 1\)"):
        checks.exhaustive("claim", pairs, f=lambda m, n: m * n, g=sum)


def test_exhaustive_refuses_to_check_nothing_or_without_end():
    with pytest.raises(ValueError, match="from 1 to"):
        checks.exhaustive("claim", [], f=abs, g=abs)
    with pytest.raises(ValueError, match="from 1 to"):
        checks.exhaustive("claim", iter(int, 1), f=abs, g=abs)
    with pytest.raises(CheckFailed, match="no case"):
        checks.exhaustive("claim", range(5), "=>", f=lambda n: n < 0, g=lambda n: False)


def test_implication_looks_only_where_the_premise_holds():
    report = checks.exhaustive("claim", range(5), "=>", f=lambda n: n > 0, g=lambda n: 1 / n > 0)
    assert "true in 4 cases" in repr(report)
    with pytest.raises(CheckFailed):
        checks.exhaustive("claim", range(5), "=>", f=lambda n: n > 0, g=lambda n: n > 1)


TOSSES = [0, 1] * 5000  # mean 1/2, standard error 0.005


@pytest.mark.parametrize(
    ("expected", "relation", "options", "true"),
    [
        ("1/2", "=", {}, True),
        (0.524, "=", {}, True),
        (0.526, "=", {}, False),
        (0.526, "=", {"slack": 0.01}, True),
        (0.51, "=", {"se": 0.001}, False),
        (0.524, "!=", {}, False),
        (0.526, "!=", {}, True),
        (0.48, "<=", {}, True),
        (0.47, "<=", {}, False),
        (0.52, "<", {}, False),
        (0.53, "<", {}, True),
    ],
)
def test_simulated_allows_five_standard_errors(expected, relation, options, true):
    if true:
        assert "10,000 samples" in repr(
            checks.simulated("c", TOSSES, expected, relation, **options)
        )
    else:
        with pytest.raises(CheckFailed):
            checks.simulated("c", TOSSES, expected, relation, **options)


def test_simulated_matches_several_means_by_name_or_column():
    samples = {"x": TOSSES, "y": np.add(TOSSES, 1)}
    checks.simulated("claim", samples, {"y": 1.5, "x": 0.5})
    checks.simulated("claim", np.transpose(list(samples.values())), [0.5, 1.5])
    with pytest.raises(CheckFailed):
        checks.simulated("claim", samples, {"x": 1.5, "y": 0.5})


@pytest.mark.parametrize(("samples", "cause"), [([*TOSSES, np.nan], "NaN"), ([0, 1], "too few")])
def test_simulated_refuses_samples_that_give_no_margin(samples, cause):
    with pytest.raises(ValueError, match=cause):
        checks.simulated("claim", samples, 0.5)


def test_a_set_is_shown_whole_against_a_list():
    assert repr(checks.exact("claim", left={3, 5}, right=[5, 3])).count("{3, 5}") == 1


@pytest.mark.parametrize(
    ("left", "relation", "right"),
    [
        ({"dry": 0, "wet": 1}, "=", {"dry", "wet"}),
        ("ab", "=", {"a", "b"}),
        ([1, 1, 2], "=", {1, 2}),
        ({0.5}, "=", {0.5}),
        (None, "=", None),
        (None, "!=", 1),
        (abs, "=", abs),
        (iter([1]), "!=", iter([1])),
        ("dry", "<", "wet"),
        ("one third", "!=", F(1, 3)),
        (float("nan"), "!=", 1),
        (sp.nan, "=", sp.nan),
        (True, "=>", "no"),
    ],
)
def test_values_that_cannot_be_compared_are_refused(left, relation, right):
    with pytest.raises(TypeError):
        checks.exact("claim", relation, left=left, right=right)
    with pytest.raises(TypeError):
        checks.exhaustive("claim", [0], relation, left=lambda _: left, right=lambda _: right)


def test_repeated_labels_are_refused():
    with pytest.raises(ValueError, match="unique"):
        checks.exact("claim", left=pd.Series([1, 2], index=["x", "x"]), right={"x": 2})


@pytest.mark.parametrize("relation", ["=", "!=", "<", ">="])
def test_undecided_claim_is_reported_as_undecided(relation):
    unknown = sp.Sum(sp.Function("f")(k), (k, 1, sp.oo))
    with pytest.raises(CheckUndecided, match="is undecided") as raised:
        checks.exact("claim", relation, left=unknown, right=1)
    assert "cm-undecided" in raised.value._repr_html_()


def test_exhaustive_check_of_empty_tables_is_undecided():
    with pytest.raises(CheckUndecided, match="nothing was checked"):
        checks.exhaustive("claim", range(3), left=lambda n: [], right=lambda n: [])


def test_claim_must_be_text():
    with pytest.raises(TypeError, match="claim"):
        checks.exact(True, left=1, right=1)
    with pytest.raises(TypeError, match="claim"):
        checks.exhaustive(range(3), "claim", left=abs, right=abs)
    with pytest.raises(TypeError, match="claim"):
        checks.simulated(TOSSES, 0.5, "=")


def test_false_check_is_a_typeset_table_that_marks_the_rows_that_differ():
    with pytest.raises(CheckFailed) as raised:
        checks.exact(r"$\pi$", left={"x": 1, "<y>": 2, "z": 3}, right=[1, 5, 3])
    markup = raised.value._repr_html_()
    assert "cm-check cm-failed" in markup
    assert r'<span class="math">\(\pi\)</span>' in markup
    assert ["cm-differs" in row for row in markup.split("<tr")[2:]] == [False, True, False]
    assert "<y>" not in markup


@pytest.mark.parametrize(
    ("samples", "expected", "options"),
    [
        (np.random.default_rng(0).standard_normal(10_000) ** -2, -1, {}),
        (TOSSES, 0.9, {"slack": 1}),
        (TOSSES, 0.9, {"se": 1}),
        ({"x": TOSSES, "y": TOSSES}, 0.5, {"slack": {"y": 1, "x": 0}}),
        ([0.3], 0.5, {"se": 100}),
        ([0] * 100, 1e-6, {}),
        ([0] * 1000, 1000, {}),
        ([0] * 999 + [7], -0.001, {}),
    ],
)
def test_simulation_that_tests_nothing_is_undecided(samples, expected, options):
    with pytest.raises(CheckUndecided):
        checks.simulated("claim", samples, expected, **options)


@pytest.mark.parametrize("success_count", range(8))
def test_rare_event_passes_with_any_likely_count(success_count):
    tosses = np.arange(1000) < success_count
    checks.simulated("claim", tosses, 0.001)
    checks.simulated("claim", tosses, 0.001, se=0.001)


# With a prize of 200 too, of probability 1/500, these draws are plausible and the mean is 0.498.
PRIZES = [0] * 960 + [2] * 39 + [20]


@pytest.mark.parametrize("relation", ["=", ">=", "<", "!="])
@pytest.mark.parametrize("sign", [1, -1])
def test_difference_that_rare_values_may_explain_is_undecided(relation, sign):
    if sign == -1:
        relation = {">=": "<=", "<": ">"}.get(relation, relation)
    with pytest.raises(CheckUndecided, match="too rare to appear"):
        checks.simulated("claim", np.multiply(sign, PRIZES), sign * 0.498, relation)


def test_rare_values_do_not_change_other_verdicts():
    checks.simulated("claim", PRIZES, 0.498, "<=")
    for expected, options in [(5, {}), (-0.1, {}), (0.498, {"se": 0.02})]:
        with pytest.raises(CheckFailed, match="is false"):
            checks.simulated("claim", PRIZES, expected, **options)


def test_one_occurrence_refutes_probability_zero():
    with pytest.raises(CheckFailed, match="is false"):
        checks.simulated("claim", np.arange(10_000) < 1, 0)


def test_simulated_aligns_every_parameter_by_label():
    samples = pd.DataFrame({"x": TOSSES, "y": TOSSES})
    expected = pd.Series({"y": 0.55, "x": 0.5})
    checks.simulated("claim", samples, expected, slack={"y": 0.05, "x": 0})
    with pytest.raises(CheckFailed):
        checks.simulated("claim", samples, expected, slack={"y": 0, "x": 0.05})
    with pytest.raises(ValueError, match="labels of samples"):
        checks.simulated("claim", samples, {"x": 0.5, "z": 0.5})


def test_single_true_case_is_reported_in_the_singular():
    report = checks.exhaustive("zero", range(3), zero=lambda n: n == 0, small=lambda n: n < 1)
    assert repr(report).count("true in 1 case") == 2
    assert "1 cases" not in repr(report)


def test_exhaustive_names_the_case_that_cannot_be_compared_or_computed():
    with pytest.raises(TypeError, match=r"only one of them is a word\. The case is 2"):
        checks.exhaustive("c", [1, 2], first=lambda n: "dry" if n == 2 else n, second=int)
    with pytest.raises(ZeroDivisionError, match="The case is 0"):
        checks.exhaustive("c", [1, 0], first=lambda n: F(n, n), second=lambda n: 1)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (cm.recentre([0, 1, 0], 1), cm.recentre([0.0, 1.0, 0.0], 1)),
        (cm.Periodic((0, 1)), cm.Periodic((0, 1, 0, 1))),
        (cm.Formula([1], 2**-k, k), cm.Formula([], 2**-a, a)),
        (pl.Series([1, 2]), [1, 2]),
        (pl.DataFrame({"y": [4, 2], "x": [3, 1]}), FRAME),
    ],
)
def test_two_forms_of_one_value_do_not_differ(left, right):
    checks.exact("c", left=left, right=right)
    with pytest.raises(CheckFailed):
        checks.exact("c", "!=", left=left, right=right)


@pytest.mark.parametrize(
    ("left", "right"), [(sp.Matrix([1, 2]), [1, 2]), (cm.iid([0, 1]), cm.iid([0, 1]))]
)
def test_a_difference_of_shape_or_identity_alone_is_refused(left, right):
    with pytest.raises(TypeError):
        checks.exact("c", "!=", left=left, right=right)


def test_simulated_aligns_the_columns_of_a_polars_frame():
    samples = pl.DataFrame({"wet": [0, 0, 0, 1] * 500, "dry": [1, 1, 1, 0] * 500})
    checks.simulated("c", samples, {"dry": "3/4", "wet": "1/4"})
    with pytest.raises(CheckFailed):
        checks.simulated("c", samples, {"dry": "1/4", "wet": "3/4"})


def test_simulated_reads_a_column_or_an_iterator_as_a_list():
    tosses = [0, 1] * 20
    expected = checks.simulated("", tosses, 0.5)
    assert checks.simulated("", pd.Series(tosses), "50%") == expected
    assert checks.simulated("", iter(tosses), 0.5) == expected


@pytest.mark.parametrize(
    ("samples", "expected", "se", "message"),
    [
        ([0, 1] * 20, np.nan, None, "finite"),
        ([0, 1] * 20, np.inf, None, "finite"),
        ([0, 1] * 20, 7, np.inf, "finite"),
        (np.ma.masked_equal([0, 1] * 20, 1), 0.5, None, "unfinished"),
        (np.array([0, 1j] * 20), 0, None, "real numbers"),
        ({}, 0, None, "give the samples"),
    ],
)
def test_simulated_refuses_what_is_not_a_finite_real_number(samples, expected, se, message):
    with pytest.raises(ValueError, match=message):
        checks.simulated("", samples, expected, se=se)
