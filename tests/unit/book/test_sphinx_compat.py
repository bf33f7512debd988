"""Each access to a private part of Sphinx or an extension, against a real build without ours."""

import gc
import io
import pickle
import weakref
from pathlib import Path
from unittest import mock

import pytest
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from condmean.book.extension import sphinx_compat

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # in the extensions

SOURCES = {
    "conf.py": """
from condmean.book.extension.sphinx_compat import add_tex_renderer, disable_search_index
from condmean.book.extension.sphinx_compat import disable_thebe

extensions = ["myst_nb", "sphinx_exercise", "sphinx_external_toc", "sphinx_thebe"]
nb_execution_mode = "off"
numfig = True
html_math_renderer = "tex"

def setup(app):
    app.connect("config-inited", lambda app, config: disable_thebe(app))
    app.connect("builder-inited", disable_search_index)
    add_tex_renderer(app, "tex")
""",
    "_toc.yml": "root: index\nsubtrees:\n- numbered: 1\n  entries: [file: one]\n"
    "- entries: [file: two]\n",
    "index.md": "# Book\n\n{ref}`missing` ![alt](dot.svg) {download}`_toc.yml`\n",
    "dot.svg": "<svg/>",
    "one.md": """---
file_format: mystnb
kernelspec: {name: python3, display_name: Python 3}
---
(first)=
# One

{math}`x^2`

```{code-cell} python
:tags: [hide-input]
x = 1
```

```{code-cell} python
:tags: [remove-input]
y = 2
```

```{exercise}
:label: drill
Words.
```

```{figure} dot.svg
:name: captioned
A caption.
```

```{figure} dot.svg
:name: uncaptioned
```

```{code-block} python
:caption: A listing.
:name: listing
z = 3
```
""",
    "two.md": "# Two\n\n```{glossary}\nPeriod\n  Words.\n```\n\n"
    "```{exercise}\n:label: other\nWords.\n```\n\n```{solution} other\n:label: solved\nSo.\n```\n",
}


@pytest.fixture(scope="module")
def warning_stream():
    return io.StringIO()


@pytest.fixture(scope="module")
def app(tmp_path_factory, warning_stream):
    directory = tmp_path_factory.mktemp("sphinx")
    source_directory = directory / "source"
    source_directory.mkdir()
    for name, text in SOURCES.items():
        (source_directory / name).write_text(text)
    with docutils_namespace(), sphinx_compat.hide_existing_objects():
        app = Sphinx(
            source_directory,
            confdir=source_directory,
            outdir=directory / "html",
            doctreedir=directory / "doctrees",
            buildername="html",
            status=None,
            warning=warning_stream,
        )
        sphinx_compat.fail_after_all_warnings(app)
        app.build()
        yield app


@pytest.fixture
def doctree(app):
    return app.env.get_doctree("one")


@pytest.fixture
def env(app):
    sphinx_compat.save_section_numbers(app.env)
    with mock.patch.dict(app.env.toc_fignumbers):
        yield app.env
    sphinx_compat.restore_section_numbers(app.env)


def test_get_warning_count(app, warning_stream):
    log = warning_stream.getvalue()
    assert "undefined label" in log
    assert sphinx_compat.get_warning_count(app) == log.count("WARNING")


def test_fail_after_all_warnings(app):
    assert app.statuscode == 1
    assert Path(app.outdir, "two.html").exists()


def test_disable_thebe(app):
    assert "sphinx_thebe" in app.extensions
    assert "thebe" not in Path(app.outdir, "one.html").read_text("utf-8")


def test_disable_search_index(app):
    assert not list(Path(app.outdir).glob("search*"))


def test_add_tex_renderer(app):
    page = Path(app.outdir, "one.html").read_text("utf-8")
    assert r"\(x^2\)</span>" in page
    assert "mathjax@" not in page


def test_discard_environment(app):
    pickles = set(Path(app.doctreedir).glob("*.pickle"))
    sphinx_compat.discard_environment(app)
    assert [path.stem for path in pickles if not path.exists()] == ["environment"]


def test_get_asset_sources(app):
    sources = sphinx_compat.get_asset_sources(app.env)
    assert sorted(path.name for path in sources.values()) == ["_toc.yml", "dot.svg"]
    for site_path, path in sources.items():
        assert Path(app.outdir, site_path).read_bytes() == path.read_bytes()


def test_add_download(app):
    with mock.patch.dict(app.env.temp_data, docname="two"):
        site_path = sphinx_compat.add_download(app.env, "_toc.yml")
    assert Path(app.outdir, site_path).read_text() == SOURCES["_toc.yml"]
    assert "_toc.yml" in app.env.dependencies["two"]


def test_get_page_title(env):
    assert sphinx_compat.get_page_title(env, "one") == "One"


def test_get_standard_targets(env):
    targets = sphinx_compat.get_standard_targets(env)
    assert targets["first"] == ("one", "first", "One")
    assert targets["period"] == ("two", "term-Period")


