"""Whether a file's ids have the names that the ledger knows them by. A mistyped id would rate somebody else."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...ledger.names import Name
from ...ledger.readers.sheet import Person
from ...ledger.spelling import fold, plain
from ..transaction import Reading

_ALIKE = 75  # out of 100, for two spellings of one word


class Clash(NamedTuple):
    person: int  # a place among the file's people
    key: str
    in_file: str
    known_as: str
    is_anothers: bool  # the name is a full one, and another player's


def clashes(
    tx: Reading, people: Sequence[Person], numbers: Mapping[int, int], known: Mapping[int, Name]
) -> Iterator[Clash]:
    """`numbers` has the player of each place among `people` that is to be checked, and `known` those players' names."""
    who = tx.decisions().who
    for place, number in numbers.items():
        person, own = people[place], known[number]
        if not person.name or own.name in (own.key, person.name):
            continue
        bearers = {who(each.player) for each in tx.names.spelled(fold(person.name))}
        is_anothers = bool(bearers) and len(person.name.split()) > 1  # many players may share a nickname
        if who(number) not in bearers and (is_anothers or not _may_be_one_name(person.name, own.name)):
            yield Clash(place, person.key, person.name, own.name, is_anothers)


def _may_be_one_name(one: str, other: str) -> bool:
    """Whether they differ only as one person's name does: by order, accents, initials, a further name or a slip."""
    from rapidfuzz import fuzz

    fewer, more = sorted((re.findall(r"\w+", plain(fold(name))) for name in (one, other)), key=len)
    if sorted("".join(fewer)) == sorted("".join(more)):  # Li Ren and Liren
        return True
    for word in sorted(fewer, key=len, reverse=True):
        alike = [w for w in more if w.startswith(word) or word.startswith(w) or fuzz.ratio(w, word) >= _ALIKE]
        if not alike:
            return False
        more.remove(max(alike, key=len))
    return True
