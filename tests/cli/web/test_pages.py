"""The pages tell the truth, and lead on."""

import re
from collections import Counter

import pytest
from rating_ledger.projections import RatingLedger
from visiting import Visitor, federation


@pytest.fixture(scope="module")
def union(tmp_path_factory):
    with RatingLedger.create(tmp_path_factory.mktemp("union") / "union.db", period="month") as ledger:
        yield Visitor(federation(ledger))


def crawl(visitor):
    """Follows links until each kind has been seen twice: a kind is a path with its parameters' names."""
    waiting, seen, kinds = ["/", "/lists", "/tournaments", "/matches", "/log"], set(), Counter()
    while waiting:
        yield (page := visitor.open(waiting.pop(0)))
        for _, address in page.links:
            kind = re.sub(r"=[^&]*", "", address)
            if address not in seen and kinds[kind] < 2:
                seen.add(address)
                kinds[kind] += 1
                waiting.append(address)


def test_every_link_leads_to_a_page_and_none_has_anything_private(union):
    pages = list(crawl(union))
    for page in pages:
        assert "SECRET" not in page.html and "Quill" not in page.html, page.url
        assert "Lakeside Chess Union" in page.html.partition("</title>")[0]
    assert {page.url.path for page in pages} >= {"/player", "/explain", "/versus", "/match", "/changes", "/event"}


@pytest.mark.parametrize(
    "settings",
    [{"algorithm": "elo", "period": "day"}, {"mode": "live", "timezone": "Europe/Oslo"}],
    ids=["elo", "live"],
)
def test_links_lead_on_after_every_kind_of_correction(new, tmp_path, settings):
    club, why = new(**settings), {"reason": "SECRET"}
    (sheet := tmp_path / "sheet.csv").write_text("date,winner,loser\n2025-01-06,Di,Ann\n")
    imported = club.import_files(sheet).event
    club.record(["Ann", "Bo"], at="2025-01-10T19:30:15.5", id="m 1/#?", scores=[3, 1], weight=0.5)
    club.record([["Ann", "Jon"], ["Bo", "Cy"]], at="2025-01-11", left=["Cy"], shares={"Jon": 0}, tournament="Cup")
    club.record(["Ann", "Bo", "Cy", "John"], ranks=[1, 1, 2, 3], at="2025-01-12", id="race")
    club.publish(as_of="2025-01-12T12:00")
    club.record(["Bo", "Ann"], at="2025-01-20", id="moved")
    club.undo(imported, **why)
    club.merge("Jon", "John", **why)
    club.rename("Bo", "Bob", **why)
    club.hide("Cy", **why)
    club.undo(club.undo(club.annul("John", **why).event, **why).event, **why)
    club.season(fraction=0.5, at="2025-01-18", **why)
    club.amend("moved", at="2025-01-11", **why)
    club.split("Ann", "Anne", match="moved", **why)
    visitor = Visitor(club)
    assert not any("SECRET" in page.html for page in crawl(visitor))
    undone = visitor.open("/explain?player=Ann&period=2025-01-06")
    assert "The import of this match was undone" in undone.follow("Match auto", -1).text


@pytest.mark.parametrize(
    "address",
    ["/event?event=0", "/event?event=9999", "/match?match=no", "/tournament?number=99", "/changes?list=2000-01-01"],
)
def test_what_does_not_exist_leads_to_a_list_of_what_does(union, address):
    assert union.open(address, 404).follow("the ").url.path in ("/log", "/matches", "/tournaments", "/lists")


def test_a_version_says_which_it_is_what_changed_and_leads_to_the_other(new):
    """By the paper, a newcomer's win over another gives 1662.3, and two such wins in a period 1747.3."""
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2025-01-10", id="m1")
    club.record(["Ann", "Cy"], at="2025-01-20", id="m2")
    club.record(["Bo", "Cy"], at="2025-03-10")
    club.publish(as_of="2025-01-31")
    void = club.void("m2", reason="Not played").event
    published = Visitor(club).open("/player?player=Ann&view=published&date=2025-02-20")
    corrected = published.follow("As corrected")
    for page, version, verdict in [(published, "published", "out of date"), (corrected, "corrected", "the corrected")]:
        assert f"As of 2025-01-31, as {version}" in page.text and verdict in page.text
        assert "changed the rating from 1747.3 to 1662.3" in page.text
        assert f"Voided match m2 (2025-01-20: Ann beat Cy) (event {void})" in page.text
    assert "out of date" not in corrected.text and "Rating 1662" in corrected.text
    assert "Rating 1747" in corrected.follow("As published").text
    assert published.follow("See what changed").rows("moves") == [f"Ann By event {void} 1747.32 1662.31 −85.01"]


