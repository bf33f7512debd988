"""The ranking of search results, with the items to find read from the built pages."""

import html
import json
import re
import subprocess
from pathlib import Path

import pytest

from condmean.book.extension.public_api import list_public_objects
from tests.support.sources import PAGES

CAPTION = r'<span class="caption-number">(?P<name>[^<]+)</span>'
BOX_START = r'<div class="(?:proof|exercise) (?!proof-)[^"]*" id="(?P<id>[^"]+)">'
ITEM_PATTERNS = {
    "box": re.compile(rf'{BOX_START}\s*<p class="admonition-title">{CAPTION}'),
    "figure": re.compile(rf'<figure [^>]*id="(?P<id>[^"]+)">.*?{CAPTION}', re.DOTALL),
    "equation": re.compile(r'"eqno">(?P<name>[^<]+)<a class="headerlink" href="#(?P<id>[^"]+)"'),
}
STEP_PATTERN = re.compile(r'<div class="proof proof-step[^"]*" id="([^"]+)">')
STEP_LINK_PATTERN = re.compile(r'#([^"]+)"><span[^>]*>([^<]+\([a-z]+\))</span>')
STATIONARY_DEFINITION = "markov/stationary.html#durrett-def-stationary"
CONVERGENCE_THEOREM = "#durrett-thm-1-19"
EXPECTED_URL_PARTS = {
    "4/7": "paper/step-6-chain.html#",
    "stationary distribution": STATIONARY_DEFINITION,
    "invariant distribution": STATIONARY_DEFINITION,
    "Steady-state distributions": STATIONARY_DEFINITION,
    "stationery distribution": "stationary",
    "Chapman-Kolmogorov": "#durrett-eq-chapman-kolmogorov",
    "chapman–kolmogorov equations": "#durrett-eq-chapman-kolmogorov",
    "Step 5": "#mw-step-5",
    "main theorem": "#mw-thm-part-1",
    "thm1.19": CONVERGENCE_THEOREM,
    "Durrett, Thm. 1.19.": CONVERGENCE_THEOREM,
    "THEOREM\u00a01.19": CONVERGENCE_THEOREM,
    "Lemma 1.19": CONVERGENCE_THEOREM,
    "1.19": CONVERGENCE_THEOREM,
    "eq. 5": "#mw-eq-5",
    "Polya's theorem": "markov/polya.html",
    "burn in": "glossary.html#term-burn-in",
    "what is a stopping time": "#durrett-def-stopping-time",
    "hitting_time()": "#condmean.hitting_time",
}


@pytest.fixture(scope="module")
def page_texts(site_directory):
    urls = [f"{page.name}.html" for page in PAGES if page.number]
    return {url: (site_directory / url).read_text("utf-8") for url in urls}


@pytest.fixture(scope="module")
def find_first_results(site_directory, require_program):
    def find(queries):
        script = Path(__file__).with_name("rank_queries.mjs")
        command = [require_program("node"), script, site_directory]
        return json.loads(subprocess.check_output(command, input=json.dumps([*queries]).encode()))

    return find


def test_every_numbered_item_is_found_first_by_its_number(page_texts, find_first_results):
    expected = {f"Chapter {page.number}": f"{page.name}.html" for page in PAGES if page.number}
    step_urls = {}
    for url, text in page_texts.items():
        step_urls |= {label: f"{url}#{label}" for label in STEP_PATTERN.findall(text)}
        matches = [match for pattern in ITEM_PATTERNS.values() for match in pattern.finditer(text)]
        caption_count = len(re.findall(r'"caption-number">(?!Proof|\()|"eqno"', text))
        assert len(matches) == caption_count, url
        for match in matches:
            name = html.unescape(match["name"]).strip()
            assert name not in expected
            expected[name] = f"{url}#{match['id']}"
    for text in page_texts.values():  # a step's box shows only its letter, and a link its name
        for label, name in STEP_LINK_PATTERN.findall(text):
            if label in step_urls:
                expected[name] = step_urls[label]
    assert {"Theorem 1.19", "Theorem 1.19(a)", "Exercise 11.1", "Figure 1.1", "(5)"} <= {*expected}
    assert find_first_results(expected) == expected


def test_every_public_name_is_found_first(find_first_results):
    anchors = {item.name.replace("condmean", "cm", 1): item.name for item in list_public_objects()}
    results = find_first_results(anchors)
    assert {query: url.partition("#")[2] for query, url in results.items()} == anchors


def test_names_and_other_spellings_find_the_item_first(find_first_results):
    results = find_first_results([*EXPECTED_URL_PARTS, "Theorem 1.99", "(", ""])
    for query, url_part in EXPECTED_URL_PARTS.items():
        assert url_part in results.pop(query), query
    assert set(results.values()) == {None}
