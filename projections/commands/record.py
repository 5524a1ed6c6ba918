"""Recording matches, each of them once."""

from collections.abc import Sequence

from ...ledger import events, payloads
from ...ledger.entries import MatchEntry
from ...ledger.errors import InvalidError, LedgerError, StorageError
from ...ledger.packed import Match, Matches
from ...ledger.times import When
from ..answers.writes import Recorded
from ..cache.pool import Pool
from ..cache.present import MOST_AT_ONCE
from ..history.positions import END
from ..ledger_file import LedgerFile
from ..transaction import Writing
from .closes import bring_closes, closes_due, played
from .outcome import Impact
from .players import announce_added, append_rename, known_sides, new_names, seat, with_leavers
from .record_answer import BeforeAndAfter, add_moves, answer, previews, replayed
from .retry import retry
from .tournaments import number_for

Entered = tuple[MatchEntry, Match]


def record(tx: Writing, entry: MatchEntry, *, typed: bool) -> Recorded:
    pool = tx.pool(entry.pool)
    if entry.id and (earlier := tx.find_match(pool, entry.id)):
        return retry(tx, pool, entry, earlier, typed=typed)
    if entry.id and events.generated_number(entry.id) is not None:
        raise InvalidError(f"Ids such as {entry.id!r} are kept for generated ones. Choose another.")
    when = played(tx, pool, entry.at)
    impact = Impact(tx, [pool], sum(len(side.players) for side in entry.sides)) if tx.dry_run else None
    sides = seat(tx, entry, typed=typed)
    if entry.names and when.at >= pool.timeline.last_match[0]:  # a late result may well have an old name
        for player, name in new_names(tx, entry, sides).items():
            append_rename(tx, events.Renamed(player=player), name, None)
    tournament = number_for(tx, pool, entry.tournament, when.at) if entry.tournament else 0
    bring_closes(tx, pool, when.at, when.at)
    match = _match(tx, entry, when, sides, tx.next_event(), tournament, typed=typed)

    if _is_on_time(pool, match):
        (recorded,) = _enter_on_time(tx, pool, [(entry, match)], separately=False)
    else:
        recorded = _enter_earlier(tx, pool, entry, match)
    if tx.store.transaction_start < match.event:
        recorded.new_players = announce_added(tx, pool.timeline, match, tx.store.transaction_start, typed=typed)
    if impact:
        recorded.event, recorded.dry_run = tx.store.transaction_start - 1, True
        recorded.moved, recorded.moves = impact.flush_and_measure()
    elif recorded.late:
        add_moves(tx, pool, match, recorded)
    return recorded


def record_each(
    file: LedgerFile, entries: Sequence[MatchEntry], by: str | None, *, typed: bool
) -> list[Recorded | LedgerError]:
    """As `record` for one entry after another, but runs of routine matches are written and rated in one pass."""
    outcomes: list[Recorded | LedgerError] = []
    with file.batch():
        while (done := len(outcomes)) < len(entries):
            try:
                with file.writing(by) as tx:
                    run = [] if typed else _routine_run(tx, entries[done : done + MOST_AT_ONCE])
                    if run:
                        answers = _enter_on_time(tx, tx.pool(entries[done].pool), run, separately=True)
                    else:
                        answers = [record(tx, entries[done], typed=typed)]
                outcomes += answers
            except StorageError:
                raise
            except LedgerError as refusal:
                outcomes.append(refusal)
    return outcomes


def _routine_run(tx: Writing, entries: Sequence[MatchEntry]) -> list[Entered]:
    """The first entries, for as long as they are routine and none of them depends on another."""
    pool, run = tx.pool(entries[0].pool), list[Entered]()
    who, players, ids = tx.decisions().who, set[int](), set[str | None]()
    for entry in entries:
        if entry.pool != pool.name or (entry.id and entry.id in ids):
            break
        match = _routine(tx, pool, entry, len(run))
        if match is None or not players.isdisjoint(own := [who(player) for player in match.players]):
            break
        run.append((entry, match))
        players.update(own)
        ids.add(entry.id)
    return run


def _routine(tx: Writing, pool: Pool, entry: MatchEntry, ahead: int) -> Match | None:
    """An entry's match, if it is new and on time, and needs no event but its own. So many are `ahead` of it."""
    if entry.tournament or pool.timeline.first_match == END:
        return None
    if entry.id and (events.generated_number(entry.id) is not None or tx.find_match(pool, entry.id)):
        return None
    try:
        when, sides = played(tx, pool, entry.at), known_sides(tx, entry)
        if not sides or (entry.names and new_names(tx, entry, sides)) or closes_due(tx, pool, when.at, when.at):
            return None
        match = _match(tx, entry, when, sides, tx.next_event() + ahead, 0, typed=False)
    except InvalidError:  # `record` will refuse it
        return None
    return match if _is_on_time(pool, match) else None


def _match(
    tx: Writing, entry: MatchEntry, when: When, sides: list[list[int]], event: int, tournament: int, *, typed: bool
) -> Match:
    scores = entry.scores
    match = Match(
        when.at,
        sides,
        entry.ranks(),
        scores,
        entry.favoured,
        event,
        when.day,
        tournament,
        entry.weight,
        games=entry.games,
    )
    return with_leavers(tx, match, entry, tx.decisions().who, typed=typed) if entry.left or entry.shares else match


def _is_on_time(pool: Pool, match: Match) -> bool:
    pool.head()
    return pool.present.takes(match)


def _enter_on_time(tx: Writing, pool: Pool, entered: Sequence[Entered], *, separately: bool) -> list[Recorded]:
    """Nothing on record depends on these matches, and they share no player, so the table in memory takes them."""
    head, timeline = pool.head(), pool.timeline
    before = [previews(head, timeline, match) for _, match in entered]
    _append(tx, pool, entered, separately=separately)
    head, timeline = pool.head(), pool.timeline
    return [
        answer(tx, pool, timeline, match, _id_of(entry, match), BeforeAndAfter(old, previews(head, timeline, match)))
        for (entry, match), old in zip(entered, before, strict=True)
    ]


def _enter_earlier(tx: Writing, pool: Pool, entry: MatchEntry, match: Match) -> Recorded:
    """It is late only if something on record depends on the part of it that counts."""
    late = not pool.present.takes_all(pool.timeline.corrections.counted(Matches.of([match])))
    _append(tx, pool, [(entry, match)], separately=False)
    change = replayed(pool, pool.timeline, match, late=late)
    return answer(tx, pool, pool.timeline, match, _id_of(entry, match), change)


def _append(tx: Writing, pool: Pool, entered: Sequence[Entered], *, separately: bool) -> None:
    packed, ids = Matches.of([match for _, match in entered]), [entry.id for entry, _ in entered]
    texts = [{"metadata": entry.metadata_text()} if entry.metadata else None for entry, _ in entered]
    tx.append_payloads(events.Played.type, payloads.encode(pool.name, packed, ids), texts, separately=separately)
    tx.projection.match_ids.add([(pool.name, entry.id, match.event) for entry, match in entered if entry.id])
    tx.projection.appended(pool, packed)


def _id_of(entry: MatchEntry, match: Match) -> str:
    return entry.id or f"{events.GENERATED}{match.event}"
