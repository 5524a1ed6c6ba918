"""Whether a cell such as Ann/Bo is two players, or one name as Trinidad & Tobago is."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...advice import Message
from ...packed import Column
from ...spelling import fold
from .. import limits
from ..language.titles import UNSPACED
from ..layout.checks import list_roles
from ..layout.layout import Layout, add_columns
from ..memory import JOINED, LIST_ROLES, PLAYER_ROLES, REREAD

# Each sign, and where it joins two names.
_SIGNS = {
    **{sign: rf"(?<=[\w.)]) ?{re.escape(sign)} ?(?=[\w?])" for sign in "/+&;|,、"},
    **{f" {word} ": rf"(?<=[\w.)]) {word} (?=[\w?])" for word in ("and", "und", "et", "y", "e")},
    "-": r"(?<=[^\W\d_]{2})-(?=[^\W\d_]{2})",
}
_OFTEN_IN_NAMES = (",", " y ", " e ", "-")
_SELDOM_IN_NAMES = ("/", "+", ";", "、")
_WHOLE_NAME = re.compile(f"[{UNSPACED}]{{3,}}")  # no comma follows a surname in these scripts
_BRACKETED = re.compile(r"""\[\s*(?:(?:'[^']*'|"[^"]*")\s*,?\s*)+\]""")


def lists_among(names: Sequence[str], seats: Sequence[Column], layout: Layout) -> dict[int, list[str]]:
    """The players in each of `names` that lists several. `seats` holds each row's positions in `names`."""
    everything = "\n".join(names)
    present = [sign for sign in _SIGNS if sign in everything]
    if said_to_list := layout.memory.named.keys() & LIST_ROLES.keys():
        signs = [sign for sign in present if sign not in _OFTEN_IN_NAMES] or present
    else:
        signs = [sign for sign in present if _splits(sign, names, seats, layout)]
    found: dict[int, list[str]] = {}
    if signs:
        found = _parts(names, "|".join(_SIGNS[sign] for sign in signs))
    if said_to_list:  # any other sign joins players who are met elsewhere
        known = {fold(part) for at, name in enumerate(names) for part in found.get(at, [name])}
        others = _parts(names, "|".join(_SIGNS[sign] for sign in _OFTEN_IN_NAMES))
        found = {at: parts for at, parts in others.items() if known >= set(map(fold, parts))} | found
    if "[" in everything:
        lists = {at: name for at, name in enumerate(names) if _BRACKETED.fullmatch(name)}
        found |= {at: [text[1:-1] for text in re.findall(r"""'[^']*'|"[^"]*\"""", name)] for at, name in lists.items()}
    if max(map(len, found.values()), default=0) > limits.NAMES_IN_A_CELL:
        raise limits.exceeded("A cell", limits.NAMES_IN_A_CELL, "players", "Give each player a row.")
    layout.memory.conventions.update({f"{JOINED} {sign.strip()}": "several players" for sign in signs})
    return found


def _parts(names: Sequence[str], pattern: str) -> dict[int, list[str]]:
    split = re.compile(pattern).split
    return {at: parts for at, name in enumerate(names) if len(parts := split(name)) > 1}


def _splits(sign: str, names: Sequence[str], seats: Sequence[Column], layout: Layout) -> bool:
    if not (joined := _parts(names, _SIGNS[sign])):
        return False
    topic = f"{JOINED} {sign.strip()}"
    earlier = layout.memory.conventions.get(topic)
    if earlier == "several players":
        return True
    verdict = _verdict(sign, joined, names, seats, layout)
    example = names[next(iter(joined))]
    if layout.is_named(*PLAYER_ROLES):  # by naming a side, the user has said that its cell is one player
        if verdict and not list_roles(layout.original):
            return True
        if verdict and not earlier:
            remedy = add_columns("To rate each player, add", **list_roles(layout.original))
            layout.table.reading.notes.append(Message(f"A cell such as {example!r:.60} is rated as one.", remedy))
        verdict = False
    elif verdict and earlier:
        raise layout.unclear(
            f"A cell such as {example!r:.60} was read as one name, but now seems to list players.", REREAD
        )
    elif verdict is None and not earlier:
        own = layout.original
        remedies = [add_columns("To rate the team as one, add", **dict(zip(own.side_roles, own.sides, strict=True)))]
        if list_roles(own):
            remedies.insert(0, add_columns("To rate each of them, add", **list_roles(own)))
        raise layout.unclear(f"A cell such as {example!r:.60} may hold several players.", *remedies)
    if not verdict:
        layout.memory.conventions[topic] = "one name"
    return bool(verdict)


def _verdict(
    sign: str, joined: dict[int, list[str]], names: Sequence[str], seats: Sequence[Column], layout: Layout
) -> bool | None:
    """Whether the cells with a sign are lists. None where they may be, but nothing shows it."""
    if sign == "/" and layout.sides[0][0].title.key.startswith("model") and " / " not in names[next(iter(joined))]:
        return False  # maker/model
    alone = {fold(name) for at, name in enumerate(names) if at not in joined}
    lists = [list(map(fold, parts)) for parts in joined.values()]
    of_known_players = sum(alone.issuperset(parts) for parts in lists)
    firsts, others = Counter(parts[0] for parts in lists), Counter(part for parts in lists for part in parts[1:])
    parts = firsts.keys() | others.keys()
    moving = (firsts.keys() & others.keys()) | (parts & alone)  # no surname or first name would do that often

    is_joined = np.zeros(len(names), bool)
    is_joined[list(joined)] = True
    by_seat = [is_joined[seat] for seat in seats]
    among = np.count_nonzero(np.any(by_seat, axis=0)) if len(seats) > 1 else len(seats[0])
    # Pairs play against pairs, where a name that happens to have the sign meets any other.
    meet = bool(0 < among <= 2 * np.count_nonzero(np.all(by_seat, axis=0)))

    if sign == "-" or (sign == "," and not all(map(_WHOLE_NAME.fullmatch, parts))):  # as in "Smith, Ann"
        mostly_known = of_known_players > 1 and 2 * of_known_players >= len(lists)
        return mostly_known or (meet and len(moving) > 2 and 2 * len(moving) >= len(parts))
    # Serbia and Montenegro is made of other teams too, but is a rare case among many.
    least = 1 if sign in _SELDOM_IN_NAMES else max(2, min(4, len(names) // 10 + 1))
    changing_partners = bool(moving) or min(max(firsts.values()), max(others.values())) > 1
    if of_known_players >= least or (meet and changing_partners):
        return True
    return None if meet or 2 * len(joined) > len(names) else False
