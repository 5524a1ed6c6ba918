from datetime import date

import pytest
from rating_ledger.ledger.packed import NO_DAY


def sheet_of(*dates, header="date"):
    return "\n".join([f"{header};winner;loser", *(f"{date};ann;bo" for date in dates)])


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2024-03-14",
            "2024/3/14",
            "2024.03.14",
            "20240314",
            "14/03/2024",
            "3/14/2024",
            "14.3.24",
            "14-Mar-24",
        ),
        *("Thu, 14 March 2024", "March 14th, 2024", "14. März 2024", "45365", "1710374400", "1710374400000"),
    ],
)
def test_ways_to_write_a_date(read, text):
    assert read.times(read(sheet_of(text))) == ["2024-03-14"]


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["2024-07-14T19:30"], ["2024-07-14 17:30:00"]),
        (["2024-07-14T19:30Z", "2024-07-14 19:30:00-01:00"], ["2024-07-14 19:30:00", "2024-07-14 20:30:00"]),
        (["2024-07-14T19:30Z", "2024-01-14 19:30"], ["2024-07-14 19:30:00", "2024-01-14 18:30:00"]),
        (["7/14/2024 7:30 PM", "45487.5"], ["2024-07-14 17:30:00", "2024-07-14 10:00:00"]),
        (["2024-10-27T02:30", "2024-03-31T02:30"], ["2024-10-27 00:30:00", "2024-03-31 01:30:00"]),
    ],
)
def test_times_without_an_offset_are_in_the_pools_zone(read, dates, expected):
    assert read.times(read(sheet_of(*dates), zone="Europe/Berlin")) == expected


def test_the_whole_file_settles_the_order(read):
    early = ["01/02/2024"] * 2000
    assert read.times(read(sheet_of(*early, "13/02/2024")))[0] == "2024-02-01"
    assert read.times(read(sheet_of(*early, "02/13/2024")))[0] == "2024-01-02"
    assert read.times(read(sheet_of("01/02/03"), date_order="ymd")) == ["2001-02-03"]


@pytest.mark.parametrize(
    "dates",
    [
        ["01/02/2024"],
        ["13/02/2024", "02/13/2024"],
        ["24-03-05"],
        ["14/08/24", "31/02/24"],
        ["24/03/15", "24/04/02"],
    ],
)
def test_an_order_that_cannot_be_known_is_refused(read, dates):
    assert "--date-order" in read.refusal(sheet_of(*dates))


def test_at_dates_only_the_undated(read):
    sheet = read(sheet_of("2024-03-14", "", "2024.??.??", "2024-03"), at="2025-01-01")
    assert read.times(sheet) == ["2024-03-14", *["2025-01-01"] * 3]
    assert "--at" in read.refusal("winner,loser / ann,bo")


def test_a_column_of_clock_times_is_added_to_the_dates(read):
    good = read(sheet_of("2024-07-14;19.30", "2024-07-14;", header="date;time"), zone="Europe/London")
    assert read.times(good) == ["2024-07-14 18:30:00", "2024-07-13 23:00:00"]
    durations = read(sheet_of("2024-07-14;45 min", "2024-07-14;90 min", header="date;time"))
    assert read.times(durations) == ["2024-07-14"] * 2
    assert "'45 min' is not a time of day" in durations.reading.notes[0]


def test_one_unreadable_clock_time_makes_its_row_invalid_and_costs_the_others_nothing(read):
    text = sheet_of("2024-07-14;19:00", "2024-07-14;late", "2024-07-14;18:00", header="date;time")
    ((line, problem),) = read.problems(sheet := read(text))
    assert read.times(sheet) == ["2024-07-14 19:00:00", "2024-07-14 18:00:00"]
    assert (line, "'late' is not a time of day" in problem, "--column time=date" in problem) == (3, True, True)
    assert read.times(read(text, columns={"time": ["date"]})) == ["2024-07-14"] * 3


