"""Runs the kernel as plain Python, or compiled once the work repays the wait for that."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import compiler, kernel
from .model import ROWS, Columns, Rules, Run

# Plain Python does about this much work, where a duel is 4, in the time that it takes to load compiled code,
WORTH_LOADING = 240_000
# and this much in the time that it takes to compile it, as each installation must once.
WORTH_COMPILING = 2_000_000
# Single small matches never set off the compiler, so that it does not hold up somebody who only records.
_SINGLE = 64

# A front end may put something here to show during the wait, which is some seconds for a new installation.
while_loading: Callable[[], AbstractContextManager[Any]] = nullcontext

_work_done = _work_foreseen = 0  # the second includes the first
_compiled: compiler.Play | None = None
_compiling = threading.Lock()


def expect(work: int) -> None:
    """Announce work to come, so that a long job is compiled from its first match."""
    global _work_foreseen
    _work_foreseen = max(_work_foreseen, _work_done + work)


def warm() -> None:
    """Load the compiled kernel now, compiling it if this installation has not yet, and use it from here on."""
    global _compiled
    with _compiling:
        if not _compiled:
            with while_loading():
                _compiled = compiler.compiled()


def execute(run: Run, rules: Rules, matches: Columns, through: int, extras: bool, work: int) -> None:
    """As `kernel.play`, over the numpy arrays in `run` and `matches`."""
    global _work_done
    if not _compiled and work > _SINGLE:
        expect(work)
        _work_done += work
        if _work_foreseen >= WORTH_COMPILING or (_work_foreseen >= WORTH_LOADING and compiler.is_stored()):
            warm()
    (_compiled or interpret)(run, rules, matches, through, extras)


def interpret(run: Run, rules: Rules, matches: Columns, through: int, extras: bool) -> None:
    """Unlike arrays, lists and views hand out Python's own numbers, which are several times faster to work on."""
    arrays: Any = run
    plain: list[Any] = [part if type(part) is bool or not len(part) else _plain(part) for part in arrays]
    kernel.play(Run(*plain), rules, Columns(*map(_as_list, matches)), through, extras)
    for part in plain:
        if type(part) is _Rows:
            part.store()


def _plain(array: NDArray[Any]) -> Any:
    return _Rows(array, ROWS[array.dtype]) if array.dtype.names else array.data


_as_list: Callable[[Any], Any] = np.ndarray.tolist


class _Rows(dict[int, Any]):
    """The rows of a record array as objects, made when first touched."""

    def __init__(self, array: NDArray[np.void], row: type) -> None:
        self._array, self._row = array, row

    def __missing__(self, index: int) -> Any:
        self[index] = row = self._row(*self._array.item(index))
        return row

    def store(self) -> None:
        values = _getter(self._row)
        for index, row in self.items():
            self._array[index] = values(row)


@cache
def _getter(row: Any) -> Callable[[Any], Any]:
    return attrgetter(*row.__slots__)
