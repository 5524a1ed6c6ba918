"""After any mix of entries, corrections and undos, the ledger is one that was right from the start."""

import os
import random
from dataclasses import replace
from datetime import timedelta

import histories
import pytest
from histories import FIRST, NAMES, SPAN, agree, figures, moment, record
from model import Game, History, calendar
from pytest import approx
from rating_ledger.projections import ConflictError, RatingLedger

WHY = {"reason": "test"}
LAST = FIRST + timedelta(SPAN + 40)


class Simulation:
    """Keeps a plain list of what was done, by event, and works the corrected history out from it."""

    def __init__(self, new, chance, folder):
        self.chance, self.settings, self.folder = chance, histories.settings(chance), folder
        self.ledger = new(**self.settings)
        self.handles = [self.ledger, RatingLedger.open(self.ledger.path)]
        self.done, self.known, self.published, self.clock = {}, {}, {}, FIRST

    def in_force(self, done):
        undone = set()
        for event in sorted(done, reverse=True):
            if done[event][0] == "undo" and event not in undone:
                undone.add(done[event][1])
        return [fact for event, fact in sorted(done.items()) if event not in undone]

    def corrected(self, done):
        """None if somebody would be in a match twice."""
        facts, history, who = self.in_force(done), History(dict(self.settings)), {name: name for name in NAMES}

        def of(kind):
            return [rest for name, *rest in facts if name == kind]

        for duplicate, into in of("merge"):
            who = {name: who[into] if now == who[duplicate] else now for name, now in who.items()}
        games = {match: game for (entered,) in of("games") for match, game in entered.items()}
        for match, changes in of("amend"):
            games |= {match: replace(games[match], **changes)} if match in games else {}
        for game in (game for match, game in games.items() if [match] not in of("void")):
            sides = [[who[name] for name in side] for side in game.sides]
            struck = {who[name] for name, start, end in of("annul") if start <= game.at <= end}
            kept = [i for i, side in enumerate(sides) if not struck & set(side)]
            seats = [name for i in kept for name in sides[i]]
            if len(kept) > 1 and len(set(seats)) < len(seats):
                return None
            if len(kept) > 1:
                lists = (values and [values[i] for i in kept] for values in (sides, game.ranks, game.scores))
                history.games.append(Game(game.at, *lists, kept.index(game.home) if game.home in kept else None))
        history.seeds = {who[name]: seed for name, seed in of("seed")}
        history.steps = [(at, name and who[name], what) for at, name, what in of("step")]
        for start, changes in of("configure"):
            history.changes = [
                (at, {k: v for k, v in old.items() if start or k not in changes}) for at, old in history.changes
            ]
            history.changes += [(start, changes)] if start else []
            history.settings |= {} if start else changes
        self.who, self.standing = who, [match for match in games if [match] not in of("void")]
        self.games = games
        return history

    def closes(self):
        log = self.ledger.log(types=["close"], all=True)
        times = {entry.payload["at"] for entry in log.events}
        return [
            at for at in calendar(self.settings, FIRST - timedelta(40), LAST) if f"{at:%Y-%m-%dT%H:%M:%S}Z" in times
        ]

    def act(self):
        chance, ledger = self.chance, self.chance.choice(self.handles)
        self.corrected(self.done)
        seen = [name for name in NAMES if ledger.knows(name)]
        kinds = ["next"] * 6 + ["late", "late", "import", "seed", "close", "configure"]
        if self.standing:
            kinds += ["void", "amend", "amend", "annul", "merge", "adjust", "season", "undo", "undo", "undo", "publish"]
        kind, at = chance.choice(kinds), moment(chance)
        match, name = chance.choice(self.standing or [None]), chance.choice(seen or NAMES)
        distinct = [chance.choice([n for n in NAMES if self.who[n] == root]) for root in sorted(set(self.who.values()))]
        if kind in ("next", "late"):
            self.clock += timedelta(hours=chance.choice([0, 1, 30]) * (kind == "next"))
            game, match = histories.game(chance, distinct, self.clock if kind == "next" else at), f"m{len(self.done)}"
            self.attempt(("games", {match: game}), lambda **o: record(ledger, game, id=match, **o))
        elif kind == "import":
            rows = {f"i{len(self.done)}-{n}": (moment(chance), *chance.sample(distinct, 2)) for n in range(5)}
            rows = dict(sorted(rows.items(), key=lambda item: item[1][0]))
            file = self.folder / f"sheet{len(self.done)}.csv"
            file.write_text(
                "id,date,winner,loser\n" + "".join(f"{i},{t.isoformat()},{a},{b}\n" for i, (t, a, b) in rows.items())
            )
            games = {i: Game(t, [[a], [b]], [1, 2]) for i, (t, a, b) in rows.items()}
            self.attempt(("games", games), lambda **o: ledger.import_files(file, **o))
        elif kind == "seed":
            seed = chance.uniform(1000, 2000), chance.choice([None, 95]), None
            self.attempt(("seed", name, seed), lambda **o: ledger.seed(name, *seed, **o))
        elif kind == "close":
            ledger.close_periods(at)
        elif kind == "configure":
            start, changes = chance.choice([None, *self.closes()]), histories.tunable(chance)
            changes = {
                k: v + len(self.done) if k != "tau" and k != "field_damping" else v + len(self.done) / 100
                for k, v in changes.items()
                if k != "min_rd"
            }
            self.attempt(
                ("configure", start, changes), lambda **o: ledger.configure(start=start or "start", **changes, **o)
            )
        elif kind == "void":
            self.attempt(("void", match), lambda **o: ledger.void(match, **WHY, **o))
        elif kind == "amend" and chance.random() < 0.5:
            at += timedelta(microseconds=len(self.done))
            self.attempt(("amend", match, {"at": at}), lambda **o: ledger.amend(match, at=at, **WHY, **o))
        elif kind == "amend" and not any(fact[:2] == ("amend", match) for fact in self.done.values()):
            game = histories.game(chance, distinct)
            home = 0 if game.home is None else game.home + 1
            given = {"sides": game.sides, "ranks": game.ranks, "scores": game.scores or [], "advantage_to": home}
            changes = {"sides": game.sides, "ranks": game.ranks, "scores": game.scores, "home": game.home}
            self.attempt(("amend", match, changes), lambda **o: ledger.amend(match, **given, **WHY, **o))
        elif kind == "annul":
            end = at + timedelta(chance.randrange(15))
            self.attempt(("annul", name, at, end), lambda **o: ledger.annul(name, start=at, end=end, **WHY, **o))
        elif kind == "merge" and len(distinct) > 6 and self.who[name] != self.who[into := chance.choice(seen)]:
            self.attempt(("merge", self.who[name], self.who[into]), lambda **o: ledger.merge(name, into, **WHY, **o))
        elif kind == "adjust":
            self.attempt(("step", at, name, -35), lambda **o: ledger.adjust(name, -35, at=at, **WHY, **o))
        elif kind == "season":
            self.attempt(
                ("step", at, None, (0.3, 200)), lambda **o: ledger.season(fraction=0.3, rd=200, at=at, **WHY, **o)
            )
        elif kind == "undo":
            undone = {fact[1] for fact in self.in_force(self.done) if fact[0] == "undo"}
            single = [e for e, fact in self.done.items() if fact[0] == "games" and len(fact[1]) == 1]
            for event in chance.sample(open_ := sorted(self.done.keys() - undone - set(single)), min(1, len(open_))):
                self.attempt(("undo", event), lambda event=event, **o: ledger.undo(event, **WHY, **o))
        elif (
            kind == "publish"
            and at.date() not in self.published
            and (board := ledger.leaderboard(as_of=at.date())).players
        ):
            ledger.publish(as_of=at.date())
            self.published[at.date()] = figures(board)

    def attempt(self, fact, write):
        before = self.ledger.checkpoint()
        if self.corrected(self.done | {10**9: fact}) is None:
            with pytest.raises(ConflictError, match="twice"):
                write()
            assert self.ledger.checkpoint() == before
            return
        rehearsal = write(dry_run=True) if self.chance.random() < 0.3 else None
        assert self.ledger.checkpoint() == before
        answer = write()
        self.done[answer.event] = fact
        if rehearsal and answer.moved is not None:
            assert rehearsal.moves == answer.moves

    def check(self):
        chance, ledger = self.chance, self.chance.choice(self.handles)
        history = self.corrected(self.done)
        history.closes = self.closes()
        played = [game.at for game in history.games]
        if played:
            assert set(calendar(self.settings, min(played), max(played))) <= set(history.closes)
        as_of = chance.choice([moment(chance), moment(chance).date(), LAST])
        board = ledger.leaderboard(as_of=as_of)
        agree(board, history, as_of)
        latest = ledger.leaderboard()
        if latest.as_of:
            agree(latest, history, latest.as_of.astimezone(FIRST.tzinfo))
        self.known[board.known_at] = as_of, figures(board), figures(latest)
        for row in chance.sample(board.players, min(1, len(board.players))):
            told = ledger.explain(row.player, as_of=as_of)
            assert told.before.rating + sum(line.change for line in told.lines) == approx(told.after.rating, abs=1e-9)
            assert round(told.before.rating, 2) + sum(line.shown for line in told.lines) == approx(
                round(told.after.rating, 2), abs=0.0101
            )
            assert told.after.rating == approx((row.preview or row).rating, abs=1e-9)
            entries = ledger.history(row.player, as_of=as_of).entries
            assert entries[-1].rating == approx((row.preview or row).rating, abs=1e-9)
            assert ledger.history(row.player, as_of=as_of, limit=2).entries == entries[-2:]
        return history


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 16))))
def test_any_mix_of_writes(new, tiny_caches, tmp_path, seed):
    run = Simulation(new, random.Random(seed), tmp_path)
    for _ in range(45):
        run.act()
        history = run.check()
    ledger = run.handles[-1]
    for event, (as_of, then, latest) in run.known.items():
        assert figures(ledger.leaderboard(as_of=as_of, known_at=event)) == then
        assert figures(ledger.leaderboard(known_at=event)) == latest
    for day, then in run.published.items():
        assert figures(ledger.leaderboard(published=day)) == then
    assert ledger.verify().problem is None

    earlier = run.chance.choice(sorted(run.known))
    for moved in ledger.diff(from_known=earlier, as_of=LAST).players:
        assert moved.cause is not None and moved.cause > earlier

    fresh = new(**history.settings)
    with fresh.batch():
        for name, seed in history.seeds.items():
            fresh.seed(name, *seed)
        for name in set(run.who.values()) - history.seeds.keys():
            fresh.record([name, "nobody"], at=FIRST - timedelta(60), id=name)  # only to make the name known
            fresh.void(name, **WHY)
        for game in history.games:
            record(fresh, game)
        fresh.close_periods(LAST)
        for start, changes in history.changes:
            changes and fresh.configure(start=start, **changes)
        for at, name, what in history.steps:
            fresh.adjust(name, what, at=at, **WHY) if name else fresh.season(fraction=what[0], rd=what[1], at=at, **WHY)
    ledger.close_periods(LAST)
    for as_of in (LAST, moment(run.chance)):
        ours, theirs = ({row.player: row for row in each.leaderboard(as_of=as_of).players} for each in (ledger, fresh))
        assert ours.keys() == theirs.keys()
        for name, row in ours.items():
            fields = ("rating", "rd", "volatility", "matches", "wins", "draws", "peak", "rank")
            assert [getattr(row, f) for f in fields] == approx([getattr(theirs[name], f) for f in fields], abs=1e-8)
    ledger.close()
