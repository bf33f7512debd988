"""Everything that the book registers with Sphinx: settings, directives, hooks and transforms.

Only the progress display connects others. This module imports the subpackages, and none imports it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from docutils.parsers.rst import Directive
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.typing import ExtensionMetadata
from sphinx_proof.proof_type import PROOF_TYPES

from condmean.book.editions import assets, syllabus
from condmean.book.execution.scheduler import EVALUATED_ROLE_NAME
from condmean.book.export import pdf
from condmean.book.export.live import assets as live_assets
from condmean.book.export.live import page as live_page
from condmean.book.export.live import page_data
from condmean.book.export.notebooks import files as notebook_files
from condmean.book.export.pdf import layout
from condmean.book.extension import (
    api_reference,
    cells,
    contents,
    directives,
    extraction,
    formulas,
    incremental,
    libraries,
    lint,
    numbering,
    outputs,
    page_loading,
    proof_map,
    references,
    search_index,
    settings,
    source_links,
    source_pages,
    sphinx_compat,
    template_cache,
    theme,
)
from condmean.book.own_pages import (
    browser,
    characters,
    elements,
    links,
    markdown,
    notebook,
    printing,
)
from condmean.book.own_pages import formulas as own_formulas

REQUIRED_EXTENSIONS = [
    "sphinx.ext.githubpages",  # without .nojekyll, GitHub Pages drops _static from a branch
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_proof",
]

# Name, default, and what a change invalidates: "env" rereads every page, "html" rewrites them.
CONFIG_VALUES: list[tuple[str, object, Literal["env", "html", ""]]] = [
    ("condmean_chapters", {}, "env"),  # page name -> chapter number or None, in reading order
    ("condmean_checked_elsewhere", [], "env"),  # labels that an omitted page checks
    ("condmean_code", "", "env"),  # the fingerprint of the package's code
    ("condmean_course_path", "", "env"),  # the course file; data files are under its directory
    ("condmean_figure_formats", ["svg"], "env"),
    ("condmean_libraries", "", "html"),  # the directory of KaTeX and MiniSearch, if available
    ("condmean_live_version", live_assets.compute_live_version(), "html"),
    ("condmean_omitted", {}, "env"),  # omitted page name -> its claims
    ("condmean_original_paths", {}, "env"),  # page name -> the file that the page is a copy of
    ("condmean_pdf", False, "html"),  # whether the site links to a PDF
    ("condmean_pdf_omitted", [], ""),  # pages of the site that the PDF leaves out
    ("condmean_preview", False, "env"),  # whether unknown labels are tolerated
    ("condmean_pyodide_url", live_assets.DISTRIBUTION_URL, ""),  # CONDMEAN_PYODIDE_URL overrides it
    ("condmean_reuse_doctrees", False, ""),  # whether pages with changed inputs are kept as read
    ("condmean_solution_files", [], "env"),  # real paths of the files that withheld code writes
    ("condmean_unused_names", [], "env"),  # what a course's library reference leaves out
    ("condmean_withheld", [], "env"),  # pages that must contain no solution
]

DIRECTIVES: dict[str, type[Directive]] = {
    "course-plan": syllabus.CoursePlan,
    "goals": directives.Goals,
    "library-index": api_reference.LibraryIndex,
    "library-reference": api_reference.LibraryReference,
    "proof-map": proof_map.ProofMap,
    "proof-step": directives.Step,
    "summary": directives.Summary,
}

# Event, priority and handler, in the order of a build. Lower priorities run first, and Sphinx
# and the other extensions use 500.
HOOKS: list[tuple[str, int, Callable[..., object]]] = [
    ("config-inited", 400, settings.configure_build),
    ("config-inited", 400, settings.configure_macros),
    ("config-inited", 400, api_reference.configure_autodoc),
    ("config-inited", 400, source_pages.configure_source_pages),
    ("config-inited", 400, outputs.configure_notebook_reader),
    ("config-inited", 400, libraries.configure_libraries),
    ("config-inited", 450, formulas.configure_typesetter),
    ("config-inited", 450, theme.configure_theme),
    ("config-inited", 450, pdf.configure_latex),
    ("config-inited", 460, printing.configure_print),
    ("config-inited", 500, incremental.mark_build_started),
    ("config-inited", 950, contents.select_pages),  # after _toc.yml is parsed
    ("builder-inited", 500, sphinx_compat.disable_search_index),
    ("builder-inited", 500, incremental.remove_late_style_sheets),
    ("builder-inited", 500, template_cache.cache_templates),
    ("builder-inited", 500, pdf.add_latex_files),
    ("builder-inited", 500, live_assets.install_scripts),
    ("env-get-outdated", 500, outputs.find_stale_pages),
    ("env-get-outdated", 500, incremental.find_failed_pages),
    ("env-before-read-docs", 500, outputs.start_page_execution),
    ("env-before-read-docs", 500, pdf.set_latex_document),  # after Jupyter Book sets it
    ("env-before-read-docs", 600, characters.replace_on_title_page),
    ("source-read", 500, outputs.inject_cell_outputs),
    ("source-read", 600, pdf.mark_latex_outputs),
    (outputs.PAGE_EXECUTED_EVENT, 400, browser.plan_browser_cells),
    (outputs.PAGE_EXECUTED_EVENT, 500, notebook.adapt_notebook),
    ("autodoc-skip-member", 400, api_reference.skip_class_member),
    ("doctree-read", 300, own_formulas.normalize_formulas),  # before Sphinx copies the titles
    ("doctree-read", 400, links.resolve_file_links),  # before Sphinx collects downloads
    ("doctree-read", 400, assets.resolve_image_paths),  # before Sphinx collects images
    ("doctree-read", 400, lint.lint_alt_text),  # before Sphinx supplies a default
    ("doctree-read", 500, lint.lint_withheld_solutions),
    ("doctree-read", 500, assets.reject_included_solutions),
    ("doctree-read", 500, assets.reject_revealing_downloads),
    ("doctree-read", 800, outputs.record_included_files),  # after Sphinx collects them
    ("doctree-read", 900, extraction.record_claims_and_cells),
    ("doctree-read", 900, numbering.record_numbered_elements),
    ("doctree-read", 910, cells.decorate_cells),
    ("doctree-read", 910, theme.fix_exercise_ids),
    ("doctree-read", 910, page_data.record_page_data),
    ("doctree-read", 915, browser.add_browser_notes),
    ("doctree-read", 920, incremental.record_used_labels),  # after the cells get their footers
    ("doctree-read", 990, incremental.release_doctree),
    ("env-updated", 500, incremental.find_stale_maps),
    ("env-get-updated", 400, numbering.prepare_numbering),
    ("env-get-updated", 900, numbering.assign_numbers),  # after Sphinx numbers sections
    ("env-get-updated", 950, incremental.find_stale_pages),
    ("env-check-consistency", 500, lint.lint_claims),
    ("doctree-resolved", 400, incremental.record_written_page),
    ("doctree-resolved", 500, pdf.unmark_latex_outputs),
    ("doctree-resolved", 900, layout.apply_print_layout),
    ("doctree-resolved", 950, characters.replace_in_generated_pages),
    ("html-page-context", 390, live_page.add_cell_ids),
    ("html-page-context", 400, notebook_files.write_page_notebook),  # before the body is modified
    ("html-page-context", 500, theme.add_page_settings),
    ("html-page-context", 500, search_index.index_page),
    ("html-page-context", 500, page_loading.add_image_sizes),
    ("html-page-context", 500, theme.fix_aria_attributes),
    ("html-page-context", 500, proof_map.add_map_assets),
    ("html-page-context", 500, live_page.inject_live_assets),
    ("html-page-context", 600, theme.escape_page_titles),  # after the theme sets them
    ("html-page-context", 600, pdf.add_pdf_button),  # after the theme creates its buttons
    ("html-page-context", 610, theme.add_symbols_button),
    ("html-page-context", 800, formulas.typeset_page),  # every earlier hook sees the TeX
    ("html-page-context", 810, page_loading.describe_page_loading),
    ("html-page-context", 810, page_loading.omit_unused_design_files),
    ("html-collect-pages", 500, search_index.collect_search_page),
    ("html-collect-pages", 500, source_pages.collect_source_pages),
    ("build-finished", 500, formulas.stop_typesetter),
    ("build-finished", 500, search_index.write_search_index),
    ("build-finished", 500, page_loading.disable_theme_tab_stops),
    ("build-finished", 500, page_loading.remove_unused_files),
    ("build-finished", 500, outputs.stop_page_execution),
    ("build-finished", 500, assets.remove_unused_assets),
    ("build-finished", 500, live_assets.install_runtime),
    ("build-finished", 600, lint.print_advice),
    ("build-finished", 999, incremental.mark_build_finished),
]

# Priority and transform. They run on each page just before "doctree-resolved".
POST_TRANSFORMS: list[tuple[int, type[SphinxPostTransform]]] = [
    (3, proof_map.DrawMap),  # creates references
    (4, references.ResolveClaims),  # before the resolvers of LaTeX (5), MyST (9) and Sphinx (10)
    (6, source_links.LinkSources),
    (8, links.ResolveHeadingLinks),
    (90, printing.PrepareForPrint),  # before Sphinx downloads images (100)
]


def setup(app: Sphinx) -> ExtensionMetadata:
    """Register the tables of this module with ``app``."""
    for extension in REQUIRED_EXTENSIONS:
        app.setup_extension(extension)
    for name, default, rebuild in CONFIG_VALUES:
        app.add_config_value(name, default, rebuild)
    for name, directive in DIRECTIVES.items():
        app.add_directive(name, directive)
    app.add_role(EVALUATED_ROLE_NAME, page_data.EvaluatedRole())
    app.add_role(markdown.FORMULA_ROLE_NAME, markdown.FormulaRole())
    app.add_event(outputs.PAGE_EXECUTED_EVENT)
    app.add_transform(elements.AdaptElements)
    for kind in PROOF_TYPES:
        app.add_directive_to_domain("prf", kind, directives.Statement, override=True)
    app.add_directive_to_domain("prf", "proof", directives.Proof, override=True)
    for event, priority, handler in HOOKS:
        app.connect(event, handler, priority)
    for priority, transform in POST_TRANSFORMS:
        transform.default_priority = priority
        app.add_post_transform(transform)
    return {"parallel_write_safe": True}