def test_a_close_that_was_corrected_leads_to_what_was_known_then(new):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2025-01-10", id="m1")
    club.close_periods("2025-01-31")
    club.amend("m1", sides=["Bo", "Ann"], reason="Swapped")
    club.record(["Cy", "Di"], at="2025-02-03")  # play as usual, which is no cause
    page = Visitor(club).open("/?date=2025-02-20")
    assert "Since their period closed, later entries or corrections have changed 2 ratings" in page.text
    assert "Cy beat Di" not in page.text
    assert page.follow("as known then").rows("leaderboard")[0].startswith("– Ann provisional 1662")
    assert "Rating 1662" in Visitor(club).open("/player?player=Ann&date=2025-01-31").follow("as known then").text


def test_a_permanent_link_into_an_unfinished_period_says_that_its_match_was_voided(new):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2025-01-10", id="m1")
    visitor = Visitor(club)
    address = dict(visitor.open("/explain?player=Ann&match=m1").links)["Permanent link"]
    club.record(["Cy", "Di"], at="2025-01-10")
    assert "none of which has changed this rating" in visitor.open(address).text
    club.void("m1", reason="Not played")
    page = visitor.open(address)
    assert "Beat Bo" in page.text and "changed the preview from 1662.3 to 1500.0" in page.text
    assert "It was voided" in page.follow("See them as corrected").text


def test_a_closed_period_is_never_called_unfinished(union):
    adjustment = union.open("/player?player=102")
    nth = next(index for index, row in enumerate(adjustment.rows("changes")) if "adjustment" in row)
    whole, part = adjustment.follow("Why?", nth), union.open("/explain?player=102&date=2025-02-10")
    assert "2025-02-01 to 2025-02-28" in whole.text and "Closing rating" in whole.text
    assert "an adjustment or a new season took 20.0" in whole.text
    assert "only as far as 2025-02-10" in part.text and "unfinished" not in whole.text + part.text
    assert part.follow("See the whole period").rows("explanation") == whole.rows("explanation")
    assert "unfinished" in union.open("/explain?player=102&date=2025-03-20").text


def test_an_explanation_has_neighbours_a_net_change_and_a_word_on_rd(new):
    club = new(period="month")
    for day in ("2025-01-10", "2025-04-10", "2025-06-10"):
        club.record(["Ann", f"of {day}"], at=day)
    last = Visitor(club).open("/explain?player=Ann")
    first = last.follow("Previous period").follow("Previous period")
    assert "Net change +162.31" in first.text and "RD says how unsure" in first.text
    assert "Previous" not in first.text and "Next" not in last.text
    assert "Beat of 2025-04-10" in first.follow("Next period").text
    assert "RD was 350" not in first.text + last.text


def test_a_live_match_leads_to_the_players_next(new):
    game = new(mode="live")
    for match, sides in enumerate([["ann", "bo"], ["cy", "bo"], ["cy", "ann"]]):
        game.record(sides, at="2025-01-10", id=f"m{match}")
    page = Visitor(game).open("/explain?player=ann&match=m0").follow("Next match")
    assert "Match m2" in page.text and "Beat bo" in page.follow("Previous match").text


@pytest.mark.parametrize(("scale", "said"), [("off", "A win scores 1"), (3, "Margins count in this pool")])
def test_what_a_win_scores_follows_the_pool(new, scale, said):
    club = new(margin_scale=scale)
    club.record(["Ann", "Bo"], scores=[2, 1], at="2025-01-10")
    text = Visitor(club).open("/explain?player=Ann").text
    assert re.findall("A win scores 1|Margins count in this pool", text) == [said]


