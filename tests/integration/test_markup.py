"""The markup of docs/writing.md, on one small valid book, in the site and in the PDF."""

import copy
import re
import shutil
import subprocess
import zlib

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

FIRST = r"""
:::{goals}
- Find a {term}`period`.
- Use {term}`cycle lengths <cycle length>`.
:::

:::{prf:theorem} Kept from Durrett
:label: durrett-thm-1-19
$$ \P(A) = 1 $$ (first-own)
:::

:::{proof-step} Open
:label: first-open
:no-check: it is a limit
By {prf:ref}`first-base`.
:::

:::{prf:definition} The base $x$
:label: first-base
Words.
:::

```{code-cell} python
:checks: durrett-thm-1-19
:tags: [harness]
x = "*a* <b> $5 {eval}"
cm.show({})
checks.exact("true", a=1, b=1)  # harnesscode
```

```{code-cell} python
:tags: [wrong-variant]
checks.exact("variantcode", a=1, b=2)
```

Value: {eval}`x`, then {eval}`f"{2 / 3:.2f}"`.

```{code-cell} python
:tags: [marking]
markingcode = 1
```

:::{summary}
All is proved.
:::
"""

SUPPLEMENT = r"""---
number: S1
---
(ch-supplement)=
# supplement

:::{prf:theorem} Extra
:label: extra
$$ z $$ (extra-z)
:::

:::{proof-step} Named
:label: extra-named
Words.
:::

:::{proof-step} Followed
Words.
:::

```{code-cell} python
import sympy

sympy.Matrix([sum(range(4)), 7])
```

```{code-cell} python
:checks: extra-named
import condmean as cm
from condmean import checks, examples, plots
```

```{code-cell} python
:checks: extra
:tags: [illustration]
checks.exact("a simple case", a=1, b=1)
```

```{code-cell} python
:tags: [illustration]
cm.stationary(examples.weather())
```

```{code-cell} python
---
tags: [figure, hide-input]
mystnb:
  image: {alt: Two states.}
  figure: {name: extra-figure, caption: The weather.}
---
plots.diagram(examples.weather());  # figurecode
```

:::{exercise} More
:label: extra-exercise
Words.
:::
"""

SECOND = r"""
:::{proof-step} Close
:label: second-close
:of: durrett-thm-1-19
:class: optional
:no-check: it is a limit
Words.
:::

:::{prf:proposition} Our own
:label: second-own
:no-check: it is a limit
$$ \E X $$ (mw-eq-5)

$$ y $$ (second-y)
:::

:::{prf:proof}
By {eq}`first-own`.
:::

:::{prf:theorem} Win \$5 or $y$
:label: mw-thm-part-1
:no-check: it is a limit
Words.
:::

:::{prf:proof}
By {eq}`mw-eq-5`, and so {prf:ref}`mw-thm-part-1` holds.
:::

:::{exercise} Try
:label: second-ex
Words.
:::

See {prf:ref}`second-close`; {eq}`second-y`; {eq}`mw-eq-5`; {numref}`Exercise %s <second-ex>`;
{numref}`Chapter %s <ch-first>`; {prf:ref}`durrett-thm-1-19`.

Also {prf:ref}`extra`; {eq}`extra-z`; {numref}`extra-figure`;
{numref}`Exercise %s <extra-exercise>`; {numref}`Chapter %s <ch-supplement>`; {term}`period`.
"""

TOOLS = """
```{proof-map} mw-thm-part-1
```

:::{glossary}
period
cycle length
  The greatest common divisor of the return times.
:::

```{eval-rst}
Roles: :prf:ref:`extra`; :eq:`extra-z`; :ref:`ch-supplement`; :math:`x^2`.
```
"""

SUPPLEMENT_REFERENCES = "Also Theorem S1A; (S1a); Figure S1.1; Exercise S1.1; Chapter S1; period."
HAS_TEX = all(map(shutil.which, ["xelatex", "latexmk"]))


