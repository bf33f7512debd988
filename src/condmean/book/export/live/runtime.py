"""Make and cache what the browser runs: Pyodide with its packages, and the editor."""

from __future__ import annotations

import hashlib
import json
import sys
from pathlib import Path

from condmean.book.cache import compute_fingerprint, get_cache_directory
from condmean.book.export.live.wheel import build_wheel
from condmean.book.recipes import (
    RuntimeUnavailableError,
    compute_recipe_fingerprint,
    get_cache_entry,
    install_npm_packages,
    run_program,
)

RECIPE = Path(__file__).with_name("recipe")
PYODIDE: str = json.loads((RECIPE / "package.json").read_bytes())["dependencies"]["pyodide"]
WHEEL_PLATFORM = "pyemscripten_2026_0_wasm32"
PYTHON_VERSION = "3.14"


def get_runtime_directory() -> Path:
    """Return the cache entry with Pyodide, numpy, sympy and the editor, making it if needed."""

    def make_runtime(work_directory: Path) -> None:
        install_npm_packages(work_directory)
        pip_options = ["--require-hashes", "--no-deps", "--retries=1", "--dest=wheels"]
        pip_options += [f"--platform={WHEEL_PLATFORM}", f"--python-version={PYTHON_VERSION}"]
        pip_arguments = ["-m", "pip", "download", "-r", "wheels.txt", *pip_options]
        run_program(work_directory, sys.executable, *pip_arguments)
        run_program(work_directory, "node", "make.js")
        pyodide_directory = "node_modules/pyodide"
        run_program(work_directory, "node", "precompile.js", pyodide_directory, "repack_runtime")

    return get_cache_entry(RECIPE, compute_recipe_fingerprint(RECIPE), make_runtime)


def get_library_archive(runtime_directory: Path) -> Path:
    """Return condmean with its bytecode, which saves every start of Python compiling it."""
    wheel = build_wheel()

    def make_archive(work_directory: Path) -> None:
        (work_directory / "output").mkdir()
        (work_directory / "condmean.whl").write_bytes(wheel.content)
        arguments = ["precompile.js", str(runtime_directory), "repack_library"]
        run_program(work_directory, "node", *arguments)

    fingerprint = compute_fingerprint(runtime_directory.name, wheel.file_name)
    return get_cache_entry(RECIPE, fingerprint, make_archive) / "condmean.zip"


def get_matplotlib_archive(runtime_directory: Path) -> Path | None:
    """Return matplotlib as one archive of bytecode, if its wheels have been compiled."""
    wheel_directory = get_cache_directory("browser-matplotlib") / PYODIDE
    index_path = wheel_directory / "packages.json"
    if not index_path.is_file():
        return None

    def make_archive(work_directory: Path) -> None:
        (work_directory / "wheels").mkdir()
        (work_directory / "output").mkdir()
        for package in json.loads(index_path.read_bytes()):
            path = wheel_directory / package["file_name"]
            content = path.read_bytes()
            if hashlib.sha256(content).hexdigest() != package["sha256"]:
                raise RuntimeUnavailableError(f"the hash of {path} differs from {index_path.name}")
            (work_directory / "wheels" / path.name).write_bytes(content)
        arguments = ["precompile.js", str(runtime_directory), "repack_matplotlib"]
        run_program(work_directory, "node", *arguments)

    fingerprint = compute_fingerprint(runtime_directory.name, index_path.read_bytes())
    return get_cache_entry(RECIPE, fingerprint, make_archive) / "matplotlib.zip"
