"""Listing, selecting and reading pages."""

import pytest

from condmean.book.pages import BookError, iterate_cells, list_pages, read_notebook, select_pages


@pytest.fixture
def book(create_book):
    book = create_book({"one": "", "extra": None, "a/notes": None, "b/notes": None})
    (book.source_directory / "chapters/extra.md").write_text("---\nnumber: S1\n---\n# Extra")
    return book


def test_supplementary_chapter_uses_no_integer(book):
    assert [page.number for page in list_pages(book.source_directory)] == [None, 1, "S1", 2, 3]


@pytest.mark.parametrize(("number", "message"), [("S1", "also used by"), (7, "S1, S2, ..., got 7")])
def test_invalid_supplement_number_is_rejected(book, number, message):
    (book.source_directory / "chapters/one.md").write_text(f"---\nnumber: {number}\n---\n# One")
    with pytest.raises(BookError, match=message):
        list_pages(book.source_directory)


def test_page_is_selected_by_number_name_or_path(book):
    pages = list_pages(book.source_directory)
    for query in ["1", "01", "One", "one.md", "./chapters/one.md", r"chapters\one", pages[1].path]:
        assert select_pages(pages, [str(query)]) == [pages[1]]
    assert select_pages(pages, ["s1", "1"]) == pages[1:3]


def test_every_invalid_selection_is_reported(book):
    with pytest.raises(BookError, match=r"'9' matches 0.*\n'notes' matches 2.*\n.*has no \.md"):
        select_pages(list_pages(book.source_directory), ["9", "notes", "a/notes"])


def test_wrong_variants_are_dropped_with_their_lines(tmp_path):
    path = tmp_path / "page.md"
    path.write_text("```{code-cell}\n:tags: [wrong-variant]\n1\n```\n```{code-cell}\n2\n```")
    assert len(read_notebook(path, keep_wrong_variants=True).cells) == 2
    notebook = read_notebook(path)
    assert [(cell.source, line) for cell, line in iterate_cells(notebook)] == [("2", 6)]


@pytest.mark.parametrize("front_matter", ["", "---\ntitle: T\n---\n"])
@pytest.mark.parametrize("gap", ["", "\n", "\n\n\n"])
def test_each_cell_starts_at_the_first_line_of_its_source(tmp_path, front_matter, gap):
    cells = ["# A\n", "```{code-cell}\n:id: a\n\nb = 1\n```\n", "C\n", "+++\n", "D\n"]
    text = front_matter + gap + gap.join(cells)
    (tmp_path / "page.md").write_text(text)
    notebook = read_notebook(tmp_path / "page.md")
    first_lines = [text.split("\n")[line - 1] for _, line in iterate_cells(notebook)]
    assert first_lines == ["# A", "b = 1", "C", "D"]
