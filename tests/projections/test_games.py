"""What a game's back end needs: a feed of changes, bans, seasons, safe retries, and answers that say what happened."""

import json
import random

import pytest
from pytest import approx
from rating_ledger.ledger import times
from rating_ledger.projections import ConflictError, InvalidError, NotFoundError, RatingLedger
from rating_ledger.projections.queries.question import Question
from simulated import POOLS, Simulation

WHY = {"reason": "test"}


def drained(ledger, after, **options):
    """Every page up to the first empty one, and where the feed then stands."""
    players = []
    while (page := ledger.changes(after, **options)).players:
        players, after = players + page.players, page.next
    return players, page.next


def facts(row):
    return row.name, row.rating, row.matches, row.wins, row.pending, row.preview and row.preview.rating


@pytest.mark.parametrize("seed", range(8))
def test_a_follower_of_the_feed_ends_equal_to_the_leaderboard(new, tiny_caches, tmp_path, seed):
    run = Simulation(new, random.Random(seed), tmp_path)
    copies, cursors = {pool: {} for pool in POOLS}, dict.fromkeys(POOLS, 0)

    def follow(pool):
        page = run.ledger.changes(cursors[pool], limit=3, pool=pool)
        cursors[pool] = page.next
        for row in page.players:
            copies[pool][row.number] = (row.player, facts(row)) if row.listed else None
        return page.players

    for step in range(60):
        run.act()
        follow(run.chance.choice(POOLS))  # so that writes fall between its pages
        for pool in POOLS if step % 10 == 9 else ():
            while follow(pool):
                pass
            known = dict(filter(None, copies[pool].values()))
            board = run.ledger.leaderboard(pool=pool, all=True).players
            assert known == {row.player: approx(facts(row)) for row in board}
    run.close()


def test_the_feed_has_only_those_who_changed(new):
    game = new(mode="live")
    for day, sides in enumerate(["ab", "cd", "bc", "xy"], 2):
        game.record(list(sides), at=f"2026-03-0{day}", id=sides)
    everybody, after = drained(game, 0, limit=4)
    assert [row.player for row in everybody] == list("abcdxy")
    game.record(["x", "z"], at="2026-03-09")
    changed, after = drained(game, after)
    assert [row.player for row in changed] == ["x", "z"]
    game.void("ab", **WHY)
    assert [(row.player, row.listed) for row in drained(game, after)[0]] == [("a", False), ("b", True), ("c", True)]


@pytest.mark.parametrize("after", ["soon", "-1", "99", "3-2-0", "0_0123456789ab"])
def test_a_place_that_is_not_in_the_feed_is_refused(new, after):
    with pytest.raises(ConflictError if after[0].isdigit() else InvalidError):
        new().changes(after)


def test_those_who_beat_a_cheat_can_keep_their_points(new):
    game, fair = new(mode="live"), new(mode="live")
    rounds = [(["ann", "cheat"], [1, 2]), (["cheat", "bo"], [1, 2]), (["cheat", "cy"], [1, 1])]
    rounds += [(["bo", "cheat", "cy"], [1, 2, 3]), (["ann", "cy", "cheat"], [1, 2, 3])]
    kept = [rounds[0], None, None, (["bo", "cy"], [1, 2]), rounds[4]]
    for day, (played, counted) in enumerate(zip(rounds, kept, strict=True), 1):
        game.record(played[0], ranks=played[1], at=f"2026-03-0{day}")
        counted and fair.record(counted[0], ranks=counted[1], at=f"2026-03-0{day}")
    game.annul("cheat", keep_losses=True, **WHY)
    assert list(map(facts, game.leaderboard().players)) == list(map(facts, fair.leaderboard().players))


def test_everybody_whom_a_ban_moved_can_be_listed_in_pages(new):
    game = new(mode="live")
    for number in range(30):
        game.record(["cheat", f"p{number}"], at="2026-03-02")
    ban = game.annul("cheat", **WHY)
    pages = (game.diff(from_known=ban.from_known, to_known=ban.event, limit=12, offset=at) for at in (0, 12, 24))
    refunds = {row.player: row.after for page in pages for row in page.players}
    assert (ban.moved, len(ban.moves), len(refunds), set(refunds.values())) == (31, 20, 31, {1500})


def test_a_match_with_a_banned_player_says_that_it_does_not_count(new):
    game = new(mode="live")
    game.record(["cheat", "ann"])
    ban = game.annul("cheat", **WHY).event
    duel, race = game.record(["cheat", "bo"]), game.record(["cheat", "bo", "cy"])
    assert (duel.status, race.status) == ("annulled", "partly annulled")
    assert duel.notes == [f"Event {ban} annuls the matches of cheat, so it does not count."]