def test_get_element_numbers(env):
    assert sphinx_compat.get_element_numbers(env, "one") == dict.fromkeys(
        ["drill", "captioned", "listing"], "1.1"
    )


def test_set_element_numbers_agrees_with_sphinx(env, doctree):
    expected = env.toc_fignumbers.pop("one")
    elements = sphinx_compat.list_numbered_elements(env, doctree)
    sphinx_compat.set_element_numbers(env, "one", elements, 1)
    assert env.toc_fignumbers["one"] == expected


@pytest.mark.parametrize(("chapter_number", "expected"), [("S1", "S1.2"), (None, "2")])
def test_set_element_numbers_counts_within_the_page(env, chapter_number, expected):
    sphinx_compat.set_element_numbers(env, "two", {"figure": ["a", "b"]}, chapter_number)
    assert sphinx_compat.get_element_numbers(env, "two")["b"] == expected


@pytest.mark.parametrize("page", ["one", "two"])
def test_set_chapter_number_in_numbered_and_unnumbered_parts(env, page):
    sphinx_compat.set_chapter_number(env, page, "S1")
    assert env.toc_secnumbers[page][""] == ("S1",)
    assert next(env.tocs[page].findall(nodes.reference))["secnumber"] == ["S1"]


def test_remove_chapter_number(env):
    sphinx_compat.remove_chapter_number(env, "one")
    assert env.toc_secnumbers == {}
    assert "secnumber" not in env.titles["one"]
    assert next(env.tocs["one"].findall(nodes.reference))["secnumber"] == []


def test_restore_section_numbers_gives_back_what_sphinx_compares(env):
    sphinx_compat.set_chapter_number(env, "one", "S1")
    sphinx_compat.set_chapter_number(env, "two", "S2")
    sphinx_compat.restore_section_numbers(env)
    assert env.toc_secnumbers == {"one": {"": (1,)}}
    assert "secnumber" not in env.titles["two"]


def test_trim_exercise_registry_drops_the_doctree_and_keeps_the_titles(app):
    assert b"Period" in pickle.dumps(app.env.sphinx_exercise_registry)  # elsewhere in the page
    for page in ("one", "two"):
        sphinx_compat.trim_exercise_registry(app.env, page)
    assert b"Period" not in pickle.dumps(app.env.sphinx_exercise_registry)
    resolved = app.env.get_and_resolve_doctree("two", app.builder)
    assert "Solution to Exercise 1" in resolved.astext()


def test_get_template_environment(app):
    with mock.patch.dict(sphinx_compat.get_template_environment(app).globals, word="here"):
        assert app.builder.templates.render_string("{{ word }}", {}) == "here"


def test_get_html_settings_hash(app):
    build_info = Path(app.outdir, ".buildinfo").read_text()
    assert f"config: {sphinx_compat.get_html_settings_hash(app)}\n" in build_info


def test_get_contents_root(app):
    parts = sphinx_compat.get_contents_root(app.config).subtrees
    assert [part.items for part in parts] == [["one"], ["two"]]


def test_find_cell_nodes_and_get_cell_metadata(doctree):
    cells = sphinx_compat.find_cell_nodes(doctree)
    tags = [sphinx_compat.get_cell_metadata(cell)["tags"] for cell in cells]
    assert tags == [["hide-input"], ["remove-input"]]


def test_find_cell_input(doctree):
    hidden, removed = sphinx_compat.find_cell_nodes(doctree)
    assert sphinx_compat.find_cell_input(hidden).astext() == "x = 1"
    assert sphinx_compat.find_cell_input(removed) is None


def test_cancel_cell_hiding(app, doctree):
    unchanged = app.env.get_doctree("one")
    sphinx_compat.cancel_cell_hiding(sphinx_compat.find_cell_nodes(doctree)[0])
    for tree in (doctree, unchanged):
        app.env.apply_post_transforms(tree, "one")
    assert "HideCodeCellNode" in unchanged.pformat()
    assert "HideCodeCellNode" not in doctree.pformat()


def test_find_exercise_bodies(doctree):
    assert [body.astext() for body in sphinx_compat.find_exercise_bodies(doctree)] == ["Words."]


def test_get_cell_index_counts_markdown_cells(app):
    cell_nodes = sphinx_compat.find_cell_nodes(app.env.get_doctree("one"))
    assert list(map(sphinx_compat.get_cell_index, cell_nodes)) == [1, 2]


def test_describe_exercise(app):
    descriptions = map(
        sphinx_compat.describe_exercise, app.env.get_doctree("one").findall(nodes.Element)
    )
    assert list(filter(None, descriptions)) == [("drill", "")]


def test_strip_math_delimiters():
    for latex in ["$x^2$", "$$x^2$$\n", r"\[x^2\]", "x^2"]:
        assert sphinx_compat.strip_math_delimiters(latex) == "x^2"


def test_hide_existing_objects_hides_a_dead_weak_proxy():
    proxy = weakref.proxy(io.StringIO())
    assert any(item is proxy for item in gc.get_objects())
    with sphinx_compat.hide_existing_objects():
        assert not any(item is proxy for item in gc.get_objects())
