"""Read a file of results, ratings or members. Every format becomes a table, and all tables take the same path."""

import os
import re
from collections import Counter
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter, itemgetter

from ..advice import Remedy, call
from ..errors import InvalidError
from .formats import delimited, pgn, records, trf
from .formats.source import Source, opened
from .formats.table import Grid, Tab
from .layout.checks import list_roles
from .layout.finding import layout_of_matches, remember
from .layout.header import take_header
from .layout.layout import Layout, Shape
from .layout.members import layout_of_members
from .layout.ratings import layout_of_ratings
from .matches import exported
from .matches.members import enrolled
from .matches.pairings import Pairings
from .matches.placings import Placings
from .matches.ratings import listed
from .matches.reshape import reshaped
from .memory import JOINED, Memory
from .sheet import FRAME, OPEN_FILE, STDIN, File, Frame, MemberList, Person, RatingList, ReadOptions, Sheet, about
from .tabs import FindLayout, Tabs

_NAMES_SPELLED = 1_000  # that are tried in other encodings


def read_results(path: File | Frame, options: ReadOptions) -> list[Sheet]:
    """The matches in a file, or in standard input for "-". Each tab of a workbook is a sheet of its own."""
    sheets: list[Sheet] = []
    with _opened(path, options, _layout_of_results, of_games=True) as (source, tabs):
        for tab, name, memory in tabs.chosen():
            with _in_tab(tab, tabs, memory) as layout:
                sheet = _sheet(name, layout, options)
                _settle_encoding(source, layout, sheet.people)
            sheet.skipped = _tally(layout.table)
            sheet.left_out, sheet.invalid = layout.table.left_out, layout.table.invalid
            sheet.memory = layout.memory.text()
            sheets.append(sheet)
        sheets[0].reading.notes += tabs.notes
    return sheets


def read_ratings(path: File, options: ReadOptions) -> RatingList:
    """The players of a rating list, or of a TRF or PGN with the ratings that it gives them."""
    with _opened_list(path, options, layout_of_ratings) as (source, name, layout):
        players = listed(layout)
        _settle_encoding(source, layout, (player.person for player in players))
    table = layout.table
    return RatingList(name, table.reading, players, _tally(table), table.invalid, table.left_out)


def read_members(path: File, options: ReadOptions) -> MemberList:
    """The rows of a membership list."""
    with _opened_list(path, options, layout_of_members) as (source, name, layout):
        members = enrolled(layout, options.now, options.date_order)
        _settle_encoding(source, layout, (Person(member.name) for member in members if member.name))
    table = layout.table
    return MemberList(name, table.reading, members, _tally(table), table.invalid, table.left_out)


@contextmanager
def _opened_list(path: File, options: ReadOptions, find: FindLayout) -> Generator[tuple[Source | None, str, Layout]]:
    """A list of people is one tab, and how it was read is not remembered."""
    with _opened(path, replace(options, recall=None), find, of_games=False) as (source, tabs):
        tab, _, memory = tabs.chosen()[0]
        with _in_tab(tab, tabs, memory) as layout:
            yield source, tabs.name, layout
    layout.table.reading.columns = layout.described()
    layout.table.reading.notes += tabs.notes


@contextmanager
def _opened(
    given: File | Frame, options: ReadOptions, find: FindLayout, *, of_games: bool
) -> Generator[tuple[Source | None, Tabs]]:
    """Whatever goes wrong while the file is read is reported with its name."""
    path = os.fspath(given) if isinstance(given, os.PathLike) else given
    name = _name(path)
    source_name = name.encode(errors="replace").decode() if options.source is None else options.source
    try:
        if isinstance(path, Frame):
            from .formats import columnar

            yield None, Tabs(columnar.frame_tabs(path.table), source_name, False, options, find)
            return
        with opened(path, options) as source:
            if not source.size:
                raise InvalidError("It is empty.")
            if source.is_workbook:
                from .formats import workbook

                tabs = workbook.tabs(source)
            elif source.is_parquet:
                from .formats import columnar

                tabs = columnar.parquet_tabs(source)
            else:
                memory = (Memory.recalled(options, source_name) or Memory()).updated(options)
                source.remembered_encoding = memory.encoding
                tabs = _text_tabs(source, memory, of_games=of_games)
            yield source, Tabs(tabs, source_name, source.is_workbook, options, find)
    except InvalidError as error:
        raise error.at(name) from None
    except OSError as error:
        place = path if isinstance(path, str) else name
        raise InvalidError(f"{place} cannot be read: {error.strerror or error}.") from None


