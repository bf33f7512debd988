"""Put the scripts, Python and the manifest into the site.

Only ``live.js``, ``live.css`` and the JSON files keep their names. Every other path contains a
hash of its contents, so a browser's cache cannot mix two versions.
"""

from __future__ import annotations

import json
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util import logging

from condmean.book.cache import compute_fingerprint
from condmean.book.export.live.page_data import get_page_data
from condmean.book.export.live.runtime import (
    PYODIDE,
    get_library_archive,
    get_matplotlib_archive,
    get_runtime_directory,
)
from condmean.book.export.live.wheel import build_wheel
from condmean.book.extension import sphinx_compat
from condmean.book.recipes import RuntimeUnavailableError

logger = logging.getLogger(__name__)

LIVE_DIRECTORY = "_static/live"
STATIC_DIRECTORY = Path(__file__).with_name("static")
DISTRIBUTION_URL = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE}/full/"


@cache
def compute_live_version() -> str:
    """Return the hash of the scripts and the library. A page runs only with its own version."""
    return compute_fingerprint(_read_static_files(), build_wheel().file_name)[:12]


def install_scripts(app: Sphinx) -> None:
    """Write the scripts and the wheel before the pages, whose links carry their checksums."""
    if app.builder.format != "html":
        return
    app_directory = f"app-{compute_live_version()}"
    wheel = build_wheel()
    files = {wheel.file_name: wheel.content}
    for name, content in _read_static_files().items():
        files[name.replace("app/", f"{app_directory}/", 1)] = content
    for name, content in files.items():
        path = Path(app.outdir, LIVE_DIRECTORY, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def install_runtime(app: Sphinx, error: Exception | None) -> None:
    """Copy Python into the site, write the manifest, and delete what it no longer names."""
    if error or app.builder.format != "html":
        return
    directory = Path(app.outdir, LIVE_DIRECTORY)
    distribution_url = os.environ.get("CONDMEAN_PYODIDE_URL", app.config.condmean_pyodide_url)
    distribution_url = distribution_url.rstrip("/") + "/"
    runtime, matplotlib = _copy_runtime(directory, distribution_url)
    pages, progress_page = _describe_pages(app)
    app_directory = f"app-{compute_live_version()}/"
    library = f"{app_directory}condmean.zip"
    (directory / library).write_bytes(_read_library(has_runtime=runtime is not None))
    manifest = {
        "version": compute_live_version(),
        "app": app_directory,
        "library": library,
        "runtime": runtime,
        "matplotlib": matplotlib,
        "distribution": distribution_url,
        "pages": [page["name"] for page in pages],
        "progressPage": progress_page,
    }
    (directory / "manifest.json").write_text(json.dumps(manifest, indent=1))
    (directory / "exercises.json").write_text(json.dumps(pages))

    used_names = {"live.js", "live.css", "manifest.json", "exercises.json", build_wheel().file_name}
    used_names |= {path.rstrip("/") for path in (app_directory, runtime, matplotlib) if path}
    for path in directory.iterdir():
        if path.name in used_names:
            continue
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _read_static_files() -> dict[str, bytes]:
    """Return the scripts and the style sheet, by their path under ``static``."""
    paths = sorted(path for path in STATIC_DIRECTORY.rglob("*") if path.suffix in (".js", ".css"))
    return {path.relative_to(STATIC_DIRECTORY).as_posix(): path.read_bytes() for path in paths}


def _read_library(has_runtime: bool) -> bytes:
    """Return the archive of condmean for the browser, with bytecode if that can be compiled."""
    if has_runtime:
        with suppress(RuntimeUnavailableError):  # a cached runtime may have outlived Node.js
            return get_library_archive(get_runtime_directory()).read_bytes()
    return build_wheel().content


def _copy_runtime(directory: Path, distribution_url: str) -> tuple[str | None, str | None]:
    """Copy the runtime and matplotlib, and return their paths, or None for one that is absent."""
    try:
        cached_runtime = get_runtime_directory()
    except RuntimeUnavailableError as cause:
        logger.info(
            "Python for the browser is not in this site, because %s\n"
            "Cells will still run, but in a plain text box, and readers will download Python "
            "from %s\nTo include it, install Node.js 26 with npm, go online, and rebuild.",
            cause,
            distribution_url,
        )
        return None, None
    runtime = f"runtime-{cached_runtime.name[:12]}/"
    for path in cached_runtime.iterdir():
        _copy_if_missing(path, directory / runtime / path.name)

    try:
        archive = get_matplotlib_archive(cached_runtime)
    except RuntimeUnavailableError as cause:
        logger.info(
            "matplotlib for the browser is not in this site, because %s\n"
            "Readers will download it from %s\nTo include it, run `make browser-matplotlib`.",
            cause,
            distribution_url,
        )
        return runtime, None
    if archive is None:
        return runtime, None
    matplotlib = f"matplotlib-{archive.parent.name[:12]}.zip"
    _copy_if_missing(archive, directory / matplotlib)
    return runtime, matplotlib


def _copy_if_missing(source: Path, target: Path) -> None:
    """Copy a file whose path identifies its contents, unless a complete copy is there."""
    if not target.exists() or target.stat().st_size != source.stat().st_size:
        target.parent.mkdir(exist_ok=True)
        shutil.copyfile(source, target)


def _describe_pages(app: Sphinx) -> tuple[list[dict[str, object]], str | None]:
    """Return the live pages with their exercises, in order, and the progress page's name."""
    pages: list[dict[str, object]] = []
    progress_page = None
    for name, number in app.config.condmean_chapters.items():
        data = get_page_data(app.env, name)
        if data is None or data.is_marking_page:
            continue
        if data.is_progress_page:
            progress_page = name
            continue
        exercise_numbers = sphinx_compat.get_element_numbers(app.env, name)
        exercises = []
        for exercise in data.exercises:
            title = f"Exercise {exercise_numbers.get(exercise.label, '')} {exercise.title}"
            exercises.append(exercise.to_json() | {"title": " ".join(title.split())})
        page_title = app.env.titles[name].astext()
        pages.append(
            {
                "name": name,
                "url": app.builder.get_target_uri(name),
                "title": f"{number}. {page_title}" if number else page_title,
                "exercises": exercises,
            }
        )
    return pages, progress_page