def test_an_unreadable_clock_time_keeps_the_whole_of_a_race_out(read):
    rows = "1,19:00,ann,1 / 1,19:00,bo,2 / 1,late,cy,3 / 2,20:00,ann,2 / 2,20:00,bo,1 / 2,20:00,cy,3"
    text = "date,race,time,player,rank / " + " / ".join(f"2024-07-14,{row}" for row in rows.split(" / "))
    assert read.told(read(text)) == ["ann:2 bo:1 cy:3"]


def test_the_span_covers_rows_that_are_not_games_but_not_those_left_out(read):
    sheet = read(
        "date,a,b,result,kind / 2026-03-01,ann,bo,1,friendly / 2026-03-02,ann,BYE,1, / 2026-03-03,ann,bo,1,"
        " / 2026-03-04,ann,bo,postponed, / soon,ann,bo,, / ,ann,bo,,",
        skip=[("kind", "friendly")],
        at="2026-01-01",
    )
    assert (sheet.span, sheet.undated) == ((1772409600_000000, 1772582400_000000), False)


@pytest.mark.parametrize("text", ["winner,loser / ann,bo", "match,date,player,rank / 1,,ann,1 / 1,,bo,2"])
def test_a_sheet_tells_that_it_was_dated_by_option(read, text):
    sheet = read(text, at="2026-01-01")
    assert (sheet.span, sheet.undated) == ((1767225600_000000, 1767225600_000000), True)


@pytest.mark.parametrize(
    "text",
    [
        "2025年3月14日 19時30分",
        "2025/03/14(金) 19:30",
        "２０２５／３／１４　１９：３０",
        "2025. 3. 14. 오후 7:30:00",
        "2025년 3월 14일 금요일 19시 30분",
        "2025年3月14日 星期五 下午7:30",
        "vendredi 14 mars 2025 à 19h30",
        "Fr, 14.03.2025 19:30 Uhr",
        "sexta-feira, 14 de março de 2025 às 19:30",
        "14 de marzo de 2025 19:30",
        "2025-03-14 19.30",
    ],
)
def test_dates_in_other_languages(read, text):
    assert read.times(read(sheet_of(text))) == ["2025-03-14 19:30:00"]


def test_a_date_is_found_by_its_cells(read):
    assert read.times(read(sheet_of("14.03.2025", header="päivä"))) == ["2025-03-14"]
    assert read.times(read(sheet_of("2025;3;14", header="year;month;day"))) == ["2025-03-14"]
    assert "--column time=x" in read.refusal(sheet_of("2025-03-14;2025-03-15", header="x;y"))


@pytest.mark.parametrize(
    ("header", "cell", "is_day"),
    [
        ("date", "2024-07-14", True),
        ("date", "2024-07-14 00:00:00", True),
        ("date", "14/07/2024 00:00", True),
        ("date", "45487", True),
        ("date_utc", "2024-07-14", True),
        ("date;time", "2024-07-14;", True),
        ("date", "2024-07-14T00:00:00+02:00", False),
        ("date", "1720908000", False),
        ("date_utc", "2024-07-13 22:00:00", False),
        ("date;time", "2024-07-14;00:00+02:00", False),
    ],
)
def test_a_day_is_kept_apart_from_its_midnight(read, header, cell, is_day):
    (match,) = read(sheet_of(cell, header=header), zone="Europe/Berlin").matches
    day = (date(2024, 7, 14) - date(1970, 1, 1)).days
    assert (match.at, match.day) == (1720908000_000000, day if is_day else NO_DAY)


@pytest.mark.parametrize("text", ["winner,loser / ann,bo", "match,player,rank / 1,ann,1 / 1,bo,2"])
def test_the_given_time_is_a_day_only_if_it_was_one(read, text):
    assert read(text, at="1970-01-03").matches.day.tolist() == [2]
    assert read(text, at="1970-01-03T00:00Z").matches.day.tolist() == [NO_DAY]


def test_a_column_that_holds_no_dates_is_blamed_once(read):
    refusal = read.refusal(sheet_of("week 1", "week 2", "week 3"))
    assert "Most rows cannot be read by 'date'" in refusal
    assert "--column time= --at DATE" in refusal
