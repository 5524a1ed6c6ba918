"""Runs the kernel as plain Python, or compiled once the work repays loading numba."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from inspect import getmembers, getsource, isfunction
from operator import attrgetter
from typing import Any, cast
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from . import kernel, maths, model
from .model import COUNTS, NO_MATCHES, PLAYER, STEP, Columns, Player, Rules, Run, Step, rules

# Loading compiled code takes about as long as plain Python takes for this much work, where a duel is 4.
WORTH_COMPILING = 160_000
# Single small matches never set off the compiler, so that it does not hold up somebody who only records.
_SINGLE = 64

# A front end may put something here to show during the wait, which is some seconds for a new installation.
while_loading: Callable[[], AbstractContextManager[Any]] = nullcontext

_work_seen = 0
_compiling = threading.Lock()


def expect(work: int) -> None:
    """Announce work to come, so that a long job is compiled from its first match."""
    global _work_seen
    _work_seen = max(_work_seen, work)


def warm() -> None:
    """Load the compiled kernel now, compiling it if this installation has not yet, and use it from here on."""
    expect(WORTH_COMPILING)
    with _compiling:
        compiled()


def execute(run: Run, rules: Rules, matches: Columns, through: int, work: int) -> None:
    """Play over the numpy arrays in `run` and `matches`, in place."""
    if work > _SINGLE:
        expect(_work_seen + work)
    if _work_seen >= WORTH_COMPILING and (work > _SINGLE or compiled.cache_info().currsize):
        with _compiling:
            play = compiled()
        play(run, rules, Columns(*map(_frozen, matches)), through)
    else:
        interpret(run, rules, matches, through)


def _frozen(column: Any) -> Any:
    """Columns read from a file are read-only. Making all so spares a second compilation."""
    if column.flags.writeable:
        column = column.view()
        column.setflags(write=False)
    return column


def interpret(run: Run, rules: Rules, matches: Columns, through: int) -> None:
    arrays = cast(Any, run)
    players, steps = _Rows(arrays.players, Player), _Rows(arrays.steps, Step)
    # Unlike arrays, memoryviews hand out Python's own numbers, which are several times faster to work on.
    plain: Any = (
        players, arrays.active.data, arrays.counts.data, arrays.closes.data, arrays.seeds.data,
        arrays.sums.data, steps, arrays.opening.data, arrays.forecasts.data,
    )  # fmt: skip
    kernel.play(Run(*plain), rules, Columns(*(cast(Any, column).data for column in matches)), through)
    players.store()
    steps.store()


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


@cache
def compiled() -> Callable[[Run, Rules, Columns, int], int]:
    with while_loading():
        play = _compile()
        kinds = (PLAYER, "i", "q", "q", "d", "d", STEP, "d", "d")
        memory: Any = [np.zeros(COUNTS, kind) for kind in kinds]
        run, nothing = Run(*memory), Columns(*map(_frozen, NO_MATCHES))
        play(run, rules(), nothing, -1)  # numba does its work at the first call
        return play


def _compile() -> Callable[[Run, Rules, Columns, int], int]:
    numba: Any = __import__("numba.extending")
    # The kernel allocates nothing and never divides by zero, so it needs no reference counts or checks.
    options = {"_nrt": False, "error_model": "numpy"}
    rare = (maths.illinois, kernel.contest, kernel.forecast)
    for module in (maths, kernel):
        for _, function in getmembers(module, isfunction):
            if function.__module__ == module.__name__ and function is not kernel.prefetch:
                numba.extending.register_jitable(forceinline=function not in rare, **options)(function)
    _compile_prefetch(numba, options)
    sources = crc32("".join(map(getsource, (model, maths, kernel))).encode())

    def play(run: Run, rules: Rules, matches: Columns, through: int) -> int:
        kernel.play(run, rules, matches, through)
        return sources  # numba's cache watches this file and what is captured here, not the files called

    try:
        return numba.njit(cache=True, nogil=True, **options)(play)
    except RuntimeError:  # no writable folder to keep the compiled code in
        return numba.njit(nogil=True, **options)(play)


def _compile_prefetch(numba: Any, options: dict[str, Any]) -> None:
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

    def both_lines(players: Any, number: Any) -> None:
        fetch(players.ctypes.data + number * size)
        fetch(players.ctypes.data + number * size + size - 1)

    def choose(players: Any, number: Any) -> Any:
        return both_lines

    numba.extending.overload(kernel.prefetch, jit_options=options | {"forceinline": True})(choose)
