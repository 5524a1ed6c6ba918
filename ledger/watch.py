"""Noticing that an open ledger's files have been deleted, moved or replaced."""

import os
import time
from pathlib import Path

Identity = tuple[int, int] | None  # which file a path names, if any

_COARSEST_CLOCK = 2 * 10**9  # ns: a file system may give changes this far apart the same time


class Watch:
    def __init__(self, path: Path) -> None:
        resolved = path.resolve()
        self._folder, self._file, self._log = str(resolved.parent), str(resolved), f"{resolved}-wal"
        self._opened = _identity(self._file), _identity(self._log)
        self._folder_seen: tuple[int, int] | None = None  # as it was when the files were last found in it

    def replaced(self) -> bool:
        """Looking at the log makes Linux note the time of the next write to it, which slows that commit by a third.

        So the files are looked at only if something in their folder has come or gone.
        """
        try:
            folder = os.stat(self._folder)
        except FileNotFoundError:
            return True
        state = folder.st_ino, folder.st_ctime_ns
        if state == self._folder_seen:
            return False
        settled = time.time_ns() - folder.st_ctime_ns > _COARSEST_CLOCK
        if (_identity(self._file), _identity(self._log)) != self._opened:
            return True
        self._folder_seen = state if settled else None
        return False

    def is_gone(self) -> bool:
        return _identity(self._file) is None

    def is_mismatched(self) -> bool:
        """After a replacement: whether one of the two files is still the old one."""
        (file, log), (own_file, own_log) = (_identity(self._file), _identity(self._log)), self._opened
        return file == own_file or (log is not None and log == own_log)


def _identity(path: str) -> Identity:
    try:
        found = os.stat(path)
    except FileNotFoundError:
        return None
    return found.st_dev, found.st_ino
