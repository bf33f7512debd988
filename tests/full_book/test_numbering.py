"""The site and the outlines of omitted pages agree on every number."""

import re

from condmean.book.editions.outline import read_outline
from condmean.book.extension.claim_index import ClaimIndex
from tests.support.site import select_in_articles
from tests.support.sources import PAGES


def test_outlines_give_the_names_that_the_site_shows(site_directory):
    index = ClaimIndex([claim for page in PAGES for claim in read_outline(page)], [])
    compared_kinds = set()
    for page_name, link in select_in_articles(site_directory, "a.reference.internal[href*='#']"):
        claim = index.claims.get(link.attributes["href"].partition("#")[2])
        text = " ".join(link.text().split())
        if claim and claim.kind != "section" and re.fullmatch(r"(\w+ )?\(?S?\d\S*", text):
            assert text == index.get_name(claim.label), (page_name, claim.label)
            compared_kinds.add(claim.kind)
    assert compared_kinds >= {"theorem", "proposition", "step", "equation", "exercise", "figure"}
