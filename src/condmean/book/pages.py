"""Find the book's sources, list its pages, and read a page as a notebook."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from functools import wraps
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

import nbformat
import yaml
from myst_nb.core.read import read_myst_markdown_notebook
from nbformat import NotebookNode
from sphinx_external_toc.parsing import MalformedError, parse_toc_yaml

PACKAGED_SOURCE_DIRECTORY = Path(__file__).parent / "source"  # exists only in a wheel
PAGE_SUFFIXES = (".md", ".ipynb")
FRONT_MATTER_PATTERN = re.compile(r"---+[ \t]*\n(.*?)\n---+[ \t]*$", re.DOTALL | re.MULTILINE)
# MyST-NB reports line m of cell n of an .ipynb file as line n * LINES_PER_CELL + m + 1.
LINES_PER_CELL = 10_000
SOURCE_MAP_OFFSET = 2  # MyST-NB adds this to a cell's entry in source_map, to get its first line
HIDING_TAGS = frozenset({"remove-cell", "remove-input"})  # the site lacks such a cell's code
WRONG_VARIANT_TAG = "wrong-variant"


class BookError(Exception):
    """One or more errors that the user can fix. Each argument is one message."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class Page(NamedTuple):
    """An entry of ``_toc.yml``."""

    name: str  # such as "chapters/markov/chains"
    path: Path | None  # None if the file is missing
    number: int | str | None  # "S1" for a supplementary chapter; None if unnumbered

    @property
    def basename(self) -> str:
        """The name without its directories."""
        return self.name.rpartition("/")[2]


def find_source_directory(requested_directory: Path | None = None) -> Path:
    """Return ``requested_directory``, the enclosing checkout, or else the installed book."""
    if requested_directory is not None:
        if not (requested_directory / "_toc.yml").is_file():
            raise BookError(f"--source must hold the book's _toc.yml, got {requested_directory}")
        return requested_directory.resolve()
    working_directory = Path.cwd()
    editable_checkout = Path(__file__).parents[3]
    candidates = [working_directory, *working_directory.parents]
    for directory in [*candidates, PACKAGED_SOURCE_DIRECTORY, editable_checkout]:
        config_path = directory / "_config.yml"
        if config_path.is_file() and b"condmean.book" in config_path.read_bytes():
            return directory
    raise BookError(
        "this installation of condmean has no chapters. "
        "Run the command in a checkout of the book, or install the package from one"
    )


def list_pages(source_directory: Path) -> list[Page]:
    """Return the pages of ``_toc.yml`` in reading order, starting with the root page."""
    toc_path = source_directory / "_toc.yml"
    try:
        toc = parse_toc_yaml(toc_path)
    except (MalformedError, yaml.YAMLError) as error:
        raise BookError(f"{toc_path} is not a valid table of contents: {error}") from error
    chapter_numbers = count(1)

    def walk_toc(entry: str, is_numbered: bool) -> Iterator[Page]:
        name = strip_page_suffix(entry)
        path = _find_page_file(source_directory, name)
        number = None
        if is_numbered:
            number = _read_supplement_number(path) or next(chapter_numbers)
        yield Page(name, path, number)
        for part in toc[entry].subtrees:
            for child in part.files():
                yield from walk_toc(child, bool(part.numbered))

    pages = list(walk_toc(toc.root.docname, is_numbered=False))
    _validate_unique_numbers(pages)
    return pages


def _find_page_file(source_directory: Path, name: str) -> Path | None:
    """Return the page's file in either format, or None."""
    for suffix in PAGE_SUFFIXES:
        path = source_directory / f"{name}{suffix}"
        if path.is_file():
            return path
    return None


def _read_supplement_number(path: Path | None) -> str | None:
    """Return the ``number`` in a page's metadata, such as "S1", or None if it has none."""
    if path is None:
        return None
    try:
        text = path.read_text("utf-8-sig")
        if path.suffix == ".ipynb":
            number = json.loads(text)["metadata"]["number"]
        elif front_matter := FRONT_MATTER_PATTERN.match(text):
            number = yaml.safe_load(front_matter[1])["number"]
        else:
            return None
    except ValueError, KeyError, TypeError, yaml.YAMLError:
        return None  # read_notebook reports a malformed page, if it is part of the build
    if not isinstance(number, str) or not re.fullmatch("S[1-9][0-9]*", number):
        raise BookError(f"{path}: number must be S1, S2, ..., got {number!r}")
    return number


def _validate_unique_numbers(pages: list[Page]) -> None:
    """Raise if two chapters have the same number."""
    page_by_number: dict[int | str | None, Page] = {}
    for page in pages:
        first_page = page_by_number.setdefault(page.number, page)
        if page.number is not None and first_page is not page:
            raise BookError(
                f"{page.path}: number {page.number} is also used by {first_page.path}. "
                "Choose an unused number"
            )


def strip_page_suffix(name: str) -> str:
    """Return a page name without ``.md`` or ``.ipynb``."""
    return name.removesuffix(".md").removesuffix(".ipynb")


def matches_page_name(name: str, query: str) -> bool:
    """Return whether ``query`` is the last components of the page name ``name``."""
    return f"/{name}".endswith(f"/{query}")


def find_pages(pages: list[Page], query: str) -> list[Page]:
    """Return the pages whose number, name or file is ``query``, ignoring case."""
    name = strip_page_suffix(query.strip().replace("\\", "/").lower()).removeprefix("./")
    matches = []
    for page in pages:
        is_number = page.number is not None and name.lstrip("0") == str(page.number).lower()
        is_file = page.path is not None and Path(query).resolve() == page.path.resolve()
        if is_number or is_file or matches_page_name(page.name.lower(), name):
            matches.append(page)
    return matches


