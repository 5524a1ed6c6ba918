"""The members, their fields, and the categories."""

from collections.abc import Sequence

import numpy as np

from ...ledger import times
from ...ledger.members import Where, conditions
from ...ledger.spelling import fold
from ..answers.members import Categories, Category, Member, MemberField, MemberFieldList, Members
from ..members import Membership
from ..transaction import Reading
from .paging import Page


def member(tx: Reading, player: str, *, typed: bool, public: bool) -> Member:
    return described(tx, [tx.people().who(player, typed=typed)], public=public)[0]


def members(tx: Reading, where: Where, page: Page, *, public: bool) -> Members:
    decisions, today = tx.decisions(), times.to_datetime(times.now()).date()
    wanted = Membership(tx, decisions).meeting(conditions(where), today, public=public)
    wanted[[*decisions.merged, *decisions.erased]] = False
    names = tx.people().names(np.flatnonzero(wanted).tolist())
    by_name = sorted(names, key=lambda number: fold(names[number].name))
    found = described(tx, by_name[page.offset : page.end], public=public)
    return Members(members=found, total=len(names), offset=page.offset)


def described(tx: Reading, players: Sequence[int], *, public: bool) -> list[Member]:
    membership = Membership(tx, tx.decisions())
    fields, aliases = membership.fields(players, public=public), membership.aliases(players)
    return [
        Member(player=key, name=name, aliases=aliases[number], fields=fields[number])
        for number, (key, name) in tx.people().names(players).items()
    ]


def fields(tx: Reading, *, public: bool) -> MemberFieldList:
    membership = Membership(tx, tx.decisions())
    found = [MemberField(name=title, public=key in membership.public) for key, title in membership.titles.items()]
    return MemberFieldList(fields=[field for field in found if field.public or not public])


def categories(tx: Reading, *, public: bool) -> Categories:
    definitions = Membership(tx, tx.decisions()).categories.values()
    found = [Category(name=name, where=[] if public else list(map(str, where))) for name, where in definitions]
    return Categories(categories=found)