def test_a_late_result_says_whom_it_moved_and_so_does_its_retry(new):
    game = new(mode="live")
    on_time = [game.record(list(sides), at=f"2026-03-0{day}") for day, sides in ((4, "ab"), (5, "bc"), (6, "xy"))]
    assert {(answer.late, answer.moved) for answer in [*on_time, game.record(["p", "q"], at="2026-03-01")]} == {
        (False, None)
    }
    late = game.record(["a", "d"], at="2026-03-03", id="late")
    assert (late.late, late.moved, {move.player for move in late.moves}) == (True, 4, set("abcd"))
    game.record(["c", "d"])
    assert game.record(["a", "d"], at="2026-03-03", id="late").model_dump() == late.model_dump()


@pytest.mark.parametrize("mode", ["live", "period"])
def test_records_count_from_a_seasons_start_on_request(new, mode):
    game = new(mode=mode, period="day")
    for day in range(1, 6):
        game.record(["ann", "bo"], at=f"2026-03-0{day}")
    with pytest.raises(NotFoundError, match="No season"):
        game.rating("ann", since="season")
    game.season(fraction=0.5, at="2026-04-01", **WHY)
    opening = game.rating("ann").rating
    game.record(["cy", "ann"], at="2026-04-01")
    game.record(["cy", "ann"], ranks=[1, 1], at="2026-04-03")
    game.close_periods("2026-04-03")
    ann, ever = game.rating("ann", since="season"), game.rating("ann")
    assert (ann.matches, ann.wins, ann.draws, ann.losses, ann.rating) == (2, 0, 1, 1, ever.rating)
    assert ann.peak == approx(opening) and ann.peak < ever.peak
    assert {row.player for row in game.leaderboard(since="season", min_matches=2).players} == {"ann", "cy"}
    assert game.rating("ann", since="2026-03-04").wins == 2


def test_two_accounts_that_shared_a_lobby_merge_in_one_previewed_step(new):
    game = new(mode="live")
    game.record(["main", "smurf", "cy"], id="lobby", at="2026-03-02")
    game.record(["smurf", "cy"], at="2026-03-03")
    with pytest.raises(ConflictError, match=r"twice in match .lobby.*void_shared=True"):
        game.merge("smurf", "main", **WHY)
    preview = game.merge("smurf", "main", void_shared=True, dry_run=True, **WHY)
    assert game.merge("smurf", "main", void_shared=True, **WHY).moves == preview.moves
    assert [(row.player, row.matches) for row in game.leaderboard().players] == [("main", 1), ("cy", 1)]


def test_a_changed_display_name_is_taken_unless_an_officer_took_it_away(new):
    game = new(mode="live")

    def shown(name, **when):
        game.record(["1", "2"], names={"1": name}, **when)
        return game.rating("1").name

    assert [shown("Ace"), shown("Rude"), shown("Old", at="2020-01-01")] == ["Ace", "Rude", "Rude"]
    game.rename("1", "Player One", reason="Offensive")
    assert [shown("Rude"), shown("Polite"), shown("Ace")] == ["Player One", "Polite", "Ace"]
    assert game.verify().ok


def test_a_lobby_may_have_a_newcomer(new):
    game = new(mode="live", initial_rating=1200)
    game.record(["ann", "bo"])
    ann, stranger = game.ratings(["ann", "new"], newcomers=True)
    assert (ann.newcomer, stranger.newcomer, stranger.rating, stranger.matches) == (False, True, approx(1200), 0)
    assert not game.knows("new")


def test_a_write_with_a_key_is_made_once(new, monkeypatch):
    game = new(mode="live")
    game.record(["ann", "bo"])
    start = game.rating("ann").rating

    def adjust(key, points=10, **options):
        return game.once(key, f"adjust {points}", lambda: game.adjust("ann", points, **WHY, **options))

    adjust("k", dry_run=True)
    first, again = adjust("k"), adjust("k")
    assert (first.repeated, again.repeated, again.json) == (False, True, first.json)
    with pytest.raises(ConflictError, match="another request"):
        adjust("k", 20)
    game.rebuild()
    assert adjust("k").repeated and game.rating("ann").rating == approx(start + 10)
    game.erase("ann")
    assert json.loads(adjust("k").json) == {
        "event": json.loads(first.json)["event"],
        "summary": "This was already done.",
    }
    later = times.now() + 8 * times.DAY
    monkeypatch.setattr(times, "now", lambda: later)
    assert not game.once("k", "other", lambda: game.adjust("bo", 1, **WHY)).repeated