def create_sample_book(create_book):
    chapters = {"first": FIRST, "supplement": None, "second": SECOND, "lab": None, "tools": TOOLS}
    book = create_book(chapters)
    (book.source_directory / "chapters/supplement.md").write_text(SUPPLEMENT, "utf-8")
    cells = [
        nbformat.v4.new_markdown_cell("# Lab"),
        nbformat.v4.new_code_cell("n = 6\nn * 7"),
        nbformat.v4.new_markdown_cell("Half is {eval}`n // 2`."),
    ]
    notebook = nbformat.v4.new_notebook(cells=cells)
    nbformat.write(notebook, book.source_directory / "chapters/lab.ipynb")
    return book


@pytest.fixture(scope="module")
def book(create_book):
    book = create_sample_book(create_book)
    assert book.build(*["--pdf"] * HAS_TEX), book.stderr
    return book


@pytest.fixture(scope="module")
def book_url(book, serve_directory):
    return serve_directory(book.output_directory)


@pytest.fixture(scope="module")
def pdf_text(book, require_program):
    require_program("xelatex")
    command = [require_program("pdftotext"), book.output_directory / "book.pdf", "-"]
    return " ".join(subprocess.check_output(command, encoding="utf-8").split())


def get_text(element):
    """Return an element's text, with each typeset formula as its TeX."""
    element = copy.copy(element)
    for formula in element.select(".katex"):
        formula.replace_with(rf"\({formula.annotation.text}\)")
    return " ".join(element.text.split())


def select_texts(article, selector):
    return [get_text(element) for element in article.select(selector)]


def test_statements_and_steps_are_named_across_pages(book):
    assert select_texts(book.read_article("first"), ".proof > .admonition-title") == [
        "Theorem 1.19 (Kept from Durrett)",
        "Proof. (a) Open",
        r"Definition 1A (The base \(x\))",
    ]
    assert select_texts(book.read_article("second"), ".admonition-title")[:4] == [
        "(b) Close (optional)",
        "Proposition 2A (Our own)",
        "Proof",
        r"Main Theorem, part 1 (Win $5 or \(y\))",
    ]


def test_only_the_last_step_closes_the_proof(book):
    assert not book.read_article("first").select("#first-open .cm-qed")
    assert book.read_article("second").select("#second-close .cm-qed")


def test_references_show_the_names_of_their_targets(book):
    article = book.read_article("second")
    expected = "See Theorem 1.19(b); (2a); (5); Exercise 2.1; Chapter 1; Theorem 1.19."
    assert expected in get_text(article)
    assert get_text(article.select_one("#mw-eq-5 .eqno")).startswith("(5)")


def test_docstring_roles_are_resolved(book):
    expected = "Roles: Theorem S1A; (S1a); supplement; "
    article = book.read_article("tools")
    assert expected in get_text(article)
    assert article.select(".math annotation")[-1].text == "x^2"


def test_supplementary_chapter_has_its_own_numbers(book):
    article = book.read_article("supplement")
    assert get_text(article.h1).startswith("S1. supplement")
    for name in ("Theorem S1A", "(S1a)", "Figure S1.1", "Exercise S1.1"):
        assert name in get_text(article)
    second = book.read_article("second")
    assert SUPPLEMENT_REFERENCES in get_text(second)
    page = second.find_parent("body")
    menu = select_texts(page, ".bd-sidenav .toctree-l1 > a")[-5:]
    assert menu == ["1. first", "S1. supplement", "2. second", "3. Lab", "4. tools"]
    assert select_texts(page, ".left-prev .prev-next-title") == ["S1. supplement"]
    assert (book.output_directory / "_notebooks/S1-supplement.ipynb").exists()


def test_inline_values_are_shown_as_text(book):
    assert "Value: *a* <b> $5 {eval}, then 0.67." in get_text(book.read_article("first"))
    assert "42 Half is 3." in get_text(book.read_article("lab"))


def test_sympy_output_is_a_plain_formula_in_the_site(book):
    article = book.read_article("supplement")
    formula = article.select_one(".cell_output .math").text
    assert r"\begin{matrix}6\\7\end{matrix}" in formula
    assert not set(formula) & set("%$")


