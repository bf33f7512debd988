"""The ``condmean`` command.

Its imports are lazy, because every worker process imports the command's script again.
"""

from __future__ import annotations

import argparse
import gc
import os
import sys
import threading
import time
from pathlib import Path

lazy from condmean._version import __version__
lazy from condmean.book.build import watching
lazy from condmean.book.build.progress import ProgressDisplay
lazy from condmean.book.build.safeguards import validate_default_edition
lazy from condmean.book.build.site import build_notebooks, build_site
lazy from condmean.book.cache import compute_library_fingerprint, get_cache_directory
lazy from condmean.book.editions.course import BUILTIN_COURSES
lazy from condmean.book.editions.edition import Edition, create_edition
lazy from condmean.book.execution import dependencies
lazy from condmean.book.execution.processes import start_worker_context
lazy from condmean.book.pages import BookError, find_source_directory
lazy from condmean.book.server import SiteServer, create_server

SITE_DIRECTORY = Path("_build/site")
PREVIEW_DIRECTORY = Path("_build/preview")
INTERRUPTED_EXIT_STATUS = 130
# Sphinx allocates millions of long-lived nodes, so a build collects only the youngest objects.
GC_THRESHOLDS = (500_000, 1000, 1000)


def main(arguments: list[str] | None = None) -> None:
    """Run the command in ``arguments``, or else in ``sys.argv``."""
    options = create_parser().parse_args(arguments)
    previous_thresholds = gc.get_threshold()
    gc.set_threshold(*GC_THRESHOLDS)
    try:
        options.run_command(options)
    except (BookError, OSError) as error:
        print(f"condmean stopped with {_print_errors(error)}.", file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED_EXIT_STATUS)
    finally:
        gc.set_threshold(*previous_thresholds)
        gc.freeze()  # otherwise Python spends most of a second collecting doctrees at exit


def _print_errors(error: BookError | OSError) -> str:
    """Print every message of ``error``, and return their number as in "2 errors"."""
    messages = error.args
    if isinstance(error, OSError):
        messages = (f"{error.filename}: {error.strerror}" if error.filename else str(error),)
    for message in messages:
        indented_message = message.replace("\n", "\n    ")
        print(f"error: {indented_message}", file=sys.stderr)
    return "1 error" if len(messages) == 1 else f"{len(messages)} errors"


def _prepare_build(options: argparse.Namespace, output_directory: Path) -> Edition:
    """Start loading the workers' libraries, and return the edition that ``options`` select."""
    compute_library_fingerprint()  # cached now, so that it is never newer than the loaded code
    start_worker_context()
    source_directory = find_source_directory(options.source)
    if options.course is None and options.edition is None:
        validate_default_edition(source_directory, output_directory)
    return create_edition(source_directory, options.edition, options.course, options.only)


def _get_output_directory(options: argparse.Namespace) -> Path:
    """Return ``--output``, or else the default directory for a site or for a preview."""
    default_directory = PREVIEW_DIRECTORY if options.only else SITE_DIRECTORY
    return Path(options.output or default_directory).resolve()


def _run_build(options: argparse.Namespace) -> None:
    """Run ``condmean build``."""
    output_directory = _get_output_directory(options)
    dependencies.invalidate_untracked_inputs()
    edition = _prepare_build(options, output_directory)
    _build_edition(edition, options, ProgressDisplay(options.verbose))


def _build_edition(
    edition: Edition, options: argparse.Namespace, progress: ProgressDisplay
) -> None:
    """Build and publish a site, and say where it is."""
    output_directory = _get_output_directory(options)
    with progress:
        build_site(edition, output_directory, progress, options.pdf)
    print(edition.describe_solutions())
    print(f"The book is at {output_directory / 'index.html'}", flush=True)


