"""Checking the log and the file's structure on another core, while the caller checks the caches."""

from collections.abc import Callable, Generator
from contextlib import closing, contextmanager
from pathlib import Path

from . import chain, connection
from .chain import Fault
from .store import Store

Verdict = Callable[[], Fault | None]  # waits for the first thing that is wrong


@contextmanager
def in_a_thread(store: Store, progress: Callable[[int], None]) -> Generator[Verdict]:
    """Hashing holds the interpreter's lock, so it is done first. Only SQLite's own check runs beside the caller."""
    from concurrent.futures import ThreadPoolExecutor

    fault = chain.broken_log(store, progress)
    with closing(connection.connect(store.path)) as conn, ThreadPoolExecutor(1) as thread:
        damage = thread.submit(connection.first_damage, conn)
        try:
            yield lambda: fault or _damaged(damage.result())
        finally:
            conn.interrupt()


@contextmanager
def in_a_process(path: Path) -> Generator[Verdict]:
    """It sees what has been committed by the time it starts, which takes in all that the caller has seen."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        yield process.submit(_first_fault, path).result


def _first_fault(path: Path) -> Fault | None:
    with connection.explained(path), closing(Store(path, connection.connect(path))) as store:
        store.begin(write=False)
        return chain.broken_log(store, lambda _: None) or _damaged(connection.first_damage(store.conn))


def _damaged(damage: str | None) -> Fault | None:
    problem = f"The file is damaged, but its events are whole ({damage}). Export and restore it."
    return Fault(None, problem) if damage else None
