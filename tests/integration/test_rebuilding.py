"""A rebuild does only the necessary work, is never stale, and damages nothing if it fails."""

import os
import re
import shutil
import signal
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import condmean
from condmean.book.pages import read_files

LEMMA = ":::{{prf:lemma}}\n:label: {}\n:no-check: a reason\nWords.\n:::\n\n"
EXERCISE = ":::{{exercise}}\n:label: {}\nWords.\n:::\n\n"
CELL = "```{{code-cell}} python\n{}\n```\n\n"
FIGURE = ":::{{figure}} dot.svg\n:name: {}\n:alt: A dot.\nA caption.\n:::\n\n"
CITATION = "See {cite:t}`morvai2005`.\n\n"
FUTURE_NS = 4 * 10**18  # a page with this date is newer than its source
BOTH_COMMANDS_SCRIPT = """
import condmean.book.cli, jupyter_book.cli.main
condmean.book.cli.main()
jupyter_book.cli.main.main(["build", "."])
"""
FOREGROUND_SCRIPT = """
import signal, condmean.book.cli
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores SIGINT
condmean.book.cli.main()
"""


def rebuild(book):
    """Build the book, and return the chapters whose code ran."""
    assert book.build("--verbose"), book.stderr
    return re.findall(r"ran chapters/(\w+)", book.stdout)


def test_edits_and_errors_reach_unchanged_pages(create_book, tmp_path):
    data_path = tmp_path / "data.txt"
    data_path.write_text("old data")
    check = CELL.format(":checks: old\ncm.examples.flip()")
    book = create_book(
        {
            "one": LEMMA.format("old") + check + EXERCISE.format("a") + EXERCISE.format("b"),
            "two": "By {prf:ref}`old`: {eval}`1 + 1`.",
            "three": "See {numref}`a`: {eval}`2 + 2`.",  # pages with equal code share one run
            "data": f"It is {{eval}}`open({str(data_path)!r}).read()`.",
            "map": "```{proof-map} old\n```",
        }
    )
    assert {"data", "one", "three", "two"} <= set(rebuild(book))
    assert book.read_article("map").select("a[href='one.html#cell-2']")

    text = LEMMA.format("new") + LEMMA.format("old") + CELL.format("1") + check
    book.write_chapter("one", text + EXERCISE.format("b") + EXERCISE.format("a"))
    data_path.write_text("new data")
    assert rebuild(book) == ["data", "one"]
    assert "By Lemma 1B: 2." in book.read_article("two").text
    assert "See Exercise 1.2: 4." in book.read_article("three").text
    assert "It is new data." in book.read_article("data").text
    assert book.read_article("map").select("a[href='one.html#cell-3']")

    page = book.source_directory / "chapters/one.md"
    page.write_text(page.read_text("utf-8").replace("# one", "# Renamed"), "utf-8")
    os.utime(page, (10**9, 10**9))  # as when a backup is restored
    assert rebuild(book) == []
    assert "Renamed" in book.read_article("one").text
    assert "Renamed" in book.read_article("map").text

    good_site = read_files(book.output_directory)
    book.write_chapter("one", LEMMA.format("new"))
    assert not book.build()
    assert "'old'" in book.stderr
    assert read_files(book.output_directory) == good_site


