"""The build's cache directories, and the fingerprints that invalidate their entries."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import sys
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs

BOOK_PACKAGE_DIRECTORY = Path(__file__).parent
LIBRARY_DIRECTORY = BOOK_PACKAGE_DIRECTORY.parent
FINGERPRINT_LENGTH = 24
MAX_UNUSED_SECONDS = 14 * 24 * 3600
NUMERICAL_PACKAGES = ("numpy", "sympy", "mpmath", "matplotlib", "scipy", "numba")


def get_cache_directory(name: str) -> Path:
    """Return the subdirectory ``name`` of ``CONDMEAN_CACHE`` or of the user's cache."""
    root = os.environ.get("CONDMEAN_CACHE") or platformdirs.user_cache_dir("condmean")
    directory = Path(root).resolve() / name
    directory.mkdir(parents=True, exist_ok=True)
    return directory


def evict_unused_entries(directory: Path) -> None:
    """Delete the entries of a cache directory that are older than ``MAX_UNUSED_SECONDS``."""
    for path in directory.glob("[0-9a-f]" * FINGERPRINT_LENGTH + "*"):
        with suppress(OSError):  # a concurrent build may delete the entry first
            if time.time() - path.stat().st_mtime <= MAX_UNUSED_SECONDS:
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def compute_fingerprint(*values: object) -> str:
    """Return a short hash of ``values``, which are serialised as JSON or else by ``str``."""
    serialized = json.dumps(values, default=str)
    return hashlib.sha256(serialized.encode()).hexdigest()[:FINGERPRINT_LENGTH]


def _hash_package_files(directory: Path, excluded_name: str = "") -> list[tuple[str, str]]:
    """Return the path and hash of each file, except under the subdirectory ``excluded_name``."""
    hashes = []
    for path in sorted(directory.rglob("*")):
        relative_path = path.relative_to(directory)
        is_excluded = (
            relative_path.parts[0] == excluded_name or "__pycache__" in relative_path.parts
        )
        if not is_excluded and path.is_file():
            hashes.append((relative_path.as_posix(), hashlib.sha256(path.read_bytes()).hexdigest()))
    return hashes


@cache
def compute_library_fingerprint() -> str:
    """Return the fingerprint of the code that a worker loads before it runs a page."""
    return compute_fingerprint(
        _hash_package_files(LIBRARY_DIRECTORY, excluded_name="book"),
        _hash_package_files(BOOK_PACKAGE_DIRECTORY / "execution"),
        [version(name) for name in NUMERICAL_PACKAGES],
        sys.version,
    )


def compute_code_fingerprint() -> str:
    """Return the fingerprint of the library and the build code together."""
    build_hashes = _hash_package_files(BOOK_PACKAGE_DIRECTORY, excluded_name="source")
    return compute_fingerprint(compute_library_fingerprint(), build_hashes)
