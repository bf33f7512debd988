"""Time a cold build, and the rebuilds of ``condmean serve`` after one edit.

    python benchmarks/build.py [--serial]

It builds a copy of the book, and prints the table of docs/speed.md. With --serial, it also times
Jupyter Book's own serial execution. No build is charged for downloading the browser's Python, or
for compiling the libraries' bytecode.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from condmean.book.cache import get_cache_directory
from condmean.book.editions.staging import SOURCE_ENTRIES
from condmean.book.pages import find_source_directory, list_pages

BUILD_ARGUMENTS = ["-m", "condmean", "build", "--verbose"]
SERVE_ARGUMENTS = ["-m", "condmean", "serve", "--port", "0"]
WARM_UP_SCRIPT = (
    "import jupyter_book.cli.main, ipykernel.kernelapp, condmean.book.hooks, condmean.plots"
)
# The same book and extension, but MyST-NB runs the pages: one at a time, with a kernel each.
SERIAL_SCRIPT = """
import jupyter_book.cli.main
from condmean.book import hooks
hooks.HOOKS[:] = [hook for hook in hooks.HOOKS if hook[2].__module__ != hooks.outputs.__name__]
jupyter_book.cli.main.main(["build", "."])
"""
KERNEL_SETTINGS = {"execute_notebooks": "inline", "eval_regex": ".*", "timeout": 600}
REPEAT_COUNT = 3
IDLE_SECONDS = 1  # between a rebuild and the next edit
NEW_SENTENCE = "One more sentence."
NEW_LEMMA = ":::{prf:lemma}\n:no-check: It is a placeholder.\nWords.\n:::"
NEW_CELL = "```{code-cell} python\n1 + 1\n```"


def time_python(directory: Path, *arguments: str) -> tuple[float, str]:
    """Run Python in ``directory``, and return the elapsed seconds and its standard output."""
    start_time = time.perf_counter()
    command = [sys.executable, *arguments]
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    if process.returncode:
        sys.exit(f"The build failed.\n{process.stderr[-3000:]}")
    return time.perf_counter() - start_time, process.stdout


def copy_book(temporary_directory: Path) -> Path:
    """Copy the sources, and switch to a cache that holds only the browser's runtime."""
    source_directory = find_source_directory()
    book_directory = temporary_directory / "book"
    book_directory.mkdir()
    for name in [*SOURCE_ENTRIES, "index.md"]:
        if (source_directory / name).exists():
            (source_directory / name).copy_into(book_directory)

    time_python(book_directory, *BUILD_ARGUMENTS, "--only", "index")  # fetches the runtime
    shutil.copytree(get_cache_directory("runtimes"), temporary_directory / "cache/runtimes")
    os.environ["CONDMEAN_CACHE"] = str(temporary_directory / "cache")
    return book_directory


def rank_pages_by_time(book_directory: Path, build_log: str) -> list[Path]:
    """Return the Markdown pages that a build ran, fastest first."""
    seconds_by_name = dict(re.findall(r"ran (\S+) in (\S+) s", build_log))
    seconds_by_path = {}
    for page in list_pages(book_directory):
        if page.name in seconds_by_name and page.path and page.path.suffix == ".md":
            seconds_by_path[page.path] = float(seconds_by_name[page.name])
    return sorted(seconds_by_path, key=seconds_by_path.__getitem__)


def time_serial_build(book_directory: Path) -> float:
    """Return the seconds that a cold build takes when MyST-NB executes the pages."""
    config_path = book_directory / "_config.yml"
    config = yaml.safe_load(config_path.read_bytes())
    config["execute"] = KERNEL_SETTINGS
    # A kernel gives no value for an {eval} that follows a cell ending in a semicolon.
    config["sphinx"]["config"]["suppress_warnings"] = ["myst.domains", "mystnb.eval"]
    config_path.write_text(yaml.safe_dump(config))
    seconds, _ = time_python(book_directory, "-c", SERIAL_SCRIPT)
    return seconds


def wait_for_build(server: subprocess.Popen[str]) -> None:
    """Read the output of ``condmean serve`` until a build has ended and the pages reload."""
    assert server.stdout is not None
    for line in server.stdout:
        if line.startswith("Serving"):
            return
        if line.startswith("The build had"):
            break
    sys.exit("The build failed.")


def time_edit(server: subprocess.Popen[str], path: Path, addition: str) -> float:
    """Insert a block after a page's title, and return the seconds until the site has it."""
    text = re.sub(r"(?m)^# .*\n", rf"\g<0>\n{addition}\n", path.read_text("utf-8"), count=1)
    time.sleep(IDLE_SECONDS)
    start_time = time.perf_counter()
    path.write_text(text, "utf-8")
    wait_for_build(server)
    return time.perf_counter() - start_time


def print_row(task: str, seconds: float) -> None:
    """Print one row of the Markdown table."""
    print(f"| {task} | {seconds:.1f} |", flush=True)


def time_rebuilds(book_directory: Path, ranked_paths: list[Path]) -> None:
    """Print the time that ``condmean serve`` takes after each kind of edit."""
    median_path = ranked_paths[len(ranked_paths) // 2]
    longest_path = max(ranked_paths, key=lambda path: path.stat().st_size)
    edits = [
        ("the text of a typical page", median_path, NEW_SENTENCE, REPEAT_COUNT),
        ("the text of the longest page", longest_path, NEW_SENTENCE, REPEAT_COUNT),
        ("a typical page to add a lemma, which renumbers others", median_path, NEW_LEMMA, 1),
        ("the code of a typical page", median_path, NEW_CELL, 1),
        ("the code of the slowest page", ranked_paths[-1], NEW_CELL, 1),
    ]
    command = [sys.executable, *SERVE_ARGUMENTS]
    with subprocess.Popen(command, cwd=book_directory, stdout=subprocess.PIPE, text=True) as server:
        try:
            wait_for_build(server)
            for description, path, addition, count in edits:
                seconds = [time_edit(server, path, addition) for _ in range(count)]
                print_row(f"After editing {description}", statistics.median(seconds))
        finally:
            server.terminate()


def run_benchmark(temporary_directory: Path, with_serial_build: bool) -> None:
    """Time each kind of build, and print the table."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    book_directory = copy_book(temporary_directory)
    time_python(book_directory, "-c", WARM_UP_SCRIPT)
    print("| Build | Seconds |\n|---|---|")
    cold_seconds, build_log = time_python(book_directory, *BUILD_ARGUMENTS)
    print_row("Cold", cold_seconds)
    time_rebuilds(book_directory, rank_pages_by_time(book_directory, build_log))
    if with_serial_build:
        print_row("Cold, by Jupyter Book's serial execution", time_serial_build(book_directory))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the book's builds.")
    parser.add_argument("--serial", action="store_true", help="also time Jupyter Book's execution")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory_name:
        run_benchmark(Path(directory_name), options.serial)
