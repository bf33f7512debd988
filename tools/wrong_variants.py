"""Show that each check can fail: run the cells tagged wrong-variant, whose claims are false.

Usage: python -m tools.wrong_variants [PAGE ...]
"""

import argparse
import sys
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from nbformat import NotebookNode

from condmean.book.editions.outline import read_outline
from condmean.book.extension.calls import ImportTracker
from condmean.book.extension.claim_index import RESULT_KINDS, ClaimIndex
from condmean.book.extension.extraction import parse_checked_labels
from condmean.book.extension.lint import CHECK_FUNCTIONS
from condmean.book.pages import (
    BookError,
    Page,
    find_source_directory,
    format_location,
    get_tags,
    iterate_cells,
    list_pages,
    read_notebook,
    select_pages,
)
from tools.cells import Cell, Namespace, call_in_fork, execute_cell, preload_libraries

VARIANT_TAG = "wrong-variant"
SKIPPED_TAGS = {"figure", "skip-execution"}
NON_CHECK_TAGS = {VARIANT_TAG, "illustration", "marking", "raises-exception"}

type LocatedCell = tuple[str, NotebookNode]  # "FILE:LINE" and a code cell


def read_code_cells(page: Page) -> list[LocatedCell]:
    """Return a page's code cells, including its wrong variants."""
    if page.path is None:
        return []
    notebook = read_notebook(page.path, keep_wrong_variants=True)
    return [
        (format_location(page.path, line), cell)
        for cell, line in iterate_cells(notebook)
        if cell.cell_type == "code"
    ]


def count_variants(cells: list[LocatedCell]) -> int:
    """Return the number of wrong variants among ``cells``."""
    return sum(VARIANT_TAG in get_tags(cell) for _, cell in cells)


def find_missing_variants(cells: list[LocatedCell], index: ClaimIndex) -> Iterator[str]:
    """Report each check of a result, or of its steps or equations, that no variant follows."""
    imports = ImportTracker()
    end_of_page = ("", NotebookNode(metadata={}))
    for (location, cell), (_, next_cell) in pairwise([*cells, end_of_page]):
        is_check = CHECK_FUNCTIONS.intersection(imports.find_library_names(cell.source))
        if not is_check or NON_CHECK_TAGS & get_tags(cell) or VARIANT_TAG in get_tags(next_cell):
            continue
        for label in parse_checked_labels(cell.metadata):
            statement = index.find_statement(label)
            if statement and statement.kind in RESULT_KINDS:
                yield f"{location}: the check of {label} needs a {VARIANT_TAG} cell after it"
                break


def run_variants(cells: list[LocatedCell]) -> list[str]:
    """Run a page up to its last variant, and report each variant that does not raise CheckFailed.

    Figures are skipped. Each variant runs in a forked process, so it cannot change the page's
    variables or ``rng``.
    """
    errors = []
    namespace: Namespace = {"__name__": "__main__"}
    last_index = max(i for i, (_, cell) in enumerate(cells) if VARIANT_TAG in get_tags(cell))
    for location, cell in cells[: last_index + 1]:
        tags = get_tags(cell)
        if VARIANT_TAG in tags:
            error = call_in_fork(partial(_run_variant, namespace), cell.source)
            if error is None:
                errors.append(f"{location}: Python crashed in the wrong variant")
            elif error:
                errors.append(f"{location}: {error}")
        elif not SKIPPED_TAGS & tags:
            failure = execute_cell(Cell(cell.source, list(tags)), namespace)
            if failure:
                errors.append(f"{location}: {failure.error_name}: {failure.message}")
                break
    return errors


def _run_variant(namespace: Namespace, source: str) -> str:
    """Return an error message, or "" if the variant raises CheckFailed."""
    failure = execute_cell(Cell(source, []), namespace)
    if failure is None:
        return "the check accepts this false claim. Give it cases that tell the claims apart"
    if failure.error_name != "CheckFailed":
        return f"expected CheckFailed, got {failure.error_name}: {failure.message}"
    return ""


def build_claim_index(pages: list[Page]) -> ClaimIndex:
    """Index the claims of ``pages`` from their sources."""
    index = ClaimIndex([])
    for page in pages:
        index.entries += read_outline(page)
    return index


def check_page(page: Page, index: ClaimIndex) -> list[str]:
    """Return the errors in a page's variants. A page that has none is exempt."""
    cells = read_code_cells(page)
    if count_variants(cells) == 0:
        return []
    errors = call_in_fork(run_variants, cells)
    if errors is None:
        errors = [f"{page.path}: Python crashed"]
    return [*errors, *find_missing_variants(cells, index)]


def main() -> None:
    """Check the pages named on the command line, and exit with status 1 on any error."""
    parser = argparse.ArgumentParser(prog="python -m tools.wrong_variants", description=__doc__)
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="default: every page")
    names = parser.parse_args().pages
    try:
        pages = list_pages(find_source_directory())
        selected_pages = select_pages(pages, names) if names else pages
        variant_count = sum(count_variants(read_code_cells(page)) for page in selected_pages)
    except BookError as error:
        sys.exit(f"error: {error}")
    preload_libraries()
    index = build_claim_index(pages)
    errors = []
    for page in selected_pages:
        errors += check_page(page, index)
    print(*errors, f"wrong variants: {variant_count}, errors: {len(errors)}", sep="\n")
    sys.exit(1 if errors else 0)


if __name__ == "__main__":
    main()
