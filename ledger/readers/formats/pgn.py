"""PGN: the tags of each game, and the result that ends its moves."""

import re
from collections.abc import Iterable, Iterator

from ...errors import InvalidError
from ...spelling import fold
from .. import limits
from ..sheet import Interpretation
from .source import Source
from .table import ENTRANTS, Grid, Row, batched

# The second form of the value takes the quotation marks that some programs fail to escape.
_TAG = re.compile(r'\[\s*(\w+)\s*"([^"\\]*(?:\\.[^"\\]*)*|.*?)"\s*\]\s*')
_OPEN_TAG = re.compile(r'\[\s*(\w+\s*("[^"]*"\s*)?)?')  # one that goes on in the next line
_NEXT_TAG = re.compile(r'\{[^}]*\}?|;.*|(\[\s*\w+\s*")')
_COMMENT = re.compile(r"\{[^}]*\}|;.*|(\{.*)")
_RESULTS = ("1-0", "0-1", "1/2-1/2")
_ROSTER = ("event", "site", "date", "round", "white", "black", "result")
_ENDING = "Score"  # the column for the result after the moves, which must agree with the tag
_COLUMNS = {
    "time": ["Date"],
    "a": ["White", "WhiteFideId"],
    "b": ["Black", "BlackFideId"],
    "result": ["Result"],
    "score": [_ENDING],
    "tournament": ["Event"],
    "round": ["Round"],
    "status": ["Termination"],
}


def read(source: Source, further_tags: Iterable[str]) -> Grid:
    usual = [name for names in _COLUMNS.values() for name in names]
    further = {name.lower(): name for name in further_tags if name.lower() not in map(str.lower, usual)}
    header = [*usual, *further.values()]
    keys = [name.lower() for name in header]
    rows = ((line, _row(tags, keys)) for line, tags in _games(source.lines()))
    return Grid(Interpretation("PGN", source.encoding), batched(rows), header, columns=_COLUMNS)


def entrants(source: Source) -> Grid:
    """Each player, with the rating that they have in the earliest game that gives one."""
    rated: list[tuple[str, int, Row]] = []
    for line, tags in _games(source.lines()):
        for colour in ("white", "black"):
            keys = [f"{colour}fideid", colour, f"{colour}elo", "date"]
            fide_id, name, rating, day = _row(tags, keys)
            if rating.isdecimal() and int(rating):
                rated.append((day, line, [fide_id, name, rating, day[:10].replace(".", "-")]))
    first: dict[str, tuple[int, Row]] = {}
    ids = {fold(name): fide_id for _, _, (fide_id, name, *_) in rated if fide_id}
    for _, line, row in sorted(rated):
        row[0] = row[0] or ids.get(fold(row[1]), "")
        first.setdefault(row[0] or fold(row[1]), (line, row))
    return Grid(Interpretation("PGN", source.encoding), batched(sorted(first.values())), list(ENTRANTS))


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


def _parts(lines: Iterable[str]) -> Iterator[tuple[int, str | None, str]]:
    """With its line, each tag's name and value, or None and a run of moves, which is empty for an empty line."""
    comment = 0  # the line on which a comment that is still open began
    unfinished = ""
    for number, line in enumerate(map(str.strip, lines), 1):
        if comment:
            if _TAG.fullmatch(line):
                raise InvalidError(f"The comment on line {comment} is never closed. Add its }}.")
            if "}" not in line:
                continue
            comment, line = 0, line.partition("}")[2].lstrip()
        elif unfinished:
            line, unfinished = f"{unfinished} {line}".strip(), ""
        elif not line:
            yield number, None, ""
        elif line.startswith("%"):
            continue
        at = 0
        while at < len(line):
            if line[at] == "[" and not line.startswith("[%", at):
                if tag := _TAG.match(line, at):
                    yield number, tag[1].lower(), re.sub(r'\\(["\\])', r"\1", tag[2]) if "\\" in tag[2] else tag[2]
                    at = tag.end()
                    continue
                if not _OPEN_TAG.fullmatch(line, at):
                    raise InvalidError(f'Line {number} is not a tag such as [White "Name"]. Correct it.')
                unfinished = line[at:]
                break
            end = len(line)
            if '"' in line:
                end = next((found.start() for found in _NEXT_TAG.finditer(line, at) if found[1]), end)
            moves, at = line[at:end].strip(), end
            if "{" in moves or ";" in moves:
                pieces = _COMMENT.split(moves)
                comment, moves = number if any(pieces[1::2]) else 0, " ".join(pieces[::2]).strip()
            if moves:
                yield number, None, moves


def _games(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, str]]]:
    tags: dict[str, str] = {}
    start = 0  # the line on which this game began
    moved = gap = False
    for number, name, text in _parts(lines):
        if name is None:
            moved, gap = moved or bool(text), not text
            if tags and (last := text.rpartition(" ")[2]) in _RESULTS:
                tags.setdefault(_ENDING.lower(), last)
            continue
        # Lists of results have no moves between one game's tags and the next.
        opens = gap and name in ("event", "site", "date", "round") and "result" in tags
        if tags and (moved or opens or (name in tags and (gap or "result" in tags) and name in _ROSTER)):
            yield start, tags
            tags = {}
        if not tags:
            start = number
        if len(tags) >= limits.COLUMNS:
            raise limits.exceeded(f"The game on line {start}", limits.COLUMNS, "tags")
        if name in _ROSTER and tags.get(name, text) != text:
            raise InvalidError(f"Line {number} gives its game a second {name.title()} tag. Remove one.")
        tags[name] = text
        moved = gap = False
    if tags:
        yield start, tags
