"""Build a site in the cache, and publish it only if the build has no error."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from condmean.book.build.diagnostics import format_errors
from condmean.book.build.progress import ProgressDisplay
from condmean.book.build.safeguards import (
    NOTEBOOKS_RECORD_NAME,
    SITE_MANIFEST_NAME,
    SITE_RECORD_NAME,
    encode_record,
    validate_output_directory,
)
from condmean.book.build.sphinx_runner import run_sphinx
from condmean.book.cache import (
    compute_code_fingerprint,
    compute_fingerprint,
    evict_unused_entries,
    get_cache_directory,
)
from condmean.book.editions.edition import Edition
from condmean.book.editions.staging import list_solution_files, stage_sources
from condmean.book.export.notebooks.files import export_notebooks
from condmean.book.export.pdf.problem_sheets import typeset_problem_sheets
from condmean.book.export.pdf.typesetting import PDF_FILENAME, require_tex, typeset_pdf
from condmean.book.managed_directory import ManagedDirectory
from condmean.book.pages import BookError, read_files


def build_site(
    edition: Edition, output_directory: Path, progress: ProgressDisplay, with_pdf: bool = False
) -> None:
    """Build ``edition`` and publish it in ``output_directory``."""
    validate_output_directory(edition, output_directory)
    site = ManagedDirectory(output_directory, SITE_MANIFEST_NAME)
    _reject_conflicts([site.find_conflict("index.html")])  # before minutes are spent on the build
    with _build_in_cache(edition, output_directory, progress, with_pdf) as html_directory:
        validate_output_directory(edition, output_directory)  # a concurrent build may have ended
        files = {SITE_RECORD_NAME: encode_record(edition)} | read_files(html_directory)
        publish_files(files, output_directory)


def build_notebooks(
    edition: Edition, output_directory: Path, progress: ProgressDisplay
) -> list[Path]:
    """Export the edition's notebooks, and return the user's modified copies that were kept."""
    with _build_in_cache(edition, output_directory, progress, with_pdf=False) as html_directory:
        kept_paths = export_notebooks(html_directory, edition.pages, output_directory)
        record_path = output_directory / NOTEBOOKS_RECORD_NAME
        record_path.unlink(missing_ok=True)  # so that no link is followed
        record_path.write_bytes(encode_record(edition))
    return kept_paths


def publish_files(files: dict[str, bytes], output_directory: Path) -> None:
    """Replace the site in ``output_directory``, or raise if that would destroy a user's file."""
    site = ManagedDirectory(output_directory, SITE_MANIFEST_NAME)
    _reject_conflicts(site.find_conflicts(files).values())
    site.update(files, conflicts={})


def _reject_conflicts(conflicts: Iterable[Path | None]) -> None:
    """Raise if any of ``conflicts`` is a path."""
    paths = sorted({path for path in conflicts if path})
    if paths:
        others = f", and so would {len(paths) - 1} more" if len(paths) > 1 else ""
        raise BookError(
            f"{paths[0]} was not made by condmean, or has been changed since, and would be "
            f"lost{others}. Move it, or choose another directory with --output"
        )


@contextmanager
def _build_in_cache(
    edition: Edition, output_directory: Path, progress: ProgressDisplay, with_pdf: bool
) -> Iterator[Path]:
    """Yield the directory of the built site. Builds for one output directory hold one lock."""
    settings = edition.get_sphinx_settings()
    if with_pdf:
        require_tex()
        settings |= {"condmean_pdf": True, "condmean_figure_formats": ["svg", "pdf"]}
    build_directory = get_cache_directory("builds") / compute_fingerprint(output_directory)
    with FileLock(build_directory.with_suffix(".lock")):
        _prepare_build_directory(build_directory, edition, with_pdf)
        source_directory = edition.source_directory
        if edition.needs_staging:
            source_directory = build_directory / "source"
            stage_sources(edition, source_directory)
            settings["condmean_solution_files"] = list_solution_files(edition, source_directory)

        html_directory = build_directory / "html"
        latex_directory = build_directory / "latex"
        messages = run_sphinx(source_directory, html_directory, settings, progress)
        if with_pdf and not messages:
            settings["condmean_reuse_doctrees"] = True  # the PDF shows the site's outputs
            messages = run_sphinx(source_directory, latex_directory, settings, progress)
        if messages:
            raise BookError(*format_errors(messages, source_directory, edition))
        if with_pdf:
            shutil.copyfile(typeset_pdf(latex_directory), html_directory / PDF_FILENAME)
            typeset_problem_sheets(edition, latex_directory, html_directory)
        yield html_directory
    evict_unused_entries(get_cache_directory("builds"))
    evict_unused_entries(get_cache_directory("outputs"))


def _prepare_build_directory(build_directory: Path, edition: Edition, with_pdf: bool) -> None:
    """Empty the directory, unless its last build had the same edition and the same code."""
    static_names = sorted(read_files(edition.source_directory / "_static"))  # Sphinx deletes none
    fingerprint = compute_fingerprint(edition, with_pdf, static_names, compute_code_fingerprint())
    stamp_path = build_directory / fingerprint
    if not stamp_path.exists():
        if build_directory.exists():
            shutil.rmtree(build_directory)
        build_directory.mkdir()
    stamp_path.touch()
    build_directory.touch()  # postpones its eviction
