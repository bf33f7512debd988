"""Time the marking page on a class whose every answer runs code, and check the totals.

python benchmarks/marking.py [OUTPUT_DIRECTORY]

It first builds a small course there.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
from pathlib import Path

from live import open_tab, read_clocks, serve_directory

SUBMISSION_COUNT = 40
COURSE = """
title = "A course"
chapters = [1, 5]

[[homework]]
title = "Week 1"
exercises = [
  { exercise = "stationary-ex-shop", points = 1 },
  { exercise = "stationary-ex-design", points = 2 },
  { exercise = "stationary-ex-repair", points = 4 },
  { exercise = "chains-ex-formula", points = 8 },
]
"""
# For each answer cell: its points, its code, and a right and a wrong value for the code's %s.
ANSWERS = {
    "stationary-ex-shop-answer": (
        1,
        """import condmean as cm
chain = cm.MarkovChain([[0, 1], %s])
umbrella_question.answer(cm.stationary(chain))""",
        '["3/4", "1/4"]',
        '["1/4", "3/4"]',
    ),
    "stationary-ex-design-answer": (
        2,
        """import numpy as np
weights = np.array([[0, %s, 1], [1, 0, 0], [1, 0, 0]])
design_question.answer(weights / weights.sum(axis=1, keepdims=True))""",
        "2",
        "3",
    ),
    "stationary-ex-repair-answer": (
        4,
        """import sympy
x = sympy.Symbol("x")
repair_question.answer(sympy.solve(%s * x - 3, x)[0])""",
        "23",
        "22",
    ),
    "chains-ex-formula-answer": (
        8,
        """import condmean as cm
def rain_probability(m):
    return cm.power(cm.examples.weather(), m)["dry", %s]
forecast_question.answer(rain_probability)""",
        '"wet"',
        '"dry"',
    ),
}


def build_course(directory):
    """Build the instructor's edition, and return its directory."""
    directory.mkdir(parents=True, exist_ok=True)
    course_path = directory / "course.toml"
    course_path.write_text(COURSE)
    options = ["--course", course_path, "--edition", "full", "--output", directory / "site"]
    subprocess.run([sys.executable, "-m", "condmean", "build", *options], check=True)
    return directory / "site"


def create_submission(name, rng):
    """Return a file whose answers are right or wrong at random, and its total."""
    cells = []
    total = 0
    for cell_id, (points, code, right_value, wrong_value) in ANSWERS.items():
        is_right = rng.random() < 0.7
        cells.append({"id": cell_id, "text": code % (right_value if is_right else wrong_value)})
        total += points if is_right else 0
    content = {"format": "condmean-homework", "version": 1, "course": "A course"}
    content |= {"homework": "week-1", "student": {"name": name, "id": ""}, "cells": cells}
    return {"name": name, "mimeType": "text/plain", "buffer": json.dumps(content).encode()}, total


def time_marking(site_directory):
    rng = random.Random(0)
    files = []
    expected_totals = {}
    for index in range(SUBMISSION_COUNT):
        file, total = create_submission(f"Student {index}", rng)
        files.append(file)
        expected_totals[file["name"]] = str(total)

    with open_tab() as tab:
        tab.goto(f"{serve_directory(site_directory)}homework/marking.html")
        tab.wait_for_selector("html[data-live-loaded]")
        start = read_clocks(tab)
        tab.locator(".live-marking [type=file]").set_input_files(files)
        status = f"Marked {SUBMISSION_COUNT} of"
        tab.locator(".live-marking-status:not([data-busy])", has_text=status).wait_for()
        elapsed_seconds, processor_seconds = read_clocks(tab) - start
        with tab.expect_download() as download:
            tab.get_by_role("button", name="Save CSV").click()
        rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))

    print(f"{len(rows)} submissions: {elapsed_seconds:.0f} s, and {processor_seconds:.0f} s of CPU")
    wrong_rows = [row for row in rows if row["Total"] != expected_totals[row["File"]]]
    if wrong_rows:
        sys.exit(f"These totals are wrong: {wrong_rows}")
    print("Every total is right.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("directory", nargs="?", type=Path, default="_build/marking")
    time_marking(build_course(parser.parse_args().directory.resolve()))
