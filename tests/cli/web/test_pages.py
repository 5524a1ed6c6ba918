"""The pages tell the truth, and lead on."""

import re
from collections import Counter
from urllib.parse import urlsplit

import pytest
from rating_ledger.projections import RatingLedger
from visiting import Visitor, federation


@pytest.fixture(scope="module")
def union(tmp_path_factory):
    with RatingLedger.create(tmp_path_factory.mktemp("union") / "union.db", period="month") as ledger:
        yield Visitor(federation(ledger))


def test_every_link_leads_to_a_page_and_none_has_anything_private(union):
    """Links are followed until each kind has been seen a few times: a kind is a path with its parameters' names."""
    waiting, seen, kinds = ["/", "/lists", "/tournaments", "/matches", "/log", "/?pool=blitz"], set(), Counter()
    while waiting:
        page = union.open(waiting.pop(0))
        assert "SECRET" not in page.html and "Quill" not in page.html, page.url
        assert "Lakeside Chess Union" in page.html.partition("</title>")[0]
        for _, address in page.links:
            kind = re.sub(r"=[^&]*", "", address)
            if address not in seen and kinds[kind] < 2:
                seen.add(address)
                kinds[kind] += 1
                waiting.append(address)
    assert {urlsplit(address).path for address in seen} >= {"/player", "/explain", "/versus", "/match", "/changes"}