def _name(given: object) -> str:
    if isinstance(given, str):
        return STDIN if given == "-" else os.path.basename(given) or given
    if isinstance(given, Frame):
        return FRAME
    if not hasattr(given, "read") or getattr(given, "closed", False):
        remedy = Remedy("For a data frame, use ", call("import_frame"), ".")
        raise InvalidError(f"This {type(given).__name__} is neither a path nor an open file.", remedy)
    path = getattr(given, "name", None)
    return os.path.basename(path) if isinstance(path, str) and os.path.isfile(path) else OPEN_FILE


@contextmanager
def _in_tab(tab: Tab, tabs: Tabs, memory: Memory) -> Generator[Layout]:
    """The tab's layout. Whatever goes wrong in the block is reported with the tab's name and its table."""
    try:
        layout = tabs.layout(tab, memory)
        with about(layout.table.reading):
            yield layout
    except InvalidError as error:
        raise (error.at(f"sheet {tab.name!r}") if tab.name and len(tabs.tabs) > 1 else error) from None


def _text_tabs(source: Source, memory: Memory, *, of_games: bool) -> list[Tab]:
    """By content, since standard input has no name and files are often misnamed.

    A PGN or TRF is seen as a table `of_games`, or else as one of its players.
    """
    head = next(source.chunks())[:20_000]
    if re.match(r'\s*(\{\s*["}]|\[\s*[\[\]{])', head):
        return records.tabs(source)
    if re.search(r'^[ \t]*\[(Event|Site|Date|Round|White|Black) +"[^\n]*"\]', head, re.MULTILINE) and not (
        re.match(r"[^\n]*[,;\t]\"?pgn\b", head, re.IGNORECASE)  # a table with a game in each row
    ):
        tags = [*(name for name, _ in memory.skip), *(name for names in memory.named.values() for name in names)]
        return [Tab("", [lambda: pgn.read(source, tags) if of_games else pgn.entrants(source)])]
    if re.search(r"^001 [ \d]{3}\d [^,;\t\n]{5}.{60}", head, re.MULTILINE):
        return [Tab("", [lambda: trf.read(source, memory.conventions) if of_games else trf.entrants(source)])]
    return [Tab("", [lambda: delimited.read(source)])]


def _layout_of_results(table: Grid, memory: Memory) -> Layout:
    take_header(table, memory)
    return Layout(table, memory) if exported.is_exported(table.header) else layout_of_matches(table, memory)


def _sheet(source: str, layout: Layout, options: ReadOptions) -> Sheet:
    if exported.is_exported(layout.table.header):
        return exported.exported_sheet(source, layout, options)
    flat = reshaped(layout)
    sheet = (Pairings if flat.shape is Shape.TWO_SIDES else Placings)(flat, options).sheet(source)
    # Reading all the rows may have turned these off.
    layout.roles.update({role: flat.get(role) for role in ("time", "id") if layout.has(role) and role in flat.roles})
    layout.table.line_is_match = flat.table.line_is_match
    remember(layout)
    layout.memory.tournament_days = sheet.tournament_days
    if layout.memory.named or not layout.table.columns:  # the columns of PGN and TRF are of our own making
        lists = any(JOINED in topic and how != "one name" for topic, how in layout.memory.conventions.items())
        names = dict(zip(layout.side_roles, list_roles(layout), strict=False)) if lists else {}
        sheet.reading.columns = {names.get(role, role): found for role, found in layout.described().items()}
    return sheet


def _settle_encoding(source: Source | None, layout: Layout, people: Iterable[Person]) -> None:
    """Refuse an encoding that leaves a name in doubt, and remember one that the file's names depend on."""
    if source is None or source.is_workbook or source.is_parquet:
        return
    encoding, memory = source.detected, layout.memory
    if encoding.is_unicode:
        return
    names = [text for person in people for text in (person.key, person.name or "") if not text.isascii()]
    if encoding.check_spelling(names[:_NAMES_SPELLED]) or source.options.encoding:
        memory.encoding = encoding.name


def _tally(table: Grid) -> Counter[str]:
    """Put the rows that fell in the file's order, each once, and count those left out by their reason."""
    if table.line_is_match:
        table.invalid[:] = dict.fromkeys(table.invalid)
        faulty = {problem.line for problem in table.invalid}
        table.left_out[:] = [problem for problem in dict.fromkeys(table.left_out) if problem.line not in faulty]
    table.invalid.sort()
    table.left_out.sort(key=itemgetter(0))
    return Counter(map(attrgetter("message"), table.left_out))