def test_changed_library_leaves_no_stale_output_with_either_command(create_book, tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")  # concurrent tests write there
    library = shutil.copytree(Path(condmean.__file__).parent, tmp_path / "condmean", ignore=ignore)
    original_code = (library / "__init__.py").read_text("utf-8")
    book = create_book({"one": "We have {eval}`cm.VALUE`."})
    jupyter_book_page = book.source_directory / "_build/html/chapters/one.html"
    for value in (1, 2):
        (library / "__init__.py").write_text(f"{original_code}\nVALUE = {value}\n", "utf-8")
        arguments = ["-c", BOTH_COMMANDS_SCRIPT, "build", "--output", book.output_directory]
        assert book.run_python(*arguments, PYTHONPATH=str(tmp_path)), book.stderr
        assert f"We have {value}." in book.read_article("one").text
        assert f"We have {value}." in re.sub("<.*?>", "", jupyter_book_page.read_text("utf-8"))


def test_interrupted_build_stops_and_the_next_is_served(create_book, tmp_path):
    signal_path = tmp_path / "started"
    os.mkfifo(signal_path)
    code = f"open({str(signal_path)!r}, 'w').close()\nwhile True: pass"
    book = create_book({"one": CELL.format(code)})
    output_option = ["--output", book.output_directory]
    with book.start_python("-uc", FOREGROUND_SCRIPT, "build", *output_option) as process:
        try:
            next(line for line in process.stdout if line.startswith("Running"))
            signal_path.read_text()  # blocks until the cell runs
            process.send_signal(signal.SIGINT)
            _, stderr = process.communicate(timeout=600)  # the pipes close when the worker exits
        finally:
            process.kill()
    assert process.returncode == 130
    assert stderr == ""
    assert not book.output_directory.exists()

    (book.source_directory / "chapters/one.md").write_text("# One\n\nFixed.")
    with book.start_python("-m", "condmean", "serve", *output_option, "--port", "0") as process:
        try:
            line = next(line for line in process.stdout if line.startswith("Serving"))
            url = re.search(r"http://127\.0\.0\.1:\d+/", line)[0] + "chapters/one.html"
            opener = build_opener(ProxyHandler({}))
            first_page = opener.open(url).read()
            assert b"Fixed." in first_page
            assert b"location.reload" in first_page.rpartition(b"</html>")[2]

            def edit_and_fetch(text):
                (tmp_path / "draft").write_text(text)
                (tmp_path / "draft").replace(book.source_directory / "chapters/one.md")
                next(line for line in process.stdout if line.startswith("Serving"))
                return opener.open(url).read()

            assert edit_and_fetch("# One\n\n{prf:ref}`typo`") == first_page
            assert "'typo'" in next(line for line in process.stderr if line.startswith("error"))
            assert b"Edited." in edit_and_fetch("# One\n\nEdited.")
            assert b"condmean-build" not in (book.output_directory / "index.html").read_bytes()
        finally:
            process.terminate()


def test_rebuild_writes_only_what_changed_and_equals_a_clean_build(create_book, tmp_path):
    numbered = LEMMA.format("old") + FIGURE.format("old-figure") + EXERCISE.format("old-exercise")
    references = "{prf:ref}`old`, {numref}`old-figure`, {numref}`old-exercise`."
    solution = ":::{solution} old-exercise\nWords.\n:::\n\n"
    chapters = {
        "one": numbered + solution,
        "two": references,
        "unrelated": FIGURE.format("other-figure"),
        "back": "```{proof-map} old\n```\n\n```{bibliography}\n```",
    }
    book = create_book(chapters)
    (book.source_directory / "chapters/dot.svg").write_text("<svg/>")
    assert book.build(), book.stderr

    def list_pages_written_after(text):
        for path in book.cache_directory.glob("builds/*/html/chapters/*.html"):
            os.utime(path, ns=(FUTURE_NS, FUTURE_NS))
        book.write_chapter("one", text)
        assert book.build(), book.stderr
        paths = book.cache_directory.glob("builds/*/html/chapters/*.html")
        return {path.stem for path in paths if path.stat().st_mtime_ns != FUTURE_NS}

    assert list_pages_written_after(f"Edited.\n\n{numbered}{solution}") == {"one"}
    inserted = LEMMA.format("new") + FIGURE.format("new-figure") + EXERCISE.format("new-exercise")
    written_pages = list_pages_written_after(f"{CITATION}{inserted}{numbered}{solution}")
    assert written_pages == {"one", "two", "back"}
    expected = "Lemma 1B, Figure 1.2, Exercise 1.2."
    assert expected in book.read_article("two").text

    assert book.run_command("build", "--output", tmp_path / "clean"), book.stderr
    rebuilt_files = read_files(book.output_directory)
    clean_files = read_files(tmp_path / "clean")
    assert rebuilt_files.keys() == clean_files.keys()
    assert [name for name in clean_files if rebuilt_files[name] != clean_files[name]] == []
