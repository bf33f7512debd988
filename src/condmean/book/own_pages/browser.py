"""Decide which files an instructor's cells take to the browser, and which cells cannot run there.

A file is published only if a cell that the page shows reads it or names it.
"""

from __future__ import annotations

import ast
import builtins
import html
import os
import re
import sys
from pathlib import Path

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from condmean._runtime.magics import remove_ignored_magics
from condmean._runtime.names import find_names
from condmean.book.cache import LIBRARY_DIRECTORY
from condmean.book.editions.assets import has_hidden_content
from condmean.book.editions.cell_code import find_strings, parse_code, remove_magics
from condmean.book.editions.written_files import find_data_directory, find_named_outputs
from condmean.book.execution.dependencies import INSTALLATION_PREFIXES, Dependency
from condmean.book.execution.scheduler import ExecutionResult
from condmean.book.export.live.page_data import BROWSER_KEY, DataFiles
from condmean.book.extension import sphinx_compat
from condmean.book.extension.lint import record_advice
from condmean.book.pages import HIDING_TAGS, BookError, get_tags, iterate_cells, read_notebook

MAX_DATA_BYTES = 20_000_000  # for one page
BROWSER_PACKAGES = {"condmean", "numpy", "sympy", "mpmath", "matplotlib", "mpl_toolkits", "cycler"}
DESKTOP_MODULES = {"curses", "multiprocessing", "subprocess", "tkinter", "turtle", "webbrowser"}
BROWSER_MODULES = BROWSER_PACKAGES | (sys.stdlib_module_names - DESKTOP_MODULES)
BROWSER_BUILTINS = {*vars(builtins), "display"}
ANSWER_FILE_PATTERN = re.compile(r"(?i)(?<![a-z])(solutions?|solns?|answers|answer.?key)(?![a-z])")
OPAQUE_MAGIC_PATTERN = re.compile(r"(?m)^\s*%(run|pylab|store|load)\b")
HIDDEN_CAUSE = "it needs code that this page does not show"
WITHHELD_CAUSE = "it needs a file that is not published"


def plan_browser_cells(app: Sphinx, page: str, result: ExecutionResult) -> None:
    """Record the page's data files, and mark each cell that cannot run in the browser."""
    if page not in app.config.condmean_original_paths:
        return
    cells = iterate_cells(result.notebook)
    code_cells = [(cell, line) for cell, line in cells if cell.cell_type == "code"]
    if not code_cells:
        return
    planner = _Planner(app.env, page)
    for cell, line in code_cells:
        planner.add_cell(cell, line, result.cell_dependencies.get(line, []))
    app.env.metadata[page][BROWSER_KEY] = planner.data_files


def add_browser_notes(app: Sphinx, doctree: nodes.document) -> None:
    """Say below each cell that cannot run in the browser why it cannot."""
    for node in sphinx_compat.find_cell_nodes(doctree):
        cause = sphinx_compat.get_cell_metadata(node).get(BROWSER_KEY, {}).get("cause")
        if cause:
            text = f"This cell cannot run in the browser, because {html.escape(cause)}."
            if cause not in (HIDDEN_CAUSE, WITHHELD_CAUSE):
                text += " Download the notebook to run it."
            node += nodes.raw(
                "", f'<p class="live-static-note no-search">{text}</p>', format="html"
            )


