"""RatingLedger: the one way in, for programs, the command line and the server alike. It only delegates."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from pydantic import BaseModel

from ..ledger.connection import PathLike
from ..ledger.entries import MatchEntry, Sides
from ..ledger.errors import LedgerError
from ..ledger.members import Where
from ..ledger.readers.sheet import DateOrder, File, Frame
from ..ledger.spelling import checked
from ..ledger.times import Moment
from . import upkeep
from .answers.audit import Checkpoint, Diff, Explanation, Log, PlayerCorrections, Verification
from .answers.disputes import Disputes, Duplicates
from .answers.matching import Matchmaking, Opponents, Prediction
from .answers.members import Categories, Member, MemberFieldList, Members
from .answers.ratings import (
    Changes,
    Found,
    HeadToHead,
    History,
    Leaderboard,
    MatchList,
    PlayerRating,
    PublishedLists,
    Replay,
    Status,
)
from .answers.tournaments import MatchReport, TournamentReport, Tournaments
from .answers.writes import ImportResult, PeriodsClosed, Recorded, Saved, Sources, Written
from .commands import (
    closes,
    corrections,
    disputes,
    erase,
    file_input,
    identities,
    members,
    pools,
    publish,
    record,
    seed_lists,
    seeds,
    split,
    undo,
)
from .commands.file_input import Columns, several
from .commands.import_files import Choices
from .commands.once import Outcome, once
from .importing import sources
from .importing.plan import Alike
from .ledger_file import LedgerFile
from .progress import Progress
from .queries import disputes as dispute_queries
from .queries import (
    duplicates,
    explain,
    feed,
    lists,
    log,
    match_report,
    matches,
    matchmake,
    predict,
    published,
    published_diff,
    rating_history,
    replay,
    status,
    touching,
    tournaments,
)
from .queries import members as member_queries
from .queries import search as player_search
from .queries.knowledge import KnownAt
from .queries.paging import PAGE, page
from .queries.question import MAIN, Scope, ScopeKeywords
from .queries.subsets import Subset, Values, Weights

if TYPE_CHECKING:  # `tuning` loads on first use, so that other commands start without it
    from .answers.analysis import Forecasts, Snapshots
    from .answers.tuning import Evaluation, Sweep, Tuning


class RatingLedger:
    """A ledger file, open. Each method is one transaction, and sees what other processes have written.

    Threads may share one, and take turns. A refusal is a LedgerError, and leaves the ledger as it was.

    A question's `scope` is any of `pool`, `as_of` (the moment in play), `known_at` (the moment of knowledge),
    `published` (the date of a list) and `typed`. A `typed` player is found by name, whatever its case; otherwise
    only by the exact key. Questions take players as typed, and writes do not, unless told otherwise.
    """

    def __init__(self, file: LedgerFile) -> None:
        self._file = file

    # The file

    @classmethod
    def open(cls, path: PathLike) -> Self:
        return cls(LedgerFile.open(Path(path)))

    @classmethod
    def create(
        cls, path: PathLike, *, pool: str = MAIN, title: str | None = None, by: str | None = None, **settings: Any
    ) -> Self:
        """Make a new ledger with one pool. An existing file is never overwritten."""
        with cls.creating(path, pool=pool, title=title, by=by, **settings):
            pass
        return cls.open(path)

    @classmethod
    @contextmanager
    def creating(
        cls, path: PathLike, *, pool: str = MAIN, title: str | None = None, by: str | None = None, **settings: Any
    ) -> Generator[Self]:
        """As `create`, but the file appears only if the block succeeds, with all that the block wrote."""
        with LedgerFile.draft(Path(path)) as file:
            with file.writing(by) as tx:
                pools.start_ledger(tx, pool, settings, title)
            yield cls(file)

    @classmethod
    def restore(cls, path: PathLike, export: PathLike, *, progress: Progress | None = None) -> Self:
        """Make a new ledger from an export, which must be whole and unaltered."""
        with LedgerFile.draft(Path(path)) as file:
            file.progress = progress or file.progress
            upkeep.restore(file, Path(export))
        return cls.open(path)

    def close(self) -> None:
        """Close the file. To close rating periods, use `close_periods`."""
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def path(self) -> Path:
        return self._file.store.path

    @property
    def progress(self) -> Progress:
        """Called during long work with a task, the amount done and the total."""
        return self._file.progress

    @progress.setter
    def progress(self, report: Progress) -> None:
        self._file.progress = report

    def batch(self) -> AbstractContextManager[None]:
        """Let the writes in the block share one commit. None is durable until the block ends.

        A refusal that is caught inside the block drops that write alone. One that escapes drops them all.
        """
        return self._file.batch()

    def once(self, key: str, request: str, write: Callable[[], BaseModel], *, together: bool = True) -> Outcome:
        """Make a write, unless one with this key was made in the last week: then give that one's answer.

        `request` describes the write, so that a key that is used for another is refused. The write and its receipt
        are committed `together`, which `erase` alone cannot be.
        """
        return once(self._file, key, request, write, together=together)

    # Pools and settings

    def add_pool(self, pool: str, *, by: str | None = None, dry_run: bool = False, **settings: Any) -> Written:
        """Open another pool. Pools share players and nothing else."""
        with self._file.writing(by, dry_run) as tx:
            return pools.add_pool(tx, pool, settings)

    def configure(
        self,
        *,
        start: Moment | None = None,
        pool: str = MAIN,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
        **settings: Any,
    ) -> Written:
        """Change settings from the period that holds `start`, or from "start".

        By default they hold from the unfinished period on or, in live mode, from the next match on.
        """
        with self._file.writing(by, dry_run) as tx:
            return pools.configure(tx, pool, settings, start, reason)

    def title(self) -> str | None:
        """What pages and reports call the ledger."""
        with self._file.reading() as tx:
            return status.title(tx)

    def set_title(self, title: str, *, by: str | None = None, dry_run: bool = False) -> Written:
        with self._file.writing(by, dry_run) as tx:
            return pools.set_title(tx, title)

    def status(self, *, pool: str | None = None) -> Status:
        """What the ledger holds, and the present settings of each pool or of one."""
        with self._file.reading() as tx:
            return status.status(tx, pool)

    def pools(self) -> list[str]:
        with self._file.reading() as tx:
            return tx.projection.pool_names()

    # Entering

    def record(
        self,
        sides: Sides,
        *,
        ranks: Sequence[int] | None = None,
        scores: Sequence[float | None] | None = None,
        advantage_to: int | None = None,
        at: Moment | None = None,
        id: str | None = None,
        tournament: str | None = None,
        weight: float = 1.0,
        left: Sequence[str] = (),
        shares: Mapping[str, float] | None = None,
        games: Sequence[int] | None = None,
        metadata: Mapping[str, Any] | None = None,
        names: Mapping[str, str] | None = None,
        pool: str = MAIN,
        typed: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Recorded:
        """Record a match. Sides are in finishing order unless `ranks` says otherwise, and a team is a list.

        Those who `left` are rated as having lost, and `shares` says what part of the match a player played.
        The same `id` again is a harmless retry that gets the first answer, or a ConflictError if it says
        something else.
        """
        about = {"at": at, "id": id, "tournament": tournament, "metadata": metadata, "names": names, "pool": pool}
        entry = MatchEntry.of(
            sides, ranks, scores, advantage_to, games, weight=weight, left=left, shares=shares or {}, **about
        )
        return self.record_entry(entry, typed=typed, by=by, dry_run=dry_run)

    def record_entry(
        self, entry: MatchEntry, *, typed: bool = False, by: str | None = None, dry_run: bool = False
    ) -> Recorded:
        """As `record`, for a match in the form that the HTTP API takes."""
        with self._file.writing(by, dry_run) as tx:
            return record.record(tx, entry, typed=typed)

    def record_entries(
        self, entries: Sequence[MatchEntry], *, typed: bool = False, by: str | None = None
    ) -> list[Recorded | LedgerError]:
        """As `record_entry` for each in turn, but several times as fast, and with one commit.

        Each has its answer or its refusal in the list, and a refusal does not stop the others.
        """
        return record.record_each(self._file, entries, by, typed=typed)

    def import_files(
        self,
        *files: File | Frame,
        pool: str = MAIN,
        columns: Columns | None = None,
        no_header: bool = False,
        fill_down: bool = False,
        words: Mapping[str, str] | None = None,
        skip: Sequence[tuple[str, str]] = (),
        skip_invalid: bool = False,
        date_order: DateOrder | None = None,
        at: Moment | None = None,
        encoding: str | None = None,
        sheet: str | Sequence[str] = (),
        all_sheets: bool = False,
        source: str | None = None,
        reread: bool = False,
        sync: bool = False,
        append: bool = False,
        alike: Alike | None = None,
        tournament: str | None = None,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
        **settings: Any,
    ) -> ImportResult:
        """Add the matches in these files that the pool lacks, in one transaction. `settings` open a new pool.

        A file is read as it was last time, unless `reread`. Rows that have been edited or removed since refuse
        the import: `sync` amends and voids their matches, and `append` leaves those and adds the rows. `alike`
        says whether rows that may be matches from elsewhere are the "same" or "different".
        """
        how = file_input.Instructions(
            columns, no_header, skip, encoding, sheet, all_sheets, words, date_order, at, source, reread, fill_down
        )
        choices = Choices(sync, append, alike, skip_invalid, tournament)
        return file_input.import_files(
            self._file, files, pool, how, choices, settings, file_input.WriteOptions(reason, by, dry_run)
        )

    def import_frame(self, frame: Any, **options: Any) -> ImportResult:
        """As `import_files`, with the same options, for a pandas, polars or Arrow table.

        With a `source`, the ledger remembers how it was read and what it said, as it does for a file of that name.
        """
        return self.import_files(Frame(frame), **options)

    def sources(self, *, pool: str = MAIN) -> Sources:
        """The files that have been imported, each with how it is read."""
        with self._file.reading() as tx:
            return sources.sources(tx, pool)

    def seed(
        self,
        player: str,
        rating: float,
        rd: float | None = None,
        volatility: float | None = None,
        *,
        name: str | None = None,
        pool: str = MAIN,
        typed: bool = False,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Set the values that a player has at their first match, even if that was long ago."""
        with self._file.writing(by, dry_run) as tx:
            return seeds.seed(tx, pool, player, seeds.Seed.checked(rating, rd, volatility), name, reason, typed=typed)

    def seed_file(
        self,
        file: File,
        *,
        rd: float | None = None,
        pool: str = MAIN,
        columns: Columns | None = None,
        no_header: bool = False,
        skip: Sequence[tuple[str, str]] = (),
        skip_invalid: bool = False,
        allow_new: bool = False,
        encoding: str | None = None,
        sheet: str | None = None,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> ImportResult:
        """Seed every player of a rating list, at `rd` where it gives none. One `undo` reverses them all.

        Of a TRF or PGN, only those are seeded who have no rating here yet.
        """
        how = file_input.Instructions(columns, no_header, skip, encoding, sheet or ())
        entry = file_input.WriteOptions(reason, by, dry_run)
        return file_input.seed_from_file(
            self._file, file, pool, how, rd, entry, skip_invalid=skip_invalid, allow_new=allow_new
        )

    def seed_from_pool(
        self,
        from_pool: str,
        *,
        pool: str = MAIN,
        as_of: Moment | None = None,
        rd: float | None = None,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Seed everybody on another pool's list with their values there, and an RD of at least `rd`."""
        with self._file.writing(by, dry_run) as tx:
            return seed_lists.seed_from_pool(tx, pool, Scope(from_pool, as_of), rd, reason)

    def close_periods(
        self, at: Moment | None = None, *, pool: str = MAIN, by: str | None = None, dry_run: bool = False
    ) -> PeriodsClosed:
        """Close every period that has ended, or had by `at`. With manual periods, end one now or at `at`."""
        with self._file.writing(by, dry_run) as tx:
            return closes.close_periods(tx, pool, at)

    def publish(
        self,
        *,
        as_of: Moment | None = None,
        pool: str = MAIN,
        min_matches: int = 0,
        active_days: int | None = None,
        conservative: bool = False,
        replace: bool = False,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Close the periods that had ended, and store the list for `published=` to return whatever is corrected.

        A day has one list. To publish another for it, give `replace` and a `reason`.
        """
        filters = lists.Filters(min_matches, active_days, conservative)
        with self._file.writing(by, dry_run) as tx:
            return publish.publish(tx, pool, as_of, filters, reason, replace=replace)

    # Members. With `public`, an answer has only what a visitor may see.

    def member(
        self,
        player: str,
        *,
        set: Mapping[str, object] | None = None,
        alias: str | Sequence[str] = (),
        drop_alias: str | Sequence[str] = (),
        typed: bool | None = None,
        public: bool = False,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Member:
        """One member's fields and further keys, after setting those that are given. An empty value clears a field."""
        if not set and not alias and not drop_alias:
            with self._file.reading() as tx:
                return member_queries.member(tx, player, typed=typed is not False, public=public)
        with self._file.writing(by, dry_run) as tx:
            return members.update_member(
                tx, player, set or {}, several(alias), several(drop_alias), reason, typed=bool(typed)
            )

    def members(
        self,
        file: File,
        *,
        columns: Columns | None = None,
        no_header: bool = False,
        skip: Sequence[tuple[str, str]] = (),
        skip_invalid: bool = False,
        allow_new: bool = False,
        date_order: DateOrder | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> ImportResult:
        """Add or update the members of a membership list. Each column beside the name and the ids is a field."""
        how = file_input.Instructions(columns, no_header, skip, encoding, sheet or (), date_order=date_order)
        entry = file_input.WriteOptions(reason, by, dry_run)
        return file_input.members_from_file(
            self._file, file, how, entry, skip_invalid=skip_invalid, allow_new=allow_new
        )

    def list_members(
        self, *, where: Where = (), public: bool = False, limit: int | None = PAGE, offset: int = 0, all: bool = False
    ) -> Members:
        """Everybody whom the ledger knows, or those who meet conditions such as "club=Cork"."""
        with self._file.reading() as tx:
            return member_queries.members(tx, where, page(limit, offset, all), public=public)

    def fields(self, *, public: bool = False) -> MemberFieldList:
        """The fields that members have."""
        with self._file.reading() as tx:
            return member_queries.fields(tx, public=public)

    def show_fields(
        self,
        *,
        public: str | Sequence[str] = (),
        private: str | Sequence[str] = (),
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Let visitors see some fields and filter by them, or no longer. A field is private until it is made public."""
        with self._file.writing(by, dry_run) as tx:
            return members.show_fields(tx, several(public), several(private))

    def category(
        self,
        name: str,
        *,
        where: Where = (),
        remove: bool = False,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Define a public list of the members who meet some conditions, or remove it."""
        with self._file.writing(by, dry_run) as tx:
            return members.define_category(tx, name, where, reason, remove=remove)

    def categories(self, *, public: bool = False) -> Categories:
        with self._file.reading() as tx:
            return member_queries.categories(tx, public=public)

    # Asking

    def rating(self, player: str, *, since: Moment | None = None, **scope: Unpack[ScopeKeywords]) -> PlayerRating:
        """One player's standing. Their matches, results and peak count `since` a date or "season", if that is given."""
        return self.ratings([player], since=since, **scope)[0]

    def ratings(
        self,
        players: Sequence[str],
        *,
        since: Moment | None = None,
        newcomers: bool = False,
        **scope: Unpack[ScopeKeywords],
    ) -> list[PlayerRating]:
        """Several players' standings, all at the same moment. With `newcomers`, unknown ones are welcome."""
        with self._file.reading() as tx:
            return lists.ratings(tx, players, Scope(**scope), since, newcomers=newcomers)

    def changes(self, after: int | str = 0, *, limit: int = 1000, pool: str = MAIN) -> Changes:
        """Those whose rating has changed since the page whose `next` is `after`, or everybody for 0."""
        with self._file.reading() as tx:
            return feed.changes(tx, pool, after, page(limit).limit)

    def leaderboard(
        self,
        *,
        limit: int | None = PAGE,
        offset: int = 0,
        all: bool = False,
        around: str | None = None,
        min_matches: int = 0,
        active_days: int | None = None,
        conservative: bool = False,
        where: Where = (),
        category: str | None = None,
        public: bool = False,
        since: Moment | None = None,
        search: str | None = None,
        **scope: Unpack[ScopeKeywords],
    ) -> Leaderboard:
        """A page of the list, ranked players first. `all`, or no `limit`, gives the whole of it.

        `around` centres the page on a player. `conservative` orders by rating − 2·RD. `where` and `category` rank
        some members among themselves. With `public`, `where` may use only public fields. `since` is as in `rating`,
        and `min_matches` then counts from there. `search` keeps the rows with that in a name, with their ranks.
        """
        filters = lists.Filters(min_matches, active_days, conservative, where, category, public, since, search)
        with self._file.reading() as tx:
            return lists.leaderboard(tx, Scope(**scope), page(limit, offset, all), filters, around)

    def lists(self, *, pool: str = MAIN) -> PublishedLists:
        """The lists that have been published, those that were replaced too."""
        with self._file.reading() as tx:
            return published.lists(tx, pool)

    def history(self, player: str, *, limit: int | None = None, **scope: Unpack[ScopeKeywords]) -> History:
        """Each change of a player's rating, oldest first. `limit` keeps the latest ones."""
        return self.histories([player], limit=limit, **scope)[0]

    def histories(
        self,
        players: Sequence[str],
        *,
        limit: int | None = None,
        offset: int = 0,
        outline: int | None = None,
        **scope: Unpack[ScopeKeywords],
    ) -> list[History]:
        """Several players' histories, from one replay.

        `offset` passes over the latest changes. An `outline` keeps so many, evenly spread from first to last.
        """
        with self._file.reading() as tx:
            return rating_history.histories(tx, players, Scope(**scope), page(limit, offset), outline)

    def match(self, match: str, **scope: Unpack[ScopeKeywords]) -> MatchReport:
        """One match as it now stands, and what it was worth to each player."""
        with self._file.reading() as tx:
            return match_report.match(tx, match, Scope(**scope))

    def matches(
        self,
        *players: str,
        since: Moment | None = None,
        tournament: str | None = None,
        on: Moment | None = None,
        limit: int | None = PAGE,
        offset: int = 0,
        all: bool = False,
        **scope: Unpack[ScopeKeywords],
    ) -> MatchList:
        """Matches, the latest first, that all of `players` were in. Voided and annulled ones are marked."""
        selection = matches.MatchFilter(players, since, tournament, on)
        with self._file.reading() as tx:
            return matches.matches(tx, selection, Scope(**scope), page(limit, offset, all))

    def tournaments(
        self,
        *,
        player: str | None = None,
        search: str | None = None,
        since: Moment | None = None,
        limit: int | None = PAGE,
        offset: int = 0,
        all: bool = False,
        **scope: Unpack[ScopeKeywords],
    ) -> Tournaments:
        """The pool's tournaments, the latest first: all, a player's, or those with `search` in their name."""
        with self._file.reading() as tx:
            return tournaments.tournaments(tx, Scope(**scope), page(limit, offset, all), player, search, since)

    def tournament(self, name: str, *, on: Moment | None = None, **scope: Unpack[ScopeKeywords]) -> TournamentReport:
        """What a tournament did to each player's rating. Where its name recurs, `on` is a day or its year."""
        with self._file.reading() as tx:
            return tournaments.tournament(tx, name, on, Scope(**scope))

    def head_to_head(self, player: str, other: str, **scope: Unpack[ScopeKeywords]) -> HeadToHead:
        """How two players have done on opposite sides of the matches that count."""
        with self._file.reading() as tx:
            return matches.head_to_head(tx, player, other, Scope(**scope))

    def log(
        self,
        *,
        player: str | None = None,
        match: str | None = None,
        types: Sequence[str] = (),
        actor: str | None = None,
        exceptions: bool = False,
        after: int | None = None,
        before: int | None = None,
        brief: bool = False,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str | None = None,
        typed: bool = True,
        limit: int | None = PAGE,
        all: bool = False,
    ) -> Log:
        """Events in order: the latest ones, or with `after` those that follow that event.

        `exceptions` keeps what an auditor asks for: late entries, corrections and changes of settings.
        `before` leaves out that event and later ones. In a `brief` log, an import stands for all of its events.
        """
        search = log.Search(
            player, match, types, actor, exceptions, after, known_at, published, pool, typed, before, brief
        )
        with self._file.reading() as tx:
            return log.log(tx, search, page(limit, after or 0, all).limit)

    def corrections(
        self, player: str, *, limit: int | None = PAGE, **scope: Unpack[ScopeKeywords]
    ) -> PlayerCorrections:
        """The latest corrections of a player, of their matches or of the whole pool. None names an annulled rival."""
        with self._file.reading() as tx:
            return touching.corrections(tx, player, Scope(**scope), page(limit))

    def namesakes(self, name: str) -> Found:
        """Everybody who is shown under this name, whatever its case."""
        with self._file.reading() as tx:
            return player_search.namesakes(tx, name)

    def knows(self, player: str, *, typed: bool = True) -> bool:
        """Whether a question about this key or name would find a player."""
        with self._file.reading() as tx:
            return tx.people().find(checked(player), typed=typed) is not None

    def find_players(self, text: str, *, limit: int = 20) -> Found:
        """Players whose name or key holds `text`, or else is close to it."""
        with self._file.reading() as tx:
            return player_search.find_players(tx, text, limit)

    # Matches that have not been played

    def predict(
        self, sides: Sides, *, advantage_to: int | None = None, newcomers: bool = False, **scope: Unpack[ScopeKeywords]
    ) -> Prediction:
        """Each side's expected score, and the `change` that `record` would answer for a match at `as_of`.

        With `newcomers`, players are exact keys, and unknown ones stand at the initial values.
        """
        entry = MatchEntry.of(sides, advantage_to=advantage_to)
        with self._file.reading() as tx:
            return predict.predict(tx, entry, Scope(**scope), newcomers=newcomers)

    def matchmake(
        self,
        players: Sides,
        *,
        size: int | None = None,
        teams: int | None = None,
        avoid_recent: float | None = None,
        min_quality: float = 0.0,
        newcomers: bool = False,
        **scope: Unpack[ScopeKeywords],
    ) -> Matchmaking:
        """Divide a queue, longest waiting first, into close matches of `size` players: pairs by default.

        A list within the queue is a party, which stays on one side. A player who is annulled is not seated.
        `teams` splits each match into so many balanced teams; without `size`, the whole queue is one match.
        `avoid_recent` keeps apart those who were opponents in so many days. The players of a match that is
        below `min_quality` wait. `newcomers` is as in `predict`.
        """
        wishes = matchmake.Wishes(avoid_recent, min_quality, newcomers)
        with self._file.reading() as tx:
            return matchmake.matchmake(tx, players, Scope(**scope), wishes, size, teams)

    def opponents(
        self,
        player: str,
        *,
        limit: int = 10,
        avoid_recent: float | None = None,
        active_days: int | None = None,
        min_quality: float = 0.0,
        newcomers: bool = False,
        **scope: Unpack[ScopeKeywords],
    ) -> Opponents:
        """The players nearest to one in rating and RD, of all who have played in the pool and are not hidden.

        `active_days` leaves out those who have not played for so long. The rest is as in `matchmake`.
        """
        wishes = matchmake.Wishes(avoid_recent, min_quality, newcomers)
        with self._file.reading() as tx:
            return matchmake.opponents(tx, player, Scope(**scope), wishes, limit, active_days)

    # Correcting

    def void(
        self,
        match: str | None = None,
        *,
        reason: str,
        tournament: str | None = None,
        on: Moment | None = None,
        pool: str = MAIN,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Make a match not count, or withdraw a whole tournament."""
        with self._file.writing(by, dry_run) as tx:
            return corrections.void(tx, pool, match, tournament, on, reason)

    def amend(
        self,
        match: str,
        *,
        reason: str,
        sides: Sides | None = None,
        ranks: Sequence[int] | None = None,
        scores: Sequence[float | None] | None = None,
        advantage_to: int | None = None,
        at: Moment | None = None,
        tournament: str | None = None,
        weight: float | None = None,
        left: Sequence[str] | None = None,
        shares: Mapping[str, float] | None = None,
        games: Sequence[int] | None = None,
        pool: str = MAIN,
        typed: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Make a match count with other details. Ranks and scores follow the order of its sides.

        New `sides` are in finishing order, as for `record`. Empty `scores`, `tournament`, `left` or `shares`,
        or an `advantage_to` of 0, remove those.
        """
        asked = corrections.Amendment(sides, ranks, scores, advantage_to, at, tournament, weight, left, shares, games)
        with self._file.writing(by, dry_run) as tx:
            return corrections.amend(tx, pool, match, asked, reason, typed=typed)

    def annul(
        self,
        player: str,
        *,
        reason: str,
        start: Moment | None = None,
        end: Moment | None = None,
        keep_losses: bool = False,
        pool: str = MAIN,
        typed: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Make a player's matches from `start` to `end`, both included, not count, even those entered later.

        With `keep_losses`, the matches in which they finished last still count.
        """
        with self._file.writing(by, dry_run) as tx:
            return corrections.annul(tx, pool, player, start, end, reason, typed=typed, keep_losses=keep_losses)

    def merge(
        self,
        duplicate: str,
        into: str,
        *,
        reason: str,
        void_shared: bool = False,
        rematches: bool = False,
        typed: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Make two players one, in every pool. The duplicate's name still finds them.

        Matches that both were in refuse the merge, unless `void_shared` voids them with it. So do two from different
        imports that would then say the same, unless they are `rematches`.
        """
        with self._file.writing(by, dry_run) as tx:
            return identities.merge(
                tx, duplicate, into, reason, typed=typed, void_shared=void_shared, rematches=rematches
            )

    def split(
        self,
        player: str,
        new: str,
        *,
        reason: str,
        start: Moment | None = None,
        match: str | Sequence[str] = (),
        pool: str = MAIN,
        typed: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Give some of a player's matches to another person, `new`: those from `start` on, or those with these ids."""
        with self._file.writing(by, dry_run) as tx:
            return split.split(tx, pool, player, new, start, several(match), reason, typed=typed)

    def hide(
        self,
        player: str,
        *,
        reason: str,
        pool: str = MAIN,
        typed: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Take a player off the pool's lists. Their matches still count."""
        with self._file.writing(by, dry_run) as tx:
            return corrections.hide(tx, pool, player, reason, typed=typed)

    def adjust(
        self,
        player: str,
        points: float,
        *,
        reason: str,
        at: Moment | None = None,
        pool: str = MAIN,
        typed: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Add points to a rating, now or at a time."""
        with self._file.writing(by, dry_run) as tx:
            return corrections.adjust(tx, pool, player, points, at, reason, typed=typed)

    def season(
        self,
        *,
        reason: str,
        fraction: float = 0.0,
        rd: float = 0.0,
        at: Moment | None = None,
        pool: str = MAIN,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Move every rating `fraction` of the way to the initial one, and raise each RD to at least `rd`."""
        with self._file.writing(by, dry_run) as tx:
            return corrections.season(tx, pool, fraction, rd, at, reason)

    def undo(self, event: int, *, reason: str, by: str | None = None, dry_run: bool = False) -> Written:
        """Reverse a correction, a seed, a change of settings, a whole import or an undo."""
        with self._file.writing(by, dry_run) as tx:
            return undo.undo(tx, event, reason)

    def rename(
        self, player: str, name: str, *, reason: str, typed: bool = False, by: str | None = None, dry_run: bool = False
    ) -> Written:
        """Show a player under another name. Their key stays, and the old name still finds them."""
        with self._file.writing(by, dry_run) as tx:
            return identities.rename(tx, player, name, reason, typed=typed)

    def erase(
        self,
        player: str,
        *,
        reason: str | None = None,
        typed: bool = False,
        by: str | None = None,
        dry_run: bool = False,
        wait: bool = True,
    ) -> Written:
        """Remove a person's names from the file for good, and take them off the lists.

        Reasons and metadata of their events go too, and any mention of them. Ratings and checkpoints stay valid.
        The last copies go once those who are reading have finished. Unless you `wait`, call `finish_erasing`.
        """
        return erase.erase(self._file, player, reason, by, typed=typed, dry_run=dry_run, wait=wait)

    @staticmethod
    def finish_erasing(path: PathLike) -> None:
        """Wait for a ledger's readers, and remove the last copies of what was erased. Others may write meanwhile."""
        erase.finish(Path(path))

    # Disputes

    def dispute(
        self, match: str, *, note: str, pool: str = MAIN, by: str | None = None, dry_run: bool = False
    ) -> Written:
        """Say that a match is wrong. It counts until somebody corrects it."""
        with self._file.writing(by, dry_run) as tx:
            return disputes.dispute(tx, pool, match, note)

    def resolve(
        self,
        dispute: int,
        *,
        correction: int | None = None,
        dismiss: bool = False,
        reason: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """End a dispute: with the event of the `correction` that put it right, or `dismiss` it with a reason."""
        with self._file.writing(by, dry_run) as tx:
            return disputes.resolve(tx, dispute, correction, reason, dismiss=dismiss)

    def disputes(
        self,
        *,
        match: str | None = None,
        settled: bool = False,
        pool: str = MAIN,
        limit: int | None = PAGE,
        offset: int = 0,
        all: bool = False,
    ) -> Disputes:
        """The open disputes, the latest first, or the `settled` ones as well."""
        with self._file.reading() as tx:
            return dispute_queries.disputes(tx, pool, match, page(limit, offset, all), settled=settled)

    def duplicates(self, *, limit: int = PAGE) -> Duplicates:
        """Pairs of players with like names who have never been in one match, and were not split or unmerged."""
        with self._file.reading() as tx:
            return duplicates.duplicates(tx, page(limit).limit)

    # Auditing

    def explain(
        self,
        player: str,
        *,
        match: str | None = None,
        period: Moment | None = None,
        steps: bool = False,
        limit: int | None = None,
        offset: int = 0,
        **scope: Unpack[ScopeKeywords],
    ) -> Explanation:
        """Account for every point of one period: that of `match`, that which holds the time `period`, or `as_of`.

        Without those, it is the player's latest. In live mode a `match` is explained alone. `steps` adds the paper's
        intermediate values. With a `limit`, one line stands for the other matches.
        """
        with self._file.reading() as tx:
            return explain.explain(tx, player, Scope(**scope), match, period, page(limit, offset), steps=steps)

    def diff(
        self,
        player: str | None = None,
        *,
        from_known: KnownAt = None,
        to_known: KnownAt = None,
        from_published: Moment | None = None,
        to_published: Moment | None = None,
        itemised: bool = True,
        as_of: Moment | None = None,
        pool: str = MAIN,
        typed: bool = True,
        limit: int | None = PAGE,
        offset: int = 0,
        all: bool = False,
    ) -> Diff:
        """Who moved between two moments of knowledge, furthest first, and the events that moved them.

        From a published list, each move is divided into what corrections did to that list, and what came after it.
        For one player, the latter is also `itemised`.
        """
        scope, wanted = Scope(pool, as_of, to_known, to_published, typed), page(limit, offset, all)
        with self._file.reading() as tx:
            return published_diff.diff_from(tx, player, from_known, from_published, scope, wanted, itemised=itemised)

    def checkpoint(self) -> Checkpoint:
        """A line to keep elsewhere, with which `verify` can tell that this history is still in the file."""
        return upkeep.checkpoint(self._file)

    def verify(self, checkpoint: str | None = None, *, parallel: bool = False) -> Verification:
        """Check the chain, the texts and every cache against the events, and all of that against a checkpoint.

        With `parallel`, a large ledger's chain is checked in a second process. As with any use of multiprocessing,
        your script then needs an `if __name__ == "__main__"` guard.
        """
        return upkeep.verify(self._file, checkpoint, parallel=parallel)

    # Retuning. None of these writes.

    def replay(
        self,
        *,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
        limit: int | None = PAGE,
        offset: int = 0,
        all: bool = False,
        only: Values | None = None,
        without: Values | None = None,
        weigh: Weights | None = None,
        **settings: Any,
    ) -> Replay:
        """The leaderboard if `settings` had held from the start, with each player's change against the ledger.

        Here and below, `only` and `without` pick matches by tournament or metadata, as {"tournament": "Friendly"}
        does, and `weigh` multiplies their weights, as {"tournament": {"Friendly": 0.5}} does.
        """
        scope, subset = Scope(pool, as_of, known_at, published), Subset(only, without, weigh)
        with self._file.reading() as tx:
            return replay.replay(tx, scope, subset, settings, page(limit, offset, all))

    def evaluate(
        self,
        *,
        start: Moment | None = None,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
        only: Values | None = None,
        without: Values | None = None,
        weigh: Weights | None = None,
        **settings: Any,
    ) -> "Evaluation":
        """Forecast each match from `start` on from earlier ones alone, and score the forecasts."""
        from .tuning import retuning

        scope = Scope(pool, as_of, known_at, published)
        return retuning.evaluate(self._file, scope, Subset(only, without, weigh), start, settings)

    def sweep(
        self,
        *,
        start: Moment | None = None,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
        limit: int | None = PAGE,
        offset: int = 0,
        all: bool = False,
        only: Values | None = None,
        without: Values | None = None,
        weigh: Weights | None = None,
        **settings: Any,
    ) -> "Sweep":
        """`replay` and `evaluate` for each combination of settings, any of which may be a list of values."""
        from .tuning import retuning

        scope = Scope(pool, as_of, known_at, published)
        return retuning.sweep(
            self._file, scope, Subset(only, without, weigh), start, page(limit, offset, all), settings
        )

    def tune(
        self,
        *,
        holdout_from: Moment | None = None,
        also: str | Sequence[str] = (),
        keep: str | Sequence[str] = (),
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        pool: str = MAIN,
        only: Values | None = None,
        without: Values | None = None,
        weigh: Weights | None = None,
    ) -> "Tuning":
        """Search for better settings on the matches before the holdout, and test them on the rest.

        `also` adds algorithm, mode or period to the search, and `keep` takes settings out of it.
        """
        from .tuning import retuning

        scope = Scope(pool, as_of, known_at)
        return retuning.tune(self._file, scope, Subset(only, without, weigh), holdout_from, also, keep)

    def forecasts(
        self,
        *,
        start: Moment | None = None,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        published: Moment | None = None,
        pool: str = MAIN,
        only: Values | None = None,
        without: Values | None = None,
        weigh: Weights | None = None,
        **settings: Any,
    ) -> "Forecasts":
        """A row for each player of each match from `start` on, with the forecast that `evaluate` scores."""
        from .tuning.forecasts import forecasts

        scope = Scope(pool, as_of, known_at, published)
        return forecasts(self._file, scope, Subset(only, without, weigh), start, settings)

    def snapshots(
        self,
        *,
        on: Moment | Iterable[Moment] = (),
        every: str | None = None,
        start: Moment | None = None,
        as_of: Moment | None = None,
        known_at: KnownAt = None,
        pool: str = MAIN,
        only: Values | None = None,
        without: Values | None = None,
        weigh: Weights | None = None,
        **settings: Any,
    ) -> "Snapshots":
        """The whole list at the end of each day in `on`, or of `every` month, say, from `start` to `as_of`."""
        from .queries.snapshots import Dates, snapshots

        scope, subset = Scope(pool, as_of, known_at), Subset(only, without, weigh)
        with self._file.reading() as tx:
            return snapshots(tx, scope, subset, Dates(on, every, start), settings)

    # Operating

    def export(self, path: PathLike) -> Saved:
        """Write every event to a new JSON Lines file, from which `restore` makes the same ledger."""
        return upkeep.export(self._file, Path(path))

    def backup(self, path: PathLike) -> Saved:
        """Copy the ledger to a new file. Others may write meanwhile."""
        return upkeep.backup(self._file, Path(path))

    @staticmethod
    def backup_file(ledger: PathLike, path: PathLike, *, progress: Progress | None = None) -> Saved:
        """As `backup`, without opening the ledger. One of an older format is not migrated, and nor is its copy."""
        return upkeep.backup_unopened(Path(ledger), Path(path), progress)

    def rebuild(self) -> Written:
        """Drop every cache and make it again from the events. No answer changes."""
        return upkeep.rebuild(self._file)