@pytest.mark.parametrize("at", [1_772_409_690, 1_772_409_690.0, "1772409690"])
def test_a_time_may_be_a_unix_time(new, at):
    game = new(mode="live")
    assert game.record(["ann", "bo"], at=at).at.isoformat() == "2026-03-02T00:01:30+00:00"
    assert game.rating("ann", as_of=at).matches == 1


@pytest.mark.parametrize("at", [1_772_409_690_000, "1772409690000", 20260302])
def test_a_number_that_is_not_seconds_is_refused(new, at):
    with pytest.raises(InvalidError, match="Unix time in seconds"):
        new().record(["ann", "bo"], at=at)


def test_a_key_that_is_not_text_is_refused_in_words(new):
    with pytest.raises(InvalidError, match="42 is not text"):
        new().rating(42)


def test_a_follower_is_told_when_the_ledger_has_gone_back_to_a_backup(new, tmp_path):
    game = new(mode="live")
    game.record(["ann", "bo"])
    game.backup(tmp_path / "backup.db")
    shared = drained(game, 0)[1]
    game.annul("ann", **WHY)
    after = drained(game, shared)[1]
    with RatingLedger.open(tmp_path / "backup.db") as restored:
        restored.record(["cy", "di"])
        assert [row.player for row in drained(restored, shared)[0]] == ["cy", "di"]
        with pytest.raises(ConflictError, match="after=0"):
            restored.changes(after)


def test_the_feed_replaces_an_erased_players_row(new):
    game = new(mode="live")
    game.record(["ann", "bo"])
    (ann, _), after = drained(game, 0)
    game.erase("ann")
    assert [(row.number, row.player, row.listed) for row in drained(game, after)[0]] == [
        (ann.number, "erased-0", False)
    ]


def test_the_feed_follows_changes_of_certainty(new):
    game = new(mode="live")
    game.record(["ann", "bo"])
    after = drained(game, 0)[1]
    game.configure(provisional_rd=300)
    rows, after = drained(game, after)
    assert [row.provisional for row in rows] == [False, False]
    game.season(rd=320, **WHY)
    assert [row.rd for row in drained(game, after)[0]] == approx([320, 320])


def test_a_merge_says_that_a_ban_now_covers_both_accounts(new):
    game = new(mode="live")
    game.record(["main", "ann"])
    game.record(["alt", "bo"])
    ban = game.annul("alt", **WHY).event
    (note,) = game.merge("alt", "main", dry_run=True, **WHY).notes
    assert note.startswith(f"Event {ban} annuls matches in 'main', and now covers those of both accounts.")


def test_a_match_can_be_retried_after_its_players_are_erased(new):
    game = new(mode="live")
    game.record(["stays", "other"])
    sent = {"sides": ["gone", "stays", "also gone"], "id": "m", "names": {"gone": "Real Name"}, "left": ["gone"]}
    game.record(**sent)
    game.erase("gone")
    game.erase("also gone")
    again = game.record(**sent)
    assert again.retry and "Real Name" not in again.model_dump_json() and not game.knows("gone")
    game.record(["gone", "other"])
    assert game.record(**sent).retry
    with pytest.raises(ConflictError, match="players"):
        game.record(["other", "stays", "also gone"], id="m")


def test_parties_that_cannot_fill_the_sides_are_told_so(new):
    queue = [list("abc"), list("def"), list("ghi"), "j"]
    made = new(mode="live").matchmake(queue, size=10, teams=2, newcomers=True)
    assert not made.matches and "These parties cannot make 2 sides of 5, so everybody waits." in made.notes


def test_a_result_out_of_order_has_the_feed_compare_everybody_only_if_it_was_late(new, monkeypatch):
    game = new(mode="live")
    game.record(["a", "b"], at="2026-03-02T12:00")
    game.record(["c", "d"], at="2026-03-02T12:10")
    after = drained(game, 0)[1]
    game.record(["a", "e"], at="2026-03-02T12:05")
    with monkeypatch.context() as patch:
        patch.delattr(Question, "ratings")
        rows, after = drained(game, after)
    assert [row.player for row in rows] == ["a", "e"]
    game.record(["b", "c"], at="2026-03-02T12:06")
    assert [row.player for row in drained(game, after)[0]] == ["b", "c", "d"]