class _Planner:
    """Follows the code cells of one page, which must be added in reading order."""

    def __init__(self, env: BuildEnvironment, page: str) -> None:
        self.env = env
        self.page_path = Path(env.config.condmean_original_paths[page])
        self.directory = self.page_path.parent.resolve()
        course_path = Path(env.config.condmean_course_path)
        self.course_directory = find_data_directory(self.page_path, course_path)
        self.is_withheld = page in env.config.condmean_withheld
        self.data_files = DataFiles(self.directory.relative_to(self.course_directory).as_posix())
        self.available_names = set(BROWSER_BUILTINS)
        self.missing_names: dict[str, str] = {}  # each with the cause for a cell that reads it
        self.opaque_cause: str | None = None  # for any other name, after a cell such as %run
        self.byte_count = 0
        try:
            original_cells = read_notebook(self.page_path).cells
        except BookError:
            original_cells = []
        self.output_paths = find_named_outputs(original_cells, self.directory)
        self.output_paths.update(env.config.condmean_solution_files)

    def add_cell(self, cell: NotebookNode, line: int, dependencies: list[Dependency]) -> None:
        """Publish the files of one cell, and mark it if it cannot run."""
        if get_tags(cell) & HIDING_TAGS:
            self._record_missing_names(cell.source, HIDDEN_CAUSE, kept_imports="")
            return
        code = remove_ignored_magics(cell.source)
        file_cause = self._publish_files(code, dependencies)
        own_cause = self._find_code_obstacle(code, dependencies) or file_cause
        cause = own_cause or self._find_missing_input(code)
        if cause is None:
            names = find_names(code)
            self.available_names |= names.binds
            for name in names.assigns:
                self.missing_names.pop(name, None)
            return

        imports = "" if file_cause else self._select_available_imports(code)
        cell.metadata[BROWSER_KEY] = {"cause": cause, "imports": imports}
        is_private = cause in (HIDDEN_CAUSE, WITHHELD_CAUSE)
        next_cause = cause if is_private else "it depends on an earlier cell that cannot"
        self._record_missing_names(code, next_cause, imports)
        if own_cause or cause == HIDDEN_CAUSE:
            message = f"the cell cannot run in the browser, because {cause}. The page says so"
            record_advice(self.env, line, message)

    def _record_missing_names(self, code: str, cause: str, kept_imports: str) -> None:
        """Record the names that the browser lacks because it does not run ``code``."""
        names = find_names(remove_magics(code))
        kept_names = find_names(kept_imports).binds | {"display"}
        reimported_names = {name for name, _ in names.imports} & self.available_names
        for name in names.binds - kept_names - reimported_names:
            self.missing_names[name] = cause
        self.available_names |= kept_names
        self.data_files.missing_names |= self.missing_names.keys()
        if "*" in names.binds - kept_names or OPAQUE_MAGIC_PATTERN.search(code):
            self.opaque_cause = cause

    def _find_missing_input(self, code: str) -> str | None:
        """Return the cause, if ``code`` reads a name that the browser lacks."""
        names = find_names(code)
        for name in sorted(names.reads):
            if name in self.missing_names:
                return self.missing_names[name]
        return self.opaque_cause if names.reads - names.binds - self.available_names else None

    def _find_code_obstacle(self, code: str, dependencies: list[Dependency]) -> str | None:
        """Return the cause, if ``code`` needs something that the browser's Python lacks."""
        if remove_magics(code) != code or "get_ipython" in find_names(code).reads:
            return "it uses a magic or a shell command of IPython"
        if modules := self._find_missing_modules(parse_code(code), set()):
            return f"it imports {', '.join(sorted(modules))}"
        if any(dependency.access == "untracked" for dependency in dependencies):
            return "it starts a program or opens a connection"
        if "input" in find_names(code).reads - self.available_names.difference(BROWSER_BUILTINS):
            return "it waits for typed input"
        return None

    def _find_missing_modules(self, tree: ast.AST, visited_paths: set[Path]) -> set[str]:
        """Return the modules that the browser lacks, following imports of modules of the course."""
        modules: set[str] = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                modules.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules.add(node.module.partition(".")[0])
        missing_modules = set()
        for module in modules - BROWSER_MODULES:
            paths = self._find_module_files(module)
            if not paths:
                missing_modules.add(module)
            for path in paths - visited_paths:
                visited_paths.add(path)
                module_tree = parse_code(path.read_text("utf-8-sig", "replace"))
                missing_modules |= self._find_missing_modules(module_tree, visited_paths)
        return missing_modules

    def _find_module_files(self, module: str) -> set[Path]:
        """Return the published files of the top-level module ``module``."""
        paths = {self.course_directory / name for name in self.data_files.site_paths}
        return {
            path
            for path in paths
            if path.suffix == ".py" and module in (path.stem, *path.parent.parts[-2:])
        }

    def _select_available_imports(self, code: str) -> str:
        """Return the imports of a cell that the browser can run in its place, for later cells."""
        statements = []
        for node in parse_code(code).body:
            is_import = isinstance(node, ast.Import | ast.ImportFrom)
            if is_import and not self._find_missing_modules(node, set()):
                statements.append(ast.unparse(node))
        return "\n".join(statements)

    def _publish_files(self, code: str, dependencies: list[Dependency]) -> str | None:
        """Publish the files that a cell reads or names. Return the cause if one is left out."""
        cause = None
        paths = set()
        for access, name, _ in dependencies:
            if access == "content" and not name.startswith(INSTALLATION_PREFIXES):
                paths.add(Path(os.path.normpath(name)))
        paths = {path for path in paths if path.is_relative_to(self.course_directory)}
        # A cell may stop at a student's gap, or read through compiled code, unobserved.
        for text in self._find_file_names(code):
            path = Path(os.path.normpath(self.directory / text))
            if not os.path.isfile(path):
                continue
            if os.path.isabs(text) or not path.is_relative_to(self.course_directory):
                cause = "it names a file by an absolute path, or outside the course's directory"
            elif os.path.realpath(path) not in self.output_paths:
                paths.add(path)
        for path in sorted(filter(os.path.isfile, paths)):
            cause = self._publish_file(path) or cause
        return cause

    def _find_file_names(self, code: str) -> set[str]:
        """Return the strings of ``code``, and the files that its imports would have."""
        tree = parse_code(code)
        names = find_strings(tree)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                names.update(f"{alias.name}.py" for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names.add(f"{node.module}.py")
        return names

    def _publish_file(self, path: Path) -> str | None:
        """Add one file to the site, or return the cause for which it is left out."""
        relative_path = path.relative_to(self.course_directory)
        name = relative_path.as_posix()
        is_library = path.is_relative_to(LIBRARY_DIRECTORY)  # the course may be in a checkout
        if is_library or name in self.data_files.site_paths:
            return None
        original_paths = self.env.config.condmean_original_paths.values()
        is_source = path.resolve() in {Path(source).resolve() for source in original_paths}
        is_hidden = any(part.startswith(".") for part in relative_path.parts)
        is_answer = self.is_withheld and ANSWER_FILE_PATTERN.search(name)
        if is_source or is_hidden or is_answer:
            return WITHHELD_CAUSE
        if self.byte_count + path.stat().st_size > MAX_DATA_BYTES:
            return f"its data files exceed {MAX_DATA_BYTES // 1_000_000} MB"
        if has_hidden_content(path, self.is_withheld):
            return WITHHELD_CAUSE
        self.byte_count += path.stat().st_size
        staged_path = os.path.relpath(path, self.env.srcdir)
        self.data_files.site_paths[name] = sphinx_compat.add_download(self.env, f"/{staged_path}")
        self.data_files.source_paths[name] = str(path)
        return None
