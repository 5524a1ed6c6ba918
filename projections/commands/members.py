"""Members' fields and further keys, who may see them, and the categories made of them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import orjson

from ...ledger import events, spelling, times
from ...ledger.advice import Remedy, call, given
from ...ledger.errors import ConflictError, InvalidError, NotFoundError
from ...ledger.members import Fields, Where, checked_fields, conditions, field_key, field_rows
from ...ledger.names import alias_rows
from .. import words
from ..answers.members import MemberWritten
from ..answers.writes import Written
from ..members import Membership
from ..queries.lists import listed_ratings
from ..queries.members import described
from ..queries.question import Scope, ask
from ..transaction import Writing
from .outcome import optional_reason, written


class Update(NamedTuple):
    player: int
    fields: Fields
    aliases: Sequence[str]
    dropped: Sequence[str] = ()


def update_member(
    tx: Writing,
    player: str,
    fields: Mapping[str, object],
    aliases: Sequence[str],
    dropped: Sequence[str],
    reason: str | None,
    *,
    typed: bool,
) -> MemberWritten:
    people, reason = tx.people(), optional_reason(reason)
    number = people.get(player, typed=typed)
    person = people.decisions.who(number)
    if person in people.decisions.erased:
        raise InvalidError("An erased player cannot be given fields or keys.")
    keys = dict.fromkeys(spelling.checked(alias.strip(), "key") for alias in aliases)
    update = Update(number, checked_fields(fields), [key for key in keys if _is_free(tx, key, person)])
    drops = [drop(tx, key.strip(), person) for key in dict.fromkeys(dropped)]
    changed = append_updates(tx, [*drops, *real_changes(tx, [update])], reason)
    (member,) = described(tx, [person], public=False)
    summary = f"Updated {member.name}." if changed else f"{member.name} already has these details."
    return MemberWritten(**vars(member), **vars(written(tx, summary)))


def drop(tx: Writing, key: str, person: int) -> Update:
    """The update that takes a further key away. It names the player who was given it, who may have been merged."""
    people = tx.people()
    if key not in Membership(tx, people.decisions).aliases([person])[person]:
        raise InvalidError(f"{key!r:.60} is not one of the further ids of {people.name(person).name}.")
    return Update(people.get(key, typed=False), {}, (), [key])


def _is_free(tx: Writing, key: str, person: int) -> bool:
    """Whether a key finds nobody yet. It is refused if it finds somebody else."""
    people = tx.people()
    holder = people.find(key, typed=False)
    if holder is not None and people.decisions.who(holder) != person:
        owner = people.name(holder)
        remedies = [Remedy("If they are the same person, use ", call("merge"), ".")]
        if owner.key != key:
            remedies.append(Remedy("If it is not theirs, use ", call("member", owner.key, drop_alias=key), "."))
        raise ConflictError(f"The key {key!r} belongs to {owner.name}.", *remedies)
    return holder is None


def real_changes(tx: Writing, updates: Sequence[Update]) -> list[Update]:
    """Without the fields that already have their values."""
    membership, who = Membership(tx, tx.decisions()), tx.decisions().who
    held = membership.fields([who(update.player) for update in updates], public=False)
    titles = {title: membership.titles.get(field_key(title), title) for title in {t for u in updates for t in u.fields}}
    changes: list[Update] = []
    for player, fields, aliases, _ in updates:
        new = {titles[title]: value for title, value in fields.items() if held[who(player)].get(titles[title]) != value}
        if new or aliases:
            changes.append(Update(player, new, aliases))
    return changes


def append_updates(tx: Writing, updates: Sequence[Update], reason: str | None) -> int:
    """Returns how many there were."""
    if not updates:
        return 0
    numbered = list(enumerate(updates, tx.next_event()))
    texts = (
        {"fields": _json(fields), "aliases": _json(aliases), "dropped": _json(dropped), "reason": reason}
        for _, fields, aliases, dropped in updates
    )
    payloads = [events.MemberUpdated(player=update.player).payload() for update in updates]
    tx.append_payloads(events.MemberUpdated.type, payloads, texts)
    tx.projection.members.add(
        row for event, update in numbered for row in field_rows(event, update.player, update.fields)
    )
    keys = [row for event, each in numbered for row in alias_rows(each.player, event, each.aliases, each.dropped)]
    tx.names.insert([], keys)
    tx.projection.catch_up()
    return len(updates)


def _json(value: object) -> str | None:
    return orjson.dumps(value).decode() if value else None


def show_fields(tx: Writing, public: Sequence[str], private: Sequence[str]) -> Written:
    titles = Membership(tx, tx.decisions()).titles
    if unknown := [field for field in (*public, *private) if field_key(field) not in titles]:
        raise NotFoundError(f"Members have no field {unknown[0]!r:.60}.", Remedy("See ", call("fields"), "."))
    shown, hidden = ({field_key(field) for field in fields} for fields in (public, private))
    if both := shown & hidden:
        raise InvalidError(f"The field {titles[min(both)]!r} cannot be both public and private.")
    tx.append(events.FieldsShown(public={key: key in shown for key in sorted(shown | hidden)}))
    now_public = Membership(tx, tx.decisions()).public
    listed = ", ".join(title for key, title in titles.items() if key in now_public)
    return written(tx, f"Public fields: {listed or 'none'}.")


def define_category(tx: Writing, name: str, where: Where, reason: str | None, *, remove: bool) -> Written:
    membership, name = Membership(tx, tx.decisions()), spelling.checked(name.strip(), "category")
    parsed, reason = conditions(where), optional_reason(reason)
    if remove == bool(parsed):
        remedy = Remedy("Give either ", given(where=["club=Cork"]), " or ", given(remove=True), ".")
        raise InvalidError("A category is either defined by conditions or removed.", remedy)
    if remove:
        tx.append(events.CategoryDefined(), category=membership.category(name).name, reason=reason)
        return written(tx, f"Removed the category {name}.")
    today = times.to_datetime(tx.store.now).date()
    ratings = partial(listed_ratings, ask(tx, Scope(tx.projection.pool_names()[0])))
    size = int(np.count_nonzero(membership.meeting(parsed, today, public=False, ratings=ratings)))
    tx.append(events.CategoryDefined(), category=name, where=_json(list(map(str, parsed))), reason=reason)
    return written(tx, f"Defined the category {name}, which today has {words.count(size, 'member')}.")
