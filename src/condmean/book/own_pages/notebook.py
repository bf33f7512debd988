"""Adapt an executed notebook of an instructor's before MyST-NB renders it."""

from __future__ import annotations

import base64
import hashlib
import mimetypes
import os
import re
from pathlib import Path
from urllib.parse import quote

from markdownify import markdownify
from nbformat import NotebookNode, from_dict
from sphinx.application import Sphinx

from condmean.book.editions.syllabus import escape_markdown
from condmean.book.execution.scheduler import ExecutionResult
from condmean.book.export.live.page_data import ADDED_TITLE_KEY, CELL_ID_PATTERN
from condmean.book.extension.lint import record_advice
from condmean.book.own_pages.headings import normalize_headings
from condmean.book.own_pages.markdown import MYST_EXTENSIONS, MYST_OPTIONS, normalize_markdown
from condmean.book.pages import get_tags, iterate_cells

ATTACHMENT_DIRECTORY = "attachments"  # beside the build's output
KEPT_METADATA_KEYS = {"kernelspec", "language_info", "source_map", "myst", "mystnb"}
IMAGE_TYPES = {"image/svg+xml", "image/png", "image/jpeg", "image/gif", "application/pdf"}
RENDERED_TYPES = IMAGE_TYPES | {"text/plain", "text/html", "text/markdown", "text/latex"}
# What IPython prints for the value of a last line such as plt.plot(x) or plt.title("x").
ARTIST_PATTERN = re.compile(r"(?s)[\[(]?(<matplotlib\.|<Axes|<BarContainer|Text\().*")
DEFAULT_REPR_PATTERN = re.compile(r"<[\w.]+( object)?( at 0x\w+)?>")
TITLE_PATTERN = re.compile(r"""(?m)^title:\s*["']?(.+?)["']?\s*$""")


def adapt_notebook(app: Sphinx, page: str, result: ExecutionResult) -> None:
    """Select MyST's options for an instructor's page, and rewrite what no option covers."""
    if page not in app.config.condmean_original_paths:
        return
    path = Path(app.config.condmean_original_paths[page])
    notebook = result.notebook
    used_ids: set[str] = set()
    visible_cells = []
    for cell, line in iterate_cells(notebook):
        _adapt_metadata(cell, used_ids, is_ipynb=path.suffix == ".ipynb")
        if "remove-cell" in get_tags(cell):
            continue
        visible_cells.append(cell)
        if cell.cell_type == "raw":
            _adapt_raw_cell(cell, notebook)
        if cell.cell_type == "markdown":
            _extract_attachments(cell, Path(app.outdir).parent / ATTACHMENT_DIRECTORY, path.parent)
            cell.source = normalize_markdown(cell.source)
        elif cell.cell_type == "code":
            for mime_type in _adapt_outputs(cell):
                message = f"an output of type {mime_type} needs Jupyter, so the page omits it"
                record_advice(app.env, line, message)

    file_title = path.stem[0].upper() + path.stem[1:].replace("_", " ")
    default_title = escape_markdown(str(notebook.metadata.get("title") or file_title))
    if title := normalize_headings(visible_cells, " ".join(default_title.split())):
        app.env.temp_data[ADDED_TITLE_KEY] = True
        heading = {"cell_type": "markdown", "id": "added-title", "metadata": {}}
        notebook.cells.insert(0, from_dict(heading | {"source": f"# {title}"}))
        notebook.metadata.source_map.insert(0, 0)
    _set_parser_options(notebook, app.config.myst_enable_extensions)


def _set_parser_options(notebook: NotebookNode, book_extensions: set[str]) -> None:
    """Replace the notebook's metadata, which Sphinx would interpret, by the parsers' options."""
    metadata = notebook.metadata
    for key in metadata.keys() - KEPT_METADATA_KEYS:
        del metadata[key]
    page_options = metadata.get("myst") or {}
    extensions = {*book_extensions, *MYST_EXTENSIONS, *page_options.get("enable_extensions", [])}
    metadata.myst = MYST_OPTIONS | page_options | {"enable_extensions": sorted(extensions)}
    metadata.mystnb = {"render_markdown_format": "myst", **(metadata.get("mystnb") or {})}
    metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}


