from datetime import datetime
from xml.etree import ElementTree

import pytest
from rating_ledger.cli.pages import ratingchart, ticks


@pytest.mark.parametrize(
    ("start", "end", "labels"),
    [
        ("1872-11-30", "2026-07-01", ["1900", "1950", "2000"]),
        ("2024-11-20", "2025-09-02", ["Jan 2025", "Apr 2025", "Jul 2025"]),
        ("2025-01-30", "2025-02-02T12:00", ["30 Jan 2025", "31 Jan", "1 Feb", "2 Feb"]),
        ("2025-01-30T19:20", "2025-01-30T22:10", ["30 Jan 20:00", "21:00", "22:00"]),
    ],
)
def test_an_axis_is_marked_at_round_dates(start, end, labels):
    assert [label for _, label in ticks.dates(*map(datetime.fromisoformat, (start, end)), 4)] == labels


def test_a_logarithmic_axis_is_marked_at_round_values():
    assert ticks.round_between(0.03, 0.49) == [0.05, 0.1, 0.2]
    assert ticks.round_between(0.5, 320) == [1, 10, 100]


def test_each_point_stands_where_the_axis_says(new):
    club = new(algorithm="elo", mode="live", k=32)
    club.record(["ann", "bo"], at="2025-01-01")
    club.adjust("ann", 84, at="2025-02-01", reason="Prize")
    chart = ElementTree.fromstring(ratingchart.svg([club.history("ann")], width=900, height=300))
    level = {text.text: float(text.get("y")) for text in chart.iterfind("{*}text")}
    first, second = (float(dot.get("cy")) for dot in chart.iterfind("{*}circle"))
    assert second == level["1600"]
    assert first == pytest.approx(level["1520"] + (level["1520"] - level["1540"]) * 4 / 20, abs=0.2)  # 1516