def test_an_adjustment_makes_only_its_own_players_results_late(new):
    game = new(mode="live")
    game.record(["ann", "bo"], at="2026-03-02T12:00")
    game.adjust("ann", -50, at="2026-03-02T12:10", **WHY)
    others, hers = (game.record(sides, at="2026-03-02T12:05") for sides in (["bo", "cy"], ["ann", "di"]))
    assert (others.late, hers.late) == (False, True)
    ratings = [row.rating for row in game.leaderboard().players]
    game.rebuild()
    assert [row.rating for row in game.leaderboard().players] == ratings


def test_in_live_mode_new_settings_move_no_rating_and_hold_from_the_next_match(new):
    game = new(mode="live", algorithm="elo")
    game.record(["a", "b"], at="2026-02-25")
    game.record(["c", "d"], at="2026-03-04")
    change = game.configure(k=10)
    assert (change.moved, change.summary) == (0, "Set k 10, from 2026-03-04, after the matches so far.")
    assert game.log().events[-1].summary == "Set k 10, from 2026-03-04"
    assert game.predict(["e", "f"], newcomers=True).sides[0].players[0].win == approx(5)
    game.record(["e", "f"], at="2026-03-04")
    game.record(["g", "h"], at="2026-03-03")

    def winners():
        return [game.rating(player).rating for player in "aceg"]

    assert winners() == approx([1516, 1516, 1505, 1516])
    game.rebuild()
    assert winners() == approx([1516, 1516, 1505, 1516])
    game.configure(mode="period", start="start")
    game.close_periods()
    assert winners() == approx([1516, 1505, 1505, 1505])


def test_in_live_mode_a_close_does_not_put_off_new_settings(new):
    game = new(mode="live", algorithm="elo")
    game.record(["a", "b"], at="2026-02-25")
    game.close_periods()
    game.configure(k=10)
    game.record(["c", "d"], at="2026-02-26")
    assert [game.rating(player).rating for player in "ac"] == approx([1516, 1505])


def test_in_live_mode_a_change_from_a_date_still_takes_its_whole_period(new):
    game = new(mode="live", algorithm="elo")
    for sides, day in ((["a", "b"], "2026-02-25"), (["c", "d"], "2026-03-03")):
        game.record(sides, at=day)
    game.configure(k=10, start="2026-03-04")
    assert [game.rating(player).rating for player in "ac"] == approx([1516, 1505])


@pytest.mark.parametrize("mode", ["live", "period"])
def test_a_season_or_an_adjustment_cannot_be_dated_ahead(new, mode):
    game = new(mode=mode)
    game.record(["ann", "bo"])
    before, now = game.checkpoint(), times.now() / 1e6
    for write in (lambda **o: game.season(fraction=0.5, **o), lambda **o: game.adjust("ann", -50, **o)):
        with pytest.raises(InvalidError, match="has not come yet in UTC"):
            write(at=now + 3600, **WHY)
    assert game.checkpoint() == before
    assert game.season(fraction=0.5, at=now + 30, **WHY).event > before.event


def test_a_retry_has_the_first_ratings_and_the_present_status(new):
    game = new(mode="live")
    first = game.record(["ann", "bo"], id="m1")
    for correct, status in ((lambda: game.void("m1", **WHY), "voided"), (lambda: game.annul("bo", **WHY), "annulled")):
        correction = correct()
        again = game.record(["ann", "bo"], id="m1")
        assert (again.status, again.players, again.event) == (status, first.players, first.event)
        assert again.notes[0].startswith(f"This match is now {status}.")
        game.undo(correction.event, **WHY)
    assert game.record(["ann", "bo"], id="m1").model_dump() == first.model_dump()


@pytest.mark.parametrize("seed", range(3))
def test_settings_changed_between_matches_of_one_instant_are_explained_and_replayed_alike(new, tiny_caches, seed):
    game, chance, day = new(mode="live"), random.Random(seed), 10
    for step in range(40):
        day += chance.random() < 0.3
        winner, loser = chance.sample("abcdef", 2)
        recorded = game.record([winner, loser], at=f"2026-03-{day - chance.choice([0, 0, 0, 3]):02}")
        assert game.explain(winner, match=recorded.id).after.rating == approx(recorded.players[0].after.rating)
        if chance.random() < 0.4:
            assert game.configure(max_change=30 + step).moved == 0
        with RatingLedger.open(game.path) as reader:
            assert reader.rating(winner).rating == approx(game.rating(winner).rating)
    assert game.verify().problem is None