def _adapt_metadata(cell: NotebookNode, used_ids: set[str], is_ipynb: bool) -> None:
    """Spell a cell's tags as MyST-NB does, and drop an id that an editor repeated."""
    tags = get_tags(cell) - {""}
    if cell.metadata.get("jupyter", {}).get("source_hidden"):
        tags.add("hide-input")
    if cell.cell_type == "code" and "remove-output" in tags:
        cell.outputs = []
    cell.metadata.tags = sorted(tags)
    cell_id = str(cell.metadata.get("id", ""))
    if is_ipynb and (cell_id in used_ids or not CELL_ID_PATTERN.fullmatch(cell_id)):
        cell.metadata.pop("id", None)
    used_ids.add(cell_id)


def _adapt_raw_cell(cell: NotebookNode, notebook: NotebookNode) -> None:
    """Show a raw cell as HTML or as plain text. A header for Quarto only supplies a title."""
    mime_type = cell.metadata.get("raw_mimetype") or cell.metadata.get("format") or ""
    text = cell.source.strip()
    if text.startswith("---") and text.endswith("---"):
        if match := TITLE_PATTERN.search(text):
            notebook.metadata.setdefault("title", match[1])
        text = ""
    elif "latex" in mime_type:  # for nbconvert, such as \newpage
        text = "\n".join(re.findall(r"(?m)^\\(?:re)?newcommand.*", text))
    elif text and not re.search("html|markdown", mime_type):
        fence = "~" * (3 + text.count("~"))
        text = f"{fence}text\n{text}\n{fence}"
    cell.update(cell_type="markdown", source=text)


def _extract_attachments(cell: NotebookNode, directory: Path, page_directory: Path) -> None:
    """Write a cell's pasted images into ``directory``, and refer to those files."""
    attachments = cell.pop("attachments", None) or {}
    for name in sorted(attachments, key=len, reverse=True):
        for mime_type, data in list(attachments[name].items())[:1]:
            content = data.encode() if data.lstrip().startswith("<") else base64.b64decode(data)
            stem = hashlib.sha256(content).hexdigest()[:16]
            path = directory / f"{stem}{mimetypes.guess_extension(mime_type) or ''}"
            directory.mkdir(exist_ok=True)
            if not path.exists():
                path.write_bytes(content)
            url = quote(Path(os.path.relpath(path, page_directory.resolve())).as_posix())
            for spelling in (name, quote(name)):
                cell.source = cell.source.replace(f"attachment:{spelling}", url)


def _adapt_outputs(cell: NotebookNode) -> set[str]:
    """Give each output a form for the site and one for print. Return the types that have none."""
    omitted_types = set()
    outputs = []
    has_image = any(IMAGE_TYPES & output.get("data", {}).keys() for output in cell.outputs)
    for output in cell.outputs:
        data = output.get("data")
        if data is None:
            outputs.append(output)
            continue
        unknown_types = data.keys() - RENDERED_TYPES
        if unknown_types and not data.keys() & (RENDERED_TYPES - {"text/plain"}):
            omitted_types |= unknown_types
        for mime_type in unknown_types:
            del data[mime_type]
        is_artist = data.keys() == {"text/plain"} and ARTIST_PATTERN.fullmatch(data["text/plain"])
        is_repeated = IMAGE_TYPES & data.keys() and output.output_type == "execute_result"
        is_repeated = is_repeated and sum(data == other.get("data") for other in cell.outputs) > 1
        if data and not is_repeated and not (has_image and is_artist):
            _complete_representations(data)
            outputs.append(output)
    cell.outputs = outputs
    return omitted_types


def _complete_representations(data: dict[str, str]) -> None:
    """Turn text with formulas into Markdown, and give HTML a form that TeX can print."""
    if "text/latex" in data and "text/html" not in data:
        data["text/markdown"] = data.pop("text/latex")
    text = data.setdefault("text/plain", "<object>")
    has_printed_form = data.keys() & (IMAGE_TYPES | {"text/latex", "text/markdown"})
    if "text/html" in data and not has_printed_form and DEFAULT_REPR_PATTERN.fullmatch(text):
        data["text/markdown"] = convert_html(data["text/html"]) or "*This output is on the site.*"
    if "text/markdown" in data:
        data["text/markdown"] = normalize_markdown(data["text/markdown"])


def convert_html(html: str) -> str:
    """Return the text, lists, tables and images of ``html`` as Markdown, with its TeX intact."""
    html = re.sub(
        r"""(?i)<(?:iframe|video|audio)\b[^>]*?src=["'](http[^"']*)["'][^>]*>""",
        r'<a href="\1">\1</a>',
        html,
    )
    markdown = markdownify(
        html,
        heading_style="atx",
        escape_underscores=False,
        escape_asterisks=False,
        table_infer_header=True,
    )
    return markdown.strip()
