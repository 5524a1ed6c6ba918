import pytest
from rating_ledger.ledger.errors import InvalidError
from rating_ledger.ledger.readers.sheet import Person


def test_a_rating_list(read):
    found = read.ratings("Name;Elo;RD;Volatility / ann;1.850;80;0,05 / bo;1400;; / cy;;; / di;0;; / ANN;1500;;")
    assert [row[:5] for row in found.players] == [
        (2, Person("ann"), 1850, 80, 0.05),
        (3, Person("bo"), 1400, None, None),
    ]
    assert found.skipped == {"no rating": 2}
    assert found.invalid == [(6, "This player is on line 2 too. Keep one of the rows.")]


def test_an_exponent_has_no_thousands(read):
    assert read.ratings("name,rating / ann,2.010E+03").players[0].rating == 2010


def test_an_id_identifies(read):
    found = read.ratings('[{"id": 7, "name": "ann", "rating": 1500.125}]')
    assert [row[:5] for row in found.players] == [(1, Person("7", "ann", True), 1500.125, None, None)]


def test_other_headers_are_named_by_option(read):
    with pytest.raises(InvalidError, match=r"columns=\{'rating': \['HEADER'\]\}"):
        read.ratings("player,DWZ / ann,1700")
    assert read.ratings("player,DWZ / ann,1700", columns={"rating": ["dwz"]}).players[0].rating == 1700


@pytest.mark.parametrize("columns", [{}, {"player": ["ICU ID"]}, {"player": ["Name", "ICU ID"]}])
def test_a_federations_id_is_used_with_the_name(read, columns):
    found = read.ratings("Club ID,ICU ID,Name,Rating / 4,101,ann,2010 / 4,102,bo,1900", columns=columns)
    assert [player.person for player in found.players] == [("101", "ann", True), ("102", "bo", True)]


def test_two_kinds_of_id_are_a_choice(read):
    with pytest.raises(InvalidError, match="could each identify"):
        read.ratings("ICU ID,ECF ID,Name,Rating / 1,7,ann,2010 / 2,8,bo,1900")