def test_goals_summary_and_terms(book):
    article = book.read_article("first")
    assert select_texts(article, ".goals") == ["Goals Find a period. Use cycle lengths."]
    assert select_texts(article, ".summary") == ["Summary All is proved."]
    targets = [link["href"] for link in article.select(".goals a")]
    assert targets == ["tools.html#term-period", "tools.html#term-cycle-length"]


def test_cell_footer_names_the_role_and_the_claim(book):
    assert book.read_article("first").select_one(".cm-checks a")["href"] == "#durrett-thm-1-19"
    assert select_texts(book.read_article("first"), ".cm-checks") == ["Checks Theorem 1.19"]
    assert select_texts(book.read_article("supplement"), ".cm-checks") == [
        "Demonstrates Theorem S1A(b)",
        "Demonstrates Theorem S1A(a)",
        "Illustrates Theorem S1A",
    ]


def test_illustration_is_labelled_and_is_no_check_on_the_map(book):
    badges = select_texts(book.read_article("supplement"), ".cm-badge")
    assert badges == ["Illustration", "Illustration"]
    entries = select_texts(book.read_article("tools"), ".cm-map-entry")
    [entry] = [text for text in entries if text.startswith("Theorem S1A")]
    assert "Illustration of Theorem S1A." in entry
    assert "check" not in entry.lower()


def test_wrong_variant_is_in_no_published_file(book):
    paths = [path for path in book.output_directory.rglob("*") if path.is_file()]
    assert [path for path in paths if b"harnesscode" in path.read_bytes()]
    assert [path for path in paths if b"variantcode" in path.read_bytes()] == []


def test_harness_and_figure_code_is_folded_and_marking_code_is_hidden(book_url, page):
    for name, code, output in [
        ("supplement", "figurecode", ".tag_figure img"),
        ("first", "harnesscode", ".tag_harness .cm-badge"),
    ]:
        page.goto(f"{book_url}chapters/{name}.html")
        page.evaluate("settled()")
        expect(page.locator(output)).to_be_visible()
        assert code not in page.locator("article").inner_text()
        page.get_by_text("Show code").press("Enter")
        expect(page.locator("article")).to_contain_text(code, use_inner_text=True)
    expect(page.locator(".tag_marking")).to_be_hidden()
    assert "markingcode" in page.locator(".tag_marking").text_content()
    assert page.errors == []


def test_illustration_keeps_its_badge_after_a_new_output(book_url, page):
    page.goto(f"{book_url}chapters/supplement.html")
    badge = page.locator(".cm-check .cm-badge")
    badge.evaluate("""(badge) => {
      badge.textContent = "Exact check";
      badge.dispatchEvent(new Event("condmean:output", { bubbles: true }));
    }""")
    assert badge.text_content() == "Illustration"


def test_map_is_readable_without_scripts(book):
    article = book.read_article("tools")
    text = get_text(article.select_one(".cm-map"))
    assert "Proposition 2A Our own Rests on Theorem 1.19. Used by Main Theorem, part 1." in text
    assert "Exact check of Theorem 1.19, calling cm.show." in text
    title = article.select_one(".cm-map-first .cm-map-title")
    assert title.text.startswith("Win $5 or ")
    assert title.select_one(".math annotation").text == "y"


def test_map_is_explored_by_keyboard(book_url, page):
    page.goto(f"{book_url}chapters/tools.html")
    page.evaluate("settled()")
    dependencies = page.locator(".cm-map-dependencies button strong")
    assert dependencies.all_text_contents() == ["Proposition 2A"]

    expand_button = page.get_by_role("button", name="Proposition 2A: rests on 1")
    expand_button.press("Enter")
    assert expand_button.get_attribute("aria-expanded") == "true"
    assert dependencies.all_text_contents() == ["Proposition 2A", "Theorem 1.19"]
    assert page.locator(".cm-map-caption").all_text_contents() == ["2. second", "1. first"]
    page.keyboard.press("Space")
    assert dependencies.all_text_contents() == ["Proposition 2A"]

    page.get_by_role("checkbox").press("Space")
    assert dependencies.all_text_contents() == ["Theorem 1.19", "Definition 1A", "Proposition 2A"]
    page.get_by_role("checkbox").press("Space")

    page.get_by_role("button", name="Proposition 2A Our own").press("Enter")
    assert page.locator(":focus").inner_text() == "Proposition 2A"
    assert dependencies.all_text_contents() == ["Theorem 1.19"]
    assert page.locator(".cm-map-dependents strong").inner_text() == "Main Theorem, part 1"
    page.go_back()
    expect(dependencies).to_have_text(["Proposition 2A"])
    assert page.errors == []