def _run_serve(options: argparse.Namespace) -> None:
    """Run ``condmean serve``. The port is bound first, so that a busy one fails at once."""
    with create_server(_get_output_directory(options), options.port) as server:
        code_inputs = watching.list_code_inputs()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            _watch_sources(options, server, code_inputs)
        finally:
            server.shutdown()
    print("The code of condmean has changed. Restarting...", flush=True)
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def _watch_sources(
    options: argparse.Namespace, server: SiteServer, code_inputs: list[dependencies.Dependency]
) -> None:
    """Build, and build again after each change, until the package's own code changes."""
    output_directory = _get_output_directory(options)
    edition = _prepare_build(options, output_directory)
    server.reload_pages()
    page_inputs: list[dependencies.Dependency] = []
    changed_paths: set[str] = set()
    while dependencies.is_up_to_date(code_inputs):
        start_time = time.perf_counter()
        source_inputs = watching.list_source_inputs(edition)
        progress = ProgressDisplay(options.verbose)
        try:
            edition = _prepare_build(options, output_directory)
            known_paths = {item.path for item in source_inputs}
            new_inputs = watching.list_source_inputs(edition)
            source_inputs += [item for item in new_inputs if item.path not in known_paths]
            _build_edition(edition, options, progress)
            server.reload_pages()
            status = f"Built in {time.perf_counter() - start_time:.1f} s."
        except (BookError, OSError) as error:
            status = f"The build had {_print_errors(error)}, so the site is unchanged."
            if options.course and Path(options.course).is_file():  # it may name a missing file
                directory = Path(options.course).absolute().parent
                source_inputs.append(dependencies.create_dependency("listing", directory))
        url = f"http://127.0.0.1:{server.server_port}/"
        print(f"{status}\nServing it at {url} and watching for changes (Ctrl-C stops)", flush=True)

        page_inputs = watching.select_watched_inputs(
            progress.inputs or page_inputs, get_cache_directory("builds")
        )
        # A cell may rewrite the file that caused this build. That must not cause another.
        page_inputs = [
            dependencies.create_dependency(item.access, item.path)
            if item.path in changed_paths or not progress.inputs
            else item
            for item in page_inputs
        ]
        gc.collect()  # while nobody waits for a build
        changes = watching.wait_for_change(source_inputs + page_inputs + code_inputs)
        changed_paths = {item.path for item in changes}
        if changed_paths - {item.path for item in source_inputs}:
            dependencies.invalidate_untracked_inputs()


def _run_notebooks(options: argparse.Namespace) -> None:
    """Run ``condmean notebooks``."""
    output_directory = options.directory.resolve()
    dependencies.invalidate_untracked_inputs()
    edition = _prepare_build(options, output_directory)
    with ProgressDisplay(options.verbose) as progress:
        kept_paths = build_notebooks(edition, output_directory, progress)
    print(edition.describe_solutions())
    print(f"The notebooks are in {output_directory}")
    for path in kept_paths:
        print(f"Kept your own {path.name}. For a fresh copy, rename it and run this again.")
    if kept_paths and edition.is_student:
        print("A kept file is unchanged, so it still has any solutions that it had.")


def _run_course(options: argparse.Namespace) -> None:
    """Run ``condmean course``."""
    try:
        with options.file.open("xb") as file:
            file.write(BUILTIN_COURSES[options.name].read_bytes())
    except FileExistsError:
        raise BookError(f"{options.file} already exists. Choose another file name") from None
    print(f"Edit {options.file}, then run: condmean build --course {options.file}")


def create_parser() -> argparse.ArgumentParser:
    """Return the parser of the command line."""
    parser = argparse.ArgumentParser(
        prog="condmean", description="Inferring the Conditional Mean: an executable companion."
    )
    parser.add_argument("--version", action="version", version=f"condmean {__version__}")
    commands = parser.add_subparsers(required=True, title="commands")

    build = commands.add_parser("build", help="run every check and build the site")
    _add_edition_options(build)
    _add_site_options(build)
    build.set_defaults(run_command=_run_build)

    serve = commands.add_parser("serve", help="serve the site, and rebuild it after each edit")
    _add_edition_options(serve)
    _add_site_options(serve)
    serve.add_argument("--port", type=int, help="default: 8000, or any free port if that is busy")
    serve.set_defaults(run_command=_run_serve)

    notebooks = commands.add_parser("notebooks", help="write the chapters as Jupyter notebooks")
    notebooks.add_argument("directory", type=Path, metavar="DIR", help="changed copies are kept")
    _add_edition_options(notebooks)
    notebooks.set_defaults(run_command=_run_notebooks, only=None)

    course = commands.add_parser("course", help="copy a built-in course's settings, to edit")
    course.add_argument("name", choices=["markov", "paper"])
    course.add_argument("file", type=Path, metavar="FILE", help="a new file, such as course.toml")
    course.set_defaults(run_command=_run_course)
    return parser


def _add_edition_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of every command that builds."""
    parser.add_argument(
        "--edition",
        choices=["full", "student"],
        help="include every solution, or only those that a course releases "
        "(default: student with --course, and otherwise full)",
    )
    parser.add_argument("--course", metavar="FILE", help="a course's settings, or markov or paper")
    parser.add_argument("--source", type=Path, metavar="DIR", help="a checkout of the book")
    parser.add_argument("-v", "--verbose", action="store_true", help="show Sphinx's log")


def _add_site_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of the commands that write a site."""
    parser.add_argument("--pdf", action="store_true", help="add the book as a PDF (needs TeX)")
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help=f"default: {SITE_DIRECTORY}, or {PREVIEW_DIRECTORY} with --only",
    )
    parser.add_argument(
        "--only",
        nargs="+",
        action="extend",
        metavar="PAGE",
        help="preview these pages, by number or name, as in --only 3 markov/chains",
    )
