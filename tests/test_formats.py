"""A ledger that a release wrote opens, whole, in every later one. The files in formats/ never change."""

import gzip
import json
from pathlib import Path

import pytest
from pytest import approx
from rating_ledger.projections import RatingLedger

FORMATS = Path(__file__).with_name("formats")


@pytest.mark.parametrize("way", ["opened", "rebuilt", "restored"])
@pytest.mark.parametrize("version", [1])
def test_a_frozen_ledger_gives_its_frozen_answers(tmp_path, version, way):
    path, expected = tmp_path / "club.db", json.loads((FORMATS / f"{version}.answers.json").read_text("utf-8"))
    if way == "restored":
        RatingLedger.restore(path, FORMATS / f"{version}.jsonl").close()
    else:
        path.write_bytes(gzip.decompress((FORMATS / f"{version}.db.gz").read_bytes()))
    with RatingLedger.open(path) as club:
        if way == "rebuilt":
            club.rebuild()
        assert club.verify(expected["checkpoint"]).problem is None
        for question, rows in expected["leaderboards"]:
            found = club.leaderboard(**question).players
            assert [[r.player, r.name, r.rating, r.rd, r.volatility, r.matches, r.rank] for r in found] == [
                approx(row, abs=1e-6) for row in rows
            ]
        assert club.checkpoint().checkpoint == expected["checkpoint"]
        assert (club.knows("di"), club.rating("erased-5").name) == (False, "Erased player 5")
        club.record(["ann", "cy"], at="2026-03-03")
        assert club.verify(expected["checkpoint"]).ok
        for question, rows in expected["leaderboards"]:
            found = club.leaderboard(**{"known_at": int(expected["checkpoint"].split(":")[2])} | question).players
            assert [[r.player, r.rating] for r in found] == [approx([row[0], row[2]], abs=1e-6) for row in rows]