def test_a_long_period_is_explained_in_pages_that_each_add_up(new):
    club = new(period="month")
    with club.batch():
        for match in range(130):
            club.record(["Ann", f"p{match % 7}"][:: 1 if match % 3 else -1], at="2025-01-10", id=f"m{match}")
    whole = club.explain("Ann")
    net, points = whole.after.rating - 1500, {line.match: line.change for line in whole.lines}
    second = club.explain("Ann", limit=100, offset=100)
    assert [line.change for line in second.lines if line.match] == [points[f"m{match}"] for match in range(100, 130)]
    assert sum(line.change for line in second.lines) == pytest.approx(net)
    page = Visitor(club).open("/explain?player=Ann&match=m120")
    assert "101 to 130 of 130" in page.text and "The other 100 matches" in page.text
    assert "Match m0 " in page.follow("Earlier matches").text


def test_the_points_against_each_rival_add_up_to_the_race(new):
    club = new(mode="live")
    drivers = [f"d{number}" for number in range(20)]
    for number, driver in enumerate(drivers):
        club.seed(driver, 1400 + 17.3 * number, 60 + 7 * number)
    club.record(drivers, id="Grand Prix", at="2025-01-10")
    for driver in drivers[:6]:
        (line,) = (line for line in club.explain(driver, match="Grand Prix").lines if line.match)
        assert sum(round(100 * rival.shown) for rival in line.against) == round(100 * line.shown)
        assert [rival.shown for rival in line.against] == pytest.approx([r.change for r in line.against], abs=0.0101)


def test_a_race_has_its_name_and_the_players_place_and_says_what_was_amended(new):
    club = new(mode="live")
    drivers = [f"d{number}" for number in range(1, 13)]
    club.record(drivers, id="Grand Prix", at="2025-01-10")
    club.amend("Grand Prix", sides=[*drivers[:10], "d12", "d11"], reason="Penalty")
    visitor = Visitor(club)
    assert visitor.open("/player?player=d12").rows("matches") == [
        "2025-01-10 Place 11 of 12, won by d1 amended 2025-01-10 · Match Grand Prix Why?"
    ]
    assert "from (2025-01-10: 11. d11, 12. d12) to (2025-01-10: 11. d12, 12. d11)" in visitor.open("/log").text
    assert "as amended" in visitor.open("/explain?player=d12").text


def test_every_match_and_change_can_be_reached_and_the_chart_has_the_whole_history(new):
    game = new(mode="live")
    with game.batch():
        game.record(["ann", "bo"], at="1901-01-01", id="first")
        for match in range(600):
            game.record(["ann", "bo"][:: 1 if match % 2 else -1], at="2025-01-10", id=f"m{match}")
    page = Visitor(game).open("/player?player=ann")
    assert ">1950</text>" in page.html and "joins 500 changes, evenly spread" in page.text
    for onward, table in [("All matches", "matches"), ("All rating changes", "changes")]:
        listing = page.follow(onward)
        rows = listing.rows(table)
        while "Earlier" in listing.text:
            listing = listing.follow("Earlier")
            rows += listing.rows(table)
        assert len(rows) == 601 and rows[-1].startswith("1901-01-01")


def test_search_ignores_accents_keeps_ranks_and_goes_past_a_page(new):
    club = new(algorithm="elo")
    with club.batch():
        for number in range(60):
            club.seed(f"Zoë {number}", 1400 + number)
        club.seed("Räikkönen", 2000)
    visitor = Visitor(club)
    page = visitor.open("/?q=zoe")
    assert "60 players on this list" in page.text and page.rows("leaderboard")[0].startswith("2 Zoë 59")
    assert page.follow("Lower").rows("leaderboard")[-1].startswith("61 Zoë 0")
    assert len(visitor.open("/?q=raikkonen").rows("leaderboard")) == 1


@pytest.mark.parametrize("typed", ["perez", "Pérez, Cy [103]", "103"])
def test_an_opponent_is_found_by_part_of_a_name_or_in_full(union, typed):
    page = union.open(f"/versus?player=101&other={typed}")
    assert page.text.startswith("Archer, Ann v Pérez, Cy")
    assert "Draws 0 0" in page.text and "Points for a draw" in page.text


def test_namesakes_are_told_apart_and_suggestions_are_links(union):
    rows = union.open("/?q=sam").rows("leaderboard")
    assert [row.split(" ", 1)[1][:17] for row in rows] == ["Murphy, Sam [105]", "Murphy, Sam [106]"]
    choice = union.open("/versus?player=101&other=Murphy, Sam", 404)
    assert choice.follow("[106]").text.startswith("Archer, Ann v Murphy, Sam [106]")
    assert union.open("/player?player=Archer, An", 404).follow("Archer, Ann").text.startswith("Archer, Ann")


