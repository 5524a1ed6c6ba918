"""Loading a membership list: finding each row's player, and bringing their name, ids and fields up to date."""

from collections import Counter
from typing import NamedTuple

from ...ledger import events, spelling
from ...ledger.advice import Message, Remedy, call, given
from ...ledger.errors import InvalidError
from ...ledger.members import checked_fields, field_key
from ...ledger.readers.sheet import Enrolled, MemberList, Person, Problem
from .. import words
from ..answers.writes import ImportResult
from ..members import Membership
from ..transaction import Writing
from .files import Counts, file_read, import_result, refuse_invalid
from .list_newcomers import refuse_after_erasure
from .members import Update, append_updates, drop, real_changes
from .outcome import optional_reason, written
from .players import Roster, announce_imported, append_rename, was_taken_away

_FIRST_SHOWN = 3

_Holders = dict[str, int | None]  # whom each id finds


class _Row(NamedTuple):
    update: Update
    new_name: str | None


def load_members(
    tx: Writing, listing: MemberList, reason: str | None, *, skip_invalid: bool, allow_new: bool
) -> ImportResult:
    reason, people = optional_reason(reason), tx.people()
    holders = {key: people.find(key, typed=False) for member in listing.members for key in member.ids}
    drops = _corrected_ids(tx, listing, holders)
    first = tx.next_event() if drops else None
    append_updates(tx, drops, None)  # first, since the list may give one of those ids to another member
    holders |= {key: None for each in drops for key in each.dropped}
    finder, rows = _Finder(tx, listing, holders), list[_Row]()
    for member in listing.members:
        try:
            rows.append(finder.row(member))
        except InvalidError as error:
            listing.invalid.append(Problem(member.line, error.message))
    refuse_invalid([listing], skip_invalid=skip_invalid)
    roster = finder.roster
    if not allow_new:
        refuse_after_erasure(tx, listing, roster.new)

    added = range(roster.first_new, roster.first_new + len(roster.new))
    updates = real_changes(tx, [row.update for row in rows])
    renamed = {row.update.player: row.new_name for row in rows if row.new_name}
    old_names = tx.people().names(renamed)
    if changed := {update.player for update in (*drops, *updates)} | renamed.keys() | set(added):
        first, pool = first or tx.next_event(), tx.projection.pool_names()[0]
        roster.add_all()
        append_updates(tx, updates, None)
        for player, name in renamed.items():
            append_rename(tx, events.Renamed(player=player), name, None)
        tx.append(events.Imported(pool=pool, first=first, rows=len(changed)), reason=reason, source0=listing.source)

    new_players, notes = announce_imported(tx, added)
    if changes := [f"{old.name} is now {renamed[n]}" for n, old in old_names.items() if old.name != old.key]:
        notes.append(f"{words.some(changes, '; ')}.")
    if drops:
        names = tx.people().names(each.player for each in drops)
        gone = [f"{each.dropped[0]} of {names[each.player].name}" for each in drops]
        notes.append(f"Ids that went: {words.some(gone)}.")
    if any(field_key(title) in ("rating", "elo") for title in listing.reading.columns.get("field", ())):
        seed = Remedy("To start the members at those ratings, use ", call("seed_file", listing.source), ".")
        notes.append(Message("The rating is kept as a field, and changes no rating here.", seed))
    summary = f"Added {words.count(len(added), 'member')} and updated {len(changed) - len(added):,}"
    outcome = written(tx, summary, notes=notes, new_players=new_players)
    counts = Counts(imported=len(changed), already_present=len(rows) - len(changed))
    first_rows = list(map(_described, listing.members[:_FIRST_SHOWN]))
    return import_result(outcome, [listing], [file_read(listing, first_rows)], counts, len(added))


