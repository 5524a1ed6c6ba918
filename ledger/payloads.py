"""Match payloads to and from packed columns, in bulk. The shape is that of `events.Played`."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise, repeat
from operator import itemgetter
from typing import Any

import numpy as np
import orjson

from . import times
from .events import GENERATED
from .packed import COLUMNS, NO_DAY, PLAIN_DETAILS, Matches

_IN_UTC = orjson.OPT_NAIVE_UTC | orjson.OPT_UTC_Z
_day_stamp = lru_cache(4096)(times.day_stamp)


def encode(pool: str, matches: Matches, ids: Sequence[str | None] | None = None, source: int = 0) -> list[bytes]:
    """One payload per match. A match without an id is given one from its `event`.

    `source` is which of an import's files they are from.
    """
    player, rank = matches.player.tolist(), matches.rank.tolist()
    seats: list[dict[str, Any]] = [{"players": [p], "rank": r} for p, r in zip(player, rank, strict=True)]
    _add_scores(seats, matches)
    side = matches.side.tolist()
    payloads: list[dict[str, Any]] = []
    stop = 0
    columns = (matches.at.view("datetime64[us]"), matches.day, matches.event, matches.size, matches.favoured)
    for at, day, event, size, favoured, given in zip(
        *(column.tolist() for column in columns), ids or repeat(None), strict=False
    ):
        start, stop = stop, stop + size
        sides = seats[start:stop]
        if side[stop - 1] != size - 1:
            sides = _teams(sides, side[start:stop])
        if favoured >= 0:
            sides[favoured]["advantage"] = True
        payload: dict[str, Any] = {"pool": pool, "id": given or f"{GENERATED}{event}", "at": at}
        if day != NO_DAY:
            payload["day"] = _day_stamp(day)
        payload["sides"] = sides
        if source:
            payload["source"] = source
        payloads.append(payload)
    _add_details(payloads, matches)
    return [orjson.dumps(payload, None, _IN_UTC) for payload in payloads]


def _add_scores(seats: list[dict[str, Any]], matches: Matches) -> None:
    for name in filter(matches.has, ("score", "games")):
        for seat, value in zip(seats, getattr(matches, name).tolist(), strict=True):
            if value == value:  # not NaN
                seat[name] = int(value) if value.is_integer() else value


def _add_details(payloads: list[dict[str, Any]], matches: Matches) -> None:
    """What few matches have."""
    for name in filter(matches.has, PLAIN_DETAILS):
        for payload, value in zip(payloads, getattr(matches, name).tolist(), strict=True):
            if value != COLUMNS[name].default:
                payload[name] = value
    if not (matches.has("left") or matches.has("share")):
        return
    for index in matches.holding(matches.left | (matches.share != 1)).tolist():
        match = matches[index]
        if match.left:
            payloads[index]["left"] = match.left
        if match.shares:
            payloads[index]["shares"] = list(match.shares.items())


def _teams(seats: list[dict[str, Any]], numbers: list[int]) -> list[dict[str, Any]]:
    sides: list[dict[str, Any]] = []
    for seat, number in zip(seats, numbers, strict=True):
        if number == len(sides):
            sides.append(seat)
        else:
            sides[-1]["players"] += seat["players"]
    return sides


def decode(numbers: Sequence[int], payloads: str) -> tuple[Matches, list[str], list[str]]:
    """The matches in these payloads, which have commas between them, with the pool and the id of each."""
    items: list[dict[str, Any]] = orjson.loads(f"[{payloads}]")
    if len(items) != len(numbers):
        raise ValueError("a payload is not one JSON value")
    by_match: list[list[dict[str, Any]]] = list(map(itemgetter("sides"), items))
    sides = list(chain.from_iterable(by_match))
    player = np.fromiter(chain.from_iterable(map(itemgetter("players"), sides)), np.int32)
    counts = np.fromiter(map(len, by_match), np.int16, len(items))
    first = np.cumsum(counts, dtype=np.int64) - counts
    number = (np.arange(len(sides)) - np.repeat(first, counts)).astype(np.int16)
    rank = np.fromiter(map(itemgetter("rank"), sides), np.int16, len(sides))
    score = np.full(len(sides), np.nan)
    favoured = np.full(len(items), -1, np.int16)
    side_fields = _fields(sides, always=2)
    if side_fields:
        score = np.array([side.get("score", np.nan) for side in sides], np.float64)
        has = np.flatnonzero([side.get("advantage", False) for side in sides])
        favoured[np.searchsorted(first, has, "right") - 1] = number[has]
    size = counts
    if len(player) != len(sides):
        members = np.array([len(side["players"]) for side in sides])
        size = np.add.reduceat(members, first).astype(np.int16)
        number, rank, score = (np.repeat(column, members) for column in (number, rank, score))
    at = np.array([item["at"][:-1] for item in items], "datetime64[us]").view(np.int64)
    fields = _fields(items, always=4)
    details = {name: [item.get(name, COLUMNS[name].default) for item in items] for name in fields & {*PLAIN_DETAILS}}
    matches = Matches.build(
        at=at,
        event=numbers,
        size=size,
        favoured=favoured,
        player=player,
        side=number,
        rank=rank,
        score=score,
        **details,
    )
    if "day" in fields:
        days = np.array([item.get("day") for item in items], "datetime64[D]")
        matches.day[:] = np.where(np.isnat(days), NO_DAY, days.view(np.int64))
    if "games" in side_fields:
        games = [side.get("games", np.nan) for side in sides]
        matches.games[:] = np.repeat(games, [len(side["players"]) for side in sides])
    if "left" in fields or "shares" in fields:
        _fill_parts(matches, items)
    return matches, [item["pool"] for item in items], [item["id"] for item in items]


def _fields(items: list[dict[str, Any]], always: int) -> set[str]:
    """The fields that any of them has, or none if each has only the so many that are `always` there."""
    return set[str]().union(*items) if sum(map(len, items)) > always * len(items) else set()


def _fill_parts(matches: Matches, items: list[dict[str, Any]]) -> None:
    """Who left, and who played only part."""
    for item, (start, stop) in zip(items, pairwise(matches.starts.tolist()), strict=True):
        if "left" in item or "shares" in item:
            players, shares = matches.player[start:stop].tolist(), dict(item.get("shares", ()))
            matches.left[start:stop] = [player in item.get("left", ()) for player in players]
            matches.share[start:stop] = [shares.get(player, 1.0) for player in players]
