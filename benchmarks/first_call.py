"""Time a first call in a new process whose numba cache is empty, beside one without numba.

python benchmarks/first_call.py

If a call was compiled and its ratio is well above 1, the compilation cost more than it saved.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = """
import sys, time
import numpy as np
import condmean as cm
from cases import matrices
if not {use_numba}:
    sys.modules["numba"] = None
rng = np.random.default_rng(0)
chain = cm.MarkovChain(matrices.{matrix})
start = time.process_time()
cm.{call}
print(time.process_time() - start, sys.modules.get("numba") is not None)
"""
TASKS = [
    ("create_dense(3, rng)", "simulate(chain, 10**6, 0)"),
    ("create_dense(3, rng)", "simulate(chain, 2 * 10**7, 0)"),
    ("create_dense(1000, rng)", "stationary(chain)"),
    ("create_dense(1000, rng)", "compute_mean_first_passage_times(chain)"),
    ("create_line(10**5, rng)", "stationary(chain)"),
    ("create_line(10**6, rng)", "recurrent_classes(chain)"),
    ("create_grid(10**4, rng)", "exit_time(chain, [0])"),
    ("create_grid(10**5, rng)", "exit_time(chain, [0])"),
]


def measure_first_call(matrix, call, use_numba):
    """Return the CPU time of the call, in seconds, and whether it imported numba."""
    program = PROGRAM.format(matrix=matrix, call=call, use_numba=use_numba)
    with tempfile.TemporaryDirectory() as cache_directory:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache_directory, "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-c", program]
        directory = Path(__file__).parent
        output = subprocess.check_output(command, cwd=directory, env=environment, text=True)
    seconds, has_imported_numba = output.split()
    return float(seconds), has_imported_numba == "True"


def main():
    print("| Chain | Call | Imports numba | With numba, s | Without, s | Ratio |")
    print("|---" * 6 + "|")
    for matrix, call in TASKS:
        with_numba, has_imported_numba = measure_first_call(matrix, call, use_numba=True)
        without_numba, _ = measure_first_call(matrix, call, use_numba=False)
        figures = f"{with_numba:.2f} | {without_numba:.2f} | {with_numba / without_numba:.1f}"
        print(f"| `{matrix}` | `{call}` | {has_imported_numba} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