def _corrected_ids(tx: Writing, listing: MemberList, holders: _Holders) -> list[Update]:
    """The further ids that a column gave a member last time, and gives them no longer."""
    who, membership = tx.decisions().who, Membership(tx, tx.decisions())
    columns = [title for title in listing.reading.columns.get("id", ()) if field_key(title) in membership.titles]
    if not columns:
        return []
    rows: dict[int, Enrolled] = {}
    for member in listing.members:
        if found := [holder for key in member.ids if (holder := holders[key]) is not None]:
            rows.setdefault(who(found[0]), member)
    fields, aliases = membership.fields(list(rows), public=False), membership.aliases(list(rows))
    drops: list[Update] = []
    for player, member in rows.items():
        earlier = {fields[player].get(membership.titles[field_key(title)]) for title in columns}
        drops += (drop(tx, key, player) for key in aliases[player] if key in earlier and key not in member.ids)
    return drops


def _described(member: Enrolled) -> str:
    who = [member.name or "", *(f"[{key}]" for key in member.ids)]
    return " ".join(who).strip() + "".join(
        f", {title} {value}" for title, value in member.fields.items() if value and value not in member.ids
    )


class _Finder:
    """Says whom each row is about. Any of its ids finds a player. A name finds one who has no id yet."""

    def __init__(self, tx: Writing, listing: MemberList, holders: _Holders) -> None:
        self.roster, self._people, self._holders = Roster(tx), tx.people(), holders
        self._who = self._people.decisions.who
        self._namesakes = Counter(spelling.fold(member.name) for member in listing.members if member.name)
        self._tx, self._membership = tx, Membership(tx, tx.decisions())
        self._lines: dict[int | str, int] = {}  # on which each player and each id was met

    def row(self, member: Enrolled) -> _Row:
        fields = checked_fields(member.fields)
        holders = {key: self._holders[key] for key in member.ids}
        player = self._by_ids(holders)
        new_name = None if player is None else self._new_name(player, member)
        if player is None:
            player = self._by_name(member)
        marks = [*member.ids, player] if player is not None else member.ids or [spelling.fold(member.name or "")]
        if earlier := next((self._lines[mark] for mark in marks if mark in self._lines), None):
            remedy = Remedy(
                "If members share a column, name those that are ids with ", given(columns={"id": ["HEADER"]}), "."
            )
            raise InvalidError(f"This member, or one of their ids, is on line {earlier} too.", remedy)
        self._lines |= dict.fromkeys(marks, member.line)
        aliases = [key for key, holder in holders.items() if holder is None]
        if player is None:
            person = Person(aliases.pop(0), member.name, exact=True) if aliases else Person(member.name or "")
            player = self.roster.number(person)
        return _Row(Update(player, fields, aliases), new_name)

    def _by_ids(self, holders: _Holders) -> int | None:
        players = {self._who(holder): key for key, holder in holders.items() if holder is not None}
        if len(players) > 1:
            owners = " and ".join(f"{key} is {self._people.name(player).name}" for player, key in players.items())
            raise InvalidError(f"Its ids are of different players: {owners}. Correct it, or merge them.")
        return next(iter(players), None)

    def _by_name(self, member: Enrolled) -> int | None:
        if not member.name:
            return None
        if not member.ids:
            found = self._people.find(member.name, typed=True)
            return None if found is None else self._who(found)
        form = spelling.fold(member.name)
        found = self._people.known_only_as(form)
        if found is None or self._membership.aliases([self._who(found)])[self._who(found)]:
            return None
        if self._namesakes[form] > 1:
            cause = f"Several members are called {member.name!r}, and the ledger has one such player without an id."
            raise InvalidError(cause, Remedy("Say which with ", call("member", member.name, alias="ID"), "."))
        return self._who(found)

    def _new_name(self, player: int, member: Enrolled) -> str | None:
        """A name that has changed in part is taken over. One that has changed altogether is a wrong id."""
        shown = self._people.name(player)
        if not member.name or spelling.name_parts(shown.name) == spelling.name_parts(member.name):
            return None
        if was_taken_away(self._tx, player, member.name):
            return None
        if shown.name in member.ids or spelling.name_parts(shown.name) & spelling.name_parts(member.name):
            return member.name
        cause = f"It gives {member.name!r} the id of {shown.in_full!r}."
        raise InvalidError(cause, Remedy("If they are the same person, use ", call("rename"), " first."))
