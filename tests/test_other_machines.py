"""What differs on Windows, macOS and network shares, simulated from their documentation."""

import errno
import os
import shutil
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import click
import pytest
from rating_ledger.cli.main import main
from rating_ledger.ledger import connection
from rating_ledger.projections import RatingLedger, StorageError


@pytest.fixture
def club(new):
    ledger = new(mode="live")
    ledger.record(["ann", "bo"], at="2026-03-02")
    return ledger


def test_a_share_has_a_uri_that_sqlite_takes(tmp_path):
    assert connection.uri(PureWindowsPath(r"\\nas\club\a b.db")) == "file:////nas/club/a%20b.db"
    assert connection.uri(PureWindowsPath(r"C:\club\a.db")) == "file:///C:/club/a.db"
    as_share = connection.uri(PureWindowsPath(f"/{tmp_path.as_posix()}/club.db"))
    with closing(sqlite3.connect(as_share, uri=True)):
        assert (tmp_path / "club.db").exists()


def test_a_backup_goes_to_a_share_without_modes_links_or_folders_to_synchronise(club, tmp_path, monkeypatch):
    def refuse(*arguments, **keywords):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    club.path.chmod(0o600)
    for name, simulated in {"chmod": refuse, "link": refuse, "fsync": fsync}.items():
        monkeypatch.setattr(os, name, simulated)
    club.backup(tmp_path / "copy.db")
    assert stat.S_IMODE((tmp_path / "copy.db").stat().st_mode) == 0o600
    with RatingLedger.open(tmp_path / "copy.db") as copy:
        assert copy.verify(club.checkpoint().checkpoint).ok


def test_macos_flushes_the_drive(club, tmp_path, monkeypatch):
    flushed = []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setitem(sys.modules, "fcntl", SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda _, how: flushed.append(how)))
        club.export(tmp_path / "club.jsonl")
    assert flushed == [51, 51]  # the file and its folder


def test_windows_leaves_arguments_as_they_were_typed(club, monkeypatch):
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["rating-ledger", "record", str(club.path), "Ca$$h", "$HOME"])
    monkeypatch.setattr("gc.set_threshold", lambda _: None)
    with pytest.raises(SystemExit) as ended:
        main()
    assert (ended.value.code, club.knows("Ca$$h"), club.knows("$HOME")) == (0, True, True)


def test_a_file_that_only_its_acl_protects_is_read_only(club, monkeypatch):
    def denied(*arguments):
        raise PermissionError(errno.EACCES, "Access is denied")

    club.close()
    monkeypatch.setattr(connection, "_ACCESS_IGNORES_ACLS", True)
    monkeypatch.setattr(Path, "open", denied)
    with RatingLedger.open(club.path) as ledger:
        assert ledger.rating("ann").wins == 1
        with pytest.raises(StorageError, match="read-only"):
            ledger.record(["bo", "ann"])


def test_a_read_only_copy_with_a_log_and_no_index_is_read_whole(club, tmp_path, monkeypatch):
    (folder := tmp_path / "disc").mkdir()
    for suffix in ("", "-wal"):
        shutil.copyfile(f"{club.path}{suffix}", folder / f"club.db{suffix}")
    monkeypatch.setattr(connection, "writable", lambda path: path.parent != folder)  # permissions do not bind root
    with RatingLedger.open(folder / "club.db") as copy:
        assert (copy.rating("ann").wins, copy.verify().ok) == (1, True)
        assert sorted(os.listdir(folder)) == ["club.db", "club.db-wal"]