def test_pdf_has_the_numbers_and_labels_of_the_site(pdf_text):
    assert SUPPLEMENT_REFERENCES in re.sub(r" \(p\. \d+\)", "", pdf_text)
    assert re.search(r"Chapter S1 supplement .* Chapter 2 second", pdf_text, re.IGNORECASE)
    assert "Figure S1.1. The weather." in pdf_text
    assert "Illustration. a simple case" in pdf_text
    assert "period · cycle length" in pdf_text
    assert re.search(r"Goals . Find a period.* Summary All is proved.", pdf_text, re.IGNORECASE)


def test_pdf_viewer_starts_counting_after_the_contents(book, pdf_text):
    path = book.output_directory / "book.pdf"
    pages = subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8").split("\f")
    first_index = next(index for index, text in enumerate(pages) if text.startswith("A book"))
    streams = re.findall(rb"(?s)/ObjStm.*?stream\n(.*?)endstream", path.read_bytes())
    objects = b"".join(zlib.decompressobj().decompress(stream) for stream in streams)
    assert b"1<</S/r>>%d<</S/D>>]" % first_index in objects


def test_pdf_omits_folded_and_hidden_code_but_not_its_output(pdf_text):
    assert "sum(range(4))" in pdf_text
    assert "Exact check. true" in pdf_text
    for text in ("harnesscode", "figurecode", "markingcode", "variantcode", "Show code"):
        assert text not in pdf_text


def test_jupyter_book_gives_the_same_articles(book):
    assert book.build_with_jupyter_book(), book.stderr
    for path in (book.output_directory / "chapters").iterdir():
        other_path = book.source_directory / "_build/html/chapters" / path.name
        other = BeautifulSoup(other_path.read_text("utf-8"), "html.parser")
        assert other.article == book.read_article(path.stem)


def test_preview_keeps_its_numbers_and_needs_no_other_page(create_book):
    book = create_sample_book(create_book)
    book.write_chapter("first", "```{code-cell} python\n:checks: nowhere checked-later\n1 / 0\n```")
    book.write_chapter("second", SECOND + ":::{prf:lemma}\n:label: checked-later\nWords.\n:::\n")
    book.write_chapter("tools", TOOLS + "\nA {term}`cycle length`, and {term}`an unknown term`.")
    assert book.build("--only", "second", "tools"), book.stderr
    second = book.read_article("second")
    assert get_text(second.h1).startswith("2. second")
    assert "(2a); (5); Exercise 2.1; Chapter 1; Theorem 1.19." in get_text(second)
    assert SUPPLEMENT_REFERENCES in get_text(second)
    tools = book.read_article("tools")
    assert r"Roles: Theorem S1A; (S1a); Chapter S1; \(x^2\)." in get_text(tools)
    assert "A cycle length, and an unknown term." in get_text(tools)
    assert select_texts(tools, "a .std-term") == ["cycle length"]
    assert not book.build("--only", "secnod")
    assert "'secnod'" in book.stderr


def test_rebuild_keeps_the_supplementary_numbers(book, skip_tex):
    previous = book.read_article("second")
    for name in ("supplement", "second"):
        with (book.source_directory / f"chapters/{name}.md").open("a") as file:
            file.write("\n% A comment.\n")
    with skip_tex:
        assert book.build(*["--pdf"] * HAS_TEX), book.stderr
    assert get_text(book.read_article("second")) == get_text(previous)
    assert get_text(book.read_article("supplement").h1).startswith("S1. supplement")
