"""Compiles the kernel with numba, which stores the result for the next process."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from inspect import getmembers, getsource, isfunction
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from . import kernel, maths, model, scoring, sides
from .model import BAND, COUNTS, MATCH_SCORE, NO_MATCHES, OPENING, PLAYER, SEAT, SIDE, STEP, Columns, Rules, Run

Play = Callable[[Run, Rules, Columns, int, bool], object]

# The kernel allocates nothing and never divides by zero, so it needs no reference counts or checks.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_MODULES = (maths, sides, scoring, kernel)
# These are called and not copied into their callers, which keeps the common path short and the compiling quick.
_RARE = (maths.illinois, scoring.settle_seats, kernel.contest, kernel.close_periods, kernel.update_early)


@cache
def is_stored() -> bool:
    """Whether this installation has compiled the kernel before."""
    folder = _dispatcher(stored=True).stats.cache_path
    return folder is not None and any(Path(folder).glob("compiler.*.nbc"))


def compiled() -> Play:
    """Stored code only saves time, so no trouble with it may stop the work."""
    dispatcher = _dispatcher(stored=True)
    try:
        return _ready(dispatcher)
    except Exception:  # the stored code is damaged, as a power cut can leave it, or the disk has no room for it
        with suppress(OSError):
            if not dispatcher.signatures:
                dispatcher.recompile()  # empties numba's index, so that the damaged files are replaced
            return _ready(dispatcher)
    return _ready(dispatcher if dispatcher.signatures else _dispatcher(stored=False))


def _ready(dispatcher: Any) -> Play:
    def play(run: Run, rules: Rules, matches: Columns, through: int, extras: bool) -> None:
        # An unsigned number is an index that needs no check for counting from the end.
        columns = matches._replace(player=np.asarray(matches.player).view(np.uint32))
        dispatcher(run, rules, Columns(*map(_frozen, columns)), through, extras)

    def empty(*kinds: Any) -> list[Any]:
        return [np.zeros(COUNTS, kind) for kind in kinds]

    memory: list[Any] = [*empty(PLAYER, "q", "I", "q", "d", SIDE, STEP), False]
    memory += [*empty(OPENING, MATCH_SCORE, BAND), False, *empty(SEAT)]
    rules = model.rules()
    play(Run(*memory), rules, model.columns_of(NO_MATCHES, rules), -1, False)  # numba works at the first call
    return play


def _frozen(column: Any) -> Any:
    """Columns read from a file are read-only. Making all so spares a second compilation."""
    if column.flags.writeable:
        column = column.view()
        column.setflags(write=False)
    return column


@cache
def _dispatcher(*, stored: bool) -> Any:
    numba = _numba()
    sources = crc32("".join(map(getsource, (model, *_MODULES))).encode())

    def play(run: Run, rules: Rules, matches: Columns, through: int, extras: bool) -> int:
        kernel.play(run, rules, matches, through, extras)
        return sources  # numba's cache watches this file and what is captured here, not the files called

    try:
        return numba.njit(cache=stored, nogil=True, **_OPTIONS)(play)
    except RuntimeError:  # no writable folder to keep the compiled code in
        return _dispatcher(stored=False)


@cache
def _numba() -> Any:
    """With the kernel's functions made known to it."""
    numba: Any = __import__("numba.extending")
    for module in _MODULES:
        for _, function in getmembers(module, isfunction):
            if function.__module__ == module.__name__ and function is not kernel.prefetch:
                numba.extending.register_jitable(forceinline=function not in _RARE, **_OPTIONS)(function)
    _define_prefetch(numba)
    return numba


def _define_prefetch(numba: Any) -> None:
    """Players are met in no order, so a replay would otherwise spend much of its time waiting for memory."""
    ir: Any = __import__("llvmlite.ir").ir

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, word, word, word])
        fetch = numba.core.cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [builder.inttoptr(arguments[0], byte), word(1), word(3), word(1)])
        return context.get_dummy_value()

    def typed(context: Any, address: Any) -> Any:
        return numba.void(numba.int64), generate

    fetch, size = numba.extending.intrinsic(typed), PLAYER.itemsize

    def whole_row(players: Any, number: Any) -> None:
        """A row lies on two cache lines or three, by where its table happens to start."""
        start = players.ctypes.data + number * size
        fetch(start)
        fetch(start + size // 2)
        fetch(start + size - 1)

    def choose(players: Any, number: Any) -> Any:
        return whole_row

    numba.extending.overload(kernel.prefetch, jit_options=_OPTIONS | {"forceinline": True})(choose)
