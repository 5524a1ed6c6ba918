"""PGN: the tags of each game, and the result that ends its moves."""

import re
from collections.abc import Iterable, Iterator

from ..errors import InvalidError
from . import limits
from .sheet import Reading
from .source import Source
from .table import Row, Table, batched

_TAG = re.compile(r'\[\s*(\w+)\s*"(.*?)"\s*\]\s*')
_COMMENT = re.compile(r"\{[^}]*\}|;.*|(\{.*)")
_RESULTS = ("1-0", "0-1", "1/2-1/2")
_ROSTER = ("event", "site", "date", "round", "white", "black", "result")
_ENDING = "Score"  # the column for the result after the moves, which must agree with the tag
_HEADER = [
    "Date",
    "White",
    "WhiteFideId",
    "Black",
    "BlackFideId",
    "Result",
    _ENDING,
    "Event",
    "Round",
    "Termination",
]


def read(source: Source) -> Table:
    options = source.options
    named = [
        *(name for name, _ in options.skip),
        *(name for names in options.columns.values() for name in names),
    ]
    header = list({name.lower(): name for name in (*_HEADER, *named, *_HEADER) if name}.values())
    keys = [name.lower() for name in header]
    rows = ((line, _row(tags, keys)) for line, tags in _games(source.lines()))
    return Table(Reading("PGN", source.encoding), header, batched(rows))


def _row(tags: dict[str, str], keys: list[str]) -> Row:
    date, utc = tags.get("date", "?"), tags.get("utcdate", "?")
    # In a Lichess study, UTCDate is when the chapter was made, not when the game was played.
    if "?" not in utc and ("?" in date or date == utc) and not tags.keys() & {"studyname", "chaptername"}:
        clock = tags.get("utctime", "?")
        tags["date"] = utc if "?" in clock else f"{utc.replace('.', '-')}T{clock}Z"
    for colour in ("white", "black"):
        if not tags.get(f"{colour}fideid", "").strip("0").isdecimal():
            tags.pop(f"{colour}fideid", None)
    return [tags.get(key, "") for key in keys]


def _games(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, str]]]:
    tags: dict[str, str] = {}
    start = comment = 0  # the lines on which this game, and a comment that is still open, began
    moved = gap = False
    for number, line in enumerate(map(str.strip, lines), 1):
        if comment:
            if _TAG.fullmatch(line):
                raise InvalidError(f"The comment on line {comment} is never closed. Add its }}.")
            if "}" not in line:
                continue
            line = line.partition("}")[2].lstrip()
        at = 0
        while not comment and line.startswith("[", at) and not line.startswith("[%", at):
            if not (tag := _TAG.match(line, at)):
                raise InvalidError(f'Line {number} is not a tag such as [White "Name"]. Correct it.')
            name, at = tag[1].lower(), tag.end()
            # Lists of results have no moves between one game's tags and the next.
            opens = gap and name in ("event", "site", "date", "round") and "result" in tags
            if tags and (moved or opens or (name in tags and (gap or "result" in tags) and name in _ROSTER)):
                yield start, tags
                tags = {}
            if not tags:
                start = number
            if len(tags) >= limits.COLUMNS:
                raise limits.exceeded(f"The game on line {start}", limits.COLUMNS, "tags")
            value = re.sub(r'\\(["\\])', r"\1", tag[2]) if "\\" in tag[2] else tag[2]
            if name in _ROSTER and tags.get(name, value) != value:
                raise InvalidError(f"Line {number} gives its game a second {tag[1]} tag. Remove one.")
            tags[name] = value
            moved = gap = False
        comment, gap = 0, not line
        if (moves := line[at:]) and not moves.startswith("%"):
            if "{" in moves or ";" in moves:
                parts = _COMMENT.split(moves)
                comment, moves = number if any(parts[1::2]) else 0, " ".join(parts[::2]).strip()
            moved = moved or bool(moves)
            if tags and (last := moves.rpartition(" ")[2]) in _RESULTS:
                tags.setdefault(_ENDING.lower(), last)
    if tags:
        yield start, tags