@pytest.mark.parametrize("asked", ["Quill, Gone", "107", "erased-6", "Erased player 6"])
def test_an_erased_person_is_not_found(union, asked):
    for page in ("player", "explain", "history", "matches", "log"):
        union.open(f"/{page}?player={asked}", 404)
    assert "Erased" not in union.open(f"/?q={asked}").text.partition("”")[2]


def test_fields_show_only_if_public_and_cannot_be_filtered_on(union):
    everybody = union.open("/").rows("leaderboard")
    assert "Cork" in everybody[0] and "2010" not in union.open("/player?player=101").text
    assert union.open("/?where=born>=2008&born=2010").rows("leaderboard") == everybody
    juniors = union.open("/").follow("Juniors")
    assert [row[:9] for row in juniors.rows("leaderboard")] == ["1 Archer,", "2 Pérez, ", "3 Byrne, "]
    assert "born" not in juniors.text


def test_the_lists_are_listed_and_a_replaced_one_can_be_read(union):
    lists = union.open("/lists")
    assert re.findall(r"(2025-\S+)( replace\w+)?", lists.text) == [
        ("2025-02-28", " replacement"),
        ("2025-02-28", " replaced"),
        ("2025-01-31", ""),
    ]
    assert "in order of rating − 2·RD" in lists.follow("2025-02-28").text
    replaced = lists.follow("2025-02-28", 1)
    assert "This list was replaced" in replaced.text and "in order of rating" not in replaced.text


@pytest.mark.parametrize("address", ["/?pool=blitz", "/player?player=101&pool=blitz", "/?date=2024-01-01"])
def test_asking_for_a_list_that_was_not_published_leads_on(union, address):
    page = union.open(f"{address}&view=published")
    assert "No list has been published" in page.text and "9998" not in page.html
    assert "as corrected" in page.follow("as corrected").text


def test_a_player_who_was_left_off_a_list_still_has_a_page(new):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2025-01-10")
    club.record(["Ann", "Cy"], at="2025-01-11")
    club.publish(as_of="2025-01-31", min_matches=2)
    page = Visitor(club).open("/player?player=Ann&view=published").follow("Bo")
    assert "not on that list" in page.text and "Rating 1338" in page.text


def test_a_match_shows_its_dispute_and_offers_one_only_with_a_token(union, new):
    states = {"W4": "and corrected in event", "W2": "was dismissed", "L2": "Disputed since", "S1": "was voided"}
    for match, said in states.items():
        page = union.open(f"/match?match={match}")
        assert said in page.text and "SECRET" not in page.html and "./dispute" not in page.html
    assert "./enter" not in page.html and "./desk" not in page.html
    club = new()
    club.record(["Ann", "Bo"], id="a&b")
    page = Visitor(club, tokens=True).open("/match?match=a%26b")
    assert all(f'href="./{address}"' in page.html for address in ("enter", "desk", "dispute?match=a%26b"))
    assert page.rows("sides") == ["1 Ann 1500 0.50 +162.31 Why?", "2 Bo 1500 0.50 −162.31 Why?"]


def test_a_tournament_is_found_by_name_and_one_that_recurs_gives_a_choice(new):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2024-01-10", tournament="Open")
    club.record(["Cy", "Di"], at="2025-01-10", tournament="Open")
    choice = Visitor(club).open("/tournament?name=Open")
    assert choice.rows("tournaments") == ["Open 2025-01-10 1", "Open 2024-01-10 1"]
    assert choice.follow("Open", 1).rows("results")[0].endswith("1500 1 / 1 0.50 2300 +162.31")


