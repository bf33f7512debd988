"""The links of the whole book, its library reference and its source pages."""

import re
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

from condmean.book.extension.public_api import list_public_objects
from tests.support.site import parse_page


def list_attributes(tree, selector, name):
    return [element.attributes[name] or "" for element in tree.css(f"{selector}[{name}]")]


@cache
def read_anchors(path):
    return {"", *list_attributes(parse_page(path), "*", "id")}


@cache
def resolve_path(directory, url_path):
    return (directory / unquote(url_path)).resolve()


def is_broken(path, url):
    link = urlsplit(url)
    if link.scheme:
        return False
    target = resolve_path(path.parent, link.path) if link.path else path
    if not target.exists():
        return True
    return target.suffix == ".html" and unquote(link.fragment) not in read_anchors(target)


def test_every_internal_link_has_its_target(site_directory):
    links = set()
    for path in site_directory.rglob("*.html"):
        if "_static" not in path.parts:
            links.update((path, url) for url in list_attributes(parse_page(path), "a", "href"))
    assert (site_directory / "index.html", "chapters/markov/chains.html") in links
    assert [(path.name, url) for path, url in links if is_broken(path, url)] == []


def test_reference_has_one_entry_for_each_public_name_and_the_index_links_to_it(site_directory):
    directory = site_directory / "chapters/back"
    entry_counts = Counter()
    for path in directory.glob("library-*.html"):
        entry_counts.update(list_attributes(parse_page(path), "*", "id"))
    index = parse_page(directory / "library.html")
    linked_names = {
        urlsplit(url).fragment for url in list_attributes(index, "article dd a", "href")
    }
    for public_object in list_public_objects():
        assert entry_counts[public_object.name] == 1, public_object.name
        assert public_object.name in linked_names


def test_reference_entry_has_its_sections_and_links(site_directory):
    tree = parse_page(site_directory / "chapters/back/library-markov.html")
    entry = tree.css_first("article [id='condmean.stationary']").parent
    for heading in ("Parameters", "Returns", "Examples"):
        assert heading in entry.text()
    urls = list_attributes(entry, "a", "href")
    assert "../../_modules/condmean/markov/stationary.html#stationary" in urls
    assert any(url.startswith("../markov/") for url in urls)


def test_cell_links_to_the_implementation_that_it_ran(site_directory):
    for chapter, package in [("stationary", "markov"), ("infinite", "markov/countable")]:
        tree = parse_page(site_directory / f"chapters/markov/{chapter}.html")
        links = [link for link in tree.css(".cm-calls a") if link.text() == "cm.stationary"]
        directories = {link.attributes["href"].rpartition("/")[0] for link in links}
        assert f"../../_modules/condmean/{package}" in directories


def test_library_reference_has_no_raw_subscripts(site_directory):
    for topic in ("markov", "forecast", "utilities"):
        tree = parse_page(site_directory / f"chapters/back/library-{topic}.html")
        assert tree.css("article dd .katex")
        for element in tree.css(".math, pre, code"):
            element.decompose()
        assert re.findall(r"\b[A-Zm]_[{\w]\S*", tree.css_first("article").text()) == []
