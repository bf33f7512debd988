"""What every test and every example in a docstring may rely on, whatever has run before it."""

import gc
import os
import sys
from fractions import Fraction

import hypothesis
import pytest

import condmean
from condmean._core import jit as _jit

# For xdist's workers and all that they start: the same order of sets and of sums on any machine.
os.environ.update(PYTHONHASHSEED="0", OPENBLAS_NUM_THREADS="1")
hypothesis.settings.load_profile("ci")  # the same examples each time, and no limit on their time
gc.set_threshold(100_000)  # a worker holds millions of objects, so full collections are slow

_COMPILED_LOOPS = {}


@pytest.fixture(autouse=True, scope="session")
def _doctest_names(doctest_namespace):
    doctest_namespace.update(cm=condmean, Fraction=Fraction)


@pytest.fixture(autouse=True, scope="session")
def _own_numba_cache(tmp_path_factory):
    """numba does not lock its cache, so workers that shared one could mix up their entries."""
    os.environ["NUMBA_CACHE_DIR"] = str(tmp_path_factory.mktemp("numba"))


@pytest.fixture(autouse=True)
def _reset_jit_state(monkeypatch):
    """Only a test's own work decides whether a loop is compiled."""
    select_implementation = _jit.LazyJit.select_implementation
    used_loops = set()

    def reset_and_select(loop, work):
        if loop not in used_loops:
            used_loops.add(loop)
            loop.reset()
        return select_implementation(loop, work)

    monkeypatch.setattr(_jit.LazyJit, "select_implementation", reset_and_select)
    monkeypatch.setattr(_jit, "LOAD_WORK", _jit.IMPORT_WORK)  # whether or not numba is imported


@pytest.fixture
def set_jit_enabled(monkeypatch):
    """A function that makes every later loop of the test run compiled (True) or interpreted."""

    def set_enabled(enabled):
        def select_implementation(loop, work):
            if not enabled:
                return loop._interpreted
            if loop not in _COMPILED_LOOPS:
                _COMPILED_LOOPS[loop] = loop._compile()
            return _COMPILED_LOOPS[loop]

        monkeypatch.setattr(_jit.LazyJit, "select_implementation", select_implementation)

    return set_enabled


@pytest.fixture(autouse=True)
def _seed_sympy():
    """sympy tries random numbers in expressions, and its assumptions in a random order."""
    if random := sys.modules.get("sympy.core.random"):
        random.seed(0)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
