"""Run a sample cell in the fork server, so that each page inherits the libraries' caches."""

from condmean._runtime.runner import run_cell

# The first figure looks up the fonts, builds the parser of formulas, and imports the backends.
# The first simplification imports sympy.physics.
SAMPLE_CELL = """
import sympy
import condmean.markov.countable
from condmean import plots

sympy.simplify(sympy.Symbol("x") ** 2)
plots.lines({"$p^n$": [0, 1], "text": [1, 0]}, xlabel="$n$");
"""

OUTPUTS = run_cell(SAMPLE_CELL, {}, formats=["svg", "pdf"])
