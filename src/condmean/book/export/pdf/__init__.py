"""The PDF. Sphinx writes LaTeX from the site's pages, and XeLaTeX typesets it."""

from __future__ import annotations

from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import texescape

from condmean.book.export.pdf.latex_nodes import TEXT_MODE_MARKER
from condmean.book.export.pdf.typesetting import PDF_FILENAME, TEX_FILENAME
from condmean.book.extension.sphinx_compat import strip_math_delimiters
from condmean.book.extension.theme import PageContext, add_header_button

STYLE_PATH = Path(__file__).with_name("condmean.sty")
MATPLOTLIB_FONTS = (
    "DejaVuSans.ttf",
    "DejaVuSansMono.ttf",
    "DejaVuSansMono-Bold.ttf",
    "DejaVuSansMono-Oblique.ttf",
)
# The page numbers that a viewer shows. hyperref would pass them through the .aux file, and the
# length of the contents would then cost a third run of TeX.
PAGE_LABELS = r"""
\AddToHook{cmd/sphinxtableofcontents/after}{\xdef\cmfrontpagecount{\the\ReadonlyShipoutCounter}%
  \AddToHookNext{shipout/background}{\special{pdf:put @catalog
    <</PageLabels <</Nums [0 <</P (Title)>> 1 <</S/r>> \cmfrontpagecount\space <</S/D>>]>>>>}}}
"""
LATEX_ELEMENTS = {
    "papersize": "a4paper",
    "pointsize": "11pt",
    "extraclassoptions": "oneside",
    "babel": r"\usepackage[english]{babel}",
    "passoptionstopackages": r"\PassOptionsToPackage{no-math}{fontspec}"
    r"\PassOptionsToPackage{pdfpagelabels=false}{hyperref}",
    # One text block for every paper size, so that A4 and US Letter have the same page numbers.
    "geometry": r"\usepackage[text={152mm, 232mm}, centering, headsep=6mm, footskip=9mm]{geometry}",
    "figure_align": "!htb",
    # Sphinx's defaults for these are unused, or replaced by condmean.sty.
    **dict.fromkeys(["fontpkg", "fncychap", "fvset", "makeindex", "printindex", "utf8extra"], ""),
}


def configure_latex(app: Sphinx, config: Config) -> None:
    """Set the page layout and load ``condmean.sty``."""
    preamble = r"\usepackage{condmean}" + PAGE_LABELS + config.latex_elements.get("preamble", "")
    config.latex_elements = LATEX_ELEMENTS | config.latex_elements | {"preamble": preamble}
    config.latex_table_style = ["booktabs"]
    config.latex_domain_indices = False
    config.latex_use_xindy = False


def add_latex_files(app: Sphinx) -> None:
    """Copy the style file, and the fonts of the code listings, next to the LaTeX file."""
    if app.builder.format != "latex":
        return
    import matplotlib  # slow to import, and an HTML build does not need it

    font_directory = Path(matplotlib.get_data_path(), "fonts", "ttf")
    paths = [STYLE_PATH, *(font_directory / name for name in MATPLOTLIB_FONTS)]
    app.config.latex_additional_files = [str(path) for path in paths]


def set_latex_document(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    """Set the name, title and author of the LaTeX file."""
    if app.builder.format != "latex":
        return
    title = texescape.escape(app.config.html_title, "xelatex")
    author = texescape.escape(app.config.author, "xelatex")
    app.config.latex_documents = [(app.config.root_doc, TEX_FILENAME, title, author, "manual")]


def mark_latex_outputs(app: Sphinx, page: str, source: list[str]) -> None:
    """Mark LaTeX outputs, or MyST-NB would treat them as formulas and strip their dollar signs."""
    source[0] = source[0].replace('"text/latex": "', f'"text/latex": "{TEXT_MODE_MARKER}')


def unmark_latex_outputs(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Turn marked outputs, such as sympy's, back into formulas in every format but LaTeX."""
    if app.builder.format == "latex":
        return
    for block in doctree.findall(nodes.math_block):
        latex = block.astext()
        if latex.startswith(TEXT_MODE_MARKER):
            formula = strip_math_delimiters(latex.removeprefix(TEXT_MODE_MARKER))
            block[:] = [nodes.Text(formula)]


def add_pdf_button(
    app: Sphinx, page: str, template: str, context: PageContext, doctree: nodes.document | None
) -> None:
    """Link to the PDF from the header of each page, if the site has one."""
    if app.config.condmean_pdf:
        url = context["pathto"](PDF_FILENAME, resource=True)
        add_header_button(context, "PDF", "The book as a PDF", url)