def test_the_log_folds_an_import_and_says_what_was_undone(new, tmp_path):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2025-01-10", id="m1")
    club.record(["Cy", "Bo"], at="2025-03-10", id="m2")
    void = club.void("m1", reason="Not played").event
    club.undo(void, reason="It was")
    club.annul("Cy", reason="Engine")
    (sheet := tmp_path / "late.csv").write_text(
        "date,winner,loser\n" + "".join(f"2025-01-12,a{n},b{n}\n" for n in range(60))
    )
    club.import_files(sheet)
    visitor = Visitor(club)
    for show in ("all", "exceptions"):
        log = visitor.open(f"/log?show={show}")
        assert "Imported 60 rows" in log.rows("events")[0] and "has late results" in log.rows("events")[0]
        assert f"Undid event {void}: Voided match m1 (2025-01-10: Ann beat Bo)" in log.text
    assert "Annulled the matches of Cy" in visitor.open("/log?player=Bo").text
    assert "Annulled" not in visitor.open("/log?player=Ann").text
    page = visitor.open("/log?show=rows")
    numbers = [int(row.split()[0]) for row in page.rows("events")]
    while "Earlier" in page.text:
        last, page = page, page.follow("Earlier")
        numbers += [int(row.split()[0]) for row in page.rows("events")]
    assert numbers == list(range(club.checkpoint().event, 0, -1))
    assert page.follow("Later").rows("events") == last.rows("events")


def test_the_log_names_each_events_pool(union):
    page = union.open("/log")
    assert "Archer, Ann + Byrne, Bo beat Pérez, Cy + Doyle, Di 3–1 pool blitz" in page.text
    assert "Pool blitz" in page.follow("Archer, Ann").text


def test_a_new_club_is_told_when_its_results_will_count(new):
    club = new(period="month")
    visitor = Visitor(club)
    assert "Players appear here with their first result" in visitor.open("/").text
    club.record(["Ann", "Bo"], at="2025-01-10")
    board, player = visitor.open("/"), visitor.open("/player?player=Ann")
    assert board.rows("leaderboard")[0] == "– Ann new 1500 350 1662 1 waiting 2025-01-10"
    assert "when the month closes, once 2025-01-31 has ended" in board.text
    assert "Starting rating 1500" in player.text and "which ends with 2025-01-31" in player.text
    assert "0-0-0" not in board.text + player.text


def test_one_list_has_one_date(new):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2025-12-10")
    club.publish(as_of="2025-12-31")
    for address in ("/", "/?date=2025-12-31", "/?view=published"):
        assert "As of 2025-12-31," in Visitor(club).open(address).text


def test_a_late_match_is_missing_from_the_published_version_and_leads_back(new):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2025-01-10")
    club.publish(as_of="2025-01-31")
    club.record(["Ann", "Cy"], at="2025-01-20", id="late")
    page = Visitor(club).open("/explain?player=Ann&match=late").follow("As published")
    assert "not on record for this player at that time" in page.text
    assert "Beat Cy" in page.follow("the explanation").text


def test_a_period_that_was_closed_by_a_match_since_voided_can_be_seen_whole(new):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2025-01-10")
    club.void(club.record(["Cy", "Di"], at="2025-02-10").id, reason="Not played")
    assert "Closing rating" in Visitor(club).open("/explain?player=Ann").follow("See the whole period").text


def test_the_log_does_not_name_a_private_field(new):
    club = new()
    club.record(["Ann", "Bo"])
    club.member("Ann", set={"club": "Cork", "concern": "yes"})
    club.show_fields(public="club", private="concern")
    assert "Made the members' field club public and 1 field private" in Visitor(club).open("/log").text
    assert "concern" not in club.log().events[-1].public().model_dump_json()


def test_a_published_list_promises_nothing_of_its_previews(new):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2025-01-10")
    club.publish(as_of="2025-01-15")
    text = Visitor(club).open("/?view=published").text
    assert "as they stood when this list was published" in text and "become official" not in text


def test_a_match_voided_for_its_year_does_not_stretch_the_chart(new):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2025-01-10")
    club.void(club.record(["Ann", "Bo"], at="2015-01-10").id, reason="A slip")
    labels = re.findall(r"(20\d\d)</text>", Visitor(club).open("/player?player=Ann").html.partition('middle"')[2])
    assert "2025" in labels and "2020" not in labels and "2016" not in labels


def test_closing_a_period_again_is_no_cause_of_a_change(new):
    club = new(period="month")
    club.record(["Ann", "Bo"], at="2025-01-10", id="m1")
    club.record(["Cy", "Di"], at="2025-02-10")
    club.close_periods("2025-01-31")
    club.void("m1", reason="Not played")
    text = Visitor(club).open("/?date=2025-01-31").text
    assert "Voided match m1" in text and "Closed the period" not in text
