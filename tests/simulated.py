"""Does random things to a ledger, keeps its own books, and compares the two."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, timedelta
from itertools import count
from zoneinfo import ZoneInfo

import histories
import pytest
from books import EARLIEST, Books, Fact, end_of, instant
from histories import FIRST, NAMES, SPAN, agree, figures, moment, record
from model import Game, calendar
from pytest import approx
from rating_ledger.projections import ConflictError, InvalidError, RatingLedger

WHY = {"reason": "test"}
LAST = FIRST + timedelta(SPAN + 80)
POOLS = ["main", "cup"]
ZONES = ["UTC", "Europe/Oslo", "America/Santiago", "Pacific/Auckland"]
ENTRIES = ["next"] * 5 + [
    "late",
    "late",
    "sheet",
    "sheet",
    "sheet",
    "seed",
    "seed_file",
    "close",
    "configure",
    "reopen",
]
CORRECTIONS = ["void", "amend", "amend", "annul", "merge", "merge", "rename", "hide", "erase", "adjust", "season"]
CORRECTIONS += ["calendar", "publish", "publish", "batch", "withdraw", "split"]


class Simulation:
    def __init__(self, new, chance, folder):
        self.chance, self.folder, self.serial = chance, folder, count(1)
        self.pools = {pool: histories.settings(chance) for pool in POOLS}
        self.ledger = new(**self.pools["main"])
        self.ledger.add_pool("cup", **self.pools["cup"])
        self.handles = [self.ledger, RatingLedger.open(self.ledger.path)]
        self.facts, self.past, self.published, self.clock = {}, {}, {}, FIRST
        self.seen = set()  # the names that the ledger has been given
        self.sheets = {pool: {} for pool in POOLS}  # a file's name: its rows by id
        self.cups = {pool: ("Cup", []) for pool in POOLS}  # the tournament under way, and its matches' keys
        self.closed = dict.fromkeys(POOLS, EARLIEST)  # every period that ended by then is closed

    def close(self):
        self.handles[-1].close()

    def books(self, fact=None):
        return Books(self.pools, self.facts | ({10**9: fact} if fact else {}), NAMES)

    def act(self):
        chance = self.chance
        self.pool, self.now = chance.choice(["main", "main", "cup"]), self.books()
        self.zone = self.now.settings(self.pool)["timezone"]
        people = sorted({self.now.who[name] for name in NAMES} - {self.now.who[name] for name in self.now.erased})
        self.distinct = [chance.choice([n for n in NAMES if self.now.who[n] == each]) for each in people]
        self.known = sorted(name for name in self.seen if self.now.who[name] in people)
        kinds = ENTRIES + (CORRECTIONS + ["undo"] * 5 if self.now.standing(self.pool) and self.known else [])
        getattr(self, f"do_{chance.choice(kinds)}")(chance.choice(self.handles))

    def when(self):
        """A time, or a bare date."""
        at = moment(self.chance)
        return at.date() if self.chance.random() < 0.4 else at

    def attempt(self, fact, write, closes=None):
        """Make a write, which the books say must be refused or must succeed."""
        before, after = self.ledger.checkpoint(), self.books(fact)
        if any(after.history(pool, LAST) is None for pool in POOLS) or self.counts_twice(after):
            with pytest.raises(ConflictError, match="twice"):
                write()
            assert self.ledger.checkpoint() == before
            return None
        rehearsal = write(dry_run=True) if self.chance.random() < 0.3 else None
        assert self.ledger.checkpoint() == before
        answer = write()
        if answer.event > before.event:
            self.facts[answer.event] = fact
        if rehearsal and answer.moved is not None:
            assert rehearsal.moves == answer.moves
        self.seen |= {name for game in fact.games.values() for side in game.sides for name in side} | fact.seeds.keys()
        if closes:
            self.note_closed(instant(closes, self.zone))
        return answer

    def counts_twice(self, books):
        """Whether two standing matches have one id, or a sheet stands together with a fresh import of it."""
        for pool in POOLS:
            standing, ids = books.standing(pool), books.ids(pool)
            if len({ids[key] for key in standing}) < len(standing):
                return True
            imports = {e: fact for e, fact in books.facts.items() if fact.source and fact.games.keys() & standing}
            for fact in imports.values():
                if any(other.source == fact.source and event in fact.details for event, other in imports.items()):
                    return True
        return False

    def end_of_period(self, when):
        at = instant(when, self.zone)
        return calendar(self.now.settings(self.pool), at, at + timedelta(40))[0]

    # Entries

    def do_next(self, ledger):
        self.clock += timedelta(hours=self.chance.choice([0, 1, 30]))
        self.do_late(ledger, self.clock)

    def do_late(self, ledger, at=None):
        game, key = histories.game(self.chance, self.distinct, at or self.when()), f"m{next(self.serial)}"
        fact = Fact("match", self.pool, games={key: game}, ids={key: key})
        cup, keys = self.cups[self.pool] if self.chance.random() < 0.5 else (None, [])
        if self.attempt(fact, lambda **o: record(ledger, game, id=key, tournament=cup, pool=self.pool, **o), game.at):
            keys.append(key)

    def do_batch(self, ledger):
        """Some matches in one commit, with a refused one among them."""
        with ledger.batch():
            for _ in range(4):
                game, key = histories.game(self.chance, self.distinct, self.when()), f"m{next(self.serial)}"
                answer = record(ledger, game, id=key, pool=self.pool)
                self.facts[answer.event] = Fact("match", self.pool, games={key: game}, ids={key: key})
                self.seen |= {name for side in game.sides for name in side}
                self.note_closed(instant(game.at, self.zone))
                with suppress(InvalidError):
                    ledger.amend(key, sides=["stranger", "other stranger"], ranks=[1], pool=self.pool, **WHY)

    def do_sheet(self, ledger):
        """Edit a sheet, or begin one, and sync it. The rows at its ends stay, as old ones may be dropped on purpose."""
        chance, name = self.chance, f"{self.pool}{self.chance.randrange(2)}.csv"
        rows = dict(self.sheets[self.pool].get(name, {}))
        days = [day for day in (FIRST.date() + timedelta(n) for n in range(SPAN)) if day not in self.days_used(name)]
        editable = [id for id in list(rows)[1:-1] if not self.now.erased & {rows[id].sides[0][0], rows[id].sides[1][0]}]
        for id in chance.sample(editable, min(len(editable), chance.randrange(3))):
            edit = chance.choice([{"ranks": rows[id].ranks[::-1]}, {"at": days.pop(chance.randrange(len(days)))}, None])
            rows[id] = edit and replace(rows[id], **edit)
        for _ in range(chance.randrange(3) if rows else 4):
            sides = [[name] for name in chance.sample(self.distinct, 2)]
            rows[f"r{next(self.serial)}"] = Game(days.pop(chance.randrange(len(days))), sides, [1, 2])
        rows = {id: game for id, game in rows.items() if game}
        if any(self.now.who[game.sides[0][0]] == self.now.who[game.sides[1][0]] for game in rows.values()):
            return
        lines = [f"{id},{g.at},{g.sides[0][0]},{g.sides[1][0]},{int(g.ranks == [1, 2])}\n" for id, g in rows.items()]
        (file := self.folder / name).write_text("id,date,player_a,player_b,result\n" + "".join(lines))
        fact = self.synced(name, rows)
        moved = [
            *(game.at for game in fact.games.values()),
            *(rows[self.now.ids(self.pool)[k]].at for k in fact.amended),
        ]
        closes = self.end_of_period(max(moved)) if moved else None
        if self.attempt(fact, lambda **o: ledger.import_files(file, pool=self.pool, sync=True, **o), closes):
            self.sheets[self.pool][name] = rows

    def days_used(self, name):
        """Each of a sheet's rows has a day of its own, so that their order does not matter."""
        facts = [fact for fact in self.facts.values() if fact.source == name]
        amended = [changes.get("at") for fact in facts for changes in fact.amended.values()]
        return {*amended, *(game.at for fact in facts for game in fact.games.values())}

    def synced(self, name, rows):
        """What it takes for a sheet's matches to be its rows. Its details are the imports that are undone by now."""
        own = [fact for fact in self.now.of(self.pool) if fact.source == name]
        removed, ids, games = (
            {k for fact in own for k in fact.voided},
            self.now.ids(self.pool),
            self.now.games(self.pool),
        )
        held = {ids[key]: key for fact in own for key in fact.games if key not in removed}
        fact, standing = (
            Fact("import", self.pool, source=name, details=tuple(self.now.undone)),
            self.now.standing(self.pool),
        )
        fact.voided = [key for id, key in held.items() if id not in rows and key in standing]
        for id, row in sorted(rows.items(), key=lambda item: item[1].at):
            if id not in held:
                fact.games[key := f"{id}/{next(self.serial)}"], fact.ids[key] = row, id
            elif held[id] in standing:
                changes = {
                    f: getattr(row, f) for f in ("at", "ranks") if getattr(row, f) != getattr(games[held[id]], f)
                }
                fact.amended |= {held[id]: changes} if changes else {}
        return fact

    def do_seed(self, ledger):
        name, seed = (
            self.chance.choice(self.distinct),
            (self.chance.uniform(1000, 2000), self.chance.choice([None, 95]), None),
        )
        self.attempt(
            Fact("seed", self.pool, seeds={name: seed}), lambda **o: ledger.seed(name, *seed, pool=self.pool, **o)
        )

    def do_seed_file(self, ledger):
        seeds = {name: (1000.0 + next(self.serial), 120.0, None) for name in self.chance.sample(self.distinct, 3)}
        file = self.folder / "list.csv"
        file.write_text("name,rating,rd\n" + "".join(f"{name},{seed[0]},{seed[1]}\n" for name, seed in seeds.items()))
        self.attempt(
            Fact("seed", self.pool, seeds=seeds),
            lambda **o: ledger.seed_file(file, pool=self.pool, allow_new=True, **o),
        )

    def do_close(self, ledger):
        ledger.close_periods(at := moment(self.chance), pool=self.pool)
        self.note_closed(at)

    def note_closed(self, at):
        """Periods are closed only from the first match on."""
        self.closed[self.pool] = max([self.closed[self.pool], *self.books().history(self.pool, at).closes])

    def do_reopen(self, ledger):
        self.handles.pop().close()
        self.handles.append(RatingLedger.open(self.ledger.path))
        if self.chance.random() < 0.3:
            self.handles[-1].rebuild()

    def do_configure(self, ledger):
        history, serial = self.now.history(self.pool, LAST), next(self.serial)
        last = max((game.at for game in history.games), default=EARLIEST)
        start = self.chance.choice([None, *(close for close in history.closes if close <= last)])
        day = start and (start.astimezone(ZoneInfo(self.zone)) + timedelta(hours=2)).date()
        tried = {name: value for name, value in histories.tunable(self.chance).items() if name != "min_rd"}
        # Values that were never used before, as a setting that is no change is not recorded.
        changes = {name: value + (serial if name == "max_batch" else serial / 1000) for name, value in tried.items()}
        fact = Fact("configure", self.pool, details=(day, changes))
        self.attempt(fact, lambda **o: ledger.configure(start=day or "start", pool=self.pool, **changes, **o))

    # Corrections

    def do_calendar(self, ledger):
        name, values = self.chance.choice([("timezone", ZONES), ("period", ["day", "week", "month"])])
        changes = {name: self.chance.choice([v for v in values if v != self.now.settings(self.pool)[name]])}
        fact = Fact("configure", self.pool, details=(None, changes))
        self.attempt(fact, lambda **o: ledger.configure(start="start", pool=self.pool, **changes, **o))
        self.closed[self.pool] = EARLIEST

    def do_void(self, ledger):
        key = self.chance.choice(list(self.now.standing(self.pool)))
        id = self.now.ids(self.pool)[key]
        self.attempt(Fact("void", self.pool, voided=[key]), lambda **o: ledger.void(id, pool=self.pool, **WHY, **o))

    def do_withdraw(self, ledger):
        cup, keys = self.cups[self.pool]
        if self.now.standing(self.pool).keys() & keys:
            # Random days may fall as two short events do, and the books know only one tournament to a name.
            if [each.name for each in ledger.tournaments(pool=self.pool, all=True).tournaments].count(cup) == 1:
                fact = Fact("void", self.pool, voided=keys)
                self.attempt(fact, lambda **o: ledger.void(tournament=cup, pool=self.pool, **WHY, **o))
            self.cups[self.pool] = f"Cup {next(self.serial)}", []

    def do_split(self, ledger):
        name, new, start = self.chance.choice(self.known), self.chance.choice(self.distinct), self.when()
        old = {each for each in NAMES if self.now.who[each] == self.now.who[name]}
        keys = [
            key
            for key, game in self.now.games(self.pool).items()
            if instant(game.at, self.zone) >= instant(start, self.zone) and any(old & set(s) for s in game.sides)
        ]
        fact = Fact("split", self.pool, split=keys, details=(old, new))
        if not keys or new in old:
            return
        standing = self.now.standing(self.pool)
        for game in (standing[key] for key in keys if key in standing and 0 in standing[key].shares.values()):
            if sum(name in old | {new} for side in game.sides for name in side) > 1:
                with pytest.raises(ConflictError, match="twice"):
                    ledger.split(name, new, start=start, pool=self.pool, **WHY)
                return
        if self.attempt(fact, lambda **o: ledger.split(name, new, start=start, pool=self.pool, **WHY, **o)):
            self.seen.add(new)

    def do_amend(self, ledger):
        by_hand = [key for key in self.now.standing(self.pool) if key.startswith("m")]
        if not by_hand:
            return
        key = self.chance.choice(by_hand)
        if self.chance.random() < 0.5 or any(key in fact.amended for fact in self.facts.values()):
            changes = given = {"at": self.when()}
            if changes["at"] == self.now.games(self.pool)[key].at:
                return
        else:
            game = histories.game(self.chance, self.distinct)
            changes = {"sides": game.sides, "ranks": game.ranks, "scores": game.scores, "home": game.home}
            home = 0 if game.home is None else game.home + 1
            given = {"sides": game.sides, "ranks": game.ranks, "scores": game.scores or [], "advantage_to": home}
            changes, given = (
                changes | histories.parts(game),
                given | histories.parts(game) | {"games": game.games or []},
            )
            old = self.now.games(self.pool)[key].sides
            if [{self.now.who[n] for n in side} for side in old] == [{self.now.who[n] for n in s} for s in game.sides]:
                return
        fact = Fact("amend", self.pool, amended={key: changes})
        if self.attempt(fact, lambda **o: ledger.amend(key, pool=self.pool, **given, **WHY, **o), changes.get("at")):
            self.seen |= {name for side in changes.get("sides", ()) for name in side}

    def do_annul(self, ledger):
        name, start = self.chance.choice(self.known), self.when()
        end = start + timedelta(self.chance.randrange(15))
        fact = Fact("annul", self.pool, details=(name, start, end))
        self.attempt(fact, lambda **o: ledger.annul(name, start=start, end=end, pool=self.pool, **WHY, **o))

    def do_merge(self, ledger):
        name, into = self.chance.choice(self.known), self.chance.choice(self.known)
        if len(self.distinct) > 6 and self.now.who[name] != self.now.who[into]:
            self.attempt(
                Fact("merge", details=(name, into)), lambda **o: ledger.merge(name, into, rematches=True, **WHY, **o)
            )

    def do_rename(self, ledger):
        name, new = self.chance.choice(self.known), f"Bird {next(self.serial)}"
        fact = Fact("rename", details=(name, self.now.who[name], new))
        self.attempt(fact, lambda **o: ledger.rename(name, new, **WHY, **o))

    def do_hide(self, ledger):
        name = self.chance.choice(self.known)
        if self.now.who[name] not in self.now.unlisted(self.pool):
            self.attempt(
                Fact("hide", self.pool, details=(name,)), lambda **o: ledger.hide(name, pool=self.pool, **WHY, **o)
            )

    def do_erase(self, ledger):
        name = self.chance.choice(self.known)
        if len(self.distinct) > 7 and not any(fact.kind == "merge" for fact in self.facts.values()):
            self.attempt(Fact("erase", details=([name],)), lambda **o: ledger.erase(name, **o))
            assert not ledger.knows(name)

    def do_adjust(self, ledger):
        name, at = self.chance.choice(self.known), self.when()
        fact = Fact("step", self.pool, details=(at, name, -35))
        self.attempt(fact, lambda **o: ledger.adjust(name, -35, at=at, pool=self.pool, **WHY, **o))
        self.note_closed(instant(at, self.zone))

    def do_season(self, ledger):
        at = self.when()
        fact = Fact("step", self.pool, details=(at, None, (0.3, 200)))
        self.attempt(fact, lambda **o: ledger.season(fraction=0.3, rd=200, at=at, pool=self.pool, **WHY, **o))
        self.note_closed(instant(at, self.zone))

    def do_undo(self, ledger):
        events = [
            e for e, fact in self.facts.items() if e not in self.now.undone and fact.kind not in ("match", "erase")
        ]
        if events:
            event = self.chance.choice(events)
            self.attempt(Fact("undo", details=(event,)), lambda **o: ledger.undo(event, **WHY, **o))
            for pool in POOLS:
                if any(self.books().settings(pool)[s] != self.now.settings(pool)[s] for s in ("period", "timezone")):
                    self.closed[pool] = EARLIEST

    def do_publish(self, ledger):
        day = self.chance.choice([moment(self.chance).date(), *(d for p, d in self.published if p == self.pool)])
        end, history = end_of(day, self.zone), self.now.history(self.pool, LAST)
        listed = {name for game in history.games if game.at < end for side in game.sides for name in side}
        if not (listed | history.seeds.keys()) - self.now.unlisted(self.pool):
            return
        if replacing := (self.pool, day) in self.published:
            with pytest.raises(ConflictError, match="already published"):
                ledger.publish(as_of=day, pool=self.pool)
        ledger.publish(as_of=day, pool=self.pool, replace=replacing, **WHY)
        board = ledger.leaderboard(published=day, pool=self.pool)
        agree(board, history, day, self.now.unlisted(self.pool))
        self.published[self.pool, day] = self.anonymous(board)
        if history.settings["mode"] == "period":
            self.note_closed(end)

    # Checks

    def check(self):
        chance, ledger, books = self.chance, self.chance.choice(self.handles), self.books()
        pool = chance.choice(POOLS)
        history, unlisted = books.history(pool, LAST), books.unlisted(pool)
        zone = history.settings["timezone"]
        closed = max([self.closed[pool], *(game.at for game in history.games)])
        unsure = min(close for close in [*history.closes, LAST] if close > closed)
        history.closes = [close for close in history.closes if close <= closed]
        as_of = chance.choice([moment(chance), moment(chance).date(), LAST])
        if end_of(as_of, zone) >= unsure and history.settings["mode"] == "period":
            as_of = unsure - timedelta(microseconds=1)  # the books do not say whether that period is closed
        board = ledger.leaderboard(as_of=as_of, pool=pool)
        agree(board, history, as_of, unlisted)
        assert [row.name for row in board.players] == [books.shown_as(row.player) for row in board.players]
        assert ledger.status(pool=pool).pools[0].matches == len(history.games)
        latest = ledger.leaderboard(pool=pool)
        if history.games and latest.as_of < unsure:
            assert latest.as_of >= max(game.at for game in history.games)
            agree(latest, history, latest.as_of.astimezone(UTC), unlisted)
        played = [row for row in board.players if row.matches or row.pending]
        for row in chance.sample(played, min(1, len(played))):
            self.check_accounts(ledger, row, as_of=as_of, pool=pool)
        known = board.known_at
        question = pool, as_of, chance.choice([known, *self.past])
        self.past[known] = question, self.answers(known, *question, as_now=True)

    def check_accounts(self, ledger, row, **scope):
        told, rating = ledger.explain(row.player, **scope), (row.preview or row).rating
        assert told.before.rating + sum(line.change for line in told.lines) == approx(told.after.rating, abs=1e-9)
        shown = round(told.before.rating, 2) + sum(line.shown for line in told.lines)
        assert shown == approx(round(told.after.rating, 2), abs=0.0101)
        assert told.after.rating == approx(rating, abs=1e-9)
        entries = ledger.history(row.player, **scope).entries
        assert entries[-1].rating == approx(rating, abs=1e-9)
        assert ledger.history(row.player, limit=2, **scope).entries == entries[-2:]

    def anonymous(self, board):
        """An erasure may take a name away, and nothing else."""
        return [row | {"player": None, "name": None} for row in figures(board)]

    def answers(self, known, pool, as_of, since, as_now=False):
        ledger, known_at = self.handles[-1], None if as_now else known
        boards = (ledger.leaderboard(pool=pool, as_of=at, known_at=known_at) for at in (as_of, None))
        log = ledger.log(exceptions=True, known_at=known_at, all=True).events
        diff = ledger.diff(pool=pool, as_of=as_of, from_known=since, to_known=known_at)
        numbers = [
            [self.anonymous(board) for board in boards],
            [(entry.event, entry.late, entry.undone_by) for entry in log],
            [(moved.change, moved.cause) for moved in diff.players],
            [cause.event for cause in diff.causes],
        ]
        return numbers, [entry.summary for entry in [*log, *diff.causes]]

    def check_the_past(self):
        """An answer at a moment of knowledge never changes, nor does a published list."""
        last_erasure = max((event for event, fact in self.facts.items() if fact.kind == "erase"), default=0)
        for known, (question, (numbers, sentences)) in self.past.items():
            now = self.answers(known, *question)
            assert now[0] == numbers
            assert now[1] == sentences or known < last_erasure
        for (pool, day), then in self.published.items():
            assert self.anonymous(self.ledger.leaderboard(published=day, pool=pool)) == then
