"""A small ledger that uses every type of event. Run this file to freeze it in formats/, once for each format."""

import gzip
import json
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch
from zoneinfo import ZoneInfo

from rating_ledger.ledger import events, zones
from rating_ledger.projections import RatingLedger

FORMATS = Path(__file__).with_name("formats")
WHO = {"by": "secretary"}
WHY = WHO | {"reason": "A ruling"}


def build(path, folder):
    sheet = folder / "spring.csv"
    rows = [
        "s1,2026-03-02,ann,bo,3,1",
        "s2,2026-03-03,cy,Zoë,0,0",
        "s3,2026-03-10,bo,cy,2,4",
        "s4,2026-03-17,Zoë,anne,1,0",
    ]
    sheet.write_text("\n".join(["id,date,home_team,away_team,home_score,away_score", *rows]), encoding="utf-8")
    with RatingLedger.create(path, timezone="Europe/Oslo", advantage=40, margin_scale=2, **WHO) as club:
        club.seed("ann", 1700, 120, **WHO)
        club.import_files(sheet, **WHO)
        club.record(
            [["ann", "bo"], ["cy", "u7"]],
            at="2026-03-24T19:30",
            id="d1",
            names={"u7": "Di"},
            metadata={"court": 2},
            **WHO,
        )
        club.record(["cy", "ed", "bo", "u7"], ranks=[1, 2, 2, 4], at="2026-03-25", **WHO)
        club.add_pool("blitz", mode="live", algorithm="glicko1", **WHO)
        club.record(["bo", "ann"], at="2026-03-04T12:00:00.25", pool="blitz", **WHO)
        club.close_periods("2026-03-29", **WHO)
        club.publish(**WHO)
        club.configure(tau=0.8, start="2026-03-16", **WHY)
        club.undo(club.void("s1", **WHY).event, **WHY)
        club.void("s2", **WHY)
        club.amend("s3", ranks=[1, 2], scores=[4, 2], at="2026-03-11", **WHY)
        club.annul("ed", start="2026-03-25", end="2026-03-25", **WHY)
        club.merge("anne", "ann", **WHY)
        club.adjust("cy", -25, at="2026-03-18", **WHY)
        club.season(fraction=0.2, rd=200, at="2026-03-30", **WHY)
        club.hide("Zoë", **WHY)
        club.rename("bo", "Bo B", **WHY)
        club.erase("Di", typed=True, **WHO)
        add_events_of_format_2(club)


def add_events_of_format_2(club):
    club.set_title("Fjord Club", **WHO)
    club.member("ann", set={"club": "Oslo", "born": "2009-04-17"}, alias="2500101", **WHO)
    club.member("cy", set={"club": "Bergen"}, **WHO)
    club.member("cy", alias="2500109", **WHO)
    club.member("cy", drop_alias="2500109", **WHO)
    club.show_fields(public="club", **WHO)
    club.category("Juniors", where="age<=18", **WHO)
    club.seed("fay", 1820, 90, **WHO)
    club.add_pool("arena", mode="live", learning=200, margin_scale=4, margin_stretch=2, margin_of="games", **WHO)
    teams, parts = [["ann", "bo"], ["cy", "ed"]], {"weight": 0.5, "left": ["bo"], "shares": {"cy": 0.4}}
    club.record(teams, at="2026-04-01T20:00", id="a1", pool="arena", **parts, **WHO)
    club.record(["cy", "ann"], scores=[2, 1], games=[15, 13], at="2026-04-02", pool="arena", **WHO)
    club.amend("a1", weight=0.8, shares={"cy": 0.6}, pool="arena", **WHY)
    club.annul("ed", keep_losses=True, pool="arena", **WHY)
    for day, name, sides in ((6, "Cup", ["ann", "bo"]), (7, "Cup", ["cy", "bo"]), (8, "Open", ["ann", "cy"])):
        club.record(sides, at=f"2026-04-{day:02}", id=f"t{day}", tournament=name, **WHO)
    club.publish(as_of="2026-04-12", **WHO)
    dispute = club.dispute("t8", note="It was never played", **WHO)
    club.resolve(dispute.event, correction=club.void(tournament="Open", **WHY).event, **WHO)
    club.split("bo", "Bo Junior", match="t7", **WHY)
    club.publish(as_of="2026-04-12", replace=True, **WHY)
    with _without_summer_time():
        club.record(["fay", "cy"], at="2026-04-14", **WHO)


@contextmanager
def _without_summer_time():
    """As if a later time zone database said that Norway had given it up."""
    zones.revision.cache_clear()
    with patch.object(zones, "_rules", lambda _: ZoneInfo("Etc/GMT-1")):
        yield
    zones.revision.cache_clear()


QUESTIONS = [
    {},
    {"as_of": "2026-03-15"},
    {"as_of": "2026-04-12"},
    {"known_at": 25},
    {"published": "2026-03-29"},
    {"published": "2026-04-12"},
    {"category": "Juniors", "as_of": "2026-04-12"},
    {"where": "club=Bergen", "public": True},
    {"pool": "blitz", "as_of": "2026-03-31"},
    {"pool": "arena"},
]


def freeze(path, name):
    with RatingLedger.open(path) as club:
        club.export(FORMATS / f"{name}.jsonl")
        boards = [
            [asked, [[r.player, r.name, r.rating, r.rd, r.volatility, r.matches, r.rank] for r in rows]]
            for asked in QUESTIONS
            if (rows := club.leaderboard(**asked).players)
        ]
        answers = {"checkpoint": club.checkpoint().checkpoint, "leaderboards": boards}
    (FORMATS / f"{name}.answers.json").write_text(json.dumps(answers, ensure_ascii=False) + "\n", "utf-8")
    (FORMATS / f"{name}.db.gz").write_bytes(gzip.compress(path.read_bytes()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        build(new := Path(scratch, "new.db"), Path(scratch))
        freeze(new, events.FORMAT)
        (old := Path(scratch, "old.db")).write_bytes(gzip.decompress((FORMATS / "1.db.gz").read_bytes()))
        with RatingLedger.open(old) as upgraded:
            add_events_of_format_2(upgraded)
        freeze(old, f"{events.FORMAT}.upgraded")
