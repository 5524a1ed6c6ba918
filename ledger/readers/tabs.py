"""Which tabs of a workbook, or lists of a JSON document, are read, and as which sources."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..advice import Remedy, given
from ..errors import InvalidError
from ..spelling import fold
from .formats.table import Grid, Tab
from .language.titles import title_of
from .layout.layout import Layout
from .memory import REREAD, Memory
from .sheet import NotATableError, ReadOptions

FindLayout = Callable[[Grid, Memory], Layout]


class Chosen(NamedTuple):
    tab: Tab
    source: str
    memory: Memory  # with the options of this import


class Tabs:
    def __init__(self, tabs: list[Tab], name: str, is_workbook: bool, options: ReadOptions, find: FindLayout) -> None:
        self.tabs, self.name, self.options, self.find = tabs, name, options, find
        self.notes: list[str] = []
        self._always_by_tab = is_workbook and options.source is None
        self._is_workbook = is_workbook
        self._whole = None if self._always_by_tab else Memory.recalled(options, name)
        self._remembered: dict[str, tuple[str, Memory]] = {}  # by tab: its source and memory
        for tab in tabs:
            if self._whole and (self._whole.tabs[:1] == [tab.name] or len(tabs) == 1):
                self._remembered[tab.name] = name, self._whole
            elif tab.name and (memory := Memory.recalled(options, self._by_tab(tab))):
                self._remembered[tab.name] = self._by_tab(tab), memory

    def _by_tab(self, tab: Tab) -> str:
        return f"{self.name} [{tab.name}]"

    def chosen(self) -> list[Chosen]:
        memories = [memory for _, memory in self._remembered.values()]
        every = self.options.all_sheets or (not self.options.sheets and any(memory.all_tabs for memory in memories))
        if self.options.sheets and any(tab.name for tab in self.tabs):
            tabs = list(map(self._named, dict.fromkeys(map(fold, self.options.sheets))))
        elif every:
            tabs = self._fitting(every=True)
        elif memories or (self._whole and self._whole.tabs):
            tabs = self._as_last_time(memories)
        else:
            tabs = self._fitting(every=False)
        found: list[Chosen] = []
        for tab in tabs:
            by_tab = tab.name and (self._always_by_tab or len(tabs) > 1 or (every and len(self.tabs) > 1))
            source = self._remembered[tab.name][0] if tab.name in self._remembered else None
            memory = self._memory(tab)
            memory.tabs = [name for name in dict.fromkeys([tab.name, *(other.name for other in tabs)]) if name]
            memory.all_tabs = every and bool(tab.name)
            found.append(Chosen(tab, source or (self._by_tab(tab) if by_tab else self.name), memory))
        return found

    def _memory(self, tab: Tab) -> Memory:
        if tab.name in self._remembered:
            return self._remembered[tab.name][1].updated(self.options)
        # A new tab of a workbook that is read whole is read with the options that the others have.
        sibling = next((memory for _, memory in self._remembered.values() if memory.all_tabs), None)
        return (sibling.choices() if sibling else Memory()).updated(self.options)

    def _named(self, name: str) -> Tab:
        if tab := next((tab for tab in self.tabs if fold(tab.name) == name), None):
            return tab
        raise InvalidError(f"It has no sheet called {name!r}.", self._choice(self.tabs))

    def _choice(self, tabs: Sequence[Tab]) -> Remedy:
        return Remedy("Add ", given(sheet="NAME"), f" with one of {_names(tabs)}.")

    def _as_last_time(self, memories: list[Memory]) -> list[Tab]:
        expected = [name for memory in memories or filter(None, [self._whole]) for name in memory.tabs]
        gone = [name for name in expected if name not in (tab.name for tab in self.tabs)]
        if gone and (len(self.tabs) > 1 or len(set(expected)) > 1):
            raise InvalidError(f"It no longer has the sheet {gone[0]!r}.", self._choice(self.tabs), REREAD)
        others = [tab for tab in self.tabs if tab.name not in self._remembered and not tab.hidden]
        if self._is_workbook and others:
            self.notes.append(f"Sheets that were left out: {_names(others)}.")
        return [tab for tab in self.tabs if tab.name in self._remembered]

    def _fitting(self, every: bool) -> list[Tab]:
        visible = [tab for tab in self.tabs if not tab.hidden or tab.name in self._remembered]
        if not visible:
            raise InvalidError("It has no visible sheet.", self._choice(self.tabs))
        if len(visible) == 1:
            return visible
        fitting: list[Tab] = []
        refusals: list[tuple[Tab, InvalidError]] = []
        for tab in sorted(visible, key=lambda tab: not tab.name):
            if fitting and not tab.name:  # a document's root holds its lists, and is no rival to them
                continue
            try:
                if self.layout(tab, self._memory(tab)).table.reading.sample:
                    fitting.append(tab)
            except InvalidError as error:
                refusals.append((tab, error))
        if len(fitting) > 1 and not every:
            choices = Remedy("Add ", given(sheet=fitting[0].name), " for one, or ", given(all_sheets=True), ".")
            raise InvalidError(f"Several sheets fit: {_names(fitting)}.", choices)
        # A tab that plainly holds matches is not passed over because one of its columns is unclear.
        fitting += [tab for tab, error in refusals if every and (_has_sides(error) or tab.name in self._remembered)]
        if not fitting:
            return [max(refusals, key=lambda refusal: _promise(refusal[1]))[0]] if refusals else visible[:1]
        others = [tab for tab, error in refusals if tab not in fitting and _promise(error) > (0, 0, 0)]
        if self._is_workbook and others:
            self.notes.append(f"Sheets that were left out: {_names(others)}.")
        return [tab for tab in visible if tab in fitting]

    def layout(self, tab: Tab, memory: Memory) -> Layout:
        """By the first way to see the tab as a table that gives one."""
        refusals: list[InvalidError] = []
        for table in tab.tables:
            try:
                return self.find(table(), memory.model_copy(deep=True))
            except InvalidError as error:
                refusals.append(error)
        raise max(refusals, key=_promise)


def _names(tabs: Sequence[Tab]) -> str:
    return ", ".join(repr(tab.name) for tab in tabs if tab.name)


def _has_sides(error: InvalidError) -> bool:
    return error.reading is not None and not error.reading.columns.keys().isdisjoint(("b", "loser"))


def _promise(error: InvalidError) -> tuple[int, int, int]:
    """How near a refused table came to being read. Anything but its columns, such as a limit, is told first."""
    if error.reading is None:
        return (0, 0, 0) if isinstance(error, NotATableError) else (2, 0, 0)
    known = sum(title_of(header).known for header in error.reading.headers[:100])
    return bool(error.reading.sample), len(error.reading.columns), known