def select_pages(pages: list[Page], queries: list[str]) -> list[Page]:
    """Return the pages that ``queries`` identify, in reading order. Each must match one page."""
    selected_pages = set()
    errors = []
    for query in queries:
        matches = find_pages(pages, query)
        if len(matches) != 1:
            names = ", ".join(page.name.removeprefix("chapters/") for page in matches or pages)
            errors.append(
                f"{query!r} matches {len(matches)} pages of this edition. "
                f"Give a chapter number, or one of: {names}"
            )
        elif matches[0].path is None and not matches[0].name.startswith("homework/"):  # generated
            errors.append(f"{matches[0].name} is in _toc.yml, but has no .md or .ipynb file")
        else:
            selected_pages.add(matches[0])
    if errors:
        raise BookError(*errors)
    return [page for page in pages if page in selected_pages]


def cache_by_content[Result](function: Callable[[Path], Result]) -> Callable[[Path], Result]:
    """Reuse the result for a page's file while its bytes are the same, as ``serve`` needs."""
    entries: dict[Path, tuple[bytes, Result]] = {}

    @wraps(function)
    def get_result(path: Path) -> Result:
        content = path.read_bytes()
        has_other_inputs = b"load:" in content  # a cell's option, which names a file of code
        if has_other_inputs or path not in entries or entries[path][0] != content:
            entries[path] = (content, function(path))
        return entries[path][1]

    return get_result


def read_files(directory: Path) -> dict[str, bytes]:
    """Return the content of every file under ``directory``, by relative POSIX path."""
    paths = sorted(filter(Path.is_file, directory.rglob("*")))
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def read_text(path: Path) -> str:
    """Return the text of a UTF-8 file, which may start with a byte order mark."""
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BookError(f"{path} is not UTF-8 text. Save it with that encoding") from error


def normalize_newlines(text: str) -> str:
    """Return ``text`` with a line feed in place of every other line ending."""
    return re.sub(r"\r\n?", "\n", text)


def parse_notebook(text: str, path: Path) -> NotebookNode:
    """Parse the text of the page at ``path``, in the format that its suffix names."""
    notebook: NotebookNode
    try:
        if path.suffix != ".ipynb":
            text = text if text.strip() else "+++"  # MyST-NB cannot parse an empty page
            notebook = read_myst_markdown_notebook(text, add_source_map=True, path=path)
            _correct_source_map(notebook, text)
            return notebook
        notebook = nbformat.reads(text, as_version=4)
    except Exception as error:  # the readers' exceptions have no common base class
        raise BookError(f"{path} cannot be read as a page: {error}") from error
    cell_numbers = range(1, len(notebook.cells) + 1)
    notebook.metadata.source_map = [number * LINES_PER_CELL for number in cell_numbers]
    return notebook


def _correct_source_map(notebook: NotebookNode, text: str) -> None:
    """Map each cell to the first line of its source. MyST-NB assumes one line before that."""
    lines = [line.strip() for line in text.splitlines()]
    source_map = notebook.metadata.source_map
    for index, (start, stop) in enumerate(pairwise([*source_map, len(lines)])):
        first_line = notebook.cells[index].source.partition("\n")[0].strip()
        line_number = start  # of its fence, if the code is loaded from another file
        if first_line in lines[start:stop]:
            line_number = lines.index(first_line, start) + 1
        source_map[index] = line_number - SOURCE_MAP_OFFSET


def iterate_cells(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, int]]:
    """Yield each cell of a parsed page, with the line at which its source starts."""
    for cell, entry in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        yield cell, entry + SOURCE_MAP_OFFSET


def read_notebook(path: Path, *, keep_wrong_variants: bool = False) -> NotebookNode:
    """Read a page in either format as an unexecuted notebook.

    Cells tagged ``wrong-variant`` exist only for the tests, and are dropped by default.
    """
    notebook = parse_notebook(read_text(path), path)
    if not keep_wrong_variants:
        for index in reversed(range(len(notebook.cells))):
            if WRONG_VARIANT_TAG in get_tags(notebook.cells[index]):
                del notebook.cells[index]
                del notebook.metadata.source_map[index]
    return notebook


def get_tags(cell: NotebookNode) -> set[str]:
    """Return a cell's tags in lower case, with hyphens for underscores and spaces."""
    tags = cell.metadata.get("tags") or []
    if isinstance(tags, str):  # as in ":tags: figure, solution"
        tags = re.split(r"[,\s]+", tags)
    return {re.sub(r"[_\s]+", "-", str(tag).strip().lower()) for tag in tags}


def add_tags(cell: NotebookNode, *tags: str) -> None:
    """Add ``tags`` to those of a cell."""
    cell.metadata.tags = sorted(get_tags(cell).union(tags))


def format_location(path: Path | str, line: int | None) -> str:
    """Format a line that MyST-NB reports as a location that the author can find.

    >>> format_location("chains.md", 12), format_location("lab.ipynb", 20_004)
    ('chains.md:12', 'lab.ipynb, cell 2, line 3')
    """
    if not line:
        return str(path)
    if not str(path).endswith(".ipynb"):
        return f"{path}:{line}"
    cell_number, offset = divmod(line, LINES_PER_CELL)
    cell_line = offset - 1
    if cell_number == 0:
        return str(path)
    if cell_line <= 1:
        return f"{path}, cell {cell_number}"
    return f"{path}, cell {cell_number}, line {cell_line}"
